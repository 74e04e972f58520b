"""Word and PowerPoint. Every element is entered unless it is known not to show, so no new kind of one hides text."""

import re
from functools import partial
from typing import Any

from lxml import etree

from . import slide_colours
from .draft import LONGEST_HEADER, Draft
from .looks import Look, points
from .packages import Package, attributes_of, tag_of
from .word_styles import Styles, has_backdrops, with_properties

NOT_SHOWN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt", "background"}
CHARACTERS = {"tab": " ", "ptab": " ", "noBreakHyphen": "-", "softHyphen": "\xad"}
SLIDE_MARGINS = ("sldNum", "dt", "ftr", "hdr", "sldImg")
EMUS = 12_700  # in a point


def _reference(element: Any, *names: str) -> str | None:
    """The id of one of the part's relations."""
    for name, value in element.items():
        if "relationships}" in name and name.rpartition("}")[2] in names:
            return value
    return None


def _longer_side(picture: Any) -> float | None:
    for shape in picture.iterancestors("{*}pic", "{*}inline", "{*}anchor", "{*}sp", "{*}shape"):
        for extent in shape.iter("{*}extent", "{*}ext"):
            if extent.get("cx"):
                return max(int(extent.get("cx")), int(extent.get("cy"))) / EMUS
        sides = re.findall("(?:width|height):([^;]+)", shape.get("style", ""))
        if sides:
            return max(points(side) or 0 for side in sides)
    return None


def _best_version(versions: Any) -> Any:
    """A text box, for one, is saved in a new form and an old one."""
    with_text = [version for version in versions if version.find(".//{*}t") is not None]
    return (with_text or versions)[0]


class _Part:
    def __init__(self, package: Package, name: str, styles: Styles, draft: Draft) -> None:
        self.package = package
        self.root = package.xml(name)
        self.relations = package.relations(name)
        self.styles = styles
        self.draft = draft
        self.palette: slide_colours.Palette = {}

    def related(self, *kinds: str) -> list["_Part"]:
        names = [relation.part for relation in self.relations.values() if relation.kind in kinds]
        return [_Part(self.package, name, self.styles, self.draft) for name in names if name]

    def target(self, element: Any, *names: str) -> str | None:
        relation = self.relations.get(_reference(element, *names) or "")
        return relation.part if relation else None

    def read(self, look: Look) -> None:
        self._read_children(self.root, look)
        self.draft.end_paragraph()

    def _read_children(self, element: Any, look: Look) -> None:
        for child in element:
            self._read(child, look)

    def _read(self, element: Any, look: Look) -> None:
        match tag := tag_of(element):
            case "t" if not len(element):  # SmartArt's holds paragraphs
                self.draft.write(element.text, look)
            case "r":
                self._run(element, look)
            case "p":
                self._paragraph(element, look)
            case "br" | "cr":
                self.draft.break_line()
            case "tbl":
                self.draft.start_table()
                self._read_children(element, self.styles.of_table(element, look))
                self.draft.end_table()
            case "tr":
                self._read_children(element, look)
                self.draft.end_row()
            case "tc" | "footnote" | "endnote" | "txBody":
                self.draft.end_paragraph()
                self._read_children(element, with_properties(look, element.find("{*}tcPr")))
                self.draft.end_paragraph()
            case "footnoteReference" | "endnoteReference":
                self.draft.call_note()
            case "AlternateContent" if len(element):
                self._read_children(_best_version(element), look)
            case "txbxContent":
                background = None if self.draft.has_backdrops else look.background
                self.draft.after_line(partial(self._read_children, element, Look(background=background)))
            case "textpath":
                self.draft.after_line(partial(self.draft.write, element.get("string"), Look()))
            case "blip" | "imagedata":
                self._picture(element)
            case "object" if (embedded := element.find("{*}OLEObject")) is not None:
                self._embedded(embedded)  # and not the picture that stands for it
            case "altChunk" | "oleObj" | "subDoc" | "contentPart":
                self._embedded(element)
            case "relIds" | "chart":
                self._drawing(element)
            case "sp" if attributes_of(element.find("{*}nvSpPr//{*}ph")).get("type") in SLIDE_MARGINS:
                pass
            case _ if tag in CHARACTERS:
                self.draft.write(CHARACTERS[tag], look)
            case _ if tag not in NOT_SHOWN:
                self._read_children(element, look)

    def _run(self, run: Any, look: Look) -> None:
        slide_size = attributes_of(run.find("{*}rPr")).get("sz")
        if slide_size:
            look = look._replace(size=int(slide_size) / 100)
        if self.palette:
            look = look._replace(colour=slide_colours.colour_in(run.find("{*}rPr/{*}solidFill"), self.palette))
        self._read_children(run, self.styles.of_run(run, look))

    def _paragraph(self, paragraph: Any, look: Look) -> None:
        look, is_item = self.styles.of_paragraph(paragraph, look)
        stands_alone = is_item or look.kind != "text" or "drawingml" in paragraph.tag
        end = self.draft.end_paragraph if stands_alone else self.draft.end_line
        end()
        self._read_children(paragraph, look)
        end()

    def _picture(self, picture: Any) -> None:
        part = self.target(picture, "embed", "id")
        if part:
            self.draft.picture(partial(self.package.read, part), _longer_side(picture))
        elif _reference(picture, "embed", "id", "link"):
            self.draft.linked_picture(_longer_side(picture))

    def _embedded(self, element: Any) -> None:
        if (element.get("ProgID") or element.get("progId") or "").startswith("Equation"):
            return
        part = self.target(element, "id")
        if part:
            self.draft.after_line(lambda: self.draft.embed(self.package.read(part), part))
        else:
            self.draft.miss("embedded")

    def _drawing(self, element: Any) -> None:
        """SmartArt and charts keep their text in a part of their own."""
        part = self.target(element, "dm", "id")
        if part:
            drawing = _Part(self.package, part, self.styles, self.draft)
            self.draft.after_line(partial(drawing.read, Look(background=None)))
        elif _reference(element, "dm", "id"):
            self.draft.miss("embedded")
        else:
            self._read_children(element, Look(background=None))


