"""Turning bytes into lines."""

import re

import charset_normalizer

from parmex_metrics import ParmexError

from .normalisation import tidy


def encoding_of(data: bytes, name: str) -> str:
    # Left to choose among all encodings, the library takes Spanish Windows-1252 for Windows-1250.
    match = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise ParmexError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return match.encoding


def numbered_lines(data: bytes, name: str) -> list[tuple[int, str]]:
    """The lines that are not blank, each with its number in the file."""
    lines = map(tidy, re.split("\r\n|\r|\n", data.decode(encoding_of(data, name))))
    return [(number, line) for number, line in enumerate(lines, 1) if line]


def read_lines(data: bytes, name: str) -> list[str]:
    return [line for _, line in numbered_lines(data, name)]
