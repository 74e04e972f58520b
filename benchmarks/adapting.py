"""The curve of docs/systems.md: F1 after `train --from`, by the number of pairs, beside its start and a new system."""

import argparse
import copy
from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split

import parmex_baselines
import parmex_dataset
from detectors import show
from parmex_baselines import features
from parmex_baselines.system import Context
from parmex_metrics import core
from remembering import CACHE, remembering

SIZES = (50, 100, 200)


def curve(start, pairs, draws):
    """Each draw learns from some of 200 pairs, and is scored on all the others."""
    scores = {}
    for draw in range(draws):
        pool, held_out = train_test_split(pairs, train_size=max(SIZES), stratify=pairs["label"], random_state=draw)
        systems = {"Not adapted": start}
        for size in SIZES:
            adapted = copy.copy(start)
            adapted.run = copy.deepcopy(start.run)
            adapted.adapt(pool[:size], Context("own"), {})
            systems[f"Adapted to {size}"] = adapted
        systems[f"lexical, trained on {len(pool)}"] = parmex_baselines.create("lexical").fit(pool)
        for name, system in systems.items():
            labels = system.score(*features.sides(held_out)) >= 0.5
            scores.setdefault(name, []).append(core.compute(labels, held_out["label"].to_numpy())["f1"])
    table = {}
    for name, f1s in scores.items():
        gains = np.subtract(f1s, scores["Not adapted"])
        table[name] = {"F1": np.mean(f1s), "Worst change": gains.min(), "Draws below": (gains < 0).sum()}
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="a file of labelled pairs")
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--models", nargs="+", default=["meaning", "rewrite"])
    parser.add_argument("--cache", type=Path, default=CACHE, help="for the frozen models' outputs")
    options = parser.parse_args()
    for model in options.models:
        detector = remembering(parmex_baselines.load(model), options.cache)
        show(model, curve(detector, parmex_dataset.read_pairs(options.pairs), options.draws))
