"""The head of a table, for a person to choose its sheet and its column of texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from parmex_metrics import ParmexError
from parmex_metrics.support.files import StrPath

from .columns import as_text, choosing_name
from .marks import OURS, SAME_IN, has_same_in, same_in_names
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
    same_places: tuple[int, ...]  # of the columns in which an earlier run's repeats had to agree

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
        return choosing_name(self.header, place)

    def choice_of(self, place: int) -> dict[str, str]:
        """The `chosen` of `read_texts`. A lone column that has no header cannot be named."""
        return {} if place == self.default_place else {"text": self.name_of(place)}


def _default_place(table: Table) -> int | None:
    try:
        return text_column(table, OURS)
    except ParmexError:
        return None


def _same_places(table: Table, rows: list[list[str]]) -> tuple[int, ...]:
    if not has_same_in(table):
        return ()
    place = table.place_of(SAME_IN)
    names = same_in_names(table, [row[place] for row in rows])
    return tuple(map(table.place_of, names))


def preview(path: StrPath, sheet: str | None = None) -> Preview:
    try:
        with open_texts(path, None, sheet) as table:
            rows = [list(map(as_text, row)) for _, row in islice(table.rows, ROWS_READ)]
            default_place = _default_place(table)
            same_places = _same_places(table, rows)
            return Preview(table.sheet_names, table.sheet_name, table.header, rows, default_place, same_places)
    except UnclearSheet as error:
        return preview(path, error.likeliest)
