"""Signs that two sentences with the same content still differ in meaning. A system learns what each is worth.

A search asks for them millions of times, and on so few words plain Python is quicker than NumPy.
"""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, pairwise

from rapidfuzz.distance import Indel

from . import spanish
from .matching import EncodedSentence, Match

__all__ = ["by_kind", "negated_on_one_side", "opposed", "replacements", "signs"]

SURE_LINK = 0.4
NEAR_COPY = 0.6  # the share of words in common from which a pair starts to count as one


def opposed(match: Match) -> list[tuple[int, int]]:
    """Words that only one sentence has, each with its opposite that only the other has."""
    a, b = match.first, match.second
    only_b = {b.keys[j]: j for j in b.content if b.keys[j] not in a.key_set}
    only_a, keys = (i for i in a.content if a.keys[i] not in b.key_set), set(only_b)
    found = [(i, both) for i in only_a if (both := spanish.opposites(a.keys[i]) & keys)]
    return [(i, only_b[key]) for i, both in found for key in sorted(both)]


def negated_on_one_side(match: Match, links: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    a, b = match.first.negated, match.second.negated
    return [(i, j) for i, j in links if (i in a) != (j in b)]


def replacements(match: Match) -> list[tuple[int, int]]:
    """Linked words that are neither forms, spellings nor known synonyms of each other."""
    a, b = match.first, match.second
    return [
        (i, j)
        for i, j in match.links
        if a.keys[i] != b.keys[j]
        and not spanish.are_synonyms(a.keys[i], b.keys[j])
        and Indel.normalized_similarity(a.plain[i], b.plain[j]) < 0.8
    ]


def _polarity(match: Match) -> dict[str, float]:
    a, b = match.first, match.second
    opposites = opposed(match)
    flipped, cancelled = negated_on_one_side(match, match.links), negated_on_one_side(match, opposites)

    def strongest(links: list[tuple[int, int]]) -> float:
        return max((max(0.05, match.cosines[link]) for link in links), default=0.0)

    one_sided = bool(a.negators) != bool(b.negators)
    return {
        "negation on one side": one_sided and not cancelled,
        "negations differ": len(a.negators) != len(b.negators) and not cancelled,
        "negated counterpart": 0 if cancelled or len(a.negators) == len(b.negators) else strongest(flipped),
        "negated opposite": bool(cancelled),
        "opposite": strongest([link for link in opposites if link not in cancelled]),
        "opposite in its place": strongest(
            [link for link in opposites if link not in cancelled and link in match.links]
        ),
    }


def _numbers(a: EncodedSentence, b: EncodedSentence) -> dict[str, float]:
    only_a, only_b = set(a.numbers) - set(b.numbers), set(b.numbers) - set(a.numbers)
    return {
        "numbers conflict": bool(only_a and only_b),
        "number on one side": bool(only_a) != bool(only_b),
        "numbers reordered": a.numbers != b.numbers and sorted(a.numbers) == sorted(b.numbers),
    }


def _substitutions(match: Match) -> dict[str, float]:
    a, b = match.first, match.second
    kept = [cosine for (i, j), cosine in match.links.items() if a.keys[i] == b.keys[j]] or [0.0]
    replaced = replacements(match)
    cosines = [*sorted(map(match.links.__getitem__, replaced)), 1.0, 1.0]
    in_place = [match.links[i, j] for i, j in replaced if a.around[i] == b.around[j]]
    orphans = sorted(min(best.take(sentence.content).tolist()) for best, sentence in zip(match.best, (a, b)))
    return {
        "worst replacement": cosines[0],
        "second worst replacement": cosines[1],
        "worst replacement in place": min(in_place, default=1.0),
        "replacements": math.log1p(len(replaced)),
        "words left over": math.log1p(abs(len(a.content) - len(b.content))),
        "loneliest word": orphans[0],
        "loneliest word of the other side": orphans[1],
        # A changed meaning moves the vectors of the words that stay.
        "kept words": sum(kept) / len(kept),
        "most moved kept word": min(kept),
        "whole": a.summary.dot(b.summary),
    }


def _order(match: Match) -> dict[str, float]:
    a, b = match.first, match.second
    links = [(i, j) for (i, j), cosine in match.links.items() if cosine > SURE_LINK or a.keys[i] == b.keys[j]]
    places = [j for _, j in links]
    # Moving a block of words leaves no word with a later one now before it and an earlier one now after it.
    bounds = zip(accumulate(places, max), places, reversed(list(accumulate(reversed(places), min))))
    pivots = sum(before > place > after for before, place, after in bounds)
    changes = [(a.markers[i], b.markers[j]) for i, j in links if a.markers[i] != b.markers[j]]
    exchanged = not set(changes).isdisjoint((after, before) for before, after in changes)
    moves = {(a.around[i], b.around[j]) for i, j in links}
    voice_differs = a.is_passive != b.is_passive
    return {
        "turned around a word": pivots > 0 and not voice_differs,
        "pivots": math.log1p(pivots),
        "voice differs": voice_differs,
        "voice differs in the same order": voice_differs and not pivots,
        "prepositions exchanged": exchanged,
        "prepositions changed": math.log1p(len(changes)),
        "places exchanged": any(before != after and (after, before) in moves for before, after in moves),
        "breaks in the order": math.log1p(sum(before > after for before, after in pairwise(places))),
        "function words in place": Indel.normalized_similarity(a.skeleton, b.skeleton),
    }


def by_kind(match: Match) -> dict[str, dict[str, float]]:
    polarity = _polarity(match)
    opposites = {name: polarity.pop(name) for name in ("opposite", "opposite in its place")}
    return {
        "negation": polarity,
        "opposites": opposites,
        "numbers": _numbers(match.first, match.second),
        "replacements": _substitutions(match),
        "order": _order(match),
    }


def signs(match: Match) -> dict[str, float]:
    a, b = match.first, match.second
    bags = Counter(a.content_keys), Counter(b.content_keys)
    shared = 2 * (bags[0] & bags[1]).total() / (len(a.content) + len(b.content))
    in_order = Indel.normalized_similarity(a.content_keys, b.content_keys)
    overlap = {
        "shared words": shared,
        "near copy": max(0.0, shared - NEAR_COPY),
        "shared out of order": shared - in_order,
        "alignment": match.similarity["best cosines"],
        "length": math.log(len(a.content) + len(b.content)),
    }
    return {name: float(value) for kind in (overlap, *by_kind(match).values()) for name, value in kind.items()}
