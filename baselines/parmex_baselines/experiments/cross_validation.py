"""Scoring systems on folds of their training pairs."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parmex_metrics import ParmexError, Predictions, Report
from parmex_metrics.core import THRESHOLD, Integers

from .experiment import Data, Trial, fit, judge

logger = logging.getLogger("parmex")
Folds = list[tuple[Integers, Integers]]  # the rows of the train split to learn from, and to score


@dataclass
class CrossValidation:
    """Gathers each system's answers on the held-out pairs of every fold."""

    data: Data
    folds: Folds
    answers: dict[str, Predictions] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    checkpoints: list[Path | None] = field(default_factory=list)

    @property
    def pairs(self) -> pd.DataFrame:
        train = self.data.splits["train"]
        return pd.concat(
            [train.take(rows).assign(fold=n) for n, (_, rows) in enumerate(self.folds, 1)], ignore_index=True
        )

    def add_trained(self, trial: Trial) -> None:
        self.answers[trial.name], seen = judge(trial, self.pairs)
        self.warnings += seen

    def add(self, new_trial: Callable[[], Trial], shared: dict[str, Any]) -> None:
        """Train a new one for each fold. `shared` keeps the work of its frozen models."""
        train, found = self.data.splits["train"], []
        for number, (known, held_out) in enumerate(self.folds, 1):
            logger.info(f"Fold {number} of {len(self.folds)}")
            trial, splits = new_trial(), {"train": train.take(known), "held out": train.take(held_out)}
            if np.bincount(splits["train"]["label"], minlength=2).min() < 2:
                raise ParmexError(f"Fold {number} leaves under two pairs of one label to learn from.")
            trial.system.share_models(shared)
            self.checkpoints.append(fit(trial, replace(self.data, splits=self.data.splits | splits)))
            answers, seen = judge(trial, splits["held out"])
            found.append(answers.probabilities)
            self.warnings += [f"In fold {number}, {warning}" for warning in seen]
            name, model = trial.name, trial.system.model_name
            del trial  # before the next one is loaded
        probabilities = np.concatenate(found)
        self.answers[name] = Predictions(probabilities >= THRESHOLD, probabilities, model)

    def report(self, split: str, **options: Any) -> Report:
        warnings = self.data.caveats + self.warnings
        return Report(self.answers, self.pairs, config=self.data.name, split=split, warnings=warnings, **options)
