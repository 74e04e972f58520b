"""What `mine` and `dedupe` share: verdicts that are asked for once."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..system import PAIRS_AT_ONCE, Judge

RowPair = tuple[int, int]
WAVE = 4  # candidates that are judged together
SAME_ROW = -1  # the key of a row paired with itself


def _key(first: int, second: int) -> int:
    """One number for the pair, in either order. It takes less memory than a tuple."""
    if first == second:
        return SAME_ROW
    if first < second:
        return first << 32 | second
    return second << 32 | first


class Verdicts:
    """A judge with a memory. A pair is the same in either order, and a row is certainly like itself."""

    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.known: dict[int, float] = {}

    def __call__(self, pairs: Iterable[RowPair]) -> list[float]:
        keys = [_key(first, second) for first, second in pairs]
        unjudged = {key for key in keys if key != SAME_ROW and key not in self.known}
        new_keys = np.array(sorted(unjudged), np.int64)
        for start in range(0, len(new_keys), PAIRS_AT_ONCE):
            block = new_keys[start : start + PAIRS_AT_ONCE]
            first_rows, second_rows = np.divmod(block, 1 << 32)
            probabilities = self.judge(first_rows, second_rows)
            self.known.update(zip(block.tolist(), probabilities.tolist()))
        return [self.known.get(key, 1.0) for key in keys]

    def in_waves(self, candidates: Iterable[tuple[int, Sequence[int]]], bar: float, size: int = WAVE) -> list[RowPair]:
        """The pairs that reach the bar. A row's candidates are judged a few at a time, until a whole wave fails."""
        waiting = list(candidates)
        accepted: list[RowPair] = []
        start = 0
        while waiting:
            wave = []
            for row, neighbours in waiting:
                for neighbour in neighbours[start : start + size]:
                    wave.append((row, neighbour))
            passed = [pair for pair, probability in zip(wave, self(wave)) if probability >= bar]
            accepted += passed
            going_on = {row for row, _ in passed}
            waiting = [(row, neighbours) for row, neighbours in waiting if row in going_on]
            start += size
        return accepted
