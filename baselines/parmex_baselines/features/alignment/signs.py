"""Signs that two sentences with the same content still differ in meaning. A system learns what each is worth.

A search asks for them millions of times, and on so few words plain Python is quicker than NumPy.
"""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, pairwise

from rapidfuzz.distance import Indel

from . import spanish
from .matching import EncodedSentence, Match, WordLink

__all__ = ["by_kind", "negated_on_one_side", "opposed", "replacements", "signs", "worst_replacement"]

SURE_LINK = 0.4
NEAR_COPY = 0.6  # the share of words in common from which a pair starts to count as one
SAME_SPELLING = 0.8  # the similarity from which two words count as spellings of one


def opposed(match: Match) -> list[WordLink]:
    """Words that only one sentence has, each with its opposite that only the other has."""
    first, second = match.first, match.second
    place_in_second = {second.keys[j]: j for j in second.content if second.keys[j] not in first.key_set}
    only_second = set(place_in_second)
    links = []
    for i in first.content:
        if first.keys[i] in second.key_set:
            continue
        opposites = spanish.opposites(first.keys[i]) & only_second
        if opposites:
            links += [(i, place_in_second[key]) for key in sorted(opposites)]
    return links


def negated_on_one_side(match: Match, links: Iterable[WordLink]) -> list[WordLink]:
    negated_first, negated_second = match.first.negated, match.second.negated
    return [(i, j) for i, j in links if (i in negated_first) != (j in negated_second)]


def replacements(match: Match) -> list[WordLink]:
    """Linked words that are neither forms, spellings nor known synonyms of each other."""
    first, second = match.first, match.second
    links = []
    for i, j in match.links:
        if first.keys[i] == second.keys[j] or spanish.are_synonyms(first.keys[i], second.keys[j]):
            continue
        if Indel.normalized_similarity(first.plain[i], second.plain[j]) < SAME_SPELLING:
            links.append((i, j))
    return links


def worst_replacement(match: Match) -> WordLink | None:
    return min(replacements(match), key=lambda link: match.cosines[link], default=None)


def _strongest(match: Match, links: list[WordLink]) -> float:
    """The highest of their cosines. Any link at all counts for more than none."""
    if not links:
        return 0.0
    return max(max(0.05, match.cosines[link]) for link in links)


def _polarity(match: Match) -> dict[str, float]:
    first, second = match.first, match.second
    opposites = opposed(match)
    cancelled = negated_on_one_side(match, opposites)
    standing = [link for link in opposites if link not in cancelled]
    standing_in_place = [link for link in standing if link in match.links]

    one_sided = bool(first.negators) != bool(second.negators)
    negations_differ = len(first.negators) != len(second.negators) and not cancelled
    flipped = negated_on_one_side(match, match.links) if negations_differ else []
    return {
        "negation on one side": one_sided and not cancelled,
        "negations differ": negations_differ,
        "negated counterpart": _strongest(match, flipped),
        "negated opposite": bool(cancelled),
        "opposite": _strongest(match, standing),
        "opposite in its place": _strongest(match, standing_in_place),
    }


def _numbers(first: EncodedSentence, second: EncodedSentence) -> dict[str, float]:
    only_first = set(first.numbers) - set(second.numbers)
    only_second = set(second.numbers) - set(first.numbers)
    return {
        "numbers conflict": bool(only_first and only_second),
        "number on one side": bool(only_first) != bool(only_second),
        "numbers reordered": first.numbers != second.numbers and sorted(first.numbers) == sorted(second.numbers),
    }


def _substitutions(match: Match) -> dict[str, float]:
    first, second = match.first, match.second
    kept = [cosine for (i, j), cosine in match.links.items() if first.keys[i] == second.keys[j]]
    if not kept:
        kept = [0.0]

    replaced = replacements(match)
    cosines = sorted([match.links[link] for link in replaced])
    cosines += [1.0, 1.0]  # for a pair with fewer than two replacements
    in_place = [match.links[i, j] for i, j in replaced if first.around[i] == second.around[j]]

    forward, backward = match.best
    loneliest_first = min(forward.take(first.content).tolist())
    loneliest_second = min(backward.take(second.content).tolist())
    loneliest = sorted([loneliest_first, loneliest_second])
    return {
        "worst replacement": cosines[0],
        "second worst replacement": cosines[1],
        "worst replacement in place": min(in_place, default=1.0),
        "replacements": math.log1p(len(replaced)),
        "words left over": math.log1p(abs(len(first.content) - len(second.content))),
        "loneliest word": loneliest[0],
        "loneliest word of the other side": loneliest[1],
        # A changed meaning moves the vectors of the words that stay.
        "kept words": sum(kept) / len(kept),
        "most moved kept word": min(kept),
        "whole": first.summary.dot(second.summary),
    }


def _pivots(places: list[int]) -> int:
    """How many words have a later one now before them and an earlier one now after them. Moving a block makes none."""
    highest_so_far = accumulate(places, max)
    lowest_to_come = list(accumulate(reversed(places), min))
    lowest_to_come.reverse()
    return sum(highest > place > lowest for highest, place, lowest in zip(highest_so_far, places, lowest_to_come))


def _order(match: Match) -> dict[str, float]:
    first, second = match.first, match.second
    links = [(i, j) for (i, j), cosine in match.links.items() if cosine > SURE_LINK or first.keys[i] == second.keys[j]]
    places = [j for _, j in links]
    pivots = _pivots(places)
    breaks = sum(before > after for before, after in pairwise(places))

    changes = [(first.markers[i], second.markers[j]) for i, j in links if first.markers[i] != second.markers[j]]
    reverse_changes = {(after, before) for before, after in changes}
    prepositions_exchanged = not reverse_changes.isdisjoint(changes)

    moves = {(first.around[i], second.around[j]) for i, j in links}
    places_exchanged = any(before != after and (after, before) in moves for before, after in moves)

    voice_differs = first.is_passive != second.is_passive
    return {
        "turned around a word": pivots > 0 and not voice_differs,
        "pivots": math.log1p(pivots),
        "voice differs": voice_differs,
        "voice differs in the same order": voice_differs and not pivots,
        "prepositions exchanged": prepositions_exchanged,
        "prepositions changed": math.log1p(len(changes)),
        "places exchanged": places_exchanged,
        "breaks in the order": math.log1p(breaks),
        "function words in place": Indel.normalized_similarity(first.skeleton, second.skeleton),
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
    first, second = match.first, match.second
    content_words = len(first.content) + len(second.content)
    in_both = Counter(first.content_keys) & Counter(second.content_keys)
    shared = 2 * in_both.total() / content_words
    in_order = Indel.normalized_similarity(first.content_keys, second.content_keys)
    values = {
        "shared words": shared,
        "near copy": max(0.0, shared - NEAR_COPY),
        "shared out of order": shared - in_order,
        "alignment": match.similarity["best cosines"],
        "length": math.log(content_words),
    }
    for signs_of_kind in by_kind(match).values():
        values.update(signs_of_kind)
    return {name: float(value) for name, value in values.items()}
