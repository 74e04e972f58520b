"""Judging pairs of texts whose word vectors are stored, as a search asks for them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache, partial
from typing import Protocol

from parmex_metrics.core import Floats

from ..estimators import Array
from ..features.alignment import EncodedSentence, Match
from ..runtime import SharedJudge, devices
from ..system import Judge, passages

SENTENCES_IN_MEMORY = 2_000
PIECES_OF_A_TEXT = 4  # of one that is short enough to be judged whole


class Judging(Protocol):
    """What is needed of a system that aligns words."""

    def _probabilities(self, matches: Iterable[Match]) -> Floats: ...

    def _judge(
        self, texts1: list[str], texts2: list[str], whole: Callable[[Array], Floats], of_pieces: passages.Scorer
    ) -> Floats: ...


def _of_wholes(system: Judging, read: Callable[[int], EncodedSentence], first: Array, second: Array) -> Floats:
    return system._probabilities(map(Match.ordered, map(read, first), map(read, second)))


class StoredTexts:
    """`load` gives one of `texts` by its place. `encode` gives any others."""

    def __init__(
        self,
        texts: list[str],
        load: Callable[[int], EncodedSentence],
        encode: Callable[[Sequence[str]], list[EncodedSentence]],
    ) -> None:
        self.texts, self.places = texts, {text: place for place, text in enumerate(texts)}
        self.load, self.read = load, lru_cache(SENTENCES_IN_MEMORY)(load)
        self.encode = lru_cache(SENTENCES_IN_MEMORY // PIECES_OF_A_TEXT)(encode)

    def _of_pieces(self, system: Judging, pieces1: list[str], pieces2: list[str]) -> Floats:
        """Those of a long text are stored. Those of a short one beside it are encoded now, together."""
        pieces = {*pieces1, *pieces2}
        read = {piece: self.read(self.places[piece]) for piece in pieces if piece in self.places}
        if new := tuple(sorted(pieces - read.keys())):
            read |= zip(new, self.encode(new))
        return system._probabilities(Match.ordered(read[one], read[other]) for one, other in zip(pieces1, pieces2))

    def _judge(self, system: Judging, of_wholes: Judge, first: Array, second: Array) -> Floats:
        sides = [self.texts[i] for i in first], [self.texts[j] for j in second]
        return system._judge(*sides, lambda own: of_wholes(first[own], second[own]), partial(self._of_pieces, system))

    def judge(self, system: Judging) -> Judge:
        return partial(self._judge, system, partial(_of_wholes, system, self.read))

    def screen(self, system: Judging) -> tuple[Judge, Callable[[], AbstractContextManager[None]]]:
        """For a system that runs no model on a pair. With it comes the context in which workers share its pairs."""

        def for_worker(workers: int) -> Judge:
            return partial(_of_wholes, system, lru_cache(SENTENCES_IN_MEMORY // workers)(self.load))

        shared = SharedJudge(partial(_of_wholes, system, self.read), for_worker)

        def screen(first: Array, second: Array) -> Floats:
            with devices.one_blas_thread():
                return self._judge(system, shared, first, second)

        return screen, shared.with_workers
