"""Scores by the optional columns of the references: `kind` and `fold`."""

import numpy as np
import pandas as pd

from .. import core
from ..core import Labels

MOST_VALUES = 100


def by_kind(pairs: pd.DataFrame, predicted: Labels) -> dict[str, float]:
    if "kind" not in pairs or pairs["kind"].astype(str).nunique() > MOST_VALUES:
        return {}
    right = pairs["label"] == predicted
    accuracies = right.groupby(pairs["kind"].astype(str)).mean()
    return {f"accuracy_kind_{kind}": float(accuracy) for kind, accuracy in accuracies.items() if kind}


def by_fold(pairs: pd.DataFrame, predicted: Labels) -> dict[str, float]:
    """A fold that has no paraphrase has no F1."""
    if "fold" not in pairs or not 1 < pairs["fold"].astype(str).nunique() <= MOST_VALUES:
        return {}
    gold = pairs["label"].to_numpy()
    rows_of_fold = pairs.groupby(pairs["fold"].astype(str), sort=False).indices
    scores = {}
    for fold, rows in rows_of_fold.items():
        if gold[rows].any():
            scores[f"f1_fold_{fold}"] = core.compute(predicted[rows], gold[rows])["f1"]
    if len(scores) > 1:
        f1_scores = list(scores.values())
        scores["f1_folds_mean"] = float(np.mean(f1_scores))
        scores["f1_folds_sd"] = float(np.std(f1_scores, ddof=1))
    return scores
