"""What a system could score on a corpus without comparing the two sentences of a pair."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from parmex_metrics import core
from parmex_metrics.core import Floats, Labels

# Beyond this distance from a half, a shortcut's ROC AUC is not put down to chance.
AUC_MARGIN = 0.1
F1_MARGIN = 0.01
PAIRS_AT_ONCE = 5_000
AUC_OF_LEVEL = {"low": "roc_auc_low", "high": "roc_auc_high"}


@dataclass(frozen=True)
class Shortcut:
    name: str
    scores: dict[str, float]  # f1, f1_low, f1_high and, for those that rank the pairs, roc_auc and roc_auc_<level>
    works: bool


def _measured(test: pd.DataFrame, predicted: Labels, ranking: Floats | None = None) -> dict[str, float]:
    results = core.compute(predicted, test.drop(columns="topic", errors="ignore"))
    scores: dict[str, float] = {name: results[name] for name in ("f1", "f1_low", "f1_high") if name in results}
    if ranking is None:
        return scores
    labels = test["label"].to_numpy(bool)
    scores["roc_auc"] = core.probability_measures(labels, ranking)["roc_auc"]
    for level, measure in AUC_OF_LEVEL.items():
        if f"f1_{level}" in scores:
            rows = ~labels | (test["level"] == level).to_numpy()
            scores[measure] = core.probability_measures(labels[rows], ranking[rows])["roc_auc"]
    return scores


def _noise_margin(test: pd.DataFrame, positives: int) -> float:
    """Three standard errors of the AUC of a random ranking, where that is more than the fixed margin."""
    negatives = int((test["label"] == 0).sum())
    standard_error = np.sqrt((positives + negatives + 1) / (12 * positives * negatives))
    return max(AUC_MARGIN, 3 * standard_error)


def _aucs_and_margins(test: pd.DataFrame, scores: dict[str, float]) -> Iterator[tuple[float, float]]:
    yield scores["roc_auc"], _noise_margin(test, int(test["label"].sum()))
    for level, measure in AUC_OF_LEVEL.items():
        if measure in scores:
            positives = int((test["level"] == level).sum())
            yield scores[measure], _noise_margin(test, positives)


def _learnt(
    name: str, model: Any, features: Callable[[pd.DataFrame], Any], train: pd.DataFrame, test: pd.DataFrame
) -> Shortcut:
    train_features = features(train)
    model.fit(train_features, train["label"])
    train_ranking = model.predict_proba(train_features)[:, 1]
    threshold, _ = core.best_threshold(train["label"].to_numpy(bool), train_ranking)
    ranking = model.predict_proba(features(test))[:, 1]
    scores = _measured(test, ranking >= threshold, ranking)
    works = any(auc - 0.5 > margin for auc, margin in _aucs_and_margins(test, scores))
    return Shortcut(name, scores, works)


def _bag_of_words(column: str, pairs: pd.DataFrame) -> Any:
    words = HashingVectorizer(n_features=2**18, alternate_sign=False, binary=True)
    codes, sentences = pd.factorize(pairs[column])
    return words.transform(sentences)[codes]


def _length(column: str, pairs: pd.DataFrame) -> Floats:
    return pairs[[column]].map(len).to_numpy(float)


def _frequency(test: pd.DataFrame, side: int) -> Shortcut:
    """Rare sentences are taken for paraphrases. It needs no training, only the file to be judged."""
    column = f"key{side}"
    times = test.groupby(column)[column].transform("size").to_numpy()
    scores = _measured(test, times == 1, 1 / times)
    works = any(abs(auc - 0.5) > margin for auc, margin in _aucs_and_margins(test, scores))
    return Shortcut(f"sentence{side} occurs once", scores, works)


def _cosines(train: pd.DataFrame, test: pd.DataFrame) -> tuple[Floats, Floats]:
    both = pd.concat([train, test])
    codes, sentences = pd.factorize(pd.concat([both["key1"], both["key2"]]))
    counts = HashingVectorizer(
        analyzer="char_wb", ngram_range=(3, 5), alternate_sign=False, norm=None, dtype=np.float32
    )
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(counts.transform(sentences))
    blocks = np.array_split(codes.reshape(2, -1), len(both) // PAIRS_AT_ONCE + 1, axis=1)
    block_cosines = []
    for first, second in blocks:
        dot_products = vectors[first].multiply(vectors[second]).sum(axis=1)
        block_cosines.append(np.asarray(dot_products).ravel())
    cosines = np.concatenate(block_cosines)
    return cosines[: len(train)], cosines[len(train) :]


def try_shortcuts(train: pd.DataFrame, test: pd.DataFrame) -> tuple[list[Shortcut], dict[str, dict[str, float]]]:
    """The shortcuts, and two references: accepting every pair, and judging each pair by its own cosine."""
    shortcuts = []
    for side in (1, 2):
        regression = LogisticRegression(solver="liblinear")
        words = partial(_bag_of_words, f"key{side}")
        shortcuts.append(_learnt(f"sentence{side} alone", regression, words, train, test))
    for side in (1, 2):
        tree = DecisionTreeClassifier(max_depth=2, min_samples_leaf=20, random_state=0)
        length = partial(_length, f"key{side}")
        shortcuts.append(_learnt(f"length of sentence{side}", tree, length, train, test))
    for side in (1, 2):
        shortcuts.append(_frequency(test, side))

    train_cosines, cosines = _cosines(train, test)
    threshold, _ = core.best_threshold(train["label"].to_numpy(bool), train_cosines)
    one_by_one = _measured(test, cosines >= threshold)
    best_cosines = pd.Series(cosines).groupby(test["key2"].to_numpy()).transform("max").to_numpy()
    closest = _measured(test, cosines == best_cosines)
    beats_cosine = closest["f1"] > one_by_one["f1"] + F1_MARGIN
    shortcuts.append(Shortcut("closest partner in the file", closest, beats_cosine))

    all_accepted = _measured(test, np.ones(len(test), bool))
    return shortcuts, {"every pair accepted": all_accepted, "cosine, pair by pair": one_by_one}
