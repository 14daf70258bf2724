"""Files behind fsspec URLs, as the engine's sources."""

from __future__ import annotations

import posixpath
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, Literal, TypeAlias
from urllib.parse import unquote

from wirebook.api.remote_errors import (
    ChangedError,
    RefusedError,
    explained,
    is_refusal,
    missing_package,
)
from wirebook.api.urls import has_user, without_credentials, without_query
from wirebook_explorer.core.problems import Problem, TransferError
from wirebook_explorer.core.source import BytesSource, CachedSource, Source

Details: TypeAlias = dict[str, Any]
"""What fsspec says of a file or a folder."""

_VERSION_KEYS = ("ETag", "etag", "generation", "mtime", "LastModified", "Last-Modified", "created")
_STRAIGHT_BYTES = 2**20
"""After so many bytes in a row, a file is taken to be read straight through."""
_MOST_AHEAD = 2**24
_KEPT_BYTES = 2**25
_KEPT_RANGES = 64


class FileSystem:
    """The `Storage` behind one URL. In another process it connects with that one's credentials."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._details: dict[str, Details] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return FileSystem, (self.url,)

    @property
    def fs(self) -> Any:
        return self._connection[0]

    @property
    def path(self) -> str:
        """That of the URL itself."""
        return str(self._connection[1])

    @property
    def is_s3(self) -> bool:
        return "s3" in self.fs.protocol

    @cached_property
    def _connection(self) -> tuple[Any, str]:
        scheme = self.url.partition("://")[0]
        if has_user(self.url) and scheme in ("s3", "s3a"):
            why = "S3 takes no credentials in a URL. Give them as for the `aws` command."
            raise TransferError(f"Cannot read {without_credentials(self.url)}. {why}")
        with self.asking():
            try:
                import fsspec

                fs, path = fsspec.core.url_to_fs(self.url)
            except ImportError as error:
                raise TransferError(missing_package(scheme, error)) from None
            fs.invalidate_cache()
        return fs, path

    @contextmanager
    def asking(self, name: str = "") -> Iterator[None]:
        """Turns any failure into a TransferError, since each file system has errors of its own."""
        try:
            yield
        except TransferError:
            raise
        except Exception as error:
            # The cause is dropped, because a traceback would print its URL with the credentials.
            url, why = without_credentials(self.url), explained(error)
            what = url if url.endswith(name) else f"{name} of {url}"
            kind = RefusedError if is_refusal(error) else TransferError
            raise kind(f"Cannot read {what}. {without_credentials(why, self.url)}") from None

    def kind(self, path: str) -> Literal["file", "folder"] | None:
        if path not in self._details:
            with self.asking():
                try:
                    self._details[path] = self.fs.info(path)
                except FileNotFoundError as error:
                    # Over HTTP every failure is raised as this one, with the true one as its cause.
                    if self._is_web and getattr(error.__cause__, "status", None) != 404:
                        raise error.__cause__ or error from None
                    return None
        is_folder = self._details[path]["type"] == "directory" or path.endswith("/")
        return "folder" if is_folder else "file"

    def file(self, root: str, name: str) -> Source:
        path = posixpath.join(root, name)
        if self._is_web:
            name = unquote(without_query(path)[len(root) :].lstrip("/"))
        with self.asking(name):
            if self._details[path].get("size") is None:  # Some listings have no sizes.
                self._details[path] = self.fs.info(path)
            if self._details[path].get("size") is None:
                return BytesSource(self.fs.cat_file(path), name)
        return RemoteSource(self, path, name, self._details[path])

    def nearby(self, opened: Source, root: str, name: str) -> Source | None:
        # Whoever may read one object but not list its folder is refused, not told what is absent.
        try:
            is_there = self.kind(posixpath.join(root, name)) == "file"
        except RefusedError:
            return None
        return self.file(root, name) if is_there else None

    def files_under(self, root: str, folder: str) -> tuple[list[Source], list[Problem]]:
        with self.asking():
            found = self.fs.find(posixpath.join(root, folder), detail=True)
        # Some tools mark a folder with an empty object, whose name ends in a slash.
        names = [name for name in self._noted(root, found) if name and not name.endswith("/")]
        return [self.file(root, name) for name in names], []

    def matches(self, root: str, pattern: str) -> list[str]:
        with self.asking(), suppress(FileNotFoundError):
            return self._noted(root, self.fs.glob(posixpath.join(root, pattern), detail=True))
        return []

    def why_missing(self, path: str) -> str:
        bucket = path.partition("/")[0]
        with suppress(TransferError):
            if self.is_s3 and not self.kind(bucket):
                return f"does not exist: there is no bucket {bucket!r}"
        return "does not exist"

    @property
    def _is_web(self) -> bool:
        return "http" in self.fs.protocol

    def _noted(self, root: str, found: dict[str, Details]) -> list[str]:
        """Remember a listing's details, and give its paths from `root`."""
        names = {path.removeprefix(root).lstrip("/"): details for path, details in found.items()}
        self._details.update((posixpath.join(root, name), each) for name, each in names.items())
        return list(names)


