"""Train the `meaning` that ships in the package."""

import argparse
from pathlib import Path

import measuring_sets
import parmex_baselines
from mixture import Mixture
from parmex_baselines.experiments.experiment import Data, Trial, conduct
from parmex_baselines.system import registry
from remembering import CACHE, remembering

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("open", type=Path, help="the folder of openly licensed text that docs/detectors.md lists")
    parser.add_argument("--outside", type=Path, required=True, help="a folder of measuring sets, to keep out")
    parser.add_argument("--pawsx", type=Path, required=True, help="PAWS-X's Spanish development pairs, to keep out")
    parser.add_argument("--cache", type=Path, default=CACHE, help="for the frozen models' outputs, about 6 GB")
    parser.add_argument("--out", type=Path, default=registry.SHIPPED["meaning"])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    meaning = remembering(parmex_baselines.create("meaning", seed=options.seed), options.cache)
    pairs = Mixture(options.open, meaning.encoder, options.seed).pairs(
        measuring_sets.identities(options.outside, options.pawsx)
    )
    mixture = Data("openly licensed Spanish text and its edits", {"train": pairs}, [])
    _, report = conduct([Trial("meaning", meaning, mixture, options.out)], Data.of_config("stsb_es"), "test")
    print(report)
