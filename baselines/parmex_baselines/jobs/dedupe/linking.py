"""Average linkage with a veto: the vectors say which two clusters are next, and the judge says whether they join."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from ...estimators import Array
from ..searching import RowPair
from . import crowds
from .profiles import NEIGHBOURS, Links, Profiles

PairJudge = Callable[[Iterable[RowPair]], list[float]]

# Chosen on the sets of `benchmarks/dedupe.py tune`.
SEPARATION = 0.85  # two clusters stay apart if they are less alike than this share of the looser one's own likeness
TIGHTEST = 0.75  # a higher likeness within a cluster only shows that it holds near copies, which may have paraphrases
PLAIN_NO = 0.2  # of the threshold. Two texts below it never share a cluster
WITNESSES = 3
PATIENCE = 3  # refusals in a row, after which a cluster looks no further, though others may still ask to join it

JOINS_AT_ONCE, WAITING_FOR_EACH = 256, 8
SAMPLE = 32  # a cluster's witnesses come from this many of its members
STALE = 0.005  # how far a link's likeness may have fallen, and it still keeps its turn
STEPS = 1 << 20  # a turn is queued as one whole number with its link, in a third of a tuple's memory


@dataclass(eq=False, slots=True)
class Cluster:
    members: list[int]
    total: Array | None = None  # of its members' profiles, once there are several
    likeness: float = 0  # the mean, among its members
    refusals: set[RowPair] = field(default_factory=set)  # the `state` of each that it did not join, since it last grew
    barred: list[int] = field(default_factory=list)  # texts that a member plainly differs from

    @property
    def state(self) -> RowPair:
        return self.members[0], len(self.members)


class Proposal(NamedTuple):
    one: Cluster
    other: Cluster
    closest: RowPair
    witnesses: list[RowPair]


def _turn(likeness: float) -> int:
    return round(STEPS * (2 - likeness))


def _refuse(one: Cluster, other: Cluster) -> None:
    one.refusals.add(other.state)
    other.refusals.add(one.state)


class Linker:
    def __init__(self, profiles: Profiles, judge: PairJudge, threshold: float) -> None:
        self.profiles, self.judge, self.threshold = profiles, judge, threshold
        self.cluster_of = [Cluster([row]) for row in range(len(profiles))]

    def _total(self, cluster: Cluster) -> Array:
        return self.profiles[cluster.members[0]] if cluster.total is None else cluster.total

    def _may_join(self, one: Cluster, other: Cluster) -> bool:
        if one is other or min(len(one.refusals), len(other.refusals)) >= PATIENCE or other.state in one.refusals:
            return False
        if len(one.barred) > len(other.barred):
            one, other = other, one
        return all(self.cluster_of[row] is not other for row in one.barred)

    def _witnesses(self, one: Cluster, other: Cluster, closest: RowPair) -> list[RowPair]:
        """Other pairs across the two, with as few texts in common as can be. The least alike is first."""
        sides = []
        for own, across in ((one, other), (other, one)):
            sample = own.members[:SAMPLE]
            order = np.argsort(self.profiles[sample] @ self._total(across), kind="stable") if sample[1:] else [0]
            sides.append([sample[order[place % len(order)]] for place in range(WITNESSES + 1)])
        return [pair for pair in dict.fromkeys(zip(*sides)) if pair != closest][:WITNESSES]

    def _batches(self, links: Array) -> Iterator[list[Proposal]]:
        """The most alike first, and no cluster twice in a batch. A link is measured again only when its turn comes."""
        likenesses = self.profiles.likeness(links)
        order = np.argsort(-likenesses, kind="stable")
        links, queue = links[order], [_turn(float(own)) << 32 | link for link, own in enumerate(likenesses[order])]
        with tqdm(desc="Grouping", total=len(queue), leave=False, unit=" links", disable=None) as bar:
            while queue:
                batch, waiting, busy = list[Proposal](), list[int](), set[Cluster]()
                while queue and len(batch) < JOINS_AT_ONCE and len(waiting) <= WAITING_FOR_EACH * len(batch):
                    turn, link = divmod(key := heapq.heappop(queue), 1 << 32)
                    first, second = links[link].tolist()
                    one, other = self.cluster_of[first], self.cluster_of[second]
                    if one is not other and (one in busy or other in busy):
                        waiting.append(key)
                        busy.update((one, other))
                    elif self._may_join(one, other):
                        likeness = float(self._total(one) @ self._total(other)) / len(one.members) / len(other.members)
                        if _turn(likeness + STALE) > turn:
                            heapq.heappush(queue, _turn(likeness) << 32 | link)
                        elif likeness < SEPARATION * min(one.likeness, other.likeness, TIGHTEST):
                            _refuse(one, other)
                        else:
                            busy.update((one, other))
                            closest = first, second
                            batch.append(Proposal(one, other, closest, self._witnesses(one, other, closest)))
                yield batch
                for key in waiting:
                    heapq.heappush(queue, key)
                bar.update(len(links) - len(queue) - bar.n)

    def _split(self, batch: list[Proposal], asked: Callable[[Proposal], list[RowPair]]) -> tuple[list[Proposal], ...]:
        """Those whose pairs agree, and the rest. A geometric mean forgives a doubt, and hardly a no."""
        self.judge(pair for own in batch for pair in asked(own))  # all at once
        agreed, rest = list[Proposal](), list[Proposal]()
        for own in batch:
            found = self.judge(asked(own))
            (agreed if math.prod(found) >= self.threshold ** len(found) else rest).append(own)
        return agreed, rest

    def _join(self, one: Cluster, other: Cluster) -> None:
        if len(one.members) < len(other.members):
            one, other = other, one
        one.total = self._total(one) + self._total(other)
        one.members += other.members
        one.barred += other.barred
        one.refusals.clear()
        size = len(one.members)
        one.likeness = (float(one.total @ one.total) - size) / (size * (size - 1))
        for row in other.members:
            self.cluster_of[row] = one

    def _lost_in_the_crowd(self, batch: list[Proposal], crowding: Array) -> tuple[list[Proposal], ...]:
        """Those with too few witnesses whose closest pair does not stand out, and the rest."""
        pairs = np.array([own.closest for own in batch], int).reshape(-1, 2)
        bars = crowds.bars(self.threshold, self.profiles.likeness(pairs), crowding[pairs].mean(axis=1))
        lost, rest = list[Proposal](), list[Proposal]()
        for own, probability, bar in zip(batch, self.judge(own.closest for own in batch), bars.tolist()):
            (lost if len(own.witnesses) < WITNESSES and probability < bar else rest).append(own)
        return lost, rest

    def _settle(self, batch: list[Proposal], crowding: Array) -> None:
        """The closest pair may differ in a number, and the furthest may be the two ends of a chain."""
        close, refused = self._split(batch, lambda own: [own.closest])
        for own, probability in zip(refused, self.judge(own.closest for own in refused)):
            if probability < PLAIN_NO * self.threshold:
                own.one.barred.append(own.closest[1])
                own.other.barred.append(own.closest[0])
        lost, close = self._lost_in_the_crowd(close, crowding)
        # More hangs on the join of two groups than on one text's, so they need more witnesses.
        agreed, doubted = self._split(close, lambda own: own.witnesses[: min(own.one.state[1], own.other.state[1])])
        cleared, unproved = self._split(doubted, lambda own: own.witnesses)
        for own in refused + lost + unproved:
            _refuse(own.one, own.other)
        for own in agreed + cleared:
            self._join(own.one, own.other)

    def _link(self, links: Links) -> None:
        for batch in self._batches(links.pairs):
            self._settle(batch, links.crowding)

    def clusters(self) -> list[list[int]]:
        self._link(self.profiles.links)
        for row in np.unique(self.profiles.links_by_numbers.pairs).tolist():
            self.cluster_of[row].refusals.clear()  # they may have been for another number alone
        self._link(self.profiles.links_by_numbers)
        searched = set[RowPair]()
        while True:
            found = list(dict.fromkeys(self.cluster_of))
            # A large cluster holds all its members' neighbours, so it is searched for as a whole.
            large = [n for n, own in enumerate(found) if len(own.members) > NEIGHBOURS and own.state not in searched]
            if not large:
                return [own.members for own in found]
            searched.update(found[place].state for place in large)
            self._link(self.profiles.links_between([own.members for own in found], large))
