"""The files that a user hands in: one, a folder of them, or a zip as a school's platform exports it."""

import io
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, NoReturn

import chardet

from parmex_metrics import ParmexError

from ..text import MAX_DOCUMENT_BYTES, composed_name, is_visible, visible_entries
from .formats import SUFFIXES, read_document, suffix_of
from .paragraphs import Document, UnreadableError

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_PACKED_FILES = 20_000
ZIPS_DEEP = 2  # a student's own, inside the platform's
# Flags of a zip's member.
ENCRYPTED = 0x1
UTF8_NAME = 0x800


@dataclass(frozen=True)
class File:
    name: str  # its path within what was handed in
    content: Callable[[], bytes]  # valid until the next file is asked for

    def document(self, most_words: int | None = None) -> Document:
        suffix = suffix_of(self.name)
        if suffix not in SUFFIXES and suffix != ".zip":
            raise UnreadableError("unknown")
        return read_document(self.content(), suffix, most_words)


class _NamedMember(NamedTuple):
    name: str
    member: zipfile.ZipInfo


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


def _names_encoding(members: list[zipfile.ZipInfo]) -> str:
    """A zip need not say how its names are encoded: macOS writes UTF-8, and Spanish Windows its code page."""
    unmarked = [member.filename for member in members if not member.flag_bits & UTF8_NAME]
    raw_names = "\n".join(unmarked).encode("cp437")
    detection = chardet.detect(raw_names, include_encodings=["utf-8", "cp850"], no_match_encoding="cp850")
    return detection["encoding"] or "cp850"


def _member_name(member: zipfile.ZipInfo, encoding: str) -> str:
    name = member.filename
    if not member.flag_bits & UTF8_NAME:
        name = name.encode("cp437").decode(encoding, "replace")
    return unicodedata.normalize("NFC", name.replace("\\", "/"))


def _is_visible_file(name: str) -> bool:
    if name.endswith("/"):
        return False
    return all(part in (".", "..") or is_visible(part) for part in name.split("/"))


def _visible_members(members: list[zipfile.ZipInfo]) -> list[_NamedMember]:
    encoding = _names_encoding(members)
    visible = []
    for member in members:
        name = _member_name(member, encoding)
        if _is_visible_file(name):
            visible.append(_NamedMember(name, member))
    return sorted(visible, key=lambda named: (named.name.lower(), named.name))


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
            cause = "closed" if isinstance(error, PermissionError) else "damaged"
            raise UnreadableError(cause) from error
        unpacked = self.unpacked + sum(member.file_size for member in archive.infolist())
        count = self.packed_files + len(archive.infolist())
        if unpacked > MAX_UNPACKED_BYTES or count > MAX_PACKED_FILES:
            archive.close()
            limit = f"{MAX_UNPACKED_BYTES // 10**9} GB or {MAX_PACKED_FILES:,} files unpacked"
            raise UnreadableError("too large", limit)
        self.unpacked = unpacked
        self.packed_files = count
        return archive

    def members(self, file: Path | IO[bytes], prefix: str, depth: int = 1) -> Iterator[File]:
        with self._opened(file) as archive:
            visible = _visible_members(archive.infolist())
            if not visible:
                raise UnreadableError("empty")
            for name, member in visible:
                packed = File(prefix + name, partial(_from_zip, archive, member))
                try:
                    if suffix_of(name) != ".zip":
                        yield packed
                    elif depth < ZIPS_DEEP:
                        yield from self.members(io.BytesIO(packed.content()), f"{packed.name}/", depth + 1)
                    else:
                        raise UnreadableError("too large", f"{ZIPS_DEEP} zips, one inside another")
                except UnreadableError as error:
                    yield File(packed.name, partial(_refuse, error))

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
            except UnreadableError as error:
                yield File(name, partial(_refuse, error))
            except OSError:
                yield File(name, partial(_refuse, UnreadableError("closed")))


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
