"""The files that a user hands in: one, a folder of them, or a zip as a school's platform exports it."""

import io
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NoReturn

import chardet

from parmex_metrics import ParmexError

from ..text import MAX_DOCUMENT_BYTES, composed_name, is_visible, visible_entries
from .formats import SUFFIXES, read_document, suffix_of
from .paragraphs import Document, UnreadableError

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_PACKED_FILES = 20_000
ZIPS_DEEP = 2  # a student's own, inside the platform's
ENCRYPTED, UTF8_NAME = 0x1, 0x800  # flags of a zip's member


@dataclass(frozen=True)
class File:
    name: str  # its path within what was handed in
    content: Callable[[], bytes]  # valid until the next file is asked for

    def document(self, most_words: int | None = None) -> Document:
        if suffix_of(self.name) not in SUFFIXES and suffix_of(self.name) != ".zip":
            raise UnreadableError("unknown")
        return read_document(self.content(), suffix_of(self.name), most_words)


def _refuse(error: UnreadableError) -> NoReturn:
    raise error


def _check_size(size: int) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise UnreadableError("too large", f"{MAX_DOCUMENT_BYTES // 10**6} MB")


def _from_disk(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise UnreadableError("closed")
        _check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError("closed") from error


def _from_zip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & ENCRYPTED:
        raise UnreadableError("encrypted")
    _check_size(member.file_size)
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)  # a stated size bounds what is unpacked, even if it is false
    except Exception as error:  # each method of compression has its own
        raise UnreadableError("damaged") from error


def _named(members: list[zipfile.ZipInfo]) -> list[tuple[str, zipfile.ZipInfo]]:
    """A zip need not say how its names are encoded: macOS writes UTF-8, and Spanish Windows its code page."""
    unmarked = "\n".join(member.filename for member in members if not member.flag_bits & UTF8_NAME).encode("cp437")
    encoding = chardet.detect(unmarked, include_encodings=["utf-8", "cp850"], no_match_encoding="cp850")["encoding"]

    def name(member: zipfile.ZipInfo) -> str:
        raw = member.filename.encode("utf-8" if member.flag_bits & UTF8_NAME else "cp437")
        return raw.decode("utf-8" if member.flag_bits & UTF8_NAME else encoding or "cp850", "replace").replace(
            "\\", "/"
        )

    named = [(unicodedata.normalize("NFC", name(member)), member) for member in members]
    visible = [own for own in named if all(part in (".", "..") or is_visible(part) for part in own[0].split("/"))]
    return sorted((own for own in visible if not own[0].endswith("/")), key=lambda own: (own[0].lower(), own[0]))


@dataclass
class _Walk:
    """Its limits hold for all the zips together."""

    left_out: Collection[Path]
    unpacked: int = 0
    packed_files: int = 0

    def _opened(self, file: Path | IO[bytes]) -> zipfile.ZipFile:
        try:
            archive = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError) as error:
            raise UnreadableError("closed" if isinstance(error, PermissionError) else "damaged") from error
        unpacked = self.unpacked + sum(member.file_size for member in archive.infolist())
        count = self.packed_files + len(archive.infolist())
        if unpacked > MAX_UNPACKED_BYTES or count > MAX_PACKED_FILES:
            archive.close()
            raise UnreadableError(
                "too large", f"{MAX_UNPACKED_BYTES // 10**9} GB or {MAX_PACKED_FILES:,} files unpacked"
            )
        self.unpacked, self.packed_files = unpacked, count
        return archive

    def members(self, file: Path | IO[bytes], prefix: str, depth: int = 1) -> Iterator[File]:
        with self._opened(file) as archive:
            if not (named := _named(archive.infolist())):
                raise UnreadableError("empty")
            for name, member in named:
                own = File(prefix + name, partial(_from_zip, archive, member))
                try:
                    if suffix_of(name) != ".zip":
                        yield own
                    elif depth < ZIPS_DEEP:
                        yield from self.members(io.BytesIO(own.content()), f"{own.name}/", depth + 1)
                    else:
                        raise UnreadableError("too large", f"{ZIPS_DEEP} zips, one inside another")
                except UnreadableError as error:
                    yield File(own.name, partial(_refuse, error))

    def entries(self, folder: Path, prefix: str) -> Iterator[File]:
        for path in visible_entries(folder):
            if path.exists() and path.resolve() in self.left_out:
                continue
            name = prefix + printable_name(path)
            try:
                if path.is_dir() and not path.is_symlink():
                    yield from self.entries(path, f"{name}/")
                elif suffix_of(name) == ".zip" and path.is_file():
                    yield from self.members(path, f"{name}/")
                else:
                    yield File(name, partial(_from_disk, path))
            except (UnreadableError, OSError) as error:
                cause = error if isinstance(error, UnreadableError) else UnreadableError("closed")
                yield File(name, partial(_refuse, cause))


def printable_name(path: Path) -> str:
    return composed_name(path).encode(errors="backslashreplace").decode()


def is_collection(path: Path) -> bool:
    return path.is_dir() or suffix_of(path.name) == ".zip"


def gathered(path: Path, left_out: Collection[Path] = ()) -> Iterator[File]:
    """Every visible file, in the same order on any machine. `left_out` holds resolved paths."""
    if not path.exists():
        raise ParmexError(f"There is no file or folder {path}.")
    try:
        if path.is_dir():
            yield from _Walk(left_out).entries(path, "")
        elif is_collection(path):
            yield from _Walk(left_out).members(path, "")
        else:
            yield File(printable_name(path), partial(_from_disk, path))
    except UnreadableError as error:
        raise ParmexError(f"{path} cannot be read: {error}.") from error
