import json
import re

import numpy as np
import pandas as pd
import pytest

import parmex_hub
from parmex_hub import entries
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
        page.goto((site / name).as_uri())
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
    assert "worse" in ranked.locator("tr", has_text="tfidf").inner_text()


def test_the_pages_mpa_and_cfd_are_the_metrics(visit, official):
    page, test = visit(), official["test"]
    assert (
        page.locator("#official output").inner_text()
        == visit(java_script_enabled=False).locator("#official output").inner_text()
    )
    for box in page.locator("#official input:checked").element_handles():
        box.uncheck()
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


def test_it_is_readable_on_a_dark_phone_without_javascript(visit):
    phone = {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark"}
    plain = visit("es.html", java_script_enabled=False, **phone)
    assert plain.locator("#official").is_visible() and plain.locator("#leak_free").is_visible()
    page = visit(**phone)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("#official tbody td:nth-child(3)").first.bounding_box()["x"] < 300
    assert max(map(int, re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor")))) < 50
