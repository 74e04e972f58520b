"""Users' prose: its files, its sentences, and the normal form in which two sentences are the same."""

from .decoding import encoding_of, numbered_lines, read_lines
from .folders import composed_name, document_bytes, visible_entries
from .normalisation import INVISIBLE, MAX_SENTENCE_CHARACTERS, NORMALISATION, identity, is_blank, normalise, tidy, words
from .sentences import read_sentences

__all__ = [
    "INVISIBLE",
    "MAX_SENTENCE_CHARACTERS",
    "NORMALISATION",
    "composed_name",
    "document_bytes",
    "encoding_of",
    "identity",
    "is_blank",
    "normalise",
    "numbered_lines",
    "read_lines",
    "read_sentences",
    "tidy",
    "visible_entries",
    "words",
]
