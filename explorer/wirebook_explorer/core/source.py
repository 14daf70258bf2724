"""Bytes to read at any offset: the parser's only way to its input."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from wirebook_explorer.core.jobs import Job

WINDOW_MARGIN = 32
"""More than the longest tag and the longest varint together."""


@dataclass(frozen=True, slots=True)
class Place:
    """A range of one file's unwrapped bytes. The tree finds the field and reference row from it."""

    file: str
    start: int
    end: int


class Fault(NamedTuple):
    """Something that went wrong with reading a file, as opposed to what the file holds."""

    severity: Literal["error", "warning"]
    code: str
    message: str


class Source(ABC):
    name: str
    """The file's path within what was opened, with forward slashes."""
    layer: str | None = None
    """What was unwrapped to get these bytes, such as `gzip`; None for the file's own bytes."""
    fault: Fault | None = None
    """Set when the file has changed, or could not be read."""
    is_followed = False
    """Whether `size` will increase if a program appends to the file."""
    is_portable = False
    """Whether it pickles as a way to its bytes, which another process can follow."""
    is_seekable = False
    """Whether it is a stored file that is as cheap to read from the middle as from the start."""

    @property
    @abstractmethod
    def size(self) -> int:
        """For compressed data this reads it all once: prefer `available` or `measure`."""

    @abstractmethod
    def read(self, offset: int, length: int) -> bytes:
        """Short, or empty, at the end."""

    def read_into(self, offset: int, buffer: memoryview) -> int:
        """Fill `buffer` with what `read` would give, and return how many bytes that was."""
        data = self.read(offset, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def available(self, end: int) -> int:
        """`min(end, size)`, without looking further than `end`."""
        return min(end, self.size)

    @property
    def is_measured(self) -> bool:
        """Whether `size` is known without reading any further."""
        return True

    @property
    def likely_size(self) -> int:
        """`size`, or an estimate where learning it would mean decompressing everything."""
        return self.size

    def release(self) -> None:  # noqa: B027 (most sources hold no cache)
        """Drop all that can be read again, when many files are open and this one is done with."""

    def expect(self, start: int, end: int) -> None:  # noqa: B027 (most sources need no notice)
        """Notice that this range is about to be read straight through, and little after it."""

    def verify(self) -> Job[None]:
        """Check the bytes against any checksum kept outside them, and set `fault` if they fail."""
        yield from ()

    def may_name(self, other: Source) -> bool:
        """Whether a path written in this file may lead to `other`, which could be a link."""
        return True

    def measure(self) -> Job[int]:
        """`size`, as a job."""
        yield from ()
        return self.size

    def window(self, offset: int) -> tuple[bytes, int]:
        """A cheap buffer and its own offset, reaching `WINDOW_MARGIN` past `offset` or the end."""
        return self.read(offset, 4096), offset

    def place(self, start: int, end: int) -> Place:
        return Place(self.name, start, end)

    def chunks(self, start: int, end: int, size: int = 2**20) -> Iterator[bytes]:
        for offset in range(start, end, size):
            yield self.read(offset, min(size, end - offset))

    def end_of_zeros(self, start: int, limit: int) -> int:
        """Where the zero bytes from `start` on stop, or `limit` if that comes first."""
        size = 2**12
        while chunk := self.read(start, min(size, limit - start)):
            if chunk != bytes(len(chunk)):
                return start + len(chunk) - len(chunk.lstrip(b"\0"))
            start, size = start + len(chunk), min(4 * size, 2**20)
        return start


class BytesSource(Source):
    is_seekable = True

    def __init__(self, data: bytes, name: str = "", layer: str | None = None) -> None:
        self.name, self.layer, self._data = name, layer, data

    @property
    def size(self) -> int:
        return len(self._data)

    def read(self, offset: int, length: int) -> bytes:
        return self._data[offset : offset + length]

    def window(self, offset: int) -> tuple[bytes, int]:
        return self._data, 0


class Slice(Source):
    """Part of another source, addressed from zero. Its places are the parent's."""

    def __init__(self, parent: Source, start: int, end: int) -> None:
        self.name, self.layer = parent.name, parent.layer
        self.parent, self.start, self.end = parent, start, end

    @property
    def size(self) -> int:
        return self.end - self.start

    def read(self, offset: int, length: int) -> bytes:
        return self.parent.read(self.start + offset, max(0, min(length, self.size - offset)))

    def expect(self, start: int, end: int) -> None:
        self.parent.expect(self.start + start, self.start + end)

    def place(self, start: int, end: int) -> Place:
        return self.parent.place(self.start + start, self.start + end)


class Excerpt(Source):
    """Part of another source that stands on its own, with its own name and places."""

    def __init__(self, parent: Source, start: int, end: int, name: str, layer: str | None) -> None:
        self.name, self.layer, self._bytes = name, layer, Slice(parent, start, end)

    @property
    def size(self) -> int:
        return self._bytes.size

    def read(self, offset: int, length: int) -> bytes:
        return self._bytes.read(offset, length)

    def release(self) -> None:
        self._bytes.parent.release()


class CachedSource(Source):
    """A source whose every `fetch` is costly, so small reads go through a few cached blocks.

    Blocks are small, to skip large payloads unread, and double while reading runs straight on.
    """

    _SMALLEST_BLOCK = 2**14
    _LARGEST_BLOCK = 2**20
    _CACHE_BYTES = 2**23
    _small_file_bytes = 2**19
    """A file no larger than this is fetched whole once a second block of it is needed."""
    _CACHE_BLOCKS = 512

    def __init__(self, name: str, size: int | Callable[[], int]) -> None:
        """A function for `size` is called when that is first needed."""
        self.name, self._given_size = name, size
        self._blocks: dict[int, bytes] = {}  # by offset, most recently used last
        self._bases: list[int] = []  # in order; no block lies inside another
        self._latest: tuple[bytes, int] = (b"", 0)

    def __getstate__(self) -> dict[str, object]:
        """It pickles without its caches."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.release()
        return vars(twin)

    @abstractmethod
    def fetch(self, offset: int, length: int) -> bytes:
        """Read a range that lies within the file."""

    @property
    def size(self) -> int:
        return self._size

    @cached_property
    def _size(self) -> int:
        return self._given_size() if callable(self._given_size) else self._given_size

    def read(self, offset: int, length: int) -> bytes:
        length = min(length, self._size - offset)
        if length <= 0:
            return b""
        block = self._cached(offset, offset + length)
        if block is None and length > self._SMALLEST_BLOCK:
            if length > self._LARGEST_BLOCK // 8 or not self._runs_on(offset):
                return self.fetch(offset, length)
            block = self._load(offset, 2 * length)
        data, base = block or self._load(offset)
        return data[offset - base : offset - base + length]

    def window(self, offset: int) -> tuple[bytes, int]:
        return self._cached(offset, min(offset + WINDOW_MARGIN, self._size)) or self._load(offset)

    def release(self) -> None:
        self._blocks, self._bases, self._latest = {}, [], (b"", 0)

    def _cached(self, start: int, end: int) -> tuple[bytes, int] | None:
        data, base = self._latest
        if not base <= start <= end <= base + len(data):
            if not (index := bisect_right(self._bases, start)):
                return None
            base = self._bases[index - 1]
            if end > base + len(self._blocks[base]):
                return None
            data = self._blocks[base] = self._blocks.pop(base)
            self._latest = data, base
        return self._latest

    def _runs_on(self, offset: int) -> bool:
        data, base = self._latest
        return base <= offset <= base + len(data) + self._SMALLEST_BLOCK // 4

    def _load(self, offset: int, length: int = 0) -> tuple[bytes, int]:
        data, length = self._latest[0], length or self._SMALLEST_BLOCK
        if data and self._size <= self._small_file_bytes:
            offset, length = 0, self._size
        elif self._runs_on(offset):
            length = min(max(length, 2 * len(data)), self._LARGEST_BLOCK)
        if (length := min(length, self._size - offset)) <= 0:
            return b"", offset
        for base, data in reversed(self._fetch_blocks(offset, length)):
            self._keep(data, base)
        return self._latest

    def _fetch_blocks(self, offset: int, length: int) -> list[tuple[int, bytes]]:
        """This block, then any others that are worth having with it, each with its offset."""
        return [(offset, self.fetch(offset, length))]

    def _keep(self, data: bytes, base: int) -> None:
        blocks, bases = self._blocks, self._bases
        if self._cached(base, base + len(data)):
            return
        index = bisect_left(bases, base)
        while index < len(bases) and bases[index] + len(blocks[bases[index]]) <= base + len(data):
            del blocks[bases.pop(index)]
        bases.insert(index, base)
        blocks[base], self._latest = data, (data, base)
        while (
            len(blocks) > self._CACHE_BLOCKS or sum(map(len, blocks.values())) > self._CACHE_BYTES
        ):
            bases.remove(oldest := next(iter(blocks)))
            del blocks[oldest]
