"""The files of a check, each as the sentences that are matched."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path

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
        return np.concatenate([np.empty(0, np.uint64), *(self.sentences[n].words for n in sentences)])

    def by_sentence(self, marks: Array) -> list[Array]:
        return np.split(marks, np.cumsum([len(sentence.words) for sentence in self.sentences])[:-1])


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A sentence too long to judge whole is cut evenly, at a comma where there is one near."""
    starts = [word.start() for word in WORD.finditer(text, start, end)]
    cuts, slack = [start], SENTENCE_WORDS // 8
    count = math.ceil(len(starts) / (SENTENCE_WORDS - 2 * slack - 2)) if len(starts) > SENTENCE_WORDS else 1
    for middle in (len(starts) * n // count for n in range(1, count)):
        near = sorted(range(middle - slack, middle + slack + 1), key=lambda n: abs(n - middle))
        cuts.append(next((starts[n] for n in near if text[starts[n] - 2] in ",;:"), starts[middle]))
    for first, last in pairwise([*cuts, end]):
        yield from pairwise([*range(first, last, LONGEST_PIECE), last])


def _stretches(paragraph: Paragraph, is_source: bool) -> Iterator[tuple[int, int, bool]]:
    """With whether each is quoted. What a source quotes can be copied like the rest of it."""
    end = 0
    for quoted in () if is_source else QUOTATION.finditer(paragraph.text):
        yield end, quoted.start(), paragraph.kind == "quotation"
        yield *quoted.span(), True
        end = quoted.end()
    yield end, len(paragraph.text), paragraph.kind == "quotation" and not is_source


def _sentences(document: Document, is_source: bool) -> Iterator[PlacedSentence]:
    for number, paragraph in enumerate(document.paragraphs, 1):
        text = paragraph.text
        is_label = text.count(" ") < LABEL_WORDS and (paragraph.kind == "heading" or text[-1] not in '.?!…”»";')
        for offset, stop, is_quoted in _stretches(paragraph, is_source):
            spans = [(offset + start, offset + end) for start, end in sentence_spans(text[offset:stop])]
            for start, end in (piece for span in spans for piece in _pieces(text, *span)):
                own, place = text[start:end].strip(), paragraph.number_at(start) if document.has_pages else number
                words = verbatim.codes(WORD.findall(own))
                yield PlacedSentence(own, number, place, words, is_label, "quotation" if is_quoted else None)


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
    texts, names = list[Text](), Counter[str]()
    for path in paths:
        before, prefix = len(texts), f"{path.resolve().name}/" if len(paths) > 1 and is_collection(path) else ""
        for file in tqdm(gathered(path, left_out), "Reading", leave=False, unit=" files", disable=None):
            names[name := prefix + file.name] += 1
            texts.append(text_of(file, name + f" ({names[name]})" * (names[name] > 1), is_source, fewest))
            if (words_so_far := words_so_far + len(texts[-1].words)) > MAX_WORDS_IN_ALL:
                raise ParmexError(f"The files are over the limit of {MAX_WORDS_IN_ALL:,} words. Check them in parts.")
        if len(texts) == before:
            raise ParmexError(f"{path} holds no file to read.")
    return texts
