"""The one reader of users' tables, whatever their format. It streams rows, so a file need not fit in memory."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from parmex_metrics import ParmexError
from parmex_metrics.support import escaping
from parmex_metrics.support.files import StrPath

from . import columns
from .columns import as_text
from .delimited import HEAD_ROWS, MAX_LINE_CHARACTERS, Opener, Rows, Text, delimited_rows, json_rows

MAX_FILE_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 300_000_000  # unpacked; a workbook's strings are all held in memory
OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as plain .xlsx",
    b"\x1f\x8b": "gzipped. Unpack it first",
    b"%PDF": "a PDF, not a table",
}


@dataclass
class Table:
    name: str
    header: list[str]
    rows: Rows
    chosen: Mapping[str, str]
    notes: list[str]
    unit: str = "line"
    schema: pa.Schema | None = None

    def find(self, role: str) -> int | None:
        return columns.find(self.header, role, self.chosen, self.name)

    def require(self, role: str, advice: str = "") -> int:
        if (index := self.find(role)) is None:
            raise ParmexError(
                f"{self.name} has no column for {role}: it has {columns.listed(self.header)}. "
                f"Name it with --column {role}=NAME.{advice}"
            )
        return index

    def fault(self, number: int, cause: str) -> ParmexError:
        return ParmexError(f"{self.name}, {self.unit} {number}: {cause}")


def _check_size(name: str, size: int, limit: int, state: str = "") -> None:
    if size > limit:
        raise ParmexError(f"{name} is {size // 10**6:,} MB{state}, over the limit of {limit // 10**6:,} MB.")


def _parquet_rows(opener: Opener, name: str) -> Rows:
    with opener() as source:
        file = pq.ParquetFile(source, buffer_size=2**20, pre_buffer=False)
        groups = range(file.num_row_groups)
        _check_size(name, sum(file.metadata.row_group(g).total_byte_size for g in groups), MAX_FILE_BYTES, " unpacked")
        # One huge string in a dictionary would be copied into every row of a batch.
        coded = pq.ParquetFile(source, read_dictionary=file.schema_arrow.names, buffer_size=2**20, pre_buffer=False)
        for batch in chain.from_iterable(islice(coded.iter_batches(1, [g]), 1) for g in groups):
            for values in (column.dictionary for column in batch.columns if pa.types.is_dictionary(column.type)):
                if (pc.max(pc.binary_length(values)).as_py() or 0) > MAX_LINE_CHARACTERS:
                    raise ParmexError(f"{name} has a cell over the limit of {MAX_LINE_CHARACTERS:,} characters.")
        yield 0, file.schema_arrow.names
        rows = (zip(*(column.to_pylist() for column in batch.columns)) for batch in file.iter_batches(512))
        yield from enumerate(map(list, chain.from_iterable(rows)), 1)


def _workbook_rows(opener: Opener, name: str, chosen: Mapping[str, str], notes: list[str]) -> Rows:
    import openpyxl

    with opener() as source:
        with warnings.catch_warnings(action="ignore"):  # about styles
            sheets = openpyxl.load_workbook(source, read_only=True, data_only=True).worksheets

        def evidence(sheet: Any) -> int:
            sheet.reset_dimensions()  # some programs write wrong ones
            head = [row for row in islice(sheet.values, HEAD_ROWS) if any(map(as_text, row))]
            return max((1 + columns.known_names(row, chosen) for row in head), default=0)

        sheet = max(sheets, key=evidence)
        if sum(evidence(other) > 0 for other in sheets) > 1:
            notes.append(f"{name} has several sheets, and only {sheet.title!r} was read.")
        yield from enumerate(map(list, sheet.values), 1)


def _find_header(rows: Rows, name: str, chosen: Mapping[str, str], notes: list[str]) -> tuple[list[str], Rows]:
    rows = ((number, row) for number, row in rows if any(map(as_text, row)))
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise ParmexError(f"{name} is empty.")
    names = [columns.known_names(row, chosen) for _, row in head]
    width = max(index for _, row in head for index, cell in enumerate(row, 1) if as_text(cell))
    layout, _ = columns.headerless_layout([row[:width] for _, row in head])
    numbered = any(choice.isdigit() for choice in chosen.values())
    if max(names) < 2 and not names[0] and (numbered or layout):
        header = [f"column_{n}" for n in range(1, width + 1)] if numbered else list(layout)
        if len(header) > 1 and "task" not in header:
            notes.append(f"{name} has no header, so its columns were read as: {', '.join(header)}.")
        return header, chain(head, rows)
    start = names.index(max(names))
    if start:
        notes.append(f"{name}: what stands above the header on line {head[start][0]} was left out.")
    return [as_text(cell) for cell in head[start][1]], chain(head[start + 1 :], rows)


def _regular(table: Table, rows: Rows, guarded: bool) -> Rows:
    """Rows of the header's width."""
    width, any_row = len(table.header), False
    for number, row in rows:
        if len(row) != width:
            if any(map(as_text, row[width:])):
                raise table.fault(number, f"it has {len(row)} cells for {width} columns. Is a separator unquoted?")
            row = row[:width] + [None] * (width - len(row))
        any_row = True
        yield number, [cell and escaping.from_spreadsheet(cell) for cell in row] if guarded else row
    if not any_row:
        raise ParmexError(f"{table.name} has no rows.")


