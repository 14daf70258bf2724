"""The ways that elements of varying length are stored."""

from __future__ import annotations

from abc import abstractmethod
from array import array
from collections.abc import Sequence

from wirebook_explorer.core.jobs import Job, Progress, Shared, finish
from wirebook_explorer.core.source import Slice, Source
from wirebook_explorer.core.varint import VarintTooLongError, read_varint
from wirebook_explorer.tensors.elements import CHUNK_STRINGS, Elements, UnreadableError
from wirebook_explorer.wire.scan import Span, payload

_FEW_STRINGS = 256
"""A preview needs every string located first, so a tensor with more than this gets none."""


class Listed(Elements):
    """Strings that are each one occurrence of a repeated field."""

    def __init__(self, source: Source, spans: Sequence[Span]) -> None:
        self._source, self._spans = source, spans

    @property
    def count(self) -> int:
        return len(self._spans)

    def locate(self, index: int) -> Slice:
        return Slice(self._source, *payload(self._spans[index]))


class _Measured(Elements):
    """Strings whose lengths are varints in the same bytes. `gap` bytes hold each checksum."""

    def __init__(self, source: Source, count: int, gap: int = 0) -> None:
        self.source, self._expected, self._gap = source, count, gap
        self._indexing = Shared(self._index)

    @property
    def is_ready(self) -> bool:
        return self._indexing.done

    def prepare(self) -> Job[None]:
        return self._indexing.wait()

    def first(self, count: int) -> list[bytes] | None:
        if self._expected > _FEW_STRINGS:
            return None
        finish(self.prepare())
        return super().first(count)

    @abstractmethod
    def _index(self) -> Job[None]: ...

    def _length_at(self, offset: int) -> tuple[int, int]:
        """The varint length at an offset, and the offset after it. An impossible one is refused."""
        try:
            length, size = read_varint(self.source.read(offset, 10), 0)
        except (IndexError, VarintTooLongError):
            raise UnreadableError("the lengths of its elements are cut short") from None
        if length > self.source.size:
            raise UnreadableError(f"an element declares {length:,} of {self.source.size:,} bytes")
        return length, offset + size

    def _check_end(self, end: int) -> None:
        if end != self.source.size:
            raise UnreadableError(
                f"the lengths of its elements call for {end:,} bytes, not {self.source.size:,}"
            )


class LengthsFirst(_Measured):
    """Every length, then a gap, then every string."""

    def __init__(self, source: Source, count: int, gap: int = 0) -> None:
        super().__init__(source, count, gap)
        self._bounds = array("q", [0])
        self.text_start = 0

    @property
    def count(self) -> int:
        return len(self._bounds) - 1

    def locate(self, index: int) -> Slice:
        start, end = self._bounds[index : index + 2]
        return Slice(self.source, self.text_start + start, self.text_start + end)

    def _index(self) -> Job[None]:
        if self._expected > self.source.size:
            raise UnreadableError(f"{self.source.size:,} bytes cannot hold that many lengths")
        offset = 0
        for index in range(self._expected):
            if index % CHUNK_STRINGS == CHUNK_STRINGS - 1:
                yield Progress("Measuring strings", index, self._expected)
            length, offset = self._length_at(offset)
            self._bounds.append(self._bounds[-1] + length)
        self.text_start = offset + self._gap
        self._check_end(self.text_start + self._bounds[-1])


class Interleaved(_Measured):
    """For each element: its length, its bytes, and a gap."""

    def __init__(self, source: Source, count: int, gap: int = 0) -> None:
        super().__init__(source, count, gap)
        self._starts, self._ends = array("q"), array("q")

    @property
    def count(self) -> int:
        return len(self._starts)

    def locate(self, index: int) -> Slice:
        return Slice(self.source, self._starts[index], self._ends[index])

    def _index(self) -> Job[None]:
        offset = 0
        for index in range(self._expected):
            if index % CHUNK_STRINGS == CHUNK_STRINGS - 1:
                yield Progress("Measuring elements", index, self._expected)
            length, start = self._length_at(offset)
            self._starts.append(start)
            self._ends.append(start + length)
            offset = start + length + self._gap
        self._check_end(offset)
