"""What users stored with a release must open in every later one. Never write these files again."""

from pathlib import Path

import pytest

import parmex_baselines
import parmex_dataset
from parmex_hub import entries
from parmex_metrics import Report

STORED = Path(__file__).parent / "data" / "format-1"
PAIRS = (
    ["El café se endulza con piloncillo.", "El café se hierve en una olla de barro."],
    ["Con piloncillo se endulza el café.", "La canela se hierve con el agua."],
)


@pytest.mark.parametrize(("name", "probabilities"), [("tfidf", [0.999912, 0.977855]), ("lexical", [1.0, 0.999167])])
def test_a_stored_system_gives_its_old_probabilities(name, probabilities):
    assert parmex_baselines.load(STORED / name).score(*PAIRS) == pytest.approx(probabilities, abs=1e-5)


def test_a_stored_corpus_opens_whole():
    assert parmex_dataset.load(STORED / "corpus").num_rows == {"train": 74, "validation": 18, "test": 18}


def test_a_stored_entry_keeps_its_score(sample):
    answers = entries.read_entry(STORED / "entries" / "sample" / "stored.json", {}).predictions(sample["test"])
    assert Report({"stored": answers}, sample["test"]).systems["stored"]["f1"] == pytest.approx(0.9796, abs=1e-4)
