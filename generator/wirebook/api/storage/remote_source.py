"""Reading one file of an fsspec file system by ranges, in few round trips."""

from __future__ import annotations

from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from typing import Any, Protocol, TypeAlias

from wirebook.api.storage.remote_errors import ChangedError
from wirebook_explorer.core.problems import TransferError
from wirebook_explorer.core.source import CachedSource

Details: TypeAlias = dict[str, Any]
"""What fsspec says of a file or a folder."""

_VERSION_KEYS = ("ETag", "etag", "generation", "mtime", "LastModified", "Last-Modified", "created")
_HEAD_BYTES = 2**16
_STRAIGHT_BYTES = 2**20
"""After so many bytes in a row, a file is taken to be read straight through."""
_MOST_AHEAD = 2**24
_KEPT_BYTES = 2**25
_KEPT_RANGES = 1024


class Connection(Protocol):
    """What a source needs of the `FileSystem` that found it."""

    @property
    def fs(self) -> Any: ...
    @property
    def is_s3(self) -> bool: ...
    def asking(self, name: str) -> AbstractContextManager[None]: ...
    def with_followers(self, source: RemoteSource) -> list[RemoteSource]: ...


class RemoteSource(CachedSource):
    """Read by ranges, which grow while it is read straight through.

    Every byte comes from the version that was listed. Anything else raises TransferError.
    """

    is_portable = is_seekable = True
    _SMALLEST_BLOCK = 2**12

    def __init__(self, storage: Connection, path: str, name: str, details: Details) -> None:
        super().__init__(name, int(details["size"]))
        self.storage, self.path = storage, path
        self._listed = {key: details[key] for key in ("size", *_VERSION_KEYS) if key in details}
        self.release()

    def fetch(self, offset: int, length: int) -> bytes:
        pieces, end = [], offset + length
        while offset < end:
            base, data = self._kept(offset) or self._download(
                *self._range_for(offset, end - offset)
            )
            pieces.append(data[offset - base : end - base])
            offset += len(pieces[-1])
        return b"".join(pieces)

    def release(self) -> None:
        super().release()
        self._ranges: deque[tuple[int, bytes]] = deque(maxlen=_KEPT_RANGES)
        self._straight = range(0)
        """The latest downloads that followed one another."""
        self._expected = range(0)
        self._head = b""
        self._object: Any = None

    def expect(self, start: int, end: int) -> None:
        self._expected = range(start, min(end + self._SMALLEST_BLOCK, self.size))

    def _kept(self, offset: int) -> tuple[int, bytes] | None:
        return next((r for r in reversed(self._ranges) if r[0] <= offset < r[0] + len(r[1])), None)

    def _range_for(self, wanted: int, length: int) -> tuple[int, int]:
        """An offset and a length: as much around `wanted` as is worth having and is not kept."""
        straight, end = self._straight, wanted + length
        runs_on = 0 <= wanted - straight.stop <= self._SMALLEST_BLOCK
        if wanted in self._expected:
            end = max(end, min(self._expected.stop, wanted + _MOST_AHEAD))
        elif runs_on and len(straight) >= _STRAIGHT_BYTES and not self._expected:
            end = max(end, wanted + min(2 * len(straight), _MOST_AHEAD))
        end = min(end, self.size, *(base for base, _ in self._ranges if base > wanted))
        offset = straight.stop if runs_on else wanted
        return offset, end - offset

    def _download(self, offset: int, length: int) -> tuple[int, bytes]:
        if not offset and not self._head:
            _fetch_heads(self.storage.with_followers(self))
        if not offset and self._head:
            data = self._head
        else:
            with self.storage.asking(self.name):
                self._object = self._object or self._opened()
                data = self._request(self._object, offset, length)
            if len(data) > length:  # The server ignores ranges, so each worker would fetch it all.
                offset, self.is_portable = 0, False
        first = self._straight.start if offset == self._straight.stop else offset
        self._straight = range(first, offset + len(data))
        while self._ranges and sum(len(r[1]) for r in self._ranges) + len(data) > _KEPT_BYTES:
            self._ranges.popleft()
        self._ranges.append((offset, data))
        return offset, data

    def _opened(self) -> Any:
        """An open S3 object is held to one version by the server. Elsewhere this is None."""
        if not self.storage.is_s3:
            return None
        opened = self.storage.fs.open(self.path, "rb", cache_type="none")
        self._require_unchanged(opened.details)
        return opened

    def _request(self, opened: Any, offset: int, length: int) -> bytes:
        if opened:
            opened.seek(offset)
            data = opened.read(length)
        else:
            fs = self.storage.fs
            data = fs.cat_file(self.path, start=offset, end=offset + length)
            fs.invalidate_cache()
            self._require_unchanged(fs.info(self.path))
        if len(data) not in (length, self.size):
            raise OSError(f"{len(data):,} bytes came where {length:,} were asked for")
        return bytes(data)

    def fetch_head(self) -> None:
        """Ahead of need, and from any thread. A failure is left for `fetch` to meet again."""
        with suppress(TransferError), self.storage.asking(self.name):
            if self.size and not self._head:
                self._head = self._request(self._opened(), 0, min(self.size, _HEAD_BYTES))

    def _require_unchanged(self, now: Details) -> None:
        """By its size, and by the surest mark of its version that both answers have."""
        marks = [key for key in _VERSION_KEYS if self._listed.get(key) and now.get(key)]
        for key in ["size", *marks[:1]]:
            if str(self._listed[key]).strip('"') != str(now.get(key)).strip('"'):
                raise ChangedError


def _fetch_heads(sources: list[RemoteSource]) -> None:
    """Shards are identified one after another, which would take a round trip for each."""
    if len(sources) > 1:
        with ThreadPoolExecutor(len(sources)) as threads:
            threads.map(RemoteSource.fetch_head, sources)
