import json
import shutil

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import parmex_baselines
from conftest import STORED
from parmex_baselines.system import passages
from parmex_dataset.benchmark import DATA
from parmex_files.text import words

pytestmark = pytest.mark.usefixtures("one_minilm")
TOPICS = sorted(path for path in (DATA / "sample").iterdir() if path.is_dir())
ORIGINALS, REWRITES = (
    [" ".join((t / name).read_text().split()) for t in TOPICS] for name in ("original.txt", "low/1.txt")
)


@pytest.mark.parametrize(
    ("name", "settings"), [("align", {}), ("tfidf", {}), ("lexical", {}), ("tu-par", {}), ("frscic", {"augment": 0})]
)
def test_a_page_matches_its_rewrite_and_no_other_page(name, settings, align, spacy_model, sample, caplog):
    system = (
        parmex_baselines.load(name)
        if name == "align"
        else parmex_baselines.create(name, **settings).fit(sample["train"])
    )
    assert min(len(words(text)) for text in ORIGINALS) > 145
    assert system.score(ORIGINALS, REWRITES).min() > 0.5 > system.score(ORIGINALS, REWRITES[::-1]).max()
    assert caplog.text.count("judged a sentence at a time") == 1
    assert not system.compare(ORIGINALS[0], ORIGINALS[1]).is_paraphrase


def test_mining_pages_finds_only_the_rewrites(align, tmp_path):
    (tmp_path / "pages.txt").write_text("\n".join(ORIGINALS + REWRITES))
    found = parmex_baselines.mine(align, tmp_path / "pages.txt").pairs
    assert sorted(zip(found["line1"], found["line2"])) == [(1, 5), (2, 6), (3, 7), (4, 8)]


def test_a_system_trained_on_pages_judges_them_whole(caplog):
    pages = pd.DataFrame(
        {"sentence1": ORIGINALS * 2, "sentence2": REWRITES + REWRITES[::-1], "label": [1] * 4 + [0] * 4}
    )
    system = parmex_baselines.create("tfidf").fit(pages)
    shortest = min(ORIGINALS, key=len)
    assert system.score([shortest], [shortest])[0] > 0.5 and not caplog.text


def test_a_stored_system_of_unknown_length_says_so(tmp_path, caplog):
    folder = shutil.copytree(STORED / "tfidf", tmp_path / "own", ignore=shutil.ignore_patterns(".*"))
    manifest = json.loads((folder / "parmex.json").read_text())
    manifest["run"]["data"]["config"] = "own.csv"
    (folder / "parmex.json").write_text(json.dumps(manifest))
    parmex_baselines.load(folder).score(ORIGINALS, REWRITES)
    assert "may accept unrelated texts of over 64 words" in caplog.text


@given(st.lists(st.sampled_from(["uno", "dos.", "¿tres?", "…", "a,b"]), min_size=1, max_size=300).map(" ".join))
def test_pieces_lose_no_word_and_none_is_long(text):
    pieces = [words(piece) for piece in passages.pieces(text)]
    assert [word for piece in pieces for word in piece] == words(text)
    assert max(map(len, pieces)) <= passages.LONGEST_PIECE
