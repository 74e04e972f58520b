"""What a system could score on a corpus without comparing the two sentences of a pair."""

from collections.abc import Callable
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


@dataclass(frozen=True)
class Shortcut:
    name: str
    scores: dict[str, float]  # f1, f1_low, f1_high and, for those that rank the pairs, roc_auc and roc_auc_<level>
    works: bool


def _measured(test: pd.DataFrame, predicted: Labels, ranking: Floats | None = None) -> dict[str, float]:
    results = core.compute(predicted, test.drop(columns="topic", errors="ignore"))
    scores: dict[str, float] = {name: results[name] for name in ("f1", "f1_low", "f1_high") if name in results}
    labels = test["label"].to_numpy(bool)
    for name in list(scores) if ranking is not None else []:
        level = name.removeprefix("f1")
        rows = ~labels | (test["level"] == level[1:]).to_numpy() if level else np.ones(len(test), bool)
        scores[f"roc_auc{level}"] = core.probability_measures(labels[rows], np.asarray(ranking)[rows])["roc_auc"]
    return scores


def _noise_margin(test: pd.DataFrame, measure: str) -> float:
    """Three standard errors of the AUC of a random ranking, where that is more than the fixed margin."""
    level = measure.removeprefix("roc_auc")[1:]
    positives = int((test["level"] == level).sum() if level else test["label"].sum())
    negatives = int((test["label"] == 0).sum())
    return max(AUC_MARGIN, 3 * np.sqrt((positives + negatives + 1) / (12 * positives * negatives)))


def _learnt(
    name: str, model: Any, features: Callable[[pd.DataFrame], Any], train: pd.DataFrame, test: pd.DataFrame
) -> Shortcut:
    known = features(train)
    model.fit(known, train["label"])
    threshold, _ = core.best_threshold(train["label"].to_numpy(bool), model.predict_proba(known)[:, 1])
    ranking = model.predict_proba(features(test))[:, 1]
    scores = _measured(test, ranking >= threshold, ranking)
    works = any(value - 0.5 > _noise_margin(test, m) for m, value in scores.items() if m.startswith("roc_auc"))
    return Shortcut(name, scores, works)


def _length(column: str, pairs: pd.DataFrame) -> Floats:
    return pairs[[column]].map(len).to_numpy(float)


def _frequency(test: pd.DataFrame, column: str) -> Shortcut:
    """Rare sentences are taken for paraphrases. It needs no training, only the file to be judged."""
    times = test.groupby(column)[column].transform("size").to_numpy()
    scores = _measured(test, times == 1, 1 / times)
    works = any(abs(value - 0.5) > _noise_margin(test, m) for m, value in scores.items() if m.startswith("roc_auc"))
    return Shortcut(f"sentence{column[-1]} occurs once", scores, works)


def _cosines(train: pd.DataFrame, test: pd.DataFrame) -> tuple[Floats, Floats]:
    both = pd.concat([train, test])
    codes, sentences = pd.factorize(pd.concat([both["key1"], both["key2"]]))
    counts = HashingVectorizer(
        analyzer="char_wb", ngram_range=(3, 5), alternate_sign=False, norm=None, dtype=np.float32
    )
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(counts.transform(sentences))
    blocks = np.array_split(codes.reshape(2, -1), len(both) // PAIRS_AT_ONCE + 1, axis=1)
    cosines = np.concatenate([np.asarray(vectors[a].multiply(vectors[b]).sum(axis=1)).ravel() for a, b in blocks])
    return cosines[: len(train)], cosines[len(train) :]


def try_shortcuts(train: pd.DataFrame, test: pd.DataFrame) -> tuple[list[Shortcut], dict[str, dict[str, float]]]:
    """The shortcuts, and two references: accepting every pair, and judging each pair by its own cosine."""
    words = HashingVectorizer(n_features=2**18, alternate_sign=False, binary=True)

    def bag(column: str) -> Callable[[pd.DataFrame], Any]:
        def features(pairs: pd.DataFrame) -> Any:
            codes, sentences = pd.factorize(pairs[column])
            return words.transform(sentences)[codes]

        return features

    tree = DecisionTreeClassifier(max_depth=2, min_samples_leaf=20, random_state=0)
    found = [
        *(
            _learnt(f"sentence{n} alone", LogisticRegression(solver="liblinear"), bag(f"key{n}"), train, test)
            for n in "12"
        ),
        *(_learnt(f"length of sentence{n}", tree, partial(_length, f"key{n}"), train, test) for n in "12"),
        *(_frequency(test, column) for column in ("key1", "key2")),
    ]
    known, cosines = _cosines(train, test)
    one_by_one = _measured(test, cosines >= core.best_threshold(train["label"].to_numpy(bool), known)[0])
    closest = _measured(
        test, cosines == pd.Series(cosines).groupby(test["key2"].to_numpy()).transform("max").to_numpy()
    )
    found.append(Shortcut("closest partner in the file", closest, closest["f1"] > one_by_one["f1"] + F1_MARGIN))
    return found, {"every pair accepted": _measured(test, np.ones(len(test), bool)), "cosine, pair by pair": one_by_one}
