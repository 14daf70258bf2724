"""Zip and tar archives as folders. Members are read in place, and nothing is written to disk."""

from __future__ import annotations

import io
import posixpath
import re
import struct
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_ARCHIVE_MEMBERS, MAX_INFLATED_BYTES
from wirebook_explorer.core.problems import Problem, ReadError, TransferError
from wirebook_explorer.core.source import BytesSource, CachedSource, Fault, Slice, Source
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.layers import codecs
from wirebook_explorer.layers.base import Unwrapped
from wirebook_explorer.layers.compressed_source import CompressedSource
from wirebook_explorer.layers.compression import compression_of

if TYPE_CHECKING:
    from zipfile import ZipInfo

_ZIP_SIGNATURE = re.compile(rb"PK(\x03\x04|\x05\x06)")
_TAR_SIGNATURE = re.compile(rb".{257}ustar(\x0000|  \0)", re.DOTALL)
_ZIP_MEMBER_HEADER = struct.Struct("<26xHH")
"""It ends with the lengths of the name and of the extra data that follow it."""
_ZIP_ENCRYPTED = 0x1
_TAR_BLOCK = 512
_FETCH_AGAIN = "Fetch or copy the archive again."


class Member(CachedSource):
    """One file of an archive."""

    def __init__(
        self,
        name: str,
        size: int,
        open: Callable[[], Source],
        archive: Source,
        crc: int | None = None,
        *,
        is_compressed: bool = False,
    ) -> None:
        super().__init__(name, size)
        self.is_portable = archive.is_portable
        self.is_seekable = archive.is_seekable and not is_compressed
        self._open, self._crc = open, crc
        self._content: Source | None = None

    def fetch(self, offset: int, length: int) -> bytes:
        try:
            self._content = self._content or self._open()
            data = self._content.read(offset, length)
        except _UnreadableError as error:
            raise ReadError(self, "unsupported", str(error)) from None
        except ReadError as error:  # The archive itself has changed.
            raise ReadError(self, "changed", str(error)) from None
        if len(data) < length:
            why = f"The archive holds less of this file than it lists. {_FETCH_AGAIN}"
            raise ReadError(self, "bad-archive", why)
        return data

    def release(self) -> None:
        super().release()
        self._content = None

    def expect(self, start: int, end: int) -> None:
        self.read(0, 1)  # That opens it.
        if self._content:
            self._content.expect(start, end)

    def verify(self) -> Job[None]:
        if self._crc is None:
            return
        crc = done = 0
        for chunk in self.chunks(0, self.size):
            crc, done = zlib.crc32(chunk, crc), done + len(chunk)
            yield Progress("Verifying checksums", done, self.size)
        if crc != self._crc:
            why = (
                f"This file fails the archive's checksum, so some of it is corrupt. {_FETCH_AGAIN}"
            )
            self.fault = Fault("error", "checksum", why)


@dataclass
class Archive:
    kind: str
    members: list[Member] = field(default_factory=list)
    found: list[Problem] = field(default_factory=list)
    compression: Unwrapped | None = None

    @property
    def problems(self) -> list[Problem]:
        return [*(self.compression.problems if self.compression else ()), *self.found]


def open_archive(source: Source, prefix: str = "") -> Job[Archive | None]:
    """None if it is no archive. Its members' names start with `prefix`."""
    head = source.read(0, 4096)
    if _ZIP_SIGNATURE.match(head):
        return _list_zip(source, prefix)
    layer = compression_of(source, head)
    inner = layer.unwrap(source) if layer else None
    content = inner.source if inner else source
    if not _TAR_SIGNATURE.match(content.read(0, _TAR_BLOCK)):
        return None
    archive = Archive("tar", compression=inner)
    yield from _list_tar(content, prefix, archive)
    yield from content.measure()
    return archive


class _UnreadableError(Exception):
    pass


