"""The ONNX graphs that ship in the package. They hold no weights: those are among their inputs."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from ..estimators import Array

__all__ = ["FOLDER", "one_blas_thread", "run", "side_by_side"]

FOLDER = Path(__file__).parents[1] / "data" / "graphs"
MOST_THREADS = 16  # they share the interpreter between their runs
Batch = TypeVar("Batch")
Result = TypeVar("Result")


def has_runtime() -> bool:
    return find_spec("onnxruntime") is not None


@cache
def _session(graph: str) -> Any:
    """It has no threads of its own, so a forked worker can use it, and its sums are the same on any number of cores."""
    path = FOLDER / f"{graph}.onnx"
    if not has_runtime():
        from .numpy_graphs import evaluator

        return evaluator(path)
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or its import starts an uploader, and gives the machine an id
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows has another kind, which only this stops
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for each shape of batch
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def run(graph: str, inputs: Mapping[str, Array]) -> list[Array]:
    return _session(graph).run(None, dict(inputs))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")  # finding it takes milliseconds


@cache
def _cores() -> int:
    """As many as NumPy takes, which heeds OMP_NUM_THREADS and the cores that the process may use."""
    counts = [library["num_threads"] for library in _blas().info()]
    return min(MOST_THREADS, *counts, os.cpu_count() or 1)


def one_blas_thread() -> AbstractContextManager[object]:
    """For a sentence's small products. More threads gain nothing, and spin on the other cores between them."""
    _cores()  # which must be counted before they are limited
    return _blas().limit(limits=1)


def side_by_side(run_batch: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
    """A batch on each core, since one is too small for several cores to share it well."""
    pool = ThreadPoolExecutor(_cores())
    try:
        with one_blas_thread():
            yield from pool.map(run_batch, batches)
    finally:
        pool.shutdown(cancel_futures=True)  # or Ctrl-C would wait for all the rest
