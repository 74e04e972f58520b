"""Labelled pairs from a user's table: gold labels to score against, or pairs to train on."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from types import NoneType
from typing import Any

import pandas as pd

from parmex_metrics import ParmexError
from parmex_metrics.support.files import StrPath

from ..text import MAX_SENTENCE_CHARACTERS, is_blank, normalise
from .columns import LEVELS, as_id, as_label, as_text, listed, plain
from .reader import open_table
from .table import Table

logger = logging.getLogger("parmex")
MAX_ROWS = 5_000_000
SENTENCES = ("sentence1", "sentence2")
UNLABELLED = " The release's test file has no labels: leave the file out, and the official test split is used."


def sentence(table: Table, number: int, cell: Any) -> str:
    if isinstance(cell, bool) or not isinstance(cell, (str, bytes, int, float, Decimal, NoneType)):
        raise table.fault(number, f"a sentence is not text, but a {type(cell).__name__}: {str(cell)[:40]}.")
    text = as_text(cell)
    if len(text) > MAX_SENTENCE_CHARACTERS:
        raise table.fault(number, f"a sentence is over the limit of {MAX_SENTENCE_CHARACTERS:,} characters.")
    if not text.isascii() and text.encode(errors="replace").decode() != text:
        raise table.fault(number, "a sentence holds half of a character, or bytes that are not UTF-8.")
    return unicodedata.normalize("NFC", text)


def key(table: Table, number: int, cell: Any) -> str:
    """An id, a topic or the like."""
    if isinstance(cell, (list, dict)):
        raise table.fault(number, f"one value is needed, not a {type(cell).__name__}: {str(cell)[:40]}.")
    return as_id(cell)


def unknown_label(table: Table, number: int, cell: Any) -> ParmexError:
    cause = f"unknown label {as_text(cell)[:40]!r}" if as_text(cell) else "the label is empty"
    return table.fault(number, f"{cause}. Use 1 or 0, P or NP, true or false, sí or no.")


def refuse_repeats(name: str, ids: list[str]) -> None:
    if repeated := [value for value, count in Counter(ids).items() if count > 1]:
        raise ParmexError(f"{name} repeats the id {listed(repeated)}.")


def _tidy(table: Table, values: dict[str, list[Any]]) -> pd.DataFrame:
    if "id" in values and all(
        value.isdecimal() and len(value) < 19 and str(int(value)) == value for value in values["id"]
    ):
        values["id"] = list(map(int, values["id"]))
    if "level" in values:
        given = list(zip(values["level"], values["label"]))
        values["level"] = [LEVELS.get(plain(level), "") if label else "none" for level, label in given]
        if unknown := sorted({level for level, label in given if label and plain(level) not in LEVELS}):
            shown = listed([repr(level) for level in unknown])
            table.notes.append(f"{table.name}: paraphrases of level {shown} count as neither low nor high.")
    if "topic" in values:
        spellings: dict[str, str] = {}
        merged = [spellings.setdefault(normalise(topic).rstrip("."), topic) for topic in values["topic"]]
        if merged != values["topic"]:
            table.notes.append(f"{table.name}: topics that differ only in case, spacing or a final stop count as one.")
        values["topic"] = merged
    if "original_line" in values and not all(values["original_line"]):
        del values["original_line"]
    return pd.DataFrame(values)


def read_gold(
    path: StrPath, columns: Mapping[str, Any] | None = None, training: bool = False
) -> tuple[pd.DataFrame, list[str]]:
    """The file's labels, with whatever else it knows of each pair, and notes on how it was read."""
    with open_table(path, columns, (MAX_ROWS, f"is over the limit of {MAX_ROWS:,} rows")) as table:
        places = {role: table.require(role) for role in SENTENCES} if training else {}
        label_at = table.require("label", UNLABELLED if table.header == ["id", "Text1", "Text2"] else "")
        roles = ("id", *SENTENCES, "topic", "level", "original_line", "kind")
        places |= {role: place for role in roles if (place := table.find(role)) is not None}
        values: dict[str, list[Any]] = {role: [] for role in (*places, "label")}
        for number, row in table.rows:
            if (label := as_label(row[label_at])) is None:
                raise unknown_label(table, number, row[label_at])
            values["label"].append(label)
            for role, place in places.items():
                text = sentence(table, number, row[place]) if role in SENTENCES else key(table, number, row[place])
                if role in (SENTENCES if training else ("id",)) and is_blank(text):
                    raise table.fault(number, f"{role} is empty.")
                values[role].append(text)
        if not training:
            refuse_repeats(table.name, values.get("id", []))
        return _tidy(table, values), table.notes


def read_pairs(path: StrPath, columns: Mapping[str, Any] | None = None) -> pd.DataFrame:
    """Read labelled pairs from a table.

    Args:
        path: A CSV, TSV, JSON, JSON lines, Parquet or Excel file, or a zip of one.
        columns: From a role, such as sentence1 or label, to the name or number of its column, where the name is
            unusual.

    Returns:
        `sentence1`, `sentence2` and `label` (0 or 1), with `id`, `topic` and `level` where the file has them.

    Raises:
        ParmexError: The file is damaged, ambiguous or over a limit, or a column, sentence or label is missing.
    """
    pairs, notes = read_gold(path, columns, training=True)
    for note in notes:
        logger.warning(note)
    return pairs
