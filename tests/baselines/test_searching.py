import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

import parmex_baselines
from parmex_baselines.features import unit
from parmex_baselines.system import neighbours
from parmex_baselines.system.neighbours import nearest


@pytest.mark.parametrize("size", [300, 3_001])  # the larger is searched in bundles, with some left over
def test_the_search_agrees_with_scikit_learn(size):
    vectors = np.random.default_rng(0).normal(size=(size, 8)).astype(np.float32)
    vectors[-1] = vectors[0]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    expected = NearestNeighbors(n_neighbors=3).fit(vectors[20:]).kneighbors(vectors[:20])[1]
    assert (nearest(vectors[:20], vectors, 3, slice(0, 20)) == expected + 20).all()


@pytest.mark.parametrize(("size", "step", "count"), [(3_001, 100, 11), (500, 499, 3), (90, 8, 1), (200, 20, 30)])
@pytest.mark.parametrize("is_sorted", [False, True])  # in a sorted file, a block displaces far more neighbours
def test_a_table_searched_in_itself_agrees_with_scikit_learn(monkeypatch, size, step, count, is_sorted):
    monkeypatch.setattr(neighbours, "CELLS_AT_ONCE", size * step)
    vectors = unit(np.random.default_rng(0).normal(size=(size, 8)).astype(np.float32))
    vectors = vectors[np.argsort(vectors[:, 0])] if is_sorted else vectors
    distances, _ = NearestNeighbors(n_neighbors=count, metric="cosine").fit(vectors).kneighbors(vectors)
    found = nearest(vectors, vectors, count)
    assert all(len(set(row)) == count for row in found)
    assert 1 - np.einsum("ij,ikj->ik", vectors, vectors[found]) == pytest.approx(
        distances, abs=2 * neighbours.TIE_BREAK
    )


def test_of_equal_rows_the_earliest_are_the_neighbours(monkeypatch):
    monkeypatch.setattr(neighbours, "CELLS_AT_ONCE", 90 * 24)
    vectors = np.tile(np.eye(10, dtype=np.float32), (9, 1))
    assert (nearest(vectors, vectors, 3) == np.arange(90)[:, None] % 10 + [0, 10, 20]).all()


@pytest.mark.parametrize("name", ["lexical", "align", "meaning"])
def test_an_index_finds_neighbours_and_judges_as_score_does(name, lexical, align, meaning):
    system = {"lexical": parmex_baselines.load(lexical), "align": align, "meaning": meaning}[name]
    texts = ["El tren sale a mediodía.", "Vendo guitarra usada.", "A mediodía parte el tren.", "Vendo guitarra."]
    places = np.arange(len(texts))
    with system.index(texts) as index:
        nearest_others = index.neighbours(places, places, 2)[:, 1]
        assert nearest_others.tolist() == [2, 3, 0, 1]
        others = [texts[place] for place in nearest_others]
        cheap = system.fast() if index.has_screen else system
        assert index.judge(places, nearest_others) == pytest.approx(system.score(texts, others), abs=0.03)
        assert index.screen(places, nearest_others) == pytest.approx(cheap.score(texts, others), abs=0.03)
