"""A text file's lines, in whichever encoding it has."""

import io
import re
from collections.abc import Generator
from typing import IO

from parmex_metrics import ParmexError

from ..text import encoding_of
from .table import Opener

SAMPLE_BYTES = 1_000_000
MAX_LINE_CHARACTERS = 1_000_000
UTF8_ACCENT = rb"\xc3[\xa1\xa9\xad\xb3\xba\xb1]"


def _encoding_sample(file: IO[bytes]) -> bytes:
    """Plain ASCII says nothing of the encoding, so this is the first stretch that holds anything else."""
    while True:
        stretch = file.read(SAMPLE_BYTES) + file.readline(SAMPLE_BYTES)
        if not stretch or not stretch.isascii() or b"\0" in stretch:
            return stretch


class TextFile:
    def __init__(self, opener: Opener, name: str) -> None:
        self.opener = opener
        self.name = name
        with opener() as file:
            sample = _encoding_sample(file)
        self.encoding = encoding_of(sample, name).lower()
        self.is_ascii = not sample
        if not self.encoding.startswith("utf") and re.search(UTF8_ACCENT, sample):
            self.encoding = "utf-8"  # with a stray byte, which is better named than every accent garbled
        with io.TextIOWrapper(opener(), self.encoding, errors="replace", newline="") as text:
            self.start = text.read(MAX_LINE_CHARACTERS).lstrip("\ufeff")

    def _line_of_bad_byte(self) -> int:
        with io.TextIOWrapper(self.opener(), self.encoding, errors="replace") as file:
            return next((number for number, line in enumerate(file, 1) if "\ufffd" in line), 1)

    def lines(self, longest: int = MAX_LINE_CHARACTERS) -> Generator[str]:
        number = 0
        with io.TextIOWrapper(self.opener(), self.encoding, newline="") as file:
            try:
                while line := file.readline(longest + 1):
                    number += 1
                    if len(line) > longest:
                        raise ParmexError(f"{self.name}, line {number}: over the limit of {longest:,} characters.")
                    yield line.lstrip("\ufeff").rstrip("\x1a")
            except UnicodeError:
                number = self._line_of_bad_byte()
                raise ParmexError(f"{self.name} changes its encoding on line {number}. Save it as UTF-8.") from None
