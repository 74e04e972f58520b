"""An open table: its header, its rows as they are read, and messages that say where a fault lies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from parmex_metrics import ParmexError
from parmex_metrics.support.files import StrPath

from .columns import NAMES, listed, plain

Opener = Callable[[], IO[bytes]]
Rows = Iterator[tuple[int, list[Any]]]  # each with its number in the file
MAX_COLUMNS = 10_000


class MarkedRow(list[Any]):
    """A row of which its file says more than the values."""

    formats: Mapping[int, str] = {}  # in a workbook: the number format of each place that has one
    absent: Sequence[int] = ()  # in JSON: the places of the keys that only other records have


class Dialect(NamedTuple):
    """How to write a delimited file."""

    delimiter: str = ","
    encoding: str = "utf-8"
    line_end: str = "\n"
    decimal_mark: str = "."
    titles: Sequence[Sequence[str]] = ()  # the rows above the header


class Merge(NamedTuple):
    """A cell that spans several rows."""

    place: int
    top: int
    bottom: int


class NoSuchColumn(ParmexError):
    """Its first argument is the cause, and any second one is advice."""

    def __str__(self) -> str:
        return " ".join(self.args)


class UnclearSheet(NoSuchColumn):
    likeliest: str


@contextmanager
def flags_of(role: str) -> Iterator[None]:
    """Around the reading of a command's second table, which has flags of its own, such as --gold-column."""
    try:
        yield
    except NoSuchColumn as error:
        cause, *advice = error.args
        reworded = [sentence.replace(" --", f" --{role}-") for sentence in advice]
        raise NoSuchColumn(cause, *reworded) from error


@dataclass
class Table:
    name: str
    header: list[str] = field(default_factory=list)
    rows: Rows = field(default_factory=lambda: iter(()))
    chosen: Mapping[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unit: str = "line"
    row_limit: tuple[int, str] | None = None  # and what to say of a table past it
    holds_texts: bool = False  # then an empty row is a row, and a lone column need not have a header
    chosen_sheet: str | None = None
    sheet_names: Sequence[str] = ()  # of a workbook's visible ones
    sheet_name: str | None = None  # of the one that is read

    # What the table needs to be written back, each from the formats that have it.
    path: StrPath | None = None
    schema: Any = None  # of a Parquet file
    types: Sequence[Any] = ()  # Arrow's for each column, or None for one whose cells must say
    dialect: Dialect = Dialect()
    sheet: Any = None  # an xlsx.Sheet
    merges: Sequence[Merge] = ()
    hidden_rows: set[int] = field(default_factory=set)
    uncalculated: Mapping[int, list[str]] = field(default_factory=dict)  # by place, formulas with no stored value
    extras: list[str] = field(default_factory=list)  # what the file holds beside these rows, in words

    def find(self, role: str) -> int | None:
        """The column that has this role, to read its values."""
        place = self.locate(role)
        self.need_values(place)
        return place

    def need_values(self, place: int | None) -> None:
        if place is not None and place in self.uncalculated:
            raise ParmexError(
                f"{self.name} has formulas with no stored value in {listed(self.uncalculated[place])}. "
                "Open it in a spreadsheet, and save it."
            )

    def locate(self, role: str) -> int | None:
        """The column that has this role: the one the user chose, or one with a usual name."""
        choice = self.chosen.get(role)
        if not choice:
            return self._first_named(NAMES[role].split())
        return self.place_of(choice)

    def has(self, name: str) -> bool:
        return plain(name) in map(plain, self.header)

    def place_of(self, choice: str) -> int:
        """Of the column with this name or number."""
        if self.header.count(choice) == 1:
            return self.header.index(choice)
        place = self._first_named([plain(choice)])
        if place is not None:
            return place
        if choice.isdecimal() and 1 <= int(choice) <= len(self.header):
            return int(choice) - 1
        raise NoSuchColumn(f"{self.name} has no column {choice!r}. It has: {listed(self.header)}.")

    def _first_named(self, wanted: list[str]) -> int | None:
        names = [plain(name) for name in self.header]
        for name in wanted:
            if name not in names:
                continue
            place = names.index(name)
            if names.count(name) > 1:
                raise ParmexError(f"{self.name} has more than one column called {self.header[place]!r}.")
            return place
        return None

    def require(self, role: str, advice: str = "") -> int:
        place = self.find(role)
        if place is None:
            raise NoSuchColumn(
                f"{self.name} has no column for {role}: it has {listed(self.header)}.",
                f"Name it with --column {role}=NAME.{advice}",
            )
        return place

    def fault(self, number: int, cause: str) -> ParmexError:
        return ParmexError(f"{self.name}, {self.unit} {number}: {cause}")

    def check_rows(self, count: int) -> None:
        if not self.row_limit:
            return
        most_rows, complaint = self.row_limit
        if count > most_rows:
            raise ParmexError(f"{self.name} {complaint}.")
