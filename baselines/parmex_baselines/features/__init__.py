"""Lexical and linguistic measures of a pair. Nothing here needs torch."""

from .pairs import Pairs, dissimilar_positives, folds, paired_anew, ranked, sentences_of, sides
from .terms import character_grams, counts, fit_idf, sketches, stem, stems, tfidf, unit, word_grams, word_weights

__all__ = [
    "Pairs",
    "alignment",
    "character_grams",
    "counts",
    "dissimilar_positives",
    "fit_idf",
    "folds",
    "linguistics",
    "paired_anew",
    "ranked",
    "sentences_of",
    "sides",
    "sketches",
    "stem",
    "stems",
    "tfidf",
    "unit",
    "word_grams",
    "word_weights",
]
