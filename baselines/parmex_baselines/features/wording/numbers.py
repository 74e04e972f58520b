"""The value of a number, in Spanish words, in digits, or in both."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from .spelling import sound

LONGEST_NUMBER = 30  # characters. A longer one is a code
UNDER_THIRTY = (
    "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciseis diecisiete "
    "dieciocho diecinueve veinte veintiuno veintidos veintitres veinticuatro veinticinco veintiseis veintisiete "
    "veintiocho veintinueve"
)
TENS = "treinta cuarenta cincuenta sesenta setenta ochenta noventa"
HUNDREDS = "doscient trescient cuatrocient quinient seiscient setecient ochocient novecient"
CARDINALS = {word: value for value, word in enumerate(UNDER_THIRTY.split())}
CARDINALS |= {word: 10 * tens for tens, word in enumerate(TENS.split(), 3)}
CARDINALS |= {f"{root}os": 100 * hundreds for hundreds, root in enumerate(HUNDREDS.split(), 2)}
CARDINALS |= {f"{root}as": 100 * hundreds for hundreds, root in enumerate(HUNDREDS.split(), 2)}
CARDINALS |= {"un": 1, "una": 1, "veintiun": 21, "veintiuna": 21, "cien": 100, "ciento": 100}
BY_SOUND = {sound(word): value for word, value in CARDINALS.items()}
SOUND_ALIKES = {"siento", "sien", "huno", "huna"}  # other words, and no misspelt numbers
SCALES = {"mil": 10**3, "millon": 10**6, "millones": 10**6, "billon": 10**12, "billones": 10**12}
GROUPS = {"docena": 12, "docenas": 12, "decena": 10, "decenas": 10, "centenar": 100, "millar": 1000, "millares": 1000}
HALVES = {"medio", "media"}
PARTS = {"tercio": 3, "tercios": 3, "cuarto": 4, "cuartos": 4, "octavo": 8, "octavos": 8}
DECIMAL_POINTS = {"punto", "coma"}
THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,](?P<decimals>\d+))?")
DECIMAL = re.compile(r"\d+(?:[.,](?P<decimals>\d+))?")
FRACTION = re.compile(r"(\d{1,2})/([1-9]\d?)")
CLOCK = re.compile(r"([01]?\d|2[0-4]):([0-5]\d)")


class Number(NamedTuple):
    value: Fraction
    end: int  # the place of the word after it


def of_digits(word: str) -> Fraction | None:
    """Either mark may be the decimal one. Before exactly three digits it parts thousands, unless it follows a zero."""
    if len(word) > LONGEST_NUMBER:
        return None
    written = THOUSANDS.fullmatch(word) or DECIMAL.fullmatch(word)
    if written:
        decimals = len(written["decimals"] or "")
        return Fraction(int(re.sub("[.,]", "", word)), 10**decimals)
    if fraction := FRACTION.fullmatch(word):
        return Fraction(int(fraction[1]), int(fraction[2]))
    if clock := CLOCK.fullmatch(word):
        return int(clock[1]) + Fraction(int(clock[2]), 60)
    return None


def _cardinal(word: str) -> int | None:
    if word in CARDINALS or word in SOUND_ALIKES:
        return CARDINALS.get(word)
    return BY_SOUND.get(sound(word))


def word_at(words: Sequence[str], place: int) -> str:
    return words[place] if 0 <= place < len(words) else ""


def _in_words(words: Sequence[str], start: int) -> Number | None:
    """Up to 999."""
    value = _cardinal(word_at(words, start))
    if value is None:
        return None
    end = start + 1
    rest = _cardinal(word_at(words, end))
    if value >= 100 and words[start] != "cien" and rest and rest < 100:
        value += rest
        end += 1
    ones = _cardinal(word_at(words, end + 1))
    if value % 10 == 0 and value % 100 >= 30 and word_at(words, end) == "y" and ones and ones < 10:
        value += ones
        end += 2
    return Number(Fraction(value), end)


def _simple(words: Sequence[str], start: int) -> Number | None:
    """A number without thousands or millions in words."""
    word = word_at(words, start)
    value = of_digits(word)
    if value is not None:
        following = word_at(words, start + 1)
        part = of_digits(following) if word.isdecimal() and FRACTION.fullmatch(following) else None
        if part and part < 1:
            return Number(value + part, start + 2)
        return Number(value, start + 1)
    whole = _in_words(words, start)
    if whole and word_at(words, whole.end) in DECIMAL_POINTS and (decimals := _in_words(words, whole.end + 1)):
        return Number(whole.value + Fraction(f"0.{decimals.value}"), decimals.end)
    return whole


def _with_half(words: Sequence[str], number: Number, whole: int = 1) -> Number:
    """As in "dos y medio", or "un millón y medio"."""
    if word_at(words, number.end) == "y" and word_at(words, number.end + 1) in HALVES:
        return Number(number.value + Fraction(whole, 2), number.end + 2)
    return number


def _up_to(words: Sequence[str], start: int, scales: Sequence[int]) -> Number | None:
    """A number whose greatest scale is the first of `scales`, at most: what multiplies it, and then what is added."""
    if not scales:
        return _simple(words, start)
    scale, smaller = scales[0], scales[1:]
    multiplier = _up_to(words, start, smaller)
    if multiplier is None and word_at(words, start) in HALVES and SCALES.get(word_at(words, start + 1)) == scale:
        multiplier = Number(Fraction(1, 2), start + 1)
    if multiplier is None and word_at(words, start) == "mil":
        multiplier = Number(Fraction(1), start)
    if multiplier is None or SCALES.get(word_at(words, multiplier.end)) != scale:
        return multiplier
    scaled = Number(multiplier.value * scale, multiplier.end + 1)
    rest = _up_to(words, scaled.end, smaller)
    if rest and rest.value < scale:
        return Number(scaled.value + rest.value, rest.end)
    return _with_half(words, scaled, scale)


@lru_cache(maxsize=100_000)
def may_start(word: str) -> bool:
    is_named = word == "mil" or word in HALVES or word in PARTS or word in GROUPS
    return is_named or word[0].isdecimal() or _cardinal(word) is not None


def read(words: Sequence[str], start: int) -> Number | None:
    """The longest number that starts at a place. The words have no accents."""
    word = words[start]
    if word in HALVES and word_at(words, start + 1) in GROUPS:
        number: Number | None = Number(Fraction(1, 2), start + 1)
    elif word in GROUPS and not word.endswith("s"):
        number = Number(Fraction(1), start)
    else:
        number = _up_to(words, start, [10**12, 10**6, 10**3])
    if number is None:
        return None
    group = GROUPS.get(word_at(words, number.end))
    if group:
        return _with_half(words, Number(number.value * group, number.end + 1), group)
    return _with_half(words, number)
