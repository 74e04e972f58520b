"""Measures of an aligned pair that both systems read."""

import math
from itertools import compress

from rapidfuzz import fuzz

from .. import features
from ..features.alignment import EncodedSentence, Match, details


def similarities(match: Match) -> dict[str, float]:
    """All that the gate reads. They hardly see a negation or a number, so such pairs pass it."""
    return match.similarity | {"cosine": float(match.first.whole.dot(match.second.whole))}


def _stems_found(own: EncodedSentence, other: EncodedSentence) -> float:
    return float(sum(compress(own.weights.tolist(), map(other.key_set.__contains__, own.keys))))


def overlap(match: Match) -> dict[str, float]:
    a, b = match.first, match.second
    shorter, longer = sorted([len(a.words), len(b.words)])
    coverage = features.ranked("coverage", match.best[0].dot(a.weights), match.best[1].dot(b.weights))
    return (
        similarities(match)
        | {name: float(value) for name, value in coverage.items()}
        | {"shorter length": math.log(shorter), "ratio of lengths": math.log(shorter / longer)}
        | {"shared tokens": fuzz.token_set_ratio(a.text, b.text) / 100}
        | {"shared stems": (_stems_found(a, b) + _stems_found(b, a)) / 2}
    )


def details_by_kind(match: Match) -> dict[str, dict[str, float]]:
    return {
        kind: {f"{kind} conflict": float(bool(one and other)), f"{kind} on one side": float(bool(one) != bool(other))}
        for kind, (one, other) in details.differences(match.first.text, match.second.text).items()
    }
