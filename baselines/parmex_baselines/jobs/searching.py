"""What `mine` and `dedupe` share: verdicts that are asked for once."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..system import PAIRS_AT_ONCE, Judge

RowPair = tuple[int, int]
WAVE = 4  # candidates that are judged together


class Verdicts:
    """A judge with a memory. A pair is the same in either order, and a row is certainly like itself."""

    def __init__(self, judge: Judge) -> None:
        self.judge, self.known = judge, dict[int, float]()

    def __call__(self, pairs: Iterable[RowPair]) -> list[float]:
        keys = [min(pair) << 32 | max(pair) if pair[0] != pair[1] else -1 for pair in pairs]
        new = np.array(sorted({key for key in keys if key >= 0 and key not in self.known}), np.int64)
        for start in range(0, len(new), PAIRS_AT_ONCE):
            block = new[start : start + PAIRS_AT_ONCE]
            self.known.update(zip(block.tolist(), self.judge(*np.divmod(block, 1 << 32)).tolist()))
        return [self.known.get(key, 1.0) for key in keys]

    def in_waves(self, candidates: Iterable[tuple[int, Sequence[int]]], bar: float, size: int = WAVE) -> list[RowPair]:
        """The pairs that reach the bar. A row's candidates are judged a few at a time, until a whole wave fails."""
        waiting, found, start = list(candidates), list[RowPair](), 0
        while waiting:
            wave = [(row, other) for row, others in waiting for other in others[start : start + size]]
            passed = [pair for pair, probability in zip(wave, self(wave)) if probability >= bar]
            found += passed
            going_on, start = {row for row, _ in passed}, start + size
            waiting = [own for own in waiting if own[0] in going_on]
        return found
