"""The rows that a user gives, and the same rows with their groups."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from parmex_files import tables
from parmex_files.text import same_text_key
from parmex_metrics import ParmexError

from ...estimators import Array
from ...system import as_texts, rounded
from ..predicting import unused_name
from .grouping import Assignment

EMPTY = -1  # the id of an empty text, which is what `pd.factorize` gives to a missing value


class TextRows(NamedTuple):
    table: pd.DataFrame
    texts: list[str]


def as_rows(given: Any, name: str, columns: Mapping[str, Any] | None) -> TextRows:
    if isinstance(given, (str, os.PathLike)):
        table, texts = tables.read_texts(given, columns)
        return TextRows(table, texts)
    if hasattr(given, "column_names") and hasattr(given, "to_pandas"):
        given = given.to_pandas()
    if isinstance(given, pd.DataFrame):
        chosen = {role: str(column) for role, column in (columns or {}).items()}
        header = [str(column) for column in given.columns]
        place = tables.text_column(tables.Table(name, header, chosen=chosen))
        table = given
        texts = as_texts(given.iloc[:, place], name)
    elif isinstance(given, pd.Series):
        table = given.to_frame("text" if given.name is None else given.name)
        texts = as_texts(given, name)
    else:
        texts = as_texts(given, name)
        table = pd.DataFrame({"text": texts})
    if len(texts) > tables.MAX_TEXTS:
        raise ParmexError(f"{name} is over the limit of {tables.MAX_TEXTS:,} rows.")
    return TextRows(table, texts)


def other_rows(given: Any, columns: Mapping[str, Any] | None, first_columns: Mapping[str, Any] | None) -> TextRows:
    """The column that was named for the first table serves this one too, if it has it."""
    if first_columns and not columns:
        with suppress(tables.NoSuchColumn):
            return as_rows(given, "against", first_columns)
    with tables.columns_named_with("--against-column"):
        return as_rows(given, "against", columns)


class Sheet:
    """Rows by their distinct texts. Those of the other table come first, so that a text in both is its own."""

    def __init__(self, input_rows: TextRows, against_rows: TextRows | None) -> None:
        self.input_rows = input_rows
        self.against_rows = against_rows
        against_texts = against_rows.texts if against_rows else []
        self.texts = [*against_texts, *input_rows.texts]
        self.start = len(against_texts)  # of the input's rows
        normalised = np.array([same_text_key(text) or None for text in self.texts], object)
        self.ids, _ = pd.factorize(normalised)
        ids, first_rows = np.unique(self.ids, return_index=True)
        self.first_rows = first_rows[ids != EMPTY]

    @property
    def distinct(self) -> list[str]:
        return [self.texts[row] for row in self.first_rows]

    @property
    def input_ids(self) -> Array:
        return np.setdiff1d(self.ids[self.start :], [EMPTY])

    @property
    def against_ids(self) -> Array:
        return np.setdiff1d(self.ids[: self.start], [EMPTY])

    def _with_columns(self, added: Mapping[str, Any]) -> pd.DataFrame:
        """A column of the input makes way for one of ours, or for an earlier one of its name."""
        table = self.input_rows.table
        names: list[Any] = []
        for name in table.columns:
            if name in added or name in names:
                name = unused_name(str(name), {*added, *names, *table.columns})
            names.append(name)
        return table.set_axis(names, axis="columns").assign(**added)

    def marked(self, assignment: Assignment) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The input with our columns, and the evidence."""
        rows = np.arange(self.start, len(self.texts))
        ids = self.ids[self.start :]
        is_empty = ids == EMPTY
        # An id of -1 reads the last item, so one is appended for it.
        kept_ids = np.append(assignment.kept, -1)[ids]
        first_rows = np.append(self.first_rows, -1)[kept_ids]
        probability = rounded(np.append(assignment.probability, np.nan)[ids])
        kept_rows = np.where(kept_ids < 0, rows, first_rows)
        keep = kept_rows == rows
        group_ids, _ = pd.factorize(np.where(is_empty, np.nan, kept_rows))
        groups = pd.arrays.IntegerArray(group_ids + 1, mask=is_empty)

        added = {"group": groups, "keep": keep, "probability": probability}
        if self.against_rows:
            added["against_row"] = pd.arrays.IntegerArray(kept_rows + 1, mask=keep)
            added["against_text"] = [None if is_kept else self.texts[row] for is_kept, row in zip(keep, kept_rows)]

        texts = np.array(self.texts, object)
        evidence = {
            "group": groups,
            "row": rows - self.start + 1,
            "text": texts[rows],
            "probability": probability,
            "kept_row": kept_rows + 1,
            "kept_text": texts[kept_rows],
        }
        repeats = pd.DataFrame(evidence)[~keep].sort_values(["group", "row"], ignore_index=True)
        return self._with_columns(added), repeats
