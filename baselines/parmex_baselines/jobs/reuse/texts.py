"""A file of a check, as the sentences that are matched."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from parmex_files.documents import Document, File, Paragraph, Place, UnreadableError, sentence_spans

from ...estimators import Array
from ...system import SENTENCE_WORDS
from . import bibliography, verbatim
from .places import paragraph_places
from .quotations import Quotation, quotations_in
from .students import Student
from .verbatim import WORD

MAX_WORDS = 1_000_000
FEWEST_WORDS = 10
WORDS_BESIDE_PICTURES = 40  # a name and a title, above photographs of the work
LONGEST_PIECE = 2_000  # characters. More than that, in one sentence's words, is not prose
SLACK = SENTENCE_WORDS // 8  # words that a cut may move, either way, to fall at a comma
LABEL_WORDS = 12  # a line up to this long, with no full stop, is a title, a name or a cell
# Word hides these by itself, in text that is pasted from a web page.
FORM_EDGES = re.compile(r"((Principio|Final|Parte (superior|inferior)) del formulario ?|(Top|Bottom) of Form ?)+")


@dataclass(slots=True, eq=False)
class PlacedSentence:
    text: str
    paragraph: int  # from 1
    place: Place
    words: Array
    is_label: bool
    is_quoted: bool
    is_credited: bool
    aside: str | None = None  # why its matches do not count

    @property
    def is_telling(self) -> bool:
        """Two who have it word for word hardly wrote it apart."""
        return len(self.words) >= 2 * verbatim.RUN


@dataclass(eq=False)
class Text:
    name: str
    is_source: bool
    document: Document = field(default_factory=lambda: Document([]))
    sentences: list[PlacedSentence] = field(default_factory=list)
    problem: UnreadableError | None = None
    hidden: list[str] = field(default_factory=list)  # what its writer hid
    student: Student = field(init=False)

    def __post_init__(self) -> None:
        self.student = Student(self.name, self.name, "file")  # until the files are grouped

    @cached_property
    def references(self) -> set[int]:
        return bibliography.references(self.document.paragraphs)

    @cached_property
    def words(self) -> Array:
        return self.words_of(range(len(self.sentences)))

    def words_of(self, sentences: Sequence[int]) -> Array:
        words = [self.sentences[number].words for number in sentences]
        return np.concatenate([np.empty(0, np.uint64), *words])

    def text_of(self, sentences: Sequence[int]) -> str:
        return " ".join(self.sentences[number].text for number in sentences)

    def is_by_ocr(self, sentences: Sequence[int]) -> bool:
        return any(self.document.paragraphs[self.sentences[number].paragraph - 1].by_ocr for number in sentences)

    def places_of(self, sentences: Sequence[int]) -> list[Place]:
        return [self.sentences[number].place for number in sentences]

    def by_sentence(self, marks: Array) -> list[Array]:
        ends = np.cumsum([len(sentence.words) for sentence in self.sentences])
        return np.split(marks, ends[:-1])


class _Stretch(NamedTuple):
    start: int
    end: int
    is_quoted: bool = False
    is_credited: bool = False


def _cut_near(text: str, word_starts: Sequence[int], middle: int) -> int:
    nearby = range(middle - SLACK, middle + SLACK + 1)
    for word in sorted(nearby, key=lambda word: abs(word - middle)):
        start = word_starts[word]
        if text[start - 2] in ",;:":
            return start
    return word_starts[middle]


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A sentence too long to judge whole is cut evenly, at a comma where there is one near."""
    word_starts = [word.start() for word in WORD.finditer(text, start, end)]
    cuts = []
    if len(word_starts) > SENTENCE_WORDS:
        piece_words = SENTENCE_WORDS - 2 * SLACK - 2
        piece_count = math.ceil(len(word_starts) / piece_words)
        for piece in range(1, piece_count):
            middle = len(word_starts) * piece // piece_count
            cuts.append(_cut_near(text, word_starts, middle))
    for first, last in pairwise([start, *cuts, end]):
        piece_starts = range(first, last, LONGEST_PIECE)
        yield from pairwise([*piece_starts, last])


def _stretches(paragraph: Paragraph, quotations: Sequence[Quotation]) -> Iterator[_Stretch]:
    start = 0
    for quotation in quotations:
        yield _Stretch(start, quotation.start)
        start = quotation.end
        if paragraph.text.startswith(tuple(".,;:"), start):  # or it would open the next sentence
            start += 1
        yield _Stretch(quotation.start, start, is_quoted=True, is_credited=quotation.is_credited)
    yield _Stretch(start, len(paragraph.text))


def _spans(text: str, stretch: _Stretch) -> Iterator[tuple[int, int]]:
    for start, end in sentence_spans(text[stretch.start : stretch.end]):
        yield from _pieces(text, stretch.start + start, stretch.start + end)


def _is_label(paragraph: Paragraph) -> bool:
    if paragraph.text.count(" ") >= LABEL_WORDS:
        return False
    return paragraph.kind == "heading" or paragraph.text[-1] not in '.?!…”»";'


def _sentences(document: Document, is_source: bool) -> Iterator[PlacedSentence]:
    # What a source quotes can be copied like the rest of it.
    quotations = {} if is_source else quotations_in(document.paragraphs)
    for number, (paragraph, place) in enumerate(zip(document.paragraphs, paragraph_places(document)), 1):
        is_label = _is_label(paragraph)
        for stretch in _stretches(paragraph, quotations.get(number - 1, [])):
            for start, end in _spans(paragraph.text, stretch):
                sentence = paragraph.text[start:end].strip()
                if document.has_pages:
                    place = Place("page", paragraph.number_at(start))
                words = verbatim.codes(WORD.findall(sentence))
                yield PlacedSentence(sentence, number, place, words, is_label, stretch.is_quoted, stretch.is_credited)


def text_of(file: File, name: str, is_source: bool, fewest: int = FEWEST_WORDS) -> Text:
    try:
        document = file.document(MAX_WORDS)
    except UnreadableError as error:
        return Text(name, is_source, problem=UnreadableError(error.cause, error.limit))  # without its frames' bytes
    if is_source:
        document = replace(document, paragraphs=document.with_hidden, hidden=[], disguises={})
    sentences = list(_sentences(document, is_source))
    word_count = sum(len(sentence.words) for sentence in sentences)
    hidden = [paragraph.text for paragraph in document.hidden if not FORM_EDGES.fullmatch(paragraph.text)]
    if document.gaps and not is_source:
        fewest = WORDS_BESIDE_PICTURES
    if word_count < fewest:
        cause = next(iter(document.gaps), "empty")
        return Text(name, is_source, document, problem=UnreadableError(cause), hidden=hidden)
    return Text(name, is_source, document, sentences, hidden=hidden)
