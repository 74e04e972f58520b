"""Sentences from text files and folders, each with its file and line."""

import logging
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import pandas as pd

from parmex_metrics import ParmexError
from parmex_metrics.support.files import StrPath

from .decoding import numbered_lines
from .folders import document_bytes, visible_entries
from .normalisation import MAX_SENTENCE_CHARACTERS

logger = logging.getLogger("parmex")
SUFFIXES = (".txt", ".md", ".text")
MAX_SENTENCES = 1_000_000
WORDS_SPLIT_AT_ONCE = 2_000


@cache
def _splitter() -> Any:
    from sentence_splitter import SentenceSplitter

    return SentenceSplitter("es")


def _split(paragraph: str) -> Iterator[str]:
    """A stretch at a time, as the splitter's time grows faster than its input."""
    words, rest = paragraph.split(), ""
    for start in range(0, len(words), WORDS_SPLIT_AT_ONCE):
        *whole, rest = _splitter().split(" ".join([rest, *words[start : start + WORDS_SPLIT_AT_ONCE]]).strip())
        yield from whole
        if len(rest) > MAX_SENTENCE_CHARACTERS:
            break
    yield rest


def _prose(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A blank line ends a paragraph. Inside one, a line break is a space."""
    breaks = [n for n in range(1, len(lines)) if lines[n][0] > lines[n - 1][0] + 1]
    for start, end in zip([0, *breaks], [*breaks, len(lines)]):
        paragraph = lines[start:end]
        ends, position = list(accumulate(len(line.split()) for _, line in paragraph)), 0
        for sentence in _split(" ".join(line for _, line in paragraph)) if paragraph else ():
            yield paragraph[min(bisect_right(ends, position), len(ends) - 1)][0], sentence
            position += len(sentence.split())


def _files(path: Path) -> Iterator[Path]:
    for entry in visible_entries(path):
        if entry.is_dir() and not entry.is_symlink():
            yield from _files(entry)
        elif entry.suffix.lower() in SUFFIXES:
            yield entry
        else:
            logger.warning(f"{entry} was not read: only {', '.join(SUFFIXES)} files are.")


def read_sentences(path: StrPath, prose: bool) -> pd.DataFrame:
    root, rows, several = Path(path), list[tuple[str, str, int]](), 0
    if not root.exists():
        raise ParmexError(f"There is no file or folder {path}.")
    for file in _files(root) if root.is_dir() else [root]:
        lines = numbered_lines(document_bytes(file), str(file))
        several += sum(len(re.findall(r"\w{3}[.?!] [¿¡]?[A-ZÁÉÍÓÚÑ]", line)) > 1 for _, line in lines)
        for number, sentence in _prose(lines) if prose else lines:
            if len(sentence) > MAX_SENTENCE_CHARACTERS:
                advice = "" if prose else " If it is running text, use --prose."
                raise ParmexError(
                    f"{file}, line {number}: over the limit of {MAX_SENTENCE_CHARACTERS:,} characters.{advice}"
                )
            if re.search(r"\w", sentence):
                rows.append((sentence, file.as_posix(), number))
        if len(rows) > MAX_SENTENCES:
            raise ParmexError(f"{path} is over the limit of {MAX_SENTENCES:,} sentences.")
    if not rows:
        raise ParmexError(f"{path} holds no sentence.")
    if several and not prose:
        logger.warning(f"{several:,} lines of {path} seem to hold several sentences. Use --prose to split them.")
    return pd.DataFrame(rows, columns=["sentence", "file", "line"])
