"""The files of a check, each as the sentences that are matched."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from parmex_files.documents import Document, File, Paragraph, UnreadableError, gathered, is_collection, sentence_spans
from parmex_metrics import ParmexError

from ...estimators import Array
from ...system import SENTENCE_WORDS
from . import verbatim
from .verbatim import WORD

MAX_WORDS, MAX_WORDS_IN_ALL = 1_000_000, 5_000_000
FEWEST_WORDS = 10
LONGEST_PIECE = 2_000  # characters. More than that, in one sentence's words, is not prose
SLACK = SENTENCE_WORDS // 8  # words that a cut may move, either way, to fall at a comma
LABEL_WORDS = 12  # a line up to this long, with no full stop, is a title, a name or a cell
# A few words in quotation marks are a term or a title, and stay in their sentence.
QUOTATION = re.compile(r'“[^“”"]{40,}[”"]|«[^«»]{40,}»|(?<![\w.,])"(?! )[^"“”]{40,}["”](?!\w)|‘[^‘’]{40,}’')


@dataclass(slots=True)
class PlacedSentence:
    text: str
    paragraph: int  # from 1
    place: int  # its page, in a file that has pages, or else its paragraph
    words: Array
    is_label: bool
    aside: str | None  # why it is not matched


@dataclass(eq=False)
class Text:
    name: str
    is_source: bool
    document: Document = field(default_factory=lambda: Document([]))
    sentences: list[PlacedSentence] = field(default_factory=list)
    problem: UnreadableError | None = None

    @cached_property
    def words(self) -> Array:
        return self.words_of(range(len(self.sentences)))

    def words_of(self, sentences: Sequence[int]) -> Array:
        words = [self.sentences[number].words for number in sentences]
        return np.concatenate([np.empty(0, np.uint64), *words])

    def by_sentence(self, marks: Array) -> list[Array]:
        ends = np.cumsum([len(sentence.words) for sentence in self.sentences])
        return np.split(marks, ends[:-1])


class _Stretch(NamedTuple):
    start: int
    end: int
    is_quoted: bool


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


def _stretches(paragraph: Paragraph, is_source: bool) -> Iterator[_Stretch]:
    """What a source quotes can be copied like the rest of it."""
    if is_source:
        yield _Stretch(0, len(paragraph.text), is_quoted=False)
        return
    is_all_quoted = paragraph.kind == "quotation"
    start = 0
    for quotation in QUOTATION.finditer(paragraph.text):
        yield _Stretch(start, quotation.start(), is_all_quoted)
        yield _Stretch(quotation.start(), quotation.end(), is_quoted=True)
        start = quotation.end()
    yield _Stretch(start, len(paragraph.text), is_all_quoted)


def _spans(text: str, stretch: _Stretch) -> Iterator[tuple[int, int]]:
    for start, end in sentence_spans(text[stretch.start : stretch.end]):
        yield from _pieces(text, stretch.start + start, stretch.start + end)


def _is_label(paragraph: Paragraph) -> bool:
    if paragraph.text.count(" ") >= LABEL_WORDS:
        return False
    return paragraph.kind == "heading" or paragraph.text[-1] not in '.?!…”»";'


def _sentences(document: Document, is_source: bool) -> Iterator[PlacedSentence]:
    for number, paragraph in enumerate(document.paragraphs, 1):
        is_label = _is_label(paragraph)
        for stretch in _stretches(paragraph, is_source):
            aside = "quotation" if stretch.is_quoted else None
            for start, end in _spans(paragraph.text, stretch):
                sentence = paragraph.text[start:end].strip()
                place = paragraph.number_at(start) if document.has_pages else number
                words = verbatim.codes(WORD.findall(sentence))
                yield PlacedSentence(sentence, number, place, words, is_label, aside)


def text_of(file: File, name: str, is_source: bool, fewest: int = FEWEST_WORDS) -> Text:
    try:
        document = file.document(MAX_WORDS)
        text = Text(name, is_source, document, list(_sentences(document, is_source)))
        if len(text.words) < fewest:
            raise UnreadableError("empty")
        return text
    except UnreadableError as error:
        return Text(name, is_source, problem=UnreadableError(error.cause, error.limit))  # without its frames' bytes


def read_texts(
    paths: Sequence[Path],
    is_source: bool,
    left_out: Collection[Path],
    words_so_far: int = 0,
    fewest: int = FEWEST_WORDS,
) -> list[Text]:
    texts: list[Text] = []
    name_counts: Counter[str] = Counter()
    for path in paths:
        count_before = len(texts)
        prefix = ""
        if len(paths) > 1 and is_collection(path):
            prefix = f"{path.resolve().name}/"
        for file in tqdm(gathered(path, left_out), "Reading", leave=False, unit=" files", disable=None):
            name = prefix + file.name
            name_counts[name] += 1
            if name_counts[name] > 1:
                name = f"{name} ({name_counts[name]})"
            text = text_of(file, name, is_source, fewest)
            texts.append(text)
            words_so_far += len(text.words)
            if words_so_far > MAX_WORDS_IN_ALL:
                raise ParmexError(f"The files are over the limit of {MAX_WORDS_IN_ALL:,} words. Check them in parts.")
        if len(texts) == count_before:
            raise ParmexError(f"{path} holds no file to read.")
    return texts
