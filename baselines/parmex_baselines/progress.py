"""Saying how far a step has come: to a caller's function, or else on the terminal."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from tqdm import tqdm

__all__ = ["bar", "download_bar", "reporting", "tracked"]

Listener = Callable[[str, int, int | None], None]
Item = TypeVar("Item")
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting(listener: Listener) -> Iterator[None]:
    """Follow the work of this thread, in place of the terminal's bars.

    Args:
        listener: It is called with a step, how much of that is done, and of how much, or None. The steps are
            "downloading" (bytes), "reading" (files), "encoding" (texts), "matching" (students), "judging" (rows) and
            "inferring" (passes of the inference model). To cancel the work, raise from it.

    Returns:
        A context manager, around calls such as `reuse`, `dedupe` or `compare`.

    Raises:
        Exception: Whatever the listener raises. During a download, that is the cause of a `ParmexError`.
    """
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def bar(step: str, total: int | None) -> Iterator[Callable[[int], object]]:
    """Yields a function that takes how much more is done."""
    listener = _listener.get()
    if listener is None:
        with tqdm(desc=step.capitalize(), total=total, leave=False, disable=None, delay=1) as shown:
            yield shown.update
        return
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        listener(step, done, total)

    advance(0)
    yield advance


def tracked(items: Iterable[Item], step: str, total: int | None = None) -> Iterator[Item]:
    with bar(step, len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance(1)


def download_bar() -> type[tqdm] | None:
    """For the Hub's client, which may update it from threads of its own. With None, it draws its usual one."""
    listener = _listener.get()
    if listener is None:
        return None

    tell: Listener = listener
    furthest = 0  # a file may have a bar for what has arrived, and another for what is on disk

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})
            self.size = self.total

        def update(self, count: float | None = 1) -> None:
            nonlocal furthest
            self.n += count or 0
            furthest = max(furthest, int(self.n))
            tell("downloading", furthest, self.size)

    return Bar
