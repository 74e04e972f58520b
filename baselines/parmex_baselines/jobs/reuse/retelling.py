"""What tells a rewrite from an honest retelling, by the two texts alone.

Both say the same things in the same order. A rewrite also keeps pace with its source: each sentence answers to the next
one there, is about as long, and fits it better than it fits any other part.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .chains import Link
from .search import Rows
from .standing import MOST_EVIDENCE, full_share, log_odds

IN_PACE = 3.0  # the evidence of going on to the next sentence in both texts
UNEVEN = 4.0  # what that loses for each unit of the log of their lengths' ratio. At twice the length nothing is left
OUT_OF_PACE = 1.0
# There are few ways to say a short thing, so the shorter a pair is, the surer it must be.
EVEN_LENGTH, LONG = 20, 25  # words: at which even odds are the level, and past which length changes nothing
SURER_BY_WORD = 0.3  # log-odds
OVER_THE_REST = 1.0  # log-odds, above the best match that the other's sentence has elsewhere in the document


class _Step(NamedTuple):
    """A sentence and its match, or both halves where one was split or merged."""

    rows: set[int]
    source_rows: set[int]
    links: list[Link]

    def follows(self, before: "_Step") -> bool:
        return min(self.rows) == max(before.rows) + 1 and min(self.source_rows) == max(before.source_rows) + 1


def _steps(chain: Sequence[Link]) -> list[_Step]:
    steps: list[_Step] = []
    for link in chain:
        if not steps or (link.row not in steps[-1].rows and link.source_row not in steps[-1].source_rows):
            steps.append(_Step(set(), set(), []))
        steps[-1].rows.add(link.row)
        steps[-1].source_rows.add(link.source_row)
        steps[-1].links.append(link)
    return steps


class Pace:
    """Of one text with one other, from the links between them that are in no chain: a passage may come twice."""

    def __init__(self, rows: Rows, stray_links: Iterable[Link]) -> None:
        self._rows = rows
        self._links_to: dict[int, list[Link]] = defaultdict(list)
        for link in stray_links:
            self._links_to[link.source_row].append(link)

    def _best_elsewhere(self, link: Link) -> float:
        """Where a text keeps to a few people and things, any of its sentences is like any other."""
        elsewhere = [other.probability for other in self._links_to[link.source_row] if abs(other.row - link.row) > 1]
        return max(elsewhere, default=0)

    def _evidence(self, link: Link) -> float:
        words = min(len(self._rows.sentences[row].words) for row in (link.row, link.source_row))
        level = SURER_BY_WORD * (EVEN_LENGTH - min(words, LONG))
        if elsewhere := self._best_elsewhere(link):
            level = max(level, log_odds(elsewhere) + OVER_THE_REST)
        return min(log_odds(link.probability) - level, MOST_EVIDENCE) * full_share(words)

    def _length(self, rows: set[int]) -> int:
        return sum(len(self._rows.sentences[row].text) for row in rows)

    def _gain(self, before: _Step, step: _Step) -> float:
        if not step.follows(before):
            return -OUT_OF_PACE
        unevenness = abs(math.log(self._length(step.rows) / self._length(step.source_rows)))
        return max(IN_PACE - UNEVEN * unevenness, -OUT_OF_PACE)

    def evidence(self, chain: Sequence[Link]) -> float:
        """That of the chain's best stretch."""
        best = running = 0.0
        before = None
        for step in _steps(chain):
            if before:
                running = max(0, running + self._gain(before, step))
            running += self._evidence(max(step.links, key=lambda link: link.probability))
            best = max(best, running)
            before = step
        return best
