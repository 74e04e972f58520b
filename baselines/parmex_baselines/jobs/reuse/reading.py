"""From the paths that a user gives to texts, each with a name that tells it from the others."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from parmex_files.documents import File, UnreadableError, gathered, is_collection, printable_name
from parmex_metrics import ParmexError

from ...progress import tracked
from .texts import FEWEST_WORDS, Text, text_of

MAX_WORDS_IN_ALL = 5_000_000
REPORT_PAGE = re.compile(rb"<footer>parmex \S+ \xc2\xb7 Detector: ")
REPORT_FILE = re.compile(
    r"(index|review|document-\d+|source-\d+)(\.en)?\.html|style\.css|(summary|passages|reviews|dismissed|sources)\.csv"
)


def _distinct_names(paths: Sequence[Path]) -> list[str]:
    """For each, the shortest end of its path that no other has."""
    all_parts = [Path(posixpath.normpath(path.absolute().as_posix())).parts for path in paths]
    endings = Counter(parts[start:] for parts in all_parts for start in range(len(parts)))
    names = []
    for parts in all_parts:
        start = len(parts) - 1
        while start > 1 and endings[parts[start:]] > 1:
            start -= 1
        names.append("/".join(printable_name(Path(part)) for part in parts[start:]))
    return names


def _text(file: File, name: str, is_source: bool, fewest: int) -> Text:
    """An earlier report quotes every student, and would put them all at 100%."""
    try:
        if name.endswith(".html") and REPORT_PAGE.search(file.content()):
            raise UnreadableError("report")
    except UnreadableError as error:
        return Text(name, is_source, problem=error.with_traceback(None))
    return text_of(file, name, is_source, fewest)


def _reports_as_one(texts: list[Text]) -> Iterator[Text]:
    reports = {}
    for text in texts:
        folder, name = posixpath.split(text.name)
        if name == "index.html" and text.problem and text.problem.cause == "report":
            reports[folder] = text
    for text in texts:
        folder, name = posixpath.split(text.name)
        is_part_of_one = folder in reports and text.problem and REPORT_FILE.fullmatch(name)
        if not is_part_of_one or text is reports[folder]:
            yield text


def read_texts(
    paths: Sequence[Path],
    is_source: bool,
    left_out: Collection[Path],
    words_so_far: int = 0,
    fewest: int = FEWEST_WORDS,
) -> list[Text]:
    texts: list[Text] = []
    name_counts: Counter[str] = Counter()
    for path, path_name in zip(paths, _distinct_names(paths)):
        count_before = len(texts)
        prefix = f"{path_name}/" if len(paths) > 1 else ""
        for file in tracked(gathered(path, left_out), "reading"):
            name = prefix + file.name if is_collection(path) else path_name
            name_counts[name] += 1
            if name_counts[name] > 1:
                name = f"{name} ({name_counts[name]})"
            text = _text(file, name, is_source, fewest)
            texts.append(text)
            words_so_far += len(text.words)
            if words_so_far > MAX_WORDS_IN_ALL:
                raise ParmexError(f"The files are over the limit of {MAX_WORDS_IN_ALL:,} words. Check them in parts.")
        if len(texts) == count_before:
            if len(paths) == 1:
                raise ParmexError(f"{path} holds no file to read.")
            texts.append(Text(prefix, is_source, problem=UnreadableError("empty folder")))
    return list(_reports_as_one(texts))
