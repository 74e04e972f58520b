import io

import docx
import pptx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_SHAPE

import document_files as made
from conftest import ROOT
from parmex_files.documents.disguises import without_look_alikes
from parmex_files.documents.formats import read_document

FILES = ROOT / "tests" / "data" / "documents"
PARAGRAPHS = (FILES / "drenaje.txt").read_text(encoding="utf-8").split("\n\n")
TEXT = PARAGRAPHS[0]
FILLER = "Estas palabras de relleno no se ven."
HONEST = [
    "Tolstói abre así: Все счастливые семьи похожи друг на друга, а каждая несчастлива по-своему.",
    "Dijo «Вот оно, а он сам» y se fue.",
    "Platón escribe que ὁ δὲ ἀνεξέταστος βίος οὐ βιωτὸς ἀνθρώπῳ, y en mayúsculas ΚΑΙ ΤΟ ΟΝΟΜΑ.",
    "El TNFα mide 5 μm, la presión es ρgh, y hay hélices α, hojas β y rayos γ.",
    "Se pronuncia [ˈɡato], [ˈbɑɾko] o [ɡɑto]. Lo celebró con 👩\u200d🍳 y ❤\ufe0f.",
    "Con oclusiva: [ɡato], [ɡota] y /ɡusto/.",
    "En wixárika dicen tsɨkɨ, kɨye y mɨxa.",
]


def shown(document):
    return [paragraph.text for paragraph in document.paragraphs]


def hidden(document):
    return " ".join(paragraph.text for paragraph in document.hidden)


