"""Measures of the overlap between two sentences, for the systems that classify features."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import snowballstemmer
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils import murmurhash3_32

from parmex_files.text import words
from parmex_metrics.core import Floats

from ..estimators import Array, Idf

Analyser = Callable[[Any], list[str]]
BUCKETS = 2**22
SKETCH_WIDTH, SKETCHED_AT_ONCE = 512, 10_000


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return str(snowballstemmer.stemmer("spanish").stemWord(word))


def stems(sentence: str) -> list[str]:
    return [stem(word) for word in words(sentence)]


@lru_cache(maxsize=20_000)
def _pieces(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[start : start + size] for size in (3, 4, 5) for start in range(len(padded) - size + 1)]


def character_grams(sentence: str) -> list[str]:
    return [piece for word in words(sentence) for piece in _pieces(word)]


def word_grams(sentence: str) -> list[str]:
    own = words(sentence)
    return own + [f"{first} {second}" for first, second in zip(own, own[1:])]


def counts(sentences: Sequence[Any], analyser: Analyser) -> sparse.csr_matrix:
    hashing = HashingVectorizer(analyzer=analyser, n_features=BUCKETS, alternate_sign=False, norm=None)
    return hashing.transform(sentences)


def fit_idf(sentences: Sequence[Any], analyser: Analyser) -> Idf:
    return Idf.fit(counts(sentences, analyser).indices, len(sentences))


@lru_cache(maxsize=50_000)
def _bucket(word: str) -> int:
    return int(abs(murmurhash3_32(stem(word))) % BUCKETS)  # as `counts` hashes


def word_weights(own: Sequence[str], idf: Idf) -> Floats:
    """Each word's share of a sentence, by the IDF of its stem."""
    weights = idf(np.array(list(map(_bucket, own))))
    return weights / weights.sum()


def tfidf(sentences: Sequence[Any], analyser: Analyser, idf: Idf) -> sparse.csr_matrix:
    """Unit rows, with counts damped by their logarithm."""
    matrix = counts(sentences, analyser)
    matrix.data = (1 + np.log(matrix.data)) * idf(matrix.indices)
    return normalize(matrix)


def sketches(sentences: Sequence[str]) -> Array:
    """Short dense unit vectors whose cosines are near those of character TF-IDF."""
    idf = fit_idf(sentences[:: len(sentences) // SKETCHED_AT_ONCE + 1], character_grams)
    result = np.empty((len(sentences), SKETCH_WIDTH), np.float32)
    for start in range(0, len(sentences), SKETCHED_AT_ONCE):
        wide = tfidf(sentences[start : start + SKETCHED_AT_ONCE], character_grams, idf)
        rest, columns = np.divmod(wide.indices, SKETCH_WIDTH)
        folded = sparse.csr_matrix(
            (wide.data * (rest % 2 * 2 - 1), columns, wide.indptr), (wide.shape[0], SKETCH_WIDTH)
        )
        result[start : start + SKETCHED_AT_ONCE] = normalize(folded.toarray())
    return result


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
