"""The sets that the detectors are measured on, and that `meaning` must not learn from."""

import csv
from pathlib import Path

import pandas as pd

import parmex_dataset
from parmex_baselines import features
from parmex_dataset import catalog
from parmex_files.text import identity

HERE = Path(__file__).parent


def read_tsv(path):
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)


def pawsx(path):
    """The half to choose a design on, and the half to measure on. No sentence is in both."""
    pairs = parmex_dataset.read_pairs(path).query("sentence1 != 'NS' and sentence2 != 'NS'")
    known, rest = pairs[::2], pairs[1::2]
    seen = {*known["sentence1"], *known["sentence2"]}
    return known, rest[~rest["sentence1"].isin(seen) & ~rest["sentence2"].isin(seen)]


def labelled(outside, pawsx_path):
    return {
        "STS-B test": catalog.load_pairs("stsb_es", "test"),
        "Questions": parmex_dataset.read_pairs(outside / "questions.tsv"),
        "Verses": parmex_dataset.read_pairs(outside / "verse-pairs.tsv"),
        "PAWS-X": pawsx(pawsx_path)[1],
        "challenge": catalog.load_pairs("challenge", "test"),
    }


def lists(outside):
    """Real lists, in which nearly all rows differ."""
    files = {"Catalogue": "catalogue.tsv", "Tax questions": "tax-faq.tsv"}
    return {title: read_tsv(outside / name)["text"].tolist() for title, name in files.items()}


def messages():
    """Model-written and model-labelled pairs of several sentences, with the `kind` of each."""
    return read_tsv(HERE / "tickets.tsv")


def identities(outside, pawsx_path):
    tables = [
        *labelled(outside, pawsx_path).values(),
        pawsx(pawsx_path)[0],
        catalog.load_pairs("stsb_es", "validation"),
    ]
    texts = (HERE / "faq.txt").read_text(encoding="utf-8").replace(" = ", "\n").splitlines()
    for table in tables:
        texts += features.sentences_of(table)
    for rows in lists(outside).values():
        texts += rows
    return set(map(identity, texts))
