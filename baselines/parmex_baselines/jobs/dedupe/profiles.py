"""How alike texts look, before any judge reads them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...estimators import Array
from ...features import unit
from ...system import Index
from ...system.neighbours import nearest
from .crowds import CROWD, NO_CROWD

NEIGHBOURS = 10
WHOLE_SHARE = 0.3  # of a likeness, for the cosine of the whole sentences. The rest is their words'
ROWS_AT_ONCE = 128  # few enough to stay in the cache


def _links(rows: Array, neighbours: Array) -> Array:
    """Each row with each of its neighbours but itself. A pair comes once, with its lower row first."""
    first = np.repeat(rows, neighbours.shape[1])
    second = neighbours.ravel()
    keys = np.minimum(first, second) << 32 | np.maximum(first, second)
    keys = np.unique(keys[first != second])
    return np.column_stack(np.divmod(keys, 1 << 32))


class NeighbourSearch(NamedTuple):
    rows: Array
    neighbours: Array  # of each row, the nearest first


class Links(NamedTuple):
    pairs: Array
    crowding: Array  # for each text, in the search that found them


class Profiles:
    """A vector of unit length for each text. The product of two is their likeness."""

    def __init__(self, index: Index, texts: Sequence[str]) -> None:
        self.words = index.vectors
        self.wholes = index.wholes
        self.texts = texts

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, rows: int | Sequence[int] | Array) -> Array:
        if self.wholes is None:
            return self.words[rows]
        words = (1 - WHOLE_SHARE) ** 0.5 * self.words[rows]
        wholes = WHOLE_SHARE**0.5 * self.wholes[rows]
        return np.concatenate([words, wholes], -1)

    def likeness(self, pairs: Array) -> Array:
        products = []
        for block in np.array_split(pairs, len(pairs) // ROWS_AT_ONCE + 1):
            first, second = block.T
            products.append(np.einsum("ij,ij->i", self[first], self[second]))
        return np.concatenate(products)

    def most_central(self, rows: list[int]) -> int:
        """Either of two would do, so it is the earlier."""
        if len(rows) <= 2:
            return min(rows)
        profiles = self[rows]
        likeness_to_all = profiles @ profiles.sum(axis=0)
        return rows[np.argmax(likeness_to_all)]

    def crowding(self, rows: Array, neighbours: Array) -> Array:
        """How like each row its further neighbours are. It takes enough of them, and an encoder's vectors."""
        if self.wholes is None or neighbours.shape[1] < CROWD.stop:
            return np.full(len(rows), NO_CROWD)
        likenesses = []
        for column in neighbours.T[CROWD]:
            pairs = np.column_stack([rows, column])
            likenesses.append(self.likeness(pairs))
        return np.mean(likenesses, axis=0)

    @cached_property
    def links(self) -> Links:
        """Each pair of texts in which one is among the other's nearest."""
        rows = np.arange(len(self))
        neighbours = nearest(self.words, self.words, NEIGHBOURS + 1)
        return Links(_links(rows, neighbours), self.crowding(rows, neighbours[:, 1:]))

    def _by_numbers(self, rows: Array) -> dict[frozenset[str], list[int]]:
        """The rows that hold each set of numbers. Those with none are left out."""
        by_numbers = defaultdict(list)
        for row in rows.tolist():
            numbers = frozenset(re.findall(r"\d+", self.texts[row]))
            if numbers:
                by_numbers[numbers].append(row)
        return by_numbers

    def with_same_numbers(self, asking: Array, among: Array) -> Iterator[NeighbourSearch]:
        """Some of `asking`, and the nearest of `among` that have their very digits.

        Vectors hardly see a number, so the nearest to "Mi pedido 17 no llega" are the same words about other orders.
        """
        candidates_by_numbers = self._by_numbers(among)
        for numbers, rows in self._by_numbers(asking).items():
            candidates = candidates_by_numbers.get(numbers)
            if not candidates or len({*rows, *candidates}) == 1:
                continue
            places = nearest(self.words[rows], self.words[candidates], NEIGHBOURS + 1)
            yield NeighbourSearch(np.array(rows), np.array(candidates)[places])

    @cached_property
    def links_by_numbers(self) -> Links:
        """Here, the same words about other numbers are no crowd."""
        all_rows = np.arange(len(self))
        pairs = [np.empty((0, 2), int)]
        crowding = np.full(len(self), NO_CROWD)
        for rows, neighbours in self.with_same_numbers(all_rows, all_rows):
            pairs.append(_links(rows, neighbours))
            crowding[rows] = self.crowding(rows, neighbours[:, 1:])
        return Links(np.vstack(pairs), crowding)

    def links_between(self, groups: Sequence[list[int]], asking: list[int]) -> Links:
        """Like `links`, for some groups among all, each of which is named by its first text."""
        centres = unit(np.array([self.words[rows].sum(axis=0) for rows in groups]))
        names = np.array([rows[0] for rows in groups])
        nearest_groups = nearest(centres[asking], centres, NEIGHBOURS + 1)
        pairs = _links(names[asking], names[nearest_groups])
        return Links(pairs, self.links.crowding)
