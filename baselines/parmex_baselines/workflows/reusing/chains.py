"""Local alignment of a document's sentences with one other text's, as for two strings of DNA.

Two texts on one subject match in a sentence here and there. Reuse shows as a run of matches, near each other in both.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

ENOUGH = 12.0  # the evidence that makes a passage. One paraphrased sentence cannot give that much
LONGEST_GAP = 2  # sentences of the document without a match
GAP_COST, JUMP_COST = 2.0, 3.0
NEAR = 3  # sentences of the other text, either way, that are no jump


class Link(NamedTuple):
    own: int  # a sentence of the document, counting only those that are matched
    other: int
    probability: float
    evidence: float


class _Path(NamedTuple):
    score: float
    link: Link | None
    before: "_Path | None"
    opens: bool  # whether its link starts a chain


def _gain(before: Link, link: Link) -> float:
    steps = abs(link.other - before.other)
    # The halves of a split sentence are one piece of evidence, and so is a sentence said twice.
    evidence = link.evidence / 2 if not steps and link.evidence > 0 else link.evidence
    return evidence - GAP_COST * (link.own - before.own - 1) - JUMP_COST * (steps > NEAR)


def strength(chain: Sequence[Link]) -> float:
    return chain[0].evidence + sum(map(_gain, chain, chain[1:]))


def chains(links: Sequence[Link], enough: float = ENOUGH) -> Iterator[list[Link]]:
    """The chains with the most evidence in all, where each costs `enough`. No two share a sentence of the document."""
    best, recent = _Path(0, None, None, False), list[tuple[Link, _Path]]()
    for own, group in groupby(sorted(links), lambda link: link.own):
        recent, new = [(last, path) for last, path in recent if own - last.own <= LONGEST_GAP + 1], []
        for link in group:
            ways = [_Path(path.score + _gain(last, link), link, path, False) for last, path in recent]
            ways.append(_Path(best.score + link.evidence - enough, link, best, True))
            new.append((link, max(ways, key=lambda way: way.score)))
        recent += new
        best = max(best, *(path for _, path in new), key=lambda path: path.score)
    chain = []
    while best.link is not None and best.before is not None:
        chain.append(best.link)
        if best.opens:
            yield chain[::-1]
            chain = []
        best = best.before