def _open(opener: Opener, name: str, size: int, chosen: Mapping[str, str], stack: ExitStack, packed: bool) -> Table:
    _check_size(name, size, MAX_FILE_BYTES, " unpacked" if packed else "")
    with opener() as file:
        magic = file.read(4)
    for start, what in OTHER_FORMATS.items():
        if magic.startswith(start):
            raise ParmexError(f"{name} is {what}.")
    table, guarded = Table(name, [], iter(()), chosen, []), False
    if magic in (b"PK\x03\x04", b"PK\x05\x06"):
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(opener())))
        if "xl/workbook.xml" not in archive.namelist():
            member = _only_member(archive, name, packed)
            return _open(partial(archive.open, member), name, member.file_size, chosen, stack, packed=True)
        _check_size(name, sum(info.file_size for info in archive.infolist()), MAX_WORKBOOK_BYTES, " unpacked")
        table.unit = "row"
        table.header, rows = _find_header(_workbook_rows(opener, name, chosen, table.notes), name, chosen, table.notes)
    elif magic == b"PAR1":
        rows = _parquet_rows(opener, name)
        table.unit, table.header = "row", next(rows)[1]
        table.schema = pq.read_schema(stack.enter_context(opener()))
    elif (text := Text(opener, name)).start.startswith(("{", "[")) and _looks_like_json(text.start, name):
        rows = json_rows(text, size)
        table.unit, table.header = "item" if text.start[0] == "[" else "line", next(rows)[1]
    else:
        table.header, rows = _find_header(delimited_rows(text, chosen), name, chosen, table.notes)
        guarded = True
    table.rows = _regular(table, rows, guarded)
    return table


def _looks_like_json(start: str, name: str) -> bool:
    return not name.lower().endswith((".csv", ".tsv")) or start[1:].lstrip().startswith(('"', "{", "0", "1"))


def _only_member(archive: zipfile.ZipFile, name: str, packed: bool) -> zipfile.ZipInfo:
    if "mimetype" in archive.namelist():
        raise ParmexError(f"{name} is an OpenDocument file. Save it as .xlsx or .csv.")
    members = [
        info
        for info in archive.infolist()
        if not info.is_dir()
        and not any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(info.filename).parts)
    ]
    if packed:
        raise ParmexError(f"{name} is a zip inside a zip. Unpack it first.")
    if len(members) != 1:
        raise ParmexError(f"{name} must hold one file, and holds {columns.listed([m.filename for m in members]) or 0}.")
    if members[0].flag_bits & 1:
        raise ParmexError(f"{name} needs a password. Unpack it first.")
    return members[0]


@contextmanager
def _naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except ParmexError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        SyntaxError,
        KeyError,
        ValueError,
        NotImplementedError,
        OSError,
    ) as error:
        raise ParmexError(f"{name} cannot be read: it is damaged or cut short ({error}).") from error


@contextmanager
def open_table(path: StrPath, chosen: Mapping[str, Any] | None = None) -> Iterator[Table]:
    """`chosen` maps a role to the name or number of its column, where the name is not a usual one."""
    file, name = Path(path), str(path)
    choices = {role: str(choice) for role, choice in (chosen or {}).items()}
    if unknown := [role for role in choices if role not in columns.NAMES]:
        raise ParmexError(f"A column cannot have the role {unknown[0]!r}. The roles are: {', '.join(columns.NAMES)}.")
    if not file.is_file():
        raise ParmexError(f"{name} is not a regular file." if file.exists() else f"There is no file {name}.")
    file.open("rb").close()  # a refusal here is not damage

    def checked(rows: Rows) -> Rows:
        with _naming_damage(name):
            yield from rows

    with ExitStack() as stack:
        with _naming_damage(name):
            table = _open(lambda: file.open("rb"), name, file.stat().st_size, choices, stack, packed=False)
        table.rows = checked(table.rows)
        yield table