class _SourceFile(io.RawIOBase):
    """A source as the file that the standard library's readers want."""

    def __init__(self, source: Source) -> None:
        self._source, self._position = source, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence != io.SEEK_SET:
            offset += self._position if whence == io.SEEK_CUR else self._source.size
        if offset < 0:
            raise OSError("cannot seek before the start")
        self._position = offset
        return offset

    def readinto(self, buffer: Any) -> int:
        data = self._source.read(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def _member_name(prefix: str, stored: str) -> str:
    """Relative and printable, whatever the archive's maker wrote."""
    parts = posixpath.normpath("/" + stored.replace("\\", "/")).lstrip("/")
    return prefix + parts.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _too_many(source: Source) -> Problem:
    why = f"The archive has more than {MAX_ARCHIVE_MEMBERS:,} files. The rest are not read."
    return Problem.at(source, None, "limit", why)


def _list_zip(source: Source, prefix: str) -> Archive:
    from zipfile import ZIP_STORED, BadZipFile, ZipFile

    archive = Archive("zip")
    try:
        zip = ZipFile(_SourceFile(source))
    except (BadZipFile, NotImplementedError, OSError, ValueError, OverflowError):
        why = "This zip archive is truncated or corrupt: the list of files at its end is unsound."
        archive.found.append(Problem.at(source, None, "bad-archive", f"{why} {_FETCH_AGAIN}"))
        return archive
    entries = [entry for entry in zip.infolist() if not entry.filename.endswith(("/", "\\"))]
    for entry in entries[:MAX_ARCHIVE_MEMBERS]:
        content = partial(_zip_content, source, entry)
        name, is_compressed = (
            _member_name(prefix, entry.filename),
            entry.compress_type != ZIP_STORED,
        )
        archive.members.append(
            Member(name, entry.file_size, content, source, entry.CRC, is_compressed=is_compressed)
        )
    if len(entries) > MAX_ARCHIVE_MEMBERS:
        archive.found.append(_too_many(source))
    return archive


def _zip_content(source: Source, entry: ZipInfo) -> Source:
    """The library reads a member only from its start, so the usual methods are read in place."""
    from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

    if entry.flag_bits & _ZIP_ENCRYPTED:
        raise _UnreadableError("This file is encrypted. Unpack the archive with its password.")
    if entry.compress_type in (ZIP_STORED, ZIP_DEFLATED):
        header = source.read(max(entry.header_offset, 0), _ZIP_MEMBER_HEADER.size)
        lengths = _ZIP_MEMBER_HEADER.unpack(header.ljust(_ZIP_MEMBER_HEADER.size, b"\0"))
        start = max(entry.header_offset, 0) + _ZIP_MEMBER_HEADER.size + sum(lengths)
        stored = Slice(source, start, start + entry.compress_size)
        return (
            stored
            if entry.compress_type == ZIP_STORED
            else CompressedSource(stored, codecs.DEFLATE)
        )
    if entry.file_size > MAX_INFLATED_BYTES:
        limit = byte_size(MAX_INFLATED_BYTES)
        raise _UnreadableError(f"This file is over {limit}, and not deflated. Unpack the archive.")
    try:
        return BytesSource(ZipFile(_SourceFile(source)).read(entry))
    except TransferError:
        raise
    except Exception as error:  # Each method has errors of its own, and a browser may lack it.
        raise _UnreadableError(f"This file cannot be unpacked here: {error}.") from error


def _list_tar(source: Source, prefix: str, archive: Archive) -> Job[None]:
    import tarfile

    entries: dict[str, tarfile.TarInfo] = {}
    end = 0
    with suppress(tarfile.TarError), tarfile.TarFile(fileobj=_SourceFile(source)) as tar:
        for entry in tar:
            entries[_member_name("", entry.name)], end = entry, tar.offset
            if len(entries) >= MAX_ARCHIVE_MEMBERS:
                archive.found.append(_too_many(source))
                break
            yield Progress("Listing the archive", end, source.likely_size)
    if not archive.found and source.read(end, _TAR_BLOCK) != bytes(_TAR_BLOCK):
        why = "The tar archive is truncated or corrupt here, so files may be missing or cut short."
        archive.found.append(
            Problem.at(source, source.available(end), "bad-archive", f"{why} {_FETCH_AGAIN}")
        )
    for name, entry in entries.items():
        target: tarfile.TarInfo | None = entry
        if entry.issym() or entry.islnk():
            folder = posixpath.dirname(name) if entry.issym() else ""
            target = entries.get(_member_name("", posixpath.join(folder, entry.linkname)))
        if target and target.isreg() and not target.issparse():
            start = target.offset_data
            stop = source.available(start + target.size)
            archive.members.append(
                Member(prefix + name, stop - start, partial(Slice, source, start, stop), source)
            )
        elif not entry.isdir():
            why = "This is not read: it is a sparse or special file, or a link to nothing here."
            archive.found.append(Problem("warning", "unsupported", why, prefix + name))
