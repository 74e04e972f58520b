"""Text files as rows: CSV, TSV and their relatives, and JSON."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any, NamedTuple

from parmex_metrics import ParmexError

from ..text import encoding_of
from .columns import listed
from .headers import MAX_COLUMNS, Header, find_header, known_names
from .table import Opener, Rows, Table

DELIMITERS = "\t;,|"
SAMPLE_BYTES = 1_000_000
MAX_LINE_CHARACTERS = 1_000_000
MAX_JSON_BYTES = 200_000_000


class _Delimiting(NamedTuple):
    header: Header
    delimiter: str


def _encoding_sample(file: IO[bytes]) -> bytes:
    """Plain ASCII says nothing of the encoding, so this is the first stretch that holds anything else."""
    while True:
        stretch = file.read(SAMPLE_BYTES) + file.readline(SAMPLE_BYTES)
        if not stretch or not stretch.isascii() or b"\0" in stretch:
            return stretch


class TextFile:
    def __init__(self, opener: Opener, name: str) -> None:
        self.opener = opener
        self.name = name
        with opener() as file:
            self.encoding = encoding_of(_encoding_sample(file), name)
        with io.TextIOWrapper(opener(), self.encoding, errors="replace") as text:
            self.start = text.read(MAX_LINE_CHARACTERS).lstrip("\ufeff \t\r\n")

    def lines(self, longest: int = MAX_LINE_CHARACTERS) -> Iterator[str]:
        number = 0
        with io.TextIOWrapper(self.opener(), self.encoding, newline="") as file:
            try:
                while line := file.readline(longest + 1):
                    number += 1
                    if len(line) > longest:
                        raise ParmexError(f"{self.name}, line {number}: over the limit of {longest:,} characters.")
                    yield line.lstrip("\ufeff").rstrip("\x1a")
            except UnicodeError:
                raise ParmexError(f"{self.name} changes its encoding after line {number}. Save it as UTF-8.") from None


def _standard(table: Table, lines: Iterable[str], start: int, **dialect: Any) -> Rows:
    reader = csv.reader(lines, **dialect)
    number = start + 1
    try:
        for row in reader:
            yield number, row
            number = start + reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is too long, or a quote never closes" if "limit" in str(error) else "a quote is out of place"
        raise table.fault(number, f"{cause} ({error}).") from error


def _unquoted(cell: str) -> str:
    if re.fullmatch(r'\s*"([^"]|"")*"\s*', cell):
        return cell.strip()[1:-1].replace('""', '"')
    return cell


def _by_line(lines: Iterable[str], start: int, delimiter: str) -> Rows:
    """For files whose writer knew nothing of quoting: a quote counts only around a whole cell."""
    for number, line in enumerate(lines, start + 1):
        cells = line.rstrip("\r\n").split(delimiter)
        yield number, [_unquoted(cell) if '"' in cell else cell for cell in cells]


def _fits(table: Table, rows: Rows, width: int) -> bool:
    """Whether all rows parse, and are as wide as the header. This quick pass also finds a file past the row limit."""
    filled_rows = (row for _, row in rows if "".join(row).strip())
    try:
        for count, row in enumerate(filled_rows):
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
        lines = islice(text.lines(), start, None)
        return _by_line(lines, start, delimiter)

    candidates = []
    for delimiter in DELIMITERS:
        header = find_header(by_line(delimiter), table)
        candidates.append(_Delimiting(header, delimiter))
    if '"' in text.start:
        for place, delimiter in enumerate(DELIMITERS):
            with suppress(ParmexError):
                header = find_header(standard(delimiter), table)
                candidates.insert(place, _Delimiting(header, delimiter))  # the earlier wins a tie
    header, delimiter = max(candidates, key=lambda candidate: candidate.header.evidence)

    start = max(header.number - 1, 0)
    width = len(header.names)
    is_standard = _fits(table, standard(delimiter, start, strict=True), width)
    if not is_standard and _fits(table, by_line(delimiter, start), width):
        table.notes.append(f"{table.name} has quotes that do not pair up, so each line was read as one row.")
        return header, by_line(delimiter, start)
    rows = standard(delimiter, start, strict=True)
    if delimiter == "\t":
        rows = _noting_joined_lines(table, rows)
    return header, rows


def _parsed(source: str, where: str) -> Any:
    try:
        return json.loads(source)
    except (ValueError, RecursionError) as error:
        raise ParmexError(f"{where} is not valid JSON ({error}).") from None


def _records_under_data(rows: list[Any], names: Any) -> list[Any]:
    """In pandas' "split" shape each row is a list, and the names stand apart."""
    if not isinstance(names, list):
        return rows
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return rows
    keys = [str(name) for name in names]
    return [dict(zip(keys, row)) for row in rows]


