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
WORD_STYLES = (
    "p[style-name='Quote'] => blockquote > p:fresh\n"
    "p[style-name='Intense Quote'] => blockquote > p:fresh\n"
    "p[style-name='Quotations'] => blockquote > p:fresh\n"
    "p[style-name='Cita'] => blockquote > p:fresh\n"
    "p[style-name='Title'] => h1:fresh"
)
KINDS: dict[str, Kind] = dict.fromkeys(("h", "h1", "h2", "h3", "h4", "h5", "h6"), "heading")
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
    parts: list[str] = []
    number = 1
    is_first = True
    for event, element in etree.iterwalk(root, ("start", "end")):
        tag = tag_of(element)
        opens = event == "start"
        if tag in SOFT_BREAKS or tag in HARD_BREAKS:
            text = "".join(parts)
            parts = []
            if text.strip():
                yield Line(text, number, is_first, is_full=is_markdown, kind=kinds[-1])
                number += 1
                is_first = False
            if tag in HARD_BREAKS or (is_markdown and tag != "br"):
                is_first = True
        if opens:
            if is_markdown and element.get("data-line", "").isdecimal():
                number = int(element.get("data-line"))
            if tag in KINDS:
                kinds.append(KINDS[tag])
            parts.append(element.text or "")
        else:
            if tag in KINDS:
                kinds.pop()
            parts.append(element.tail or "")


def _page(markup: str) -> Any:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(markup.encode(), parser)
    if root is None:
        raise UnreadableError("empty")
    if parser.error_log.filter_from_fatals():  # the rest of the page was dropped
        raise UnreadableError("damaged")
    etree.strip_elements(root, "head", "script", "style", "template", "noscript", "nav", "svg", with_tail=False)
    return root


def _lines_unless_photographed(root: Any, tag_of: Callable[[Any], str] = _tag) -> list[Line]:
    lines = list(_lines(root, tag_of))
    has_images = any(_tag(element) in ("img", "image") for element in root.iter())
    if has_images:
        words = sum(len(line.text.split()) for line in lines)
        if words < WORDS_BESIDE_IMAGES:
            raise UnreadableError("scanned")
    return lines


def _package(data: bytes) -> zipfile.ZipFile:
    if data.startswith(OLE):
        is_encrypted = "EncryptedPackage".encode("utf-16-le") in data
        raise UnreadableError("encrypted" if is_encrypted else "unknown")
    package = zipfile.ZipFile(io.BytesIO(data))
    xml_parts = [part for part in package.infolist() if part.filename.endswith((".xml", ".rels"))]
    if sum(part.file_size for part in xml_parts) > MAX_XML_BYTES:
        raise UnreadableError("too large", f"{MAX_XML_BYTES // 10**6} MB of XML")
    return package


def html(data: bytes) -> list[Line]:
    root = _page(decoded(data))
    return _lines_unless_photographed(root)


def markdown(data: bytes) -> list[Line]:
    # Writers indent paragraphs, and mean no code by it.
    reader = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"]).disable("code")
    tokens = reader.parse(decoded(data).replace("\xa0", " "))
    for token in tokens:
        if token.map:
            token.attrSet("data-line", token.map[0] + 1)
    root = _page(reader.renderer.render(tokens, reader.options, {}))
    return list(_lines(root, is_markdown=True))


def docx(data: bytes) -> list[Line]:
    _package(data)
    converted = mammoth.convert_to_html(
        io.BytesIO(data),
        convert_image=mammoth.images.img_element(lambda _: {}),
        style_map=WORD_STYLES,
        include_embedded_style_map=False,
        external_file_access=False,
    )
    root = _page(converted.value)
    for link in root.xpath(NOTE_LINKS):
        link.text = ""
    return _lines_unless_photographed(root)


def _attribute_name(root: Any, prefix: str, name: str) -> str:
    """As lxml writes `prefix:name`."""
    return "{" + root.nsmap[prefix] + "}" + name


def _parent_styles(root: Any) -> dict[str, str | None]:
    name = _attribute_name(root, "style", "name")
    parent_name = _attribute_name(root, "style", "parent-style-name")
    return {style.get(name): style.get(parent_name) for style in root.iter("{*}style")}


def odt(data: bytes) -> list[Line]:
    package = _package(data)
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise UnreadableError("encrypted")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(package.read("content.xml"), parser)
    parents = _parent_styles(root)
    style_attribute = _attribute_name(root, "text", "style-name")
    body = root.find("{*}body")
    unseen = ("{*}annotation", "{*}tracked-changes", "{*}note-citation", "{*}desc", "{*}binary-data")
    etree.strip_elements(body, *unseen, with_tail=False)
    body.extend(list(body.iter("{*}note-body", "{*}text-box")))  # they stand in the middle of a sentence
    for space in body.iter("{*}s", "{*}tab"):
        space.text = " "

    def tag_of(element: Any) -> str:
        tag = _tag(element)
        style = element.get(style_attribute, "") if tag == "p" else ""
        if re.match("Quot|Cita", parents.get(style) or style):
            return "blockquote"
        return tag

    return _lines_unless_photographed(body, tag_of)
