"""From texts to their words' vectors, by way of matrices that can be stored."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

import numpy as np

from .. import features
from ..estimators import Array, Estimator, Idf, Projection
from ..features.alignment import EncodedSentence
from ..progress import tracked
from ..runtime import Encoder, words_of

Encoded = TypeVar("Encoded")
Group = TypeVar("Group", bound=Sequence[str])
CHARACTERS_AT_ONCE = 100_000  # of distinct sentences, whose word vectors then take 30 MB for each layer


def blocks(groups: Sequence[Group]) -> Iterator[Sequence[Group]]:
    """Runs of groups of texts, short enough for their distinct texts' vectors to be held at once."""
    start = characters = 0
    seen: set[str] = set()
    for end, group in enumerate(groups, 1):
        characters += sum(len(text) for text in group if text not in seen)
        seen.update(group)
        if characters > CHARACTERS_AT_ONCE or end == len(groups):
            yield groups[start:end]
            start = end
            characters = 0
            seen = set()


def in_blocks(encode: Callable[[list[str]], list[Array]], texts: Sequence[str]) -> Iterable[Array]:
    def matrices() -> Iterator[Array]:
        for block in blocks([(text,) for text in texts]):
            yield from encode([text for (text,) in block])

    return tracked(matrices(), "encoding", len(texts))


class Reader(ABC, Generic[Encoded]):
    """Turns a text into one matrix, and that matrix into what a system judges."""

    encoder: Encoder
    width: int  # of a matrix
    fitted: Sequence[Estimator]  # whatever else the matrices depend on

    @abstractmethod
    def height(self, text: str) -> int:
        """Of its matrix, without encoding it."""

    @abstractmethod
    def matrices(self, texts: Sequence[str]) -> list[Array]: ...

    @abstractmethod
    def unpack(self, text: str, matrix: Array) -> Encoded: ...

    @abstractmethod
    def search_vector(self, matrix: Array) -> Array:
        """Of unit length, made from the text's words."""

    def read(self, texts: Sequence[str]) -> list[Encoded]:
        return [self.unpack(text, matrix) for text, matrix in zip(texts, self.matrices(texts))]


def raw_matrices(encoder: Encoder, texts: Sequence[str]) -> list[Array]:
    """For each text, a row for each word and a last one for the whole."""
    word_vectors, wholes = encoder.read(texts)
    return [np.vstack([words, whole]) for words, whole in zip(word_vectors, wholes)]


class SentenceReader(Reader[EncodedSentence]):
    """A matrix has a whitened row for each word, one for the whole, and one for the words' weighted mean."""

    def __init__(self, encoder: Encoder, whitening: Projection, idf: Idf) -> None:
        self.encoder = encoder
        self.whitening = whitening
        self.idf = idf
        self.width = encoder.width
        self.fitted = (whitening, idf)

    def height(self, text: str) -> int:
        return len(words_of(text)) + 2

    def whitened(self, text: str, raw: Array) -> EncodedSentence:
        """From one of `raw_matrices`."""
        return self._sentence(text, features.unit(self.whitening(raw[:-1])), raw[-1])

    def _sentence(self, text: str, vectors: Array, whole: Array) -> EncodedSentence:
        words = words_of(text)
        return EncodedSentence(text, words, vectors, features.word_weights(words, self.idf), whole)

    def read(self, texts: Sequence[str]) -> list[EncodedSentence]:
        return [self.whitened(text, raw) for text, raw in zip(texts, raw_matrices(self.encoder, texts))]

    def matrices(self, texts: Sequence[str]) -> list[Array]:
        return [np.vstack([sentence.vectors, sentence.whole, sentence.summary]) for sentence in self.read(texts)]

    def unpack(self, text: str, matrix: Array) -> EncodedSentence:
        return self._sentence(text, matrix[:-2], matrix[-2])

    def search_vector(self, matrix: Array) -> Array:
        return matrix[-1]
