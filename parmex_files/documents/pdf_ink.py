"""What a PDF's page shows, found by drawing it with its text and without."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
import pypdfium2.raw as raw

from .draft import SMALLEST_PICTURE
from .looks import FAINT, TINY

PIXELS = 700_000  # a page at about 85 dots an inch
TITLE = 24  # points. Larger letters may be a watermark, or be painted with a pattern
OUTLINE_SEGMENTS = 1_500  # about a sentence, where letters were turned into drawings
FEWEST_EDGES = 300  # a plain background has fewer


class Unseen(NamedTuple):
    places: range  # among the page's characters
    is_tiny: bool
    is_on_ink: bool  # as what a scanner read is, or a title that was drawn with effects


def drawn(page: Any, pixels: int) -> Any:
    scale = (pixels / (page.get_width() * page.get_height())) ** 0.5
    return page.render(scale, rev_byteorder=True, draw_annots=False).to_numpy()[..., :3].copy()


def _pixels(image: Any) -> Any:
    try:
        return np.array(image.get_bitmap(render=True).to_pil())
    except pypdfium2.PdfiumError as error:
        raise ValueError("The picture cannot be drawn.") from error


def _longer_side(bounds: Any) -> float:
    left, bottom, right, top = np.reshape(bounds, (-1, 4)).T
    return float(max(right.max() - left.min(), top.max() - bottom.min()))


def _bounds_on_the_page(shape: Any) -> tuple[float, ...]:
    bounds = shape.get_bounds()
    while shape := shape.container:
        bounds = shape.get_matrix().on_rect(*bounds)
    return tuple(bounds)


class Ink:
    """It leaves the page without its text."""

    def __init__(self, page: Any) -> None:
        self.characters = page.get_textpage()
        self._shapes = list(page.get_objects())
        rotation = page.get_rotation()
        page.set_rotation(0)
        self._box = page.get_bbox()
        self._with_text = drawn(page, PIXELS)
        self._modes = {}
        for shape in self._shapes:
            if shape.type == raw.FPDF_PAGEOBJ_TEXT:
                self._modes[ctypes.addressof(shape.raw.contents)] = raw.FPDFTextObj_GetTextRenderMode(shape)
                raw.FPDFTextObj_SetTextRenderMode(shape, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        self._without_text = drawn(page, PIXELS)
        page.set_rotation(rotation)

    def may_have_pictured_text(self, is_a_clipping: Callable[[Callable[[], Any], float], bool]) -> bool:
        images = [shape for shape in self._shapes if shape.type == raw.FPDF_PAGEOBJ_IMAGE]
        pictures = [_bounds_on_the_page(image) for image in images]
        area = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
        is_large = area > SMALLEST_PICTURE**2 or any(_longer_side(bounds) >= SMALLEST_PICTURE for bounds in pictures)
        segments = [raw.FPDFPath_CountSegments(shape) for shape in self._shapes if shape.type == raw.FPDF_PAGEOBJ_PATH]
        curve_segments = sum(count for count in segments if count > 6)  # not a table's rules
        if not is_large and curve_segments < OUTLINE_SEGMENTS:
            sides = map(_longer_side, pictures)
            return any(is_a_clipping(partial(_pixels, image), side) for image, side in zip(images, sides))
        green = self._without_text[..., 1].astype(np.int16)
        return bool(np.sum(np.abs(np.diff(green)) > FAINT / 2) >= FEWEST_EDGES)

    def _area(self, places: range) -> tuple[slice, slice]:
        left, bottom, right, top = self._box
        scale = self._with_text.shape[1] / (right - left)
        boxes = np.array([self.characters.get_charbox(place, loose=True) for place in (places[0], places[-1])])
        rows = np.array([top - boxes[:, 3].max(), top - boxes[:, 1].min()]) * scale + [0, 1]
        columns = np.array([boxes[:, 0].min() - left, boxes[:, 2].max() - left]) * scale + [0, 1]
        return slice(*rows.clip(0).astype(int)), slice(*columns.clip(0).astype(int))

    def _colour(self, place: int) -> list[int]:
        channels = [ctypes.c_uint() for _ in "rgba"]
        raw.FPDFText_GetFillColor(self.characters, place, *channels)
        return [channel.value for channel in channels]

    def _changes_the_page(self, places: range) -> bool:
        area = self._area(places)
        return bool(np.any(np.abs(self._with_text[area] - self._without_text[area].astype(np.int16)) >= FAINT / 4))

    def _stands_out(self, places: range) -> bool:
        *colour, opacity = self._colour(places[0])
        behind = self._without_text[self._area(places)].astype(np.int16)
        return bool(np.any(np.abs(behind - colour) * opacity / 255 >= FAINT))

    def _shows(self, places: range, mode: int, size: float) -> bool:
        if mode != raw.FPDF_TEXTRENDERMODE_FILL:
            return bool(mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        if size > TITLE:
            return self._changes_the_page(places) or self._stands_out(places)
        # Its neighbours' ink reaches into a white letter's box, so the colours are compared too.
        return self._changes_the_page(places) and self._stands_out(places)

    def _is_on_ink(self, places: range) -> bool:
        behind = self._without_text[self._area(places)]
        if not behind.size:
            return False
        shades = behind[..., 1].mean(axis=0)  # a rule, or the edge of a band, is the same all along
        return bool(np.mean(np.abs(shades - np.median(shades)) >= FAINT / 8) > 0.2)

    def _owner(self, place: int) -> int | None:
        shape = raw.FPDFText_GetTextObject(self.characters, place)
        return ctypes.addressof(shape.contents) if shape else None

    def unseen(self, text: str) -> Iterator[Unseen]:
        printed = [place for place, character in enumerate(text) if not character.isspace()]
        for owner, group in groupby(printed, self._owner):
            run = list(group)
            places = range(run[0], run[-1] + 1)
            size = _longer_side(self.characters.get_charbox(places[0], loose=True))
            if owner not in self._modes:
                continue
            if not self._shows(places, self._modes[owner], size):
                yield Unseen(places, size < TINY, self._is_on_ink(places))
            elif size < TINY:
                yield Unseen(places, is_tiny=True, is_on_ink=False)
