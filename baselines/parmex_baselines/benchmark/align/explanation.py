"""A verdict of `align` in words."""

from collections.abc import Callable

from ...features.alignment import Match, evidence, signs

NO_SINGLE_REASON = "several small differences together"


def reasons(match: Match, refuses: Callable[[dict[str, float]], bool], swapped: bool) -> tuple[str, ...]:
    """The kinds of sign without which the pair would pass, or that would refuse it alone.

    A kind is taken away by giving its signs the values that they have for a sentence beside itself.
    """
    seen, absent = signs.signs(match), signs.by_kind(Match(match.first, match.first))

    def refused_without(*kinds: str) -> bool:
        return refuses(seen | {name: value for kind in kinds for name, value in absent[kind].items()})

    def drove(kind: str) -> bool:
        alone = refused_without(*(other for other in absent if other != kind)) and not refused_without(*absent)
        return alone or not refused_without(kind)

    found = (text for kind, texts in evidence.wording(match, seen, swapped).items() if drove(kind) for text in texts)
    return tuple(dict.fromkeys(found)) or (NO_SINGLE_REASON,)
