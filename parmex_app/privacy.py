"""The folder that holds all that is uploaded, and the rules that the browser is given."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

PREFIX = "parmex-app-"
LOCK = "in-use"
HEADERS = {
    # Gradio needs inline scripts and styles. Nothing may come from, or go to, another address.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'; "
    "frame-ancestors 'self'",
    "Referrer-Policy": "no-referrer",  # the address has the secret
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}


def _remove_abandoned(parent: Path) -> None:
    """Those of a run that was killed, or whose computer went off."""
    for lock in parent.glob(f"{PREFIX}*/{LOCK}"):
        with suppress(OSError):  # it is in use, or another user's
            with FileLock(lock, blocking=False):
                pass
            shutil.rmtree(lock.parent)


@contextmanager
def private_folder() -> Iterator[Path]:
    """No other user can enter it."""
    _remove_abandoned(Path(tempfile.gettempdir()))
    with tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as name, FileLock(Path(name, LOCK)):
        yield Path(name).resolve()
