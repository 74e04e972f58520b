"""Intervals and significance tests that treat a group of related pairs as one observation."""

from collections.abc import Sequence

import numpy as np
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
    table = sparse.csr_array((np.ones(len(cells), np.int64), (groups, cells)), shape=(groups.max() + 1, width))
    # Ordering by a fingerprint of the counts makes the result independent of the order of the rows.
    fingerprints = table @ np.random.default_rng(0).integers(2**62, size=width)
    _, first, copies = np.unique(fingerprints, return_index=True, return_counts=True)
    return table[first], copies


def _times_drawn(copies: Integers, resamples: int, random: np.random.Generator) -> Integers:
    groups, kinds = int(copies.sum()), len(copies)
    if kinds * MULTINOMIAL_COST < groups:
        return random.multinomial(groups, copies / groups, size=resamples)
    drawn = np.repeat(np.arange(kinds), copies)[random.integers(groups, size=(resamples, groups), dtype=np.uint32)]
    drawn += kinds * np.arange(resamples)[:, None]
    return np.bincount(drawn.ravel(), minlength=resamples * kinds).reshape(resamples, kinds)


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
        drawn = _times_drawn(copies, min(block, resamples - start), random).astype(np.float32)
        slices = core.f1_slices((by_cell @ drawn.T).reshape(*counts.shape, -1), gold.topics)
        values[:, start : start + block] = [slices[name] for name in names]
    values.sort(axis=1)
    tails = np.array([1 - CONFIDENCE, 1 + CONFIDENCE]) / 2
    return {
        name: [round(float(bound), 6) for bound in row[np.rint(tails * (valid - 1)).astype(int)]]
        for name, row, valid in zip(names, values, (~np.isnan(values)).sum(axis=1))
        if valid
    }


def randomisation_test(labels: Labels, a: Labels, b: Labels, groups: Integers, resamples: int, seed: int) -> float:
    """Two-sided p for the difference in F1, swapping the two systems' answers on whole groups."""
    totals_a, totals_b = (np.array([(labels & x).sum(), (labels != x).sum()]) for x in (a, b))
    gains = [(labels & b) * 1 - (labels & a), (labels != b) * 1 - (labels != a)]
    by_group = np.stack([np.bincount(groups, weights=gain) for gain in gains], axis=1)
    by_group = by_group[by_group.any(axis=1)]
    if not len(by_group):
        return 1.0
    changes, copies = np.unique(by_group, axis=0, return_counts=True)

    def gap(moved: Floats | Integers) -> Floats:
        return np.abs(core.f1(*(totals_a + moved).T) - core.f1(*(totals_b - moved).T))

    random = np.random.default_rng(seed)
    observed, as_large = gap(np.zeros(2)) - 1e-12, 0
    block = max(1, NUMBERS_PER_BLOCK // len(copies))
    for start in range(0, resamples, block):
        swapped = random.binomial(copies, 0.5, size=(min(block, resamples - start), len(copies)))
        as_large += int((gap(swapped @ changes) >= observed).sum())
    return (as_large + 1) / (resamples + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()
