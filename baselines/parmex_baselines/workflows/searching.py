"""The nearest vectors, exactly and in blocks, so that memory stays flat."""

import numpy as np

from ..estimators import Array

CELLS_AT_ONCE = 8_000_000
TIE_BREAK = 1e-5


def nearest(queries: Array, base: Array, count: int, barred: slice = slice(0)) -> Array:
    """For each query, the rows of `base` with the highest products, the best first. Of equal ones, the earliest win."""
    count = min(count, len(base) - len(base[barred]))
    found = np.empty((len(queries), count), int)
    handicap = np.linspace(0, TIE_BREAK, len(base), dtype=np.float32)
    handicap[barred] = np.inf
    step = max(1, CELLS_AT_ONCE // max(1, len(base)))
    for start in range(0, len(queries) if count else 0, step):
        costs = handicap - queries[start : start + step] @ base.T
        best = np.argpartition(costs, count - 1)[:, :count]
        found[start : start + step] = np.take_along_axis(best, np.take_along_axis(costs, best, 1).argsort(), 1)
    return found
