"""Measures of the overlap between two sentences, for the systems that classify features."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import snowballstemmer
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import normalize
from sklearn.utils import murmurhash3_32

from parmex_dataset.text import words
from parmex_metrics.core import Floats
from parmex_metrics.report import related_groups

from .parts import Array, Idf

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


def word_weights(own: Sequence[str], idf: Idf) -> Floats:
    """Each word's share of a sentence, by the IDF of its stem."""
    weights = idf(np.array([abs(murmurhash3_32(stem(word))) % BUCKETS for word in own]))  # as `counts` hashes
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


def sentences_of(pairs: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys([*pairs["sentence1"], *pairs["sentence2"]]))


def sides(pairs: pd.DataFrame) -> tuple[list[str], list[str]]:
    return pairs["sentence1"].tolist(), pairs["sentence2"].tolist()


class Pairs:
    """Pairs as places in a list of distinct sentences, so that each sentence is analysed once."""

    def __init__(self, sentences1: Sequence[str], sentences2: Sequence[str]) -> None:
        place = {sentence: index for index, sentence in enumerate(dict.fromkeys([*sentences1, *sentences2]))}
        self.sentences = list(place)
        self.first, self.second = (np.array([place[s] for s in side], int) for side in (sentences1, sentences2))

    def dot(self, vectors: Any, others: Any = None) -> Floats:
        """Of each pair's rows; the cosine, if they are unit vectors."""
        first, second = vectors[self.first], (vectors if others is None else others)[self.second]
        product = first.multiply(second) if sparse.issparse(first) else first * second
        return np.asarray(product.sum(axis=1), float).ravel()

    def jaccard(self, vectors: sparse.csr_matrix) -> Floats:
        shared, sizes = self.dot(vectors.sign()), np.diff(vectors.indptr)
        return shared / np.maximum(sizes[self.first] + sizes[self.second] - shared, 1)

    def coverage(self, vectors: sparse.csr_matrix) -> tuple[Floats, Floats]:
        """The share of each sentence's weight that the other has too: the lesser share, then the greater."""
        shares, present = normalize(vectors, "l1"), vectors.sign()
        forward, backward = self.dot(shares, present), self.dot(present, shares)
        return np.minimum(forward, backward), np.maximum(forward, backward)

    def fuzzy(self, scorer: Any = fuzz.ratio) -> Floats:
        texts = np.array(self.sentences, object)
        return process.cpdist(texts[self.first], texts[self.second], scorer=scorer).astype(float) / 100

    def spelling_matches(self, idf: Idf) -> tuple[Floats, Floats]:
        """Like `coverage`, but a word also counts for one that is spelt nearly the same."""
        own = [words(sentence) or [sentence] for sentence in self.sentences]
        weights = [word_weights(sentence, idf) for sentence in own]
        shares = np.empty((2, len(self.first)))
        for n, (a, b) in enumerate(zip(self.first, self.second)):
            alike = process.cdist(own[a], own[b], scorer=Indel.normalized_similarity, score_cutoff=0.7)
            shares[:, n] = alike.max(axis=1) @ weights[a], alike.max(axis=0) @ weights[b]
        return shares.min(axis=0), shares.max(axis=0)

    def lengths(self) -> tuple[Array, Array]:
        """In words: the shorter sentence, then the longer."""
        sizes = np.array([max(1, len(words(sentence))) for sentence in self.sentences])
        return np.minimum(sizes[self.first], sizes[self.second]), np.maximum(sizes[self.first], sizes[self.second])


def folds(pairs: pd.DataFrame, most: int = 5) -> list[tuple[Array, Array]]:
    """Cross-validation that keeps together the pairs of one original line."""
    groups, _ = related_groups(pairs)
    return list(GroupKFold(min(most, groups.max() + 1)).split(pairs, groups=groups))


def dissimilar_positives(labels: Array, similarity: Floats, share: float) -> Array:
    """Marks the least similar `share` of the paraphrases, which some teams took for noise."""
    return (labels == 1) & (similarity < np.quantile(similarity[labels == 1], min(share, 0.5)))
