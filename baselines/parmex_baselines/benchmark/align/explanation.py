"""A verdict of `align` in words."""

from collections.abc import Callable

from ...features.alignment import Match, evidence, signs

NO_SINGLE_REASON = "several small differences together"


def reasons(match: Match, refuses: Callable[[dict[str, float]], bool], swapped: bool) -> tuple[str, ...]:
    """The kinds of sign without which the pair would pass, or that would refuse it alone.

    A kind is taken away by giving its signs the values that they have for a sentence beside itself.
    """
    seen = signs.signs(match)
    absent = signs.by_kind(Match(match.first, match.first))

    def refused_without(*kinds: str) -> bool:
        values = dict(seen)
        for kind in kinds:
            values.update(absent[kind])
        return refuses(values)

    def drove(kind: str) -> bool:
        other_kinds = [name for name in absent if name != kind]
        refuses_alone = refused_without(*other_kinds) and not refused_without(*absent)
        return refuses_alone or not refused_without(kind)

    phrases: list[str] = []
    for kind, texts in evidence.wording(match, seen, swapped).items():
        if drove(kind):
            phrases += texts
    if not phrases:
        return (NO_SINGLE_REASON,)
    return tuple(dict.fromkeys(phrases))
