"""Naming the machine's faults, however the library that met them wrapped them."""

import errno
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from ..core import ParmexError

__all__ = ["WriteError", "causes", "certificate_advice", "naming_full_disk"]

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# safetensors and tokenizers pass on Rust's words, torch those of its zip writer, and lxml the error's name.
NO_ROOM_TEXT = r"no space left|quota exceeded|file too large|not enough (disk )?space|inline_container.*(write|pos)"
NO_ROOM_TEXT += r"|\bIO_(ENOSPC|EFBIG|EDQUOT)"


class WriteError(ParmexError, OSError):
    """An output cannot be written."""


def causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


@contextmanager
def naming_full_disk(place: object) -> Iterator[None]:
    try:
        yield
    except WriteError:
        raise
    except Exception as error:
        raw = (cause for cause in causes(error) if not isinstance(cause, ParmexError))
        if any(getattr(cause, "errno", None) in NO_ROOM or re.search(NO_ROOM_TEXT, str(cause), re.I) for cause in raw):
            raise WriteError(f"There is no room to write {place}: the disk or its quota is full.") from error
        raise


def certificate_advice(error: BaseException) -> str:
    """Sentences to add to a message about a failed connection, if a certificate was its cause."""
    if not any(isinstance(e, ssl.SSLCertVerificationError) or "CERTIFICATE_VERIFY" in str(e) for e in causes(error)):
        return ""
    return (
        " The server's certificate could not be verified: this Python may have no certificate store. On macOS, run its "
        "Install Certificates.command. Elsewhere, or behind a proxy, set SSL_CERT_FILE to a file of certificates."
    )
