"""The documents of the authors' GastronomyCorpus."""

import json
import re
from dataclasses import dataclass
from typing import Any

from parmex_files.text import read_lines
from parmex_metrics.core import LEVELS

from ..construction import read_links
from ..construction.pairing import RewrittenDocument, Topic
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
    corpus = []
    for path, data in files.items():
        match = re.fullmatch(r"(0\w+)/(\w+)\.txt", path)
        if match:
            folder, name = match.groups()
            kind = next(kind for prefix, kind in KINDS.items() if name.startswith(prefix))
            corpus.append(CorpusDocument(name, TOPICS[folder], kind, read_lines(data, path)))
    return corpus


def _alignment(document: CorpusDocument, files: Files) -> list[tuple[int, int]]:
    folder = next(folder for folder, topic in TOPICS.items() if topic == document.topic)
    pattern = rf"{folder}/references_parafrasisAlta/\w+_{document.name[-2:]}\.txt"
    path = next(path for path in files if re.fullmatch(pattern, path))
    shift = 1 if document.topic == "sushi" else 0  # its alignments count from 0
    return [(link.original_line + shift, link.rewrite_line + shift) for link in read_links(files[path], path)]


def _links(document: CorpusDocument, original: CorpusDocument, files: Files) -> list[tuple[int, int]]:
    """Each (line of the original, line of the rewrite), from 1, with the known faults repaired."""
    repair = IRREGULAR.get(document.name, {})
    if document.kind == "low":
        sources: list[int] = []
        for first, last in repair.get("rewrites", [[1, len(original.lines)]]):
            sources += range(first, last + 1)
        links = list(zip(sources, range(1, len(document.lines) + 1), strict=True))
    else:
        links = _alignment(document, files)
    if repair.get("reversed"):  # one of these links points past the end of its document
        links = [(source, target) for target, source in links if target <= len(document.lines)]
    too_high_from = repair.get("too_high_from")
    if too_high_from:
        for place, (source, target) in enumerate(links):
            if target >= too_high_from:
                links[place] = (source, target - 1)
    links += [(source, target) for source, target in repair.get("add_links", [])]
    return links


def _rewrite(document: CorpusDocument, original: CorpusDocument, files: Files) -> RewrittenDocument:
    dropped = IRREGULAR.get(document.name, {}).get("drop_lines", [])
    kept = [number for number in range(1, len(document.lines) + 1) if number not in dropped]
    lines = [document.lines[number - 1] for number in kept]
    links = []
    for source, target in _links(document, original, files):
        if target not in dropped:
            links.append((source - 1, kept.index(target)))
    return RewrittenDocument(document.name, document.kind, lines, links)


def _topic(original: CorpusDocument, corpus: list[CorpusDocument], files: Files) -> Topic:
    rewrites = []
    for level in LEVELS:
        for document in corpus:
            if document.topic == original.topic and document.kind == level:
                rewrites.append(_rewrite(document, original, files))
    return Topic(original.topic, original.lines, rewrites)


def topics(files: Files) -> list[Topic]:
    usable = [document for document in documents(files) if not IRREGULAR.get(document.name, {}).get("skip")]
    return [_topic(document, usable, files) for document in usable if document.kind == "original"]
