"""The files of a user's folder, in the same order on every machine."""

import re
import unicodedata
from pathlib import Path

from parmex_metrics import ParmexError

MAX_DOCUMENT_BYTES = 50_000_000


def is_visible(name: str) -> bool:
    return not re.match(r"\.|~\$|__MACOSX|(?i:thumbs\.db|desktop\.ini)", name)


def _sort_key(path: Path) -> tuple[str, str]:
    """By the composed name, so that a folder copied from a Mac gives the same corpus."""
    name = composed_name(path)
    return name.lower(), name


def visible_entries(folder: Path) -> list[Path]:
    visible = [path for path in folder.iterdir() if is_visible(path.name)]
    return sorted(visible, key=_sort_key)


def composed_name(path: Path) -> str:
    return unicodedata.normalize("NFC", path.name)


def document_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise ParmexError(f"{path} is not a readable file.")
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise ParmexError(f"{path} is over the limit of {MAX_DOCUMENT_BYTES // 10**6} MB for a document.")
    return path.read_bytes()
