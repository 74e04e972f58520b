"""What users stored with a release must open in every later one. Never write these files again."""

import hashlib
import json

import pandas as pd
import pytest

import parmex_baselines
import parmex_dataset
from conftest import STORED, python
from parmex_hub import entries
from parmex_metrics import Report

SYSTEMS = ["tfidf", "lexical", "align", "beto", "tu-par", "abu", "frscic"]


@pytest.fixture(scope="module")
def released():
    """Model-written pairs, with the probabilities that each stored system gave them at its release, in float32."""
    return pd.read_csv(STORED / "probabilities.tsv", sep="\t")


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_stored_system_gives_its_old_probabilities(name, released, float32, align, spacy_model):
    probabilities = parmex_baselines.load(STORED / name).score(released["sentence1"], released["sentence2"])
    # On another processor, a rounding error can flip a tree or two of the 200 in frscic's forest.
    assert probabilities == pytest.approx(released[name].to_numpy(), abs=5e-3 if name == "frscic" else 2e-4)


def test_the_shipped_align_keeps_its_answers(released, float32, align):
    probabilities = align.score(released["sentence1"], released["sentence2"])
    assert probabilities == pytest.approx(released["align"].to_numpy(), abs=2e-4)


def test_the_lexicon_that_stored_systems_were_fitted_with_is_unchanged():
    """Most of its words are in no pair above. A system that needs other words gets a lexicon of its own."""
    from parmex_baselines.features.alignment import spanish

    lists = {name: sorted(value) for name, value in vars(spanish).items() if name.isupper() and name != "DATA"}
    content = json.dumps([spanish.contrasts(), lists, spanish.COUNTING_WORDS], sort_keys=True)
    assert hashlib.sha256(content.encode()).hexdigest()[:16] == "1bc9bb97204ffc00"


def test_a_researchers_copy_of_the_released_baseline_script_runs(tiny, tmp_path):
    options = ("--config", "sample", "--model", tiny, "--epochs", "0.2", "--out", tmp_path)
    assert "test F1" in python(STORED / "train_beto.py", *options).stdout


def test_a_stored_corpus_opens_whole():
    assert parmex_dataset.load(STORED / "corpus").num_rows == {"train": 74, "validation": 18, "test": 18}


def test_a_stored_entry_keeps_its_score(sample):
    answers = entries.read_entry(STORED / "entries" / "sample" / "stored.json", {}).predictions(sample["test"])
    assert Report({"stored": answers}, sample["test"]).systems["stored"]["f1"] == pytest.approx(0.9796, abs=1e-4)
