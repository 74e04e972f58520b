"""Pairs to learn from: a table of them, or the decisions in a table that `dedupe` marked."""

import logging
from collections.abc import Mapping
from typing import Any

import pandas as pd

from parmex_metrics import ParmexError
from parmex_metrics.support.files import StrPath

from ..text import is_blank
from . import marks
from .labelled_pairs import read_gold
from .reader import open_table
from .texts import read_texts

logger = logging.getLogger("parmex")


def _decided_pairs(path: StrPath, columns: Mapping[str, Any] | None, sheet: str | int | None) -> pd.DataFrame:
    """Only what a person decided. The detector's own verdicts would teach it nothing."""
    table = read_texts(path, columns, sheet, marks.OURS)
    pairs = []
    for text, mark in zip(table.texts, marks.read_marks(table)):
        match_text = mark.match_text
        if not match_text and mark.match_row and 0 < mark.match_row <= len(table):
            match_text = table.texts[mark.match_row - 1]
        if mark.decision and not is_blank(text) and not is_blank(match_text):
            pairs.append((text, match_text, int(mark.is_same)))
    if not pairs:
        raise ParmexError(f"{path} has no decision yet. Write same or different beside the rows that have a match.")
    return pd.DataFrame(pairs, columns=["sentence1", "sentence2", "label"])


def read_pairs(path: StrPath, columns: Mapping[str, Any] | None = None, sheet: str | int | None = None) -> pd.DataFrame:
    """Read labelled pairs from a table.

    Args:
        path: A CSV, TSV, JSON, JSON lines, Parquet, Excel or OpenDocument file, or a zip of one. Of a table that
            `dedupe` marked, each row with a `decision` is paired with its match, and `text` is the role to name.
        columns: From a role, such as sentence1 or label, to the name or number of its column, where the name is
            unusual.
        sheet: The name or number of a workbook's sheet. By default, the first visible one with these columns.

    Returns:
        `sentence1`, `sentence2` and `label` (0 or 1), with `id`, `topic` and `level` where the file has them.

    Raises:
        ParmexError: The file is damaged, ambiguous or over a limit, or a column, sentence or label is missing.
    """
    with open_table(path, columns, sheet=sheet) as table:
        is_marked = marks.is_marked(table)
    if is_marked and "label" not in (columns or {}):
        return _decided_pairs(path, columns, sheet)
    pairs, notes = read_gold(path, columns, training=True, sheet=sheet)
    for note in notes:
        logger.warning(note)
    return pairs
