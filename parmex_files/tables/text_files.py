"""Text files as rows: CSV, TSV and their relatives, and JSON."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from parmex_metrics import ParmexError

from ..text import encoding_of
from .columns import listed
from .headers import MAX_COLUMNS, Header, find_header, known_names
from .table import Opener, Rows, Table

DELIMITERS = "\t;,|"
SAMPLE_BYTES = 1_000_000
MAX_LINE_CHARACTERS = 1_000_000
MAX_JSON_BYTES = 200_000_000


class TextFile:
    def __init__(self, opener: Opener, name: str) -> None:
        self.opener, self.name = opener, name
        with opener() as file:  # a stretch of plain ASCII says nothing of the encoding
            stretches = iter(lambda: file.read(SAMPLE_BYTES) + file.readline(SAMPLE_BYTES), b"")
            self.encoding = encoding_of(next((s for s in stretches if not s.isascii() or b"\0" in s), b""), name)
        with io.TextIOWrapper(opener(), self.encoding, errors="replace") as text:
            self.start = text.read(MAX_LINE_CHARACTERS).lstrip("\ufeff \t\r\n")

    def lines(self, longest: int = MAX_LINE_CHARACTERS) -> Iterator[str]:
        number = 0
        with io.TextIOWrapper(self.opener(), self.encoding, newline="") as file:
            try:
                for number, line in enumerate(iter(partial(file.readline, longest + 1), ""), 1):
                    if len(line) > longest:
                        raise ParmexError(f"{self.name}, line {number}: over the limit of {longest:,} characters.")
                    yield line.lstrip("\ufeff").rstrip("\x1a")
            except UnicodeError:
                raise ParmexError(f"{self.name} changes its encoding after line {number}. Save it as UTF-8.") from None


def _standard(table: Table, lines: Iterable[str], start: int, **dialect: Any) -> Rows:
    reader, number = csv.reader(lines, **dialect), start + 1
    try:
        for row in reader:
            yield number, row
            number = start + reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is too long, or a quote never closes" if "limit" in str(error) else "a quote is out of place"
        raise table.fault(number, f"{cause} ({error}).") from error


def _by_line(lines: Iterable[str], start: int, delimiter: str) -> Rows:
    """For files whose writer knew nothing of quoting: a quote counts only around a whole cell."""

    def unquoted(cell: str) -> str:
        return cell.strip()[1:-1].replace('""', '"') if re.fullmatch(r'\s*"([^"]|"")*"\s*', cell) else cell

    for number, line in enumerate(lines, start + 1):
        yield number, [unquoted(cell) if '"' in cell else cell for cell in line.rstrip("\r\n").split(delimiter)]


def _fits(table: Table, rows: Rows, width: int) -> bool:
    """Whether all rows parse, and are as wide as the header. This quick pass also finds a file past the row limit."""
    try:
        for count, row in enumerate(row for _, row in rows if "".join(row).strip()):
            table.check_rows(count)
            if len(row) != width:
                return False
    except ParmexError as error:
        if not isinstance(error.__cause__, csv.Error):
            raise
        return False
    return True


def _noting_joined_lines(table: Table, rows: Rows) -> Rows:
    """Between two stray quotes, several lines of a TSV file happen to be one well-formed row."""
    for number, row in rows:
        yield number, row
        if any("\t" in cell and "\n" in cell for cell in row):
            table.notes.append(f"{table.name}, line {number}: a quoted cell holds tabs and line breaks.")
            yield from rows


def delimited_rows(table: Table, text: TextFile) -> tuple[Header, Rows]:
    """As the standard says, unless the file breaks it and each of its lines is a whole row."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))

    def standard(delimiter: str, start: int = 0, strict: bool = False) -> Rows:
        spaced = delimiter != "\t" and f'{delimiter} "' in text.start
        lines = islice(text.lines(), start, None)
        return _standard(table, lines, start, delimiter=delimiter, strict=strict, skipinitialspace=spaced)

    def by_line(delimiter: str, start: int = 0) -> Rows:
        return _by_line(islice(text.lines(), start, None), start, delimiter)

    found = [(find_header(by_line(delimiter), table), delimiter) for delimiter in DELIMITERS]
    for place, delimiter in enumerate(DELIMITERS if '"' in text.start else ""):
        with suppress(ParmexError):
            found.insert(place, (find_header(standard(delimiter), table), delimiter))
    header, delimiter = max(found, key=lambda candidate: candidate[0].evidence)
    start, width = max(header.number - 1, 0), len(header.names)
    if not _fits(table, standard(delimiter, start, True), width) and _fits(table, by_line(delimiter, start), width):
        table.notes.append(f"{table.name} has quotes that do not pair up, so each line was read as one row.")
        return header, by_line(delimiter, start)
    rows = standard(delimiter, start, True)
    return header, _noting_joined_lines(table, rows) if delimiter == "\t" else rows


