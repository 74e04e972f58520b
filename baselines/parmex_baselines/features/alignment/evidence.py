"""What a reader can check in an aligned pair."""

from . import signs
from .matching import Match

__all__ = ["unmatched", "wording"]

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


def wording(match: Match, seen: dict[str, float], swapped: bool) -> dict[str, list[str]]:
    """What a reader can check for each kind of sign, where there is anything."""

    def against(link: tuple[int, int]) -> str:
        pair = match.first.words[link[0]], match.second.words[link[1]]
        return "'{}' against '{}'".format(*pair[:: -1 if swapped else 1])

    opposed = signs.opposed(match)
    standing = [link for link in opposed if link not in signs.negated_on_one_side(match, opposed)]
    replaced = sorted(signs.replacements(match), key=lambda link: match.cosines[link])
    moved = ("turned around a word", "prepositions exchanged", "places exchanged", "breaks in the order")
    numbers = ("numbers conflict", "number on one side", "numbers reordered")
    return {
        "opposites": list(map(against, standing)),
        "negation": ["a negation in only one sentence"] * bool(seen["negations differ"]),
        "numbers": ["the numbers differ"] * any(seen[name] for name in numbers),
        "order": ["words have changed places"] * any(seen[name] for name in moved),
        "replacements": list(map(against, replaced[:1])),
    }
