"""A number with its sign and its unit."""

import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile
from typing import NamedTuple

from . import numbers
from .numbers import Number, word_at
from .spelling import Span

# For each dimension, each unit's size and its spellings, without accents or a plural ending.
SPELLINGS: dict[str, dict[float, str]] = {
    "share": {1: "% porciento"},
    "time": {1: "s seg segundo", 60: "min minuto", 3600: "h hr hora", 86_400: "dia", 604_800: "semana"},
    "months": {
        1: "mes",
        2: "bimestre",
        3: "trimestre",
        6: "semestre",
        12: "ano",
        60: "lustro",
        120: "decada",
        1200: "siglo",
    },
    "mass": {
        0.001: "mg miligramo",
        1: "g gr gramo",
        1000: "kg kilo kilogramo",
        1e6: "ton tonelada",
        28.35: "oz onza",
        453.6: "lb libra",
    },
    "length": {
        0.001: "mm milimetro",
        0.01: "cm centimetro",
        1: "m mt metro",
        1000: "km kilometro",
        0.0254: 'pulg pulgada in " ”',
        0.3048: "ft pie",
        1609: "milla",
    },
    "volume": {0.001: "ml cc mililitro", 0.01: "cl", 1: "l lt litro", 3.785: "gal galon"},
    "data": {1: "kb", 1e3: "mb mega megabyte", 1e6: "gb giga gigabyte", 1e9: "tb tera terabyte"},
    "power": {1: "w watt vatio", 1000: "kw kilowatt", 746: "hp"},
    "voltage": {1: "v volt voltio"},
    "charge": {1: "mah", 1000: "ah"},
    "degrees": {1: "°c grado"},
    "fahrenheit": {1: "°f"},
    "$": {1: "$"},
    "pesos": {1: "peso mxn"},
    "dollars": {1: "dolar usd dls"},
    "euros": {1: "€ euro eur"},
    "pounds": {1: "£"},
}
MONEY = {"$", "pesos", "dollars", "euros", "pounds"}
AFTERNOON = {("pm",), ("p", "m"), ("de", "la", "tarde"), ("de", "la", "noche")}
MORNING = {("am",), ("a", "m"), ("de", "la", "manana"), ("de", "la", "madrugada")}
SIGN_AFTER = re.compile(r' ?([%€$£]|° ?[cf]\b)|(["”])')
SIGN_BEFORE = re.compile(r"([$€£]) ?$")
MINUS = re.compile(r"(?:^|(?<!\d) |\()[-\u2212][$€£]?$")
TELEPHONE_DIGITS = 9  # the fewest
LOOK_BACK = 6  # characters


class Unit(NamedTuple):
    dimension: str = ""
    size: Fraction = Fraction(1)


def _units() -> dict[str, Unit]:
    units = {}
    for dimension, sizes in SPELLINGS.items():
        for size, spellings in sizes.items():
            for spelling in spellings.split():
                endings = ("", "s", "es") if len(spelling) > 1 else ("",)
                for ending in endings:
                    units[spelling + ending] = Unit(dimension, Fraction(str(size)))
    return units


UNITS = _units()


@dataclass(frozen=True)
class Quantity:
    value: Fraction
    unit: Unit = Unit()
    decimals: int = 0  # as written. Version 3.10 is not 3.1, though $3.10 is $3.1
    hour: Fraction | None = None  # of the 24, where the text says morning or afternoon

    def agrees(self, other: "Quantity") -> bool:
        if self.hour is not None and other.hour is not None:
            return self.hour == other.hour
        if self.hour == other.value or other.hour == self.value:
            return True
        dimensions = {self.unit.dimension, other.unit.dimension}
        if dimensions == {""} and self.decimals and other.decimals and self.decimals != other.decimals:
            return False
        if "" in dimensions or dimensions in ({"$", "pesos"}, {"$", "dollars"}):
            return self.value == other.value
        return len(dimensions) == 1 and self.value * self.unit.size == other.value * other.unit.size


