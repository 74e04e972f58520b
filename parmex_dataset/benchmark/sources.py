"""The authors' files at pinned commits: downloaded or read from `PARMEX_SOURCE`, and checked one by one."""

import hashlib
import json
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import aiohttp
from datasets import DownloadConfig, DownloadManager

from parmex_metrics import ParmexError
from parmex_metrics.support import failures

DATA = Path(__file__).parents[1] / "data"
MANIFEST: dict[str, Any] = json.loads((DATA / "sources.json").read_bytes())
HOST = "https://github.com/GIL-UNAM"
MAX_FILE_BYTES = 10_000_000
TIMEOUT_SECONDS = 8

Files = dict[str, bytes]


class CorpusUnavailableError(ParmexError):
    """The authors' files cannot be reached, as opposed to reached and wrong."""


def folder_name(source: str) -> str:
    return "{repository}-{commit}".format(**MANIFEST[source])


def url(source: str, mirror: str | None = None) -> str:
    host = mirror or MANIFEST[source].get("host", HOST)
    return host.rstrip("/") + "/{repository}/archive/{commit}.zip".format(**MANIFEST[source])


def local_folder() -> Path | None:
    folder = os.environ.get("PARMEX_SOURCE")
    return Path(folder).expanduser() if folder else None


def download_config() -> DownloadConfig:
    timeout = aiohttp.ClientTimeout(connect=TIMEOUT_SECONDS / 2, sock_read=TIMEOUT_SECONDS)
    options = {"client_kwargs": {"timeout": timeout, "trust_env": True}}
    # Without an ETag, a cached archive is used with no request at all.
    return DownloadConfig(use_etag=False, storage_options={"http": options, "https": options})


def fetch(sources: tuple[str, ...], manager: DownloadManager | None = None) -> dict[str, Files]:
    root = local_folder()
    if root:
        return {source: _from_folder(source, root, sources) for source in sources}
    manager = manager or DownloadManager(download_config=download_config())
    return {source: _from_download(source, manager, sources) for source in sources}


def _unavailable(cause: str, sources: tuple[str, ...], advice: str = "") -> CorpusUnavailableError:
    archives = "".join(f"\n  {url(source)}" for source in sources)
    return CorpusUnavailableError(
        f"The corpus cannot be reached: {cause}.{advice}\n"
        f"To supply the files, unzip these archives in one folder, and set PARMEX_SOURCE to it:{archives}"
    )


def _from_folder(source: str, root: Path, sources: tuple[str, ...]) -> Files:
    folder = root / folder_name(source)
    if not folder.is_dir():
        raise _unavailable(f"PARMEX_SOURCE ({root}) has no folder {folder.name}", sources)
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return _checked(source, str(folder), paths, lambda path: path.open("rb"))


def _from_download(source: str, manager: DownloadManager, sources: tuple[str, ...]) -> Files:
    address = url(source, os.environ.get("PARMEX_MIRROR"))
    try:
        with failures.naming_full_disk("the download"):
            archive = Path(manager.download(address))
    except ParmexError:
        raise
    except (OSError, aiohttp.ClientError) as error:
        cause = f"the download of {address} failed ({type(error).__name__})"
        raise _unavailable(cause, sources, failures.certificate_advice(error)) from error
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = {name.partition("/")[2]: name for name in zipped.namelist()}
            return _checked(source, address, members, zipped.open)
    except (zipfile.BadZipFile, zlib.error, ParmexError) as error:
        archive.unlink()  # or every later run would meet the same bad copy
        if isinstance(error, ParmexError):
            raise
        raise _unavailable(f"the download of {address} is cut short, or is not a zip archive", sources) from error


def _checked(source: str, origin: str, entries: dict[str, Any], open_entry: Callable[[Any], Any]) -> Files:
    # One folder's name has a decomposed accent, which some unzip programs compose.
    entries = {unicodedata.normalize("NFC", name): entry for name, entry in entries.items()}
    files = {}
    for name, digest in MANIFEST[source]["files"].items():
        if name not in entries:
            raise ParmexError(f"{name} is missing from {origin}.")
        with open_entry(entries[name]) as file:
            files[name] = file.read(MAX_FILE_BYTES)
        if hashlib.sha256(files[name]).hexdigest() != digest:
            raise ParmexError(f"{name} in {origin} is not the authors' file: its SHA-256 differs. Get a fresh copy.")
    return files
