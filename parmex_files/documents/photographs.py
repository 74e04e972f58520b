"""Making a photograph of a page look like a good scan. Tesseract reads nothing in a shadow, or at a slant."""

import io
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image, ImageFilter, ImageOps
from scipy.ndimage import minimum_filter1d

from .paragraphs import UnreadableError

ERRORS = (OSError, ValueError, SyntaxError)
FORMATS = ["JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP"]  # Pillow hands some others to outside programs
PIXELS = 9_000_000  # a page at about 300 dots an inch
MAX_PIXELS = 70_000_000
MOST_ENLARGED = 2.5
THUMBNAIL = (1_200, 1_200)
STROKES = 24  # that a line of writing crosses, at least
FEWEST_LINES = 3  # a page's edges may pass for two
MANY_LINES = 8  # however they are spaced
THICKEST_STROKE = 8  # pixels, on average. A photograph has blots
BLURRED_WORDS, FEWEST_BLURRED_LINES = 6, 6  # out of focus, each word is a blot


def _opened(data: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data), formats=FORMATS)
    except Image.DecompressionBombError:
        raise _too_large() from None
    image.draft("L", (2_500, 2_500))  # a large JPEG is decoded at a fraction of its size
    return image


def _too_large() -> UnreadableError:
    return UnreadableError("too large", f"{MAX_PIXELS:,} pixels")


def _grey(image: Image.Image) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise _too_large()
    if image.mode.startswith("I;16"):  # a conversion would clip it to white
        image = image.point(lambda shade: shade / 256)
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    paper = Image.new("RGBA", upright.size, "white")
    return Image.alpha_composite(paper, upright).convert("L")


def pages(data: bytes) -> Iterator[Any]:
    """The pixels of each. A TIFF may have many."""
    image = _opened(data)
    for number in range(getattr(image, "n_frames", 1) if image.format == "TIFF" else 1):
        image.seek(number)
        yield np.array(_grey(image))


def _evenly_lit(image: Image.Image) -> Image.Image:
    """Dark ink on white, even where it was light on dark."""
    paper = image.reduce(16).filter(ImageFilter.MedianFilter(7)).resize(image.size, Image.Resampling.BILINEAR)
    pixels = np.asarray(image, np.float32)
    light = np.asarray(paper, np.float32)
    difference = (pixels - light)[::3, ::3]
    if np.mean(difference * np.abs(difference)) > 0:
        pixels, light = 255 - pixels, 255 - light
    even = np.clip(255 * pixels / np.maximum(light, 16), 0, 255)
    return Image.fromarray(even.astype(np.uint8))


def _ink(image: Image.Image) -> Any:
    small = image.copy()
    small.thumbnail(THUMBNAIL)
    pixels = np.asarray(small)
    darkest = np.quantile(pixels, 0.001)
    return pixels < min(220, (darkest + 255) / 2)


def _slant(image: Image.Image) -> float:
    """The angle at which the ink falls most sharply into rows."""
    rows, columns = np.nonzero(_ink(image))
    if not len(rows):
        return 0
    step = len(rows) // 30_000 + 1
    rows, columns = rows[::step], columns[::step]

    def sharpness(degrees: float) -> float:
        heights = rows * np.cos(np.radians(degrees)) - columns * np.sin(np.radians(degrees))
        counts = np.bincount(((heights - heights.min()) / 2).astype(int))
        return float(np.sum(np.diff(counts) ** 2))

    sharpest: float = max(np.arange(-45, 135, 0.5).tolist(), key=sharpness)
    return (sharpest + 45) % 90 - 45  # Tesseract makes the quarter turns


def in_grey(picture: Any) -> Image.Image:
    return _grey(_opened(picture) if isinstance(picture, bytes) else Image.fromarray(picture))


def as_a_clean_page(picture: Any) -> Image.Image:
    image = in_grey(picture)
    scale = min(MOST_ENLARGED, (PIXELS / (image.width * image.height)) ** 0.5)
    image = _evenly_lit(ImageOps.scale(image, scale))
    return image.rotate(_slant(image), Image.Resampling.BILINEAR, expand=True, fillcolor=255)


def _bands(ink: Any, strokes: Any, fewest_strokes: int) -> list[int]:
    """The row at which each ends."""
    ends = []
    busiest = inkiest = 0
    lasting_strokes = minimum_filter1d(strokes, 3)  # a chart's dotted rules are thinner
    for row, row_ink in enumerate(ink.sum(axis=1)):
        busiest = max(busiest, lasting_strokes[row])
        inkiest = max(inkiest, row_ink)
        if row_ink < inkiest / 3:
            if busiest >= fewest_strokes:
                ends.append(row)
            busiest = inkiest = 0
    return ends


def _are_lines(ink: Any, bands: list[int], fewest: int) -> bool:
    """Close, even, and with bare paper between. Those of a photograph or a chart are not."""
    if len(bands) < fewest:
        return False
    spacings = np.diff(bands)
    usual_spacing = np.median(spacings)
    is_even = np.mean(np.abs(spacings / usual_spacing - 1) < 0.2) > 0.5
    barest, inkiest = np.quantile(ink[bands[0] : bands[-1]].sum(axis=1), [0.2, 0.9])
    return bool(is_even and usual_spacing < max(ink.shape) / 8 and barest < inkiest / 4)


def _has_lines(ink: Any) -> bool:
    strokes = np.sum(ink[:, 1:] & ~ink[:, :-1], axis=1)
    if ink.sum() > THICKEST_STROKE * strokes.sum():
        return _are_lines(ink, _bands(ink, strokes, BLURRED_WORDS), FEWEST_BLURRED_LINES)
    bands = _bands(ink, strokes, STROKES)
    return len(bands) >= MANY_LINES or _are_lines(ink, bands, FEWEST_LINES)


def has_other_writing(page: Image.Image, read_boxes: list[list[int]]) -> bool:
    """Outside the words that were read: rows of many strokes, with clear rows between, whichever way is up."""
    ink = _ink(page)
    scale = ink.shape[1] / page.width
    for box in read_boxes:
        left, top, width, height = np.multiply(box, scale).astype(int)
        ink[max(0, top - 1) : top + height + 2, max(0, left - 1) : left + width + 2] = False
    return _has_lines(ink) or _has_lines(ink.T)
