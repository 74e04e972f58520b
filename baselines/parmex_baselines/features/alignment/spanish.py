"""What `align` knows of Spanish: function words, negation, numbers and opposites."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

from text_to_num import alpha2digit

from ..terms import stem

__all__ = [
    "ARTICLES",
    "CONJUNCTIONS",
    "DATA",
    "FUNCTION_WORDS",
    "are_synonyms",
    "contrasts",
    "is_number",
    "key",
    "opposites",
    "unaccented",
]

DATA = Path(__file__).parents[2] / "data"


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


NEGATORS = _set("no nunca jamas tampoco nadie nada ningun ninguna ninguno ni sin")
NOT_NEGATING = _set("solo solamente unicamente obstante embargo duda")  # as in "no sólo" and "sin embargo"
ARTICLES = _set(
    "el la los las un una unos unas su sus mi mis tu tus este esta estos estas ese esa esos esas nuestro nuestra"
)
PREPOSITIONS = _set("a al de del en con por para desde hasta hacia entre contra que segun")
CONJUNCTIONS = _set("y e o u")
FORMS_OF_SER = _set("es son fue fueron era eran sera seran sido ser siendo")
FUNCTION_WORDS = (
    NEGATORS
    | ARTICLES
    | PREPOSITIONS
    | CONJUNCTIONS
    | FORMS_OF_SER
    | _set("lo le les se me te nos ha han he habia hay estan como pero ya muy tambien cual cuales donde cuando si asi")
)
COUNTING_WORDS = {"lustros": 5, "décadas": 10, "decenas": 10, "docenas": 12, "siglos": 100, "centenares": 100}
NEGATIVE_PREFIXES = ("in", "im", "i", "ir", "des", "dis", "anti")


@lru_cache(maxsize=50_000)
def unaccented(word: str) -> str:
    return re.sub("[\u0301\u0308]", "", unicodedata.normalize("NFD", word)) or word


@lru_cache(maxsize=50_000)
def key(word: str) -> str:
    """The same for the inflections of a word."""
    return unaccented(stem(word))


@cache
def contrasts() -> list[list[list[str]]]:
    lines = (DATA / "contrasts.txt").read_text(encoding="utf-8").splitlines()
    return [[group.split() for group in line.split("|")] for line in lines if not line.startswith("#")]


@cache
def _relations() -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    opposite, alike = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for groups in contrasts():
        keys = [set(map(key, group)) for group in groups]
        for group in keys:
            for word in group:
                alike[word] |= group
                opposite[word] |= set().union(*keys) - group
    return dict(opposite), dict(alike)


@lru_cache(maxsize=50_000)
def opposites(word_key: str) -> frozenset[str]:
    prefixed = {prefix + word_key for prefix in NEGATIVE_PREFIXES} if len(word_key) > 3 else set()
    bare = {word_key[len(p) :] for p in NEGATIVE_PREFIXES if word_key.startswith(p) and len(word_key) > len(p) + 3}
    return frozenset(_relations()[0].get(word_key, set()) | prefixed | bare)


def are_synonyms(first_key: str, second_key: str) -> bool:
    return second_key in _relations()[1].get(first_key, ())


@lru_cache(maxsize=100_000)  # a search comes back to each sentence several times
def numbers(sentence: str) -> list[float]:
    """In order, however they are written. "Un" and "una" are left out, as they are mostly articles."""
    text = re.sub(r"\b(por ?ciento|una?)\b", "|", sentence.replace("veintiún", "veintiuno"))
    text = re.sub(r"(?<=\d)[., ](?=\d{3}\b)|(?<=\d):00\b", "", text)
    values = []
    for digits, following in re.findall(
        r"(\d{1,15}(?:[.,]\d{1,15})?)(?: (10{3,12}\b|[^\W\d]+))?", alpha2digit(text, "es", 0)
    ):
        scale = int(following) if following.isdecimal() else COUNTING_WORDS.get(following, 1)
        values.append(float(digits.replace(",", ".")) * scale)
    return values


@lru_cache(maxsize=50_000)
def is_number(word: str) -> bool:
    return bool(numbers.__wrapped__(word))
