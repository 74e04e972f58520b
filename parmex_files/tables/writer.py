"""Writing rows in the format of a file's extension, a block at a time."""

import base64
import codecs
import csv
import datetime
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from parmex_metrics import ParmexError
from parmex_metrics.core import LABEL_NAMES
from parmex_metrics.support import escaping, files

from .columns import SUBMISSION_TASK

Rows = Iterable[Sequence[Any]]
SUFFIXES = (".csv", ".tsv", ".jsonl", ".json", ".parquet", ".xlsx", ".txt")
SHEET_ROWS, CELL_CHARACTERS = 1_048_575, 32_767
ROWS_IN_A_GROUP = 20_000


def check_output(
    path: files.StrPath, inputs: Iterable[files.StrPath] = (), rows: int = 0, submission: bool = False
) -> None:
    suffix, allowed = Path(path).suffix.lower(), SUFFIXES if submission else SUFFIXES[:-1]
    if suffix not in allowed:
        raise ParmexError(f"The format of {path} follows its name, which must end with {', '.join(allowed)}.")
    if suffix == ".xlsx" and rows > SHEET_ROWS:
        raise ParmexError(f"A sheet holds {SHEET_ROWS:,} rows, and there are {rows:,}. Write .csv or .parquet.")
    files.check_file(path, inputs)


def _text(cell: Any) -> str:
    if isinstance(cell, (list, dict)):
        return json.dumps(cell, ensure_ascii=False, default=_text)
    if isinstance(cell, bytes):
        try:
            return cell.decode()
        except UnicodeError:
            return base64.b64encode(cell).decode()
    return "" if cell is None else str(cell)


def _delimited(file: IO[str], header: Sequence[str], rows: Rows, delimiter: str) -> None:
    plain = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    quoted = csv.writer(file, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_ALL)
    on_screen = file.isatty()
    for block in ([header], rows):
        for row in block:
            cells = [escaping.spreadsheet(_text(cell)) for cell in row]
            cells = [escaping.terminal(cell) for cell in cells] if on_screen else cells
            # Python leaves a bare carriage return unquoted, and every reader takes it for the end of the row.
            (quoted if any("\r" in cell for cell in cells) else plain).writerow(cells)


def _json(file: IO[str], header: Sequence[str], rows: Rows, as_list: bool) -> None:
    file.write("[" if as_list else "")
    for number, row in enumerate(rows):
        record = json.dumps(dict(zip(header, row)), ensure_ascii=False, default=_text)
        if "NaN" in record or "Infinity" in record:  # JSON has neither, at any depth
            record = json.dumps(json.loads(record, parse_constant=lambda _: None), ensure_ascii=False)
        file.write(f"{',' if number else ''}\n{record}" if as_list else f"{record}\n")
    file.write("\n]\n" if as_list else "")


def _parquet(path: Path, schema: pa.Schema, rows: Rows) -> None:
    remaining = iter(rows)
    with pq.ParquetWriter(path, schema) as writer:
        while block := list(islice(remaining, ROWS_IN_A_GROUP)):
            arrays = [
                [cell if cell is None else _text(cell) for cell in column] if field.type == pa.string() else column
                for field, column in zip(schema, zip(*block))
            ]
            writer.write_table(pa.table(arrays, schema=schema))


def _workbook(path: Path, header: Sequence[str], rows: Rows) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    sheet = book.create_sheet("parmex")

    def cell(value: Any) -> Any:
        if value is None or (isinstance(value, (int, float)) and abs(value) < 1e15):  # longer numbers lose digits
            return value
        if isinstance(value, datetime.date) and not getattr(value, "tzinfo", None):
            return value
        text = ILLEGAL_CHARACTERS_RE.sub(lambda match: escaping.terminal(match[0]), _text(value))
        if len(text) > CELL_CHARACTERS:
            raise ParmexError(f"A cell is over Excel's limit of {CELL_CHARACTERS:,} characters. Write .csv instead.")
        result = WriteOnlyCell(sheet, text)
        result.data_type = "s"  # or a leading = would make it a formula
        return result

    try:
        for block in ([header], rows):
            for row in block:
                sheet.append([cell(value) for value in row])
        sheet.close()
    except BaseException:
        for stream in (sheet._rows, sheet._writer):  # left open, each would print a traceback when it is collected
            with suppress(Exception):
                stream.close()
        raise
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        ExcelWriter(book, archive).save()


@contextmanager
def _text_file(path: Path) -> Iterator[IO[str]]:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        yield file


def write_rows(path: files.StrPath | None, schema: pa.Schema, rows: Rows) -> None:
    """Without a path, CSV goes to standard output. A .txt file is a submission in the task's format."""
    if path is None:
        return _delimited(sys.stdout, schema.names, rows, ",")
    suffix, header = Path(path).suffix.lower(), schema.names
    with files.atomic_file(path) as target:
        if suffix == ".parquet":
            return _parquet(target, schema, rows)
        if suffix == ".xlsx":
            return _workbook(target, header, rows)
        with _text_file(target) as file:
            if suffix in (".json", ".jsonl"):
                return _json(file, header, rows, suffix == ".json")
            if suffix != ".txt":
                return _delimited(file, header, rows, "," if suffix == ".csv" else "\t")
            id_at, label_at = header.index("id"), header.index("label")
            lines = (
                (SUBMISSION_TASK, escaping.spreadsheet(_text(row[id_at])), LABEL_NAMES[row[label_at] or 0])
                for row in rows
            )
            return csv.writer(file, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(lines)


def mark_as_utf8(path: Path) -> None:
    """For a CSV file that will be opened in Excel, which breaks the accents without a byte-order mark."""
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes())


def _array(column: pd.Series) -> pa.Array:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # its cells are of several types
        return pa.array(column.map(_text, na_action="ignore"), pa.string(), from_pandas=True)


def write_table(table: pd.DataFrame, path: files.StrPath | None = None) -> None:
    """Write a DataFrame, whole or not at all, with no cell a formula.

    Args:
        table: The rows. Their index is left out.
        path: A file that ends with .csv, .tsv, .json, .jsonl, .parquet or .xlsx. By default, CSV is printed.

    Raises:
        ParmexError: The ending is another, the file cannot be written, or the table is too large for a sheet.
    """
    if path is not None:
        check_output(path, rows=len(table))
    arrow = pa.table([_array(column) for _, column in table.items()], names=list(map(str, table.columns)))
    rows = (row for batch in arrow.to_batches(ROWS_IN_A_GROUP) for row in zip(*batch.to_pydict().values()))
    write_rows(path, arrow.schema, rows)
