"""The curve of docs/systems.md: F1 after `train --from`, by the number of pairs, beside its start and a new system."""

import argparse
import copy
from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split

import parmex_baselines
import parmex_dataset
from detectors import Remembering, show
from parmex_baselines import features
from parmex_baselines.system import Context
from parmex_metrics import core

SIZES = (50, 100, 200)


def curve(start, pairs, draws):
    """Each draw learns from some of 200 pairs, and is scored on all the others."""
    scores = {}
    for draw in range(draws):
        pool, held_out = train_test_split(pairs, train_size=max(SIZES), stratify=pairs["label"], random_state=draw)
        systems = {"Not adapted": start}
        for size in SIZES:
            systems[f"Adapted to {size}"] = own = copy.copy(start)
            own.run = copy.deepcopy(start.run)
            own.adapt(pool[:size], Context("own"), {})
        systems[f"lexical, trained on {len(pool)}"] = parmex_baselines.create("lexical").fit(pool)
        for name, system in systems.items():
            found = system.score(*features.sides(held_out)) >= 0.5
            scores.setdefault(name, []).append(core.compute(found, held_out["label"].to_numpy())["f1"])
    gains = {name: np.subtract(own, scores["Not adapted"]) for name, own in scores.items()}
    return {
        name: {"F1": np.mean(own), "Worst change": gains[name].min(), "Draws below": (gains[name] < 0).sum()}
        for name, own in scores.items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="a file of labelled pairs")
    parser.add_argument("--draws", type=int, default=10)
    options, shared = parser.parse_args(), Remembering(parmex_baselines.load("meaning"))
    for model in ("meaning", "rewrite"):
        system = shared.lend(parmex_baselines.load(model))
        show(model, curve(system, parmex_dataset.read_pairs(options.pairs), options.draws))
