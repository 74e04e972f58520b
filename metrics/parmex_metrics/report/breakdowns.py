"""Scores by the optional columns of the references: `kind` and `fold`."""

import numpy as np
import pandas as pd

from .. import core
from ..core import Labels

MOST_VALUES = 100


def by_kind(pairs: pd.DataFrame, predicted: Labels) -> dict[str, float]:
    if "kind" not in pairs or pairs["kind"].astype(str).nunique() > MOST_VALUES:
        return {}
    right = (pairs["label"] == predicted).groupby(pairs["kind"].astype(str)).mean()
    return {f"accuracy_kind_{kind}": float(share) for kind, share in right.items() if kind}


def by_fold(pairs: pd.DataFrame, predicted: Labels) -> dict[str, float]:
    """A fold that has no paraphrase has no F1."""
    if "fold" not in pairs or not 1 < pairs["fold"].astype(str).nunique() <= MOST_VALUES:
        return {}
    gold, rows = pairs["label"].to_numpy(), pairs.groupby(pairs["fold"].astype(str), sort=False).indices
    scores = {
        f"f1_fold_{n}": core.compute(predicted[own], gold[own])["f1"] for n, own in rows.items() if gold[own].any()
    }
    if len(scores) < 2:
        return scores
    each = list(scores.values())
    return scores | {"f1_folds_mean": float(np.mean(each)), "f1_folds_sd": float(np.std(each, ddof=1))}
