"""Plain grouping: in turn, each text is judged against the nearest of those that were kept before it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from parmex_metrics.core import THRESHOLD

from ... import progress
from ...system import Index
from ..searching import Verdicts
from . import doubts, thresholds
from .candidates import KeptTexts

CAREFUL_TRIES = 2  # for each text
TEXTS_AT_ONCE = 512


class Match(NamedTuple):
    """The kept text that another most likely repeats."""

    place: int
    probability: float


class Judges:
    """They remember their verdicts, so another threshold costs only the pairs that they have not seen."""

    def __init__(self, index: Index) -> None:
        self.cheap = Verdicts(index.screen)
        self.careful = Verdicts(index.judge) if index.has_screen else self.cheap


def _best_of(judge: Verdicts, candidates: Mapping[int, list[int]], enough: float) -> dict[int, list[Match]]:
    """Each text's matches, the likeliest first. It tries its candidates in turn, until one is likely enough."""
    matches: dict[int, list[Match]] = {place: [] for place in candidates}
    asking = [place for place, others in candidates.items() if others]
    turn = 0
    while asking:
        pairs = [(place, candidates[place][turn]) for place in asking]
        turn += 1
        asking = []
        for (place, other), probability in zip(pairs, judge(pairs)):
            matches[place].append(Match(other, probability))
            if probability < enough and turn < len(candidates[place]):
                asking.append(place)
    return {place: sorted(judged, key=lambda match: -match.probability) for place, judged in matches.items()}


class Grouping:
    """A text that reaches the threshold is a repeat. Any other is kept, even while its match awaits review."""

    def __init__(self, kept: KeptTexts, judges: Judges, threshold: float) -> None:
        self.kept = kept
        self.judges = judges
        self.threshold = threshold
        self.least = min(thresholds.WORTH_ASKING, threshold)
        self.matches: dict[int, Match] = {}
        self.repeats: set[int] = set()

    def _plausible(self, candidates: Mapping[int, list[int]]) -> dict[int, list[int]]:
        """Once a candidate is likely, a further one seldom does better."""
        plausible = {}
        for place, matches in _best_of(self.judges.cheap, candidates, thresholds.LIKELY).items():
            plausible[place] = [match.place for match in matches[:CAREFUL_TRIES] if match.probability >= self.least]
        return plausible

    def _is_sure(self, place: int, match: Match) -> bool:
        """Where the two judges disagree, a person decides."""
        [cheap_probability] = self.judges.cheap([(place, match.place)])
        if match.probability < self.threshold or cheap_probability < min(THRESHOLD, self.threshold):
            return False
        texts = self.kept.index.texts
        return doubts.is_beyond_doubt(texts[place], texts[match.place], match.probability, self.threshold)

    def _decide(self, plausible: Mapping[int, list[int]], protected: Collection[int]) -> None:
        for place, matches in _best_of(self.judges.careful, plausible, THRESHOLD).items():
            if matches and matches[0].probability >= self.least:
                self.matches[place] = matches[0]
                if self._is_sure(place, matches[0]) and place not in protected:
                    self.repeats.add(place)

    def _forget_weak_matches(self, asked: int) -> None:
        probabilities = [match.probability for match in self.matches.values()]
        bar = min(self.threshold, thresholds.for_review(probabilities, asked))
        self.matches = {place: match for place, match in self.matches.items() if match.probability >= bar}

    def _kept_for(self, places: list[int]) -> list[int]:
        kept = [self.matches[place].place if place in self.repeats else place for place in places]
        return list(dict.fromkeys(kept))

    def _settle(self, block: list[int], protected: Collection[int]) -> None:
        """The judges work in batches, so a text waits only while a plausible candidate of its block is undecided."""
        waiting = self.kept.candidates(block, among_themselves=True)
        while waiting:
            waiting = {place: self._kept_for(others) for place, others in waiting.items()}
            plausible = self._plausible(waiting)
            ready = {place: others for place, others in plausible.items() if waiting.keys().isdisjoint(others)}
            self._decide(ready, protected)
            waiting = {place: others for place, others in waiting.items() if place not in ready}
        self.kept.keep(place for place in block if place not in self.repeats)

    def _in_blocks(self, places: Sequence[int]) -> Iterator[list[int]]:
        with progress.bar("judging", len(places)) as advance:
            for start in range(0, len(places), TEXTS_AT_ONCE):
                block = list(places[start : start + TEXTS_AT_ONCE])
                yield block
                advance(len(block))

    def add(self, places: Sequence[int], protected: Collection[int] = ()) -> None:
        """The earlier is kept of two that say the same. A protected text is never a repeat."""
        for block in self._in_blocks(places):
            self._settle(block, protected)
        self._forget_weak_matches(len(places))

    def check(self, places: Sequence[int]) -> None:
        """Like `add`, but none of these is kept for another to repeat."""
        for block in self._in_blocks(places):
            self._decide(self._plausible(self.kept.candidates(block, among_themselves=False)), protected=())
        self._forget_weak_matches(len(places))
