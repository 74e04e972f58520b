"""Local alignment of a document's sentences with one other text's, as for two strings of DNA.

Two texts on one subject match in a sentence here and there. Reuse shows as a run of matches, near each other in both.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

ENOUGH = 10.0  # the evidence that makes a passage. One paraphrased sentence cannot give that much
LONGEST_GAP = 2  # sentences of the document without a match
GAP_COST, JUMP_COST, BACK_COST = 2.0, 3.0, 1.5
IN_ORDER = 1.0  # the bonus for going on to the other text's very next sentence
WALKING = 0.7  # the share of a chain's links that must be to new sentences
DOUBT = 2.0  # what each link loses otherwise
NEAR = 3  # sentences of the other text, either way, that are no jump


class Link(NamedTuple):
    own: int  # a sentence of the document, counting only those that are matched
    other: int
    probability: float
    evidence: float
    is_copy: bool = False
    is_label: bool = False  # the lines of any two cover pages come in the same order


class _Path(NamedTuple):
    score: float
    link: Link | None
    before: "_Path | None"
    opens: bool  # whether its link starts a chain


def _gain(before: Link, link: Link) -> float:
    step, cost = link.other - before.other, GAP_COST * (link.own - before.own - 1)
    if abs(step) > NEAR:
        return link.evidence - cost - JUMP_COST
    if step == 0:  # the halves of a split sentence are one piece of evidence, and so is a sentence said twice
        return min(link.evidence, link.evidence / 2) - cost
    return link.evidence - cost + (IN_ORDER if step == 1 and not link.is_label else 0 if step > 0 else -BACK_COST)


def strength(chain: Sequence[Link]) -> float:
    return chain[0].evidence + sum(map(_gain, chain, chain[1:]))


def best_chains(links: Sequence[Link], enough: float) -> Iterator[list[Link]]:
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


def chains(links: Sequence[Link], enough: float) -> Iterator[list[Link]]:
    """A rewrite walks through its source, so most of its links are to new sentences.

    An honest text on the subject keeps coming back to the same few. Each of its links is then worth less.
    """
    for chain in best_chains(links, enough):
        if len({link.other for link in chain}) >= WALKING * len(chain):
            yield chain
        else:
            yield from best_chains([link._replace(evidence=link.evidence - DOUBT) for link in chain], enough)


def copies_apart(chain: Sequence[Link]) -> list[list[Link]]:
    """Cut a chain around each stretch that would be a copy on its own. One unchanged sentence in a rewrite is none."""
    runs = [list(run) for _, run in groupby(chain, lambda link: link.is_copy)]
    linked = {link.own for link in chain}

    def is_a_copy(run: list[Link]) -> bool:
        stands_alone = len(run) > 1 or linked.isdisjoint((run[0].own - 1, run[0].own + 1))
        return run[0].is_copy and stands_alone and strength(run) >= ENOUGH

    return [[link for run in part for link in run] for _, part in groupby(runs, is_a_copy)]
