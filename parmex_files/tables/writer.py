"""Writing rows in the format of a file's extension, a block at a time."""

import base64
import codecs
import csv
import datetime
import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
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

OutputRows = Iterable[Sequence[Any]]
TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".json", ".parquet", ".xlsx")
SUFFIXES = (*TABLE_SUFFIXES, ".txt")
SHEET_ROWS = 1_048_575
CELL_CHARACTERS = 32_767
ROWS_IN_A_GROUP = 20_000


def check_output(
    path: files.StrPath, inputs: Iterable[files.StrPath] = (), rows: int = 0, submission: bool = False
) -> None:
    suffix = Path(path).suffix.lower()
    allowed = SUFFIXES if submission else TABLE_SUFFIXES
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


def _delimited(file: IO[str], header: Sequence[str], rows: OutputRows, delimiter: str) -> None:
    plain_writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    quoting_writer = csv.writer(file, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_ALL)
    on_screen = file.isatty()
    for row in chain([header], rows):
        cells = [escaping.spreadsheet(_text(cell)) for cell in row]
        if on_screen:
            cells = [escaping.terminal(cell) for cell in cells]
        # Python leaves a bare carriage return unquoted, and every reader takes it for the end of the row.
        if any("\r" in cell for cell in cells):
            quoting_writer.writerow(cells)
        else:
            plain_writer.writerow(cells)


def _submission(file: IO[str], header: Sequence[str], rows: OutputRows) -> None:
    id_at = header.index("id")
    label_at = header.index("label")
    writer = csv.writer(file, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        pair_id = escaping.spreadsheet(_text(row[id_at]))
        label = LABEL_NAMES[row[label_at] or 0]
        writer.writerow((SUBMISSION_TASK, pair_id, label))


def _json_record(header: Sequence[str], row: Sequence[Any]) -> str:
    record = json.dumps(dict(zip(header, row)), ensure_ascii=False, default=_text)
    if "NaN" in record or "Infinity" in record:  # JSON has neither, at any depth
        with_nulls = json.loads(record, parse_constant=lambda _: None)
        return json.dumps(with_nulls, ensure_ascii=False)
    return record


def _json_list(file: IO[str], header: Sequence[str], rows: OutputRows) -> None:
    file.write("[")
    separator = "\n"
    for row in rows:
        file.write(separator + _json_record(header, row))
        separator = ",\n"
    file.write("\n]\n")


def _json_lines(file: IO[str], header: Sequence[str], rows: OutputRows) -> None:
    for row in rows:
        file.write(_json_record(header, row) + "\n")


def _parquet_column(field: pa.Field, cells: Sequence[Any]) -> Sequence[Any]:
    if field.type != pa.string():
        return cells
    return [None if cell is None else _text(cell) for cell in cells]


def _parquet(path: Path, schema: pa.Schema, rows: OutputRows) -> None:
    remaining = iter(rows)
    with pq.ParquetWriter(path, schema) as writer:
        while block := list(islice(remaining, ROWS_IN_A_GROUP)):
            columns = zip(*block)
            arrays = [_parquet_column(field, cells) for field, cells in zip(schema, columns)]
            writer.write_table(pa.table(arrays, schema=schema))


def _workbook(path: Path, header: Sequence[str], rows: OutputRows) -> None:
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
        text_cell = WriteOnlyCell(sheet, text)
        text_cell.data_type = "s"  # or a leading = would make it a formula
        return text_cell

    try:
        for row in chain([header], rows):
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


def _write_text(file: IO[str], suffix: str, header: Sequence[str], rows: OutputRows) -> None:
    if suffix == ".json":
        _json_list(file, header, rows)
    elif suffix == ".jsonl":
        _json_lines(file, header, rows)
    elif suffix == ".txt":
        _submission(file, header, rows)
    elif suffix == ".csv":
        _delimited(file, header, rows, ",")
    else:
        _delimited(file, header, rows, "\t")


def write_rows(path: files.StrPath | None, schema: pa.Schema, rows: OutputRows) -> None:
    """Without a path, CSV goes to standard output. A .txt file is a submission in the task's format."""
    header = schema.names
    if path is None:
        _delimited(sys.stdout, header, rows, ",")
        return
    suffix = Path(path).suffix.lower()
    with files.atomic_file(path) as target:
        if suffix == ".parquet":
            _parquet(target, schema, rows)
        elif suffix == ".xlsx":
            _workbook(target, header, rows)
        else:
            with _text_file(target) as file:
                _write_text(file, suffix, header, rows)


def mark_as_utf8(path: Path) -> None:
    """For a CSV file that will be opened in Excel, which breaks the accents without a byte-order mark."""
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes())


def _array(column: pd.Series) -> pa.Array:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # its cells are of several types
        texts = column.map(_text, na_action="ignore")
        return pa.array(texts, pa.string(), from_pandas=True)


def _arrow_rows(arrow: pa.Table) -> OutputRows:
    for batch in arrow.to_batches(ROWS_IN_A_GROUP):
        columns = batch.to_pydict().values()
        yield from zip(*columns)
        del columns  # or two blocks would be in memory at once


def write_table(table: pd.DataFrame, path: files.StrPath | None = None) -> None:
    """Write a DataFrame, whole or not at all, with no cell a formula.

    Args:
        table: The rows. Their index is left out.
        path: A file that ends with .csv, .tsv, .json, .jsonl, .parquet or .xlsx. By default, CSV is printed.

    Raises:
        ParmexError: The ending is another, the file cannot be written, two columns have one name, or the table is too
            large for a sheet.
    """
    if path is not None:
        check_output(path, rows=len(table))
    arrays = [_array(column) for _, column in table.items()]
    names = [str(name) for name in table.columns]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise ParmexError(f"Two columns are called {repeated[0]!r}, and one would be lost. Rename one.")
    arrow = pa.table(arrays, names=names)
    write_rows(path, arrow.schema, _arrow_rows(arrow))