def _records_of_lists(table: Table, columns: dict[str, list[Any]]) -> list[Any]:
    lengths = {len(cells) for cells in columns.values()}
    if len(lengths) > 1:
        raise ParmexError(f"{table.name}: the lists under {listed(list(columns))} differ in length.")
    rows = zip(*columns.values())
    return [dict(zip(columns, row)) for row in rows]


def _by_index(table: Table, document: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """An object of objects has the columns' names either inside or outside. This puts them inside."""
    inner_keys: dict[str, None] = {}
    for inner in document.values():
        inner_keys |= dict.fromkeys(inner)
    if known_names(list(document), table.chosen) < known_names(list(inner_keys), table.chosen):
        return document
    records = {}
    for index in inner_keys:
        records[index] = {name: cells.get(index) for name, cells in document.items()}
    return records


def _records_of_objects(table: Table, document: dict[str, dict[str, Any]]) -> list[Any]:
    records = _by_index(table, document)
    counted = [str(index) for index in range(len(records))]
    if list(records) in (counted, sorted(counted)):  # sort_keys puts 10 before 2
        return [records[index] for index in counted]
    return [{"": index} | record for index, record in records.items()]


def _records(table: Table, document: Any) -> list[Any]:
    """Of a list, or of any of the shapes that pandas writes."""
    if isinstance(document, list):
        return document
    if isinstance(document.get("data"), list):
        return _records_under_data(document["data"], document.get("columns"))
    value_types = {type(value) for value in document.values()}
    if value_types == {list}:
        return _records_of_lists(table, document)
    if value_types == {dict}:
        return _records_of_objects(table, document)
    return [document]


def _document_records(table: Table, text: TextFile, size: int) -> list[Any]:
    if size > MAX_JSON_BYTES:
        raise ParmexError(f"{table.name} is over the limit of {MAX_JSON_BYTES // 10**6} MB. Use JSON lines.")
    document = _parsed("".join(text.lines(MAX_JSON_BYTES)), table.name)
    return _records(table, document)


def json_rows(table: Table, text: TextFile, size: int) -> tuple[Header, Rows]:
    """A row for each record of a document, or for each JSON line. A bare value is a label."""
    is_json_lines = bool(re.match(r"\{.*\}\s*\n\s*\{", text.start))
    document: list[Any] = []
    if not is_json_lines:
        document = _document_records(table, text, size)
        table.unit = "item"
    bare_role = "text" if table.holds_texts else "label"

    def items() -> Iterator[tuple[int, Any]]:
        if not is_json_lines:
            return enumerate(document, 1)
        return ((number, line) for number, line in enumerate(text.lines(), 1) if line.strip())

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, item in items():
            record = _parsed(item, f"{table.name}, line {number}") if is_json_lines else item
            if isinstance(record, list):
                raise table.fault(number, "it is a list. Give an object, whose keys name the columns.")
            if not isinstance(record, dict):
                record = {bare_role: record}
            yield number, record

    def rows(keys: Iterable[str]) -> Rows:
        for number, record in records():
            yield number, [record.get(key) for key in keys]

    if table.row_limit:
        most_rows = table.row_limit[0]
        count = sum(1 for _ in islice(items(), most_rows + 1))
        table.check_rows(count)
    keys: dict[str, None] = {}
    for _, record in records():
        keys |= dict.fromkeys(record)
        if len(keys) > MAX_COLUMNS:
            raise ParmexError(f"{table.name} is over the limit of {MAX_COLUMNS:,} different keys.")
    return Header((0,), list(keys)), rows(keys)
