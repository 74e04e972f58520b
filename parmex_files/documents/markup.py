"""The lines of Word, OpenDocument, HTML and Markdown files. Each becomes a tree, which is read in one way."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from typing import Any

import mammoth
from lxml import etree
from markdown_it import MarkdownIt

from ..text import decoded
from .paragraphs import Kind, Line, UnreadableError

MAX_XML_BYTES = 30_000_000
WORDS_BESIDE_IMAGES = 40  # a name and a title, above photographs of the work
OLE = b"\xd0\xcf\x11\xe0"  # the wrapping of an encrypted Word file, and of the old .doc
WORD_STYLES = "\n".join(
    [f"p[style-name='{name}'] => blockquote > p:fresh" for name in ("Quote", "Intense Quote", "Quotations", "Cita")]
    + ["p[style-name='Title'] => h1:fresh"]
)
KINDS: dict[str, Kind] = {f"h{level}": "heading" for level in ("", *range(1, 7))}
KINDS["blockquote"] = "quotation"
# A paragraph of Word may be one line of a pasted PDF, so `p` alone does not say that a new one starts.
SOFT_BREAKS = {"p", "br", "line-break", "div"}
HARD_BREAKS = {*KINDS, "li", "td", "th", "dt", "dd", "tr", "ul", "ol", "table", "caption", "figcaption", "pre", "hr"}
HARD_BREAKS |= {"body", "section", "article", "header", "footer", "aside", "main", "address", "details", "summary"}
HARD_BREAKS |= {"list", "list-item", "table-cell", "note-body", "text-box"}
NOTE_LINKS = '//a[starts-with(@href, "#footnote-") or starts-with(@href, "#endnote-")]'


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _lines(root: Any, tag_of: Callable[[Any], str] = _tag, is_markdown: bool = False) -> Iterator[Line]:
    kinds: list[Kind] = ["text"]
    parts, number, is_first = list[str](), 1, True
    for event, element in etree.iterwalk(root, ("start", "end")):
        tag, opens = tag_of(element), event == "start"
        if tag in SOFT_BREAKS or tag in HARD_BREAKS:
            if (text := "".join(parts)).strip():
                yield Line(text, number, is_first, is_markdown, kinds[-1])
                number, is_first = number + 1, False
            parts, is_first = [], is_first or tag in HARD_BREAKS or (is_markdown and tag != "br")
        if is_markdown and opens and element.get("data-line", "").isdecimal():
            number = int(element.get("data-line"))
        if tag in KINDS:
            kinds = [*kinds, KINDS[tag]] if opens else kinds[:-1]
        parts.append((element.text if opens else element.tail) or "")


def _page(markup: str) -> Any:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(markup.encode(), parser)
    if root is None:
        raise UnreadableError("empty")
    if parser.error_log.filter_from_fatals():  # the rest of the page was dropped
        raise UnreadableError("damaged")
    etree.strip_elements(root, "head", "script", "style", "template", "noscript", "nav", "svg", with_tail=False)
    return root


def _unless_photographed(lines: Iterator[Line], root: Any) -> list[Line]:
    found, has_images = list(lines), any(_tag(element) in ("img", "image") for element in root.iter())
    if has_images and sum(len(line.text.split()) for line in found) < WORDS_BESIDE_IMAGES:
        raise UnreadableError("scanned")
    return found


def _package(data: bytes) -> zipfile.ZipFile:
    if data.startswith(OLE):
        raise UnreadableError("encrypted" if "EncryptedPackage".encode("utf-16-le") in data else "unknown")
    package = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in package.infolist() if part.filename.endswith((".xml", ".rels"))) > MAX_XML_BYTES:
        raise UnreadableError("too large", f"{MAX_XML_BYTES // 10**6} MB of XML")
    return package


def html(data: bytes) -> list[Line]:
    root = _page(decoded(data))
    return _unless_photographed(_lines(root), root)


def markdown(data: bytes) -> list[Line]:
    # Writers indent paragraphs, and mean no code by it.
    reader = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"]).disable("code")
    tokens = reader.parse(decoded(data).replace("\xa0", " "))
    for token in tokens:
        if token.map:
            token.attrSet("data-line", token.map[0] + 1)
    return list(_lines(_page(reader.renderer.render(tokens, reader.options, {})), is_markdown=True))


def docx(data: bytes) -> list[Line]:
    _package(data)
    options = {"style_map": WORD_STYLES, "include_embedded_style_map": False, "external_file_access": False}
    converted = mammoth.convert_to_html(
        io.BytesIO(data), convert_image=mammoth.images.img_element(lambda _: {}), **options
    )
    root = _page(converted.value)
    for link in root.xpath(NOTE_LINKS):
        link.text = ""
    return _unless_photographed(_lines(root), root)


def odt(data: bytes) -> list[Line]:
    package = _package(data)
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise UnreadableError("encrypted")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(package.read("content.xml"), parser)
    style_name, parent_name = (f"{{{root.nsmap['style']}}}{name}" for name in ("name", "parent-style-name"))
    parents = {style.get(style_name): style.get(parent_name) for style in root.iter("{*}style")}
    body, style_of = root.find("{*}body"), f"{{{root.nsmap['text']}}}style-name"
    unseen = ("annotation", "tracked-changes", "note-citation", "desc", "binary-data")
    etree.strip_elements(body, *(f"{{*}}{name}" for name in unseen), with_tail=False)
    body.extend(list(body.iter("{*}note-body", "{*}text-box")))  # they stand in the middle of a sentence
    for space in body.iter("{*}s", "{*}tab"):
        space.text = " "

    def tag_of(element: Any) -> str:
        style = element.get(style_of, "") if _tag(element) == "p" else ""
        return "blockquote" if re.match("Quot|Cita", parents.get(style) or style) else _tag(element)

    return _unless_photographed(_lines(body, tag_of), body)
