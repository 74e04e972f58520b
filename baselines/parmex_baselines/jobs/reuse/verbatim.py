"""Runs of words that two texts share letter for letter, but for case, accents and punctuation."""

import re
import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from sklearn.feature_extraction.text import strip_accents_unicode

from ...estimators import Array

RUN = 5  # words
RUN_OF_LETTERS = 12
WORD = re.compile(r"\w+")
MIXER = np.uint64(0x9E3779B97F4A7C15)


@lru_cache(100_000)
def _code(word: str) -> int:
    return zlib.crc32(strip_accents_unicode(word).casefold().encode())


def codes(words: Iterable[str]) -> Array:
    return np.fromiter(map(_code, words), np.uint64)


def runs(words: Array, length: int = RUN) -> Array:
    """A hash for the run that starts at each word."""
    hashes = np.zeros(max(0, len(words) - length + 1), np.uint64)
    for step in range(length):
        hashes = (hashes + words[step : step + len(hashes)]) * MIXER
    return hashes


def covered(words: Array, others: Array, length: int = RUN) -> Array:
    """Marks the words that lie in one of those runs."""
    starts = np.isin(runs(words, length), others)
    if not len(starts):
        return np.zeros(len(words), bool)
    return np.convolve(starts, np.ones(length)) > 0


def share_of_letters(text: str, other: str) -> float:
    """Those of a text that lie in runs of letters that the other has, wherever the spaces fall."""
    letters, other_letters = (codes("".join(WORD.findall(each))) for each in (text, other))
    return float(covered(letters, runs(other_letters, RUN_OF_LETTERS), RUN_OF_LETTERS).mean())
