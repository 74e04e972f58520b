"""Tables and paragraphs as terminal text, Markdown, LaTeX or HTML."""

import html
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from . import escaping

WIDTH = 80
WIDEST_CELL = 34


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # these align left, and repeat when a wide table is cut in parts


Block = Table | str


def _parts(table: Table, widths: list[int]) -> list[list[int]]:
    """The columns, in as many tables as it takes to fit the page."""
    fixed = list(range(table.text_columns))
    parts = [list(fixed)]
    for column in range(table.text_columns, len(widths)):
        if parts[-1] != fixed and sum(widths[c] + 2 for c in parts[-1]) + widths[column] > WIDTH:
            parts.append(list(fixed))
        parts[-1].append(column)
    return parts


def _widths(rows: list[list[str]]) -> list[int]:
    return [max(1, min(WIDEST_CELL, max(map(len, column)))) for column in zip(*rows)]


def _text_table(table: Table) -> Iterator[str]:
    rows = [[escaping.terminal(cell) for cell in row] for row in [table.header, *table.rows]]
    widths, fixed = _widths(rows), range(table.text_columns)
    parts = _parts(table, widths)
    for part in parts:
        lines = [textwrap.fill(escaping.terminal(table.title), WIDTH)] if part is parts[0] and table.title else []
        for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
            folded = {c: textwrap.wrap(row[c], widths[c]) for c in part}
            for depth in range(max(map(len, folded.values()))):
                cells = {c: "".join(folded[c][depth : depth + 1]) for c in part}
                aligned = (cell.ljust(widths[c]) if c in fixed else cell.rjust(widths[c]) for c, cell in cells.items())
                lines.append("  ".join(aligned).rstrip())
        yield "\n".join(lines)


def as_text(blocks: Sequence[Block]) -> str:
    parts: list[str] = []
    for block in blocks:
        if isinstance(block, Table):
            parts += _text_table(block)
        else:
            parts.append(textwrap.fill(escaping.terminal(block), WIDTH, break_on_hyphens=False))
    return "\n\n".join(parts)


def as_markdown(blocks: Sequence[Block]) -> str:
    def table(block: Table) -> str:
        rule = ["---" if c < block.text_columns else "---:" for c in range(len(block.header))]
        header, *rows = ([escaping.markdown(cell) for cell in row] for row in [block.header, *block.rows])
        title = f"**{escaping.markdown(block.title)}**\n\n" if block.title else ""
        return title + "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])

    return "\n\n".join(table(block) if isinstance(block, Table) else escaping.markdown(block) for block in blocks)


def as_latex(blocks: Sequence[Block]) -> str:
    """A fragment that needs no package."""

    def tabular(block: Table, part: list[int]) -> str:
        lines = [block.header, *block.rows]
        header, *rows = (" & ".join(escaping.latex(line[c]) for c in part) + r" \\" for line in lines)
        columns = "".join("l" if c < block.text_columns else "r" for c in part)
        body = [r"\hline", header, r"\hline", *rows, r"\hline"]
        return "\n".join([rf"\begin{{tabular}}{{{columns}}}", *body, r"\end{tabular}\par\medskip"])

    def table(block: Table) -> str:
        opening = [r"\begin{table}[htbp]", r"\centering\small", rf"\caption{{{escaping.latex(block.title)}}}"]
        parts = _parts(block, _widths([block.header, *block.rows]))
        return "\n".join([*opening, *(tabular(block, part) for part in parts), r"\end{table}"])

    return "\n\n".join(table(block) if isinstance(block, Table) else escaping.latex(block) for block in blocks)


def as_html(blocks: Sequence[Block]) -> str:
    def text(tag: str, content: str) -> str:
        return f"<{tag}>{html.escape(escaping.terminal(content))}</{tag}>"

    def table(block: Table) -> str:
        rows = [("th", block.header), *(("td", row) for row in block.rows)]
        body = "".join(f"<tr>{''.join(text(tag, cell) for cell in row)}</tr>" for tag, row in rows)
        return f"<table>{text('caption', block.title)}{body}</table>"

    content = "".join(table(block) if isinstance(block, Table) else text("p", block) for block in blocks)
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'  # notebooks read $...$ as mathematics
