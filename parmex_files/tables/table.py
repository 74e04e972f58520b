"""An open table: its header, its rows as they are read, and messages that say where a fault lies."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Any

import pyarrow as pa

from parmex_metrics import ParmexError

from .columns import NAMES, listed, plain

Opener = Callable[[], IO[bytes]]
Rows = Iterator[tuple[int, list[Any]]]  # each with its number in the file


class NoSuchColumn(ParmexError):
    """Its first argument is the cause, and any second one is advice."""

    def __str__(self) -> str:
        return " ".join(self.args)


@contextmanager
def columns_named_with(flag: str) -> Iterator[None]:
    """Around the reading of a command's second table, whose columns have a flag of their own."""
    try:
        yield
    except NoSuchColumn as error:
        cause, *advice = error.args
        reworded = [sentence.replace("--column", flag) for sentence in advice]
        raise NoSuchColumn(cause, *reworded) from error


@dataclass
class Table:
    name: str
    header: list[str] = field(default_factory=list)
    rows: Rows = field(default_factory=lambda: iter(()))
    chosen: Mapping[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unit: str = "line"
    schema: pa.Schema | None = None
    row_limit: tuple[int, str] | None = None  # and what to say of a table past it
    holds_texts: bool = False  # then an empty row is a row, and a lone column need not have a header

    def find(self, role: str) -> int | None:
        """The column that has this role: the one the user chose, by name or number, or one with a usual name."""
        choice = self.chosen.get(role)
        if choice is not None and self.header.count(choice) == 1:
            return self.header.index(choice)
        if not choice:
            return self._first_named(NAMES[role].split())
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
