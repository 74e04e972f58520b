"""Judging a file or a split, a block of rows at a time."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from tqdm import tqdm

from parmex_dataset import catalog
from parmex_files import tables
from parmex_files.tables import NAMES, SENTENCES, Table, listed, open_table, plain, sentence
from parmex_files.text import is_blank
from parmex_metrics import ParmexError
from parmex_metrics.core import THRESHOLD, check_share
from parmex_metrics.support import files

from .. import processes
from ..loading import Model, load
from ..system import PAIRS_AT_ONCE, System, contamination, rounded

__all__ = ["predict"]

logger = logging.getLogger("parmex")
ANSWER_NAMES = {*NAMES["prediction"].partition(" labels")[0].split(), "probability"}
TYPES = {(bool,): pa.bool_(), (int,): pa.int64(), (float,): pa.float64(), (float, int): pa.float64()}
TYPES |= dict.fromkeys([(np.int64,), (int, np.int64)], pa.int64())
EMPTY_ROWS_SHOWN = 20


@dataclass
class _Survey:
    """A first quick pass finds every fault before the slow work starts."""

    rows: int
    schema: pa.Schema


def unused_name(name: str, is_taken: Callable[[str], bool]) -> str:
    while is_taken(name):
        name = f"input_{name}"
    return name


def _output_names(table: Table) -> list[str]:
    """The input's own names, except those that a reader would take for the answers."""
    gold_at, names = table.find("label"), list[str]()
    for place, name in enumerate(table.header):
        name = "gold_label" if place == gold_at else "id" if plain(name) == "id" and place == table.find("id") else name
        taken = {*names, *["id"] * (place != table.find("id"))}
        names.append(unused_name(name, lambda own: plain(own) in ANSWER_NAMES or own in taken))  # noqa: B023
    return names


def _kind(cell: Any) -> type:
    """An integer may be too long for a column of floats, or even of integers."""
    if isinstance(cell, int) and abs(cell) > 2**53:
        return np.int64 if abs(cell) < 2**63 else str
    return type(cell)


def _survey(table: Table, skip_empty: bool) -> _Survey:
    places = [table.require(role) for role in SENTENCES]
    rows, empty, first_empty = 0, 0, []
    kinds: list[set[type]] = [set() for _ in table.header]
    for number, row in table.rows:
        rows += 1
        if any([is_blank(sentence(table, number, row[place])) for place in places]):  # noqa: C419  (check both)
            empty += 1
            first_empty += [number] if empty <= EMPTY_ROWS_SHOWN else []
        for seen, cell in zip(kinds, row):
            seen.add(_kind(cell))
    if empty:
        more = f" and {empty - len(first_empty):,} more" if empty > len(first_empty) else ""
        found = f"{table.name} has an empty sentence on {table.unit} {listed(first_empty, EMPTY_ROWS_SHOWN)}{more}."
        if not skip_empty:
            raise ParmexError(f"{found} Mend them, or leave them unjudged with --skip-empty.")
        logger.warning(f"{found} Those rows have no label or probability.")
    types = (
        table.schema.types
        if table.schema
        else [TYPES.get(tuple(sorted(seen - {type(None)}, key=str)), pa.string()) for seen in kinds]
    )
    fields = list(zip(_output_names(table), types))
    if "id" not in dict(fields):
        id_at = table.find("id")
        fields.insert(0, ("id", pa.int64() if id_at is None else types[id_at]))
    return _Survey(rows, pa.schema([*fields, ("label", pa.int64()), ("probability", pa.float64())]))


def _with_text_columns(schema: pa.Schema, names: Sequence[str]) -> pa.Schema:
    """An input column of one of these names makes way."""
    kept = [f.with_name(unused_name(f.name, schema.names.__contains__)) if f.name in names else f for f in schema]
    return pa.schema([*kept, *((name, pa.string()) for name in names)])


def _answers(system: System, first: list[str], second: list[str], threshold: float) -> list[list[Any]]:
    """The label and probability of each pair, and whatever else the system says of it."""
    answers = processes.shared_scores(partial(system.answers, threshold=threshold), first, second, system.device)
    scores, *more = answers.T
    return [[int(p >= threshold), *rest] for p, *rest in zip(scores, rounded(scores.astype(float)).tolist(), *more)]


