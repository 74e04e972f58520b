"""Train the `meaning` that ships in the package. Its argument is PAWS-X's Spanish development pairs, as TSV."""

import sys

import pandas as pd

import parmex_baselines
import parmex_dataset
from parmex_baselines import features
from parmex_baselines.detectors.meaning import MIXTURE_SOURCE
from parmex_baselines.experiments.experiment import Data, Trial, conduct
from parmex_baselines.features.alignment import details
from parmex_baselines.system import as_pairs, registry
from parmex_dataset import catalog

NEGATIVES = 2_000  # of PAR-MEX's 6,100, which are much alike


def pawsx(path):
    """The half to learn from, and the half to measure on. No sentence is in both."""
    pairs = parmex_dataset.read_pairs(path).query("sentence1 != 'NS' and sentence2 != 'NS'")
    known, rest = pairs[::2], pairs[1::2]
    seen = {*known["sentence1"], *known["sentence2"]}
    return known, rest[~rest["sentence1"].isin(seen) & ~rest["sentence2"].isin(seen)]


def training_pairs(pawsx_path):
    official = catalog.load_pairs("official", "train")
    negatives = official.query("label == 0").sample(NEGATIVES, random_state=0)
    sources = {
        "PAR-MEX": pd.concat([official.query("label == 1"), negatives]),
        "STS-B": catalog.load_pairs("stsb_es", "train"),
        "PAWS-X": pawsx(pawsx_path)[0],
    }
    parts = [
        pairs[["sentence1", "sentence2", "label"]].assign(**{MIXTURE_SOURCE: name}) for name, pairs in sources.items()
    ]
    pairs = pd.concat(parts, ignore_index=True)
    # The corpora forgive another number or date, and `meaning` must not learn to.
    found = map(details.differences, *features.sides(as_pairs(pairs)))
    return pairs[
        [not (label and (all(own["quantities"]) or all(own["dates"]))) for label, own in zip(pairs["label"], found)]
    ]


if __name__ == "__main__":
    mixture = Data("PAR-MEX, Spanish STS-B and PAWS-X", {"train": training_pairs(sys.argv[1])}, [])
    trial = Trial("meaning", parmex_baselines.create("meaning"), mixture, registry.SHIPPED["meaning"])
    print(conduct([trial], Data.of_config("stsb_es"), "test")[1])
