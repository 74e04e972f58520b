import json
import shutil
import unicodedata
from itertools import combinations

import datasets
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parmex_dataset import build, catalog
from parmex_dataset.benchmark.configs import SAMPLE_DOCUMENTS
from parmex_dataset.construction import pairing
from parmex_dataset.construction.pairing import RewrittenDocument, Rule, Topic, pair_up
from parmex_metrics import ParmexError

ALL_IN_TRAIN = (1, 0, 0)
LINE = st.sampled_from([f"frase {n}" for n in range(25)])


@st.composite
def topics(draw):
    """Few distinct sentences, so that they recur across rewrites, levels and topics."""
    found = []
    for name in "abc":
        original = draw(st.lists(LINE, min_size=1, max_size=8))
        low = draw(st.lists(LINE, min_size=len(original), max_size=len(original)))
        high = draw(st.lists(LINE, min_size=1, max_size=5))
        links = draw(st.lists(st.tuples(st.integers(0, len(original) - 1), st.integers(0, len(high) - 1))))
        found.append(
            Topic(
                name,
                original,
                [
                    RewrittenDocument("l", "low", low, [(i, i) for i in range(len(low))]),
                    RewrittenDocument("h", "high", high, links),
                ],
            )
        )
    return found


@pytest.fixture
def documents(tmp_path):
    return shutil.copytree(SAMPLE_DOCUMENTS, tmp_path / "documents")


def test_the_rule_on_a_worked_case():
    low = RewrittenDocument("low", "low", ["l0", "l1", "l2"], [(0, 0), (1, 1), (2, 2)])
    high = RewrittenDocument("high", "high", ["h0", "joined"], [(0, 0), (1, 1), (2, 1)])
    other = Topic("u", ["x"], [RewrittenDocument("low", "low", ["y"], [(0, 0)])])
    both = [Topic("t", ["o0", "o1", "o2"], [low, high]), other]
    rows = {(row["sentence1"], row["sentence2"]): row["level"] for row in pair_up(both, Rule(ALL_IN_TRAIN))["train"]}
    expected = {(f"o{i}", f"l{j}"): "low" if i == j else "none" for i in range(3) for j in range(3)}
    expected |= {
        ("o0", "h0"): "high",
        ("o1", "h0"): "none",
        ("o2", "h0"): "none",
        ("o0", "joined"): "none",
        ("x", "y"): "low",
    }
    assert rows == expected
    assert len(pair_up(both, Rule(ALL_IN_TRAIN, cross_topic=True))["train"]) == len(expected) + 3 + 5


@given(topics(), st.sampled_from(["line", "topic"]), st.sampled_from([None, 1]), st.booleans())
def test_no_pair_repeats_and_no_sentence_crosses_splits(topics, split_by, negatives, cross_topic):
    if split_by == "topic" and len(pairing.by_topic(pairing.distinct_sentences(topics)[0])) < 3:
        split_by = "line"
    splits = pair_up(topics, Rule((1, 1, 1), split_by, negatives, cross_topic))
    pairs = [frozenset((row["sentence1"], row["sentence2"])) for rows in splits.values() for row in rows]
    assert len(pairs) == len(set(pairs))
    sentences = [{row[side] for row in rows for side in ("sentence1", "sentence2")} for rows in splits.values()]
    assert all(a.isdisjoint(b) for a, b in combinations(sentences, 2))
    linked = {frozenset((t.original[i], r.lines[j])) for t in topics for r in t.rewrites for i, j in r.links}
    for row in (row for rows in splits.values() for row in rows):
        assert (frozenset((row["sentence1"], row["sentence2"])) in linked) == bool(row["label"])


def test_a_built_corpus_works_everywhere(parmex, documents, tmp_path):
    parmex("build", documents, "--out", "mine", "--negatives", "1")
    train = datasets.load_dataset(str(tmp_path / "mine"))["train"]
    assert 2 * sum(train["label"]) == len(train)
    parmex("train", "tfidf", "--config", "mine", "--out", "model")
    parmex("predict", "model", "--config", "mine", "--out", "answers.csv")
    assert "mine, test" in parmex("score", "answers.csv", "--config", "mine").out
    assert "lexical" in parmex("run", "--config", "mine").out
    assert "no sentence is in two" in parmex("audit", "mine").out


