"""The tables of docs/detectors.md: each detector beside a plain cosine and the plain inference model."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.metrics import balanced_accuracy_score, roc_auc_score, roc_curve

import parmex_baselines
import parmex_dataset
from parmex_baselines import features
from parmex_baselines.estimators import Logistic
from parmex_baselines.runtime import Inferences
from parmex_baselines.system import as_pairs
from parmex_dataset import catalog
from parmex_metrics import core
from ship_meaning import pawsx


class Remembering:
    """Both models are frozen, so all systems and folds can share their work."""

    def __init__(self, system):
        self.encoder, self.inference, self.width = system.encoder, system.inference, system.encoder.width
        self.known = {}

    def _recall(self, keys, compute):
        if new := [key for key in dict.fromkeys(keys) if key not in self.known]:
            self.known |= zip(new, zip(*compute(new)))
        return zip(*(self.known[key] for key in keys))

    def read(self, sentences):
        return tuple(self._recall(sentences, self.encoder.read))

    def __call__(self, premises, hypotheses):
        found = self._recall(list(zip(premises, hypotheses)), lambda new: self.inference(*zip(*new)))
        return Inferences(*map(np.array, found))

    def lend(self, system):
        system.encoder = system.inference = self
        return system

    def cosines(self, first, second):
        return np.sum(np.multiply(self.read(first)[1], self.read(second)[1]), axis=1)

    def entailment(self, first, second):
        return np.minimum(*(softmax(self(*way).logits, axis=1)[:, 0] for way in ((first, second), (second, first))))


def show(title, rows):
    print(f"{title}\n\n{pd.DataFrame(rows).T.to_markdown(floatfmt='.4f')}\n", flush=True)


def ordinary(models, outside, pawsx_path):
    train = as_pairs(catalog.load_pairs("stsb_es", "train"))
    false, true, cuts = roc_curve(train["label"], models.cosines(*features.sides(train)))
    cut = cuts[np.argmax(true - false)]
    meaning, rewrite, align = (models.lend(parmex_baselines.load(name)) for name in ("meaning", "rewrite", "align"))
    judges = {
        "meaning": meaning.score,
        "meaning --fast": parmex_baselines.load(meaning, fast=True).score,
        f"Plain cosine, cut at {cut:.2f}": lambda *both: models.cosines(*both) - cut + 0.5,
        "Plain inference model": models.entailment,
        "rewrite": rewrite.score,
        "rewrite --fast": parmex_baselines.load(rewrite, fast=True).score,
        "align": align.score,
    }
    sets = {
        "STS-B test": catalog.load_pairs("stsb_es", "test"),
        "Questions": parmex_dataset.read_pairs(outside / "questions.tsv"),
        "Verses": parmex_dataset.read_pairs(outside / "verse-pairs.tsv"),
        "PAWS-X": pawsx(pawsx_path)[1],
        "challenge": catalog.load_pairs("challenge", "test"),
    }
    table, shares = {name: {} for name in judges}, {}
    for title, pairs in sets.items():
        labels = pairs["label"].to_numpy(bool)
        for name, judge in judges.items():
            scores = judge(*features.sides(as_pairs(pairs)))
            both = roc_auc_score(labels, scores), balanced_accuracy_score(labels, scores >= 0.5)
            table[name][f"{title} ({len(pairs):,})"] = "{:.3f}, {:.3f}".format(*both)
            if title == "challenge":
                parts = np.where(labels, "Kept", "Refused: " + pairs["kind"].str.partition("/")[0])
                shares[name] = pd.Series((scores >= 0.5) == labels).groupby(parts).mean()
    show("ROC AUC, and balanced accuracy at 0.5", table)
    show("challenge", shares)


def folds(models, names):
    """On the official train split, grouped by original line. It never reads test."""
    train, scores = as_pairs(catalog.load_pairs("official", "train")), {}
    labels, cosines = train["label"].to_numpy(), models.cosines(*features.sides(train))
    for known, held_out in features.folds(train):
        systems = {name: models.lend(parmex_baselines.create(name)).fit(train.iloc[known]) for name in names}
        systems |= {"rewrite --fast": parmex_baselines.load(systems["rewrite"], fast=True)}
        found = {name: system.score(*features.sides(train.iloc[held_out])) for name, system in systems.items()}
        found["Plain cosine"] = Logistic.at_best_cut(cosines[known], labels[known])(cosines[held_out])
        for name, own in found.items():
            scores.setdefault(name, np.zeros(len(train)))[held_out] = own
    results = {name: core.compute(own >= 0.5, train) for name, own in scores.items()}
    show("Five folds", {name: {"F1": own["f1"], "High": own["f1_high"]} for name, own in results.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outside", type=Path, help="a folder with questions.tsv and verse-pairs.tsv")
    parser.add_argument("--pawsx", type=Path, help="the file that `make meaning` read")
    parser.add_argument("--folds", nargs="*", metavar="SYSTEM", help="cross-validate rewrite, and these too")
    options, shared = parser.parse_args(), Remembering(parmex_baselines.load("meaning"))
    if options.outside and options.pawsx:
        ordinary(shared, options.outside, options.pawsx)
    if options.folds is not None:
        folds(shared, ["rewrite", *options.folds])
