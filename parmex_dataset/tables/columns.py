"""The names that people give columns, and the ways they spell labels, probabilities and ids."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from parmex_metrics import ParmexError

# For each role, the names in order of preference, as `plain` writes them.
NAMES = {
    "id": "id pairid idx index identificador",
    "sentence1": "sentence1 text1 texta sentencea question1 1string sent1 s1 oracion1 frase1 texto1",
    "sentence2": "sentence2 text2 textb sentenceb question2 2string sent2 s2 oracion2 frase2 texto2",
    "label": "goldlabel gold label labels quality isduplicate isparaphrase ytrue etiqueta clase class",
    "prediction": "prediction predictions predicted predictedlabel pred ypred prediccion label labels etiqueta clase "
    "class isparaphrase isduplicate quality",
    "probability": "probability probabilities prob proba probabilidad",
    "score": "score scores puntuacion",
    "topic": "topic tema",
    "level": "level nivel",
    "original_line": "originalline",
    "kind": "kind",
}
KNOWN = {name for names in NAMES.values() for name in names.split()}
LABELS = dict.fromkeys("p true t yes y si s verdadero v paraphrase parafrasis equivalent duplicate label1".split(), 1)  # noqa: SIM905
LABELS |= dict.fromkeys(("np", "false", "f", "no", "n", "falso", "label0", "notequivalent", "notduplicate"), 0)
LABELS |= dict.fromkeys(("notparaphrase", "nonparaphrase", "noparaphrase", "noparafrasis"), 0)
LEVELS = {"low": "low", "baja": "low", "bajo": "low", "high": "high", "alta": "high", "alto": "high"}
SUBMISSION_TASK = "ParaphraseIdentification"


@lru_cache(maxsize=1024)
def plain(text: str) -> str:
    """Without case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text[:100]).lower())


def as_text(cell: Any) -> str:
    if cell is None or cell != cell:
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def as_number(cell: Any) -> float | None:
    match = re.fullmatch(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?)\s*(%?)", as_text(cell)[:100])
    return float(match[1].replace(",", ".")) / (100 if match[2] else 1) if match else None


def as_label(cell: Any) -> int | None:
    number = as_number(cell)
    return LABELS.get(plain(as_text(cell))) if number is None else int(number) if number in (0, 1) else None


def as_probability(cell: Any) -> float | None:
    number = as_number(cell)
    return number if number is not None and 0 <= number <= 1 else None


def as_id(cell: Any) -> str:
    """Spreadsheets and pandas write the id 7 as 7.0."""
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", unicodedata.normalize("NFKC", as_text(cell)))


def known_names(row: Sequence[Any], chosen: Mapping[str, str]) -> int:
    names = {plain(as_text(cell)) for cell in row} - {""}
    return len(names & KNOWN) + 2 * len(names & {plain(name) for name in chosen.values() if not name.isdigit()})


def _shape(cell: Any) -> str:
    text = as_text(cell)
    if plain(text) == plain(SUBMISSION_TASK):
        return "T"
    if as_label(text) is not None or as_probability(text) is not None:
        return "L"
    return "S" if len(text.split()) > 1 else "I"


# What a row without a header can be, by the shapes of its cells: Task, Label, Sentence, or anything else (an Id).
LAYOUTS = {
    "L": ("label",),
    "T[IL]L": ("task", "id", "label"),
    "[IL]L": ("id", "label"),
    "SS": ("sentence1", "sentence2"),
    "SSL": ("sentence1", "sentence2", "label"),
    "LSS|ISS": ("id", "sentence1", "sentence2"),
    "[IL]SSL": ("id", "sentence1", "sentence2", "label"),
}


def headerless_layout(rows: Sequence[Sequence[Any]]) -> tuple[tuple[str, ...], int]:
    """The columns that most of these rows look like, and how many do. The first row must be one of them."""
    shapes = ["".join(map(_shape, row)) for row in rows]
    found = [next((names for pattern, names in LAYOUTS.items() if re.fullmatch(pattern, s)), ()) for s in shapes]
    votes = Counter(found)[found[0]] if found and found[0] else 0
    if 2 * votes < len(rows) or not votes:
        return (), 0
    if found[0][:2] == ("id", "sentence1") and len(found[0]) == 3 and all(shape[0] == "L" for shape in shapes):
        return ("label", "sentence1", "sentence2"), votes
    return found[0], votes


def find(header: Sequence[str], role: str, chosen: Mapping[str, str], file: str) -> int | None:
    """The column that has this role: the one the user chose, by name or number, or one with a usual name."""
    names = [plain(name) for name in header]
    choice = chosen.get(role)
    if choice in header and header.count(choice) == 1:
        return header.index(choice)
    for name in [plain(choice)] if choice else NAMES[role].split():
        if names.count(name) > 1:
            raise ParmexError(f"{file} has more than one column called {header[names.index(name)]!r}. Keep one.")
        if name in names:
            return names.index(name)
    if choice and choice.isdigit() and 1 <= int(choice) <= len(header):
        return int(choice) - 1
    if choice:
        raise ParmexError(f"{file} has no column {choice!r}. It has: {listed(header)}.")
    return None


def listed(values: Sequence[Any], most: int = 10) -> str:
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(str(value)[:40] for value in values[:most]) + more
