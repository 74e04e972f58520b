"""Sentences from text files and folders, each with its file and line."""

import logging
import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import pandas as pd

from parmex_metrics import ParmexError
from parmex_metrics.support.files import StrPath

from .decoding import NotTextError, numbered_lines
from .folders import document_bytes, visible_entries
from .normalisation import MAX_SENTENCE_CHARACTERS

logger = logging.getLogger("parmex")
SUFFIXES = (".txt", ".md", ".text")
MAX_SENTENCES = 1_000_000
WORDS_SPLIT_AT_ONCE = 2_000
SENTENCE_END = r"\w{3}[.?!] [¿¡]?[A-ZÁÉÍÓÚÑ]"
Lines = Iterator[tuple[int, str]]


@cache
def _splitter() -> Any:
    from sentence_splitter import SentenceSplitter

    return SentenceSplitter("es")


def _split(words: Iterator[tuple[int, str]]) -> Lines:
    """A stretch at a time, as the splitter's time grows faster than its input. Each word comes with its line."""
    waiting: list[tuple[int, str]] = []
    while stretch := list(islice(words, WORDS_SPLIT_AT_ONCE)):
        waiting += stretch
        *whole, rest = _splitter().split(" ".join(word for _, word in waiting))
        for sentence in whole:
            yield waiting[0][0], sentence
            del waiting[: min(len(sentence.split()), len(waiting) - 1)]
        if len(rest) > MAX_SENTENCE_CHARACTERS:
            break
    yield waiting[0][0], rest


def _prose(lines: Lines) -> Lines:
    """A blank line ends a paragraph. Inside one, a line break is a space."""
    for _, paragraph in groupby(enumerate(lines), lambda item: item[1][0] - item[0]):
        yield from _split((number, word[0]) for _, (number, line) in paragraph for word in re.finditer(r"\S+", line))


def _files(path: Path) -> Iterator[Path]:
    for entry in visible_entries(path):
        if entry.is_dir() and not entry.is_symlink():
            yield from _files(entry)
        elif not entry.is_file():
            logger.warning(f"{entry} was not read: it is not a regular file.")
        elif entry.suffix.lower() in SUFFIXES:
            yield entry
        else:
            logger.warning(f"{entry} was not read: only {', '.join(SUFFIXES)} files are.")


def _sentences(file: Path, prose: bool) -> Iterator[tuple[str, str, int]]:
    name, lines = file.as_posix(), numbered_lines(document_bytes(file), str(file))
    for number, sentence in _prose(lines) if prose else lines:
        if len(sentence) > MAX_SENTENCE_CHARACTERS:
            advice = "" if prose else " If it is running text, use --prose."
            raise ParmexError(
                f"{file}, line {number}: over the limit of {MAX_SENTENCE_CHARACTERS:,} characters.{advice}"
            )
        if re.search(r"\w", sentence):
            yield sentence, name, number


def read_sentences(path: StrPath, prose: bool) -> pd.DataFrame:
    root, rows = Path(path), list[tuple[str, str, int]]()
    if not root.exists():
        raise ParmexError(f"There is no file or folder {path}.")
    for file in _files(root) if root.is_dir() else [root]:
        try:
            rows += list(islice(_sentences(file, prose), MAX_SENTENCES + 1 - len(rows)))
        except (NotTextError, OSError) as error:
            if file == root:
                raise
            logger.warning(f"{file} was not read: {str(error).replace(str(file), 'it', 1)}")
        if len(rows) > MAX_SENTENCES:
            raise ParmexError(f"{path} is over the limit of {MAX_SENTENCES:,} sentences.")
    if not rows:
        raise ParmexError(f"{path} holds no sentence.")
    if several := 0 if prose else sum(len(re.findall(SENTENCE_END, row[0])) > 1 for row in rows):
        logger.warning(f"{several:,} lines of {path} seem to hold several sentences. Use --prose to split them.")
    return pd.DataFrame(rows, columns=["sentence", "file", "line"])
