"""Users' prose in any format: its files, its paragraphs and its sentences."""

from .gathering import File, gathered, is_collection
from .paragraphs import Document, Paragraph, UnreadableError
from .sentences import read_sentences, sentences_in
from .splitting import sentence_spans

__all__ = [
    "Document",
    "File",
    "Paragraph",
    "UnreadableError",
    "gathered",
    "is_collection",
    "read_sentences",
    "sentence_spans",
    "sentences_in",
]
