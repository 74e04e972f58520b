"""What a reader can check in an aligned pair."""

from ...estimators import Array
from . import signs
from .matching import EncodedSentence, Match, WordLink

__all__ = ["unmatched", "wording"]

MATCHED = 0.3  # the cosine from which a word has a counterpart
NUMBER_SIGNS = ("numbers conflict", "number on one side", "numbers reordered")
ORDER_SIGNS = ("turned around a word", "prepositions exchanged", "places exchanged", "breaks in the order")


def _unmatched_words(sentence: EncodedSentence, partner: EncodedSentence, best: Array, opposed: list[int]) -> list[str]:
    """`best` has the best cosine of each word of the sentence, and `opposed` the places of those with an opposite."""
    places = set(opposed)
    for i in sentence.content:
        if best[i] < MATCHED and sentence.keys[i] not in partner.keys:
            places.add(i)
    if len(sentence.negators) > len(partner.negators):
        places.update(sentence.negators)
    if set(sentence.numbers) - set(partner.numbers):
        for i, key in enumerate(sentence.keys):
            if key == "#" and sentence.words[i] not in partner.words:
                places.add(i)
    words = [sentence.words[i] for i in sorted(places)]
    return list(dict.fromkeys(words))


def unmatched(match: Match) -> tuple[list[str], list[str]]:
    opposed = signs.opposed(match)
    forward, backward = match.best
    in_first = _unmatched_words(match.first, match.second, forward, [i for i, _ in opposed])
    in_second = _unmatched_words(match.second, match.first, backward, [j for _, j in opposed])
    return in_first, in_second


def _against(match: Match, link: WordLink, swapped: bool) -> str:
    i, j = link
    first_word, second_word = match.first.words[i], match.second.words[j]
    if swapped:
        first_word, second_word = second_word, first_word
    return f"'{first_word}' against '{second_word}'"


def wording(match: Match, seen: dict[str, float], swapped: bool) -> dict[str, list[str]]:
    """What a reader can check for each kind of sign, where there is anything."""
    texts: dict[str, list[str]] = {"opposites": [], "negation": [], "numbers": [], "order": [], "replacements": []}
    opposed = signs.opposed(match)
    cancelled = signs.negated_on_one_side(match, opposed)
    for link in opposed:
        if link not in cancelled:
            texts["opposites"].append(_against(match, link, swapped))
    if seen["negations differ"]:
        texts["negation"].append("a negation in only one sentence")
    if any(seen[name] for name in NUMBER_SIGNS):
        texts["numbers"].append("the numbers differ")
    if any(seen[name] for name in ORDER_SIGNS):
        texts["order"].append("words have changed places")
    replaced = signs.worst_replacement(match)
    if replaced is not None:
        texts["replacements"].append(_against(match, replaced, swapped))
    return texts
