"""Bytes with some ranges replaced, without copying the rest."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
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
        self._starts: list[int] = []
        self._pieces: list[tuple[Source, int]] = []
        """For each of `_starts`, the source that the bytes from there on come from, and where."""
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
        parts, end = [], min(offset + length, self._size)
        while offset < end:
            index = bisect_right(self._starts, offset) - 1
            stop = min([end, *self._starts[index + 1 : index + 2]])
            source, base = self._pieces[index]
            parts.append(source.read(base + offset - self._starts[index], stop - offset))
            offset = stop
        return b"".join(parts)

    def slices(self) -> list[Slice]:
        """The ranges of other sources that it is made of, in order."""
        ends = [*self._starts[1:], self._size]
        return [
            Slice(source, base, base + end - start)
            for (source, base), start, end in zip(self._pieces, self._starts, ends, strict=False)
        ]

    def _append(self, source: Source, start: int, end: int) -> None:
        """A spliced source is taken apart, so that reading does not slow with each edit."""
        while start < end:
            piece, stop = (source, start), end
            if isinstance(source, SplicedSource):
                index = bisect_right(source._starts, start) - 1
                inner, base = source._pieces[index]
                piece = inner, base + start - source._starts[index]
                stop = min([end, *source._starts[index + 1 : index + 2]])
            self._starts.append(self._size)
            self._pieces.append(piece)
            self._size, start = self._size + stop - start, stop
