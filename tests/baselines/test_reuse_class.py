"""A class that retells one story: who is matched, on what evidence, and what each page shows."""

import io
import re

import docx
import pandas as pd
import pypdf
import pytest

import document_files as made
import parmex_baselines
from conftest import ROOT, shipped
from parmex_baselines import reuse
from parmex_metrics import ParmexError

ESSAYS = ROOT / "tests" / "data" / "essays"
READING = ROOT / "tests" / "data" / "documents" / "drenaje.txt"
TAKEN = READING.read_text(encoding="utf-8").split("\n\n")[0]
SHARED = [
    "En mi calle los vecinos barren la banqueta cada sábado antes de que salga el sol.",
    "Después compartimos un desayuno que cada familia prepara por turnos en su cochera",
]
PRIVATE = "aunque mi padre lleva meses enfermo y sin empleo"


def story(number):
    return (ESSAYS / "story" / f"0{number}.txt").read_text(encoding="utf-8").strip()


def write(root, essays):
    for name, paragraphs in essays.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(made.WRITERS[name.split(".")[-1]](paragraphs))


def by_student(found, column="share"):
    return found.summary.groupby("student")[column].max().to_dict()


@pytest.fixture(scope="module")
def system():
    return shipped("rewrite")


@pytest.fixture(scope="module")
def checked(system, tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    bodies = {f"Alumno {number}": [story(number)] for number in range(1, 9)}
    bodies["Irene Soto"] = [(ESSAYS / "story-rewrites" / "03-whole.txt").read_text(encoding="utf-8")]
    bodies["Karla Ibarra"] = [f"{SHARED[0]} {SHARED[1]}, {PRIVATE}."]
    bodies["Luis Peña"] = [f"{SHARED[0]} {SHARED[1]}.", TAKEN, *(f"Nota {number}." for number in range(60))]
    bodies["Marta Gil"] = ["Hoy hablaré de las costumbres.", f"{SHARED[0]} {SHARED[1]}."]
    bodies["Noé Lara"] = [TAKEN]
    essays = {}
    for number, (name, body) in enumerate(bodies.items()):
        essays[f"class/{name}_{number}_assignsubmission_file/ensayo.docx"] = body
    write(root, essays | {"class/Alumno 1_0_assignsubmission_file/borrador.odt": [story(1)]})
    return reuse(root / "class", READING, model=system, out=root / "report"), root / "report"


def test_only_what_stands_out_is_matched(checked):
    found, _ = checked
    shares = by_student(found)
    assert [shares[f"Alumno {number}"] for number in (1, 2, 4, 5, 6, 7, 8)] == [0] * 7 and shares["Irene Soto"] > 0.9
    groups = found.summary.groupby("group")["student"].agg(set).tolist()
    assert sorted(groups, key=len) == [{"Alumno 3", "Irene Soto"}, {"Karla Ibarra", "Luis Peña", "Marta Gil"}]


def test_all_who_share_a_passage_have_one_label_and_list_each_other(checked):
    rows = checked[0].passages.query("source_is == 'document' and document_text.str.contains('banqueta')")
    assert rows["kind"].tolist() == ["copy"] * 3 and rows["id"].nunique() == 1
    for row in rows.itertuples():
        assert {row.document, *row.shared_with.split("; ")} == set(rows["document"])


def test_covering_a_readings_points_is_no_match(system):
    essays = [ESSAYS / "story" / f"0{number}.txt" for number in range(2, 9)]
    assert reuse(essays, ESSAYS / "story" / "01.txt", model=system).summary["share"].max() == 0


@pytest.mark.parametrize("size", [1, 2])
def test_a_retelling_of_a_reading_is_in_no_share_however_small_the_class(system, size):
    """But for one at most: the fourth of the story has sentences that are nearly the first's, in their order."""
    summaries = []
    for reading in (ESSAYS / "story" / "01.txt", ESSAYS / "chinampas" / "reading.txt"):
        essays = sorted(set(reading.parent.iterdir()) - {reading})
        for start in range(0, len(essays), size):
            summaries.append(reuse(essays[start : start + size], reading, model=system).summary)
    summary = pd.concat(summaries)
    assert len(summary) == 12 and (summary["share"] > 0).sum() <= 1 and (summary["share_to_review"] > 0.3).sum() >= 2


def test_a_rewrite_that_comes_twice_is_not_its_own_rival(system, tmp_path):
    rewrite = (ESSAYS / "chinampas-rewrites" / "whole.txt").read_text(encoding="utf-8").split("\n\n")[0]
    write(tmp_path, {"a.txt": [rewrite, rewrite]})
    assert reuse(tmp_path / "a.txt", ESSAYS / "chinampas" / "reading.txt", model=system).summary["share"][0] > 0.9


@pytest.mark.parametrize(("name", "least"), [("whole", 0.9), ("passage", 0.7)])
def test_a_loose_rewrite_that_keeps_pace_counts_with_no_class(system, name, least):
    found = reuse(ESSAYS / "chinampas-rewrites" / f"{name}.txt", ESSAYS / "chinampas" / "reading.txt", model=system)
    assert found.summary["share"][0] > least and found.passages["kind"].tolist() == ["paraphrase"]


def test_a_copied_sentence_makes_no_rewrite_of_a_retelling(system, tmp_path):
    reading = ESSAYS / "chinampas" / "reading.txt"
    [copied] = re.findall(r"En los años setenta[^.]+\.", reading.read_text(encoding="utf-8"))
    retelling = (ESSAYS / "chinampas" / "03.txt").read_text(encoding="utf-8")
    write(tmp_path, {"a.txt": [re.sub(r"El ajolote también[^.]+\.", copied, retelling)]})
    assert reuse(tmp_path / "a.txt", reading, model=system).passages["document_text"].tolist() == [copied]


def test_the_terminal_names_students_and_not_a_platforms_paths(checked):
    assert "Noé Lara, ensayo.docx" in str(checked[0]) and "assignsubmission" not in str(checked[0])


def test_in_a_class_too_small_a_weak_match_is_only_for_review(system, tmp_path):
    write(tmp_path, {"class/Ana.txt": [story(1)], "class/Eva.txt": [story(4)]})
    found = reuse(tmp_path / "class", model=system, out=tmp_path / "report")
    assert found.passages.empty and len(found.reviews) == 2 and found.summary["share"].max() == 0
    assert found.summary["share_to_review"].min() > 0.5
    evas = "El barco ve la luz y no choca"
    assert evas in (tmp_path / "report" / "review.html").read_text(encoding="utf-8")
    anas_page = (tmp_path / "report" / "document-1.html").read_text(encoding="utf-8")
    assert evas not in anas_page and "Eva" not in anas_page and "review.html#" in anas_page


def test_copies_count_however_many_made_them(lexical, tmp_path):
    write(tmp_path, {f"{number}.txt": [TAKEN, "Muy cierto."] for number in range(25)})
    found = reuse(tmp_path, model=lexical)
    assert found.summary["share_copied"].tolist() == [1] * 25 and found.passages["id"].nunique() == 1
    assert found.passages["shared_with"].str.count(".txt").tolist() == [24] * 25


def test_a_translation_is_found(system):
    essays = [ESSAYS / "translations" / f"{name}.txt" for name in ("close", "honest")]
    shares = by_student(reuse(essays, ESSAYS / "translations" / "source.txt", model=system))
    assert shares["close"] > 0.9 and shares["honest"] == 0


def test_two_formats_of_one_essay_match_only_if_asked(parmex, lexical, tmp_path):
    write(tmp_path, {"class/ana.docx": [TAKEN], "class/ana.odt": [TAKEN], "class/eva.txt": [story(1)]})
    for flags, share in (([], 0), (["--students", "files", "--fast"], 1)):
        parmex("reuse", "class", "--model", lexical, "--out", "report", *flags)
        assert pd.read_csv("report/summary.csv")["share"].max() == share
    with pytest.raises(ParmexError, match="not by groups"):
        reuse("class", model=lexical, students="groups")


def test_a_dismissed_match_leaves_every_share_and_the_report(checked, tmp_path):
    found, report = checked
    [match] = set(found.passages.query("document_text.str.contains('banqueta')")["id"])
    fewer = found.dismiss(match)
    assert by_student(found)["Marta Gil"] > 0.5 and by_student(fewer)["Marta Gil"] == 0
    assert 0 < by_student(fewer)["Luis Peña"] < by_student(found)["Luis Peña"]
    assert fewer.dismiss(fewer.passages["id"]).summary["share"].max() == 0
    fewer.write(tmp_path / "report")
    assert pd.read_csv(tmp_path / "report" / "dismissed.csv")["id"].tolist() == [match] * 3
    [name] = [path.name for path in report.glob("*.en.html") if "<h1>Marta Gil" in path.read_text(encoding="utf-8")]
    page = (tmp_path / "report" / name).read_text(encoding="utf-8")
    assert "<h1>Marta Gil" in page and "Dismissed match" in page and "Luis" not in page
    with pytest.raises(ParmexError, match="No match has the id m0"):
        found.dismiss(["m0"])


def test_progress_changes_nothing_and_can_cancel(system, tmp_path):
    write(tmp_path, {"class/a.txt": [TAKEN, story(3)], "class/b.txt": [TAKEN]})
    steps = []
    with parmex_baselines.reporting(lambda *step: steps.append(step)):
        followed = reuse(tmp_path / "class", model=system)
    assert followed.passages["id"].tolist() == reuse(tmp_path / "class", model=system).passages["id"].tolist() != []
    assert {("reading", 2, None), ("matching", 2, 2)} <= set(steps)
    assert any(step == "encoding" and done == total > 0 for step, done, total in steps)

    def cancel(step, *_):
        if step == "encoding":
            raise InterruptedError

    with pytest.raises(InterruptedError), parmex_baselines.reporting(cancel):
        reuse(tmp_path / "class", model=system, out=tmp_path / "report")
    assert not (tmp_path / "report").exists()


def table_in_word():
    word = docx.Document()
    word.add_paragraph("Mi cuadro.")
    table = word.add_table(2, 2)
    for cell, text in zip([*table.rows[0].cells, *table.rows[1].cells], ["Uno", "Dos", "Tres", SHARED[0]]):
        cell.text = text
    word.add_paragraph(f"{SHARED[1]}.")
    return made.saved(word)


TABLES = {
    "a.docx": table_in_word,
    "a.html": f"<p>Mi cuadro.<table><tr><td>Uno<td>Dos<tr><td>Tres<td>{SHARED[0]}</table><p>{SHARED[1]}.".encode,
    "a.rtf": lambda: (
        r"{\rtf1\ansi Mi cuadro.\par\trowd\pard\intbl Uno\cell Dos\cell\row"
        rf"\trowd\pard\intbl Tres\cell {SHARED[0]}\cell\row\pard {SHARED[1]}.\par}}"
    ).encode("cp1252"),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_position_names_a_tables_row(lexical, tmp_path, name):
    (tmp_path / name).write_bytes(TABLES[name]())
    write(tmp_path, {"b.txt": [f"{SHARED[0]} {SHARED[1]}."]})
    found = reuse(tmp_path / name, tmp_path / "b.txt", model=lexical)
    assert found.passages["document_position"].tolist() == ["table 1, row 2; paragraph 2"]


def test_a_students_page_on_screen_and_on_paper(checked, browser):
    page = browser.new_page()
    page.goto((checked[1] / "index.html").as_uri())
    page.get_by_role("rowheader").get_by_text("Luis Peña").click()
    shown = page.inner_text("main")
    assert "Karla Ibarra, Marta Gil" in shown and "Noé" not in shown
    sheets = [sheet.extract_text() for sheet in pypdf.PdfReader(io.BytesIO(page.pdf())).pages]
    assert len(sheets) > 1 and all("Luis Peña" in sheet for sheet in sheets)
    assert not any(name in "".join(sheets) for name in ("Karla", "Marta")) and "banqueta" in sheets[0]
    page.close()
    showing = [path for path in checked[1].glob("*.en.html") if "enfermo" in path.read_text(encoding="utf-8")]
    assert len(showing) == 1 and "<h1>Karla Ibarra" in showing[0].read_text(encoding="utf-8")


def test_a_classmates_name_in_her_text_is_not_printed(lexical, browser, tmp_path):
    ending = f"y vivo aquí desde que nací con mis abuelos y mis tres hermanos menores en el centro. {TAKEN}"
    write(tmp_path, {"class/Ana.txt": [f"Soy Ana {ending}"], "class/Eva.txt": [f"Soy Eva {ending}"]})
    reuse(tmp_path / "class", model=lexical, out=tmp_path / "report")
    page = browser.new_page()
    page.goto((tmp_path / "report" / "document-1.html").as_uri())
    assert "Soy Eva" in page.inner_text("main")
    page.emulate_media(media="print")
    assert "Eva" not in page.inner_text("body")
    page.close()


@pytest.mark.parametrize(("width", "scheme"), [(360, "light"), (768, "dark")])
def test_a_class_is_read_through(checked, browser, width, scheme):
    page = browser.new_page(viewport={"width": width, "height": 640}, color_scheme=scheme)
    page.goto((checked[1] / "index.html").as_uri())
    assert "assignsubmission" not in page.inner_text("body") and "borrador.odt" in page.inner_text(".students")
    first_row = page.locator("tbody tr").first.bounding_box()
    assert first_row["y"] + first_row["height"] < 640
    red = page.evaluate("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])")
    assert (red < 50) == (scheme == "dark")
    ranking = page.locator("tbody th > a").all_inner_texts()
    names = []
    following = page.locator("tbody a")
    while following.count():
        assert page.evaluate("document.documentElement.scrollWidth") <= width and page.locator(".legend").is_visible()
        with page.expect_navigation():
            following.first.click()
        names.append(page.inner_text("h1"))
        assert page.locator("a[rel=prev]").count() == (2 if len(names) > 1 else 0)
        following = page.locator("a[rel=next]")
    assert list(dict.fromkeys(names)) == ranking and len(names) == 14
    page.close()
