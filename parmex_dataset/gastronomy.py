"""The documents of the authors' GastronomyCorpus."""

import re
from dataclasses import dataclass

from .sources import Files
from .text import read_lines

TOPICS = {
    "00_sushi": "sushi",
    "01_cocina_molecular": "molecular_cuisine",
    "02_tequila": "tequila",
    "03_kebab": "kebab",
    "04_ofrenda": "day_of_the_dead",
    "05_vegana": "vegan_food",
    "06_carrito": "street_food",
}
KINDS = {"Baja": "low", "Alta": "high", "NoParafrasis": "non_paraphrase", "Creacion": "creative", "": "original"}


@dataclass(frozen=True)
class Document:
    name: str
    topic: str
    kind: str
    lines: list[str]


def documents(files: Files) -> list[Document]:
    found = []
    for path, data in files.items():
        if match := re.fullmatch(r"(0\w+)/(\w+)\.txt", path):
            folder, name = match.groups()
            kind = next(kind for prefix, kind in KINDS.items() if name.startswith(prefix))
            found.append(Document(name, TOPICS[folder], kind, read_lines(data, path)))
    return found
