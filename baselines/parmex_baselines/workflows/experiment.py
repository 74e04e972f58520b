"""The loop of `run` and `train`: fit each system, score it on a split, and save it with its card."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from parmex_dataset import catalog
from parmex_dataset.documents import identity
from parmex_metrics import ParmexError, Predictions, Report
from parmex_metrics.core import THRESHOLD
from parmex_metrics.report import revision
from parmex_metrics.support import files

from ..base import Context, System, contamination
from . import processes

logger = logging.getLogger("parmex")


@dataclass(frozen=True)
class Data:
    name: str
    splits: dict[str, pd.DataFrame]
    caveats: list[str]

    @classmethod
    def of_config(cls, config: files.StrPath) -> Self:
        return cls(catalog.name_of(config), catalog.load_splits(config), catalog.caveats(config))


@dataclass(frozen=True)
class Trial:
    name: str
    system: System
    train_on: Data | None = None  # None for a system that is already trained
    folder: Path | None = None


def _checkpoints(system: System, data: Data, out: Path) -> Path:
    """A run resumes only from a checkpoint of the same system, settings and pairs."""
    facts = [system.name, asdict(system.settings), revision(data.splits["train"]), processes.count()]
    fingerprint = hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]
    return out.resolve().with_name(f"{out.resolve().name}.checkpoints") / fingerprint


def _fit(system: System, data: Data, out: Path | None) -> Path | None:
    """Returns the folder of its checkpoints."""
    if "train" not in data.splits:
        raise ParmexError(f"{data.name} has no training split, so {system.name} cannot be trained on it.")
    others = [pairs for split, pairs in data.splits.items() if split != "train"]
    sentences = {sentence for pairs in others for column in ("sentence1", "sentence2") for sentence in pairs[column]}
    checkpoints = _checkpoints(system, data, out) if out else None
    context = Context(data.name, data.splits.get("validation"), frozenset(map(identity, sentences)), checkpoints)
    logger.info(f"Training {system.name} on {len(data.splits['train']):,} pairs of {data.name}")
    system.fit(data.splits["train"], context)
    return checkpoints


def _judge(trial: Trial, pairs: pd.DataFrame) -> tuple[Predictions, list[str]]:
    """A system's answers, and a warning if it was trained on these pairs."""
    system, first, second = trial.system, pairs["sentence1"].tolist(), pairs["sentence2"].tolist()
    probabilities = processes.shared_scores(system.score, first, second, system.device)
    seen = contamination.count_seen(system.trained_on, first, second)
    answers = Predictions(probabilities >= THRESHOLD, probabilities, system.model_name)
    return answers, contamination.warnings(trial.name, seen, len(pairs))


def _report(answers: dict[str, Predictions], data: Data, split: str, warnings: list[str]) -> Report:
    return Report(answers, data.splits[split], config=data.name, split=split, warnings=data.caveats + warnings)


def _record_for_card(trial: Trial, report: Report) -> None:
    facts = {"config": report.data["config"], "split": report.data["split"], "revision": report.revision}
    facts |= {"signature": report.signature, "warnings": report.warnings, "scores": report.systems[trial.name]}
    trial.system.run.setdefault("evaluations", []).append(facts)


def conduct(trials: Iterable[Trial], data: Data, split: str | None) -> tuple[dict[str, Predictions], Report | None]:
    """Each system's answers on the split, and their report. Give `trials` lazily, to hold one model at a time."""
    answers, warnings, checkpoints = {}, [], []
    for trial in trials:
        if trial.train_on:
            checkpoints.append(_fit(trial.system, trial.train_on, trial.folder))
        if split:
            answers[trial.name], seen = _judge(trial, data.splits[split])
            warnings += seen
        if trial.folder and processes.is_main():
            if split:
                _record_for_card(trial, _report({trial.name: answers[trial.name]}, data, split, seen))
            trial.system.save(trial.folder)
    # Kept until now, so that a rerun after a kill passes quickly over the systems that had finished.
    for folder in filter(None, checkpoints if processes.is_main() else []):
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):  # another run's checkpoints may be there
            folder.parent.rmdir()
    return answers, _report(answers, data, split, warnings) if split else None
