"""The one reader of users' tables, whatever their format. It streams rows, so a file need not fit in memory."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from parmex_metrics import ParmexError
from parmex_metrics.support import escaping
from parmex_metrics.support.files import StrPath

from .columns import NAMES, as_text, listed
from .headers import Header, find_header
from .table import Opener, Rows, Table
from .text_files import MAX_LINE_CHARACTERS, TextFile, delimited_rows, json_rows

MAX_FILE_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 300_000_000  # unpacked; a workbook's strings are all held in memory
TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, SyntaxError, KeyError, ValueError, NotImplementedError, OSError)
OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as plain .xlsx",
    b"\x1f\x8b": "gzipped. Unpack it first",
    b"%PDF": "a PDF, not a table",
}


class _HeadedSheet(NamedTuple):
    header: Header
    sheet: Any


def _check_size(name: str, size: int, limit: int, state: str = "") -> None:
    if size > limit:
        raise ParmexError(f"{name} is {size // 10**6:,} MB{state}, over the limit of {limit // 10**6:,} MB.")


def _check_parquet_cells(table: Table, source: IO[bytes], schema: pa.Schema) -> None:
    """One huge string in a dictionary would be copied into every row of a batch."""
    text_columns = [field.name for field in schema if field.type in TEXT_TYPES]
    coded = pq.ParquetFile(source, read_dictionary=text_columns, buffer_size=2**20, pre_buffer=False)
    for group in range(coded.num_row_groups):
        first_batch = next(coded.iter_batches(1, [group], text_columns), None)
        if first_batch is None:
            continue
        for column in first_batch.columns:
            longest = pc.max(pc.binary_length(column.dictionary)).as_py() or 0
            if longest > MAX_LINE_CHARACTERS:
                raise ParmexError(f"{table.name} has a cell over the limit of {MAX_LINE_CHARACTERS:,} characters.")


def _batch_rows(batch: pa.RecordBatch) -> Iterator[list[Any]]:
    columns = [column.to_pylist() for column in batch.columns]
    return map(list, zip(*columns))


def _parquet_rows(table: Table, source: IO[bytes]) -> tuple[Header, Rows]:
    file = pq.ParquetFile(source, buffer_size=2**20, pre_buffer=False)
    table.check_rows(file.metadata.num_rows)
    table.unit = "row"
    table.schema = file.schema_arrow
    size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
    _check_size(table.name, size, MAX_FILE_BYTES, " unpacked")
    _check_parquet_cells(table, source, table.schema)
    batches = file.iter_batches(512)
    rows = chain.from_iterable(_batch_rows(batch) for batch in batches)
    return Header((0,), table.schema.names), enumerate(rows, 1)


def _sheet_rows(sheet: Any) -> Rows:
    sheet.reset_dimensions()  # some programs write wrong ones
    return enumerate(map(list, sheet.values), 1)


def _workbook_rows(table: Table, source: IO[bytes]) -> tuple[Header, Rows]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles
        sheets = openpyxl.load_workbook(source, read_only=True, data_only=True).worksheets
    candidates = []
    for sheet in sheets:
        header = find_header(_sheet_rows(sheet), table)
        candidates.append(_HeadedSheet(header, sheet))
    best = max(candidates, key=lambda candidate: candidate.header.evidence[:4])
    filled = [candidate for candidate in candidates if candidate.header.evidence]
    if len(filled) > 1:
        table.notes.append(f"{table.name} has several sheets, and only {best.sheet.title!r} was read.")
    table.unit = "row"
    return best.header, _sheet_rows(best.sheet)


def _body(table: Table, header: Header, rows: Rows) -> Rows:
    """The rows below the header."""
    if not header.evidence:
        raise ParmexError(f"{table.name} is empty.")
    if header.note:
        table.notes.append(f"{table.name}: {header.note}")
    below = ((number, row) for number, row in rows if number > header.number)
    if table.holds_texts:
        return _to_the_last(below)
    return ((number, row) for number, row in below if any(map(as_text, row)))


def _to_the_last(rows: Rows) -> Rows:
    """The empty rows after it are a sheet's formatting, or a file's last line ends."""
    empty_numbers: list[int] = []
    for number, row in rows:
        if any(map(as_text, row)) or row == [""]:
            for empty_number in empty_numbers:
                yield empty_number, []
            yield number, row
            empty_numbers = []
        else:
            empty_numbers.append(number)


def _regular(table: Table, rows: Rows) -> Rows:
    """Rows of the header's width."""
    width = len(table.header)
    count = 0
    with _naming_damage(table.name):
        for count, (number, row) in enumerate(rows, 1):
            table.check_rows(count)
            if len(row) != width:
                if any(map(as_text, row[width:])):
                    raise table.fault(number, f"it has {len(row)} cells for {width} columns. Is a separator unquoted?")
                row = row[:width] + [None] * (width - len(row))
            yield number, row
    if not count:
        raise ParmexError(f"{table.name} has no rows.")


