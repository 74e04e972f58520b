"""Reading a picture of a page with Tesseract."""

import csv
import io
import os
import shutil
import subprocess
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from itertools import chain, groupby
from operator import itemgetter
from statistics import fmean
from typing import Any, NamedTuple

from .paragraphs import Line, UnreadableError

SECONDS = 120  # for one picture
SURE = 60  # Tesseract's confidence in a line, out of 100
TEXT_WIDTH = 450  # points, on a usual page
Word = dict[str, str]  # a row of Tesseract's table


class Reading(NamedTuple):
    lines: list[Line]
    is_whole: bool

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


@cache
def is_installed() -> bool:
    if not find_spec("PIL") or not shutil.which("tesseract"):
        return False
    languages = subprocess.run(["tesseract", "--list-langs"], capture_output=True, check=False).stdout
    return b"spa" in languages.split()


def _words(image: Any) -> list[Word]:
    image.save(file := io.BytesIO(), "PPM")
    # Mode 1 finds columns, and which way is up. Its threads cost more than they save.
    command = ["tesseract", "stdin", "stdout", "-l", "spa", "--psm", "1", "--dpi", "300", "tsv"]
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(
        command, input=file.getvalue(), env=environment, capture_output=True, check=True, timeout=SECONDS
    )
    rows = csv.DictReader(done.stdout.decode().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    return [row for row in rows if (row["text"] or "").strip()]


def _box(word: Word) -> list[int]:
    return [int(word[side]) for side in ("left", "top", "width", "height")]


def _indents(lines: list[list[Word]]) -> list[float]:
    """In points. What starts far to the right is another column."""
    if not lines:
        return []
    lefts = [int(words[0]["left"]) for words in lines]
    margin = min(lefts)
    width = max(1, max(int(words[-1]["left"]) for words in lines) - margin)
    shares = [(left - margin) / width for left in lefts]
    return [share * TEXT_WIDTH if share < 0.25 else 0 for share in shares]


def shows_writing(picture: Callable[[], Any]) -> bool:
    """Several lines of it, by a quick look that needs no Tesseract."""
    if not find_spec("PIL"):
        return False
    from . import photographs

    try:
        return photographs.has_other_writing(photographs.in_grey(picture()), [])
    except (*photographs.ERRORS, UnreadableError):
        return False


def read(picture: Any) -> Reading:
    """From a file's bytes, or an array of pixels."""
    from . import photographs

    try:
        page = photographs.as_a_clean_page(picture)
        words = _words(page)
    except (*photographs.ERRORS, subprocess.SubprocessError):
        return Reading([], is_whole=False)
    sure_lines = []
    for _, group in groupby(words, itemgetter("block_num", "par_num", "line_num")):
        line_words = list(group)
        if fmean(float(word["conf"]) for word in line_words) >= SURE:
            sure_lines.append(line_words)
    read_boxes = [_box(word) for word in chain.from_iterable(sure_lines)]
    lines = []
    for line_words, indent in zip(sure_lines, _indents(sure_lines)):
        text = " ".join(word["text"] for word in line_words)
        is_first = line_words[0]["line_num"] == "1" and not text[0].islower()
        lines.append(Line(text, 0, is_first, is_full=True, indent=indent, by_ocr=True))
    return Reading(lines, is_whole=not photographs.has_other_writing(page, read_boxes))
