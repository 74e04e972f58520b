"""The documents of shared/inputs, each with its right result."""

import pytest

import document_files as made
from conftest import SHARED, missing, shipped
from parmex_baselines import reuse
from parmex_files.documents import ocr

DOCUMENTS = SHARED / "inputs" / "documents"
PICTURES = {"scan-with-header.pdf": "page 2-5", "photos.docx": "paragraph 2-5", "garbled-font.pdf": "page 1"}


@pytest.fixture(scope="module")
def check():
    if not DOCUMENTS.is_dir():
        missing("shared/inputs")
    system = shipped("rewrite").fast()

    def checked(name, sources=DOCUMENTS / "sources", **options):
        found = reuse(DOCUMENTS / name, sources, model=system, **options)
        return found.summary.set_index("document"), found.passages.set_index("document")

    return checked


@pytest.fixture(scope="module")
def labels(check, tmp_path_factory):
    report = tmp_path_factory.mktemp("labels") / "report"
    return *check("labels", out=report), report


@pytest.mark.parametrize(
    ("name", "source", "share", "kind", "flags"),
    [
        ("heading.docx", "ajolote.txt", 0.99, "copy", ""),
        ("bullets.docx", "ajolote.txt", 0.76, "copy", ""),
        ("quote-style.docx", "ajolote.txt", 0.76, "uncredited quotation", ""),
        ("look-alikes.docx", "drenaje.txt", 0.83, "copy", "look-alike letters"),
        ("white-letters.docx", "drenaje.txt", 0.83, "copy", "hidden text"),
        ("zero-width.docx", "drenaje.txt", 0.83, "copy", "zero-width characters"),
        ("hidden-filler.docx", "ajolote.txt", 1, "copy", "hidden text"),
        ("field.docx", "ajolote.txt", 0.76, "copy", ""),
        ("text-box.docx", "ajolote.txt", 0.76, "copy", ""),
        ("embedded.docx", "drenaje.txt", 0.83, "copy", ""),
        ("plain.odt", "ajolote.txt", 1, "copy", ""),
        ("no-extension", "ajolote.txt", 0.76, "copy", ""),
    ],
)
def test_a_copy_is_found(check, name, source, share, kind, flags):
    summary, passages = check(f"copies/{name}", DOCUMENTS / "sources" / source)
    assert summary.loc[name, ["status", "flags"]].tolist() == ["checked", flags]
    assert summary.at[name, "share"] == pytest.approx(share, abs=0.01) and passages["kind"].tolist() == [kind]


@pytest.mark.parametrize("name", PICTURES)
def test_pictures_of_pages_are_read(check, name):
    if not ocr.is_installed():
        missing("Tesseract, with Spanish")
    summary, _ = check(f"copies/{name}")
    assert summary.at[name, "share_copied"] > 0.7 and summary.at[name, "read_by_ocr"] == PICTURES[name]


def test_a_copy_that_ocr_misread_is_a_copy(check, tmp_path):
    if not ocr.is_installed():
        missing("Tesseract, with Spanish")
    source = DOCUMENTS / "sources" / "drenaje.txt"
    words = source.read_text(encoding="utf-8").split()[:120]
    misread = " ".join(word.replace("e", "c", 1) if number % 4 == 0 else word for number, word in enumerate(words))
    made.photographed([misread]).save(tmp_path / "a.png")
    _, passages = check(tmp_path / "a.png", source)
    assert passages["kind"].tolist() == ["copy"] and passages["share_verbatim"].max() < 0.9


@pytest.mark.parametrize("name", PICTURES)
def test_without_ocr_they_are_not_checked(check, name, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    summary, _ = check(f"copies/{name}", DOCUMENTS / "sources" / "ajolote.txt")
    assert summary.at[name, "status"].startswith(("not checked", "partly")) and "[ocr]" in summary.at[name, "status"]


def test_naming_an_author_makes_no_bibliography_and_a_long_quotation_is_set_aside(labels):
    summary, passages, _ = labels
    assert summary.at["names-an-author.docx", "share"] > 0.9 and passages.at["names-an-author.docx", "kind"] == "copy"
    assert summary.at["long-quotation.docx", "share"] == 0
    assert summary.at["long-quotation.docx", "share_set_aside"] > 0.7


def test_a_writers_own_sentence_is_not_counted(labels):
    passages = labels[1].loc[["own-sentence.docx"]]
    assert set(passages["kind"]) == {"copy"} and "Yo no sabía" not in "".join(passages["document_text"])


def test_a_shared_passage_is_a_copy_on_both_sides_and_shows_nothing_private(labels):
    _, passages, report = labels
    pages = [page.read_text(encoding="utf-8") for page in report.glob("document-*.html")]
    assert set(passages.loc[["shares-a.docx", "shares-b.docx"], "kind"]) == {"copy"}
    assert not any("equipo de futbol" in page and "depresión" in page for page in pages)


def test_a_students_drafts_do_not_match_each_other(check):
    _, passages = check("drafts", None)
    students = {(document.split()[1][:3], source.split()[1][:3]) for document, source in passages["source"].items()}
    assert students == {("Uno", "Dos"), ("Dos", "Uno")}


def test_four_answers_alike_are_copies(check):
    summary, _ = check("four-alike", None)
    assert summary["share_copied"].sort_index().tolist() == [1, 1, 1, 1, 0]


@pytest.mark.parametrize(("name", "count"), [("dotted-names.zip", 5), ("winrar.zip", 2)])
def test_every_file_of_a_zip_is_listed(check, name, count):
    summary, _ = check(name, None)
    assert summary["status"].tolist() == ["checked"] * count
