"""The report's pages, in Spanish and English. They have no script, and ask nothing of a network."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from parmex_metrics import __version__
from parmex_metrics.support import escaping

from ...estimators import Array
from . import verbatim
from .findings import Finding, percent, places
from .matching import Passage
from .texts import PlacedSentence, Text

ASSETS = Path(__file__).parents[2] / "data" / "report"
ENDINGS = {"es": ".html", "en": ".en.html"}
ROW_SENTENCES = 8  # so that a long paragraph stays level with its source


class Shown(NamedTuple):
    number: int
    sentence: PlacedSentence
    pieces: list[tuple[str, bool]]  # its text, and whether each piece is verbatim
    follows: bool  # the sentence shown before it


class Row(NamedTuple):
    own: list[Shown]
    passages: list[tuple[Passage, list[Shown]]]  # with the other text's sentences


def _pieces(text: str, marks: Array) -> Iterator[tuple[str, bool]]:
    end = 0
    for is_marked, group in groupby(zip(verbatim.WORD.finditer(text), marks), lambda word: word[1]):
        if is_marked:
            words = [word for word, _ in group]
            yield text[end : words[0].start()], False
            yield text[words[0].start() : (end := words[-1].end())], True
    yield text[end:], False


def _shown(text: Text, numbers: Sequence[int], others: Sequence[Array] = ()) -> list[Shown]:
    runs = np.concatenate([np.empty(0, np.uint64), *map(verbatim.runs, others)])
    ends = np.cumsum([len(text.sentences[n].words) for n in numbers])
    marks = np.split(verbatim.covered(text.words_of(numbers), runs), ends[:-1])
    return [
        Shown(n, text.sentences[n], list(_pieces(text.sentences[n].text, own)), before in (None, n - 1))
        for n, before, own in zip(numbers, [None, *numbers], marks)
    ]


def _rows(text: Text, passages: Sequence[Passage]) -> Iterator[Row]:
    """A row is a stretch of one paragraph that lies in the same passages."""
    within = defaultdict(list)
    for passage in passages:
        for n in passage.source_sentences if text.is_source else passage.sentences:
            within[n].append(passage)
    for (_, _, own), group in groupby(
        range(len(text.sentences)), lambda n: (text.sentences[n].paragraph, text.sentences[n].place, within[n])
    ):
        run = list(group)
        for numbers in [run[n : n + ROW_SENTENCES] for n in range(0, len(run), ROW_SENTENCES)] if own else [run]:
            behind = [(passage, [] if text.is_source else passage.behind(numbers)) for passage in own]
            shown = _shown(text, numbers, [passage.source.words_of(theirs) for passage, theirs in behind])
            words = [text.words_of(numbers)]
            yield Row(shown, [(passage, _shown(passage.source, theirs, words)) for passage, theirs in behind])


def write(root: Path, findings: Sequence[Finding], sources: Sequence[Finding], detector: str) -> None:
    taken = defaultdict(list)
    for passage in (passage for own in findings for passage in own.passages):
        taken[passage.source].append(passage)
    shown = [own for own in findings if own.is_checked] + [own for own in sources if own.text in taken]
    # Pages are numbered, as a user's file name need not be safe, or distinct, on another disk.
    stems = {own.text: f"{'source' if own.text.is_source else 'document'}-{n}" for n, own in enumerate(shown, 1)}
    numbers = {passage: n for own in findings for n, passage in enumerate(own.passages, 1)}
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"percent": percent, "name": lambda text: escaping.terminal(text.name)}
    environment.globals |= {"stems": stems, "numbers": numbers, "places": places, "endings": ENDINGS}
    environment.globals |= {"detector": detector, "version": __version__}
    texts = json.loads((ASSETS / "texts.json").read_bytes())

    def page(template: str, stem: str, **content: Any) -> None:
        for language, ending in ENDINGS.items():
            html = environment.get_template(template).render(content, t=texts[language], language=language, stem=stem)
            (root / f"{stem}{ending}").write_bytes(html.encode(errors="replace"))

    shutil.copyfile(ASSETS / "style.css", root / "style.css")
    page("index.html", "index", findings=findings, sources=sources)
    for own in shown:
        rows = list(_rows(own.text, taken[own.text] if own.text.is_source else own.passages))
        page("document.html", stems[own.text], finding=own, rows=rows)
