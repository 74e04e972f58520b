"""From a file's bytes to its paragraphs, by the ending of its name."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import PurePath

import numpy as np

from .decoding import NotTextError, numbered_lines
from .paragraphs import Document, Line, UnreadableError, unwrapped

TEXT = (".txt", ".text")
MARKUP = {".docx": "docx", ".odt": "odt", ".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html"}
SUFFIXES = (*TEXT, *MARKUP, ".pdf")
WIDEST_WRAP = 130  # characters. In a file of longer lines, each is a paragraph


def text_lines(data: bytes) -> Iterator[Line]:
    lines = numbered_lines(data, "it")
    opening, last = list(islice(lines, 1_000)), 0
    width = np.quantile([len(text) for _, text in opening] or [0], 0.9)
    for number, text in chain(opening, lines):
        yield Line(text, number, number > last + 1, width <= WIDEST_WRAP and len(text) > 0.75 * width)
        last = number


def _read(data: bytes, suffix: str) -> Document:
    if suffix in TEXT:
        return Document(list(unwrapped(text_lines(data))))
    from . import markup, pdf  # they need the extra

    if suffix in MARKUP:
        return Document(list(unwrapped(getattr(markup, MARKUP[suffix])(data))))
    lines, scanned = pdf.read(data)
    return Document(list(unwrapped(lines)), True, scanned)


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def read_document(data: bytes, suffix: str) -> Document:
    try:
        document = _read(data, suffix) if data else Document([])
    except (UnreadableError, ImportError, MemoryError):
        raise
    except NotTextError as error:
        raise UnreadableError("not text") from error
    except Exception as error:  # each library has many ways to say so
        raise UnreadableError("damaged") from error
    if not document.paragraphs:
        raise UnreadableError("empty")
    return document
