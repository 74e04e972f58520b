"""A judge on several cores. Its work is Python, which threads cannot share."""

import ctypes
import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager, suppress

import numpy as np
import torch

from parmex_metrics.core import Floats

from ..estimators import Array
from ..system import Judge

logger = logging.getLogger("parmex")
MOST_WORKERS = 3  # each takes memory, and the rest of a search is not shared
FEWEST_PAIRS = 4  # for a worker. Fewer take longer to send than to judge
# A process copies each shared page that it writes to, and in time that is most of the heap. New workers share it again.
PAIRS_OF_A_POOL = 20_000

_judge: Judge  # a worker's own


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start(judge: Judge) -> None:
    global _judge
    _judge = judge
    gc.freeze()  # a collection would write to, and so copy, the memory that is shared with the parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _work(first: Array, second: Array) -> Floats:
    return _judge(first, second)


def _release_freed_memory() -> None:
    """glibc keeps what the encoder freed, and each process would make its own copy of the pages that it used again."""
    with suppress(AttributeError):  # another C library
        ctypes.CDLL(None).malloc_trim(0)


def _count() -> int:
    """Workers are forked, so that they load nothing. That is only safe on Linux, and a daemon may have none."""
    can_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
    return min(torch.get_num_threads(), MOST_WORKERS) if can_fork else 1


class SharedJudge:
    """Within `with_workers`, workers share each call's pairs. A judge must run no model.

    `for_worker` makes their judge from their number, so that they can divide a cache's room between them.
    """

    def __init__(self, judge: Judge, for_worker: Callable[[int], Judge]) -> None:
        self.judge, self.for_worker, self.workers, self.pairs = judge, for_worker, 1, 0
        self.pool: ProcessPoolExecutor | None = None

    def _open(self) -> None:
        self.pairs = 0
        _release_freed_memory()
        with suppress(OSError, NotImplementedError):  # some sandboxes have no semaphores
            fork = multiprocessing.get_context("fork")
            self.pool = ProcessPoolExecutor(self.workers, fork, _start, (self.for_worker(self.workers),))

    def _close(self) -> None:
        pool, self.pool = self.pool, None
        if pool:
            workers = list(pool._processes.values())
            pool.shutdown(cancel_futures=True)
            for worker in workers:  # if a later one could not start, the pool never tells the earlier ones to end
                worker.kill()
                worker.join()

    @contextmanager
    def with_workers(self) -> Iterator[None]:
        self.workers = _count()
        if self.workers > 1:
            self._open()
        try:
            yield
        finally:
            self._close()

    def __call__(self, first: Array, second: Array) -> Floats:
        if self.pool and self.pairs >= PAIRS_OF_A_POOL:
            self._close()
            self._open()
        parts = min(self.workers, len(first) // FEWEST_PAIRS)
        if self.pool and parts > 1:
            self.pairs += len(first)
            try:
                found = self.pool.map(_work, np.array_split(first, parts), np.array_split(second, parts))
                return np.concatenate(list(found))
            except (OSError, BrokenExecutor):
                logger.warning("A worker failed, perhaps for lack of memory. The judging goes on with one core.")
                self._close()
        return self.judge(first, second)
