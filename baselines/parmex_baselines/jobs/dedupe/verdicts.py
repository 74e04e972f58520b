"""From the matches of distinct texts, and a person's decisions, to a verdict and a group for every row."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parmex_files.tables.marks import REPEAT, REVIEW, SAME_IN, is_decision
from parmex_metrics import ParmexError

from ...estimators import Array
from ...system import rounded
from .differences import difference
from .grouping import Grouping
from .sheet import NONE, Sheet


def _numbers(rows: Array) -> Any:
    """From 1, and missing where there is no row."""
    return pd.arrays.IntegerArray(rows + 1, mask=rows == NONE)


class RowVerdicts:
    def __init__(self, sheet: Sheet, grouping: Grouping) -> None:
        self.sheet = sheet
        self.grouping = grouping
        self.matches = np.full(len(sheet.texts), NONE)
        self.probabilities = np.where(sheet.entries == NONE, np.nan, 1.0)
        self.verdicts = np.full(len(sheet.texts), "", object)
        self._take_judged(grouping)
        self._take_earlier()
        self.kept_rows = self._kept_rows()
        self._settle_links()
        self.groups = self._groups()
        self.differences = self._differences()

    @property
    def is_kept(self) -> Array:
        return self.verdicts != REPEAT

    def _set(self, row: int, verdict: str, match: int, probability: float) -> None:
        self.verdicts[row] = verdict
        self.matches[row] = match
        self.probabilities[row] = probability

    def _take_judged(self, grouping: Grouping) -> None:
        sheet = self.sheet
        for row in range(sheet.start, len(sheet.texts)):
            entry = int(sheet.entries[row])
            if entry == NONE:
                continue
            original = sheet.entry_rows[entry]
            # With `against`, a copy within the input is no repeat.
            is_copy = original < sheet.start or (original != row and not sheet.is_against)
            may_go = row not in sheet.protected
            match = grouping.matches.get(entry)
            if match is not None and (entry in grouping.repeats or not is_copy):
                verdict = REPEAT if may_go and entry in grouping.repeats else REVIEW
                self._set(row, verdict, sheet.entry_rows[match.place], match.probability)
            elif is_copy:
                self._set(row, REPEAT if may_go else REVIEW, original, 1.0)

    def _take_earlier(self) -> None:
        for row, mark in enumerate(self.sheet.marks):
            match = self.sheet.earlier_matches.get(row, NONE)
            if mark.decision:
                verdict = REPEAT if mark.is_same and match != NONE else ""
            elif match != NONE:
                verdict = mark.verdict
            else:
                continue
            self._set(row, verdict, match, np.nan if mark.probability is None else mark.probability)

    def _kept_rows(self) -> Array:
        """For each row, the one at the end of its chain of repeats. Of rows that repeat each other, one is kept."""
        kept_rows = np.where(self.is_kept, np.arange(len(self.verdicts)), NONE)
        for start in np.flatnonzero(~self.is_kept).tolist():
            chain = set()
            row = start
            while kept_rows[row] == NONE:
                if row in chain:
                    self.verdicts[row] = ""
                    kept_rows[row] = row
                    break
                chain.add(row)
                row = self.matches[row]
            kept_rows[list(chain)] = kept_rows[row]
        return kept_rows

    def _settle_links(self) -> None:
        """A kept row's match is a kept row too. What a person has answered is not asked again."""
        told_apart = set()
        for row, match in self.sheet.earlier_matches.items():
            mark = self.sheet.marks[row]
            if mark.decision and not mark.is_same:
                if self.kept_rows[row] == self.kept_rows[match]:
                    first, second = self.sheet.number_of(row), self.sheet.number_of(match)
                    raise ParmexError(f"Row {first} is decided as different from row {second}, and others join them.")
                told_apart.add(frozenset((row, self.kept_rows[match])))
        for row in np.flatnonzero(self.verdicts == REVIEW).tolist():
            match = self.kept_rows[self.matches[row]]
            self.matches[row] = match
            if match == row or frozenset((row, match)) in told_apart:
                self._set(row, "", NONE, 1.0)

    def _groups(self) -> Array:
        """From 0. A kept row has the number that it had, unless an earlier one has taken it."""
        sheet = self.sheet
        rows = np.flatnonzero(sheet.entries != NONE)
        rows = rows[rows >= sheet.start] if sheet.is_against else rows
        marks = sheet.marks[: sheet.start] if sheet.is_onto else sheet.marks
        last_number = max((mark.group or 0 for mark in marks), default=0)
        numbers = {}
        taken = set()
        for kept_row in pd.unique(self.kept_rows[rows]).tolist():
            number = marks[kept_row].group if kept_row < len(marks) else None
            if number is None or number < 1 or number in taken:
                number = last_number = last_number + 1
            taken.add(number)
            numbers[kept_row] = number - 1
        groups = np.full(len(sheet.texts), NONE)
        groups[rows] = [numbers[kept_row] for kept_row in self.kept_rows[rows].tolist()]
        return groups

    def _differences(self) -> Array:
        texts = self.sheet.texts
        known: dict[tuple[str, str], str] = {}
        differences = np.full(len(texts), "", object)
        for row in np.flatnonzero(self.matches != NONE).tolist():
            pair = texts[row], texts[self.matches[row]]
            if pair not in known:
                known[pair] = difference(*pair)
            differences[row] = known[pair]
        return differences

    def decided(self, decisions: Mapping[int, str]) -> "RowVerdicts":
        """With a person's word on some of the input's rows, which count from 1."""
        sheet = self.sheet
        marks = {}
        matches = {}
        for number, decision in decisions.items():
            row = sheet.start + number - 1
            if not sheet.start <= row < len(sheet.texts) or self.matches[row] == NONE:
                raise ParmexError(f"Row {number} has no match to decide on.")
            if not is_decision(decision):
                raise ParmexError(f"Row {number} can be decided as same or different, and not as {decision!r}.")
            marks[row] = replace(sheet.marks[row], decision=decision, probability=float(self.probabilities[row]))
            matches[row] = int(self.matches[row])
        return RowVerdicts(sheet.with_decisions(marks, matches), self.grouping)

    def _texts_at(self, rows: Array) -> list[str | None]:
        return [None if row == NONE else self.sheet.texts[row] for row in rows.tolist()]

    @property
    def _output_rows(self) -> slice:
        return slice(self.sheet.start if self.sheet.is_against else 0, None)

    def is_written(self, drop: bool) -> Array:
        """For each row of the output. With `onto`, an input's repeat is never appended."""
        is_written = self.is_kept | (not drop)
        if self.sheet.is_onto:
            is_written[self.sheet.start :] = self.is_kept[self.sheet.start :]
        return is_written[self._output_rows]

    def _renumbered(self, rows: Array, is_written: Array) -> Array:
        if self.sheet.is_against:
            return rows
        new_rows = np.where(is_written, np.cumsum(is_written) - 1, NONE)
        return np.where(rows == NONE, NONE, new_rows[rows])

    def columns(self, is_written: Array) -> dict[str, Any]:
        """Ours, for every row of the output. `match_row` counts only the rows that are written."""
        rows = self._output_rows
        matches = self.matches[rows]
        columns = {
            "group": _numbers(self.groups[rows]),
            "keep": self.is_kept[rows],
            "probability": rounded(self.probabilities[rows] + 1e-12),  # one that was read back must not fall again
        }
        if self.sheet.is_against:
            repeated = np.where(self.is_kept[rows], NONE, matches)
            columns |= {"against_row": _numbers(repeated), "against_text": self._texts_at(repeated)}
        columns |= {
            "verdict": self.verdicts[rows].tolist(),
            "match_row": _numbers(self._renumbered(matches, is_written)),
            "match_text": self._texts_at(matches),
            "difference": self.differences[rows].tolist(),
            "decision": [mark.decision for mark in self.sheet.marks[rows]],
        }
        if SAME_IN in self.sheet.added_names:
            columns[SAME_IN] = [self.sheet.same_in_cell] * len(matches)
        return columns

    def evidence(self, verdict: str, partner: str) -> pd.DataFrame:
        """The rows with this verdict, each beside the kept row that it repeats, or may."""
        rows = np.flatnonzero(self.verdicts == verdict)
        partners = self.kept_rows[self.matches[rows]]
        table = {
            "group": _numbers(self.groups[rows]),
            "row": np.array([self.sheet.number_of(row) for row in rows.tolist()], int),
            "text": self._texts_at(rows),
            "probability": rounded(self.probabilities[rows]),
            f"{partner}_row": self._renumbered(partners, self.is_written(drop=False)) + 1,
            f"{partner}_text": self._texts_at(partners),
            "difference": self.differences[rows],
        }
        return pd.DataFrame(table)
