"""Intervals and significance tests that treat a group of related pairs as one observation."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .. import core
from ..core import Floats, Gold, Integers, Labels

__all__ = ["ALPHA", "holm", "randomisation_test"]

CONFIDENCE = 0.95
ALPHA = 0.05
NUMBERS_PER_BLOCK = 1_000_000
# Drawing a count for each kind of group costs about this many draws of single groups.
MULTINOMIAL_COST = 16


def _distinct_groups(cells: Integers, groups: Integers, width: int) -> tuple[sparse.csr_array, Integers]:
    """The distinct vectors of cell counts that the groups have, and how many groups have each."""
    ones = np.ones(len(cells), np.int64)
    table = sparse.csr_array((ones, (groups, cells)), shape=(groups.max() + 1, width))
    # Ordering by a fingerprint of the counts makes the result independent of the order of the rows.
    weights = np.random.default_rng(0).integers(2**62, size=width)
    fingerprints = table @ weights
    _, first, copies = np.unique(fingerprints, return_index=True, return_counts=True)
    return table[first], copies


def _times_drawn(copies: Integers, resamples: int, random: np.random.Generator) -> Integers:
    """For each resample, how often it draws each kind of group."""
    groups = int(copies.sum())
    kinds = len(copies)
    if kinds * MULTINOMIAL_COST < groups:
        return random.multinomial(groups, copies / groups, size=resamples)
    kind_of_group = np.repeat(np.arange(kinds), copies)
    drawn = kind_of_group[random.integers(groups, size=(resamples, groups), dtype=np.uint32)]
    drawn += kinds * np.arange(resamples)[:, None]  # separate bins for each resample, so that one call counts them all
    return np.bincount(drawn.ravel(), minlength=resamples * kinds).reshape(resamples, kinds)


def _bounds(names: list[str], values: NDArray[np.float32]) -> dict[str, list[float]]:
    """The percentile interval of each row of resampled values. It sorts them in place."""
    values.sort(axis=1)  # NaN goes last
    valid_counts = (~np.isnan(values)).sum(axis=1)
    tails = np.array([1 - CONFIDENCE, 1 + CONFIDENCE]) / 2
    bounds = {}
    for name, row, valid_count in zip(names, values, valid_counts):
        if valid_count:
            places = np.rint(tails * (valid_count - 1)).astype(int)
            bounds[name] = [round(float(bound), 6) for bound in row[places]]
    return bounds


def intervals(gold: Gold, predicted: Labels, groups: Integers, resamples: int, seed: int) -> dict[str, list[float]]:
    """A percentile bootstrap interval for F1 and for each slice. Resamples that empty a slice do not count for it."""
    counts = core.count(gold, predicted)
    table, copies = _distinct_groups(2 * gold.cells + predicted, groups, counts.size)
    by_cell = table.T.astype(np.float32)
    if len(copies) * counts.size <= NUMBERS_PER_BLOCK:
        by_cell = by_cell.toarray()
    random = np.random.default_rng(seed)
    names = [name for name, value in core.f1_slices(counts, gold.topics).items() if not np.isnan(value)]
    if not names:
        return {}
    values = np.empty((len(names), resamples), np.float32)
    draws = min(int(copies.sum()), len(copies) * MULTINOMIAL_COST)
    block = max(64, NUMBERS_PER_BLOCK // 8 // max(draws, counts.size))  # small enough to stay in the cache
    for start in range(0, resamples, block):
        size = min(block, resamples - start)
        drawn = _times_drawn(copies, size, random).astype(np.float32)
        resampled_counts = (by_cell @ drawn.T).reshape(*counts.shape, -1)
        slices = core.f1_slices(resampled_counts, gold.topics)
        values[:, start : start + block] = [slices[name] for name in names]
    return _bounds(names, values)


def _hits_and_errors(labels: Labels, predicted: Labels) -> Integers:
    hits = (labels & predicted).sum()
    errors = (labels != predicted).sum()
    return np.array([hits, errors])


def _changes_by_group(labels: Labels, a: Labels, b: Labels, groups: Integers) -> NDArray[Any]:
    """The hits and errors that `a` gains by taking the answers of `b`, for each group where there are any."""
    gained_hits = (labels & b).astype(int) - (labels & a)
    gained_errors = (labels != b).astype(int) - (labels != a)
    hits_by_group = np.bincount(groups, weights=gained_hits)
    errors_by_group = np.bincount(groups, weights=gained_errors)
    changes = np.stack([hits_by_group, errors_by_group], axis=1)
    return changes[changes.any(axis=1)]


def randomisation_test(labels: Labels, a: Labels, b: Labels, groups: Integers, resamples: int, seed: int) -> float:
    """Two-sided p for the difference in F1, swapping the two systems' answers on whole groups."""
    totals_a = _hits_and_errors(labels, a)
    totals_b = _hits_and_errors(labels, b)
    by_group = _changes_by_group(labels, a, b, groups)
    if not len(by_group):
        return 1.0
    changes, copies = np.unique(by_group, axis=0, return_counts=True)

    def gap(moved: Floats | Integers) -> Floats:
        hits_a, errors_a = (totals_a + moved).T
        hits_b, errors_b = (totals_b - moved).T
        return np.abs(core.f1(hits_a, errors_a) - core.f1(hits_b, errors_b))

    random = np.random.default_rng(seed)
    observed = gap(np.zeros(2)) - 1e-12  # an equal gap counts, however it was rounded
    as_large = 0
    block = max(1, NUMBERS_PER_BLOCK // len(copies))
    for start in range(0, resamples, block):
        size = min(block, resamples - start)
        swapped = random.binomial(copies, 0.5, size=(size, len(copies)))
        gaps = gap(swapped @ changes)
        as_large += int((gaps >= observed).sum())
    return (as_large + 1) / (resamples + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    rising = np.array(p_values)[order]
    tests_left = np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(rising * tests_left)
    return np.minimum(adjusted, 1).tolist()
