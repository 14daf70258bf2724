"""Bytes with some ranges replaced, without copying the rest."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wirebook_explorer.core.source import BytesSource, Slice, Source


class Splice(NamedTuple):
    """`data` in place of `start..end`. With an empty range it inserts, and without data it cuts."""

    start: int
    end: int
    data: bytes = b""

    @property
    def growth(self) -> int:
        return len(self.data) - (self.end - self.start)


class SplicedSource(Source):
    """Another source after some splices, which must not overlap."""

    def __init__(self, original: Source, splices: Iterable[Splice]) -> None:
        self.name, self.layer = original.name, original.layer
        self.slices: list[Slice] = []
        """The ranges of other sources that it is made of, in order."""
        self._starts: list[int] = []
        self._size = position = 0
        for start, end, data in sorted(splices, key=lambda splice: splice[:2]):
            self._append(original, position, start)
            self._append(BytesSource(data), 0, len(data))
            position = end
        self._append(original, position, original.size)

    @property
    def size(self) -> int:
        return self._size

    def read(self, offset: int, length: int) -> bytes:
        pieces = self._between(offset, min(offset + length, self._size))
        return b"".join(piece.read(0, piece.size) for piece in pieces)

    def _between(self, start: int, end: int) -> Iterator[Slice]:
        while start < end:
            index = bisect_right(self._starts, start) - 1
            whole = self.slices[index]
            first = whole.start + start - self._starts[index]
            piece = Slice(whole.parent, first, min(whole.end, first + end - start))
            yield piece
            start += piece.size

    def _append(self, source: Source, start: int, end: int) -> None:
        """A spliced source is taken apart, so that reading does not slow with each edit."""
        if isinstance(source, SplicedSource):
            for piece in source._between(start, end):
                self._append(piece.parent, piece.start, piece.end)
        elif start < end:
            self.slices.append(Slice(source, start, end))
            self._starts.append(self._size)
            self._size += end - start
