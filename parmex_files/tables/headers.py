"""Which of a file's first rows is its header, or what its columns are if it has none."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from .columns import NAMES, SUBMISSION_TASK, as_label, as_probability, as_text, plain
from .table import Rows, Table

HEAD_ROWS, TITLE_ROWS = 50, 3
MAX_COLUMNS = 10_000
LONE_NAMES = f"{NAMES['text']} textos pregunta preguntas question frase oracion sentence mensaje message".split()
KNOWN = {name for names in NAMES.values() for name in names.split()}
# What a row without a header can be, by the shapes of its cells: Task, Label, Sentence, or anything else (an Id).
LAYOUTS = {
    "L": ("label",),
    "T[IL]L": ("task", "id", "label"),
    "[IL]L": ("id", "label"),
    "SS": ("sentence1", "sentence2"),
    "SSL": ("sentence1", "sentence2", "label"),
    "LSS|ISS": ("id", "sentence1", "sentence2"),
    "[IL]SSL": ("id", "sentence1", "sentence2", "label"),
}


class Header(NamedTuple):
    evidence: tuple[int, ...]  # compared between sheets and between delimiters, and empty for an empty one
    names: list[str]
    number: int = 0  # of its row, or 0 where the file has none
    note: str = ""


def known_names(row: Sequence[Any], chosen: Mapping[str, str]) -> int:
    names = {plain(as_text(cell)) for cell in row} - {""}
    return len(names & KNOWN) + 2 * len(names & {plain(name) for name in chosen.values() if not name.isdecimal()})


def _shape(cell: Any) -> str:
    if as_label(cell) is not None or as_probability(cell) is not None:
        return "L"
    return "T" if plain(as_text(cell)) == plain(SUBMISSION_TASK) else "S" if len(as_text(cell).split()) > 1 else "I"


def _layout(shapes: Sequence[str]) -> tuple[tuple[str, ...], int]:
    """The columns that the first row and at least half of all look like, and how many do."""
    found = [next((names for pattern, names in LAYOUTS.items() if re.fullmatch(pattern, s)), ()) for s in shapes]
    votes = found.count(found[0])
    if not found[0] or 2 * votes < len(found):
        return (), 0
    labelled = shapes[0] == "LSS" and all(shape.startswith("L") for shape in shapes)
    return ("label", "sentence1", "sentence2") if labelled else found[0], votes


def _above_texts(head: Sequence[tuple[int, list[Any]]], chosen: Mapping[str, str]) -> Header:
    """Of a lone column. Its first cell is a text, unless it is short and has no stop."""
    names = [plain(chosen["text"])] if "text" in chosen else LONE_NAMES
    for place, (number, row) in enumerate(head[: TITLE_ROWS + 1]):
        if plain(as_text(row[0])) in names and not re.search(r"[,;|\t]", str(row[0])):
            note = f"what stands above the header on line {number} was left out." * bool(place)
            return Header((0, True, 0, 2, False, len(row)), [as_text(row[0])], number, note)
    number, first = head[0][0], as_text(head[0][1][0])
    # A comma before a space is prose, and outweighs the ragged columns that it would make.
    evidence = 0, True, 0, 0, False, 1 if re.search(r"[,;|]\S|\t", first) else MAX_COLUMNS
    if re.fullmatch(r"\w+( \w+){0,2}", first):
        return Header(evidence, [first], number, f"{first!r} was read as its header.")
    return Header(evidence, ["text"], 0, "it has no header, so its first row was read as a text.")


def find_header(rows: Rows, table: Table) -> Header:
    chosen = table.chosen
    head = list(islice(((n, row[:MAX_COLUMNS]) for n, row in rows if any(map(as_text, row))), HEAD_ROWS))
    if not head:
        return Header((), [])
    first, width = head[0][1], max(n for _, row in head for n, cell in enumerate(row, 1) if as_text(cell))
    if table.holds_texts and width == 1:
        return _above_texts(head, chosen)
    known = [known_names(row, chosen) for _, row in head]
    layout, votes = _layout(["".join(map(_shape, row[: min(width, 5)])) for _, row in head])
    numbered = {role: int(choice) - 1 for role, choice in chosen.items() if choice.isdecimal()}
    if answers := [n for role, n in numbered.items() if role in ("label", "prediction", "probability", "score")]:
        headless = all(n < len(first) and _shape(first[n]) == "L" for n in answers)
    elif numbered:
        beside = known_names([cell for n, cell in enumerate(first) if n not in numbered.values()], chosen)
        headless = known[0] < 2 and beside <= max(known[1:], default=0)
    else:
        headless = bool(layout) and max(known) < 2 and not known[0]
    fits = max(numbered.values(), default=0) < width
    even = width > 1 and all(len(row) == len(first) for _, row in head)
    if headless:
        keeps_layout = not numbered or ("sentence1" in layout and "sentence1" not in chosen)
        names = list(layout) if keeps_layout else [f"column_{n}" for n in range(1, width + 1)]
        note = f"it has no header, so its columns were read as: {', '.join(names)}."
        return Header(
            (0, fits, votes, 0, even and bool(numbered)), names, 0, note * (width > 1 and "task" not in names)
        )
    is_title = sum(bool(as_text(cell)) for cell in first) < 2
    top = known.index(max(known)) if is_title or not numbered else 0
    number, row = head[top]
    note = f"what stands above the header on line {number} was left out." if top else ""
    note = note or (f"line {number} was read as its header." if numbered else "")
    evidence = known[top] * (known[top] > 1), fits, 0, known[top], even, len(row)
    return Header(evidence, [as_text(cell) for cell in row], number, note)
