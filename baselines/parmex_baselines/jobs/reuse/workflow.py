"""Checking documents against their sources and each other."""

import os
from collections.abc import Sequence
from pathlib import Path

from parmex_metrics import ParmexError
from parmex_metrics.support import extras, files

from ...loading import Model, load
from . import pages
from .asides import set_aside
from .findings import Finding, ranked
from .matching import find_passages
from .result import Reused, tabulated, write_tables
from .texts import Text, read_texts

Paths = files.StrPath | Sequence[files.StrPath]


def _paths(given: Paths | None) -> list[Path]:
    paths = [Path(path) for path in ([given] if isinstance(given, (str, os.PathLike)) else given or [])]
    if missing := [path for path in paths if not path.exists()]:
        raise ParmexError(f"There is no file or folder {missing[0]}.")
    return paths


def _read(documents: list[Path], sources: list[Path], templates: list[Path], out: list[Path]) -> list[list[Text]]:
    """A file or folder that was given in its own right is left out of any folder that holds it."""
    given = [path.resolve() for path in [*documents, *sources, *templates, *out]]
    if twice := [path for path in given if given.count(path) > 1]:
        raise ParmexError(f"{twice[0]} is given twice. Documents are compared with each other without --sources.")
    assignments = read_texts(templates, True, given, fewest=1)  # one may be a single short question
    if unread := [text for text in assignments if text.problem]:
        raise ParmexError(f"The template {unread[0].name} cannot be read: {unread[0].problem}.")
    groups = [assignments]
    for paths, is_source in ((documents, False), (sources, True)):
        groups.append(read_texts(paths, is_source, given, sum(len(text.words) for own in groups for text in own)))
    return groups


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
) -> Reused:
    """Find the passages that each document copies or paraphrases from the sources or from another document.

    Args:
        documents: A folder, a zip or a file, or several of those. Word, PDF, ODT, HTML, Markdown and text are read.
        sources: The same, for what the documents may have been taken from.
        template: The text that every document was given, such as the assignment. It is set aside.
        out: A folder for the report: `index.html` and its pages, `summary.csv` and `passages.csv`.
        model: Whatever `load` takes.
        fast: For rewrite and meaning: leave the inference model out.
        device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.
        positive_label: A pair classifier's class for paraphrases, where its labels do not say.

    Returns:
        The documents by their share of reused words, and the passages. A file that cannot be read is listed as not
        checked, with its cause.

    Raises:
        ParmexError: A path is missing or empty, the template cannot be read, the files together are over a limit,
            `out` holds other files, or the model or the extra `documents` is missing.
    """
    extras.require("Reading documents", "documents")
    given = _paths(documents), _paths(sources), _paths(template)
    if not given[0]:
        raise ParmexError("Give one or more documents to check.")
    if out is not None:
        files.check_folder(out)
    system = load(model, device=device, positive_label=positive_label, fast=fast)
    templates, own, others = _read(*given, [] if out is None else [Path(out)])
    readable = [[text for text in group if not text.problem] for group in (own, others)]
    set_aside(readable[0], readable[1], templates)
    passages = find_passages(system, *readable) if readable[0] and sum(map(len, readable)) > 1 else []
    findings = ranked(own, others, passages), [Finding(text, []) for text in others]
    found = tabulated(*findings)
    if out is not None:
        with files.atomic_folder(out) as root:
            write_tables(found, root)
            pages.write(root, *findings, system.name + " --fast" * fast)
    return found
