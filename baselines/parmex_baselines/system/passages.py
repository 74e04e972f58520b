"""Texts longer than a sentence, judged piece by piece.

A system learns its threshold on sentences. Between whole paragraphs, nearly every word finds some counterpart.
"""

import math
import re
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from parmex_files.text import words
from parmex_metrics.core import Floats

from .. import features
from ..estimators import Array

__all__ = ["Scorer", "is_longer", "pieces"]

WARNING = (
    "{name} was trained on sentences, so texts of over {limit} words are judged a sentence at a time. Their "
    "probability is the share that matches, and a change in one sentence moves it little."
)
UNKNOWN_LENGTH = "{name} may accept unrelated texts of over {limit} words. Train it again, and it will not."
SENTENCE_WORDS = 64  # no sentence of a held-out split of PAR-MEX has more
SHORTEST_PIECE = 8  # in words
LONGEST_PIECE = 48
CANDIDATES = 3  # of the other text's pieces, for each piece
Scorer = Callable[[list[str], list[str]], Floats]


def usual_limit(texts: Sequence[str]) -> int:
    """The most words that a system trained on these texts can judge whole."""
    lengths = [len(words(text)) for text in texts]
    return max(SENTENCE_WORDS, int(np.quantile(lengths, 0.95)))


def is_longer(text: str, limit: int) -> bool:
    return len(text) > 2 * limit and len(words(text)) > limit


def _sentences(text: str) -> list[str]:
    """With the short ones joined."""
    sentences = [""]
    for sentence in re.split(r"(?<=[.?!;…]) ", text):
        if len(words(sentences[-1])) >= SHORTEST_PIECE:
            sentences.append("")
        sentences[-1] += f"{sentence} "
    if len(sentences) > 1 and len(words(sentences[-1])) < SHORTEST_PIECE:
        last = sentences.pop()
        sentences[-1] += last
    return sentences


def _cut_evenly(sentence: str) -> list[str]:
    word_starts = [word.start() for word in re.finditer(r"\w+", sentence)] or [0]
    piece_count = math.ceil(len(word_starts) / LONGEST_PIECE)
    size = math.ceil(len(word_starts) / piece_count)
    cuts = [0, *word_starts[size::size], len(sentence)]
    return [sentence[start:end].strip() for start, end in pairwise(cuts)]


def pieces(text: str) -> list[str]:
    """Its sentences, with the short ones joined and the long ones cut."""
    text_pieces = []
    for sentence in _sentences(text):
        text_pieces += _cut_evenly(sentence)
    return text_pieces


def _nearest_columns(cosines: Array) -> list[list[int]]:
    return np.argsort(-cosines, kind="stable")[:, :CANDIDATES].tolist()


def _candidates(first: Sequence[str], second: Sequence[str]) -> list[tuple[int, int]]:
    """Each piece with those spelt most like it, so that the work grows with the length and not its square."""
    sketches = features.sketches([*first, *second])
    cosines = sketches[: len(first)] @ sketches[len(first) :].T
    links: set[tuple[int, int]] = set()
    for row, columns in enumerate(_nearest_columns(cosines)):
        links.update((row, column) for column in columns)
    for column, rows in enumerate(_nearest_columns(cosines.T)):
        links.update((row, column) for row in rows)
    return sorted(links)


def _matched_share(text_pieces: Sequence[str], best_scores: Floats) -> float:
    lengths = [len(piece) for piece in text_pieces]
    return float(np.average(best_scores, weights=lengths))


def probability(score: Scorer, text1: str, text2: str) -> float:
    """The share of a text whose pieces have a paraphrase in the other, for the text where that share is less."""
    pieces1 = pieces(text1)
    pieces2 = pieces(text2)
    links = _candidates(pieces1, pieces2)
    rows = [row for row, _ in links]
    columns = [column for _, column in links]
    table = np.zeros((len(pieces1), len(pieces2)))
    table[rows, columns] = score([pieces1[row] for row in rows], [pieces2[column] for column in columns])
    share1 = _matched_share(pieces1, table.max(axis=1))
    share2 = _matched_share(pieces2, table.max(axis=0))
    return min(share1, share2)
