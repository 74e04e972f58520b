"""A text as `meaning` reads it, with no model: its sentences, its words, and their numbers and codes."""

from .details import Detail, conflicts, unmatched
from .sentences import statements_of
from .spelling import has_words, letters_of, plain_form, sound, unaccented, word_set, word_spans
from .wording import Wording, wording_of

__all__ = [
    "Detail",
    "Wording",
    "conflicts",
    "has_words",
    "letters_of",
    "plain_form",
    "sound",
    "statements_of",
    "unaccented",
    "unmatched",
    "word_set",
    "word_spans",
    "wording_of",
]