@pytest.mark.parametrize(
    ("disguised", "name"),
    [
        (TEXT.translate(str.maketrans("aeopcEC", "аеорсЕС")), "look-alike letters"),
        (TEXT.translate(str.maketrans("oóeivEM", "οόεινΕΜ")), "look-alike letters"),
        (TEXT.replace(" y ", " у ").replace(" el ", " еl "), "look-alike letters"),
        (TEXT.translate({ord("a") + step: ord("𝖺") + step for step in range(26)}), "look-alike letters"),
        (TEXT.translate(str.maketrans("onug", "օոսɡ")), "look-alike letters"),
        ("\xad".join(TEXT), "zero-width characters"),
        (TEXT.replace("e", "e\u200b"), "zero-width characters"),
        (TEXT.replace("a", "a\u200d\u2063"), "zero-width characters"),
        (TEXT.replace(" ", "\u3164"), "zero-width characters"),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("suffix", ["docx", "odt", "md", "txt"])
def test_disguised_characters_are_undone_and_counted(disguised, name, suffix):
    data = made.WRITERS[suffix]([disguised]) if suffix in ("docx", "odt") else disguised.encode()
    document = read_document(data, f".{suffix}")
    assert shown(document) == [TEXT] and list(document.disguises) == [name]


def test_other_languages_and_pasted_text_are_no_disguise():
    document = read_document(made.as_docx(HONEST * 3), ".docx")
    assert shown(document) == HONEST * 3 and not document.disguises
    pasted = ["Vive en el lago.[1]\u200b Es un an\xadfi\xadbio\u200e, véase https://example.org/ajo\u200blote."] * 9
    pasted += ["Un punto de una diapositiva\u200b", "Una raya\u200a—\u200ay su espacio fino."] * 9
    assert not read_document(made.as_docx(pasted), ".docx").disguises


@given(st.text("aeoñ аеоёжοόλΙ𝐚ﬁ\u0301.", max_size=40))
def test_undoing_moves_no_letter(text):
    assert len(without_look_alikes(text)[0]) == len(text)


@pytest.mark.parametrize(
    "properties",
    [
        "<w:vanish/>",
        '<w:color w:val="FDFDFD"/>',
        '<w:color w:val="000000" w:themeColor="background1"/>',
        '<w:sz w:val="2"/>',
        '<w:color w:val="000000"/><w:highlight w:val="black"/>',
    ],
)
def test_word_hides_text_in_many_ways(properties):
    document = read_document(made.docx_of(f"<w:p>{made.run(TEXT)}{made.run(FILLER, properties)}</w:p>"), ".docx")
    assert shown(document) == [TEXT] and hidden(document) == FILLER


def test_a_style_hides_text_too():
    document = docx.Document()
    document.styles.add_style("Base", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    document.styles.add_style("Mine", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Base"]
    document.add_paragraph(FILLER, "Mine").add_run(TEXT).font.hidden = False
    document.save(data := io.BytesIO())
    assert hidden(read_document(data.getvalue(), ".docx")) == FILLER


def test_white_on_a_dark_cell_or_shape_shows_in_word():
    white = "<w:p>" + made.run(FILLER, '<w:color w:val="FFFFFF"/>') + "</w:p>"
    shape = '<wps:wsp><wps:spPr><a:solidFill><a:srgbClr val="1F3864"/></a:solidFill></wps:spPr></wps:wsp>'
    for body in (
        f'<w:tbl><w:tr><w:tc><w:tcPr><w:shd w:val="clear" w:fill="1F3864"/></w:tcPr>{white}</w:tc></w:tr></w:tbl>',
        f'<w:tbl><w:tblPr><w:tblStyle w:val="DarkList"/></w:tblPr><w:tr><w:tc>{white}</w:tc></w:tr></w:tbl>',
        f"<w:p><w:r>{shape}</w:r></w:p>{white}",
    ):
        document = read_document(made.docx_of(body), ".docx")
        assert shown(document) == [FILLER] and not document.hidden


def test_white_on_a_shape_shows_in_libreoffice():
    document = read_document((FILES / "shape.odt").read_bytes(), ".odt")
    assert "El puesto de flores de mi abuela" in shown(document) and not document.hidden


def test_a_floating_picture_excuses_no_more_white_text_than_a_cover_has():
    white = "<w:p>" + made.run(FILLER, '<w:color w:val="FFFFFF"/>') + "</w:p>"
    document = read_document(made.docx_of("<w:p><w:r><a:anchor><a:blip/></a:anchor></w:r></w:p>" + white * 60), ".docx")
    assert len(document.hidden) > 40


@pytest.mark.parametrize("name", ["disguised.odt", "disguised.rtf"])
def test_as_libreoffice_saves_them(name):
    """White letters for spaces, tiny ones within words and Cyrillic ones; then white, tiny and hidden paragraphs."""
    document = read_document((FILES / name).read_bytes(), name)
    assert shown(document)[1:] == PARAGRAPHS and "look-alike letters" in document.disguises
    assert all(words in hidden(document) for words in ("i i i", "x x x", "El ajolote", "Los censos", "Esos animales"))


def as_html_and_pdf(browser, page):
    return read_document(page.encode(), ".html"), read_document(made.printed(browser, page, has_header=False), ".pdf")


@pytest.mark.parametrize(
    "style",
    [
        *["color:#fff", "font-size:1px", "color:navy;background:navy", "color:rgba(0,0,0,0)", "display:none"],
        *["font:1px serif", "color:var(--paper)", "position:absolute;color:white", "color:white;font-size:34px"],
    ],
)
def test_a_page_and_its_pdf_hide_text(browser, style):
    sheet = f":root{{print-color-adjust:exact;--paper:#fff}} @media all{{div>.a{{{style}}}}}"
    page = f"<style>{sheet}</style><p>{TEXT}<div><p class=a>{FILLER}"
    html, pdf = as_html_and_pdf(browser, page)
    assert shown(html) == [TEXT] and " ".join(shown(pdf)) == TEXT and hidden(html) == FILLER
    assert hidden(pdf) == FILLER or style in ("color:rgba(0,0,0,0)", "display:none")  # which are not printed


def test_white_letters_for_spaces_and_white_on_dark_in_a_page_and_its_pdf(browser):
    joined = "<font color=white>i</font><wbr>".join(TEXT.split())
    cell = f"<table><td bgcolor=#123456 style='color:white'>{FILLER}</table>"
    for document in as_html_and_pdf(browser, f"<style>*{{print-color-adjust:exact}}</style><p>{joined}</p>{cell}"):
        assert " ".join(shown(document)) == f"{TEXT} {FILLER}" and set(hidden(document)) == {"i", " "}


def test_a_title_with_effects_is_not_hidden(browser):
    painted = "background:linear-gradient(red,blue);background-clip:text;color:transparent;print-color-adjust:exact"
    page = f"<h3 style='text-shadow:2px 2px 3px gray'>{FILLER}</h3><h3 style='{painted}'>{FILLER}</h3><p>{TEXT}"
    assert not any(document.hidden for document in as_html_and_pdf(browser, page))


def test_text_under_a_white_box_is_hidden(browser):
    box = "<div style='position:absolute;inset:0;background:white;print-color-adjust:exact'></div>"
    document = read_document(made.printed(browser, f"<p>{TEXT}<div style='position:relative'>{FILLER}{box}"), ".pdf")
    assert hidden(document) == FILLER


@pytest.mark.parametrize("by_theme", [False, True])
@pytest.mark.parametrize("behind", ["nothing", "a dark slide", "a dark master", "a shape"])
def test_white_text_on_a_slide_is_hidden_where_nothing_is_behind_it(behind, by_theme):
    slides = pptx.Presentation()
    slide = slides.slides.add_slide(slides.slide_layouts[1])
    slide.placeholders[1].text = TEXT
    filler = slide.placeholders[1].text_frame.add_paragraph().add_run()
    filler.text = FILLER
    if by_theme:
        filler.font.color.theme_color = MSO_THEME_COLOR.BACKGROUND_1
    else:
        filler.font.color.rgb = RGBColor(255, 255, 255)
    if behind == "a shape":
        slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, 0, 0, slides.slide_width, slides.slide_height)
    elif behind != "nothing":
        fill = (slide if behind == "a dark slide" else slides.slide_master).background.fill
        fill.solid()
        fill.fore_color.rgb = RGBColor(20, 30, 90)
    document = read_document(made.saved(slides), ".pptx")
    assert (shown(document), hidden(document)) == (([TEXT], FILLER) if behind == "nothing" else ([TEXT, FILLER], ""))