def _judged(system: System, table: Table, survey: _Survey, threshold: float) -> Iterator[list[Any]]:
    places, id_at = [table.require(role) for role in SENTENCES], table.find("id")
    adds_id, done, seen = len(survey.schema) > len(table.header) + 2, 0, 0
    quiet = not processes.is_main() or survey.rows <= PAIRS_AT_ONCE
    with tqdm(desc="Judging", total=survey.rows, unit=" pairs", leave=False, disable=quiet, mininterval=1) as bar:
        while block := list(islice(table.rows, PAIRS_AT_ONCE * processes.count())):
            pairs = {
                n: [sentence(table, number, row[place]) for place in places] for n, (number, row) in enumerate(block)
            }
            pairs = {n: pair for n, pair in pairs.items() if not any(map(is_blank, pair))}
            first, second = ([pair[side] for pair in pairs.values()] for side in (0, 1))
            seen += contamination.count_seen(system.trained_on, first, second)
            answers = dict(zip(pairs, _answers(system, first, second, threshold)))
            for n, (_, row) in enumerate(block):
                own_id = [done + n + 1 if id_at is None else row[id_at]] if adds_id else []
                yield [*own_id, *row, *answers.get(n, [None] * (2 + len(system.text_answers)))]
            done += len(block)
            bar.update(len(block))
    for warning in contamination.warnings(system.name, seen, done):
        logger.warning(warning)


def _split_as_table(config: files.StrPath, split: str) -> AbstractContextManager[Table]:
    pairs = catalog.load_pairs(config, split)
    rows = enumerate(map(list, pairs.itertuples(index=False)), 1)
    return nullcontext(Table(f"{catalog.name_of(config)}, {split}", list(pairs.columns), rows, unit="row"))


def predict(
    model: Model,
    file: files.StrPath | None = None,
    *,
    config: files.StrPath | None = None,
    split: str | None = None,
    out: files.StrPath | None = None,
    columns: Mapping[str, Any] | None = None,
    skip_empty: bool = False,
    device: str | None = None,
    positive_label: str | None = None,
    backend: str = "torch",
    fast: bool = False,
    threshold: float = THRESHOLD,
) -> int:
    """Write each row of a file or a split with `id`, `label` and `probability`. `meaning` adds `relation`.

    Args:
        model: Whatever `load` takes.
        file: A table of pairs, instead of a split.
        config: A config's name, or a folder that `build` wrote. By default, official. With a file, it only says where
            an encoder's threshold is fitted.
        split: By default, test.
        out: A file that ends with .csv, .tsv, .jsonl, .json, .parquet, .xlsx, or .txt for the task's format. By
            default, CSV is printed.
        columns: From a role, such as sentence1 or label, to the name or number of its column, where the name is
            unusual.
        skip_empty: Leave rows with an empty sentence unjudged, instead of stopping.
        device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.
        positive_label: A pair classifier's class for paraphrases, where its labels do not say.
        backend: torch, or onnx to run align in ONNX Runtime on a CPU.
        fast: For meaning and rewrite: leave the inference model out, for large jobs, at some loss of accuracy.
        threshold: The least probability that gets the label 1.

    Returns:
        The number of rows written.

    Raises:
        ParmexError: The file or the model cannot be read, a sentence is empty, or `out` cannot be written.
    """
    check_share("threshold", threshold)
    if file is not None and split is not None:
        raise ParmexError("Give a file or a split, not both.")
    source: Callable[[], AbstractContextManager[Table]]
    source = (
        partial(open_table, file, columns) if file else partial(_split_as_table, config or "official", split or "test")
    )
    if out is not None:
        tables.check_output(out, [file] if file else [], submission=True)
    with source() as table:
        survey = _survey(table, skip_empty)
    if out is not None:
        tables.check_output(out, rows=survey.rows, submission=True)
    for note in table.notes:
        logger.warning(note)
    options: dict[str, Any] = {"device": device, "positive_label": positive_label, "backend": backend, "fast": fast}
    system = load(model, config=config or "official", **options)
    schema = _with_text_columns(survey.schema, system.text_answers)
    with source() as table:
        rows = _judged(system, table, survey, threshold)
        if processes.is_main():
            tables.write_rows(out, schema, rows)
        else:
            deque(rows, maxlen=0)
    return survey.rows
