"""What every format's reader writes to: the text that shows, the text that does not, and what could not be read."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from ..text import MAX_DOCUMENT_BYTES
from . import disguises, ocr
from .looks import Look
from .paragraphs import Document, Line, Place, UnreadableError, unwrapped

MAX_PICTURES = 100  # and pages, that OCR reads in one file
MAX_EMBEDDED = 100
SMALLEST_PICTURE = 200  # points, on its longer side. A smaller one is a logo, unless it shows lines of writing
ICON = 100  # points. No person could read a paragraph in less
LONGEST_HEADER = 40  # words. A longer running header is read, once
COVER_LINE, WHOLE_COVER = 20, 100  # words
FEWEST_DISGUISED = {"look-alike letters": 3, "zero-width characters": 5}  # fewer come with any pasted text


class _Piece(NamedTuple):
    text: str
    look: Look


def check_words(words: int, most_words: int | None) -> None:
    if most_words and words > most_words:
        raise UnreadableError("too large", f"{most_words:,} words")


def stand_in(hidden: str, takes_no_room: bool) -> str:
    """What a reader sees in its place. White letters are used for spaces."""
    return disguises.NO_ROOM if takes_no_room and " " not in hidden else " "


class Draft:
    def __init__(self, read_file: Callable[[bytes, str, "Draft"], None], most_words: int | None) -> None:
        self.page = 0  # in a format that has pages
        self.has_backdrops = False  # shapes or pictures that float, and may lie behind any text
        self.xml_bytes = 0
        self.place: Place | None = None  # in a table or the notes
        self._tables = 0
        self._open_tables = 0
        self._read_file = read_file
        self._most_words = most_words
        self._words = 0
        self._backdrop_words = 0
        self._lines: list[Line] = []
        self._hidden: list[Line] = []
        self._gaps: dict[str, list[int]] = {}
        self._disguises: Counter[str] = Counter()
        self._pictures: dict[bytes, ocr.Reading] = {}
        self._picture_count = 0
        self._small_picture_count = 0
        self._embedded_sizes: list[int] = []
        # Of the line that is being written.
        self._pieces: list[_Piece] = []
        self._is_first = True
        self._has_note = False
        self._waiting: list[Callable[[], None]] = []

    def _count(self, text: str) -> None:
        self._words += text.count(" ") + 1
        check_words(self._words, self._most_words)

    def _number(self) -> int:
        return self.page or len(self._lines) + 1

    def add(self, line: Line) -> None:
        self._count(line.text)
        text, planted = disguises.without_invisible(line.text)
        self._disguises["zero-width characters"] += planted
        self._lines.append(line._replace(text=text, place=self.place))

    def hide(self, text: str) -> None:
        if text.strip():
            self._count(text)
            self._hidden.append(Line(text, self._number(), is_first=True))

    def miss(self, cause: str) -> None:
        pages = self._gaps.setdefault(cause, [])
        if self.page:
            pages.append(self.page)

    def write(self, text: str | None, look: Look) -> None:
        if text:
            self._pieces.append(_Piece(text, look))

    def call_note(self) -> None:
        self._has_note = True

    def after_line(self, read: Callable[[], None]) -> None:
        """A text box or a picture may stand in the middle of a sentence."""
        self._waiting.append(read)

    def _is_on_a_backdrop(self) -> bool:
        """As the white title of a cover is."""
        written = [piece for piece in self._pieces if piece.text.strip()]
        words = sum(len(piece.text.split()) for piece in written)
        if not self.has_backdrops or words > COVER_LINE or not all(piece.look.blends_in for piece in written):
            return False
        self._backdrop_words += words
        return self._backdrop_words <= WHOLE_COVER

    def _shown_text(self) -> str:
        is_on_a_backdrop = self._is_on_a_backdrop()
        shown = []
        hidden = []
        for text, look in self._pieces:
            if look.takes_no_room or (look.blends_in and not is_on_a_backdrop):
                shown.append(stand_in(text, look.takes_no_room))
                hidden.append(text)
            else:
                shown.append(text)
                hidden.append(" ")
        self.hide("".join(hidden))
        return "".join(shown)

    def break_line(self, is_full: bool = False, number: int | None = None) -> None:
        text = self._shown_text()
        if text.replace(disguises.NO_ROOM, "").strip():
            look = next(piece.look for piece in self._pieces if piece.text.strip())
            number = number or self._number()
            self.add(Line(text, number, self._is_first, is_full, look.kind, look.indent, self._has_note))
            self._is_first = False
        self._pieces = []
        self._has_note = False

    def end_line(self) -> None:
        """A paragraph of Word may be one line of a pasted PDF, so its end does not say that a new one starts."""
        self.break_line()
        waiting, self._waiting = self._waiting, []
        for read in waiting:
            self._is_first = True
            read()
            self.end_paragraph()

    def end_paragraph(self) -> None:
        self.end_line()
        self._is_first = True

    def start_table(self) -> None:
        """One inside another, or inside a note, is part of that."""
        self.end_paragraph()
        self._open_tables += 1
        if self.place is None:
            self._tables += 1
            self.place = Place("table", 1, self._tables)

    def end_row(self) -> None:
        self.end_paragraph()
        if self.place and self.place.table and self._open_tables == 1:
            self.place = self.place._replace(number=self.place.number + 1)

    def end_table(self) -> None:
        self.end_paragraph()
        self._open_tables -= 1
        if self.place and self.place.table and not self._open_tables:
            self.place = None

    def start_notes(self) -> None:
        """They follow the body."""
        self.end_paragraph()
        self.place = Place("notes")

    def recognise(self, picture: Callable[[], Any], without_ocr: str = "scanned") -> ocr.Reading | None:
        """A picture, given as a file's bytes or as pixels. None where OCR did not run."""
        if not ocr.is_installed():
            self.miss(without_ocr)
            return None
        if self._picture_count >= MAX_PICTURES:
            self.miss("many pictures")
            return None
        content = picture()
        digest = hashlib.sha256(content).digest()
        is_new = digest not in self._pictures
        if is_new:
            self._pictures[digest] = ocr.read(content)
        reading = self._pictures[digest]
        if not reading.is_whole:
            self.miss("illegible")
        if not is_new and len(reading.text.split()) <= LONGEST_HEADER:  # a letterhead, or the background of slides
            return reading._replace(lines=[])
        self._picture_count += 1
        return reading._replace(lines=[line._replace(number=self._number()) for line in reading.lines])

    def is_a_clipping(self, content: Callable[[], Any], longer_side: float) -> bool:
        """A small picture of a text, such as a screenshot of one paragraph."""
        if longer_side < ICON or self._small_picture_count >= MAX_PICTURES:
            return False
        self._small_picture_count += 1
        return ocr.shows_writing(content)

    def picture(self, content: Callable[[], Any], longer_side: float | None = None) -> None:
        def read() -> None:
            reading = self.recognise(content)
            for line in reading.lines if reading else []:
                self.add(line)

        if longer_side is None or longer_side >= SMALLEST_PICTURE or self.is_a_clipping(content, longer_side):
            self.after_line(read)

    def linked_picture(self, longer_side: float | None) -> None:
        if longer_side is None or longer_side >= SMALLEST_PICTURE:
            self.miss("linked")

    def embed(self, data: bytes, name: str) -> None:
        """Read a file that this one holds, in its place."""
        self._embedded_sizes.append(len(data))
        if len(self._embedded_sizes) > MAX_EMBEDDED or sum(self._embedded_sizes) > MAX_DOCUMENT_BYTES:
            raise UnreadableError("too large", f"{MAX_EMBEDDED} embedded files, or {MAX_DOCUMENT_BYTES // 10**6} MB")
        where = self.page, self.place, self._open_tables
        try:
            self._read_file(data, name, self)
        except UnreadableError as error:
            if error.cause == "too large":
                raise
            self.page, self.place, self._open_tables = where
            self.miss("embedded")
        self.page, self.place, self._open_tables = where

    def document(self) -> Document:
        paragraphs = []
        for paragraph in unwrapped(self._lines):
            text, disguised_words = disguises.without_look_alikes(paragraph.text)
            self._disguises["look-alike letters"] += disguised_words
            paragraphs.append(replace(paragraph, text=text))
        counts = {name: count for name, count in self._disguises.items() if count >= FEWEST_DISGUISED[name]}
        return Document(paragraphs, bool(self.page), self._gaps, list(unwrapped(self._hidden)), counts)
