"""Details that change the meaning, and that encoders hardly see: quantities, dates, symbols and question words."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from text_to_num import alpha2digit

from . import spanish

__all__ = ["differences"]

# For each dimension, each unit's size and its spellings, without accents or a plural ending.
UNITS: dict[str, dict[float, str]] = {
    "share": {1: "%"},
    "time": {1: "s seg segundo", 60: "min minuto", 3600: "h hr hora", 86_400: "dia", 604_800: "semana"},
    "months": {1: "mes", 12: "año", 120: "decada", 1200: "siglo"},
    "mass": {0.001: "mg miligramo", 1: "g gr gramo", 453.6: "lb libra", 1000: "kg kilo kilogramo", 1e6: "tonelada"},
    "length": {0.001: "mm milimetro", 0.01: "cm centimetro", 0.0254: "pulgada", 0.3048: "pie", 1: "m metro"}
    | {1000: "km kilometro", 1609: "milla"},
    "volume": {0.001: "ml mililitro", 1: "l litro", 3.785: "galon"},
    "data": {1: "kb", 1e3: "mb mega", 1e6: "gb giga", 1e9: "tb tera"},
    "temperature": {1: "° °c grado"},
    "$": {1: "$"},
    "pesos": {1: "peso mxn"},
    "dollars": {1: "us$ dolar usd"},
    "euros": {1: "€ euro eur"},
}
UNIT_OF = {
    name + ending: (dimension, size)
    for dimension, sizes in UNITS.items()
    for size, names in sizes.items()
    for name in names.split()
    for ending in (("", "s", "es") if len(name) > 1 else ("",))
}
MONTHS = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre".split()  # noqa: SIM905
DAYS = "lunes martes miercoles jueves viernes sabado domingo hoy ayer".split()  # noqa: SIM905
QUESTIONS = {
    "why": r"por ?que|para que|a que se debe|cual es (?:el motivo|la causa|la razon)",
    "when": r"cuando|(?:a |en |desde |hasta )?que (?:hora|dia|fecha)s?|cual es (?:el horario|la fecha)",
    "where": r"a?donde|en que (?:lugar|sitio|parte)(?:es|s)?|cual es la direccion",
    "how much": r"cuant[oa]s?|que (?:precio|costo|cantidad|tan)|cual es el (?:precio|costo)",
    "who": r"quien(?:es)?",
    "how": r"como|de que (?:forma|manera|modo)",
}
ASKING = r"(?:^|[¿?] ?|\b(?:saber|decir|decirme) )(?:(?:a|de|en|para|con|desde|hasta|y) )?"
ANY_QUESTION = re.compile(rf"{ASKING}(?:{'|'.join(QUESTIONS.values())})\b")
CALENDAR = re.compile(rf"\b({'|'.join(MONTHS + DAYS)})(?:(?<=o)s)?\b")
DIGIT, SIGN = re.compile(r"\d"), re.compile(r"[^\w\s]")
QUANTITY = re.compile(
    r"(?P<minus>(?<![^\s(])[-\u2212]|\bmenos (?=\d))?(?P<currency>us\$|[$€])? ?(?P<digits>\d{1,15}(?:[.,]\d{1,15})?)"
    r"(?: (?P<scale>10{3,12})\b(?: de)?)? ?(?P<unit>[%€$]|°c?|[^\W\d]+)?(?P<below> bajo 0)?"
)


def unaccented(text: str) -> str:
    """With each letter still one character, so that places in it are places in the text."""
    return unicodedata.normalize("NFC", spanish.unaccented.__wrapped__(text))  # its cache is for words


class Quantity(NamedTuple):
    text: str
    value: float
    dimension: str = ""
    size: float = 1

    def agrees(self, other: "Quantity") -> bool:
        dimensions = {self.dimension, other.dimension}
        if "" in dimensions or dimensions in ({"$", "pesos"}, {"$", "dollars"}):
            return self.value == other.value
        return len(dimensions) == 1 and math.isclose(self.value * self.size, other.value * other.size)


class Details(NamedTuple):
    quantities: list[Quantity]
    calendar: list[str]
    symbols: list[str]
    questions: dict[str, str]  # from each kind to its words


NO_DETAILS = Details([], [], [], {})  # most sentences share it, which keeps the cache small


def _spelt_date(date: re.Match[str]) -> str:
    day, month, year = date.groups()
    return f"{day} de {MONTHS[int(month) - 1]} de {year}"


def _quantity(found: re.Match[str]) -> Quantity:
    value = float(found["digits"].replace(",", ".")) * int(found["scale"] or 1)
    unit = UNIT_OF.get(unaccented(found["unit"] or "?")) or UNIT_OF.get(found["currency"] or "")
    end = found.end() if unit or found["below"] else found.end("digits")
    text = found.string[found.start() : end].strip()
    return Quantity(text, -value if found["minus"] or found["below"] else value, *unit or ())


@lru_cache(maxsize=100_000)  # a search comes back to each sentence several times
def _details(sentence: str) -> Details:
    text = re.sub(r"\b([0-3]?\d)[/-](0?[1-9]|1[0-2])[/-](\d{4})\b", _spelt_date, sentence)
    text = re.sub(r"\bpor ?ciento\b", "%", text.replace("veintiún", "veintiuno").replace("media hora", "30 minutos"))
    # "Un" and "una" are mostly articles, so they count only before a unit.
    text = re.sub(r"\buna?\b(?=(?: (\w+))?)", lambda one: "1" if unaccented(one[1] or "?") in UNIT_OF else "_", text)
    text = alpha2digit(re.sub(r"(?<=\d)[., ](?=\d{3}\b)|(?<=\d):00\b", "", text), "es", 0)
    plain = unaccented(text)
    kinds = QUESTIONS if ANY_QUESTION.search(plain) else {}
    asked = {kind: re.search(rf"{ASKING}({words})\b", plain) for kind, words in kinds.items()}
    signs = SIGN.findall(re.sub(r"(?<![^\s(])[+\u2212](?=\d)|°", "", text))
    details = Details(
        list(map(_quantity, QUANTITY.finditer(text))) if DIGIT.search(text) else [],
        CALENDAR.findall(plain),
        [sign for sign in signs if unicodedata.category(sign) in ("Sm", "So")],
        {kind: text[slice(*found.span(1))] for kind, found in asked.items() if found},
    )
    return details if any(details) else NO_DETAILS


def differences(first: str, second: str) -> dict[str, tuple[list[str], list[str]]]:
    """For each kind of detail, what each normalised sentence has that the other lacks."""

    def own(a: Details, b: Details) -> dict[str, list[str]]:
        return {
            "quantities": [q.text for q in a.quantities if not any(map(q.agrees, b.quantities))],
            "dates": [word for word in a.calendar if word not in b.calendar],
            "symbols": [sign for sign in dict.fromkeys(a.symbols) if sign not in b.symbols],
            "question words": [words for kind, words in a.questions.items() if kind not in b.questions],
        }

    a, b = _details(first), _details(second)
    forward, backward = own(a, b), own(b, a)
    return {kind: (forward[kind], backward[kind]) for kind in forward}
