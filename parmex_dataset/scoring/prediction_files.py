"""Reading a prediction file, and matching its rows to the gold pairs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from parmex_files.tables import (
    SENTENCES,
    Table,
    as_id,
    as_label,
    as_probability,
    as_text,
    key,
    listed,
    open_table,
    plain,
    refuse_repeats,
    sentence,
    unknown_label,
)
from parmex_files.text import identity
from parmex_metrics import ParmexError, Predictions
from parmex_metrics.support.files import StrPath

from ..benchmark import UNUSED_VALIDATION_IDS, VALIDATION_IDS
from .answer_columns import UNNAMED, Rivals

SURPLUS_ROWS = 10_000  # enough to name the extra ids of a wrong split, without reading a huge file to its end


@dataclass
class _Answers:
    labels: list[int | None] = field(default_factory=list)
    probabilities: list[float | None] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    index: list[str] = field(default_factory=list)  # a first column with no name
    lines: list[int] = field(default_factory=list)
    sentences: list[int] = field(default_factory=list)


def _fingerprint(first: str, second: str) -> int:
    return hash(frozenset((identity(first), identity(second))))


def _read(table: Table, rivals: Rivals) -> _Answers:
    label_at, probability_at = rivals.label_at, rivals.probability_at
    id_at, sentence_at = table.find("id"), [place for role in SENTENCES if (place := table.find(role)) is not None]
    answers, fractional, worded = _Answers(), None, None
    for number, row in table.rows:
        rivals.see(row)
        answers.lines.append(number)
        if label_at is not None:
            label, probability = as_label(row[label_at]), as_probability(row[label_at])
            if label is None and (probability is None or probability_at is not None):
                raise unknown_label(table, number, row[label_at])
            fractional = fractional or (number if label is None else None)
            worded = worded or (number if probability is None else None)
            answers.labels.append(label)
        if probability_at is not None and (probability := as_probability(row[probability_at])) is None:
            raise table.fault(number, f"{as_text(row[probability_at])[:40]!r} is not a probability from 0 to 1.")
        answers.probabilities.append(probability)
        if id_at is not None:
            answers.ids.append(key(table, number, row[id_at]))
            if not answers.ids[-1]:
                raise table.fault(number, "the id is empty.")
        elif plain(table.header[0]) in UNNAMED and 0 not in (label_at, probability_at):
            answers.index.append(as_id(row[0]))
        if len(sentence_at) == 2:
            answers.sentences.append(_fingerprint(*(sentence(table, number, row[place]) for place in sentence_at)))
    if fractional and worded:
        raise table.fault(fractional, f"this is a probability, but {table.unit} {worded} has a label. Use one kind.")
    if fractional:
        answers.labels = []
    elif probability_at is None:
        answers.probabilities = []
    return answers


def _match(table: Table, answers: _Answers, gold: pd.DataFrame) -> tuple[list[int], str]:
    """The file's row for each gold pair, and how they were matched."""
    has_ids, size = "id" in gold, len(answers.lines)
    wanted = [as_id(value) for value in (gold["id"] if has_ids else range(1, len(gold) + 1))]
    given, in_order, left_out = answers.ids, wanted, ""
    if size == len(VALIDATION_IDS) and wanted == [str(i) for i in VALIDATION_IDS if i not in UNUSED_VALIDATION_IDS]:
        in_order = list(map(str, VALIDATION_IDS))
        left_out = f" The ids {listed(UNUSED_VALIDATION_IDS)} were left out, as they were in the task."
    refuse_repeats(table.name, given)
    known, how = set(in_order), "on id" if has_ids else "on id, as the number of the gold row"
    first = next((start for start in (1, 0) if set(given) == set(map(str, range(start, start + size)))), None)
    by_position = table.header[0] == "task" or not has_ids or known.isdisjoint(given)
    if set(given) != known and first is not None and by_position:
        if size != len(in_order):
            raise ParmexError(f"{table.name} numbers {size:,} rows from {first}, and there are {len(wanted):,} pairs.")
        given, how = [in_order[int(value) - first] for value in given], f"by position, as its ids count from {first}"
    elif not given or (not has_ids and known.isdisjoint(given)):
        if size != len(in_order):
            raise ParmexError(f"{table.name} has {size:,} predictions for {len(wanted):,} pairs, and no ids to match.")
        given, how = in_order, f"in order, as {'the gold file' if given else 'it'} has no ids"
    row_of = {value: row for row, value in enumerate(given)}
    missing, extra = (
        [value for value in wanted if value not in row_of],
        [value for value in given if value not in known],
    )
    if missing or extra:
        faults = [f"has no prediction for id {listed(missing)}"] if missing else []
        faults += [f"has the id {listed(extra)}, which no gold pair has"] if extra else []
        advice = " Is it for another config or split?" if len(missing) + len(extra) > len(wanted) / 2 else ""
        raise ParmexError(f"{table.name} {', and '.join(faults)}.{advice}")
    return [row_of[value] for value in wanted], f"rows were matched {how}.{left_out}"


def _refuse_reordered(table: Table, index: list[str], gold: pd.DataFrame) -> None:
    """Rows that were shuffled or sorted keep their old numbers in pandas' index, and are no longer in order."""
    own_ids = [list(map(as_id, gold["id"]))] if "id" in gold else []
    orders = [*own_ids, *(list(map(str, range(first, first + len(index)))) for first in (0, 1))] if index else []
    if index not in orders and any(set(index) == set(order) for order in orders):
        raise ParmexError(
            f"{table.name}: its first column has no name, and numbers the rows in another order than the gold ones. "
            "Match on it with --column id=1, or remove it to match in order."
        )


def read_predictions(
    path: StrPath, gold: pd.DataFrame, name: str, columns: Mapping[str, Any] | None = None
) -> tuple[Predictions, list[str]]:
    """The file's answers in the order of `gold`, and notes on how they were read."""
    chosen = {"prediction" if role == "label" else role: choice for role, choice in (columns or {}).items()}
    limit = len(gold) + SURPLUS_ROWS, f"has far more rows than the {len(gold):,} pairs to score"
    with open_table(path, chosen, limit) as table:
        rivals = Rivals(table)
        answers = _read(table, rivals)
    rows, how = _match(table, answers, gold)
    if answers.sentences and all(role in gold for role in SENTENCES):
        for row, first, second in zip(rows, gold["sentence1"], gold["sentence2"]):
            if answers.sentences[row] != _fingerprint(first, second):
                cause = "its sentences are not those of the gold pair. Is the file for another config or split?"
                raise table.fault(answers.lines[row], cause)
    else:
        _refuse_reordered(table, answers.index, gold)
    labels = np.array(answers.labels, bool)[rows] if answers.labels else None
    probabilities = np.array(answers.probabilities, float)[rows] if answers.probabilities else None
    labels, probabilities = rivals.settle(labels, probabilities, rows, gold["label"].to_numpy(bool))
    return Predictions(labels, probabilities), [*table.notes, f"{name}: {how}"]
