"""An index whose systems read their texts' vectors from a store."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol

import numpy as np

from parmex_metrics.core import Floats

from ..estimators import Array
from ..runtime import SharedJudge, devices
from ..system import Index, Judge
from .store import TEXTS_IN_MEMORY, TextStore


class StoreReading(Protocol):
    judges_in_python: bool

    def score(self, sentences1: list[str], sentences2: list[str]) -> Floats: ...

    def judge(self, texts1: list[str], texts2: list[str]) -> Floats: ...


class StoredIndex(Index):
    """`cheap` runs no model on a pair of stored texts. It is `careful` itself, unless that has a fast twin."""

    def __init__(
        self,
        careful: StoreReading,
        cheap: StoreReading,
        store: TextStore[Any],
        texts: list[str],
        is_long: Sequence[bool],
    ) -> None:
        first_summary, first_whole = store.reader.search_vectors(texts[0], store.matrix(0))
        summaries = np.empty((len(texts), len(first_summary)), np.float32)
        wholes = np.empty((len(texts), len(first_whole)), np.float32)
        for place, text in enumerate(texts):
            summaries[place], wholes[place] = store.reader.search_vectors(text, store.matrix(place))
        super().__init__(careful, texts, summaries, wholes)
        self.careful = careful
        self.cheap = cheap
        self.has_screen = cheap is not careful
        self.store = store
        self.is_long = np.array(is_long, bool)
        self.shared = SharedJudge(self._judge_cheaply, self._judge_of_a_worker)

    def _judge_cheaply(self, first: Array, second: Array) -> Floats:
        return self.cheap.judge(self._texts_at(first), self._texts_at(second))

    def _judge_of_a_worker(self, workers: int) -> Judge:
        self.store.keep_in_memory(TEXTS_IN_MEMORY // workers)
        return self._judge_cheaply

    def judge(self, first: Array, second: Array) -> Floats:
        if not self.has_screen:
            return self.screen(first, second)
        return self.careful.judge(self._texts_at(first), self._texts_at(second))

    def screen(self, first: Array, second: Array) -> Floats:
        # Beside a long text, a short one's pieces must be encoded, and a worker may run no model.
        is_long = self.is_long[first] | self.is_long[second]
        probabilities = np.empty(len(is_long))
        with devices.one_blas_thread():
            probabilities[~is_long] = self.shared(first[~is_long], second[~is_long])
            probabilities[is_long] = self._judge_cheaply(first[is_long], second[is_long])
        return probabilities

    def with_workers(self) -> AbstractContextManager[None]:
        return self.shared.with_workers() if self.cheap.judges_in_python else nullcontext()

    def __exit__(self, *exception: Any) -> None:
        self.store.files.__exit__(*exception)  # an interrupted job leaves its vectors, to resume from

    def close(self) -> None:
        self.store.files.close()