def _parsed(source: str, where: str) -> Any:
    try:
        return json.loads(source)
    except (ValueError, RecursionError) as error:
        raise ParmexError(f"{where} is not valid JSON ({error}).") from None


def _records(table: Table, document: Any) -> list[Any]:
    """Of a list, or of any of the shapes that pandas writes."""
    if isinstance(document, list):
        return document
    if isinstance(rows := document.get("data"), list):
        names = document.get("columns")
        is_split = isinstance(names, list) and all(isinstance(row, list) and len(row) == len(names) for row in rows)
        return [dict(zip(map(str, names), row)) for row in rows] if is_split else rows
    kinds = set(map(type, document.values()))
    if kinds == {list}:
        if len(set(map(len, document.values()))) > 1:
            raise ParmexError(f"{table.name}: the lists under {listed(list(document))} differ in length.")
        return [dict(zip(document, row)) for row in zip(*document.values())]
    if kinds != {dict}:
        return [document]
    inner = dict.fromkeys(key for values in document.values() for key in values)
    if known_names(list(document), table.chosen) >= known_names(list(inner), table.chosen):
        document = {index: {name: cells.get(index) for name, cells in document.items()} for index in inner}
    counted = list(map(str, range(len(document))))
    if list(document) in (counted, sorted(counted)):  # sort_keys puts 10 before 2
        return [document[index] for index in counted]
    return [{"": index} | record for index, record in document.items()]


def json_rows(table: Table, text: TextFile, size: int) -> tuple[Header, Rows]:
    """A row for each record of a document, or for each JSON line. A bare value is a label."""
    document = None
    if not re.match(r"\{.*\}\s*\n\s*\{", text.start):
        if size > MAX_JSON_BYTES:
            raise ParmexError(f"{table.name} is over the limit of {MAX_JSON_BYTES // 10**6} MB. Use JSON lines.")
        table.unit, document = "item", _records(table, _parsed("".join(text.lines(MAX_JSON_BYTES)), table.name))

    def items() -> Iterator[tuple[int, Any]]:
        return (
            enumerate(document, 1) if document is not None else (i for i in enumerate(text.lines(), 1) if i[1].strip())
        )

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, item in items():
            record = _parsed(item, f"{table.name}, line {number}") if document is None else item
            if isinstance(record, list):
                raise table.fault(number, "it is a list. Give an object, whose keys name the columns.")
            yield number, record if isinstance(record, dict) else {"text" if table.holds_texts else "label": record}

    if table.row_limit:
        table.check_rows(sum(1 for _ in islice(items(), table.row_limit[0] + 1)))
    keys: dict[str, None] = {}
    for _, record in records():
        keys |= dict.fromkeys(record)
        if len(keys) > MAX_COLUMNS:
            raise ParmexError(f"{table.name} is over the limit of {MAX_COLUMNS:,} different keys.")
    return Header((0,), list(keys)), ((number, [record.get(key) for key in keys]) for number, record in records())
