"""Texts longer than a sentence, judged piece by piece.

A system learns its threshold on sentences. Between whole paragraphs, nearly every word finds some counterpart.
"""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from parmex_files.text import words
from parmex_metrics.core import Floats

from .. import features

__all__ = ["Scorer", "is_longer", "pieces"]

WARNING = (
    "{name} was trained on sentences, so texts of over {limit} words are judged a sentence at a time. Their "
    "probability is the share that matches, and a change in one sentence moves it little."
)
UNKNOWN_LENGTH = "{name} may accept unrelated texts of over {limit} words. Train it again, and it will not."
SENTENCE_WORDS = 64  # no sentence of a held-out split of PAR-MEX has more
SHORTEST_PIECE, LONGEST_PIECE = 8, 48  # in words
CANDIDATES = 3  # of the other text's pieces, for each piece
Scorer = Callable[[list[str], list[str]], Floats]


def usual_limit(texts: Sequence[str]) -> int:
    """The most words that a system trained on these texts can judge whole."""
    return max(SENTENCE_WORDS, int(np.quantile([len(words(text)) for text in texts], 0.95)))


def is_longer(text: str, limit: int) -> bool:
    return len(text) > 2 * limit and len(words(text)) > limit


def pieces(text: str) -> list[str]:
    """Its sentences, with the short ones joined and the long ones cut."""
    sentences = [""]
    for sentence in re.split(r"(?<=[.?!;…]) ", text):
        if len(words(sentences[-1])) >= SHORTEST_PIECE:
            sentences.append("")
        sentences[-1] += f"{sentence} "
    if len(sentences) > 1 and len(words(sentences[-1])) < SHORTEST_PIECE:
        sentences[-2:] = ["".join(sentences[-2:])]
    found = []
    for sentence in sentences:
        starts = [word.start() for word in re.finditer(r"\w+", sentence)] or [0]
        size = math.ceil(len(starts) / math.ceil(len(starts) / LONGEST_PIECE))
        cuts = [0, *starts[size::size], len(sentence)]
        found += [sentence[start:end].strip() for start, end in zip(cuts, cuts[1:])]
    return found


def _candidates(first: Sequence[str], second: Sequence[str]) -> list[tuple[int, int]]:
    """Each piece with those spelt most like it, so that the work grows with the length and not its square."""
    sketches = features.sketches([*first, *second])
    cosines = sketches[: len(first)] @ sketches[len(first) :].T
    forward, backward = (np.argsort(-own, kind="stable")[:, :CANDIDATES].tolist() for own in (cosines, cosines.T))
    links = {(i, j) for i, row in enumerate(forward) for j in row}
    return sorted(links | {(i, j) for j, row in enumerate(backward) for i in row})


def probability(score: Scorer, text1: str, text2: str) -> float:
    """The share of a text whose pieces have a paraphrase in the other, for the text where that share is less."""
    sides = pieces(text1), pieces(text2)
    rows, columns = zip(*_candidates(*sides))
    table = np.zeros((len(sides[0]), len(sides[1])))
    table[rows, columns] = score([sides[0][i] for i in rows], [sides[1][j] for j in columns])
    bests = table.max(axis=1), table.max(axis=0)
    return min(float(np.average(best, weights=list(map(len, own)))) for best, own in zip(bests, sides))
