"""Word vectors kept in a temporary file, so that each sentence is encoded once and memory stays flat."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from ..estimators import Array


@contextmanager
def stored_vectors(matrices: Iterable[Array], width: int, precision: str) -> Iterator[Callable[[int], Array]]:
    """Yield a function from a matrix's index to the matrix, as float32."""
    with tempfile.TemporaryFile() as file:
        ends = [0]
        for matrix in matrices:
            ends.append(ends[-1] + file.write(matrix.astype(precision).tobytes()))

        def read(index: int) -> Array:
            file.seek(ends[index])
            values = np.frombuffer(file.read(ends[index + 1] - ends[index]), precision)
            return values.reshape(-1, width).astype(np.float32)

        yield read
