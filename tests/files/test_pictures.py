import base64
import io

import docx
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from rapidfuzz import fuzz
from sklearn.datasets import load_sample_image

import document_files as made
from conftest import ROOT, missing
from parmex_files.documents import UnreadableError, draft, ocr, photographs
from parmex_files.documents.formats import read_document

FILES = ROOT / "tests" / "data" / "documents"
TEXT, TYPED, _ = (FILES / "drenaje.txt").read_text(encoding="utf-8").split("\n\n")


@pytest.fixture
def tesseract():
    if not ocr.is_installed():
        missing("Tesseract, with Spanish")


def recognised(document):
    return " ".join(paragraph.text for paragraph in document.paragraphs if paragraph.by_ocr)


def in_word(image, inches=6):
    document = docx.Document()
    document.add_paragraph(TYPED)
    document.add_picture(io.BytesIO(made.encoded(image, "PNG")), width=docx.shared.Inches(inches))
    return made.saved(document)


def tag_of(image):
    return f"<img width=400 src='data:image/png;base64,{base64.b64encode(made.encoded(image, 'PNG')).decode()}'>"


def searchable(browser, layer):
    """A picture of TEXT, with `layer` under it."""
    picture = f"<div style='position:absolute;top:0;left:0'>{tag_of(made.photographed([TEXT]))}</div>"
    return made.printed(browser, f"<p style='font-size:11px;width:350px'>{layer}</p>{picture}", has_header=False)


@pytest.mark.parametrize("slant", [9, -94])
def test_a_slanted_noisy_photograph_in_a_shadow_is_read(tesseract, slant):
    photograph = made.encoded(made.photographed([TEXT, TYPED], slant, noise=14, shadow=0.55), "JPEG")
    document = read_document(photograph, "IMG_0001")
    assert fuzz.ratio(recognised(document), f"{TEXT} {TYPED}") > 98 and not document.gaps


def test_a_picture_beside_typed_text_is_read(tesseract, browser):
    page = made.photographed([TEXT], 2, noise=8)
    for name, data in {".docx": in_word(page), ".pdf": made.printed(browser, f"<p>{TYPED}</p>{tag_of(page)}")}.items():
        document = read_document(data, name)
        assert document.paragraphs[0].text == TYPED and fuzz.ratio(recognised(document), TEXT) > 98
        assert not document.gaps and not document.hidden


def test_gibberish_is_read_from_its_picture(tesseract):
    assert TEXT in recognised(read_document((FILES / "garbled-font.pdf").read_bytes(), ".pdf"))


def test_a_scanners_text_is_believed_only_if_it_is_true(tesseract, browser):
    true = read_document(searchable(browser, TEXT), ".pdf")
    assert not true.hidden and not true.gaps and true.paragraphs[0].text == TEXT
    false = read_document(searchable(browser, "Mi abuelo trabajó cuarenta años como maquinista. " * 6), ".pdf")
    assert "abuelo" in false.hidden[0].text and fuzz.partial_ratio(recognised(false), TEXT) > 98


def test_handwriting_is_not_taken_for_a_photograph(tesseract):
    page = Image.new("L", (900, 500), 225)
    turns = np.linspace(0, 50 * np.pi, 900)
    for row in range(60, 460, 65):
        heights = np.random.default_rng(row).uniform(6, 24, 30).repeat(30)
        ImageDraw.Draw(page).line(list(zip(50 + 5 * turns + 9 * np.cos(turns), row + heights * np.sin(turns))), 60, 3)
    assert list(read_document(in_word(page), ".docx").gaps) == ["illegible"]
    assert not read_document(in_word(Image.fromarray(load_sample_image("flower.jpg"))), ".docx").gaps


def test_a_blurred_page_has_writing_and_a_chart_has_none():
    def has_writing(image):
        return photographs.has_other_writing(photographs.as_a_clean_page(np.array(image)), [])

    chart = Image.new("L", (800, 500), 255)
    for row in range(50, 500, 50):
        ImageDraw.Draw(chart).point([(column, row) for column in range(0, 800, 6)], 0)
    assert has_writing(made.photographed([TEXT, TYPED], 3).filter(ImageFilter.GaussianBlur(4)))
    assert not has_writing(chart)


def test_white_filler_beside_a_photograph_is_no_scanners_text(browser, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    photograph = tag_of(Image.fromarray(load_sample_image("china.jpg")).resize((400, 100)))
    page = f"{photograph}<p>Mi foto.<p style='color:white;font-size:8px;print-color-adjust:exact'>{TEXT}"
    assert read_document(made.printed(browser, page, has_header=False), ".pdf").hidden[0].text == TEXT


def test_a_picture_of_too_many_pixels_is_refused(tesseract):
    with pytest.raises(UnreadableError, match="limit of 70,000,000 pixels"):
        read_document(made.encoded(Image.new("1", (10_000, 10_000)), "PNG"), "a.png")


def test_the_limit_leaves_the_rest_unread(tesseract, monkeypatch):
    monkeypatch.setattr(draft, "MAX_PICTURES", 1)
    document = read_document(made.merged(*[made.scanned()] * 3), ".pdf")
    assert recognised(document) and document.gaps == {"many pictures": [2, 3]}


def test_a_small_picture_is_read_if_it_shows_writing(tesseract, browser):
    def small(image):
        tag = tag_of(image).replace("width=400", "width=240")
        return {".docx": in_word(image, inches=2.5), ".pdf": made.printed(browser, f"<p>{TYPED}</p>{tag}")}.items()

    for name, data in small(made.photographed([TEXT])):
        assert fuzz.ratio(recognised(read_document(data, name)), TEXT) > 95
    for logo in (made.photographed(["Universidad del Valle"]), Image.fromarray(load_sample_image("china.jpg"))):
        for name, data in small(logo):
            document = read_document(data, name)
            assert not recognised(document) and not document.gaps


def test_without_ocr_no_picture_passes_for_read(monkeypatch, browser):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    page = made.photographed([TEXT])
    with pytest.raises(UnreadableError, match=r"Tesseract.*\[ocr\]"):
        read_document(made.encoded(page, "PNG"), "a.png")
    assert read_document(in_word(page), ".docx").gaps == {"scanned": []}
    assert read_document(f"<p>{TYPED}{tag_of(page)}".encode(), ".html").gaps == {"scanned": []}
    assert read_document(searchable(browser, TEXT), ".pdf").gaps == {"unverified": [1]}
    with pytest.raises(UnreadableError, match="gibberish"):
        read_document((FILES / "garbled-font.pdf").read_bytes(), ".pdf")
    assert not read_document(in_word(page, inches=1), ".docx").gaps  # a logo