def _main_part(package: Package, usual_name: str, draft: Draft) -> _Part:
    names = [relation.part for relation in package.relations("").values() if relation.kind == "officeDocument"]
    no_styles = Styles(etree.Element("styles"))
    return _Part(package, next(filter(None, names), usual_name), no_styles, draft)


def read_word(data: bytes, draft: Draft) -> None:
    document = _main_part(Package(data, draft), "word/document.xml", draft)
    for styles in document.related("styles"):
        document.styles = Styles(styles.root)
    margins = document.related("header", "footer")
    draft.has_backdrops = any(has_backdrops(part.root) for part in [document, *margins])
    look = document.styles.of_page(document.root)
    document.read(look)
    draft.start_notes()
    for notes in document.related("footnotes", "endnotes"):
        notes.read(look)
    for margin in margins:
        text = "".join(margin.root.itertext("{*}t", with_tail=False))
        if len(text.split()) > LONGEST_HEADER:
            margin.read(look)


def _layers(slide: _Part, known: dict[str, _Part]) -> list[Any]:
    """The slide, its layout, its master and its theme, as far as it has them. Many slides share the last three."""
    parts = [slide]
    for kind in ("slideLayout", "slideMaster", "theme"):
        names = [relation.part for relation in parts[-1].relations.values() if relation.kind == kind]
        if not names or not names[0]:
            break
        if names[0] not in known:
            known[names[0]] = _Part(slide.package, names[0], slide.styles, slide.draft)
        parts.append(known[names[0]])
    return [part.root for part in parts]


def _read_slide(slide: _Part, known: dict[str, _Part]) -> None:
    background = None
    *layers, theme = _layers(slide, known)
    if tag_of(theme) == "theme":
        slide.palette = slide_colours.palette_of(layers[-1], theme)
        background = slide_colours.background_of(layers, slide.palette)
    slide.read(Look(background=background))
    for notes in slide.related("notesSlide"):
        notes.read(Look(background=None))


def read_slides(data: bytes, draft: Draft) -> None:
    """Each is a page, with its speaker's notes."""
    presentation = _main_part(Package(data, draft), "ppt/presentation.xml", draft)
    known: dict[str, _Part] = {}
    for number, entry in enumerate(presentation.root.iterfind("{*}sldIdLst/{*}sldId"), 1):
        draft.page = number
        name = presentation.target(entry, "id")
        if not name:
            draft.miss("damaged")
            continue
        _read_slide(_Part(presentation.package, name, presentation.styles, draft), known)
