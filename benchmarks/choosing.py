"""Candidate settings of a team's system, compared on the training lines that it holds out. Test is not scored."""

import argparse
import re
from itertools import product
from pathlib import Path

import parmex_baselines
from measuring import seconds
from parmex_baselines.experiments import experiment


def held_out_f1(system):
    """With its chosen threshold, as its card gives it."""
    notes = " ".join(system.run["notes"])
    match = re.search(r"F1 went from \S+ to ([\d.]+\d)", notes)
    return float(match[1])


def compare(name, models, pairings, schedules, out):
    data = experiment.Data.of_config("official")
    for model, pairing, schedule in product(models, pairings, schedules):
        epochs, rate = map(float, schedule.split("@"))
        folder = out / f"{name}-{Path(model).name}-{pairing}-{schedule}"
        if not folder.exists():
            system = parmex_baselines.create(name, model=model, pairing=pairing, epochs=epochs, learning_rate=rate)
            trial = experiment.Trial(name, system, folder=folder)
            time, checkpoints = seconds(experiment.fit, trial, data)
            system.save(folder)
            experiment.remove_checkpoints([checkpoints])
            print(f"Trained in {time / 60:.0f} min")
        f1 = held_out_f1(parmex_baselines.load(folder))
        print(f"{folder.name}: {f1:.4f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", choices=["tage", "gan-bert", "uc3m"])
    parser.add_argument("--models", nargs="+", required=True)
    parser.add_argument("--pairings", nargs="+", default=["anew"], choices=["anew", "released"])
    parser.add_argument("--schedules", nargs="+", default=["2@3e-5"], help="epochs@rate")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the systems, where a rerun finds them")
    options = parser.parse_args()
    compare(options.system, options.models, options.pairings, options.schedules, options.out)
