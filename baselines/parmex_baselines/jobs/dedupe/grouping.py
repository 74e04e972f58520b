"""From distinct texts to groups, in which each member is judged against the text that is kept."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from ...estimators import Array
from ...system import Index
from ..searching import RowPair, Verdicts
from . import crowds
from .linking import Linker
from .profiles import Profiles

WORTH_ASKING = 0.2  # of the threshold. Below it, the cheap verdict stands
CANDIDATES, CAREFUL_WAVE = 16, 2  # of the other table, for each row
TEXTS_AT_ONCE, CLUSTERS_AT_ONCE = 256, 128


class Assignment(NamedTuple):
    kept: Array  # for each text, the one that stands for it, or itself
    probability: Array  # against that one


class Grouper:
    """It remembers its verdicts, so another threshold costs only the pairs that it has not seen."""

    def __init__(self, index: Index, texts: Sequence[str]) -> None:
        self.profiles, self.screen = Profiles(index, texts), Verdicts(index.screen)
        self.judge = Verdicts(index.judge) if index.has_screen else self.screen
        self.index = index
        self._candidates: Array | None = None  # of `against`, for the next threshold

    def _verdicts(self, threshold: float, pairs: Iterable[RowPair]) -> list[float]:
        screened = self.screen(pairs := list(pairs))
        if self.judge is self.screen:
            return screened
        bar = WORTH_ASKING * threshold
        judged = iter(self.judge(pair for pair, cheap in zip(pairs, screened) if cheap >= bar))
        return [next(judged) if cheap >= bar else cheap for cheap in screened]

    def within(self, threshold: float) -> Assignment:
        size, judge = len(self.profiles), partial(self._verdicts, threshold)
        found = Assignment(np.arange(size), np.ones(size))
        clusters = Linker(self.profiles, judge, threshold).clusters() if size > 1 else []
        with tqdm(desc="Checking", total=size, leave=False, unit=" texts", disable=None) as bar:
            while clusters:
                batch = [clusters.pop() for _ in clusters[-CLUSTERS_AT_ONCE:]]
                centres = list(map(self.profiles.most_central, batch))
                judge((centre, row) for centre, rows in zip(centres, batch) for row in rows)  # all at once
                for centre, rows in zip(centres, map(np.array, batch)):
                    probabilities = np.array(judge((centre, row) for row in rows.tolist()))
                    same = probabilities >= threshold
                    found.kept[rows[same]], found.probability[rows[same]] = centre, probabilities[same]
                    clusters += [] if same.all() else [rows[~same].tolist()]  # they may still repeat each other
                    bar.update(same.sum())
        return found

    def _match(self, searches: Iterable[tuple[Array, Array]], threshold: float, found: Assignment) -> None:
        """Each search is some rows, with the candidates of each."""
        candidates, crowding = list[tuple[int, list[int]]](), np.empty(len(self.profiles))
        for rows, near in searches:
            candidates += zip(rows.tolist(), near.tolist())
            crowding[rows] = self.profiles.crowding(rows, near)
        for start in tqdm(range(0, len(candidates), TEXTS_AT_ONCE), "Matching", leave=False, disable=None):
            passed = self.screen.in_waves(candidates[start : start + TEXTS_AT_ONCE], WORTH_ASKING * threshold)
            screened = dict[int, list[int]]()
            for row, other in _likeliest_first(self.screen, passed):
                screened.setdefault(row, []).append(other)
            # The careful judge is slow, so it stops at its first few refusals.
            accepted = self.judge.in_waves(screened.items(), threshold, CAREFUL_WAVE)
            pairs = np.array(accepted, int).reshape(-1, 2)
            bars = crowds.bars(threshold, self.profiles.likeness(pairs), crowding[pairs[:, 0]])
            accepted = list(compress(accepted, bars <= self.judge(accepted)))
            for row, other in reversed(_likeliest_first(self.judge, accepted)):
                found.kept[row], [found.probability[row]] = other, self.judge([(row, other)])

    def against(self, own: Array, others: Array, threshold: float) -> Assignment:
        """Each of `own` with the likeliest of `others`. One that repeats none has -1 for it."""
        own = np.setdiff1d(own, others)
        found = Assignment(np.full(len(self.index), -1), np.ones(len(self.index)))
        found.kept[others] = others
        if self._candidates is None:
            self._candidates = self.index.neighbours(own, others, CANDIDATES)
        self._match([(own, self._candidates)], threshold, found)
        self._match(self.profiles.with_same_numbers(own[found.kept[own] < 0], others), threshold, found)
        return found


def _likeliest_first(verdicts: Verdicts, pairs: list[RowPair]) -> list[RowPair]:
    return [pairs[place] for place in np.argsort(np.negative(verdicts(pairs)), kind="stable")]
