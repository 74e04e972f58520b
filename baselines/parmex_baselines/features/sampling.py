"""Choosing training pairs: new negatives, held-out lines, and doubtful paraphrases."""

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from parmex_metrics.core import Floats
from parmex_metrics.report import related_groups

from ..estimators import Array
from .pairs import sentences_of, sides

LINE = ["topic", "original_line"]


def folds(pairs: pd.DataFrame, most: int = 5) -> list[tuple[Array, Array]]:
    """Cross-validation that keeps together the pairs of one original line."""
    groups, _ = related_groups(pairs)
    return list(GroupKFold(min(most, groups.max() + 1)).split(pairs, groups=groups))


def held_out_lines(pairs: pd.DataFrame, share: float, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The pairs to learn from, and those to check on, which are like PAR-MEX's test split.

    No second sentence of the latter was learnt from, nor either sentence of their paraphrases. Their negatives may
    have a known first sentence, which keeps the labels' shares as they were.
    """
    rng, groups, is_paraphrase = np.random.default_rng(seed), related_groups(pairs)[0], pairs["label"] == 1

    def some(values: Array) -> Array:
        return rng.permutation(values)[: round(share * len(values))]

    paraphrases = pairs[is_paraphrase & np.isin(groups, some(np.unique(groups[is_paraphrase])))]
    unpaired = pairs["sentence2"][~pairs["sentence2"].isin(sentences_of(pairs[is_paraphrase]))]
    unseen = {*sentences_of(paraphrases), *some(np.array(unpaired.unique(), object))}
    first, second = pairs["sentence1"].isin(unseen), pairs["sentence2"].isin(unseen)
    return pairs[~first & ~second], pairs[second & (first | ~is_paraphrase)]


def paired_anew(pairs: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """Negatives that set each paraphrase's second sentence beside `count` other original lines of its topic.

    Many of PAR-MEX's training sentences are in no negative, so a model could tell the label from one sentence alone.
    Pairs that do not say their topic and line give none, as two of their first sentences may well say the same.
    """
    if not set(LINE) <= set(pairs):
        return pairs[:0]
    positives = pairs[pairs["label"] == 1]
    originals = positives[[*LINE, "sentence1"]].drop_duplicates(LINE)
    known, rng, rows = set(zip(*sides(pairs))), np.random.default_rng(seed), []
    for topic, own in positives.groupby("topic"):
        lines = originals[originals["topic"] == topic].to_numpy()
        for second, sources in own.groupby("sentence2")["original_line"]:
            drawn = lines[rng.choice(len(lines), min(count, len(lines)), replace=False)]
            rows += [(*one, second) for one in drawn if one[1] not in set(sources) and (one[2], second) not in known]
    return pd.DataFrame(rows, columns=[*LINE, "sentence1", "sentence2"]).assign(label=0, level="none")


def dissimilar_positives(labels: Array, similarity: Floats, share: float) -> Array:
    """Marks the least similar `share` of the paraphrases, which some teams took for noise."""
    return (labels == 1) & (similarity < np.quantile(similarity[labels == 1], min(share, 0.5)))
