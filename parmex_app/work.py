"""A call that runs apart from the page, so that it can be followed, cancelled, and found again after a reload."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager, suppress
from typing import Any

import parmex_baselines
from parmex_metrics import ParmexError
from parmex_metrics.support.failures import naming_full_disk

logger = logging.getLogger("parmex")


class _Warnings(logging.Handler):
    """Those of the thread that made it."""

    def __init__(self, messages: list[str]) -> None:
        super().__init__(logging.WARNING)
        self.messages = messages
        self.thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread and record.getMessage() not in self.messages:
            self.messages.append(record.getMessage())


@contextmanager
def _collecting(messages: list[str]) -> Iterator[None]:
    handler = _Warnings(messages)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class Run:
    def __init__(self) -> None:
        self.steps: dict[str, tuple[int, int | None]] = {}  # how much is done of each, and of how much
        self.warnings: list[str] = []
        self.error: Exception | None = None
        self.is_cancelled = False
        self.is_over = threading.Event()

    def cancel(self) -> None:
        """The page goes on at once. The call itself ends when it next reports its progress."""
        if not self.is_over.is_set():
            self.is_cancelled = True
            self.is_over.set()

    def _follow(self, step: str, done: int, total: int | None) -> None:
        if self.is_cancelled:
            raise futures.CancelledError
        unfinished = {name: (some, whole) for name, (some, whole) in self.steps.items() if whole and some < whole}
        self.steps = unfinished | {step: (done, total)}

    def perform(self, call: Callable[[], Any], keep: Callable[[Any], None]) -> None:
        try:
            with parmex_baselines.reporting(self._follow), _collecting(self.warnings), naming_full_disk("a file"):
                result = None if self.is_cancelled else call()
                if not self.is_cancelled:
                    keep(result)
        except Exception as error:
            self.error = None if self.is_cancelled else error
            if self.error and not isinstance(error, (ParmexError, OSError)):
                logger.error(f"{type(error).__name__}: {error}")
        finally:
            self.is_over.set()


class Worker:
    """It has one run at a time: a new one cancels the last."""

    def __init__(self) -> None:
        self._thread = futures.ThreadPoolExecutor(1)
        self.run = Run()
        self.run.is_over.set()

    def start(self, call: Callable[[], Any], keep: Callable[[Any], None]) -> None:
        """`keep` is given the result, unless the run failed or was cancelled."""
        self.run.cancel()
        self.run = Run()
        self._thread.submit(self.run.perform, call, keep)

    def cancel(self) -> None:
        self.run.cancel()

    def wait(self, seconds: float | None = None) -> None:
        """For a cancelled call to end too."""
        with suppress(TimeoutError):
            self._thread.submit(lambda: None).result(seconds)
