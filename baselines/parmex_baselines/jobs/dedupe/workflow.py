"""Finding the rows that repeat another's meaning."""

import logging
import os
import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from parmex_files import tables
from parmex_metrics import ParmexError
from parmex_metrics.support import files

from ...loading import Model, load
from ...system import neighbours
from . import estimate, preference, thresholds
from .inputs import as_table, other_table
from .job import Job
from .result import Deduplicated, result_of
from .sheet import Sheet

logger = logging.getLogger("parmex")
PRINTED = "-"


def dedupe(
    texts: Any,
    against: Any = None,
    *,
    onto: Any = None,
    same: str | Sequence[str] | None = None,
    keep: str = "best",
    columns: Mapping[str, Any] | None = None,
    against_columns: Mapping[str, Any] | None = None,
    onto_columns: Mapping[str, Any] | None = None,
    sheet: str | int | None = None,
    against_sheet: str | int | None = None,
    onto_sheet: str | int | None = None,
    out: files.StrPath | None = None,
    drop: bool = False,
    model: Model = "meaning",
    fast: bool = False,
    threshold: float | None = None,
    device: str | None = None,
    positive_label: str | None = None,
    backend: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Deduplicated:
    """Mark the rows that surely repeat another, and put the doubtful ones up for review.

    Args:
        texts: A list, a Series, a DataFrame or a Dataset; or the path of a table, or of a .txt file with a text a line.
            If it is an earlier result, what a person wrote under `decision` holds, and an undecided row is kept.
        against: Another of those. A row is then a repeat only of one of its rows, as when looking for leaks.
        onto: Another of those, which is taken as done. The result is that table, with the new rows appended.
        same: A column, or several, in which two rows must agree to be compared. By default, those that an earlier
            result names under `same_in`; an empty list sets them aside.
        keep: Which row of a group stays: best (the one with the fewest signs of misspelling or of English, and then
            the first), first, last or longest.
        columns: As in {"text": "pregunta"}, unless the column is called text or is the only one.
        against_columns: The same for `against`, where its column has another name.
        onto_columns: The same for `onto`.
        sheet: The name or number of a workbook's sheet. By default, the first visible one with that column.
        against_sheet: The same for `against`.
        onto_sheet: The same for `onto`.
        out: A file for the table, which ends with .csv, .tsv, .jsonl, .json, .parquet or .xlsx. "-" prints CSV.
        drop: Write only the kept rows. Those that await review are among them.
        model: Whatever `load` takes.
        fast: For meaning and rewrite: leave the inference model out, for large jobs. More rows then go to review.
        threshold: The least probability of a repeat. By default 0.87, or 0.97 with `fast`. One that you give also
            applies to an earlier result's undecided rows.
        device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.
        positive_label: A pair classifier's class for paraphrases, where its labels do not say.
        backend: onnx or torch, for frozen models. By default, the shipped ones run in ONNX Runtime on a CPU.
        settings: For a language model: those of `llm`, such as `model`, `endpoint` or `prompt`.

    Returns:
        Every row with its verdict and its group, and the evidence. An empty row is kept, and has no group.

    Raises:
        ParmexError: The texts cannot be read or are over a limit, a column is not clear, a decision is not known or
            contradicts others, `out` cannot be written, or the model or an extra is missing.
    """
    thresholds.check(threshold)
    if keep not in preference.CHOICES:
        raise ParmexError(f"keep cannot be {keep!r}: use {', '.join(preference.CHOICES)}.")
    if against is not None and onto is not None:
        raise ParmexError("Give --against, to mark what another table has, or --onto, to append to it. Not both.")
    path = None if out == PRINTED else out
    inputs = [given for given in (texts, against, onto) if isinstance(given, (str, os.PathLike))]
    if path is not None:
        tables.check_output(path, inputs)

    table = as_table(texts, "texts", columns, sheet)
    if against is not None:
        against = other_table(against, "against", against_columns, against_sheet, columns)
    if onto is not None:
        onto = other_table(onto, "onto", onto_columns, onto_sheet, columns)
    rows = Sheet(table, against, onto, [same] if isinstance(same, str) else same, keep)
    if threshold is not None:
        rows = rows.reopened()
    if rows.is_against and not rows.reference_count:
        raise ParmexError("There is no text to compare against.")
    if out is not None:
        rows.output.check_output(path, drops=drop)
    neighbours.check_size(*rows.search_size)

    system = load(model, device=device, positive_label=positive_label, backend=backend, fast=fast, settings=settings)
    threshold = threshold or thresholds.default(system)
    estimate.announce(system, rows.entry_texts, rows.reference_count)
    with ExitStack() as stack:
        job = Job(stack.enter_context(system.index(rows.entry_texts)), inputs)
        verdicts = job.verdicts(rows, threshold)
        if out is not None:
            job.write(verdicts, path, drop)
        weakref.finalize(job, stack.pop_all().close)  # `cut` needs the encoded texts for as long as a result lives
    for warning in system.take_warnings():
        logger.warning(warning)
    return result_of(job, verdicts)
