"""The lines of a PDF, without its running headers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium

from .paragraphs import SENTENCE_END, Line, UnreadableError

MAX_PAGES = 2_000
MAX_CHARACTERS = 10_000_000
SMALL_PRINT = 0.92  # of the usual height
EDGE_LINES = 3  # at the top and at the bottom of a page
WORDS_ON_A_SCAN = 20  # a scanner's stamp, or a header
PAGE_NUMBER = re.compile(r"\W*((p[aá]g(ina|e)?|p)\W*)?(\d{1,4}|[ivx]{1,5})(\s*(de|of|/)\s*\d+)?\W*", re.IGNORECASE)
HYPHEN = "\x02"  # PDFium's mark for one that ends a line
LOOSE_ACCENTS = {"´": "\u0301", "˜": "\u0303", "¨": "\u0308"}  # TeX's old fonts put them before the letter


class _Printed(NamedTuple):
    text: str
    page: int
    left: float
    bottom: float
    width: float
    height: float


def _mended(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace(HYPHEN, "-")
    return re.sub(
        "´[aeıou]|˜n|¨u", lambda two: two[0][1].replace("ı", "i") + LOOSE_ACCENTS[two[0][0]], text, flags=re.I
    )


def _printed(characters: Any, page: int) -> Iterator[_Printed]:
    text = "".join(chr(pdfium.raw.FPDFText_GetUnicode(characters, n)) for n in range(characters.count_chars()))
    for line in re.finditer(rf"\S(?:[^\r\n{HYPHEN}]*\S)?", text):
        places = line.start(), (line.start() + line.end()) // 2, line.end() - 1
        boxes = np.array([characters.get_charbox(place, loose=True) for place in places])
        _, bottom, _, top = boxes[np.argmax(boxes[:, 3] - boxes[:, 1])]  # not that of a footnote's mark
        yield _Printed(_mended(line[0]), page, boxes[0, 0], bottom, abs(boxes[2, 2] - boxes[0, 0]), top - bottom)


def _is_scan(page: Any, lines: list[_Printed]) -> bool:
    """Or so badly encoded that only its picture can be read."""
    text = " ".join(line.text for line in lines)
    if len(text.split()) >= WORDS_ON_A_SCAN:
        return len(re.findall("[\x00-\x1f\ue000-\uf8ff\ufffd]", text)) > len(text) / 5
    images = [image.get_bounds() for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    return bool(area > page.get_width() * page.get_height() / 4)


def _without_margins(pages: list[list[_Printed]]) -> list[list[_Printed]]:
    def key(line: _Printed) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.bottom / 4)

    by_height = [sorted(lines, key=lambda line: line.bottom) for lines in pages]
    edges = [{*lines[:EDGE_LINES], *lines[-EDGE_LINES:]} for lines in by_height]
    counts = Counter(found for lines in edges for found in set(map(key, lines)))
    often = max(2, min(4, len(pages) / 3))  # odd and even pages may differ, and so may chapters
    dropped = {line for lines in edges for line in lines if counts[key(line)] >= often}
    dropped |= {line for lines in by_height for line in lines[:1] + lines[-1:] if PAGE_NUMBER.fullmatch(line.text)}
    return [[line for line in lines if line not in dropped] for lines in pages]


def _notes_last(pages: list[list[_Printed]]) -> list[_Printed]:
    """A footnote would otherwise cut the sentence that runs on to the next page or column."""
    usual = np.median([line.height for lines in pages for line in lines])
    body, notes = list[_Printed](), list[_Printed]()
    for lines in pages:
        rises = [n for n in range(1, len(lines)) if lines[n].bottom > lines[n - 1].bottom + 5 * usual]
        for column in (lines[start:end] for start, end in pairwise([0, *rises, len(lines)])):
            small = max(
                (n + 1 for n, line in enumerate(column) if line.height > SMALL_PRINT * usual), default=len(column)
            )
            first = next((n for n in range(small, len(column)) if column[n].text[0].isdigit()), len(column))
            body += column[:first]
            notes += column[first:]
    return body + notes


def _as_lines(printed: list[_Printed]) -> Iterator[Line]:
    drops = [before.bottom - line.bottom for before, line in pairwise(printed)]
    leading = np.quantile([drop for drop in drops if drop > 2] or [0], 0.3)
    full = np.quantile([line.width for line in printed], 0.85)
    for before, line, after, drop in zip([printed[0], *printed], printed, [*printed[1:], printed[-1]], [0, *drops]):
        is_indented = line.height < line.left - before.left < full / 4 and SENTENCE_END.search(before.text)
        is_apart = drop > 1.25 * leading and not line.text[0].islower()
        next_word = line.height / 2 * len(after.text.split()[0])
        is_note = line.text[0].isdigit() and line.height < SMALL_PRINT * before.height
        is_first = bool(is_apart or is_indented or is_note or line.page < before.page)
        yield Line(line.text, line.page, is_first, line.width + next_word > 0.88 * full)


def read(data: bytes) -> tuple[list[Line], tuple[int, ...]]:
    """Its lines, and the numbers of the pages that are pictures."""
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        raise UnreadableError("encrypted" if is_locked else "damaged") from error
    pages, scanned, size = [], [], 0
    with closing(document):
        if len(document) > MAX_PAGES:
            raise UnreadableError("too large", f"{MAX_PAGES:,} pages")
        for number, page in enumerate(document, 1):
            with closing(page):
                characters = page.get_textpage()
                if (size := size + characters.count_chars()) > MAX_CHARACTERS:
                    raise UnreadableError("too large", f"{MAX_CHARACTERS:,} characters")
                lines = list(_printed(characters, number))
                if _is_scan(page, lines):
                    scanned.append(number)
                elif lines:
                    pages.append(lines)
    if scanned and len(scanned) >= len(pages):
        raise UnreadableError("scanned")
    pages = _without_margins(pages)
    return list(_as_lines(_notes_last(pages))) if any(pages) else [], tuple(scanned)
