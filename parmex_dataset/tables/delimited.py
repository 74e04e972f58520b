"""Text files as rows: CSV, TSV and their relatives, and JSON."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import IO, Any

from parmex_metrics import ParmexError

from ..documents import encoding_of
from . import columns

Opener = Callable[[], IO[bytes]]
Rows = Iterator[tuple[int, list[Any]]]
DELIMITERS = "\t;,|"
HEAD_ROWS = 50
LINES_LOOKED_AHEAD = 10_000
HEAD_BYTES = 4_000_000
MAX_LINE_CHARACTERS = 1_000_000
MAX_JSON_BYTES = 200_000_000
MAX_COLUMNS = 10_000


class Text:
    def __init__(self, opener: Opener, name: str) -> None:
        self.opener, self.name = opener, name
        with opener() as file:
            head = file.read(HEAD_BYTES)
        end = len(head)
        while len(head) == HEAD_BYTES and end > 2 and head[end - 1] >= 0x80:  # not in the middle of a character
            end -= 2
        self.encoding = encoding_of(head[:end], name)
        self.start = head[:4096].decode(self.encoding, errors="ignore").lstrip("\ufeff \t\r\n")

    def open(self) -> IO[str]:
        return io.TextIOWrapper(self.opener(), self.encoding, newline="")

    def lines(self) -> Iterator[str]:
        number = 0
        with self.open() as file:
            try:
                while line := file.readline(MAX_LINE_CHARACTERS + 1):
                    number += 1
                    if len(line) > MAX_LINE_CHARACTERS:
                        limit = f"{MAX_LINE_CHARACTERS:,} characters for a line"
                        raise ParmexError(f"{self.name}, line {number}: over the limit of {limit}.")
                    yield line.lstrip("\ufeff").rstrip("\x1a")
            except UnicodeError:
                raise ParmexError(f"{self.name} changes its encoding after line {number}. Save it as UTF-8.") from None


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:50_000].rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True), [])


def _unquoted(cell: str) -> str:
    text = cell.strip()
    quoted = len(text) > 1 and text[0] == text[-1] == '"' and '"' not in text[1:-1].replace('""', "")
    return text[1:-1].replace('""', '"') if quoted else cell


def delimited_rows(text: Text, chosen: Mapping[str, str]) -> Rows:
    head = list(
        islice(((n, line) for n, line in enumerate(text.lines()) if line.strip(DELIMITERS + " \r\n")), HEAD_ROWS)
    )
    if not head:
        return

    def evidence(delimiter: str) -> tuple[int, int, int]:
        rows = [_split(line, delimiter) for _, line in head]
        names = max(columns.known_names(row, chosen) for row in rows)
        layout, votes = columns.headerless_layout(rows)
        numbered = any(choice.isdigit() for choice in chosen.values()) and min(map(len, rows)) > 1
        return names if names > 1 or not layout else 0, votes, numbered

    delimiter = max(DELIMITERS, key=evidence)
    names = [columns.known_names(_split(line, delimiter), chosen) for _, line in head]
    start, first = head[names.index(max(names)) if evidence(delimiter)[0] else 0]
    yield from ((n + 1, _split(line, delimiter)) for n, line in head if n < start)
    width, checked_to = first.count(delimiter), 0

    def regular(line: str) -> bool:
        return line.count(delimiter) == width or not line.strip()

    for number, line in islice(enumerate(text.lines(), 1), start, None):
        cells = line.rstrip("\r\n").split(delimiter)
        if not regular(line):
            break
        if '"' in line:
            unquoted = list(map(_unquoted, cells))
            stray = any(old == new and old.lstrip().startswith('"') for old, new in zip(cells, unquoted))
            # Where the lines keep the header's width, no quote hides a delimiter, so one that never closes is text.
            if stray and number > checked_to:
                checked_to = 2 * number + LINES_LOOKED_AHEAD
                if not all(map(regular, islice(text.lines(), number, checked_to + LINES_LOOKED_AHEAD))):
                    break
            cells = unquoted
        yield number, cells
    else:
        return
    start = number - 1
    lines = islice(text.lines(), start, None)
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
    try:
        for row in reader:
            yield number, row
            number = start + reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is too long, or a quote never closes" if "limit" in str(error) else "a quote is out of place"
        raise ParmexError(f"{text.name}, line {number}: {cause} ({error}).") from None


def _parsed(source: str, where: str) -> Any:
    try:
        return json.loads(source.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise ParmexError(f"{where} is not valid JSON ({error}).") from None


def json_rows(text: Text, size: int) -> Rows:
    """The header, then a row for each object of a JSON list or each JSON line. A bare value is a label."""
    document = None
    if text.start.startswith("[") or re.match(r"\{\s*\n", text.start):
        if size > MAX_JSON_BYTES:
            raise ParmexError(f"{text.name} is over the limit of {MAX_JSON_BYTES // 10**6} MB. Use JSON lines.")
        with text.open() as file:
            document = _parsed(file.read(), text.name)
        if not isinstance(document, list):
            raise ParmexError(f"{text.name} must hold a list of objects, or one object on each line.")

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        lines = ((n, _parsed(line, f"{text.name}, line {n}")) for n, line in enumerate(text.lines(), 1) if line.strip())
        for number, record in lines if document is None else enumerate(document, 1):
            yield number, record if isinstance(record, dict) else {"label": record}

    keys: dict[str, None] = {}
    for _, record in records():
        keys |= dict.fromkeys(record)
        if len(keys) > MAX_COLUMNS:
            raise ParmexError(f"{text.name} is over the limit of {MAX_COLUMNS:,} different keys.")
    yield 0, list(keys)
    yield from ((number, [record.get(key) for key in keys]) for number, record in records())
