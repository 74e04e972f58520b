"""The nearest vectors, exactly up to a size and approximately beyond it."""

import numpy as np

from parmex_metrics.support import extras

from ..estimators import Array

__all__ = ["check_size", "nearest"]

CELLS_AT_ONCE = 32_000_000
BUNDLE = 32  # columns
FEW_OF_A_BLOCK = 8  # with more than an eighth of a block as neighbours, displacing them costs more than it saves
EXACT_UP_TO = 100_000**2  # products
TIE_BREAK = 1e-5


def check_size(queries: int, base: int) -> None:
    """Before anything is encoded."""
    if queries * base > EXACT_UP_TO:
        extras.require("A search this large", "mine")


def _approximate(queries: Array, base: Array, count: int) -> Array:
    """USearch, since FAISS would load a second OpenMP beside torch's, which aborts on macOS."""
    from usearch.index import Index

    index = Index(ndim=base.shape[1], metric="cos", dtype="f16", expansion_search=max(64, 2 * count))
    index.add(np.arange(len(base)), base)
    found = index.search(queries, count).keys.reshape(len(queries), -1)
    return np.where(found < len(base), found, found[:, :1]).astype(int)  # a row may be left short


def _highest(products: Array, count: int) -> Array:
    """The columns of each row's highest values, the best first."""
    best = np.argpartition(products, -count)[:, -count:]
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(products, best, 1)), 1)


def _highest_of_many(products: Array, count: int) -> Array:
    """The same, at a fraction of the cost: the highest values are in the bundles with the highest maxima."""
    bundles = products.shape[1] // BUNDLE
    if bundles <= 4 * count:
        return _highest(products, count)
    maxima = products[:, : bundles * BUNDLE].reshape(len(products), BUNDLE, bundles).max(axis=1)
    columns = (_highest(maxima, count)[:, :, None] + bundles * np.arange(BUNDLE)).reshape(len(products), -1)
    columns = np.hstack([columns, np.tile(np.arange(bundles * BUNDLE, products.shape[1]), (len(products), 1))])
    return np.take_along_axis(columns, _highest(np.take_along_axis(products, columns, 1), count), 1)


def _nearest_among(vectors: Array, count: int, handicap: Array, step: int) -> Array:
    """Half the products: a block meets only the rows up to its end, and then displaces the earlier rows' neighbours."""
    found, values = np.empty((len(vectors), count), int), np.empty((len(vectors), count), np.float32)
    room = np.empty(step * len(vectors), np.float32)
    for start in range(0, len(vectors), step):
        block, end = vectors[start : start + step], min(start + step, len(vectors))
        products = np.matmul(block, vectors[:end].T, out=room[: len(block) * end].reshape(-1, end))
        beaten = np.flatnonzero(products[:, :start].max(axis=0) - handicap[start] > values[:start, -1])
        for rows in np.array_split(beaten, len(beaten) // step + 1):
            rivals = np.hstack([values[rows], products[:, rows].T - handicap[start:end]])
            best = _highest(rivals, count)
            held = np.take_along_axis(found[rows], np.minimum(best, count - 1), 1)
            found[rows] = np.where(best < count, held, start + best - count)
            values[rows] = np.take_along_axis(rivals, best, 1)
        products -= handicap[:end]
        found[start:end] = _highest_of_many(products, count)
        values[start:end] = np.take_along_axis(products, found[start:end], 1)
    return found


def nearest(queries: Array, base: Array, count: int, barred: slice = slice(0)) -> Array:
    """For each query, the rows of `base` with the highest products, the best first. Of equal ones, the earliest win."""
    count = min(count, len(base) - len(base[barred]))
    if len(queries) * len(base) > EXACT_UP_TO and not len(base[barred]):
        return _approximate(queries, base, count)
    found = np.empty((len(queries), count), int)
    handicap = np.linspace(0, TIE_BREAK, len(base), dtype=np.float32)
    handicap[barred] = np.inf
    step = max(1, CELLS_AT_ONCE // max(1, len(base)))
    if 0 < FEW_OF_A_BLOCK * count <= step < len(base) and not len(base[barred]) and np.array_equal(queries, base):
        return _nearest_among(base, count, handicap, step)
    room = np.empty((min(step, len(queries)), len(base)), np.float32)  # used again, for fresh memory is slow
    for start in range(0, len(queries) if count else 0, step):
        block = queries[start : start + step]
        products = np.matmul(block, base.T, out=room[: len(block)])
        products -= handicap
        found[start : start + step] = _highest_of_many(products, count)
    return found
