"""Details that change the meaning, and that encoders hardly see: quantities, dates, symbols and question words."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from text_to_num import alpha2digit

from ...features.alignment import Match, spanish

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


def _units_by_spelling() -> dict[str, tuple[str, float]]:
    """The dimension and size of each way to write a unit, plurals included."""
    units = {}
    for dimension, sizes in UNITS.items():
        for size, names in sizes.items():
            for name in names.split():
                units[name] = (dimension, size)
                if len(name) > 1:
                    units[name + "s"] = (dimension, size)
                    units[name + "es"] = (dimension, size)
    return units


UNIT_OF = _units_by_spelling()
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
DIGIT = re.compile(r"\d")
SIGN = re.compile(r"[^\w\s]")
QUANTITY = re.compile(
    r"(?P<minus>(?<![^\s(])[-\u2212]|\bmenos (?=\d))?(?P<currency>us\$|[$€])? ?(?P<digits>\d{1,15}(?:[.,]\d{1,15})?)"
    r"(?: (?P<scale>10{3,12})\b(?: de)?)? ?(?P<unit>[%€$]|°c?|[^\W\d]+)?(?P<below> bajo 0)?"
)


def unaccented(text: str) -> str:
    """With each letter still one character, so that places in it are places in the text."""
    return unicodedata.normalize("NFC", spanish.unaccented.__wrapped__(text))  # its cache is for words


class WrittenQuantity(NamedTuple):
    text: str
    value: float
    dimension: str = ""
    size: float = 1

    def agrees(self, other: "WrittenQuantity") -> bool:
        dimensions = {self.dimension, other.dimension}
        if "" in dimensions or dimensions in ({"$", "pesos"}, {"$", "dollars"}):
            return self.value == other.value
        return len(dimensions) == 1 and math.isclose(self.value * self.size, other.value * other.size)


class Details(NamedTuple):
    quantities: list[WrittenQuantity]
    calendar: list[str]
    symbols: list[str]
    questions: dict[str, str]  # from each kind to its words


NO_DETAILS = Details([], [], [], {})  # most sentences share it, which keeps the cache small


def _spelt_date(date: re.Match[str]) -> str:
    day, month, year = date.groups()
    return f"{day} de {MONTHS[int(month) - 1]} de {year}"


def _one_or_article(article: re.Match[str]) -> str:
    """The words "un" and "una" are mostly articles, so they count only before a unit."""
    next_word = unaccented(article[1] or "")
    return "1" if next_word in UNIT_OF else "_"


def _in_figures(sentence: str) -> str:
    """With numbers in figures, and dates and percentages each written in one way."""
    text = re.sub(r"\b([0-3]?\d)[/-](0?[1-9]|1[0-2])[/-](\d{4})\b", _spelt_date, sentence)
    text = text.replace("veintiún", "veintiuno").replace("media hora", "30 minutos")
    text = re.sub(r"\bpor ?ciento\b", "%", text)
    text = re.sub(r"\buna?\b(?=(?: (\w+))?)", _one_or_article, text)
    text = re.sub(r"(?<=\d)[., ](?=\d{3}\b)|(?<=\d):00\b", "", text)  # thousands separators, and the ":00" of an hour
    return alpha2digit(text, "es", 0)


def _quantity(parts: re.Match[str]) -> WrittenQuantity:
    value = float(parts["digits"].replace(",", ".")) * int(parts["scale"] or 1)
    if parts["minus"] or parts["below"]:
        value = -value
    unit = UNIT_OF.get(unaccented(parts["unit"] or ""))
    if unit is None:
        unit = UNIT_OF.get(parts["currency"] or "")
    end = parts.end() if unit or parts["below"] else parts.end("digits")
    text = parts.string[parts.start() : end].strip()
    if unit is None:
        return WrittenQuantity(text, value)
    dimension, size = unit
    return WrittenQuantity(text, value, dimension, size)


def _quantities(text: str) -> list[WrittenQuantity]:
    if not DIGIT.search(text):
        return []
    return [_quantity(parts) for parts in QUANTITY.finditer(text)]


def _symbols(text: str) -> list[str]:
    """Mathematical and other symbols, but for those that belong to a quantity."""
    signs = SIGN.findall(re.sub(r"(?<![^\s(])[+\u2212](?=\d)|°", "", text))
    return [sign for sign in signs if unicodedata.category(sign) in ("Sm", "So")]


def _questions(text: str, plain: str) -> dict[str, str]:
    """`plain` is the text without its accents."""
    if not ANY_QUESTION.search(plain):
        return {}
    questions = {}
    for kind, words in QUESTIONS.items():
        asked = re.search(rf"{ASKING}({words})\b", plain)
        if asked:
            questions[kind] = text[asked.start(1) : asked.end(1)]
    return questions


@lru_cache(maxsize=100_000)  # a search comes back to each sentence several times
def _details(sentence: str) -> Details:
    text = _in_figures(sentence)
    plain = unaccented(text)
    details = Details(_quantities(text), CALENDAR.findall(plain), _symbols(text), _questions(text, plain))
    return details if any(details) else NO_DETAILS


def _only_in_first(first: Details, second: Details) -> dict[str, list[str]]:
    quantities = []
    for quantity in first.quantities:
        if not any(map(quantity.agrees, second.quantities)):
            quantities.append(quantity.text)
    return {
        "quantities": quantities,
        "dates": [word for word in first.calendar if word not in second.calendar],
        "symbols": [sign for sign in dict.fromkeys(first.symbols) if sign not in second.symbols],
        "question words": [words for kind, words in first.questions.items() if kind not in second.questions],
    }


def differences(first: str, second: str) -> dict[str, tuple[list[str], list[str]]]:
    """For each kind of detail, what each normalised sentence has that the other lacks."""
    first_details, second_details = _details(first), _details(second)
    only_first = _only_in_first(first_details, second_details)
    only_second = _only_in_first(second_details, first_details)
    return {kind: (only_first[kind], only_second[kind]) for kind in only_first}


def by_kind(match: Match) -> dict[str, dict[str, float]]:
    kinds = {}
    for kind, (only_first, only_second) in differences(match.first.text, match.second.text).items():
        in_conflict = bool(only_first and only_second)
        one_sided = bool(only_first) != bool(only_second)
        kinds[kind] = {f"{kind} conflict": float(in_conflict), f"{kind} on one side": float(one_sided)}
    return kinds
