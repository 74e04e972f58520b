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
from .cross_validation import CrossValidation, Folds
from .experiment import Data, Trial

logger = logging.getLogger("parmex")
FOLDS, FEWEST = 5, 3
ENOUGH, MOST = 500, 2_000  # held-out pairs: each fold is one more training, and the rival may be slow
SHARED = "These pairs share too many sentences for folds that share none, so the new system's score may be too high."


def _disjoint(pairs: pd.DataFrame, k: int) -> Folds | None:
    """Folds that share no sentence, unless so many are shared that those would say little."""
    try:
        folds = fold_rows(pairs, k)
    except ParmexError:
        return None
    counts = np.bincount(pairs["label"])
    parts = [np.concatenate([rows for _, rows in folds]), *(known for known, _ in folds)]
    enough = all((np.bincount(pairs["label"].take(rows), minlength=2) >= (counts / 3).clip(2)).all() for rows in parts)
    return folds if enough else None


def _validation(data: Data) -> CrossValidation | None:
    pairs, warnings = data.splits["train"], []
    k = int(min(FOLDS, *np.bincount(pairs["label"], minlength=2)))
    if k < FEWEST:
        return None
    if not (folds := _disjoint(pairs, k)):
        folds, warnings = list(StratifiedKFold(k, shuffle=True, random_state=0).split(pairs, pairs["label"])), [SHARED]
    needed = np.searchsorted(np.cumsum([len(rows) for _, rows in folds]), ENOUGH) + 1
    rng = np.random.default_rng(0)
    kept = [(known, np.sort(rng.permutation(rows)[:MOST])) for known, rows in folds[:needed]]
    return CrossValidation(data, kept, warnings=warnings)


def _doubts(validation: CrossValidation, rival: str) -> list[str]:
    labels = validation.pairs["label"].to_numpy()
    scores = {name: core.compute(own.labels, labels)["f1"] for name, own in validation.answers.items()}
    bars = {rival: scores.pop(rival)} if rival in scores else {}
    bars["calling every pair a paraphrase"] = core.compute(np.ones_like(labels), labels)["f1"]
    best = max(bars, key=bars.__getitem__)
    advice = f"Keep to {rival}, or label more pairs." if best == rival else "Label more pairs, and check the labels."
    return [
        f"The new {name} is no better than {best}: on held-out pairs its F1 is {score:.3f}, against "
        f"{bars[best]:.3f}. {advice}"
        for name, score in scores.items()
        if score <= bars[best]
    ]


def held_out_scores(
    new_trials: Iterable[Callable[[], Trial]],
    data: Data,
    rival: str,
    load: Callable[[], System],
    shared: dict[str, Any],
) -> tuple[Report | None, list[Path | None]]:
    """A report on the new systems and their rival, where the pairs allow one; and the folds' checkpoints."""
    if not (validation := _validation(data)):
        logger.warning(f"A held-out score needs {FEWEST} pairs of each label, so nothing shows that this system works.")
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
