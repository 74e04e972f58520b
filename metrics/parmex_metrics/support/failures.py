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


def _means_full_disk(error: BaseException) -> bool:
    if isinstance(error, ParmexError):
        return False
    if getattr(error, "errno", None) in NO_ROOM:
        return True
    return re.search(NO_ROOM_TEXT, str(error), re.IGNORECASE) is not None


@contextmanager
def naming_full_disk(place: object) -> Iterator[None]:
    try:
        yield
    except WriteError:
        raise
    except Exception as error:
        if any(_means_full_disk(cause) for cause in causes(error)):
            raise WriteError(f"There is no room to write {place}: the disk or its quota is full.") from error
        raise


def _means_bad_certificate(error: BaseException) -> bool:
    return isinstance(error, ssl.SSLCertVerificationError) or "CERTIFICATE_VERIFY" in str(error)


def certificate_advice(error: BaseException) -> str:
    """Sentences to add to a message about a failed connection, if a certificate was its cause."""
    if not any(_means_bad_certificate(cause) for cause in causes(error)):
        return ""
    return (
        " The server's certificate could not be verified: this Python may have no certificate store. On macOS, run its "
        "Install Certificates.command. Elsewhere, or behind a proxy, set SSL_CERT_FILE to a file of certificates."
    )
