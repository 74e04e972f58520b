"""Sentences from files, folders and zips, each with its file and place."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import pandas as pd

from parmex_metrics import ParmexError
from parmex_metrics.support import extras
from parmex_metrics.support.files import StrPath

from ..text import MAX_SENTENCE_CHARACTERS, NotTextError, numbered_lines
from .formats import SUFFIXES, TEXT, suffix_of, text_lines
from .gathering import File, gathered, is_collection
from .paragraphs import Line, Paragraph, UnreadableError, unwrapped
from .splitting import sentence_spans

logger = logging.getLogger("parmex")
MAX_SENTENCES = 1_000_000
SENTENCE_END = r"\w{3}[.?!] [¿¡]?[A-ZÁÉÍÓÚÑ]"
Lines = Iterator[tuple[int, str]]


def _split(paragraphs: Iterator[Paragraph]) -> Lines:
    extras.require("Splitting prose", "documents")
    return (
        (own.number_at(start), own.text[start:end]) for own in paragraphs for start, end in sentence_spans(own.text)
    )


def _paragraphs(file: File, name: str) -> Iterator[Paragraph]:
    document = file.document()
    if document.scanned_pages:
        logger.warning(f"Scanned pages of {name} were not read: {', '.join(map(str, document.scanned_pages))}.")
    yield from document.paragraphs


def _sentences(file: File, name: str, prose: bool, is_named: bool) -> Iterator[tuple[str, str, int]]:
    suffix = suffix_of(file.name)
    if suffix in TEXT or (is_named and suffix not in SUFFIXES) or (suffix == ".md" and not prose):
        lines = _split(unwrapped(text_lines(file.content()))) if prose else numbered_lines(file.content(), "it")
    else:  # the other formats have no lines of their own
        lines = _split(_paragraphs(file, name))
    for number, sentence in lines:
        if len(sentence) > MAX_SENTENCE_CHARACTERS:
            advice = "" if prose else " If it is running text, use --prose."
            raise ParmexError(
                f"{name}, line {number}: over the limit of {MAX_SENTENCE_CHARACTERS:,} characters.{advice}"
            )
        if re.search(r"\w", sentence):
            yield sentence, name, number


def sentences_in(texts: Sequence[str], name: str, prose: bool) -> pd.DataFrame:
    """Like `read_sentences`, for texts in memory."""
    lines = (Line(text, number, is_first=True) for number, text in enumerate(texts, 1))
    found = _split(unwrapped(lines)) if prose else enumerate(texts, 1)
    return _table([(sentence, name, number) for number, sentence in found if re.search(r"\w", sentence)], name)


def _table(rows: list[tuple[str, str, int]], name: StrPath) -> pd.DataFrame:
    if len(rows) > MAX_SENTENCES:
        raise ParmexError(f"{name} is over the limit of {MAX_SENTENCES:,} sentences.")
    if not rows:
        raise ParmexError(f"{name} holds no sentence.")
    return pd.DataFrame(rows, columns=["sentence", "file", "line"])


def read_sentences(path: StrPath, prose: bool) -> pd.DataFrame:
    root, rows = Path(path), list[tuple[str, str, int]]()
    is_named = not is_collection(root)
    for file in gathered(root):
        name = root.as_posix() if is_named else f"{root.as_posix()}/{file.name}".removeprefix("./")
        try:
            rows += list(islice(_sentences(file, name, prose, is_named), MAX_SENTENCES + 1 - len(rows)))
        except (NotTextError, UnreadableError) as error:
            if is_named:
                raise ParmexError(f"{name}{str(error).removeprefix('it').rstrip('.')}.") from error
            logger.warning(f"{name} was not read: {str(error).rstrip('.')}.")
        if len(rows) > MAX_SENTENCES:
            break
    table = _table(rows, path)
    if several := 0 if prose else sum(len(re.findall(SENTENCE_END, row[0])) > 1 for row in rows):
        logger.warning(f"{several:,} lines of {path} seem to hold several sentences. Use --prose to split them.")
    return table
