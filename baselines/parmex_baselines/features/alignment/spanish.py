"""What `align` knows of Spanish: function words, negation, numbers and opposites."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from text_to_num import alpha2digit

from ..terms import stem

__all__ = [
    "ARTICLES",
    "CONJUNCTIONS",
    "DATA",
    "FUNCTION_WORDS",
    "NEGATORS",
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
    rows = []
    for line in lines:
        if not line.startswith("#"):
            rows.append([group.split() for group in line.split("|")])
    return rows


class _Thesaurus(NamedTuple):
    """From a word's key to those of other words."""

    opposites: dict[str, set[str]]
    synonyms: dict[str, set[str]]


@cache
def _thesaurus() -> _Thesaurus:
    opposite: defaultdict[str, set[str]] = defaultdict(set)
    alike: defaultdict[str, set[str]] = defaultdict(set)
    for groups in contrasts():
        key_groups = [set(map(key, group)) for group in groups]
        all_keys = set[str]().union(*key_groups)
        for group_keys in key_groups:
            for word_key in group_keys:
                alike[word_key] |= group_keys
                opposite[word_key] |= all_keys - group_keys
    return _Thesaurus(dict(opposite), dict(alike))


@lru_cache(maxsize=50_000)
def opposites(word_key: str) -> frozenset[str]:
    keys = set(_thesaurus().opposites.get(word_key, ()))
    for prefix in NEGATIVE_PREFIXES:
        if len(word_key) > 3:
            keys.add(prefix + word_key)
        if word_key.startswith(prefix) and len(word_key) > len(prefix) + 3:
            keys.add(word_key.removeprefix(prefix))
    return frozenset(keys)


def are_synonyms(first_key: str, second_key: str) -> bool:
    return second_key in _thesaurus().synonyms.get(first_key, ())


@lru_cache(maxsize=100_000)  # a search comes back to each sentence several times
def numbers(sentence: str) -> list[float]:
    """In order, however they are written. "Un" and "una" are left out, as they are mostly articles."""
    text = sentence.replace("veintiún", "veintiuno")
    text = re.sub(r"\b(por ?ciento|una?)\b", "|", text)
    text = re.sub(r"(?<=\d)[., ](?=\d{3}\b)|(?<=\d):00\b", "", text)  # thousands separators, and the ":00" of an hour
    text = alpha2digit(text, "es", 0)
    values = []
    for digits, following in re.findall(r"(\d{1,15}(?:[.,]\d{1,15})?)(?: (10{3,12}\b|[^\W\d]+))?", text):
        scale = int(following) if following.isdecimal() else COUNTING_WORDS.get(following, 1)
        values.append(float(digits.replace(",", ".")) * scale)
    return values


@lru_cache(maxsize=50_000)
def is_number(word: str) -> bool:
    return bool(numbers.__wrapped__(word))
