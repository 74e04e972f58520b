import codecs
import io
import json
import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest

import parmex_hub
from parmex_hub import entries
from parmex_hub.board import board
from parmex_metrics import core

NASTY = '=<img src=x onerror="document.title=1">'
ABOUT = ("--config", "sample", "--name", "Mine", "--author", "A", "--track", "pair")


@pytest.fixture(scope="module")
def site(official, tmp_path_factory):
    root = tmp_path_factory.mktemp("board")
    official["test"][["id", "label"]].to_csv(root / "gold.csv", index=False)
    about = {"name": NASTY, "author": NASTY, "description": NASTY, "url": 'https://example.org/"onclick="x'}
    parmex_hub.add_entry(root / "gold.csv", track="documents", entries=root / "entries", **about)
    return parmex_hub.build_leaderboard(root / "site", entries=root / "entries")


@pytest.fixture
def visit(browser, site):
    pages, problems = [], []

    def open_page(name="index.html", **options):
        page = browser.new_page(**options)
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))
        page.goto(f"{site.as_uri()}/{name}")
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []


@pytest.fixture
def entry(parmex, sample, tmp_path):
    sample["test"][["id", "label"]].to_csv("answers.csv", index=False)
    parmex("leaderboard", "add", "answers.csv", *ABOUT)
    return tmp_path / "entries" / "sample" / "mine.json"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"revision": "abc"}, "made for revision abc"),
        ({"ids": [1], "labels": [1]}, "incomplete"),
        ({"labels": [1]}, "incomplete"),
        ({"url": "javascript:alert(1)"}, "must start with http"),
        ({"track": "other"}, "track must be"),
        ({"config": "../sample"}, "no config"),
        ({"name": "tu par"}, "published result"),
        ({"author": ["A"]}, "one line"),
        ({"format_version": 2}, "upgrade"),
    ],
)
def test_a_bad_entry_is_refused_with_its_cause(entry, change, message):
    entry.write_text(json.dumps(json.loads(entry.read_text()) | change))
    with pytest.raises(ValueError, match=message):
        entries.read_entry(entry, {})


def test_scores_are_computed_and_never_read(parmex, entry, tmp_path, upstream):
    content = json.loads(entry.read_text())
    entry.write_text(json.dumps(content | {"f1": 1, "labels": [1 - label for label in content["labels"]]}))
    parmex("leaderboard", "build", "--out", "site")
    assert pd.read_csv(tmp_path / "site" / "results.csv").set_index("system").loc["Mine", "f1"] == 0


def test_another_entry_of_the_same_name_is_not_replaced_unasked(parmex, entry):
    parmex("leaderboard", "add", "answers.csv", *ABOUT)
    assert "--replace" in parmex("leaderboard", "add", "answers.csv", *ABOUT, "--model", "m", code=2).err
    parmex("leaderboard", "add", "answers.csv", *ABOUT, "--model", "m", "--replace")
    assert json.loads(entry.read_text())["model"] == "m"


def test_only_the_pair_track_is_ranked_with_the_teams(visit, site):
    page = visit()
    ranked = page.locator('#official [data-track="pair"]')
    assert ranked.locator(".published").count() == 8 and NASTY not in ranked.inner_text()
    assert page.locator('#official [data-track="documents"] tbody bdi').first.inner_text() == NASTY
    assert page.locator("img, [onclick]").count() == 0 and page.title() == "PAR-MEX leaderboard"
    assert f"'{NASTY}" in pd.read_csv(site / "results.csv")["system"].tolist()
    assert "clearly lower" in ranked.locator("tr", has_text="tfidf").inner_text()


def test_the_pages_mpa_and_cfd_are_the_metrics(visit, official):
    page, test = visit(), official["test"]
    assert (
        page.locator("#official output").inner_text()
        == visit(java_script_enabled=False).locator("#official output").inner_text()
    )
    page.get_by_role("button", name="Clear the ticks").click()
    assert "two or more" in page.locator("#official output").inner_text()
    names = ["align", "tfidf", "abu"]
    for name in names:
        page.locator(f'#official input[aria-label$=": {name}"]').press("Space")
    answers = [
        entries.read_entry(entries.OURS / "official" / f"{name}.json", {"official": test}).labels for name in names
    ]
    expected = core.compute(np.transpose(answers), test)
    assert (
        page.locator("#official output").inner_text()
        == f"3 entries: MPA {expected['mpa']:.4f}, CFD {expected['cfd']:.4f}"
    )


