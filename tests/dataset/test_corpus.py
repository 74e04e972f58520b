import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from huggingface_hub import DatasetCard

import parmex_dataset
import parmex_files
from conftest import ROOT, WITHOUT_PARMEX, python
from parmex_dataset import builder, catalog
from parmex_dataset.benchmark.configs import CONFIGS
from parmex_metrics.report.frames import revision

# Pairs as low / high / none, in train, validation and test.
OFFICIAL = {
    "sushi": [(78, 29, 308), (0, 0, 7), (25, 0, 175)],
    "molecular_cuisine": [(358, 84, 1713), (9, 0, 25), (207, 0, 871)],
    "tequila": [(126, 39, 1008), (1, 0, 11), (48, 0, 283)],
    "kebab": [(126, 49, 504), (0, 0, 11), (49, 0, 283)],
    "day_of_the_dead": [(144, 27, 576), (2, 1, 13), (57, 15, 323)],
    "vegan_food": [(108, 0, 432), (6, 0, 9), (36, 41, 243)],
    "street_food": [(114, 0, 1559), (1, 0, 1), (40, 24, 99)],
}
REVISIONS = {
    "official": "3b443c1a90b5 755b23c1673f 74d048d97c9d",
    "leak_free": "090d39b61615 f2b57a2a8be4 997f88a7f7a8",
    "constructed": "5cec7a78e488 ded20acb8425 2573f400cffc",
    "corrected": "3b443c1a90b5 755b23c1673f 85498b151cf8",
    "first_release": "efe829de11f9 755b23c1673f 74d048d97c9d",
    "challenge": "b70909bfa3a8",
    "sample": "609d9120f8dc 0dce2d12f636 5e34ade15571",
}


def test_official_has_the_known_count_in_every_cell(official):
    found = {
        topic: [
            tuple(int(((p["topic"] == topic) & (p["level"] == level)).sum()) for level in ("low", "high", "none"))
            for p in official.values()
        ]
        for topic in OFFICIAL
    }
    assert found == OFFICIAL
    assert [len(pairs) for pairs in official.values()] == [7382, 97, 2819]
    assert parmex_dataset.load(split="test").features["label"].names == ["NP", "P"]


@pytest.mark.parametrize("config", REVISIONS)
def test_rows_are_pinned_and_the_card_counts_them(config, upstream):
    splits = catalog.load_splits(config).values()
    assert " ".join(map(revision, splits)) == REVISIONS[config]
    row = next(
        line for line in (ROOT / "dataset_card.md").read_text().splitlines() if line.startswith(f"| `{config}` |")
    )
    assert row.endswith(" | ".join(f"{len(pairs):,}" for pairs in splits) + " |")


@pytest.mark.parametrize(("name", "decides_rows"), [("text/normalisation.py", True), ("documents/pdf.py", False)])
def test_the_cache_is_outdated_only_by_code_that_decides_the_rows(name, decides_rows, monkeypatch):
    edited = Path(parmex_files.__path__[0], name)
    assert edited.is_file()
    read_bytes = Path.read_bytes

    def read_with_an_edit(path):
        if path == edited:
            return read_bytes(path) + b"# An edit.\n"
        return read_bytes(path)

    fingerprint = builder._fingerprint.__wrapped__  # the cached one would never read the files again
    before = fingerprint()
    monkeypatch.setattr(Path, "read_bytes", read_with_an_edit)
    changed = fingerprint() != before
    assert changed == decides_rows


def test_documents_are_all_there_and_decoded(upstream):
    documents = parmex_dataset.load("documents", "train").to_pandas()
    assert documents["kind"].value_counts().to_dict() == {
        "low": 73,
        "creative": 72,
        "high": 66,
        "non_paraphrase": 59,
        "original": 7,
    }
    assert not documents["text"].str.contains("[\ufffd\ufeffÃń]").any()


def test_corrected_changes_nine_labels_and_nothing_else(official):
    test, corrected = official["test"], catalog.load_pairs("corrected", "test")
    assert sorted(test["id"][test["label"] != corrected["label"]]) == [
        7789,
        8302,
        8993,
        9146,
        9172,
        9238,
        9256,
        9307,
        9360,
    ]
    assert test["sentence2"].equals(corrected["sentence2"])