@pytest.mark.parametrize(
    ("encoding", "ending", "form"),
    [("cp1252", "\r\n", "NFC"), ("utf-16", "\r\n\r\n", "NFC"), ("utf-8-sig", "\r", "NFD")],
)
def test_documents_as_people_save_them(documents, tmp_path, encoding, ending, form):
    clean = build(documents, tmp_path / "clean")
    for path in [path for path in documents.rglob("*") if path.is_file()]:
        text = unicodedata.normalize(form, path.read_text(encoding="utf-8")).replace("\n", ending)
        path.unlink()
        path.with_name(path.name.upper()).write_bytes(text.encode(encoding))
        path.with_name(f"._{path.name}").write_bytes(b"\0\5")
    for folder in documents.glob("*/low"):
        folder.rename(folder.with_name("Low"))
    saved = build(documents, tmp_path / "saved")
    assert {name: split[:] for name, split in saved.items()} == {name: split[:] for name, split in clean.items()}


def test_all_faults_are_listed_and_nothing_is_written(parmex, documents, tmp_path):
    short, alignment = sorted(documents.glob("*/low/*.txt"))[0], sorted(documents.glob("*/high/*.align"))[-1]
    short.write_text("una sola línea\n")
    alignment.write_text("1: 99\n")
    message = parmex("build", documents, "--out", "out", code=2).err
    assert f"{short} has 1 lines" in message and f"{alignment}, line 1" in message and "no line 99" in message
    assert not (tmp_path / "out").exists()
    assert parmex("build", documents, "--out", "out", "--skip-faults").err.count("Skipped") == 2


def test_a_misplaced_line_gets_a_warning(parmex, documents):
    path = sorted(documents.glob("*/low/*.txt"))[0]
    first, second, *rest = path.read_text().splitlines()
    path.write_text("\n".join([second, first, *rest]))
    assert f"{path}, line 1: it looks more like line 2" in parmex("build", documents, "--out", "out").err


def test_too_many_pairs_are_refused_but_a_sample_of_them_is_not():
    lines = range(3000)
    topic = Topic(
        "t",
        [f"o{i}" for i in lines],
        [RewrittenDocument("r", "low", [f"r{i}" for i in lines], [(i, i) for i in lines])],
    )
    with pytest.raises(ParmexError, match="limit is 2,000,000"):
        pair_up([topic], Rule())
    assert sum(map(len, pair_up([topic], Rule(negatives=2)).values())) == 9000


def test_a_corpus_from_a_later_release_or_a_changed_one_is_refused(documents, tmp_path):
    build(documents, tmp_path / "out")
    next((tmp_path / "out").rglob("test-*.parquet")).write_bytes(b"PAR1")
    with pytest.raises(ParmexError, match="has changed"):
        catalog.load(tmp_path / "out")
    (tmp_path / "out" / "parmex-corpus.json").write_text('{"format_version": 2}')
    with pytest.raises(ParmexError, match="upgrade"):
        catalog.load(tmp_path / "out")


def test_a_corpus_in_a_folder_named_official_is_not_ours(parmex, upstream, tmp_path):
    parmex("build", SAMPLE_DOCUMENTS, "--out", "official")
    assert "config:./official" in parmex("train", "tfidf", "--config", "./official", "--out", "saved").out
    assert "PAR-MEX" not in (tmp_path / "saved" / "README.md").read_text().split("---")[1]
    result = parmex("predict", "saved", "--config", "official")
    assert result.out.count("\n") == 2820 and "write ./official" in result.err


@pytest.mark.parametrize("configs", [None, {}, {"default": {}}, {"default": {"train": 1}}, []])
def test_a_manifest_without_its_splits_is_named(tmp_path, configs):
    (tmp_path / "parmex-corpus.json").write_text(json.dumps({"format_version": 1, "configs": configs}))
    with pytest.raises(ParmexError, match="does not list the splits"):
        catalog.load(tmp_path)
