"""The texts of a table: its text column, or a file with a text on each line."""

import logging
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from parmex_metrics import ParmexError
from parmex_metrics.support.files import StrPath

from .columns import plain
from .labelled_pairs import sentence
from .reader import open_table
from .table import Table
from .text_files import TextFile
from .user_table import UserTable

logger = logging.getLogger("parmex")
MAX_TEXTS = 2_000_000
LIMIT = MAX_TEXTS, f"is over the limit of {MAX_TEXTS:,} rows"
SPREADSHEET_ERROR = re.compile(r"#N/[AD]|#[¡¿]?[A-Z/0]{3,8}[!?]")


def text_column(table: Table, ours: Collection[str] = ()) -> int:
    """The chosen one, the one with a usual name, or the only one beside those that an earlier run added."""
    ignored = set(map(plain, ours))
    named = [place for place, name in enumerate(table.header) if name.strip() and plain(name) not in ignored]
    if len(named) == 1 and "text" not in table.chosen:
        table.need_values(named[0])
        return named[0]
    return table.require("text")


def _whole(table: Table, ours: Collection[str] = ()) -> UserTable:
    place = text_column(table, ours)
    # Below the first, the rows of a merged text go on with it, and do not repeat it.
    continued: set[int] = set()
    for merge in table.merges:
        if merge.place == place:
            continued.update(range(merge.top + 1, merge.bottom + 1))
    numbers = []
    rows = []
    texts = []
    for number, row in table.rows:
        text = sentence(table, number, row[place])
        numbers.append(number)
        rows.append(row)
        texts.append("" if number in continued or SPREADSHEET_ERROR.fullmatch(text) else text)
        table.check_rows(len(rows))
    if not rows:
        raise ParmexError(f"{table.name} is empty.")
    for note in table.notes:
        logger.warning(note)
    return UserTable(table, place, texts, rows, numbers)


@contextmanager
def open_texts(path: StrPath, chosen: Mapping[str, Any] | None, sheet: str | int | None) -> Iterator[Table]:
    file = Path(path)
    if file.suffix.lower() in (".txt", ".text", "") and file.is_file() and not chosen:
        with closing(TextFile(lambda: file.open("rb"), str(path)).lines()) as lines:
            rows = ((number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1))
            yield Table(str(path), ["text"], rows, row_limit=LIMIT, path=path)
    else:
        with open_table(path, chosen, LIMIT, holds_texts=True, sheet=sheet) as table:
            yield table


def read_texts(
    path: StrPath, chosen: Mapping[str, Any] | None = None, sheet: str | int | None = None, ours: Collection[str] = ()
) -> UserTable:
    """Every row, empty ones too, and the text of each."""
    with open_texts(path, chosen, sheet) as table:
        return _whole(table, ours)
