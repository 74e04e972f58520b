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
from .profiles import NeighbourSearch, Profiles

WORTH_ASKING = 0.2  # of the threshold. Below it, the cheap verdict stands
CANDIDATES = 16  # of the other table, for each row
CAREFUL_WAVE = 2
TEXTS_AT_ONCE = 256
CLUSTERS_AT_ONCE = 128


class Assignment(NamedTuple):
    kept: Array  # for each text, the one that stands for it, or itself
    probability: Array  # against that one


class Grouper:
    """It remembers its verdicts, so another threshold costs only the pairs that it has not seen."""

    def __init__(self, index: Index, texts: Sequence[str]) -> None:
        self.profiles = Profiles(index, texts)
        self.screen = Verdicts(index.screen)
        self.judge = Verdicts(index.judge) if index.has_screen else self.screen
        self.index = index
        self._candidates: Array | None = None  # of `against`, for the next threshold

    def _verdicts(self, threshold: float, pairs: Iterable[RowPair]) -> list[float]:
        pairs = list(pairs)
        probabilities = self.screen(pairs)
        if self.judge is self.screen:
            return probabilities
        bar = WORTH_ASKING * threshold
        worth_asking = [place for place, probability in enumerate(probabilities) if probability >= bar]
        careful = self.judge(pairs[place] for place in worth_asking)
        for place, probability in zip(worth_asking, careful):
            probabilities[place] = probability
        return probabilities

    def within(self, threshold: float) -> Assignment:
        size = len(self.profiles)
        judge = partial(self._verdicts, threshold)
        assignment = Assignment(np.arange(size), np.ones(size))
        clusters = Linker(self.profiles, judge, threshold).clusters() if size > 1 else []
        with tqdm(desc="Checking", total=size, leave=False, unit=" texts", disable=None) as bar:
            while clusters:
                batch_size = min(len(clusters), CLUSTERS_AT_ONCE)
                batch = [clusters.pop() for _ in range(batch_size)]
                centres = [self.profiles.most_central(members) for members in batch]
                pairs = []
                for centre, members in zip(centres, batch):
                    pairs += [(centre, row) for row in members]
                judge(pairs)  # all at once, so that the verdicts below come from memory

                for centre, members in zip(centres, batch):
                    rows = np.array(members)
                    probabilities = np.array(judge((centre, row) for row in members))
                    same = probabilities >= threshold
                    assignment.kept[rows[same]] = centre
                    assignment.probability[rows[same]] = probabilities[same]
                    if not same.all():
                        clusters.append(rows[~same].tolist())  # they may still repeat each other
                    bar.update(same.sum())
        return assignment

    def _accepted(self, candidates: list[tuple[int, list[int]]], threshold: float) -> list[RowPair]:
        passed = self.screen.in_waves(candidates, WORTH_ASKING * threshold)
        screened: dict[int, list[int]] = {}
        for row, candidate in _likeliest_first(self.screen, passed):
            screened.setdefault(row, []).append(candidate)
        # The careful judge is slow, so it stops at its first few refusals.
        return self.judge.in_waves(screened.items(), threshold, CAREFUL_WAVE)

    def _standing_out(self, pairs: list[RowPair], crowding: Array, threshold: float) -> list[RowPair]:
        rows = np.array(pairs, int).reshape(-1, 2)
        bars = crowds.bars(threshold, self.profiles.likeness(rows), crowding[rows[:, 0]])
        stands_out = bars <= self.judge(pairs)
        return list(compress(pairs, stands_out))

    def _match(self, searches: Iterable[NeighbourSearch], threshold: float, assignment: Assignment) -> None:
        candidates: list[tuple[int, list[int]]] = []
        crowding = np.empty(len(self.profiles))
        for rows, neighbours in searches:
            candidates += zip(rows.tolist(), neighbours.tolist())
            crowding[rows] = self.profiles.crowding(rows, neighbours)
        for start in tqdm(range(0, len(candidates), TEXTS_AT_ONCE), "Matching", leave=False, disable=None):
            accepted = self._accepted(candidates[start : start + TEXTS_AT_ONCE], threshold)
            matches = self._standing_out(accepted, crowding, threshold)
            # A row's likeliest match is written last, so it stays.
            for row, match in reversed(_likeliest_first(self.judge, matches)):
                [probability] = self.judge([(row, match)])
                assignment.kept[row] = match
                assignment.probability[row] = probability

    def against(self, asking: Array, among: Array, threshold: float) -> Assignment:
        """Each of `asking` with the likeliest of `among`. One that repeats none has -1 for it."""
        asking = np.setdiff1d(asking, among)
        assignment = Assignment(np.full(len(self.index), -1), np.ones(len(self.index)))
        assignment.kept[among] = among
        if self._candidates is None:
            self._candidates = self.index.neighbours(asking, among, CANDIDATES)
        self._match([NeighbourSearch(asking, self._candidates)], threshold, assignment)
        unmatched = asking[assignment.kept[asking] < 0]
        self._match(self.profiles.with_same_numbers(unmatched, among), threshold, assignment)
        return assignment


def _likeliest_first(verdicts: Verdicts, pairs: list[RowPair]) -> list[RowPair]:
    order = np.argsort(np.negative(verdicts(pairs)), kind="stable")
    return [pairs[place] for place in order]
