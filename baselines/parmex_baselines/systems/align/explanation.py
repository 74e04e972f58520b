"""A verdict of `align` in words."""

from ...features.alignment import Match
from . import signs

MATCHED = 0.3  # the cosine from which a word has a counterpart


def unmatched(match: Match) -> tuple[list[str], list[str]]:
    opposed = signs.opposed(match)
    found = []
    for side, (own, other) in enumerate([(match.first, match.second), (match.second, match.first)]):
        places = {i for i in own.content if match.best[side][i] < MATCHED and own.keys[i] not in other.keys}
        places |= {link[side] for link in opposed}
        places |= set(own.negators if len(own.negators) > len(other.negators) else ())
        if set(own.numbers) - set(other.numbers):
            places |= {i for i, key in enumerate(own.keys) if key == "#" and own.words[i] not in other.words}
        found.append(list(dict.fromkeys(own.words[i] for i in sorted(places))))
    return found[0], found[1]


def reasons(match: Match) -> tuple[str, ...]:
    seen = signs.signs(match)
    found = [f"'{match.first.words[i]}' against '{match.second.words[j]}'" for i, j in signs.opposed(match)]
    if seen["negations differ"]:
        found.append("a negation in only one sentence")
    if seen["numbers conflict"] or seen["numbers reordered"]:
        found.append("the numbers differ")
    if seen["turned around a word"] or seen["prepositions exchanged"] or seen["places exchanged"]:
        found.append("words have changed places")
    return tuple(found) or ("a word is replaced by one that does not mean the same",)
