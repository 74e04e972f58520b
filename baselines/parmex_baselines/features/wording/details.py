"""What changes the meaning though encoders hardly see it: quantities, dates, codes, sizes and symbols."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from .numbers import word_at
from .quantities import Quantity, QuantityReader
from .spelling import Span, word_set

MONTHS = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre".split()  # noqa: SIM905
DAYS = "lunes martes miercoles jueves viernes sabado domingo".split()  # noqa: SIM905
MONTH_OF = {month: month for month in MONTHS} | {"setiembre": "septiembre"}
DAY_OF = {day: day for day in DAYS} | {"sabados": "sabado", "domingos": "domingo"}
DATE = re.compile(r"(?P<day>[0-3]?\d)[/.](?P<month>0?[1-9]|1[0-2])[/.](?P<year>\d{4}|\d\d)")
ARTICLES = {"un", "una", "uno"}
ORDINALS = "primer segund tercer cuart quint sext septim octav noven decim".split()  # noqa: SIM905
# These may stand for a number, and as often do not.
LOOSE_NUMBERS = {f"{root}o": value for value, root in enumerate(ORDINALS, 1)}
LOOSE_NUMBERS |= {f"{root}a": value for value, root in enumerate(ORDINALS, 1)}
LOOSE_NUMBERS |= {"primer": 1, "tercer": 3, "par": 2, "ambos": 2, "ambas": 2, "doble": 2, "triple": 3, "vi": 6}
ORDINAL_ENDINGS = {"o", "a", "er", "ro", "ra", "do", "da", "to", "ta", "mo", "ma", "vo", "va", "no", "na", "era", "ero"}
ROMAN_ONES = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
ROMAN = {"x" * (value // 10) + ROMAN_ONES[value % 10]: value for value in range(1, 30)}
SIZES = {
    "xs": "xs ech xch",
    "s": "s ch chica chico pequena pequeno",
    "m": "m mediana mediano",
    "l": "l g grande",
    "xl": "xl xg eg",
    "xxl": "xxl xxg eeg",
    "xxxl": "xxxl xxxg",
}
SIZE_OF = {spelling: size for size, spellings in SIZES.items() for spelling in spellings.split()}
BEFORE_A_SIZE = {"talla", "tallas", "tamano", "t"}
BEFORE_A_LETTER = word_set(
    "tipo vitamina clase serie grupo modelo plan anexo letra categoria hepatitis edificio torre inciso fila zona "
    "apartado bloque opcion seccion sangre puerta nivel licencia formato usb"
)
LETTERS_THAT_ARE_WORDS = set("aeouyqkxd")  # some only in a chat
ADDRESS = re.compile(r"(?:\w[\w.+-]{0,63}@|https?://|www\.)\S*\w")
LONGEST_CODE = 4  # letters, in one run beside digits


@dataclass(frozen=True)
class Detail:
    kind: str
    start: int  # the place of its first word
    end: int  # and of the word after its last
    label: str = ""
    quantity: Quantity | None = None
    is_loose: bool = False  # it can answer another text's detail, and needs no answer itself

    def agrees(self, other: "Detail") -> bool:
        if self.quantity and other.quantity:
            return self.quantity.agrees(other.quantity)
        return bool(self.label) and self.label == other.label


def _number(start: int, end: int, value: int, is_loose: bool = False) -> Detail:
    return Detail("number", start, end, quantity=Quantity(Fraction(value)), is_loose=is_loose)


class DetailReader(QuantityReader):
    def _is_glued(self, place: int) -> bool:
        """Whether digits touch the word."""
        before = place > 0 and self.words[place - 1][0].isdecimal() and self._gap_before(place) in ("", "-")
        after = word_at(self.words, place + 1)[:1].isdecimal() and self._gap_before(place + 1) in ("", "-")
        return before or after

    def _quantity(self, place: int) -> Detail | None:
        reading = self.read(place)
        if reading is None:
            return None
        quantity, end = reading
        is_loose = self.words[place] in ARTICLES and end == place + 1  # unless a unit follows, it is an article
        return Detail("number", place, end, quantity=quantity, is_loose=is_loose)

    def _symbols(self, place: int) -> list[Detail]:
        end = place + 1
        while word_at(self.words, end)[:1] == self.words[place][0]:
            end += 1
        run = "".join(self.words[place:end])
        details = [Detail("symbol", place, end, run)]
        if len(run) > 1:
            details.append(_number(place, end, len(run), is_loose=True))  # five stars may be written "5 estrellas"
        return details

    def _code(self, place: int) -> Detail | None:
        word = self.words[place]
        before = word_at(self.words, place - 1)
        if before in BEFORE_A_SIZE and self._follows(place, "extra", "grande"):
            return Detail("code", place, place + 2, "size xl")
        if word in SIZE_OF and (before in BEFORE_A_SIZE or word.startswith("x")):
            return Detail("code", place, place + 1, f"size {SIZE_OF[word]}")
        if self._is_glued(place) and len(word) <= LONGEST_CODE:
            is_ending = word in ORDINAL_ENDINGS and before[:1].isdecimal()
            is_times = word == "x" and before[:1].isdecimal()
            return Detail("code", place, place + 1, word, is_loose=is_ending or is_times)
        is_shortened = self.text.startswith("/", self.spans[place][1])  # "c/" for "con"
        if len(word) == 1 and not is_shortened:
            is_loose = word in LETTERS_THAT_ARE_WORDS and before not in BEFORE_A_LETTER
            return Detail("code", place, place + 1, word, is_loose=is_loose)
        if re.fullmatch("a{2,4}", word):
            return Detail("code", place, place + 1, word)
        return None

    def _at(self, place: int) -> list[Detail]:
        word = self.words[place]
        end = place + 1
        if date := DATE.fullmatch(word):
            month = Detail("month", place, end, MONTHS[int(date["month"]) - 1])
            return [_number(place, end, int(date["day"])), month, _number(place, end, int(date["year"]))]
        if quantity := self._quantity(place):
            return [quantity]
        if word[0].isdecimal():  # a version, a ratio, or a very long number
            return [Detail("number", place, end, word)]
        if not word[0].isalpha():
            return self._symbols(place)
        if word in MONTH_OF:
            return [Detail("month", place, end, MONTH_OF[word])]
        if word in DAY_OF:
            return [Detail("day", place, end, DAY_OF[word])]
        if word in LOOSE_NUMBERS:
            return [_number(place, end, LOOSE_NUMBERS[word], is_loose=True)]
        code = self._code(place)
        details = [code] if code else []
        if word in ROMAN and not self._is_glued(place):
            details.append(_number(place, end, ROMAN[word], is_loose=len(word) == 1))
        return details

    def _addresses(self) -> dict[int, Detail]:
        """Of mail or the web, by their first word. In one, every letter counts."""
        starts = [start for start, _ in self.spans]
        addresses = {}
        for address in ADDRESS.finditer(self.text) if re.search(r"@|://|www\.", self.text) else ():
            start, end = bisect_left(starts, address.start()), bisect_left(starts, address.end())
            if start < end:
                addresses[start] = Detail("address", start, end, address[0])
        return addresses

    def details(self) -> Iterator[Detail]:
        addresses = self._addresses()
        place = 0
        while place < len(self.words):
            details = [addresses[place]] if place in addresses else self._at(place)
            yield from details
            place = details[0].end if details else place + 1


def details_of(text: str, words: list[str], spans: list[Span]) -> list[Detail]:
    return list(DetailReader(text, words, spans).details())


def unmatched(details: Sequence[Detail], others: Sequence[Detail], other_words: Sequence[str]) -> list[Detail]:
    """Those that the other text lacks. There, a code's letters may stand alone: "x 5" answers "x5"."""
    missing = []
    for detail in details:
        is_answered = any(map(detail.agrees, others)) or (detail.kind == "code" and detail.label in other_words)
        if not detail.is_loose and not is_answered:
            missing.append(detail)
    return missing


def conflicts(unmatched1: Sequence[Detail], unmatched2: Sequence[Detail]) -> set[str]:
    """The kinds of which each text has a detail that the other lacks."""
    return {detail.kind for detail in unmatched1} & {detail.kind for detail in unmatched2}
