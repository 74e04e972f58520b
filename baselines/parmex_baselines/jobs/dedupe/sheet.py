"""The rows of a job, and the distinct texts among them that are judged."""

import copy
import logging
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd

from parmex_files import tables
from parmex_files.tables import UserTable, marks
from parmex_files.tables.marks import Mark
from parmex_files.text import same_text_key
from parmex_metrics import ParmexError

from ...estimators import Array
from . import preference

logger = logging.getLogger("parmex")
NONE = -1  # in place of a row. It is also what `pd.factorize` gives to an empty text


def _kinds(table: UserTable, same: Sequence[str]) -> list[Hashable]:
    columns = [map(same_text_key, table.column(name)) for name in same]
    return list(zip(*columns)) if same else [()] * len(table)


def _earlier_same(table: UserTable) -> list[str]:
    """The columns of `--same` when it was marked. Without them, another run would drop rows that this one kept."""
    if not marks.has_same_in(table):
        return []
    return marks.same_in_names(table.source, table.column(marks.SAME_IN))


def _check_no_clash(clean: UserTable, new: UserTable) -> None:
    if marks.is_marked(clean) and not marks.is_marked(new):
        for name in filter(new.has, marks.COLUMNS):
            raise ParmexError(f"{new.source.name} has a column {name} of its own, as our marks do. Rename it.")


class Sheet:
    """The reference's rows come first, and are taken as done. Rows of one text and kind are one entry of the index.

    The reference is the table of `against`, which is not written, or that of `onto`, which the input is appended to.
    """

    def __init__(
        self,
        table: UserTable,
        against: UserTable | None,
        onto: UserTable | None,
        same: Sequence[str] | None,
        keep: str,
    ) -> None:
        if same is None:
            same = _earlier_same(table)
            same += [] if onto is None else _earlier_same(onto)
        self.same = list(dict.fromkeys(same))
        reference = onto if against is None else against
        parts = [table] if reference is None else [reference, table]
        self.is_against = against is not None
        self.is_onto = onto is not None
        self.start = sum(map(len, parts[:-1]))  # of the input's rows
        self.texts = [text for part in parts for text in part.texts]
        self.kinds = [kind for part in parts for kind in _kinds(part, self.same)]
        self.output = table
        self.marks = [Mark()] * self.start + marks.read_marks(table)
        if onto is not None:
            _check_no_clash(onto, table)
            self.output = onto.extended(table)
            self.marks[: self.start] = marks.read_marks(onto)
        elif against is None and table.has("against_row") and any(mark.decision for mark in self.marks):
            raise ParmexError(f"The decisions in {table.source.name} are about another file. Name it with --against.")

        self.replaced = marks.OURS if marks.is_marked(self.output) else ()
        # What a table asks about its own rows is not a question about another file's.
        self.keeps_reviews = against is None or table.has("against_row")
        self.earlier_matches = self._earlier_matches()
        self.protected = self._protected()
        keys = [same_text_key(text) for text in self.texts]
        entry_keys = pd.Series([(kind, key) if key else None for kind, key in zip(self.kinds, keys)], dtype=object)
        order = self._order(np.concatenate([part.hidden for part in parts]), keep)
        self.entries = np.empty(len(order), int)  # they count in the order of preference
        self.entries[order], _ = pd.factorize(entry_keys.take(order))
        entries, first_places = np.unique(self.entries[order], return_index=True)
        self.entry_rows = order[first_places[entries != NONE]]  # the row that stands for each
        self.reference_count = int(np.sum(self.entry_rows < self.start))

    def _earlier_matches(self) -> dict[int, int]:
        """Of the rows that a person decided, and of those that are taken as done."""
        rows = [row for row, mark in enumerate(self.marks) if mark.decision or (mark.verdict and row < self.start)]
        if not rows:
            return {}
        finder = marks.MatchFinder(self.texts[: self.start] if self.is_against else self.texts)
        matches = {}
        orphans = []
        for row in rows:
            others = [other for other in finder.rows_for(self.marks[row]) if other != row]
            of_its_kind = (other for other in others if self.kinds[other] == self.kinds[row])
            if others:
                matches[row] = next(of_its_kind, others[0])
            elif self.marks[row].is_same:
                orphans.append(self.number_of(row))
        if orphans:
            logger.warning(f"Row {tables.listed(orphans)} is kept: it was decided as the same as a row that is gone.")
        return matches

    def _protected(self) -> set[int]:
        """Both rows of a decision, and the rows that a person saw as kept beside a match. No probability drops them."""
        protected = set()
        for row, mark in enumerate(self.marks):
            if mark.decision:
                protected |= {row, self.earlier_matches.get(row, row)}
            elif mark.is_rescued or (mark.verdict == marks.REVIEW and self.keeps_reviews):
                protected.add(row)
        return protected

    def reopened(self) -> "Sheet":
        """For a threshold that the user has chosen, which may settle the rows that awaited review."""
        sheet = copy.copy(self)
        sheet.keeps_reviews = False
        sheet.protected = sheet._protected()
        return sheet

    def with_decisions(self, decided: Mapping[int, Mark], matches: Mapping[int, int]) -> "Sheet":
        """As if the table had come with these marks. The entries stay, and so does what was judged of them."""
        sheet = copy.copy(self)
        sheet.marks = [decided.get(row, mark) for row, mark in enumerate(self.marks)]
        sheet.earlier_matches = {**self.earlier_matches, **matches}
        sheet.protected = sheet._protected()
        return sheet

    def _order(self, is_hidden: Array, keep: str) -> Array:
        """The rows, from the one that is most gladly kept."""
        is_input = np.arange(len(self.texts)) >= self.start
        ranks = np.zeros(len(self.texts))
        ranks[is_input] = preference.ranks(self.texts[self.start :], keep)
        if self.is_against:  # nothing is chosen between the rows of one table
            ranks[:] = 0
        return np.lexsort((ranks, is_hidden, is_input))

    def number_of(self, row: int) -> int:
        """From 1, in its own table."""
        return row + 1 - (self.start if row >= self.start else 0)

    @property
    def added_names(self) -> list[str]:
        """Of our columns."""
        names = list(marks.COLUMNS)
        if self.is_against:
            names += marks.AGAINST_COLUMNS
        if self.same or marks.has_same_in(self.output):
            names.append(marks.SAME_IN)
        return names

    @property
    def same_in_cell(self) -> str:
        header = self.output.header_with(self.added_names, self.replaced)
        return marks.same_in_cell(header, map(self.output.source.place_of, self.same))

    @property
    def search_size(self) -> tuple[int, int]:
        """How many texts ask, and among how many."""
        entry_count = len(self.entry_rows)
        return entry_count - self.reference_count, self.reference_count if self.is_against else entry_count

    @property
    def entry_texts(self) -> list[str]:
        return [self.texts[row] for row in self.entry_rows]

    @property
    def entry_kinds(self) -> list[Hashable]:
        return [self.kinds[row] for row in self.entry_rows]
