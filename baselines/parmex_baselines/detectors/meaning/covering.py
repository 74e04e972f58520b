"""Two texts say the same only if each statement of one is said in the other."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .pairing import Pairing
from .reading import Statement, joined
from .verdicts import TextVerdict, Verdict

CANDIDATES = 2  # of the other text's statements, for each
LONGEST_RUN = 4  # statements that one may have been split into
POSSIBLE = -1.5  # the log-odds from which a link may yet be right
SAID = 3.0  # the log-odds from which one statement plainly says all that another does


class StatementLink(NamedTuple):
    """Some statements of each text that may say the same."""

    first: range
    second: range


class Place(NamedTuple):
    side: int
    number: int


def _one(index: int) -> range:
    return range(index, index + 1)


def _rank(verdict: Verdict) -> tuple[bool, float]:
    """Of the links that are plainly wrong, the best is the most alike, since it shows what differs."""
    is_possible = verdict.final_log_odds > POSSIBLE
    return is_possible, verdict.final_log_odds if is_possible else verdict.pairing.gist_cosine


class Covering:
    """Proposes links in two rounds, and keeps the best for each statement. The work grows with the texts' length."""

    def __init__(self, first: Sequence[Statement], second: Sequence[Statement]) -> None:
        self.sides = first, second
        self.verdicts: dict[StatementLink, Verdict] = {}
        self.best: dict[Place, StatementLink] = {}

    def pairing(self, link: StatementLink) -> Pairing:
        first, second = self.sides
        return Pairing(
            joined(first[link.first.start : link.first.stop]), joined(second[link.second.start : link.second.stop])
        )

    def single_links(self) -> list[StatementLink]:
        """Each statement with those that look most like it."""
        first, second = self.sides
        if len(first) == len(second) == 1:
            return [StatementLink(_one(0), _one(0))]
        likeness = np.array([one.gist for one in first]) @ np.array([one.gist for one in second]).T
        # Vectors hardly see a number, so a copy must not lose its place to its look-alikes.
        places = {statement.text: place for place, statement in enumerate(second)}
        for row, statement in enumerate(first):
            if statement.text in places:
                likeness[row, places[statement.text]] += 1
        pairs: set[tuple[int, int]] = set()
        for row, columns in enumerate(np.argsort(-likeness, axis=1, kind="stable")[:, :CANDIDATES].tolist()):
            pairs.update((row, column) for column in columns)
        for column, rows in enumerate(np.argsort(-likeness.T, axis=1, kind="stable")[:, :CANDIDATES].tolist()):
            pairs.update((row, column) for row in rows)
        return [StatementLink(_one(row), _one(column)) for row, column in sorted(pairs)]

    def _runs_around(self, side: int, index: int) -> Iterator[range]:
        for length in range(2, LONGEST_RUN + 1):
            for start in range(max(0, index - length + 1), min(index, len(self.sides[side]) - length) + 1):
                yield range(start, start + length)

    def merged_links(self) -> list[StatementLink]:
        """For each statement that is still unsaid: it may be a part of its best partner, or that a part of it."""
        links: dict[StatementLink, None] = {}
        for link in self.best.values():
            if self.verdicts[link].log_odds < SAID:
                for run in self._runs_around(0, link.first.start):
                    links[StatementLink(run, link.second)] = None
                for run in self._runs_around(1, link.second.start):
                    links[StatementLink(link.first, run)] = None
        return list(links)

    def _gains_nothing(self, link: StatementLink, log_odds: float) -> bool:
        """A statement that matches one of a run as well as it matches the whole run does not say the rest of it."""
        if len(link.first) == len(link.second) == 1:
            return False
        parts = (StatementLink(_one(row), _one(column)) for row in link.first for column in link.second)
        return any(self.verdicts[part].log_odds >= min(log_odds, SAID) for part in parts if part in self.verdicts)

    def record(self, link: StatementLink, verdict: Verdict) -> None:
        if self._gains_nothing(link, verdict.log_odds):
            return
        self.verdicts[link] = verdict
        for side, run in enumerate(link):
            for index in run:
                place = Place(side, index)
                if place not in self.best or _rank(verdict) > _rank(self.verdicts[self.best[place]]):
                    self.best[place] = link

    def verdict(self) -> TextVerdict:
        chosen = {}
        for place in sorted(self.best):
            verdict = chosen[self.best[place]] = self.verdicts[self.best[place]]
            verdict.speaks_for.add(1 - place.side if verdict.pairing.is_swapped else place.side)
        return TextVerdict(list(chosen.values()), is_one_statement=len(self.best) == 2)
