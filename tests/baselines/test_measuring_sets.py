"""No set that a detector is measured on shares a sentence with the written pairs that it learns from."""

import random

import pandas as pd
import pytest

from conftest import ROOT, SHARED, missing
from parmex_baselines import features
from parmex_baselines.benchmark.align import edits
from parmex_baselines.detectors.meaning import examples
from parmex_dataset import catalog
from parmex_files.text import identity


@pytest.fixture(scope="module")
def learnt():
    sentences = features.sentences_of(examples.written(0))
    for example in edits.seed_examples(random.Random(0)):
        sentences += [example.first, example.second]
    return set(map(identity, sentences))


def shared_with(learnt, sentences):
    assert len(sentences) > 40
    return sorted(sentence for sentence in sentences if identity(sentence) in learnt)


@pytest.mark.parametrize("path", ["benchmarks/tickets.tsv", "tests/data/near-misses.tsv"])
def test_our_own_pairs(learnt, path):
    assert shared_with(learnt, features.sentences_of(pd.read_csv(ROOT / path, sep="\t", quoting=3))) == []


def test_the_faq(learnt):
    lines = (ROOT / "benchmarks" / "faq.txt").read_text(encoding="utf-8").splitlines()[1:]
    assert shared_with(learnt, [text for line in lines for text in line.split(" = ")]) == []


@pytest.mark.parametrize("config", ["challenge", "official", "leak_free", "stsb_es"])
def test_a_test_split(learnt, config, upstream):
    assert shared_with(learnt, features.sentences_of(catalog.load_pairs(config, "test"))) == []


@pytest.mark.parametrize("name", ["questions.tsv", "verse-pairs.tsv", "catalogue.tsv", "tax-faq.tsv"])
def test_an_outside_set(learnt, name):
    path = SHARED / "outside" / name
    if not path.is_file():
        missing(name)
    cells = path.read_text(encoding="utf-8").replace("\t", "\n").splitlines()
    assert shared_with(learnt, [cell for cell in cells if any(map(str.isalpha, cell))]) == []
