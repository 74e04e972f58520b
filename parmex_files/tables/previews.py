"""The head of a table, for a person to choose its sheet and its column of texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from parmex_metrics import ParmexError
from parmex_metrics.support.files import StrPath

from .columns import as_text, plain
from .marks import OURS
from .table import Table, UnclearSheet
from .texts import open_texts, text_column

ROWS_READ = 50


@dataclass(frozen=True)
class Preview:
    sheet_names: Sequence[str]
    sheet_name: str | None
    header: list[str]
    rows: list[list[str]]
    default_place: int | None  # of the column that is read when none is named

    @property
    def likeliest_place(self) -> int:
        """The default, or else the column with the most words."""
        if self.default_place is not None:
            return self.default_place
        places = [place for place, name in enumerate(self.header) if name not in OURS]
        return max(places, key=self._word_count, default=0)

    def _word_count(self, place: int) -> int:
        return sum(len(row[place].split()) for row in self.rows)

    def name_of(self, place: int) -> str:
        """What chooses that column: its name, unless only its number can."""
        name = self.header[place]
        is_distinct = [plain(other) for other in self.header].count(plain(name)) == 1
        return name if is_distinct and plain(name) and not name.isdecimal() else str(place + 1)

    def choice_of(self, place: int) -> dict[str, str]:
        """The `chosen` of `read_texts`. A lone column that has no header cannot be named."""
        return {} if place == self.default_place else {"text": self.name_of(place)}


def _default_place(table: Table) -> int | None:
    try:
        return text_column(table, OURS)
    except ParmexError:
        return None


def preview(path: StrPath, sheet: str | None = None) -> Preview:
    try:
        with open_texts(path, None, sheet) as table:
            rows = [list(map(as_text, row)) for _, row in islice(table.rows, ROWS_READ)]
            return Preview(table.sheet_names, table.sheet_name, table.header, rows, _default_place(table))
    except UnclearSheet as error:
        return preview(path, error.likeliest)
