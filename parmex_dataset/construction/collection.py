"""Reading a folder of originals, rewrites and alignments, and finding every fault in one pass."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from parmex_files.text import MAX_SENTENCE_CHARACTERS, composed_name, document_bytes, numbered_lines, visible_entries
from parmex_metrics import ParmexError
from parmex_metrics.core import LEVELS, MAX_TOPICS

from .sentences import RewrittenDocument, Topic

ALIGNMENT_SUFFIXES = (".align", ".align.txt")  # Notepad adds the second ending unasked
LAYOUT = "Each topic is a folder with original.txt, low/*.txt and, optionally, high/*.txt with a .align file for each."


@dataclass
class Collection:
    topics: list[Topic] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


class WrittenLink(NamedTuple):
    file_line: int
    original_line: int
    rewrite_line: int


def read_links(data: bytes, name: str) -> Iterator[WrittenLink]:
    """Each link as (line of this file, original's number, rewrite's number). `-` or nothing means no link."""
    for number, line in numbered_lines(data, name):
        match = re.fullmatch(r"(\d{1,9}) ?:((?:[ ,;]*\d{1,9}\b)*)[ ,;]*[-–—]?", line)
        if not match:
            raise ParmexError(f"{name}, line {number}: expected something like '3: 4, 5', and found {line[:40]!r}.")
        for target in re.findall(r"\d+", match[2]):
            yield WrittenLink(number, int(match[1]), int(target))


def _only(entries: list[Path], *names: str) -> Path | None:
    matches = [path for path in entries if composed_name(path).lower() in names]
    if len(matches) > 1:
        raise ParmexError(f"{matches[0]} and {matches[1].name} stand for the same thing. Keep one.")
    return matches[0] if matches else None


def _lines(path: Path) -> list[str]:
    lines = list(numbered_lines(document_bytes(path), str(path)))
    if not lines:
        raise ParmexError(f"{path} is empty.")
    for number, line in lines:
        if len(line) > MAX_SENTENCE_CHARACTERS:
            raise ParmexError(f"{path}, line {number}: over the limit of {MAX_SENTENCE_CHARACTERS:,} characters.")
    return [line for _, line in lines]


def _check_ranges(
    links: list[WrittenLink], alignment: Path, rewrite: Path, original_size: int, rewrite_size: int
) -> None:
    faults = []
    for link in links:
        sides = [("the original", link.original_line, original_size), (rewrite.name, link.rewrite_line, rewrite_size)]
        for side, line, size in sides:
            if not 1 <= line <= size:
                faults.append(
                    f"{alignment}, line {link.file_line}: {side} has no line {line}. Its lines count from 1 to {size}."
                )
    if faults:
        raise ParmexError("\n".join(dict.fromkeys(faults)))


def _rewrite(path: Path, level: str, original: list[str], siblings: list[Path]) -> RewrittenDocument:
    lines = _lines(path)
    if level == "low":
        if len(lines) != len(original):
            raise ParmexError(
                f"{path} has {len(lines)} lines and its original has {len(original)}. "
                "A low-level rewrite keeps the lines one for one."
            )
        return RewrittenDocument(str(path), level, lines, [(line, line) for line in range(len(lines))])
    stem = composed_name(path).lower().removesuffix(".txt")
    alignment = _only(siblings, *(stem + suffix for suffix in ALIGNMENT_SUFFIXES))
    if alignment is None:
        raise ParmexError(f"{path} has no alignment. Write {path.stem}.align beside it, with lines like '3: 4, 5'.")
    links = list(read_links(document_bytes(alignment), str(alignment)))
    if not links:
        raise ParmexError(f"{alignment} has no link, so every pair of its rewrite would count as a negative.")
    _check_ranges(links, alignment, path, len(original), len(lines))
    links_from_zero = [(link.original_line - 1, link.rewrite_line - 1) for link in links]
    return RewrittenDocument(str(path), level, lines, links_from_zero)


def _read_topic(folder: Path, collection: Collection) -> None:
    entries = visible_entries(folder)
    source = _only(entries, "original.txt")
    if source is None:
        raise ParmexError(f"{folder} has no original.txt.")
    original = _lines(source)
    folders = {}
    for level in LEVELS:
        entry = _only(entries, level)
        if entry and entry.is_dir():
            folders[level] = entry
    collection.ignored += [str(path) for path in entries if path != source and path not in folders.values()]
    rewrites = []
    faults_before = len(collection.faults)
    for level, level_folder in folders.items():
        siblings = visible_entries(level_folder)
        alignments = [path for path in siblings if path.name.lower().endswith(ALIGNMENT_SUFFIXES)]
        for path in siblings:
            if path in alignments:
                continue
            if path.suffix.lower() != ".txt":
                collection.ignored.append(str(path))
                continue
            try:
                rewrites.append(_rewrite(path, level, original, alignments))
            except (ParmexError, OSError) as fault:
                collection.faults += str(fault).splitlines()
    if rewrites:
        collection.topics.append(Topic(composed_name(folder), original, rewrites))
    elif len(collection.faults) == faults_before:
        raise ParmexError(f"{folder} has no rewrite in low/ or high/.")


def read_collection(root: Path) -> Collection:
    if not root.is_dir():
        raise ParmexError(f"{root} is not a folder. {LAYOUT}")
    entries = visible_entries(root)
    if _only(entries, "original.txt"):
        raise ParmexError(f"{root} is a single topic: give the folder that holds it. {LAYOUT}")
    folders = [path for path in entries if path.is_dir()]
    if not 0 < len(folders) <= MAX_TOPICS:
        raise ParmexError(f"{root} has {len(folders):,} topic folders, and needs from 1 to {MAX_TOPICS:,}. {LAYOUT}")
    collection = Collection()
    for folder in folders:
        try:
            _read_topic(folder, collection)
        except (ParmexError, OSError) as fault:
            collection.faults.append(str(fault))
    return collection
