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


@dataclass(frozen=True)
class PrintedTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # these align left, and repeat when a wide table is cut in panels


Block = PrintedTable | str


def _tabulated(table: PrintedTable, style: str, escape: Callable[[str], str], **options: Any) -> str:
    header, *rows = ([escape(cell) for cell in row] for row in [table.header, *table.rows])
    alignment = ["left" if column < table.text_columns else "right" for column in range(len(header))]
    return tabulate.tabulate(rows, header, style, colalign=alignment, disable_numparse=True, **options)


def _panels(table: PrintedTable) -> Iterator[PrintedTable]:
    """As many tables as it takes to fit the page."""
    # tabulate leaves two spaces beside each heading, and two between columns.
    cells = zip(*([escaping.terminal(cell) for cell in row] for row in [table.header, *table.rows]))
    widths = [max(min(WIDEST_CELL, len(cell)) + 2 * (not n) for n, cell in enumerate(own)) + 2 for own in cells]
    fixed = list(range(table.text_columns))
    panels = [list(fixed)]
    for column in range(table.text_columns, len(widths)):
        if panels[-1] != fixed and sum(widths[c] for c in [*panels[-1], column]) - 2 > WIDTH:
            panels.append(list(fixed))
        panels[-1].append(column)
    for panel in panels:
        header, *rows = ([row[column] for column in panel] for row in [table.header, *table.rows])
        yield replace(table, header=header, rows=rows)


def _joined(blocks: Sequence[Block], table: Callable[[PrintedTable], str], paragraph: Callable[[str], str]) -> str:
    return "\n\n".join(table(block) if isinstance(block, PrintedTable) else paragraph(block) for block in blocks)


def as_text(blocks: Sequence[Block]) -> str:
    def folded(text: str, width: int = WIDTH) -> str:
        return textwrap.fill(escaping.terminal(text), width, break_on_hyphens=False)

    def table(block: PrintedTable) -> str:
        panels = (_tabulated(panel, "simple", lambda cell: folded(cell, WIDEST_CELL)) for panel in _panels(block))
        return (f"{folded(block.title)}\n" if block.title else "") + "\n\n".join(panels)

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

    content = _joined(blocks, table, lambda text: f"<p>{escape(text)}</p>")
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'  # notebooks read $...$ as mathematics