def test_leak_free_meets_its_design(upstream):
    splits = catalog.load_splits("leak_free")
    for pairs in splits.values():
        assert set(pairs["topic"]) == set(OFFICIAL)
        assert pairs["label"].mean() == pytest.approx(0.2, abs=0.01)
        assert 0.3 < (pairs.groupby("sentence2")["label"].max() == 0).mean() < 0.5
    assert (splits["test"]["level"] == "high").sum() >= 100
    assert parmex_dataset.audit("leak_free").problems == []


def test_the_audit_finds_what_is_wrong_with_official(parmex, upstream):
    audit = json.loads(parmex("audit", "--format", "json").out)
    found = {(finding["check"], finding["where"]): finding for finding in audit["findings"]}
    assert found["duplicate pairs", "train"]["count"] == 7
    assert found["shared pairs", "test, with train"]["count"] == 12
    assert found["conflicting labels", "test, with train"]["ids"] == [8302, 8993, 9256]
    shortcuts = {shortcut["name"]: shortcut for shortcut in audit["shortcuts"] if shortcut["works"]}
    assert shortcuts["sentence2 occurs once"]["scores"]["f1_high"] == pytest.approx(0.98, abs=0.01)
    assert shortcuts["closest partner in the file"]["scores"]["f1"] == pytest.approx(0.952, abs=0.001)


def test_the_cards_letter_for_letter_leaks_are_right(official):
    train, test = official["train"], official["test"]
    assert test["sentence1"].isin(train["sentence1"]).sum() == 1588
    assert test.merge(train, on=["sentence1", "sentence2"])["id_x"].nunique() == 10


def test_the_audit_finds_planted_faults_in_a_users_file(tmp_path, sample):
    pairs = sample["train"].copy()
    pairs["sentence2"] += pairs["label"].map({0: "", 1: " ya ves"})
    pairs.loc[len(pairs)] = pairs.loc[0].rename({"sentence1": "sentence2", "sentence2": "sentence1"})
    pairs.loc[len(pairs) - 1, "label"] = 1 - pairs.loc[0, "label"]
    pairs.to_csv(tmp_path / "pairs.csv", index=False)
    audit = parmex_dataset.audit(tmp_path / "pairs.csv")
    assert {"swapped pairs", "conflicting labels", "the shortcut 'sentence2 alone'"} <= set(audit.problems)
    assert max(map(len, str(audit).splitlines())) <= 80


def test_an_export_loads_without_the_package(parmex, tmp_path, upstream):
    parmex("export")
    code = """import datasets
print(datasets.get_dataset_config_names("parmex"), datasets.load_dataset("parmex").num_rows)
print(datasets.load_dataset("parmex", "leak_free")["test"].features["label"].names)"""
    out = python("-c", WITHOUT_PARMEX + code, cwd=tmp_path, HF_DATASETS_CACHE=str(tmp_path / "cache")).stdout
    assert out.splitlines() == [f"{list(CONFIGS)} {{'train': 7382, 'validation': 97, 'test': 2819}}", "['NP', 'P']"]
    assert DatasetCard.load(tmp_path / "parmex" / "README.md").data.language == ["es"]


def test_spanish_stsb_keeps_the_clear_pairs(upstream, parmex):
    [folder] = upstream.glob("stsb-multi-mt-*")
    for split, name in (("train", "train"), ("validation", "dev"), ("test", "test")):
        source = pd.read_csv(folder / "data" / f"stsb-es-{name}.csv", names=["a", "b", "score"], keep_default_na=False)
        clear, pairs = source.query("score >= 4 or score <= 3"), catalog.load_pairs("stsb_es", split)
        assert pairs["sentence2"].tolist() == clear["b"].tolist()
        assert pairs["label"].tolist() == (clear["score"] >= 4).tolist()
    assert "Spanish STS-B" in parmex("run", "--config", "stsb_es", "--system", "tfidf").out
    assert "stsb_es" in parmex("audit", "stsb_es").out


def test_a_copy_of_parmex_alone_is_enough_to_export_it(upstream, parmex, tmp_path, monkeypatch):
    shutil.copytree(
        upstream, tmp_path / "own", ignore=shutil.ignore_patterns("stsb-multi-*"), copy_function=shutil.copyfile
    )
    monkeypatch.setenv("PARMEX_SOURCE", str(tmp_path / "own"))
    assert "stsb_es cannot be reached" in parmex("export").err and (tmp_path / "parmex" / "official").is_dir()
