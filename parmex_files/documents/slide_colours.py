"""The colours of a PowerPoint slide, where they can be known without drawing it."""

from collections.abc import Mapping, Sequence
from typing import Any

from .looks import Colour, colour_of
from .packages import attributes_of, tag_of

PLAIN_FILLS = ("0", "1000", "1001")  # the places, in a theme's list of backgrounds, of none and of the solid one
Palette = Mapping[str, Colour | None]


def palette_of(master: Any, theme: Any) -> Palette:
    colours = {}
    for entry in theme.iterfind(".//{*}clrScheme/*"):
        values = attributes_of(entry.find("*"))
        colours[tag_of(entry)] = colour_of(values.get("lastClr") or values.get("val"))
    roles = attributes_of(master.find("{*}clrMap"))
    return colours | {role: colours.get(name) for role, name in roles.items()}


def colour_in(fill: Any, palette: Palette) -> Colour | None:
    """None for one that is shaded, tinted or partly clear."""
    colour = None if fill is None else fill.find("*")
    if colour is None or len(colour):
        return None
    if tag_of(colour) == "schemeClr":
        return palette.get(colour.get("val"))
    return colour_of(colour.get("val"))


def _is_painted(shape: Any) -> bool:
    fills = [tag_of(child) for child in shape.iterfind("{*}spPr/*") if tag_of(child).endswith("Fill")]
    if fills:
        return fills != ["noFill"]
    return attributes_of(shape.find("{*}style/{*}fillRef")).get("idx", "0") != "0"


def _is_bare(layer: Any) -> bool:
    others = layer.iter("{*}pic", "{*}graphicFrame", "{*}overrideClrMapping")
    return next(others, None) is None and not any(map(_is_painted, layer.iter("{*}sp")))


def background_of(layers: Sequence[Any], palette: Palette) -> Colour | None:
    """From the slide, its layout and its master. None if they have anything that may lie behind a text."""
    if not all(map(_is_bare, layers)):
        return None
    for layer in layers:
        background = layer.find("{*}cSld/{*}bg/*")
        if background is not None:
            is_plain = background.get("idx") in PLAIN_FILLS
            return colour_in(background if is_plain else background.find("{*}solidFill"), palette)
    return palette.get("bg1")
