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
    first, second = np.repeat(rows, neighbours.shape[1]), neighbours.ravel()
    keys = np.unique((np.minimum(first, second) << 32 | np.maximum(first, second))[first != second])
    return np.column_stack(np.divmod(keys, 1 << 32))


class Links(NamedTuple):
    pairs: Array
    crowding: Array  # for each text, in the search that found them


class Profiles:
    """A vector of unit length for each text. The product of two is their likeness."""

    def __init__(self, index: Index, texts: Sequence[str]) -> None:
        self.words, self.wholes, self.texts = index.vectors, index.wholes, texts

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, rows: int | Sequence[int] | Array) -> Array:
        if self.wholes is None:
            return self.words[rows]
        return np.concatenate([(1 - WHOLE_SHARE) ** 0.5 * self.words[rows], WHOLE_SHARE**0.5 * self.wholes[rows]], -1)

    def likeness(self, pairs: Array) -> Array:
        blocks = np.array_split(pairs, len(pairs) // ROWS_AT_ONCE + 1)
        return np.concatenate([np.einsum("ij,ij->i", self[own[:, 0]], self[own[:, 1]]) for own in blocks])

    def most_central(self, rows: list[int]) -> int:
        """Either of two would do, so it is the earlier."""
        own = self[rows]
        return min(rows) if len(rows) <= 2 else rows[np.argmax(own @ own.sum(axis=0))]

    def crowding(self, rows: Array, neighbours: Array) -> Array:
        """How like each row its further neighbours are. It takes enough of them, and an encoder's vectors."""
        if self.wholes is None or neighbours.shape[1] < CROWD.stop:
            return np.full(len(rows), NO_CROWD)
        return np.mean([self.likeness(np.column_stack([rows, column])) for column in neighbours.T[CROWD]], axis=0)

    @cached_property
    def links(self) -> Links:
        """Each pair of texts in which one is among the other's nearest."""
        rows, near = np.arange(len(self)), nearest(self.words, self.words, NEIGHBOURS + 1)
        return Links(_links(rows, near), self.crowding(rows, near[:, 1:]))

    def with_same_numbers(self, own: Array, others: Array) -> Iterator[tuple[Array, Array]]:
        """Some of `own`, and the nearest of `others` that have their very digits.

        Vectors hardly see a number, so the nearest to "Mi pedido 17 no llega" are the same words about other orders.
        """
        sides = defaultdict[frozenset[str], tuple[list[int], list[int]]](lambda: ([], []))
        for side, rows in enumerate((own, others)):
            for row in rows.tolist():
                if digits := frozenset(re.findall(r"\d+", self.texts[row])):
                    sides[digits][side].append(row)
        for asking, among in sides.values():
            if asking and among and len({*asking, *among}) > 1:
                yield np.array(asking), np.array(among)[nearest(self.words[asking], self.words[among], NEIGHBOURS + 1)]

    @cached_property
    def links_by_numbers(self) -> Links:
        """Here, the same words about other numbers are no crowd."""
        pairs, crowding = [np.empty((0, 2), int)], np.full(len(self), NO_CROWD)
        for rows, near in self.with_same_numbers(np.arange(len(self)), np.arange(len(self))):
            pairs.append(_links(rows, near))
            crowding[rows] = self.crowding(rows, near[:, 1:])
        return Links(np.vstack(pairs), crowding)

    def links_between(self, groups: Sequence[list[int]], asking: list[int]) -> Links:
        """Like `links`, for some groups among all, each of which is named by its first text."""
        centres = unit(np.array([self.words[rows].sum(axis=0) for rows in groups]))
        names = np.array([rows[0] for rows in groups])
        near = names[nearest(centres[asking], centres, NEIGHBOURS + 1)]
        return Links(_links(names[asking], near), self.links.crowding)
