"""The report's pages, in Spanish and English. They have no script, and ask nothing of a network."""

import json
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from parmex_files.documents import as_ranges
from parmex_metrics import __version__
from parmex_metrics.support import escaping

from .findings import Finding, by_student, percent, sharing_groups
from .passages import Passage
from .places import described
from .showing import rows_of, side_by_side
from .texts import Text

ASSETS = Path(__file__).parents[2] / "data" / "report"
ENDINGS = {"es": ".html", "en": ".en.html"}
OPENING_WORDS = 8  # enough to search a file for


def _stems(findings: Sequence[Finding], role: str) -> dict[Text, str]:
    """Pages are numbered, as a user's file name need not be safe, or distinct, on another disk.

    They go by name and not by rank, so that a page keeps its address when a match is dismissed.
    """
    texts = sorted((finding.text for finding in findings if finding.is_checked), key=lambda text: text.name)
    return {text: f"{role}-{number}" for number, text in enumerate(texts, 1)}


def _title(text: Text) -> str:
    return escaping.terminal(text.name if text.is_source else text.student.name)


def _file_name(text: Text) -> str:
    return escaping.terminal(text.name.rstrip("/").rpartition("/")[2])


def whose_file(text: Text) -> str:
    is_from_a_platform = text.student.grouping in ("Moodle", "Canvas")
    if not is_from_a_platform:
        return escaping.terminal(text.name)
    return _title(text) if text.name.endswith("/") else f"{_title(text)}, {_file_name(text)}"


def _opening(passage: Passage) -> str:
    return " ".join(passage.document.sentences[passage.sentences[0]].text.split()[:OPENING_WORDS])


def _environment(**shared: Any) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"percent": percent, "ranges": as_ranges, "places": described, "opening": _opening}
    environment.filters |= {"name": _title, "file": _file_name, "whose": whose_file}
    environment.globals |= {"endings": ENDINGS, "version": __version__, "side_by_side": side_by_side, **shared}
    return environment


def _taken_from(findings: Sequence[Finding]) -> dict[Text, list[Passage]]:
    passages = defaultdict(list)
    for finding in findings:
        for passage in finding.passages + finding.reviews + finding.passages_aside:
            if passage.source.is_source:
                passages[passage.source].append(passage)
    return passages


def write(root: Path, findings: Sequence[Finding], sources: Sequence[Finding], detector: str) -> None:
    taken_from = _taken_from(findings)
    stems = _stems(findings, "document")
    stems |= {text: stem for text, stem in _stems(sources, "source").items() if text in taken_from}
    environment = _environment(stems=stems, detector=detector)
    texts = json.loads((ASSETS / "texts.json").read_bytes())

    def page(template: str, stem: str, **content: Any) -> None:
        for language, ending in ENDINGS.items():
            html = environment.get_template(template).render(content, t=texts[language], language=language, stem=stem)
            (root / f"{stem}{ending}").write_bytes(html.encode(errors="replace"))

    shutil.copyfile(ASSETS / "style.css", root / "style.css")
    ranking = by_student(finding for finding in findings if finding.is_checked)
    reviews: dict[str, Passage] = {}  # each from one side
    for finding in findings:
        reviews |= {passage.id: passage for passage in finding.reviews if passage.id not in reviews}
    content = {"ranking": ranking, "students": by_student(findings), "groups": sharing_groups(findings)}
    page("index.html", "index", findings=findings, sources=sources, reviews=reviews, **content)
    if reviews:
        page("review.html", "review", reviews=reviews)

    in_order = [finding for its_findings in ranking.values() for finding in its_findings]
    order = [None, *(finding.text for finding in in_order), None]
    for finding, before, after in zip(in_order, order, order[2:]):
        rows = list(rows_of(finding.text, finding.passages + finding.reviews + finding.passages_aside))
        page("document.html", stems[finding.text], finding=finding, rows=rows, before=before, after=after)
    for source in sources:
        if source.text in taken_from:
            rows = list(rows_of(source.text, taken_from[source.text]))
            page("document.html", stems[source.text], finding=source, rows=rows, before=None, after=None)
