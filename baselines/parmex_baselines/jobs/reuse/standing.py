"""How far a pair of sentences stands out from what the rest of the class wrote.

The odds of a pair are set against the mean odds that its sentences have with other students. What everyone says has
high odds with many of them, and gives no evidence. Wording or a detail that only two have keeps all of its own.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from .search import Rows

SUREST = 8.0  # log-odds
MOST_EVIDENCE = 7.0  # of one sentence
FULL_SENTENCE = 15  # words. A shorter one gives less evidence
ENOUGH_RIVALS = 6  # other students, to show what is usual
# A whole class may rewrite one reading, so those who match its sentence raise the level only so far.
COVERING, WARY_COVERING = 1.5, 4.0


class Levels(NamedTuple):
    """The log-odds that a pair must beat, whatever the class wrote."""

    least: float
    with_no_class: float  # to count, where no one shows what an honest writer on the subject reaches


WITH_A_SOURCE = Levels(least=-2.0, with_no_class=-1.75)
WITH_A_CLASSMATE = Levels(least=-1.0, with_no_class=3.5)


def _odds(probability: float) -> float:
    return min(probability / max(1 - probability, 1e-9), math.exp(SUREST))


def log_odds(probability: float) -> float:
    return math.log(_odds(probability))


def full_share(words: int) -> float:
    return min(1, words / FULL_SENTENCE)


class Standing:
    """Rows that are known to be reused are no rivals: they do not show what a student writes alone."""

    def __init__(self, rows: Rows, likely: Mapping[int, Mapping[int, float]], reused: Collection[int]) -> None:
        self._rows = rows
        self._likely = likely
        self._rivals: dict[int, dict[str, float]] = defaultdict(dict)  # a row's best odds with each other student
        for row, matches in likely.items():
            if row not in reused:
                self._add_rival(row, matches)
        self._totals = {row: sum(rivals.values()) for row, rivals in self._rivals.items()}

    def _add_rival(self, row: int, matches: Mapping[int, float]) -> None:
        student = self._rows.texts[row].student.key
        for other, probability in matches.items():
            rivals = self._rivals[other]
            rivals[student] = max(rivals.get(student, 0), _odds(probability))

    def _rival_odds(self, row: int, partner_row: int) -> float:
        """Their sum, without the partner's own."""
        partner = self._rows.texts[partner_row]
        partner_odds = 0 if partner.is_source else self._rivals[row].get(partner.student.key, 0)
        return self._totals.get(row, 0) - partner_odds

    def _rival_count(self, partner_row: int) -> int:
        return len(self._rows.of_students) - (1 if partner_row in self._rows.of_sources else 2)

    def doubt(self, partner_row: int) -> float:
        """1 where the class is too small to be trusted alone, and then less the larger it is."""
        return ENOUGH_RIVALS / max(ENOUGH_RIVALS, self._rival_count(partner_row))

    def evidence(self, row: int, other: int, is_wary: bool) -> float:
        """To be wary is to go by the commoner of the two sentences, and to ask more the smaller the class is."""
        is_source = other in self._rows.of_sources
        levels = WITH_A_SOURCE if is_source else WITH_A_CLASSMATE
        rival_count = self._rival_count(other)
        ours = self._rival_odds(row, other) / max(1, rival_count)
        theirs = self._rival_odds(other, row) / max(1, rival_count)
        if is_source:
            theirs = min(theirs, math.exp(WARY_COVERING if is_wary else COVERING))
        least = levels.least
        if is_wary:
            least += (levels.with_no_class - least) * max(0, 1 - rival_count / ENOUGH_RIVALS)
        sides = [math.log(max(odds, math.exp(least))) for odds in (ours, theirs)]
        level = max(sides) if is_wary or is_source else sum(sides) / 2
        return min(log_odds(self._likely[row][other]) - level, MOST_EVIDENCE)

    @property
    def surcharge(self) -> float:
        """The evidence that makes up for having more classmates to match by chance."""
        return math.log(max(1, (len(self._rows.of_students) - 2) / ENOUGH_RIVALS))