def _is_json(text: TextFile) -> bool:
    if text.name.lower().endswith((".csv", ".tsv")):  # its first cell may start with a bracket
        return bool(re.match(r"[\[{]\s*[\"{01]", text.start))
    return text.start.startswith(("[", "{"))


def _unescaped(rows: Rows) -> Rows:
    for number, row in rows:
        yield number, list(map(escaping.from_spreadsheet, row))


def _read(table: Table, opener: Opener, size: int, stack: ExitStack, packed: bool = False) -> tuple[Header, Rows]:
    name = table.name
    source = stack.enter_context(opener())
    _check_size(name, size, MAX_FILE_BYTES, " unpacked" if packed else "")
    magic = source.read(4)
    for start, description in OTHER_FORMATS.items():
        if magic.startswith(start):
            raise ParmexError(f"{name} is {description}.")
    if magic == b"PAR1":
        return _parquet_rows(table, source)
    if magic in (b"PK\x03\x04", b"PK\x05\x06"):
        archive = stack.enter_context(zipfile.ZipFile(source))
        if "xl/workbook.xml" not in archive.namelist():
            member = _only_member(archive, name, packed)
            return _read(table, partial(archive.open, member), member.file_size, stack, packed=True)
        unpacked_size = sum(part.file_size for part in archive.infolist())
        _check_size(name, unpacked_size, MAX_WORKBOOK_BYTES, " unpacked")
        header, rows = _workbook_rows(table, source)
        return header, _body(table, header, rows)
    text = TextFile(opener, name)
    if _is_json(text):
        return json_rows(table, text, size)
    header, rows = delimited_rows(table, text)
    body = _body(table, header, rows)
    return header, _unescaped(body)


def _is_hidden(member: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(member.filename).parts
    return any(part.startswith((".", "__MACOSX")) for part in parts)


def _only_member(archive: zipfile.ZipFile, name: str, packed: bool) -> zipfile.ZipInfo:
    if "mimetype" in archive.namelist():
        raise ParmexError(f"{name} is an OpenDocument file. Save it as .xlsx or .csv.")
    members = [member for member in archive.infolist() if not member.is_dir() and not _is_hidden(member)]
    if packed:
        raise ParmexError(f"{name} is a zip inside a zip. Unpack it first.")
    if len(members) != 1:
        names = [member.filename for member in members]
        raise ParmexError(f"{name} must hold one file, and holds {listed(names) or 0}.")
    if members[0].flag_bits & 1:
        raise ParmexError(f"{name} needs a password. Unpack it first.")
    return members[0]


@contextmanager
def _naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except ParmexError:
        raise
    except DAMAGE as error:
        raise ParmexError(f"{name} cannot be read: it is damaged or cut short ({error}).") from error


@contextmanager
def open_table(
    path: StrPath,
    chosen: Mapping[str, Any] | None = None,
    row_limit: tuple[int, str] | None = None,
    holds_texts: bool = False,
) -> Iterator[Table]:
    """`chosen` maps a role to the name or number of its column, where the name is not a usual one."""
    file = Path(path)
    choices = {role: str(column) for role, column in (chosen or {}).items()}
    table = Table(str(path), chosen=choices, row_limit=row_limit, holds_texts=holds_texts)
    for role in choices:
        if role not in NAMES:
            raise ParmexError(f"A column cannot have the role {role!r}. The roles are: {', '.join(NAMES)}.")
    if not file.exists():
        raise ParmexError(f"There is no file {path}.")
    if not file.is_file():
        raise ParmexError(f"{path} is not a regular file.")
    file.open("rb").close()  # a refusal here is not damage
    with ExitStack() as stack:
        with _naming_damage(table.name):
            header, rows = _read(table, lambda: file.open("rb"), file.stat().st_size, stack)
        table.header = header.names
        table.rows = _regular(table, rows)
        yield table
