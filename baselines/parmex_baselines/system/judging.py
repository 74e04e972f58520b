"""How a system judges pairs: in blocks, long texts piece by piece, and with any correction."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar

import numpy as np

from parmex_dataset import benchmark
from parmex_files.text import normalise
from parmex_metrics import ParmexError
from parmex_metrics.core import THRESHOLD, Floats, check_share

from ..estimators import Array, Logistic
from . import adaptation, passages
from .comparison import Comparison, Relation, unshared_words
from .inputs import as_sentences
from .parts import Part
from .state import State

logger = logging.getLogger("parmex")
PAIRS_AT_ONCE = 4096


class Judging(State, ABC):
    keeps_case: ClassVar[bool] = False
    text_answers: ClassVar[tuple[str, ...]] = ()  # what `answers` says of a pair besides the probability
    correction = Part[Logistic | None]("correction", optional=True)  # of an adapted system

    @abstractmethod
    def _score(self, sentences1: list[str], sentences2: list[str]) -> Floats: ...

    def _in_pieces(self, text1: str, text2: str) -> bool:
        """Whether the pair is too long to be judged whole. The first such pair brings a warning."""
        limit = self.run.get("words", passages.SENTENCE_WORDS)
        if not (passages.is_longer(text1, limit) or passages.is_longer(text2, limit)):
            return False
        # Format 1 did not record the length of a user's own texts, which may have been paragraphs.
        knows_its_limit = "words" in self.run or self.run["data"]["config"] in benchmark.CONFIGS
        if not self._warned:
            warning = passages.WARNING if knows_its_limit else passages.UNKNOWN_LENGTH
            logger.warning(warning.format(name=self.name, limit=limit))
            self._warned = True
        return knows_its_limit

    def _corrected(self, probabilities: Floats) -> Floats:
        if self.correction is None:
            return probabilities
        return self.correction(adaptation.log_odds(probabilities))

    def _judge(self, texts1: list[str], texts2: list[str]) -> Floats:
        """`_score` for sentences, and longer texts piece by piece."""
        is_long = np.array([self._in_pieces(text1, text2) for text1, text2 in zip(texts1, texts2)], bool)
        probabilities = np.empty(len(is_long))
        short_rows = np.flatnonzero(~is_long)
        if len(short_rows):
            sentences1 = [texts1[row] for row in short_rows]
            sentences2 = [texts2[row] for row in short_rows]
            probabilities[short_rows] = self._score(sentences1, sentences2)
        for row in np.flatnonzero(is_long):
            probabilities[row] = passages.probability(self._score, texts1[row], texts2[row])
        return self._corrected(probabilities)

    def _checked(self, sentences1: Iterable[str], sentences2: Iterable[str]) -> tuple[list[str], list[str]]:
        self._check_ready()
        first = as_sentences(sentences1, "sentence1", self.keeps_case)
        second = as_sentences(sentences2, "sentence2", self.keeps_case)
        if len(first) != len(second):
            raise ParmexError(f"There are {len(first)} first sentences and {len(second)} second ones.")
        return first, second

    def score(self, sentences1: Iterable[str], sentences2: Iterable[str]) -> Floats:
        """Judge pairs of sentences.

        Args:
            sentences1: The first sentence of each pair: a list, a Series or another column of text.
            sentences2: The second sentence of each.

        Returns:
            The probability that each pair is a paraphrase. A half or more counts as one. A long text is judged a
            sentence at a time.

        Raises:
            ParmexError: The system is not trained, the lengths differ, or a sentence is empty, too long or not text.
        """
        first, second = self._checked(sentences1, sentences2)
        probabilities = [np.empty(0)]  # there may be no pairs
        for start in range(0, len(first), PAIRS_AT_ONCE):
            block = slice(start, start + PAIRS_AT_ONCE)
            probabilities.append(self._judge(first[block], second[block]))
        return np.concatenate(probabilities)

    def answers(self, sentences1: list[str], sentences2: list[str], threshold: float = THRESHOLD) -> Array:
        """Like `score`, with whatever else the system says of a pair, such as `meaning`'s relation.

        Args:
            sentences1: The first sentence of each pair.
            sentences2: The second sentence of each.
            threshold: The least probability that counts as a paraphrase.

        Returns:
            A row for each pair: its probability, and then each of the system's `text_answers`.

        Raises:
            ParmexError: As for `score`.
        """
        return self.score(sentences1, sentences2)[:, None]

    def _compare(self, sentence1: str, sentence2: str, threshold: float) -> Comparison:
        probability = float(self._judge([sentence1], [sentence2])[0])
        unmatched1, unmatched2 = unshared_words(normalise(sentence1), normalise(sentence2))
        return Comparison(probability, unmatched1, unmatched2)

    def _compare_long(self, text1: str, text2: str, threshold: float) -> Comparison:
        comparison = Judging._compare(self, text1, text2, threshold)
        if "relation" not in self.text_answers:
            return comparison
        relation = Relation.SAME if comparison.probability >= threshold else Relation.DIFFERENT
        return replace(comparison, relation=relation.value)

    def compare(self, sentence1: str, sentence2: str, *, threshold: float = THRESHOLD) -> Comparison:
        """Judge one pair, and show why.

        Args:
            sentence1: One sentence.
            sentence2: The other.
            threshold: The least probability that counts as a paraphrase.

        Returns:
            The verdict, with the words that found no counterpart.

        Raises:
            ParmexError: The system is not trained, a sentence is empty, too long or not text, or the threshold is not
                from 0 to 1.
        """
        check_share("threshold", threshold)
        [first], [second] = self._checked([sentence1], [sentence2])
        if self._in_pieces(first, second):
            comparison = self._compare_long(first, second, threshold)
        else:
            comparison = self._compare(first, second, threshold)
        return replace(comparison, threshold=threshold)

    def take_warnings(self) -> list[str]:
        """Say what went wrong with the pairs judged since the last call, such as a language model's refusals.

        Returns:
            A few sentences for each fault. Most systems have none.
        """
        return []
