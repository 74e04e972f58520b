"""The rows that a user gives, and the same rows with their groups."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from parmex_files import tables
from parmex_files.text import normalise
from parmex_metrics import ParmexError

from ...estimators import Array
from ...system import as_texts, rounded
from ..predicting import unused_name
from .grouping import Assignment


class Rows(NamedTuple):
    table: pd.DataFrame
    texts: list[str]


def as_rows(given: Any, name: str, columns: Mapping[str, Any] | None) -> Rows:
    if isinstance(given, (str, os.PathLike)):
        return Rows(*tables.read_texts(given, columns))
    if hasattr(given, "column_names") and hasattr(given, "to_pandas"):
        given = given.to_pandas()
    if isinstance(given, pd.DataFrame):
        chosen = {role: str(column) for role, column in (columns or {}).items()}
        place = tables.text_column(tables.Table(name, list(map(str, given.columns)), chosen=chosen))
        found = Rows(given, as_texts(given.iloc[:, place], name))
    elif isinstance(given, pd.Series):
        found = Rows(given.to_frame("text" if given.name is None else given.name), as_texts(given, name))
    else:
        found = Rows(pd.DataFrame({"text": (texts := as_texts(given, name))}), texts)
    if len(found.texts) > tables.MAX_TEXTS:
        raise ParmexError(f"{name} is over the limit of {tables.MAX_TEXTS:,} rows.")
    return found


def other_rows(given: Any, columns: Mapping[str, Any] | None, first_columns: Mapping[str, Any] | None) -> Rows:
    """The column that was named for the first table serves this one too, if it has it."""
    if first_columns and not columns:
        with suppress(tables.NoSuchColumn):
            return as_rows(given, "against", first_columns)
    with tables.columns_named_with("--against-column"):
        return as_rows(given, "against", columns)


class Sheet:
    """Rows by their distinct texts. Those of the other table come first, so that a text in both is its own."""

    def __init__(self, own: Rows, others: Rows | None) -> None:
        self.own, self.others = own, others
        self.texts = [*(others.texts if others else []), *own.texts]
        self.ids = pd.factorize(np.array([normalise(text) or None for text in self.texts], object))[0]  # -1 if empty
        ids, first_rows = np.unique(self.ids, return_index=True)
        self.first_rows, self.start = first_rows[ids >= 0], len(self.texts) - len(own.texts)

    @property
    def distinct(self) -> list[str]:
        return [self.texts[row] for row in self.first_rows]

    @property
    def sides(self) -> tuple[Array, Array]:
        return np.setdiff1d(self.ids[self.start :], [-1]), np.setdiff1d(self.ids[: self.start], [-1])

    def _with_columns(self, added: Mapping[str, Any]) -> pd.DataFrame:
        """A column of the input makes way for one of ours, or for an earlier one of its name."""
        names = list[Any]()
        for name in self.own.table.columns:
            is_taken = name in added or name in names
            names.append(unused_name(str(name), {*added, *names, *self.own.table}.__contains__) if is_taken else name)
        return self.own.table.set_axis(names, axis="columns").assign(**added)

    def marked(self, found: Assignment) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The input with our columns, and the evidence."""
        rows, ids = np.arange(self.start, len(self.texts)), self.ids[self.start :]
        kept = np.append(found.kept, -1)[ids]
        kept_rows = np.where(kept < 0, rows, np.append(self.first_rows, -1)[kept])
        keep, probability = kept_rows == rows, rounded(np.append(found.probability, np.nan)[ids])
        groups = pd.arrays.IntegerArray(pd.factorize(np.where(ids < 0, np.nan, kept_rows))[0] + 1, ids < 0)
        added = {"group": groups, "keep": keep, "probability": probability}
        if self.others:
            added["against_row"] = pd.arrays.IntegerArray(kept_rows + 1, keep)
            added["against_text"] = [None if own else self.texts[row] for own, row in zip(keep, kept_rows)]
        texts = np.array(self.texts, object)
        evidence = {"group": groups, "row": rows - self.start + 1, "text": texts[rows], "probability": probability}
        evidence |= {"kept_row": kept_rows + 1, "kept_text": texts[kept_rows]}
        repeats = pd.DataFrame(evidence)[~keep].sort_values(["group", "row"], ignore_index=True)
        return self._with_columns(added), repeats
