"""What a table holds from an earlier run of `dedupe`: its groups, its matches, and a person's decisions on them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from parmex_metrics import ParmexError

from ..text import same_text_key
from .columns import as_label, as_number, choosing_name, plain
from .table import NoSuchColumn, Table
from .user_table import UserTable

__all__ = [
    "AGAINST_COLUMNS",
    "COLUMNS",
    "OURS",
    "REPEAT",
    "REVIEW",
    "SAME_IN",
    "Mark",
    "MatchFinder",
    "has_same_in",
    "is_decision",
    "is_marked",
    "read_marks",
    "same_in_cell",
    "same_in_names",
]

REPEAT, REVIEW = "repeat", "review"
COLUMNS = ("group", "keep", "probability", "verdict", "match_row", "match_text", "difference", "decision")
AGAINST_COLUMNS = ("against_row", "against_text")
SAME_IN = "same_in"  # it names the columns of `--same`
OURS = (*COLUMNS, *AGAINST_COLUMNS, SAME_IN)
NAMES_PARTED_BY = "|"
SAME_WORDS = ("same", "igual", "iguales", "mismo", "misma")
DIFFERENT_WORDS = ("different", "distinto", "distinta", "distintos", "distintas", "diferente", "diferentes")


@dataclass(frozen=True, slots=True)
class Mark:
    group: int | None = None
    probability: float | None = None
    verdict: str = ""
    match_row: int | None = None  # from 1, as it was written
    match_text: str = ""
    decision: str = ""  # as the person wrote it
    is_rescued: bool = False  # a repeat whose `keep` a person has made true

    @property
    def is_same(self) -> bool:
        return plain(self.decision) in SAME_WORDS


def is_decision(word: str) -> bool:
    return plain(word) in SAME_WORDS + DIFFERENT_WORDS


def is_marked(table: Table | UserTable) -> bool:
    return table.has("decision") and table.has("match_text")


def has_same_in(table: Table | UserTable) -> bool:
    """In a table that is not marked, a column of that name is the user's."""
    return is_marked(table) and table.has(SAME_IN)


def _whole_number(cell: str) -> int | None:
    number = as_number(cell)
    return int(number) if number is not None and number.is_integer() else None


def read_marks(table: UserTable) -> list[Mark]:
    """One for each row. A decision that cannot be understood is refused, since it may be meant to save a row."""
    if not is_marked(table):
        return [Mark()] * len(table)
    names = ("group", "keep", "probability", "verdict", "match_row", "match_text", "decision")
    columns = [table.column(name) if table.has(name) else [""] * len(table) for name in names]
    marks = []
    for number, cells in zip(table.numbers, zip(*columns)):
        group, keep, probability, verdict, match_row, match_text, decision = cells
        decision = decision.strip()
        if decision and not is_decision(decision):
            advice = "Write same or different, or igual or distinto, or leave it empty."
            raise table.source.fault(number, f"the decision {decision[:40]!r} is not known. {advice}")
        mark = Mark(
            group=_whole_number(group),
            probability=as_number(probability),
            verdict=verdict,
            match_row=_whole_number(match_row),
            match_text=match_text,
            decision=decision,
            is_rescued=verdict == REPEAT and as_label(keep) == 1,
        )
        if mark.is_same and not mark.match_text and mark.match_row is None:
            raise table.source.fault(number, f"it is decided as {decision!r}, but has no match. Fill in its match_row.")
        marks.append(mark)
    return marks


def same_in_cell(header: Sequence[str], places: Iterable[int]) -> str:
    """`header` is that of the marked table. A column whose name would not be read back goes by its number."""
    names = []
    for place in places:
        name = choosing_name(header, place).strip()
        names.append(str(place + 1) if NAMES_PARTED_BY in name else name)
    return f" {NAMES_PARTED_BY} ".join(names)


def same_in_names(table: Table, cells: Iterable[str]) -> list[str]:
    """From the cells of its column `same_in`. Tables that were pasted together keep the columns of them all."""
    names: dict[str, None] = {}
    for cell in filter(None, dict.fromkeys(cells)):
        names |= dict.fromkeys(map(str.strip, cell.split(NAMES_PARTED_BY)))
    for name in names:
        try:
            table.place_of(name)
        except NoSuchColumn:
            raise ParmexError(
                f"{table.name} was marked by joining only rows that agree in {name!r}, and lacks that column now. "
                f"Put it back, or delete the column {SAME_IN}."
            ) from None
    return list(names)


class MatchFinder:
    """A person may have sorted or deleted rows, so a match is known by its text first, and by its number second."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.count = len(texts)
        self.rows_by_key = defaultdict(list)
        for row, text in enumerate(texts):
            self.rows_by_key[same_text_key(text)].append(row)

    def rows_for(self, mark: Mark) -> list[int]:
        """Those that may be its match, from 0, the likeliest first."""
        numbered = [mark.match_row - 1] if mark.match_row and 0 < mark.match_row <= self.count else []
        if not mark.match_text:
            return numbered
        rows = self.rows_by_key.get(same_text_key(mark.match_text), [])
        return [row for row in numbered if row in rows] + rows
