"""Choosing a workbook's sheet, and reading it as rows."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from parmex_metrics import ParmexError

from .columns import as_text, listed, plain
from .headers import Header, find_header
from .table import Dialect, MarkedRow, Merge, Rows, Table, UnclearSheet


class _Tab(NamedTuple):
    name: str
    is_visible: bool
    rows: Callable[[], Rows]


def _named(table: Table, tabs: list[_Tab], choice: str) -> _Tab:
    exact = [tab for tab in tabs if tab.name == choice]
    alike = exact or [tab for tab in tabs if plain(tab.name) == plain(choice)]
    visible = [tab for tab in tabs if tab.is_visible]
    if alike:
        return alike[0]
    if choice.isdecimal() and 1 <= int(choice) <= len(visible):
        return visible[int(choice) - 1]
    raise ParmexError(f"{table.name} has no sheet {choice!r}. It has: {listed([tab.name for tab in tabs])}.")


def _choose(table: Table, tabs: list[_Tab]) -> tuple[str, Header]:
    """The user's sheet, or the first visible one that best names the columns that the job needs."""
    if table.chosen_sheet is not None:
        candidates = [_named(table, tabs, table.chosen_sheet)]
    else:
        candidates = [tab for tab in tabs if tab.is_visible]
    headers = {}
    for tab in candidates:
        header = find_header(tab.rows(), table)
        if header:
            headers[tab.name] = header
    if not headers:
        raise ParmexError(f"{table.name} is empty, in {listed([repr(tab.name) for tab in candidates])}.")
    name = max(headers, key=lambda name: headers[name].evidence)
    if len(headers) > 1:
        names, votes = headers[name].evidence
        is_first = name == next(iter(headers))
        if not (names > 1 or votes or (names and is_first)):
            cause = f"{table.name} has the sheets {listed(list(headers))}, and none names the columns that are needed."
            error = UnclearSheet(cause, "Choose one with --sheet NAME.")
            error.likeliest = name
            raise error
        table.notes.append(f"{table.name} has several sheets, and only {name!r} was read.")
    if len(tabs) > 1:
        table.extras.append("other sheets")
    table.sheet_names = [tab.name for tab in tabs if tab.is_visible]
    table.sheet_name = name
    table.unit = "row"
    table.dialect = Dialect(encoding="utf-8-sig")  # or Excel would break the accents of a CSV file made from it
    return name, headers[name]


def _filled_down(rows: Rows, merges: Iterable[Merge]) -> Rows:
    """A merged cell's value belongs to each row that it spans, unless that row is empty."""
    starting = defaultdict(list)
    for merge in merges:
        starting[merge.top].append(merge)
    spanning: dict[Merge, Any] = {}
    for number, row in rows:
        spanning = {merge: top_row for merge, top_row in spanning.items() if merge.bottom >= number}
        if spanning and any(map(as_text, row)):
            for (place, _, _), top_row in spanning.items():
                row.extend([None] * (place + 1 - len(row)))
                row[place] = top_row[place]
                if isinstance(row, MarkedRow) and place in top_row.formats:
                    row.formats = {**row.formats, place: top_row.formats[place]}
        spanning |= {merge: row for merge in starting.pop(number, ()) if merge.place < len(row)}
        yield number, row


def _from_header(table: Table, header: Header, rows: Rows, width: int) -> tuple[Header, Rows]:
    """What stands beside the table is read too, as columns with no name."""
    below = (pair for pair in _filled_down(rows, table.merges) if pair[0] >= header.number)
    names = header.names
    if not header.is_missing:
        _, cells = next(below)
        names = [cell if isinstance(cell, str) else as_text(cell) for cell in cells]
    return header._replace(names=names[:width] + [""] * (width - len(names))), below


def xlsx_rows(table: Table, data: bytes) -> tuple[Header, Rows]:
    from .xlsx import Book, Sheet

    book = Book(data)
    tabs = [_Tab(name, name not in book.hidden, partial(book.rows, name)) for name in book.sheets]
    name, header = _choose(table, tabs)
    table.sheet = sheet = Sheet(book, name, header)
    table.merges = sheet.merges
    table.hidden_rows = sheet.hidden_rows
    table.uncalculated = sheet.uncalculated
    table.extras += sheet.extras
    return _from_header(table, sheet.header, book.rows(name), sheet.width)


def _calamine_value(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return None if cell == "" else cell


def other_workbook_rows(table: Table, data: bytes) -> tuple[Header, Rows]:
    """Of .xls, .xlsb and .ods files, which are read for their values alone."""
    import python_calamine as calamine

    from .ods_merges import ods_merges

    def rows(name: str) -> Rows:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        for number, cells in enumerate(sheet.to_python(skip_empty_area=False), 1):
            yield number, [_calamine_value(cell) for cell in cells]

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        tabs = []
        for about in book.sheets_metadata:
            if about.typ == calamine.SheetTypeEnum.WorkSheet:
                is_visible = about.visible == calamine.SheetVisibleEnum.Visible
                tabs.append(_Tab(about.name, is_visible, partial(rows, about.name)))
        name, header = _choose(table, tabs)
    except calamine.CalamineError as error:
        cause = f"is damaged, needs a password or is no workbook ({error})"
        raise ParmexError(f"{table.name} {cause}. Save it as plain .xlsx.") from error
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:  # in .ods and .xlsb
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        last_row, _ = sheet.end or (0, 0)
        table.merges = ods_merges(data, name, last_row + 1)
    else:
        ranges = sheet.merged_cell_ranges or []
        table.merges = [Merge(left, top + 1, bottom + 1) for (top, left), (bottom, _) in ranges if bottom > top]
    table.extras.append("any formats, formulas, links, comments and hiding of rows, which only .xlsx files keep")
    _, last_place = sheet.end or (0, 0)
    return _from_header(table, header, rows(name), last_place + 1)