class QuantityReader:
    """Reads the quantities of one text. `words` are those of its `spans`, without accents."""

    def __init__(self, text: str, words: list[str], spans: list[Span]) -> None:
        self.text = text
        self.words = words
        self.spans = spans

    def _follows(self, place: int, *phrase: str) -> bool:
        return tuple(self.words[place : place + len(phrase)]) == phrase

    def _gap_before(self, place: int) -> str:
        return self.text[self.spans[place - 1][1] : self.spans[place][0]]

    def _clause_from(self, start: int) -> list[str]:
        """No number runs on past a comma: "treinta, y uno más"."""
        end = start + 1
        while end < min(len(self.words), start + numbers.LONGEST_NUMBER) and not self._gap_before(end).strip():
            end += 1
        return self.words[start:end]

    def _spaced_thousands(self, words: list[str]) -> Number | None:
        """As in "12 500 pesos". Before a unit of measure, as in "modelo 12 256 gb", they are likelier two numbers."""
        end = 1
        while re.fullmatch(r"\d{3}", word_at(words, end)):
            end += 1
        if end == 1 or not re.fullmatch(r"[1-9]\d{0,2}", words[0]):
            return None
        unit = UNITS.get(word_at(words, end))
        if end == 2 and unit and unit.dimension not in MONEY and not words[1].startswith("0"):
            return None
        value = int("".join(words[:end])) * numbers.SCALES.get(word_at(words, end), 1)
        return Number(Fraction(value), end + (word_at(words, end) in numbers.SCALES))

    def _grouped_digits(self, words: list[str]) -> Number | None:
        """A telephone's or an account's, such as "55 1234 5678"."""
        groups = list(takewhile(lambda word: word.isdecimal() and 2 <= len(word) <= 4, words))
        digits = "".join(groups)
        is_one_number = len(groups) >= 3 and len(digits) >= TELEPHONE_DIGITS
        if not is_one_number or word_at(words, len(groups)) in UNITS:
            return None
        return Number(Fraction(int(digits)), len(groups))

    def _number(self, start: int) -> Number | None:
        word = self.words[start]
        if not numbers.may_start(word):
            return None
        words = self._clause_from(start)
        number = self._grouped_digits(words) or self._spaced_thousands(words) or numbers.read(words, 0)
        if number is None and word in numbers.HALVES and word_at(words, 1) in UNITS:
            number = Number(Fraction(1, 2), 1)
        if number is None and word in numbers.PARTS:
            number = Number(Fraction(1), 0)
        if number is None:
            return None
        # "Dos cuartos" are rooms, unless they are quarters of a unit.
        part = numbers.PARTS.get(word_at(words, number.end))
        if part and word_at(words, number.end + 1) == "de" and word_at(words, number.end + 2) in UNITS:
            number = Number(number.value / part, number.end + 1)
        elif number.end == 0:
            return None
        return Number(number.value, start + number.end)

    def _unit(self, start: int, end: int) -> tuple[Unit, int]:
        """With the place of the word after it."""
        if self._follows(end, "por", "ciento"):
            return UNITS["%"], end + 2
        sign = SIGN_AFTER.match(self.text, self.spans[end - 1][1])
        if sign:
            spelling = sign[0].replace(" ", "")
            return UNITS[spelling], end + spelling.startswith("°")
        # As in "un millón de pesos" and "1/4 de kilo", but not in "el 5 de mes".
        place = end + (self._follows(end, "de") and not self.words[end - 1].isdecimal())
        if word_at(self.words, place) in UNITS and self._is_a_unit(start, place):
            return UNITS[self.words[place]], place + 1
        currency = SIGN_BEFORE.search(self._before(start))
        return UNITS[currency[1]] if currency else Unit(), end

    def _is_a_unit(self, start: int, place: int) -> bool:
        """And not the end of a code, as in "6s" or "ab-120m"."""
        gap = self._gap_before(place)
        if gap or len(self.words[place]) > 1:
            return not gap.strip(" -")
        before = word_at(self.words, start - 1)
        follows_letters = before.isalpha() and before != "x" and self._gap_before(start) in ("", "-")
        return self.words[place] != "s" and not follows_letters

    def _before(self, place: int) -> str:
        start = self.spans[place][0]
        return self.text[max(0, start - LOOK_BACK) : start]

    def _with_minutes(self, hour: Number) -> Number:
        """As in "las dos y cuarto", or "las ocho menos diez"."""
        joint = word_at(self.words, hour.end)
        if joint in ("y", "menos") and self._follows(hour.end + 1, "cuarto"):
            minutes: Number | None = Number(Fraction(15), hour.end + 2)
        elif joint == "menos" and hour.end + 1 < len(self.words):  # "las 2 y 10" may well be two numbers
            minutes = self._number(hour.end + 1)
        else:
            return hour
        if minutes is None or minutes.value >= 60:
            return hour
        sign = 1 if joint == "y" else -1
        return Number(hour.value + sign * minutes.value / 60, minutes.end)

    def _hour(self, value: Fraction, end: int) -> tuple[Fraction | None, int]:
        for phrases, shift in ((AFTERNOON, 12), (MORNING, 0)):
            for phrase in phrases:
                if self._follows(end, *phrase):
                    return value % 12 + shift, end + len(phrase)
        return None, end

    def read(self, start: int) -> tuple[Quantity, int] | None:
        """The quantity that starts at a word, and the place of the word after it."""
        number = self._number(start)
        if number is None:
            # "Kilo y medio" has no number before its unit.
            if self.words[start] in UNITS and self._follows(start + 1, "y") and self._is_half(start + 2):
                return Quantity(Fraction(3, 2), UNITS[self.words[start]]), start + 3
            return None
        value, end = number
        if word_at(self.words, start - 1) in ("la", "las"):
            value, end = self._with_minutes(number)
        unit, end = self._unit(start, end)
        if unit.dimension and self._follows(end, "y") and self._is_half(end + 1):
            value += Fraction(1, 2)
            end += 2
        if self._follows(end, "bajo", "cero"):
            return Quantity(-value, unit), end + 2
        if MINUS.search(self._before(start)):
            value = -value
        hour, end = self._hour(value, end)
        written = re.fullmatch(r"\d+[.,](\d{1,2})", self.words[start])
        decimals = len(written[1]) if written and value.denominator > 1 else 0
        return Quantity(value, unit, decimals, hour), end

    def _is_half(self, place: int) -> bool:
        return word_at(self.words, place) in numbers.HALVES
