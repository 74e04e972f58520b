"""Plain text: bytes as lines, a folder's files, and the normal form in which two sentences are the same."""

from .decoding import NotTextError, decoded, encoding_of, numbered_lines, read_lines
from .folders import MAX_DOCUMENT_BYTES, composed_name, document_bytes, is_visible, visible_entries
from .normalisation import (
    INVISIBLE,
    MAX_SENTENCE_CHARACTERS,
    NORMALISATION,
    identity,
    is_blank,
    normalise,
    same_text_key,
    tidy,
    words,
)

__all__ = [
    "INVISIBLE",
    "MAX_DOCUMENT_BYTES",
    "MAX_SENTENCE_CHARACTERS",
    "NORMALISATION",
    "NotTextError",
    "composed_name",
    "decoded",
    "document_bytes",
    "encoding_of",
    "identity",
    "is_blank",
    "is_visible",
    "normalise",
    "numbered_lines",
    "read_lines",
    "same_text_key",
    "tidy",
    "visible_entries",
    "words",
]
