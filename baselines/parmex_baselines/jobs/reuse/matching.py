"""From sentences' likely matches to passages: first the copies, then the paraphrases that stand out from the class."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...system import System
from ..searching import RowPair
from . import chains, verbatim
from .chains import ENOUGH, Link
from .passages import COPY, Passage, passages_of
from .retelling import Pace
from .search import Rows, likely_matches
from .standing import Standing, full_share
from .texts import Text

COPIED_LETTER = 0.1  # evidence for each character, so that about 18 words in a row make a passage
RETOUCHED = 0.7  # the share of a sentence that is verbatim, where a word or two were changed or misread
LABEL_WEIGHT = 0.25  # titles and cover lines are alike in honest work
BEYOND_DOUBT = 2 * ENOUGH
ROUNDS = 10  # at most. Each finds what the rewrites that were found before had made to look usual


class _Found(NamedTuple):
    chain: list[Link]
    counts: bool


class _Matcher:
    def __init__(self, rows: Rows, likely: dict[int, dict[int, float]]) -> None:
        self.rows = rows
        self.likely = likely
        self.runs = [set(verbatim.runs(sentence.words).tolist()) for sentence in rows.sentences]
        self.with_sources: list[list[RowPair]] = []  # each list joins one span of rows with one other
        self.with_classmates: list[list[RowPair]] = []
        by_spans = defaultdict(list)
        for row, matches in sorted(likely.items()):
            for other in matches:
                by_spans[rows.spans[row].start, rows.spans[other].start].append((row, other))
        for (_, other), pairs in by_spans.items():
            (self.with_sources if other in rows.of_sources else self.with_classmates).append(pairs)
        self.copied: dict[RowPair, Link] = {}

    def _as_copy(self, row: int, other: int) -> Link | None:
        sentence, other_sentence = self.rows.sentences[row], self.rows.sentences[other]
        words = sentence.words
        if np.array_equal(words, other_sentence.words):
            copied_count = len(words)
        elif self.runs[row].isdisjoint(self.runs[other]):
            return None
        else:
            copied_count = int(verbatim.covered(words, verbatim.runs(other_sentence.words)).sum())
        share = copied_count / min(len(words), len(other_sentence.words))
        is_retouched = share >= RETOUCHED and copied_count >= 2 * verbatim.RUN
        if share < COPY and not is_retouched:
            return None
        evidence = COPIED_LETTER * len(sentence.text) * copied_count / len(words)
        if sentence.is_label:
            evidence *= LABEL_WEIGHT
        probability = max(self.likely[row][other], COPY)
        return Link(row, other, probability, evidence, share >= COPY, sentence.is_label)

    def _find_copies(self, groups: Iterable[Sequence[RowPair]]) -> None:
        """They count however many made them."""
        for pairs in groups:
            links = [self._as_copy(row, other) for row, other in pairs]
            for chain in chains.chains([link for link in links if link], ENOUGH):
                self.copied |= {(link.row, link.source_row): link for link in chain}

    def _link(self, row: int, other: int, standing: Standing, is_wary: bool) -> Link:
        sentence, other_sentence = self.rows.sentences[row], self.rows.sentences[other]
        shorter_length = min(len(sentence.words), len(other_sentence.words))
        evidence = standing.evidence(row, other, is_wary) * full_share(shorter_length)
        if sentence.is_label:
            evidence *= LABEL_WEIGHT
        copy = self.copied.get((row, other))
        if copy:
            return copy._replace(evidence=max(evidence, copy.evidence))
        return Link(row, other, self.likely[row][other], evidence, is_label=sentence.is_label)

    def _counts(self, chain: Sequence[Link], pace: float, standing: Standing) -> bool:
        """It must stand out from the class and keep pace with the other text, or keep pace beyond doubt."""
        other = chain[0].source_row
        surcharge = standing.surcharge if other in self.rows.of_class else 0
        if pace >= BEYOND_DOUBT + surcharge:
            return True
        if pace < ENOUGH * standing.doubt(other):
            return False
        if any((link.row, link.source_row) in self.copied for link in chain):
            return True
        wary_links = [self._link(link.row, link.source_row, standing, is_wary=True) for link in chain]
        return any(chains.chains(wary_links, ENOUGH + surcharge))

    def _copies_alone(self, chain: list[Link]) -> Iterator[_Found]:
        """A copied sentence counts, and does not make a rewrite of the retelling around it."""
        copies = [link for link in chain if (link.row, link.source_row) in self.copied]
        copied_rows = {link.row for link in copies}
        rest = [link for link in chain if link.row not in copied_rows]
        if copies:
            yield _Found(copies, counts=True)
        if rest:
            yield _Found(rest, counts=False)

    def _chains(self, pairs: Sequence[RowPair], standing: Standing) -> Iterator[_Found]:
        links = [self._link(row, other, standing, is_wary=False) for row, other in pairs]
        found = list(chains.chains(links, ENOUGH))
        if not found:
            return
        chained = {(link.row, link.source_row) for chain in found for link in chain}
        pace = Pace(self.rows, [link for link in links if (link.row, link.source_row) not in chained])
        for chain in found:
            exact = chains.with_other_halves(chains.only_matches(chain), links)
            if exact and self._counts(chain, pace.evidence(exact), standing):
                yield _Found(exact, counts=True)
            else:
                yield from self._copies_alone(exact)

    def _found(self, groups: Sequence[Sequence[RowPair]], reused: set[int]) -> list[_Found]:
        """`reused` gains the rows that are found."""
        found: list[_Found] = []
        for _ in range(ROUNDS):
            standing = Standing(self.rows, self.likely, reused)
            found = [each for pairs in groups for each in self._chains(pairs, standing)]
            known_count = len(reused)
            for chain, counts in found:
                if counts:
                    reused.update(link.row for link in chain)
            if len(reused) == known_count:
                break
        return found

    def _strongest(self, found: Iterable[_Found]) -> Iterator[_Found]:
        """Where chains to two sources overlap, the stronger one keeps the sentences."""
        taken: set[int] = set()
        for chain, counts in sorted(found, key=lambda each: (not each.counts, -chains.total(each.chain))):
            free = [link for link in chain if link.row not in taken]
            if len(free) == len(chain) or any(chains.chains(free, ENOUGH)):
                taken.update(link.row for link in free)
                yield _Found(free, counts)

    def _unexplained(self, from_sources: Iterable[_Found]) -> list[list[RowPair]]:
        """Two who took from one source match each other too. That matters only if theirs is the same rewrite."""
        links = {link.row: link for chain, counts in from_sources if counts for link in chain}
        sentences = self.rows.sentences

        def is_unexplained(row: int, other: int) -> bool:
            is_same = self.rows.ids[row] == self.rows.ids[other]
            explaining = [links[each] for each in (row, other) if each in links]
            if explaining:
                return is_same and not any((link.row, link.source_row) in self.copied for link in explaining)
            if sentences[other].aside == "bibliography":  # a class cites the same works
                return False
            is_label = sentences[row].is_label or sentences[other].is_label  # it may be a name
            return not is_label or self._as_copy(row, other) is not None

        return [[pair for pair in pairs if is_unexplained(*pair)] for pairs in self.with_classmates]

    def found(self) -> list[_Found]:
        self._find_copies([*self.with_sources, *self.with_classmates])
        reused = {row for row, _ in self.copied}
        from_sources = list(self._strongest(self._found(self.with_sources, reused)))
        return from_sources + self._found(self._unexplained(from_sources), reused)


def _passages(rows: Rows, found: Sequence[_Found]) -> Iterator[Passage]:
    """What was found from either of two classmates' sides is put together, so both get the same."""
    joined: dict[tuple[int, int, bool], dict[RowPair, Link]] = defaultdict(dict)
    for chain, counts in sorted(found, key=lambda each: not each.counts):
        for link in chain:
            row, other = sorted((link.row, link.source_row))
            spans = rows.spans[row].start, rows.spans[other].start
            if counts or (row, other) not in joined[*spans, True]:
                joined[*spans, counts].setdefault((row, other), link._replace(row=row, source_row=other))
    for (row, other, counts), links in sorted(joined.items()):
        for run in chains.runs(links.values()):
            numbered = [
                link._replace(row=rows.numbers[link.row], source_row=rows.numbers[link.source_row]) for link in run
            ]
            yield from passages_of(rows.texts[row], rows.texts[other], numbered, counts)


def _is_between_classmates(passage: Passage) -> bool:
    """To quote or to cite the same work is to share nothing."""
    return not passage.aside and passage.mirrored().aside != "bibliography"


def find_passages(system: System, documents: Sequence[Text], sources: Sequence[Text]) -> list[Passage]:
    """One between classmates comes twice, once from each side."""
    rows = Rows(documents, sources)
    if not rows.of_class or (len(rows.of_students) == 1 and not rows.of_sources):
        return []
    matcher = _Matcher(rows, likely_matches(system, rows))
    passages = list(_passages(rows, matcher.found()))
    passages += [passage.mirrored() for passage in passages if not passage.source.is_source]
    for passage in passages:
        if passage.aside == "bibliography" and passage.is_of_prose():  # it only looked like one
            for number in passage.sentences:
                passage.document.sentences[number].aside = None
    return [passage for passage in passages if passage.source.is_source or _is_between_classmates(passage)]
