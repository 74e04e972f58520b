"""The names that people give columns, and the ways they spell labels, probabilities and ids."""

import re
import unicodedata
from collections.abc import Container, Sequence
from typing import Any

from parmex_metrics.core import LABEL_OF_WORD, plain

# Alone at the top of a lone column, one of these is its name and not its first text.
TEXT_NAMES = (
    "text texts texto textos pregunta preguntas question questions frase frases oracion oraciones sentence sentences "
    "mensaje mensajes message messages comentario comentarios comment comments consulta consultas query descripcion "
    "description titulo title nombre name producto productos product contenido content respuesta respuestas"
)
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
    "text": "text texto",
}
LEVELS = {"low": "low", "baja": "low", "bajo": "low", "high": "high", "alta": "high", "alto": "high"}
SUBMISSION_TASK = "ParaphraseIdentification"


def as_text(cell: Any) -> str:
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, bytes):  # some programs store text in Parquet without marking it as text
        return cell.decode(errors="surrogateescape").strip()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).strip()


def as_number(cell: Any) -> float | None:
    match = re.fullmatch(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?)\s*(%?)", as_text(cell)[:100])
    if not match:
        return None
    digits, percent_sign = match.groups()
    number = float(digits.replace(",", "."))
    return number / 100 if percent_sign else number


def as_label(cell: Any) -> int | None:
    if isinstance(cell, (list, dict)):
        return None
    number = as_number(cell)
    if number is None:
        return LABEL_OF_WORD.get(plain(as_text(cell)))
    return int(number) if number in (0, 1) else None


def as_probability(cell: Any) -> float | None:
    number = as_number(cell)
    if number is not None and 0 <= number <= 1:
        return number
    return None


def as_id(cell: Any) -> str:
    """Spreadsheets and pandas write the id 7 as 7.0."""
    text = unicodedata.normalize("NFKC", as_text(cell))
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", text)


def listed(values: Sequence[Any], most: int = 10) -> str:
    shown = ", ".join(str(value)[:40] for value in values[:most])
    if len(values) > most:
        return f"{shown} and {len(values) - most:,} more"
    return shown


def choosing_name(header: Sequence[str], place: int) -> str:
    """What chooses that column: its name, unless only its number can."""
    name = header[place]
    is_distinct = [plain(other) for other in header].count(plain(name)) == 1
    return name if is_distinct and plain(name) and not name.isdecimal() else str(place + 1)


def unused_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name = f"input_{name}"
    return name


def distinct_names(header: Sequence[str]) -> list[str]:
    """For the formats that find a column by its name."""
    taken = set(header)
    names: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        if name in names:
            name = unused_name(name or f"column_{number}", taken)
        taken.add(name)
        names[name] = None
    return list(names)
