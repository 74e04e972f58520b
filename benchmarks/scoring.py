"""Intervals beside SciPy's bootstrap, and the metric beside scikit-learn."""

import tracemalloc

import evaluate
import numpy as np
from datasets import Dataset
from scipy import stats
from sklearn.metrics import f1_score

import parmex_metrics
from measuring import processor, seconds
from parmex_dataset import catalog
from parmex_metrics import core
from parmex_metrics.report import resampling
from parmex_metrics.report.frames import related_groups


def best_time(function, *args, **kwargs):
    return min(seconds(function, *args, **kwargs)[0] for _ in range(3))


def intervals(test, rng):
    gold = core.as_gold(test)
    groups, _ = related_groups(test)
    predicted = gold.labels ^ (rng.random(len(test)) < 0.03)

    def f1(labels, predicted, axis):
        return 2 * (labels & predicted).sum(axis) / (labels.sum(axis) + predicted.sum(axis))

    options = {"paired": True, "vectorized": True, "n_resamples": 10_000, "method": "percentile"}
    theirs = best_time(stats.bootstrap, (gold.labels, predicted), f1, **options)
    print(f"10,000 resamples of the test split: SciPy, F1 alone over rows, {theirs:.3f} s")
    plain = core.as_gold(gold.labels)
    for what, references, units in [
        ("F1 alone over rows", plain, np.arange(len(test))),
        ("F1 alone over groups", plain, groups),
        ("all the slices over groups", gold, groups),
    ]:
        ours = best_time(resampling.intervals, references, predicted, units, 10_000, 0)
        print(f"  parmex, {what}: {ours:.4f} s, {theirs / ours:.0f} times as fast")


def slice_by_slice(predicted, labels, topics, levels):
    for topic in [None, *set(topics.tolist())]:
        of_topic = (topics == topic) if topic else np.ones(len(labels), bool)
        for level in (None, "low", "high"):
            rows = of_topic
            if level:
                rows = of_topic & ((levels == level) | (labels == 0))
            if labels[rows].any():
                f1_score(labels[rows], predicted[rows])


def metric(test, rng):
    module = evaluate.load(parmex_metrics.PATH)
    rows = test[["label", "topic", "level"]].sample(10**6, replace=True, random_state=0)
    labels = rows["label"].to_numpy()
    predicted = labels ^ (rng.random(len(rows)) < 0.03)
    theirs = best_time(slice_by_slice, predicted, labels, rows["topic"].to_numpy(str), rows["level"].to_numpy(str))
    print(f"A million rows: scikit-learn's f1_score on every slice {theirs:.2f} s")
    forms = {
        "a Dataset": Dataset.from_pandas(rows),
        "a DataFrame": rows,
        "a dictionary for each pair": rows.to_dict("records"),
    }
    for form, references in forms.items():
        ours = best_time(module.compute, predictions=predicted, references=references)
        print(f"  parmex, references as {form}: {ours:.3f} s, {theirs / ours:.1f} times as fast")
    for size in (10**5, 10**6):
        references = forms["a dictionary for each pair"][:size]
        tracemalloc.start()
        module.compute(predictions=predicted[:size], references=references)
        _, peak = tracemalloc.get_traced_memory()
        print(f"  extra memory for {size:,} rows: {peak / 1e6:.1f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    print(processor())
    for benchmark in (intervals, metric):
        benchmark(catalog.load_pairs("official", "test"), np.random.default_rng(0))
