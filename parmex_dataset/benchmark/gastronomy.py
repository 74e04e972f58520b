"""The documents of the authors' GastronomyCorpus."""

import json
import re
from dataclasses import dataclass
from typing import Any

from parmex_files.text import read_lines
from parmex_metrics.core import LEVELS

from ..construction import read_links
from ..construction.pairing import Rewrite, Topic
from .sources import DATA, Files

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
IRREGULAR: dict[str, dict[str, Any]] = json.loads((DATA / "irregular.json").read_bytes())


@dataclass(frozen=True)
class CorpusDocument:
    name: str
    topic: str
    kind: str
    lines: list[str]


def documents(files: Files) -> list[CorpusDocument]:
    found = []
    for path, data in files.items():
        if match := re.fullmatch(r"(0\w+)/(\w+)\.txt", path):
            folder, name = match.groups()
            kind = next(kind for prefix, kind in KINDS.items() if name.startswith(prefix))
            found.append(CorpusDocument(name, TOPICS[folder], kind, read_lines(data, path)))
    return found


def _alignment(document: CorpusDocument, files: Files) -> list[tuple[int, int]]:
    folder = next(folder for folder, topic in TOPICS.items() if topic == document.topic)
    pattern = rf"{folder}/references_parafrasisAlta/\w+_{document.name[-2:]}\.txt"
    path = next(path for path in files if re.fullmatch(pattern, path))
    first = 1 if document.topic == "sushi" else 0  # its alignments count from 0
    return [(i + first, j + first) for _, i, j in read_links(files[path], path)]


def _rewrite(document: CorpusDocument, original: CorpusDocument, files: Files) -> Rewrite:
    repair = IRREGULAR.get(document.name, {})
    if document.kind == "low":
        spans = repair.get("rewrites", [[1, len(original.lines)]])
        sources = [i for first, last in spans for i in range(first, last + 1)]
        links = list(zip(sources, range(1, len(document.lines) + 1), strict=True))
    else:
        links = _alignment(document, files)
    if repair.get("reversed"):  # one of these links points past the end of its document
        links = [(i, j) for j, i in links if j <= len(document.lines)]
    if start := repair.get("too_high_from"):
        links = [(i, j - (j >= start)) for i, j in links]
    links += [(i, j) for i, j in repair.get("add_links", [])]
    kept = [j for j in range(1, len(document.lines) + 1) if j not in repair.get("drop_lines", [])]
    lines = [document.lines[j - 1] for j in kept]
    dropped = repair.get("drop_lines", [])
    return Rewrite(document.name, document.kind, lines, [(i - 1, kept.index(j)) for i, j in links if j not in dropped])


def topics(files: Files) -> list[Topic]:
    usable = [document for document in documents(files) if not IRREGULAR.get(document.name, {}).get("skip")]
    return [
        Topic(
            original.topic,
            original.lines,
            [
                _rewrite(d, original, files)
                for kind in LEVELS
                for d in usable
                if (d.topic, d.kind) == (original.topic, kind)
            ],
        )
        for original in usable
        if original.kind == "original"
    ]
