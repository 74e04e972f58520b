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


def _spelt_out(sentence: str) -> str:
    """So that powers and fractions keep their value: `normalise` alone makes 52 of 5², and 11⁄2 of 1½."""
    sentence = re.sub("[²³¹⁰⁴-⁹⁺⁻]+", r"^\g<0>", sentence)
    sentence = re.sub("[¼-¾⅐-⅞]", lambda fraction: " " + unicodedata.normalize("NFKC", fraction[0]), sentence)
    return sentence.replace("\u2044", "/")


def same_text_key(sentence: str) -> str:
    """Two texts that share it differ only in case, spacing or Unicode form, and need no judge."""
    return normalise(_spelt_out(sentence))


def words(sentence: str) -> list[str]:
    return re.findall(r"\w+", sentence)


def identity(sentence: str) -> str:
    """A sentence without case or punctuation. The release and the documents quote differently."""
    normal = normalise(sentence)
    return " ".join(words(normal)) or normal


def is_blank(sentence: str) -> bool:
    return not re.sub(INVISIBLE, "", sentence).strip()
