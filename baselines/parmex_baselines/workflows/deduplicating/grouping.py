"""From distinct texts to groups. Each member is judged against the text that is kept, and against other members."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from tqdm import tqdm

from ...base import Index
from ...estimators import Array
from ..searching import WAVE, Pair, Verdicts, nearest, neighbour_graph

NEIGHBOURS = 16
CENTRES_AT_ONCE = 256
WORTH_ASKING = 0.2  # of the threshold. Below it, the cheap verdict stands
CAREFUL_WAVE = 2
WITNESSES = 3
AGREEMENT = 0.85  # of the threshold, for two members may be further apart than each is from the kept text


class Assignment(NamedTuple):
    kept: Array  # for each text, the one that stands for it, or itself
    probability: Array  # against that one


class Grouper:
    """It remembers its verdicts, so another threshold costs only the pairs that it has not seen."""

    def __init__(self, index: Index) -> None:
        self.vectors, self.screen = index.vectors, Verdicts(index.screen)
        self.judge = self.screen if index.judge is index.screen else Verdicts(index.judge)
        self._candidates: Array | None = None  # of `against`, for the next threshold

    @cached_property
    def _graph(self) -> sparse.csr_matrix:
        return neighbour_graph(self.vectors, NEIGHBOURS)

    def _neighbours(self, row: int, free: Array) -> list[int]:
        span = slice(*self._graph.indptr[row : row + 2])
        others = self._graph.indices[span][np.argsort(-self._graph.data[span], kind="stable")]
        return others[free[others]].tolist()

    def _screened(self, candidates: Sequence[tuple[int, list[int]]], threshold: float) -> dict[int, list[int]]:
        """For each row, those of its candidates that the cheap judge does not rule out, the likeliest first."""
        pairs, passed = self.screen.in_waves(candidates, WORTH_ASKING * threshold), defaultdict(list)
        for probability, (row, other) in sorted(zip(self.screen(pairs), pairs), key=lambda own: -own[0]):
            if probability >= threshold or self.judge is not self.screen:
                passed[row].append(other)
        return passed

    def _accepted(self, row: int, screened: list[int], threshold: float) -> list[int]:
        """The careful judge is slow, so it stops at its first few refusals."""
        pairs = self.judge.in_waves([(row, screened)], threshold, CAREFUL_WAVE)
        return [other for _, (_, other) in sorted(zip(self.judge(pairs), pairs), key=lambda own: -own[0])]

    def _batches(self, free: Array) -> Iterator[list[int]]:
        """The most central texts first, since they make the best centres. No two in a batch are close neighbours."""
        closeness = np.asarray(self._graph.power(4).sum(axis=1)).ravel()
        waiting = np.argsort(-closeness, kind="stable").tolist()[::-1]
        while waiting:
            batch, later, near = list[int](), list[int](), set[int]()
            while waiting and len(batch) < CENTRES_AT_ONCE and len(later) < NEIGHBOURS * CENTRES_AT_ONCE:
                if free[row := waiting.pop()]:
                    (later if row in near else batch).append(row)
                    near.update(self._neighbours(row, free)[:NEIGHBOURS] if row not in near else ())
            yield batch
            waiting += later[::-1]

    def _further(self, centre: int, free: Array, threshold: float) -> list[int]:
        """A large group outgrows the graph, so all the texts are searched for it."""
        order = np.argsort(-(self.vectors @ self.vectors[centre]), kind="stable")
        return self._screened([(centre, order[free[order]].tolist())], threshold)[centre]

    def _agrees(self, member: int, witnesses: Sequence[int], threshold: float) -> bool:
        """By a geometric mean, which forgives a doubt but not a plain no. This is what stops chains."""
        pairs, bar = [(member, witness) for witness in witnesses], (AGREEMENT * threshold) ** len(witnesses)
        return any(np.prod(verdicts(pairs)) >= bar for verdicts in (self.screen, self.judge))

    def within(self, threshold: float) -> Assignment:
        size = len(self.vectors)
        found, free = Assignment(np.arange(size), np.ones(size)), np.ones(size, bool)
        with tqdm(desc="Grouping", total=size, leave=False, unit=" texts", disable=None) as bar:
            for batch in self._batches(free) if size > 1 else ():
                screened = self._screened([(row, self._neighbours(row, free)) for row in batch], threshold)
                self.screen(pair for members in screened.values() for pair in _witness_pairs(members))  # all at once
                for centre in (row for row in batch if free[row]):
                    free[centre], members = False, list[int]()
                    accepted = self._accepted(centre, [row for row in screened[centre] if free[row]], threshold)
                    if len(accepted) > NEIGHBOURS - WAVE:
                        accepted = self._accepted(centre, self._further(centre, free, threshold), threshold)
                    for member in accepted:
                        if self._agrees(member, members[-WITNESSES:], threshold):
                            members.append(member)
                    free[members] = False
                    if len(members) == 1:  # either would do, so the earlier one is kept
                        centre, members = min(centre, *members), [max(centre, *members)]
                    found.kept[members] = centre
                    found.probability[members] = self.judge((centre, member) for member in members)
                    bar.update(1 + len(members))
        return found

    def against(self, own: Array, others: Array, threshold: float) -> Assignment:
        """Each of `own` with the likeliest of `others`. One that repeats none has -1 for it."""
        found = Assignment(np.full(len(self.vectors), -1), np.ones(len(self.vectors)))
        found.kept[others] = others
        own = np.setdiff1d(own, others)
        if self._candidates is None:
            self._candidates = others[nearest(self.vectors[own], self.vectors[others], NEIGHBOURS)]
        for start in tqdm(range(0, len(own), CENTRES_AT_ONCE), "Matching", leave=False, disable=None):
            block = slice(start, start + CENTRES_AT_ONCE)
            candidates = list(zip(own[block].tolist(), self._candidates[block].tolist()))
            for row, screened in self._screened(candidates, threshold).items():
                for other in self._accepted(row, screened, threshold)[:1]:
                    found.kept[row], [found.probability[row]] = other, self.judge([(row, other)])
        return found


def _witness_pairs(members: Sequence[int]) -> Iterator[Pair]:
    return (pair for step in range(1, WITNESSES + 1) for pair in zip(members, members[step:]))
