"""A person's decisions on the pairs that `dedupe` found."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from parmex_baselines import Deduplicated

SAME, DIFFERENT, UNSURE = "same", "different", "unsure"


class Pair(NamedTuple):
    row: int
    text: str
    match_row: int
    match_text: str
    difference: str


def _pairs(evidence: pd.DataFrame, partner: str) -> list[Pair]:
    columns = ["row", "text", f"{partner}_row", f"{partner}_text", "difference"]
    return [Pair(*values) for values in evidence[columns].itertuples(index=False)]


class Review:
    """`decisions` is in the order that they were taken. They hold even where another search is sure of the opposite."""

    def __init__(self, found: Deduplicated, decisions: dict[Pair, str]) -> None:
        self.found = found
        self.doubts = _pairs(found.reviews, "match")
        self.repeats = dict.fromkeys(_pairs(found.groups.sort_values("probability", kind="stable"), "kept"))
        self.asks_about_repeats = False
        self._pairs = {*self.doubts, *self.repeats}
        self._decisions = decisions

    @property
    def decisions(self) -> dict[Pair, str]:
        return {pair: decision for pair, decision in self._decisions.items() if pair in self._pairs}

    @property
    def waiting(self) -> list[Pair]:
        asked = [*self.doubts, *self.repeats] if self.asks_about_repeats else self.doubts
        return [pair for pair in asked if pair not in self._decisions]

    @property
    def next_pair(self) -> Pair | None:
        return next(iter(self.waiting), None)

    @property
    def dropped(self) -> list[Pair]:
        decisions = dict.fromkeys(self.repeats, SAME) | self.decisions
        return [pair for pair, decision in decisions.items() if decision == SAME]

    def decide(self, pair: Pair | None, decision: str) -> None:
        """A window that is out of date shows another pair than the next, and decides nothing."""
        if pair is not None and pair == self.next_pair:
            self._decisions[pair] = decision

    def undo(self) -> None:
        last_pair = next(reversed(self.decisions), None)
        if last_pair:
            del self._decisions[last_pair]
            self.asks_about_repeats |= last_pair in self.repeats

    def write(self, path: Path, is_clean: bool, decision_words: dict[str, str]) -> None:
        decided = {}
        for pair, decision in self.decisions.items():
            if decision != UNSURE:
                decided[pair.row] = decision_words[decision]
            elif pair in self.repeats:  # only a decision keeps such a row
                decided[pair.row] = decision_words[DIFFERENT]
        self.found.decide(decided).write(path, drop=is_clean, marked=not is_clean)
