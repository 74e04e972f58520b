"""A PDF's pages: their own text where it is what they show, and OCR for the rest."""

import heapq
from contextlib import closing
from functools import partial
from operator import attrgetter
from typing import Any

import pypdfium2 as pdfium

from . import gibberish
from .draft import LONGEST_HEADER, Draft, stand_in
from .paragraphs import Line, UnreadableError
from .pdf_ink import Ink, Unseen, drawn
from .pdf_layout import Printed, laid_out, printed_lines

MAX_PAGES = 2_000
MAX_CHARACTERS = 10_000_000
OCR_PIXELS = 9_000_000
FEWEST_GARBLED = 120  # characters on a page. Fewer may be a formula
SAME_TEXT, OTHER_TEXT = 0.85, 0.3  # the share of one text's words that another has
LAYERS_VERIFIED = 5  # pages. If a scanner's text is true on so many, it is believed on the rest


def _share_within(text: str, other: str) -> float:
    known = set(gibberish.words_of(other))
    words = gibberish.words_of(text)
    return sum(word in known for word in words) / max(1, len(words))


def _without(text: str, runs: list[Unseen]) -> str:
    """It still has a letter for each of the page's characters."""
    letters = list(text)
    for run in runs:
        start, stop = run.places.start, run.places.stop
        letters[start:stop] = stand_in(text[start:stop], run.is_tiny) * len(run.places)
    return "".join(letters)


def _only(text: str, runs: list[Unseen]) -> str:
    letters = [" "] * len(text)
    for run in runs:
        start, stop = run.places.start, run.places.stop
        letters[start:stop] = text[start:stop]
    return " ".join("".join(letters).split()).encode(errors="replace").decode()


def _layer_and_hidden(unseen: list[Unseen]) -> tuple[list[Unseen], list[Unseen]]:
    layer = [run for run in unseen if run.is_on_ink]
    hidden = [run for run in unseen if not run.is_on_ink]
    if sum(len(run.places) for run in layer) > 4 * sum(len(run.places) for run in hidden):
        return unseen, []  # a scanner misplaces some of its words
    return layer, hidden


class _Reader:
    def __init__(self, document: Any, draft: Draft) -> None:
        self.document = document
        self.draft = draft
        self.recognised: list[Line] = []
        self.character_count = 0
        self.true_layers = 0

    def _page(self) -> Any:
        return closing(self.document[self.draft.page - 1])

    def _whole_page(self) -> Any:
        with self._page() as page:
            return drawn(page, OCR_PIXELS)

    def _text(self, characters: Any) -> str:
        count = characters.count_chars()
        self.character_count += count
        if self.character_count > MAX_CHARACTERS:
            raise UnreadableError("too large", f"{MAX_CHARACTERS:,} characters")
        return "".join(chr(pdfium.raw.FPDFText_GetUnicode(characters, place)) for place in range(count))

    def _is_a_true_layer(self, layer: str, page: Any) -> bool:
        """A scanner lays what it read, unseen, over the picture. Anyone can lay another text there."""
        if self.true_layers >= LAYERS_VERIFIED:
            return True
        reading = self.draft.recognise(partial(drawn, page, OCR_PIXELS), without_ocr="unverified")
        if not reading:
            return True
        pictured_share = _share_within(layer, reading.text)
        if min(pictured_share, _share_within(reading.text, layer)) >= SAME_TEXT:
            self.true_layers += 1
            return True
        if pictured_share < OTHER_TEXT and not reading.is_whole:  # a tablet reads handwriting, and Tesseract does not
            return True
        if pictured_share < OTHER_TEXT and not gibberish.is_gibberish(layer):
            self.draft.hide(layer)
        self.recognised += reading.lines
        return False

    def _of_a_garbled_page(self, lines: list[Printed], legible: list[Printed]) -> list[Printed]:
        reading = self.draft.recognise(self._whole_page, without_ocr="garbled")
        if not reading or not reading.lines:
            return legible if len(legible) > len(lines) / 2 else []
        if _share_within(reading.text, " ".join(line.text for line in lines)) >= SAME_TEXT:
            return lines
        self.recognised += reading.lines
        return []

    def _read(self, page: Any) -> list[Printed]:
        ink = Ink(page)
        text = self._text(ink.characters)
        layer, hidden = _layer_and_hidden(list(ink.unseen(text)))
        self.draft.hide(_only(text, hidden))
        has_pictures = ink.may_have_pictured_text(self.draft.is_a_clipping)
        layer_text = _only(text, layer)
        is_scanned = len(layer_text.split()) > LONGEST_HEADER  # and not only a title
        if is_scanned and not has_pictures:
            self.draft.hide(layer_text)
        if is_scanned and not (has_pictures and self._is_a_true_layer(layer_text, page)):
            hidden = hidden + layer
        shown = _without(text, hidden)
        lines = list(printed_lines(shown, ink.characters, self.draft.page))
        if is_scanned and has_pictures:
            return lines
        legible = [line for line in lines if not gibberish.is_gibberish(line.text)]
        garbled_length = sum(len(line.text) for line in set(lines).difference(legible))
        if garbled_length >= min(FEWEST_GARBLED, len(shown) / 2 + 1) or gibberish.is_unknown_language(shown):
            return self._of_a_garbled_page(lines, legible)
        if has_pictures and (reading := self.draft.recognise(partial(drawn, page, OCR_PIXELS))):
            self.recognised += reading.lines
        return lines

    def read_page(self) -> list[Printed]:
        with self._page() as page:  # what was typed into a form, or over the page, becomes part of it
            pdfium.raw.FPDFPage_Flatten(page, pdfium.raw.FLAT_NORMALDISPLAY)
        with self._page() as page:
            return self._read(page)


def read(data: bytes, draft: Draft) -> None:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        raise UnreadableError("encrypted" if is_locked else "damaged") from error
    with closing(document):
        if len(document) > MAX_PAGES:
            raise UnreadableError("too large", f"{MAX_PAGES:,} pages")
        document.init_forms()
        if document.count_attachments():
            draft.miss("embedded")
        reader = _Reader(document, draft)
        pages = []
        for number in range(1, len(document) + 1):
            draft.page = number
            pages.append(reader.read_page())
    for line in heapq.merge(laid_out(pages), reader.recognised, key=attrgetter("number")):
        draft.add(line)
