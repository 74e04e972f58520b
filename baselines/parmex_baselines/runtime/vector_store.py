"""Word vectors kept in a file, so that each sentence is encoded once and memory stays flat."""

import os
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

import numpy as np
from huggingface_hub import constants

from parmex_metrics.support import failures

from ..estimators import Array

KEPT_FOR = 7 * 86_400  # seconds, after a job that did not end


def _opened(path: Path) -> IO[bytes]:
    """A file without a name is gone with its process, however that ends."""
    if os.environ.get("PARMEX_RESUME") == "0":
        return tempfile.TemporaryFile(dir=path.parent)
    path.touch(0o600)
    return path.open("r+b")


@contextmanager
def _lasting(name: str) -> Iterator[IO[bytes]]:
    """A file that outlives a killed or interrupted job, but not one that ends or fails."""
    folder = Path(constants.HF_HOME, "parmex", "vectors")
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for old in folder.glob("*.vectors"):
                if old.stat().st_mtime < time.time() - KEPT_FOR:
                    old.unlink()
            path = folder / f"{name}.vectors"
            file = stack.enter_context(_opened(path))
        except OSError:  # a shared cache may be read-only
            yield stack.enter_context(tempfile.TemporaryFile())
            return
        is_interrupted = False
        try:
            with failures.naming_full_disk(folder):
                yield file
        except KeyboardInterrupt:
            is_interrupted = True
            raise
        finally:
            with suppress(OSError):
                file.close()
            if not is_interrupted:
                path.unlink(missing_ok=True)


class MatrixFile:
    """Matrices of one width, each known by its place."""

    def __init__(self, file: IO[bytes], width: int, precision: str) -> None:
        self.file = file
        self.width = width
        self.precision = precision
        self.row_bytes = width * np.dtype(precision).itemsize
        self.offsets = [0]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def resume(self, heights: Iterable[int]) -> None:
        """Take over the whole matrices that an earlier job left in the file."""
        stored_bytes = self.file.seek(0, os.SEEK_END)
        for height in heights:
            end = self.offsets[-1] + height * self.row_bytes
            if end > stored_bytes:
                break
            self.offsets.append(end)

    def extend(self, matrices: Iterable[Array]) -> None:
        for matrix in matrices:
            self.file.seek(self.offsets[-1])
            self.file.write(matrix.astype(self.precision).tobytes())
            self.offsets.append(self.file.tell())
        self.file.flush()

    def truncate(self, count: int) -> None:
        del self.offsets[count + 1 :]

    def read(self, place: int) -> Array:
        """As float32."""
        start, end = self.offsets[place], self.offsets[place + 1]
        self.file.seek(start)
        values = np.frombuffer(self.file.read(end - start), self.precision)
        return values.reshape(-1, self.width).astype(np.float32)


@contextmanager
def matrix_file(width: int, precision: str, name: str = "") -> Iterator[MatrixFile]:
    """One with a `name` can be resumed."""
    with _lasting(name) if name else tempfile.TemporaryFile() as file:
        yield MatrixFile(file, width, precision)
