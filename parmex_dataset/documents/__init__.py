"""Users' prose: its files, its sentences, and the normal form in which two sentences are the same."""

from .decoding import encoding_of, numbered_lines, read_lines
from .folders import composed_name, document_bytes, visible_entries
from .gathering import File, gathered, is_collection
from .normalisation import INVISIBLE, MAX_SENTENCE_CHARACTERS, NORMALISATION, identity, is_blank, normalise, tidy, words
from .paragraphs import Document, Paragraph, UnreadableError
from .sentences import read_sentences, sentences_in
from .splitting import sentence_spans

__all__ = [
    "INVISIBLE",
    "MAX_SENTENCE_CHARACTERS",
    "NORMALISATION",
    "Document",
    "File",
    "Paragraph",
    "UnreadableError",
    "composed_name",
    "document_bytes",
    "encoding_of",
    "gathered",
    "identity",
    "is_blank",
    "is_collection",
    "normalise",
    "numbered_lines",
    "read_lines",
    "read_sentences",
    "sentence_spans",
    "sentences_in",
    "tidy",
    "visible_entries",
    "words",
]
