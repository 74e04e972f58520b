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
    return named[0] if len(named) == 1 and "text" not in table.chosen else table.require("text")


def _whole(table: Table) -> tuple[pd.DataFrame, list[str]]:
    place, rows, texts = text_column(table), [], []
    for number, row in table.rows:
        rows.append(row)
        texts.append(sentence(table, number, row[place]))
        table.check_rows(len(rows))
    if not rows:
        raise ParmexError(f"{table.name} is empty.")
    for note in table.notes:
        logger.warning(note)
    if table.schema is None:
        return pd.DataFrame(rows, columns=table.header, dtype=object), texts
    columns = [pa.array(cells, kind) for cells, kind in zip(zip(*rows), table.schema.types)]
    return pa.table(columns, names=table.header).to_pandas(types_mapper=pd.ArrowDtype), texts


def read_texts(path: StrPath, chosen: Mapping[str, Any] | None = None) -> tuple[pd.DataFrame, list[str]]:
    """Every row, empty ones too, and the text of each."""
    file = Path(path)
    if file.suffix.lower() in (".txt", ".text", "") and file.is_file() and not chosen:
        lines = TextFile(lambda: file.open("rb"), str(path)).lines()
        rows = ((number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1))
        return _whole(Table(str(path), ["text"], rows, row_limit=LIMIT))
    with open_table(path, chosen, LIMIT, holds_texts=True) as table:
        return _whole(table)