class RemoteSource(CachedSource):
    """Read by ranges, which grow while it is read straight through.

    Every byte comes from the version that was listed. Anything else raises TransferError.
    """

    is_portable = is_seekable = True

    def __init__(self, storage: FileSystem, path: str, name: str, details: Details) -> None:
        super().__init__(name, int(details["size"]))
        self.storage, self.path = storage, path
        self._listed = {key: details[key] for key in ("size", *_VERSION_KEYS) if key in details}
        self.release()

    def fetch(self, offset: int, length: int) -> bytes:
        pieces, end = [], offset + length
        while offset < end:
            base, data = self._kept(offset) or self._download(offset, end - offset)
            pieces.append(data[offset - base : end - base])
            offset += len(pieces[-1])
        return b"".join(pieces)

    def release(self) -> None:
        super().release()
        self._ranges: deque[tuple[int, bytes]] = deque(maxlen=_KEPT_RANGES)
        self._straight = range(0)
        """The latest downloads that followed one another."""
        self._expected = range(0)
        self._object: Any = None

    def expect(self, start: int, end: int) -> None:
        self._expected = range(start, min(end + self._SMALLEST_BLOCK, self.size))

    def _kept(self, offset: int) -> tuple[int, bytes] | None:
        return next((r for r in reversed(self._ranges) if r[0] <= offset < r[0] + len(r[1])), None)

    def _download(self, offset: int, length: int) -> tuple[int, bytes]:
        first = self._straight.start if offset == self._straight.stop else offset
        if offset in self._expected:
            length = max(length, min(self._expected.stop - offset, _MOST_AHEAD))
        elif offset - first >= _STRAIGHT_BYTES and not self._expected:
            length = min(max(length, min(2 * (offset - first), _MOST_AHEAD)), self.size - offset)
        with self.storage.asking(self.name):
            data = self._request(offset, length)
            if len(data) == self.size:  # A web server may know nothing of ranges.
                offset = 0
            elif len(data) != length:
                raise OSError(f"{len(data):,} bytes came where {length:,} were asked for")
        self._straight = range(first, offset + len(data))
        while self._ranges and sum(len(r[1]) for r in self._ranges) + len(data) > _KEPT_BYTES:
            self._ranges.popleft()
        self._ranges.append((offset, data))
        return offset, data

    def _request(self, offset: int, length: int) -> bytes:
        """An open S3 object is held to one version by the server. Elsewhere we ask afterwards."""
        fs = self.storage.fs
        if not self.storage.is_s3:
            data: bytes = fs.cat_file(self.path, start=offset, end=offset + length)
            fs.invalidate_cache()
            self._require_unchanged(fs.info(self.path))
            return data
        if self._object is None:
            opened = fs.open(self.path, "rb", cache_type="none")
            self._require_unchanged(opened.details)
            self._object = opened
        self._object.seek(offset)
        return bytes(self._object.read(length))

    def _require_unchanged(self, now: Details) -> None:
        """By its size, and by the surest mark of its version that both answers have."""
        marks = [key for key in _VERSION_KEYS if self._listed.get(key) and now.get(key)]
        for key in ["size", *marks[:1]]:
            if str(self._listed[key]).strip('"') != str(now.get(key)).strip('"'):
                raise ChangedError
