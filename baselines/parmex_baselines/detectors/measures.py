"""Measures of an aligned pair that a cascade reads."""

import math

from rapidfuzz import fuzz

from .. import features
from ..features.alignment import EncodedSentence, Match


def similarities(match: Match) -> dict[str, float]:
    """All that the gate reads. They hardly see a negation or a number, so such pairs pass it."""
    return match.similarity | {"cosine": float(match.first.whole.dot(match.second.whole))}


def _shared_weight(sentence: EncodedSentence, partner: EncodedSentence) -> float:
    """The weight of the sentence's words whose stems its partner has too."""
    partner_keys = partner.key_set
    weights = [weight for weight, key in zip(sentence.weights.tolist(), sentence.keys) if key in partner_keys]
    return float(sum(weights))


def overlap(match: Match) -> dict[str, float]:
    first, second = match.first, match.second
    values = similarities(match)

    forward, backward = match.best
    coverage = features.ranked("coverage", forward.dot(first.weights), backward.dot(second.weights))
    for name, value in coverage.items():
        values[name] = float(value)

    shorter, longer = sorted([len(first.words), len(second.words)])
    values["shorter length"] = math.log(shorter)
    values["ratio of lengths"] = math.log(shorter / longer)
    values["shared tokens"] = fuzz.token_set_ratio(first.text, second.text) / 100
    values["shared stems"] = (_shared_weight(first, second) + _shared_weight(second, first)) / 2
    return values
