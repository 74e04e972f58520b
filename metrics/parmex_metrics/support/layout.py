"""Users' text, escaped, as paragraphs and tables for a terminal, Markdown, LaTeX or HTML."""

import html
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import tabulate

from . import escaping

__all__ = ["Block", "PrintedTable", "as_html", "as_latex", "as_markdown", "as_text"]

WIDTH = 80
WIDEST_CELL = 34
GAP = 2  # tabulate leaves these spaces beside each heading, and between columns


@dataclass(frozen=True)
class PrintedTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # these align left, and repeat when a wide table is cut in panels


Block = PrintedTable | str


def _tabulated(table: PrintedTable, style: str, escape: Callable[[str], str], **options: Any) -> str:
    header = [escape(cell) for cell in table.header]
    rows = []
    for row in table.rows:
        rows.append([escape(cell) for cell in row])
    alignment = ["left" if column < table.text_columns else "right" for column in range(len(header))]
    return tabulate.tabulate(rows, header, style, colalign=alignment, disable_numparse=True, **options)


def _cell_width(cell: str) -> int:
    return min(WIDEST_CELL, len(escaping.terminal(cell)))


def _column_widths(table: PrintedTable) -> list[int]:
    widths = [_cell_width(heading) + GAP for heading in table.header]
    for row in table.rows:
        widths = [max(width, _cell_width(cell)) for width, cell in zip(widths, row)]
    return widths


def _with_columns(table: PrintedTable, columns: list[int]) -> PrintedTable:
    header = [table.header[column] for column in columns]
    rows = []
    for row in table.rows:
        rows.append([row[column] for column in columns])
    return replace(table, header=header, rows=rows)


def _panels(table: PrintedTable) -> Iterator[PrintedTable]:
    """As many tables as it takes to fit the page."""
    widths = _column_widths(table)
    repeated = list(range(table.text_columns))
    figures: list[int] = []
    for column in range(table.text_columns, len(widths)):
        taken = sum(widths[earlier] + GAP for earlier in repeated + figures)
        if figures and taken + widths[column] > WIDTH:
            yield _with_columns(table, repeated + figures)
            figures = []
        figures.append(column)
    yield _with_columns(table, repeated + figures)


def _joined(blocks: Sequence[Block], table: Callable[[PrintedTable], str], paragraph: Callable[[str], str]) -> str:
    texts = []
    for block in blocks:
        if isinstance(block, PrintedTable):
            texts.append(table(block))
        else:
            texts.append(paragraph(block))
    return "\n\n".join(texts)


def as_text(blocks: Sequence[Block]) -> str:
    def folded(text: str, width: int = WIDTH) -> str:
        return textwrap.fill(escaping.terminal(text), width, break_on_hyphens=False)

    def folded_cell(text: str) -> str:
        return folded(text, WIDEST_CELL)

    def table(block: PrintedTable) -> str:
        title = f"{folded(block.title)}\n" if block.title else ""
        panels = [_tabulated(panel, "simple", folded_cell) for panel in _panels(block)]
        return title + "\n\n".join(panels)

    return _joined(blocks, table, folded)


def as_markdown(blocks: Sequence[Block]) -> str:
    def table(block: PrintedTable) -> str:
        title = f"**{escaping.markdown(block.title)}**\n\n" if block.title else ""
        return title + _tabulated(block, "pipe", escaping.markdown)

    return _joined(blocks, table, escaping.markdown)


def as_latex(blocks: Sequence[Block]) -> str:
    """A fragment that needs no package."""

    def table(block: PrintedTable) -> str:
        opening = [r"\begin{table}[htbp]", r"\centering\small", rf"\caption{{{escaping.latex(block.title)}}}"]
        panels = (_tabulated(panel, "latex_raw", escaping.latex) + r"\par\medskip" for panel in _panels(block))
        return "\n".join([*opening, *panels, r"\end{table}"])

    return _joined(blocks, table, escaping.latex)


def as_html(blocks: Sequence[Block]) -> str:
    def escape(text: str) -> str:
        return html.escape(escaping.terminal(text))

    def table(block: PrintedTable) -> str:
        caption = f"<table><caption>{escape(block.title)}</caption>"
        return _tabulated(block, "unsafehtml", escape).replace("<table>", caption, 1)

    def paragraph(text: str) -> str:
        return f"<p>{escape(text)}</p>"

    content = _joined(blocks, table, paragraph)
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'  # notebooks read $...$ as mathematics
