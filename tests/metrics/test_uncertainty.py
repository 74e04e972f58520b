import numpy as np
import pytest
from scipy import stats

from parmex_metrics import core
from parmex_metrics.report import resampling


def f1(labels, predicted, axis=-1):
    return 2 * (labels & predicted).sum(axis) / (labels.sum(axis) + predicted.sum(axis))


def clustered(random, groups, size=20):
    """Labels, their groups, and a way to draw a system whose error rate differs from group to group."""
    labels = random.random(groups * size) < 0.3
    return (
        labels,
        np.repeat(np.arange(groups), size),
        lambda: labels ^ (random.random(len(labels)) < random.beta(0.6, 4, groups).repeat(size)),
    )


def interval(labels, predicted, groups, resamples=1000, seed=0):
    return resampling.intervals(core.as_gold(labels), predicted, groups, resamples, seed)["f1"]


def test_the_interval_covers_the_truth_on_clustered_data_where_one_over_rows_does_not():
    random = np.random.default_rng(0)
    labels, _, system = clustered(random, 100_000)
    truth, covered = f1(labels, system()), []
    for _ in range(2000):
        labels, groups, system = clustered(random, 91)
        predicted = system()
        bounds = [interval(labels, predicted, units) for units in (groups, np.arange(len(labels)))]
        covered.append([lower <= truth <= upper for lower, upper in bounds])
    by_group, by_row = np.mean(covered, axis=0)
    print(f"coverage by group {by_group}, by row {by_row}")
    assert 0.92 <= by_group <= 0.975
    assert by_row < 0.85


def test_equal_systems_are_told_apart_once_in_twenty():
    random, alarms = np.random.default_rng(1), []
    for _ in range(600):
        labels, groups, system = clustered(random, 91)
        a, b = system(), system()
        alarms.append(
            [resampling.randomisation_test(labels, a, b, units, 300, 0) < 0.05 for units in (groups, np.arange(len(a)))]
        )
    by_group, by_row = np.mean(alarms, axis=0)
    print(f"false alarms by group {by_group}, by row {by_row}")
    assert 0.025 <= by_group <= 0.075
    assert by_row > 0.15


def test_both_agree_with_scipy_where_groups_are_rows():
    random = np.random.default_rng(2)
    labels = random.random(400) < 0.4
    a, b = (labels ^ (random.random(400) < rate) for rate in (0.12, 0.16))
    theirs = stats.bootstrap((labels, a), f1, paired=True, method="percentile", rng=random).confidence_interval
    assert interval(labels, a, np.arange(400), 10_000) == pytest.approx(list(theirs), abs=0.004)

    def gap(a, b, axis):
        return f1(labels, a.astype(bool), axis) - f1(labels, b.astype(bool), axis)

    theirs = stats.permutation_test((a, b), gap, permutation_type="samples", vectorized=True, rng=random).pvalue
    assert 0.01 < theirs < 0.9
    assert resampling.randomisation_test(labels, a, b, np.arange(400), 10_000, 0) == pytest.approx(theirs, abs=0.025)


def test_the_seed_alone_decides_an_interval():
    labels, groups, system = clustered(np.random.default_rng(3), 50)
    predicted = system()
    assert interval(labels, predicted, groups) == interval(labels[::-1], predicted[::-1], groups)
    assert interval(labels, predicted, groups) != interval(labels, predicted, groups, seed=1)
    assert resampling.randomisation_test(labels, predicted, predicted, groups, 100, 0) == 1


def test_holm_on_a_textbook_case():
    assert resampling.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
