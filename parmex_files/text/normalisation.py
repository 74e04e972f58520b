"""Deciding when two sentences are the same."""

import re
import unicodedata

MAX_SENTENCE_CHARACTERS = 20_000
NORMALISATION = {"unicode": "NFKC", "case": "lower"}
INVISIBLE = "[\u00ad\u200b\u2060\ufeff]"


def tidy(sentence: str) -> str:
    # Not `split`, whose list of words would take twenty times the memory of a file that is one long line.
    return re.sub(r"\s{2,}|[^\S ]", " ", unicodedata.normalize("NFC", re.sub(INVISIBLE, "", sentence))).strip()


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
