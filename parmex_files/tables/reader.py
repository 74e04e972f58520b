"""The one reader of users' tables, whatever their format. It streams rows, so a file need not fit in memory."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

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


def _check_size(name: str, size: int, limit: int, state: str = "") -> None:
    if size > limit:
        raise ParmexError(f"{name} is {size // 10**6:,} MB{state}, over the limit of {limit // 10**6:,} MB.")


def _parquet_rows(table: Table, source: IO[bytes]) -> tuple[Header, Rows]:
    file = pq.ParquetFile(source, buffer_size=2**20, pre_buffer=False)
    table.check_rows(file.metadata.num_rows)
    table.unit, table.schema, groups = "row", file.schema_arrow, range(file.num_row_groups)
    _check_size(
        table.name, sum(file.metadata.row_group(g).total_byte_size for g in groups), MAX_FILE_BYTES, " unpacked"
    )
    # One huge string in a dictionary would be copied into every row of a batch.
    texts = [field.name for field in table.schema if field.type in TEXT_TYPES]
    coded = pq.ParquetFile(source, read_dictionary=texts, buffer_size=2**20, pre_buffer=False)
    for batch in chain.from_iterable(islice(coded.iter_batches(1, [g], texts), 1) for g in groups):
        if any((pc.max(pc.binary_length(c.dictionary)).as_py() or 0) > MAX_LINE_CHARACTERS for c in batch.columns):
            raise ParmexError(f"{table.name} has a cell over the limit of {MAX_LINE_CHARACTERS:,} characters.")
    rows = (zip(*(column.to_pylist() for column in batch.columns)) for batch in file.iter_batches(512))
    return Header((0,), table.schema.names), enumerate(map(list, chain.from_iterable(rows)), 1)


def _workbook_rows(table: Table, source: IO[bytes]) -> tuple[Header, Rows]:
    import openpyxl

    def rows(sheet: Any) -> Rows:
        sheet.reset_dimensions()  # some programs write wrong ones
        return enumerate(map(list, sheet.values), 1)

    with warnings.catch_warnings(action="ignore"):  # about styles
        sheets = openpyxl.load_workbook(source, read_only=True, data_only=True).worksheets
    found = [(find_header(rows(sheet), table), sheet) for sheet in sheets]
    header, sheet = max(found, key=lambda candidate: candidate[0].evidence[:4])
    if sum(bool(other.evidence) for other, _ in found) > 1:
        table.notes.append(f"{table.name} has several sheets, and only {sheet.title!r} was read.")
    table.unit = "row"
    return header, rows(sheet)


def _body(table: Table, header: Header, rows: Rows) -> Rows:
    """The rows below the header."""
    if not header.evidence:
        raise ParmexError(f"{table.name} is empty.")
    table.notes += [f"{table.name}: {header.note}"] if header.note else []
    below = ((number, row) for number, row in rows if number > header.number)
    return _to_the_last(below) if table.holds_texts else (own for own in below if any(map(as_text, own[1])))


def _to_the_last(rows: Rows) -> Rows:
    """The empty rows after it are a sheet's formatting, or a file's last line ends."""
    empty = list[int]()
    for number, row in rows:
        if any(map(as_text, row)) or row == [""]:
            yield from ((own, []) for own in empty)
            yield number, row
            empty = []
        else:
            empty.append(number)


def _regular(table: Table, rows: Rows) -> Rows:
    """Rows of the header's width."""
    width, count = len(table.header), 0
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


def _read(table: Table, opener: Opener, size: int, stack: ExitStack, packed: bool = False) -> tuple[Header, Rows]:
    name, source = table.name, stack.enter_context(opener())
    _check_size(name, size, MAX_FILE_BYTES, " unpacked" if packed else "")
    magic = source.read(4)
    for start, what in OTHER_FORMATS.items():
        if magic.startswith(start):
            raise ParmexError(f"{name} is {what}.")
    if magic == b"PAR1":
        return _parquet_rows(table, source)
    if magic in (b"PK\x03\x04", b"PK\x05\x06"):
        archive = stack.enter_context(zipfile.ZipFile(source))
        if "xl/workbook.xml" not in archive.namelist():
            member = _only_member(archive, name, packed)
            return _read(table, partial(archive.open, member), member.file_size, stack, packed=True)
        _check_size(name, sum(info.file_size for info in archive.infolist()), MAX_WORKBOOK_BYTES, " unpacked")
        header, rows = _workbook_rows(table, source)
        return header, _body(table, header, rows)
    text = TextFile(opener, name)
    if re.match(r"[\[{]\s*[\"{01]" if name.lower().endswith((".csv", ".tsv")) else r"[\[{]", text.start):
        return json_rows(table, text, size)
    header, rows = delimited_rows(table, text)
    return header, ((number, list(map(escaping.from_spreadsheet, row))) for number, row in _body(table, header, rows))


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
        raise ParmexError(f"{name} must hold one file, and holds {listed([m.filename for m in members]) or 0}.")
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
    table = Table(
        str(path),
        chosen={role: str(c) for role, c in (chosen or {}).items()},
        row_limit=row_limit,
        holds_texts=holds_texts,
    )
    if unknown := [role for role in table.chosen if role not in NAMES]:
        raise ParmexError(f"A column cannot have the role {unknown[0]!r}. The roles are: {', '.join(NAMES)}.")
    if not file.is_file():
        raise ParmexError(f"{path} is not a regular file." if file.exists() else f"There is no file {path}.")
    file.open("rb").close()  # a refusal here is not damage
    with ExitStack() as stack:
        with _naming_damage(table.name):
            header, rows = _read(table, lambda: file.open("rb"), file.stat().st_size, stack)
        table.header, table.rows = header.names, _regular(table, rows)
        yield table