def test_tabs_and_sorting_work_by_keyboard(visit):
    page = visit()
    table = page.locator('#official [data-track="pair"]')
    for order in (-1, 1):
        table.get_by_role("button", name="High level").press("Enter")
        values = [float(text) for text in table.locator("tbody td:nth-child(6)").all_inner_texts()]
        assert values == sorted(values)[::order]
    page.locator("#tab-official").press("ArrowRight")
    assert page.locator("#leak_free").is_visible() and not page.locator("#official").is_visible()
    page.get_by_role("link", name="Español").press("Enter")
    page.wait_for_url("**/es.html#leak_free")
    assert page.get_by_role("heading", name="Cómo participar").is_visible() and page.locator("#leak_free").is_visible()


def test_rows_say_what_they_are(visit):
    page = visit()
    names = page.locator("#official .ranking tbody .name")
    assert names.filter(has_text="winner of the task").inner_text().startswith("NLP-CIC-TAGE")
    assert "stand-in model, not BETO" in names.filter(has=page.locator("[value=beto]")).inner_text()
    assert "stand-in" not in names.filter(has=page.locator("[value=tu-par]")).inner_text()
    text = page.inner_text("#official")
    assert all(words in text for words in ("They leak", "Low level counts", "maximum possible", "Key, F1"))
    assert not re.search(r"\bnone\b", text) and "MiniLM-L12-v2 + mDeBERTa" in text
    page.click("#tab-stsb_es")
    assert "meaning" in page.inner_text("#stsb_es") and "level" not in page.inner_text("#stsb_es .ranking thead")


def test_published_rows_stand_only_where_they_were_scored(official):
    entry = entries.read_entry(entries.OURS / "official" / "tfidf.json", {"official": official["test"]})
    assert [row.name for row in board("first_release", [entry], official["test"]).rows] == ["tfidf"]


def test_a_shared_link_keeps_its_tab_and_ticks_in_the_other_language(visit):
    page = visit("index.html#leak_free", viewport={"width": 800, "height": 500})
    assert page.locator("#tab-leak_free").bounding_box()["y"] >= 0
    page.locator("#leak_free [value=align]").uncheck()
    chosen = page.inner_text("#leak_free .ticked")
    page.reload()
    page.get_by_role("link", name="Español").click()
    page.wait_for_url("**/es.html#leak_free/*")
    assert page.inner_text("#leak_free .ticked") == chosen and "align" not in chosen and "tfidf" in chosen
    assert page.locator("#leak_free").is_visible()


def test_the_spanish_page_is_in_spanish(visit):
    text = visit("es.html").locator("main").text_content()
    assert "Economía" in text and not re.search(r"(?i)\b(the|and|with|of|on|health|baseline)\b", text)


def test_a_phone_keeps_names_and_headers_in_view(visit):
    page = visit(viewport={"width": 360, "height": 600})
    for region in page.locator("#official .scroll:has(.published)").all():
        region.evaluate("region => region.scrollTo(9999, 9999)")
        frame, name = region.bounding_box(), region.locator("tbody .name").last.bounding_box()
        assert name["x"] == frame["x"] and region.locator("thead th").last.bounding_box()["y"] == frame["y"]


def test_what_is_downloaded_can_be_used(visit, site, parmex):
    links = visit().eval_on_selector_all("details a", "links => links.map(a => [a.download, a.getAttribute('href')])")
    assert len(dict(links)) == len(links) and (site / "results.csv").read_bytes().startswith(codecs.BOM_UTF8)
    shutil.copyfile(site / dict(links)["leak_free-tfidf.json"], "mine.json")
    scores = json.loads(parmex("score", "mine.json", "tfidf", "--resamples", 100, "--format", "json").out)["systems"]
    assert scores["mine"]["f1"] == scores["tfidf"]["f1"]
    assert "entry for the test split of leak_free" in parmex("score", "mine.json", "--config", "sample", code=2).err


def test_the_steps_to_submit_work(visit, parmex, official):
    export, example, check, _ = visit().locator("#steps pre").all_inner_texts()
    exec(shlex.split(export)[-1])
    test, shown = pd.read_csv("test.csv"), pd.read_csv(io.StringIO(example))
    assert set(shown["id"]) < set(test["id"])
    test.assign(probability=test["label"])[list(shown)].to_csv("predictions.csv", index=False)
    assert "F1 of 1.0000" in (out := parmex(*shlex.split(check)[1:]).out) and "Nothing was sent" in " ".join(
        out.split()
    )


def test_it_is_readable_on_a_dark_phone_without_javascript(visit):
    phone = {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark"}
    plain = visit("es.html", java_script_enabled=False, **phone)
    assert plain.locator("#official").is_visible() and plain.locator("#leak_free").is_visible()
    page = visit(**phone)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("#official tbody td:nth-child(3)").first.bounding_box()["x"] < 300
    assert max(map(int, re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor")))) < 50
