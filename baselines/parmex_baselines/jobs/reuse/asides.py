"""What an honest document shares with others: the template, the class's header, and its bibliography."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from parmex_files.documents import Paragraph
from parmex_files.text import identity

from ...estimators import Array
from . import verbatim
from .texts import PlacedSentence, Text

MOSTLY = 0.7  # of a sentence's words
FEWEST_SHARING = 4  # documents. Fewer may well have copied from each other
MOST_SHARED = 0.4  # of a document. Past this it is the work itself that is shared
LONG_HEADER = 100  # words, which even a short answer may have
BIBLIOGRAPHY = re.compile(
    r"([\divx]+ )*(lista de )?(bibliograf[ií]a|referencias?|fuentes|obras|trabajos|literatura|hemerograf[ií]a|"
    r"mesograf[ií]a|cibergraf[ií]a|webgraf[ií]a|references|bibliography|works cited)"
    r"( (y|de|bibliogr[aá]f\w+|consult\w+|citad\w+|informaci[oó]n|electr[oó]nicas|general|b[aá]sica|referencias|apa))*"
)
YEAR = r"(1[5-9]\d\d|20\d\d|s\. ?f\.)"
# "Soto, M. (2019)." or "SOTO, María, El agua, México, UNAM, 2019."
ENTRY = re.compile(
    rf"(\[?\d+[.)\]]? )?[A-ZÁÉÍÓÚÑ][\w' -]{{1,40}}, ([A-ZÁÉÍÓÚÑ]\.[^()]{{0,200}}\({YEAR}"
    rf"|[A-ZÁÉÍÓÚÑ][\w .]{{1,30}}( \({YEAR}\w?\)[.,:]|[.,] .*, {YEAR}(, pp?\. ?[\d –-]+)?\.?$))"
)
LOCATOR = re.compile(rf"{YEAR}|https?://|www\.|doi|ISBN")
LONGEST_ENTRY, SHORT_LINE = 70, 20  # words


def _is_citation(paragraph: str) -> bool:
    """Unlike prose with a date in it, an entry is mostly names and figures, or is cut into short fields."""
    words = paragraph.split()
    fields = sum(not word[0].islower() or word[-1] in ".,:" for word in words)
    return len(words) < SHORT_LINE or (bool(LOCATOR.search(paragraph)) and fields > 0.3 * len(words))


def _references(paragraphs: Sequence[Paragraph]) -> Iterator[int]:
    """The list ends where prose starts again, as its title may also stand in a table of contents."""
    is_inside = False
    for number, paragraph in enumerate(paragraphs, 1):
        is_short = paragraph.text.count(" ") < LONGEST_ENTRY
        is_title = is_short and bool(BIBLIOGRAPHY.fullmatch(identity(paragraph.text)))
        is_inside = is_title or (is_inside and paragraph.kind != "heading" and _is_citation(paragraph.text))
        if is_inside or (is_short and ENTRY.match(paragraph.text)):
            yield number


def _within(text: Text, runs: Array) -> list[PlacedSentence]:
    marks = text.by_sentence(verbatim.covered(text.words, runs))
    return [own for own, found in zip(text.sentences, marks) if len(found) and found.mean() >= MOSTLY]


def _runs_of(texts: Sequence[Text]) -> Array:
    """Each text's runs, once for each text that has them."""
    return np.concatenate([np.empty(0, np.uint64), *(np.unique(verbatim.runs(text.words)) for text in texts)])


def _mark(sentences: Sequence[PlacedSentence], reason: str) -> None:
    for sentence in sentences:
        sentence.aside = sentence.aside or reason


def set_aside(documents: Sequence[Text], sources: Sequence[Text], templates: Sequence[Text]) -> None:
    given, lines = _runs_of(templates), {identity(own.text) for text in templates for own in text.sentences}
    runs, counts = np.unique(_runs_of(documents), return_counts=True)
    common = runs[counts >= max(FEWEST_SHARING, len(documents) // 2 + 1)]
    common = np.setdiff1d(common, _runs_of(sources))  # what a whole class took from a reading is still taken
    for text in documents:
        _mark(_within(text, given) + [own for own in text.sentences if identity(own.text) in lines], "template")
        references = set(_references(text.document.paragraphs))
        _mark([own for own in text.sentences if own.paragraph in references], "bibliography")
        shared = [own for own in _within(text, common) if not own.aside]
        is_the_work = sum(len(own.words) for own in shared) > max(LONG_HEADER, MOST_SHARED * len(text.words))
        _mark([own for own in shared if own.is_label or not is_the_work], "common")
