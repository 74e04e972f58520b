"""Each sentence's likely matches, in the sources and in other students' work."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np
import pandas as pd

from parmex_files.text import normalise

from ...estimators import Array
from ...progress import tracked
from ...system import PAIRS_AT_ONCE, Index, System
from ...system.neighbours import nearest
from ..searching import RowPair
from .texts import PlacedSentence, Text

IN_SOURCES, IN_CLASS = 4, 10  # the nearest sentences that are judged
OF_ONE_STUDENT = 3  # of those, at most, so that they show what the class says
FEWEST_WORDS = 3
WEAKEST = 0.02  # the least probability that is kept
# The template and the class's cover and questions were found by comparing, and need no more of it.
COMPARED = (None, "quotation", "bibliography")


class Rows:
    """A row is a sentence that can be matched. Those of one student stand together, and the sources' come last.

    Within a text, what counts is one span of rows, and each kind that is set aside another, so no passage mixes them.
    """

    def __init__(self, documents: Sequence[Text], sources: Sequence[Text]) -> None:
        self.sentences: list[PlacedSentence] = []  # by row, as are the next three
        self.texts: list[Text] = []
        self.numbers: list[int] = []  # of the sentence in its text
        self.spans: list[range] = []
        self.of_students: list[range] = []
        by_student = attrgetter("student.key")
        for _, texts in groupby(sorted(documents, key=by_student), by_student):
            rows = self._add(texts)
            if rows:
                self.of_students.append(rows)
        self.of_class = range(len(self.sentences))
        self.of_sources = self._add(sources)

        normalised = np.array([normalise(sentence.text) for sentence in self.sentences], object)
        self.ids = pd.factorize(normalised)[0].tolist()
        _, first_rows = np.unique(self.ids, return_index=True)
        self.distinct = [self.sentences[row].text for row in first_rows]

    def _add(self, texts: Iterable[Text]) -> range:
        first_row = len(self.sentences)
        for text in texts:
            for aside in COMPARED:
                self._add_span(text, aside)
        return range(first_row, len(self.sentences))

    def _add_span(self, text: Text, aside: str | None) -> None:
        first_row = len(self.sentences)
        for number, sentence in enumerate(text.sentences):
            if sentence.aside == aside and len(sentence.words) >= FEWEST_WORDS:
                self.sentences.append(sentence)
                self.texts.append(text)
                self.numbers.append(number)
        span = range(first_row, len(self.sentences))
        self.spans += [span] * len(span)


class _Search:
    def __init__(self, rows: Rows, index: Index) -> None:
        self.rows = rows
        self.index = index
        self.vectors = index.vectors[rows.ids]
        self.verdicts: dict[RowPair, float] = {}  # by the pair's distinct sentences

    def _key(self, row: int, other: int) -> RowPair:
        first, second = sorted((self.rows.ids[row], self.rows.ids[other]))
        return first, second

    def _judged(self, pairs: Iterable[RowPair]) -> dict[RowPair, float]:
        keys = {pair: self._key(*pair) for pair in pairs}
        new = sorted({key for key in keys.values() if key not in self.verdicts})
        for start in range(0, len(new), PAIRS_AT_ONCE):
            block = new[start : start + PAIRS_AT_ONCE]
            ids = np.array(block, int)
            probabilities = self.index.screen(ids[:, 0], ids[:, 1])
            self.verdicts.update(zip(block, probabilities.tolist()))
        return {pair: self.verdicts[key] for pair, key in keys.items()}

    def _vectors(self, rows: range) -> Array:
        return self.vectors[rows.start : rows.stop]

    def _in_sources(self, own: range) -> Iterator[RowPair]:
        sources = self.rows.of_sources
        neighbours = nearest(self._vectors(own), self._vectors(sources), IN_SOURCES)
        for row, offsets in zip(own, neighbours.tolist()):
            for offset in offsets:
                yield row, sources.start + offset

    def _in_class(self, own: range) -> Iterator[RowPair]:
        barred = slice(own.start, own.stop)
        neighbours = nearest(self._vectors(own), self._vectors(self.rows.of_class), 3 * IN_CLASS, barred)
        for row, others in zip(own, neighbours.tolist()):
            counts: Counter[str] = Counter()
            for other in others:
                student = self.rows.texts[other].student.key
                if counts[student] < OF_ONE_STUDENT and counts.total() < IN_CLASS:
                    counts[student] += 1
                    yield row, other

    def _beside(self, row: int, other: int) -> Iterator[RowPair]:
        """Beside a match is where a loose rewrite, or the other half of a split or merged sentence, will be."""
        for step in (-1, 1):
            for row_step, other_step in ((step, 0), (0, step), (step, step)):
                if row + row_step in self.rows.spans[row] and other + other_step in self.rows.spans[other]:
                    yield row + row_step, other + other_step

    def of_student(self, own: range) -> dict[RowPair, float]:
        judged = self._judged([*self._in_sources(own), *self._in_class(own)])
        beside: set[RowPair] = set()
        for pair, probability in judged.items():
            if probability >= 0.5:
                beside.update(self._beside(*pair))
        return judged | self._judged(beside)


def likely_matches(system: System, rows: Rows) -> dict[int, dict[int, float]]:
    """For a student's row, the rows that it may match, with their probabilities. A classmate's lists it in turn."""
    likely: dict[int, dict[int, float]] = defaultdict(dict)
    with system.index(rows.distinct) as index:
        search = _Search(rows, index)
        for own in tracked(rows.of_students, "matching"):
            for (row, other), probability in search.of_student(own).items():
                if probability >= WEAKEST:
                    likely[row][other] = probability
                    if other in rows.of_class:
                        likely[other][row] = probability
    return dict(likely)
