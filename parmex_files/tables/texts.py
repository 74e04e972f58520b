"""A table with a column of texts, or a file with a text on each line."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from parmex_metrics import ParmexError
from parmex_metrics.support.files import StrPath

from .labelled_pairs import sentence
from .reader import open_table
from .table import Table
from .text_files import TextFile

logger = logging.getLogger("parmex")
MAX_TEXTS = 2_000_000
LIMIT = MAX_TEXTS, f"is over the limit of {MAX_TEXTS:,} rows"


def text_column(table: Table) -> int:
    named = [place for place, name in enumerate(table.header) if name]  # pandas' index has no name
    if len(named) == 1 and "text" not in table.chosen:
        return named[0]
    return table.require("text")


def _as_frame(table: Table, rows: list[list[Any]]) -> pd.DataFrame:
    if table.schema is None:
        return pd.DataFrame(rows, columns=table.header, dtype=object)
    columns = []
    for place, column_type in enumerate(table.schema.types):
        cells = [row[place] for row in rows]
        columns.append(pa.array(cells, column_type))
    arrow = pa.table(columns, names=table.header)
    return arrow.to_pandas(types_mapper=pd.ArrowDtype)


def _whole(table: Table) -> tuple[pd.DataFrame, list[str]]:
    place = text_column(table)
    rows = []
    texts = []
    for number, row in table.rows:
        rows.append(row)
        texts.append(sentence(table, number, row[place]))
        table.check_rows(len(rows))
    if not rows:
        raise ParmexError(f"{table.name} is empty.")
    for note in table.notes:
        logger.warning(note)
    return _as_frame(table, rows), texts


def read_texts(path: StrPath, chosen: Mapping[str, Any] | None = None) -> tuple[pd.DataFrame, list[str]]:
    """Every row, empty ones too, and the text of each."""
    file = Path(path)
    if file.suffix.lower() in (".txt", ".text", "") and file.is_file() and not chosen:
        lines = TextFile(lambda: file.open("rb"), str(path)).lines()
        rows = ((number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1))
        table = Table(str(path), ["text"], rows, row_limit=LIMIT)
        return _whole(table)
    with open_table(path, chosen, LIMIT, holds_texts=True) as table:
        return _whole(table)
