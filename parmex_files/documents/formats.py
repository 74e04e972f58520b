"""From a file's bytes to its paragraphs, by the ending of its name."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import PurePath

import numpy as np

from ..text import NotTextError, numbered_lines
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


def _counted(lines: Iterable[Line], most_words: int | None) -> Iterator[Line]:
    words = 0
    for line in lines:
        _check_words(words := words + line.text.count(" ") + 1, most_words)
        yield line


def _check_words(words: int, most_words: int | None) -> None:
    if most_words and words > most_words:
        raise UnreadableError("too large", f"{most_words:,} words")


def _read(data: bytes, suffix: str, most_words: int | None) -> Document:
    if most_words and (suffix in TEXT or MARKUP.get(suffix) == "markdown"):  # before any slow step
        _check_words(sum(1 for _ in islice(re.finditer(rb"[^\s\0]\S*", data), most_words + 1)), most_words)
    if suffix in TEXT:
        return Document(list(unwrapped(text_lines(data))))
    from . import markup, pdf  # they need the extra

    lines, scanned = (getattr(markup, MARKUP[suffix])(data), ()) if suffix in MARKUP else pdf.read(data)
    return Document(list(unwrapped(_counted(lines, most_words))), suffix not in MARKUP, scanned)


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def read_document(data: bytes, suffix: str, most_words: int | None = None) -> Document:
    try:
        document = _read(data, suffix, most_words) if data else Document([])
    except (UnreadableError, ImportError, MemoryError):
        raise
    except NotTextError as error:
        raise UnreadableError("not text") from error
    except Exception as error:  # each library has many ways to say so
        raise UnreadableError("damaged") from error
    if not document.paragraphs:
        raise UnreadableError("empty")
    return document
