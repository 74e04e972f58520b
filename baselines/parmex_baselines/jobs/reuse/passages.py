"""The sentences of a document that match sentences of another text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter

import numpy as np

from ...estimators import Array
from . import verbatim
from .bibliography import is_prose
from .chains import NEAR, Link
from .texts import Text

COPY = 0.9  # the share of a passage's words that are verbatim
MISREAD_COPY = 0.85  # the share of its letters, where OCR read it
LONGEST_TITLE = 30  # words
STANDS_APART = 18  # words of a copy or a quotation, within a rewrite
COPIED, PARAPHRASED, QUOTED = "copy", "paraphrase", "uncredited quotation"


@dataclass(frozen=True, eq=False)
class Passage:
    document: Text
    source: Text  # or a classmate's document
    links: list[tuple[int, int]]  # each a sentence of the document, and one of the source
    probability: float
    counts: bool  # or it is too weak to tell, and is only for review
    id: str = ""
    shared_with: list[Text] = field(default_factory=list)  # every classmate's document that has it

    def mirrored(self) -> "Passage":
        links = sorted((theirs, ours) for ours, theirs in self.links)
        return replace(self, document=self.source, source=self.document, links=links)

    @property
    def aside(self) -> str | None:
        """Why it does not count."""
        return self.document.sentences[self.sentences[0]].aside

    @cached_property
    def sentences(self) -> list[int]:
        return sorted({ours for ours, _ in self.links})

    @cached_property
    def source_sentences(self) -> list[int]:
        return sorted({theirs for _, theirs in self.links})

    @cached_property
    def _linked(self) -> dict[int, list[int]]:
        linked = defaultdict(list)
        for ours, theirs in self.links:
            linked[ours].append(theirs)
        return dict(linked)

    def behind(self, sentences: Iterable[int]) -> list[int]:
        """The source's sentences for these."""
        return sorted({theirs for ours in sentences for theirs in self._linked[ours]})

    def words_around(self, sentences: Sequence[int]) -> Array:
        """Those of these sentences of its own, and of the next on either side."""
        around = range(sentences[0] - 1, sentences[-1] + 2)
        return self.document.words_of([number for number in around if number in self._linked])

    @cached_property
    def verbatim_share(self) -> float:
        # A copy may cut its sentences in other places.
        first = max(0, self.source_sentences[0] - 1)
        last = min(self.source_sentences[-1] + 1, len(self.source.sentences) - 1)
        source_runs = verbatim.runs(self.source.words_of(sorted({first, *self.source_sentences, last})))
        marks = verbatim.covered(self.document.words_of(self.sentences), source_runs)
        ends = np.cumsum([len(self.document.sentences[number].words) for number in self.sentences])
        for number, sentence_marks in zip(self.sentences, np.split(marks, ends[:-1])):
            for theirs in self._linked[number]:  # one may be too short to have a run
                sentence_marks |= np.array_equal(
                    self.document.sentences[number].words, self.source.sentences[theirs].words
                )
        return float(marks.mean())

    def _is_a_misread_copy(self) -> bool:
        """OCR breaks a run of words with one wrong letter, and joins sentences, so it is compared by its letters."""
        if not (self.document.is_by_ocr(self.sentences) or self.source.is_by_ocr(self.source_sentences)):
            return False
        near = {number + step for number in self.source_sentences for step in range(-NEAR, NEAR + 1)}
        theirs = self.source.text_of(sorted(near.intersection(range(len(self.source.sentences)))))
        return verbatim.share_of_letters(self.document.text_of(self.sentences), theirs) >= MISREAD_COPY

    @cached_property
    def is_verbatim(self) -> bool:
        sides = [self] if self.source.is_source else [self, self.mirrored()]
        return any(side.verbatim_share >= COPY or side._is_a_misread_copy() for side in sides)

    @property
    def is_quoted(self) -> bool:
        quoted = [number for number in self.sentences if self.document.sentences[number].is_quoted]
        return len(self.document.words_of(quoted)) > len(self.document.words_of(self.sentences)) / 2

    @cached_property
    def kind(self) -> str:
        """Between classmates it is the same from both sides, so that neither is singled out."""
        if self.is_quoted and not self.aside and (self.source.is_source or self.mirrored().is_quoted):
            return QUOTED
        return COPIED if self.is_verbatim else PARAPHRASED

    def is_of_prose(self) -> bool:
        """A true reference has no more than its title from a text's body."""
        prose = []
        for number in self.source_sentences:
            sentence = self.source.sentences[number]
            if is_prose(sentence.text) and not sentence.is_label and sentence.paragraph not in self.source.references:
                prose.append(number)
        return len(self.source.words_of(prose)) > LONGEST_TITLE


def _with_short_copies(document: Text, source: Text, links: Sequence[Link]) -> list[tuple[int, int]]:
    """A sentence too short to be searched for is part of the passage where both texts have it in the same place."""
    pairs = {(link.row, link.source_row) for link in links}
    for link in links:
        aside = document.sentences[link.row].aside
        for step in (-1, 1):
            ours, theirs = link.row + step, link.source_row + step
            while 0 <= ours < len(document.sentences) and 0 <= theirs < len(source.sentences):
                sentence, other = document.sentences[ours], source.sentences[theirs]
                is_like_the_rest = sentence.aside == aside and other.aside == source.sentences[link.source_row].aside
                is_short = len(sentence.words) < verbatim.RUN
                if not (is_short and is_like_the_rest and np.array_equal(sentence.words, other.words)):
                    break
                pairs.add((ours, theirs))
                ours, theirs = ours + step, theirs + step
    return sorted(pairs)


def _parts(runs: Iterable[list[Link]], stands_apart: Callable[[list[Link]], bool]) -> Iterator[list[Link]]:
    for _, part_runs in groupby(runs, stands_apart):
        yield [link for run in part_runs for link in run]


def _is_long(document: Text, run: Sequence[Link]) -> bool:
    return len(document.words_of(sorted({link.row for link in run}))) >= STANDS_APART


def _quotations_apart(document: Text, links: Sequence[Link]) -> Iterator[list[Link]]:
    """A copy may hold its source's short quotations."""

    def is_quoted(link: Link) -> bool:
        return document.sentences[link.row].is_quoted

    runs = [list(run) for _, run in groupby(links, is_quoted)]
    return _parts(runs, lambda run: is_quoted(run[0]) and _is_long(document, run))


def _copies_apart(document: Text, links: Sequence[Link]) -> Iterator[list[Link]]:
    """One unchanged sentence in the midst of a rewrite is no copy of its own."""
    linked = {link.row for link in links}

    def is_a_copy(run: list[Link]) -> bool:
        first = run[0]
        stands_alone = len(run) > 1 or linked.isdisjoint((first.row - 1, first.row + 1))
        return first.is_copy and stands_alone and _is_long(document, run)

    runs = [list(run) for _, run in groupby(links, attrgetter("is_copy"))]
    return _parts(runs, is_a_copy)


def passages_of(document: Text, source: Text, links: Sequence[Link], counts: bool) -> Iterator[Passage]:
    """One for each kind of stretch. These links join the numbers of sentences, and not rows."""

    def passage(part: Sequence[Link]) -> Passage:
        weights = [len(document.sentences[link.row].words) for link in part]
        probability = float(np.average([link.probability for link in part], weights=weights))
        return Passage(document, source, _with_short_copies(document, source, part), probability, counts)

    for part in _quotations_apart(document, links) if source.is_source else [links]:
        whole = passage(part)
        if whole.kind == PARAPHRASED:
            yield from map(passage, _copies_apart(document, part))
        else:
            yield whole
