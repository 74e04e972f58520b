"""Is a system trained on a user's pairs any better than what they had? Folds of those pairs say."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from parmex_dataset.construction import fold_rows
from parmex_metrics import ParmexError, Report, core

from ..system import System
from .cross_validation import CrossValidation, FoldRows, as_folds
from .experiment import Data, Trial

logger = logging.getLogger("parmex")
FOLDS = 5
FEWEST_OF_A_LABEL = 3
ENOUGH_HELD_OUT = 500  # each fold is one more training
MOST_HELD_OUT = 2_000  # in one fold, as the rival may be slow
SHARED = "These pairs share too many sentences for folds that share none, so the new system's score may be too high."


def _disjoint(pairs: pd.DataFrame, k: int) -> list[FoldRows] | None:
    """Folds that share no sentence, unless so many are shared that those would say little."""
    try:
        folds = as_folds(fold_rows(pairs, k))
    except ParmexError:
        return None
    labels = pairs["label"]
    fewest_by_label = (np.bincount(labels) / 3).clip(min=2)
    parts = [np.concatenate([fold.held_out for fold in folds])]
    parts += [fold.known for fold in folds]
    for rows in parts:
        counts = np.bincount(labels.take(rows), minlength=2)
        if (counts < fewest_by_label).any():
            return None
    return folds


def _trimmed(folds: list[FoldRows]) -> list[FoldRows]:
    """The first folds that hold out enough pairs between them, none with too many."""
    running_totals = np.cumsum([len(fold.held_out) for fold in folds])
    needed = np.searchsorted(running_totals, ENOUGH_HELD_OUT) + 1
    rng = np.random.default_rng(0)
    trimmed = []
    for fold in folds[:needed]:
        sample = rng.permutation(fold.held_out)[:MOST_HELD_OUT]
        trimmed.append(FoldRows(fold.known, np.sort(sample)))
    return trimmed


def _validation(data: Data) -> CrossValidation | None:
    pairs = data.splits["train"]
    rarest_label_count = int(np.bincount(pairs["label"], minlength=2).min())
    if rarest_label_count < FEWEST_OF_A_LABEL:
        return None
    k = min(FOLDS, rarest_label_count)
    warnings = []
    folds = _disjoint(pairs, k)
    if not folds:
        splitter = StratifiedKFold(k, shuffle=True, random_state=0)
        folds = as_folds(splitter.split(pairs, pairs["label"]))
        warnings.append(SHARED)
    return CrossValidation(data, _trimmed(folds), warnings=warnings)


def _doubts(validation: CrossValidation, rival: str) -> list[str]:
    labels = validation.pairs["label"].to_numpy()
    scores = {name: core.compute(answers.labels, labels)["f1"] for name, answers in validation.answers.items()}
    to_beat = {}
    if rival in scores:
        to_beat[rival] = scores.pop(rival)
    to_beat["calling every pair a paraphrase"] = core.compute(np.ones_like(labels), labels)["f1"]
    best = max(to_beat, key=lambda name: to_beat[name])
    advice = f"Keep to {rival}, or label more pairs." if best == rival else "Label more pairs, and check the labels."
    doubts = []
    for name, score in scores.items():
        if score <= to_beat[best]:
            doubts.append(
                f"The new {name} is no better than {best}: on held-out pairs its F1 is {score:.3f}, against "
                f"{to_beat[best]:.3f}. {advice}"
            )
    return doubts


def held_out_scores(
    new_trials: Iterable[Callable[[], Trial]],
    data: Data,
    rival: str,
    load: Callable[[], System],
    shared: dict[str, Any],
) -> tuple[Report | None, list[Path | None]]:
    """A report on the new systems and their rival, where the pairs allow one; and the folds' checkpoints."""
    validation = _validation(data)
    if validation is None:
        logger.warning(
            f"A held-out score needs {FEWEST_OF_A_LABEL} pairs of each label, so nothing shows that this system works."
        )
        return None, []
    held_out = f"{len(validation.pairs):,} of the {len(data.splits['train']):,} pairs"
    notes = [f"{held_out} were scored, each by a system that had not learnt it. The saved one learnt them all."]
    try:
        validation.add_trained(Trial(rival, load()))
    except ParmexError as error:  # as with no extra or no network, neither of which lexical training needs
        validation.warnings.append(f"It could not be compared with {rival}. {error}")
    for new_trial in new_trials:
        validation.add(new_trial, shared)
    validation.warnings += _doubts(validation, rival)
    return validation.report("held-out", notes=notes), validation.checkpoints
