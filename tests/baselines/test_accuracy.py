"""Each feature-based system, trained on real pairs, must stay near what it was measured at."""

import pytest
from sklearn.metrics import average_precision_score, f1_score

import parmex_baselines
from parmex_dataset import catalog

pytestmark = pytest.mark.usefixtures("one_minilm")
# The floors of F1 and of average precision are about 0.03 and 0.015 under the measured figures.
FLOORS = [
    ("tfidf", {}, 0.92, 0.955),
    ("lexical", {}, 0.90, 0.95),
    ("align", {}, 0.91, 0.975),
    ("tu-par", {}, 0.89, 0.975),
    ("abu", {}, 0.87, 0.97),
    ("frscic", {"augment": 0}, 0.91, 0.96),
    ("uc3m", {"method": "tfidf"}, 0.90, 0.94),
    ("uc3m", {"method": "spacy"}, 0.76, 0.87),
]


@pytest.fixture(scope="module")
def pairs(upstream):
    """From the config whose splits share no sentence, and whose labels no shortcut tells."""
    splits = catalog.load_splits("leak_free")
    return splits["train"].sample(600, random_state=0), splits["validation"].sample(400, random_state=0)


@pytest.mark.parametrize(("name", "settings", "f1", "average_precision"), FLOORS, ids=str)
def test_it_keeps_its_accuracy(name, settings, f1, average_precision, pairs, align, spacy_model):
    train, held_out = pairs
    probabilities = parmex_baselines.create(name, **settings).fit(train).score(held_out.sentence1, held_out.sentence2)
    assert f1_score(held_out["label"], probabilities >= 0.5) >= f1
    assert average_precision_score(held_out["label"], probabilities) >= average_precision
