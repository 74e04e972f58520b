"""Checking documents against their sources and each other."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from parmex_metrics import ParmexError
from parmex_metrics.support import files

from ...loading import Model, load
from .asides import set_aside
from .matches import as_matches
from .matching import find_passages
from .reading import read_texts
from .result import Check, Reused, result_of
from .students import GROUPINGS, students_of
from .texts import Text

Paths = files.StrPath | Sequence[files.StrPath]


class _GivenTexts(NamedTuple):
    documents: list[Text]
    sources: list[Text]
    templates: list[Text]


def _paths(given: Paths | None) -> list[Path]:
    if isinstance(given, (str, os.PathLike)):
        given = [given]
    paths = [Path(path) for path in given or []]
    missing = [path for path in paths if not path.exists()]
    if missing:
        raise ParmexError(f"There is no file or folder {missing[0]}.")
    return paths


def _word_count(texts: Sequence[Text]) -> int:
    return sum(len(text.words) for text in texts)


def _read(
    document_paths: list[Path],
    source_paths: list[Path],
    template_paths: list[Path],
    out: files.StrPath | None,
) -> _GivenTexts:
    """A file or folder that was given in its own right is left out of any folder that holds it."""
    given = [path.resolve() for path in [*document_paths, *source_paths, *template_paths]]
    if out is not None:
        given.append(Path(out).resolve())
    for path in given:
        if given.count(path) > 1:
            raise ParmexError(f"{path} is given twice. Documents are compared with each other without --sources.")

    # A template may be a single short question.
    templates = read_texts(template_paths, is_source=True, left_out=given, fewest=1)
    for template in templates:
        if template.problem:
            raise ParmexError(f"The template {template.name} cannot be read: {template.problem}.")
    documents = read_texts(document_paths, is_source=False, left_out=given, words_so_far=_word_count(templates))
    sources = read_texts(source_paths, is_source=True, left_out=given, words_so_far=_word_count(templates + documents))
    return _GivenTexts(documents, sources, templates)


def reuse(
    documents: Paths,
    sources: Paths | None = None,
    *,
    template: Paths | None = None,
    out: files.StrPath | None = None,
    model: Model = "rewrite",
    fast: bool = False,
    device: str | None = None,
    positive_label: str | None = None,
    backend: str | None = None,
    students: str = "auto",
) -> Reused:
    """Find the passages that each document copies or paraphrases from the sources or from another student.

    Args:
        documents: A folder, a zip or a file, or several of those. Word, PDF, ODT, RTF, PowerPoint, HTML, Markdown
            and text are read, and pictures of pages where OCR is installed.
        sources: The same, for what the documents may have been taken from.
        template: The text that every document was given, such as the assignment. It is set aside.
        out: A folder for the report: `index.html` and its pages, and a CSV file of each table.
        model: Whatever `load` takes.
        fast: It changes nothing: this job never runs the inference model of rewrite or meaning.
        device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.
        positive_label: A pair classifier's class for paraphrases, where its labels do not say.
        backend: onnx or torch, for frozen models. By default, the shipped ones run in ONNX Runtime on a CPU.
        students: Which files are one student's, and so never matched with each other. "auto" goes by their names and
            folders. With "files" each file is a student, and with "folders" each folder.

    Returns:
        The documents by their share of reused words, and the passages. A file that cannot be read is listed as not
        checked, with its cause.

    Raises:
        ParmexError: A path is missing or empty, the template cannot be read, the files together are over a limit,
            `out` holds other files, or the model is missing.
    """
    document_paths = _paths(documents)
    source_paths = _paths(sources)
    template_paths = _paths(template)
    if not document_paths:
        raise ParmexError("Give one or more documents to check.")
    if students not in GROUPINGS:
        raise ParmexError(f"Students are told apart by {', '.join(GROUPINGS)}, and not by {students}.")
    if out is not None:
        files.check_folder(out)
    system = load(model, device=device, positive_label=positive_label, backend=backend)
    if system.has_fast_twin:
        system = system.fast()

    texts = _read(document_paths, source_paths, template_paths, out)
    for text, student in zip(texts.documents, students_of([text.name for text in texts.documents], students)):
        text.student = student
    readable_documents = [text for text in texts.documents if not text.problem]
    readable_sources = [text for text in texts.sources if not text.problem]
    set_aside(readable_documents, readable_sources, texts.templates)
    passages = as_matches(find_passages(system, readable_documents, readable_sources))

    paths = [path.absolute() for path in [*document_paths, *source_paths, *template_paths]]
    reused = result_of(Check(texts.documents, texts.sources, passages, system.name, paths))
    if out is not None:
        reused.write(out)
    return reused
