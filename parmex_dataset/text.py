"""Turning bytes into lines, and deciding when two sentences are the same."""

import re
import unicodedata

import charset_normalizer

from parmex_metrics import ParmexError

MAX_SENTENCE_CHARACTERS = 20_000
NORMALISATION = {"unicode": "NFKC", "case": "lower"}
INVISIBLE = "[\u00ad\u200b\u2060\ufeff]"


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


def tidy(sentence: str) -> str:
    return " ".join(unicodedata.normalize("NFC", re.sub(INVISIBLE, "", sentence)).split())


def normalise(sentence: str) -> str:
    """The form that systems see, and under which two sentences count as the same."""
    return " ".join(unicodedata.normalize("NFKC", re.sub(INVISIBLE, "", sentence)).lower().split())


def words(sentence: str) -> list[str]:
    return re.findall(r"\w+", sentence)


def identity(sentence: str) -> str:
    """A sentence without case or punctuation. The release and the documents quote differently."""
    normal = normalise(sentence)
    return " ".join(words(normal)) or normal


def is_blank(sentence: str) -> bool:
    return not re.sub(INVISIBLE, "", sentence).strip()
