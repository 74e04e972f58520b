"""One text, saved in each format."""

import io
import textwrap
import zipfile
from html import escape

import docx
import pypdf
from PIL import Image

ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "style")
)


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def saved(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def as_docx(paragraphs):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Encabezado del curso"
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return saved(document)


def odt_of(body, manifest="<manifest/>"):
    content = f"<office:document-content {ODF}><office:body>{body}</office:body></office:document-content>"
    return zipped({"META-INF/manifest.xml": manifest, "content.xml": content})


def as_odt(paragraphs):
    return odt_of("".join(f"<text:p>{escape(paragraph)}</text:p>" for paragraph in paragraphs))


def as_html(paragraphs):
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    return f"<html><head><title>Tarea</title></head><body><script>var a;</script>{body}</body></html>".encode("cp1252")


def as_text(paragraphs):
    return "\r\n\r\n".join(textwrap.fill(paragraph, 70) for paragraph in paragraphs).encode("utf-16")


def printed(browser, html):
    """A small page, with a running header and its number."""
    page = browser.new_page()
    page.set_content(html)
    line = '<div style="font-size:9px;width:100%;text-align:center">{}</div>'.format
    margins = {"header_template": line("Historia de México, grupo B"), "display_header_footer": True}
    margins |= {"footer_template": line('Página <span class="pageNumber"></span>')}
    data = page.pdf(
        width="15cm", height="11cm", margin=dict.fromkeys(["top", "bottom", "left", "right"], "2cm"), **margins
    )
    page.close()
    return data


def scanned():
    Image.new("L", (600, 800), 200).save(data := io.BytesIO(), "PDF")
    return data.getvalue()


def merged(*pdfs, password=None):
    writer = pypdf.PdfWriter()
    for pdf in pdfs:
        writer.append(io.BytesIO(pdf))
    if password:
        writer.encrypt(password)
    writer.write(data := io.BytesIO())
    return data.getvalue()


WRITERS = {"docx": as_docx, "odt": as_odt, "html": as_html, "txt": as_text, "md": as_text}
