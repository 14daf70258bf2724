"""Rows by number, for a table that shows a few at a time."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_right
from typing import NamedTuple

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.source import Place, Source
from wirebook_explorer.identify.files import File, Located, StreamFile
from wirebook_explorer.rows.numbering import Shards
from wirebook_explorer.rows.row_set import RowSet


class Found(NamedTuple):
    file: File
    record: int
    """The number, in that file, of the record that the row is or lies in."""
    row: Located
    place: Place


class RowIndex(ABC):
    """Rows are numbered straight through the files."""

    @property
    @abstractmethod
    def count(self) -> int:
        """So far."""

    @property
    @abstractmethod
    def is_complete(self) -> bool: ...

    @abstractmethod
    def head(self, count: int) -> int:
        """Find up to `count` rows quickly, and say how many of those there are."""

    @abstractmethod
    def find(self, index: int) -> Found: ...


class RecordIndex(RowIndex):
    """It grows as the files are read."""

    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    @property
    def count(self) -> int:
        return self._shards.count

    @property
    def is_complete(self) -> bool:
        return self._shards.is_complete

    def head(self, count: int) -> int:
        return self._shards.head(count)

    def find(self, index: int) -> Found:
        file, record = self._shards.locate(index)
        if isinstance(file, StreamFile):
            return Found(file, record, file.locate(record), file.stream.place(record))
        whole = Located("", file.source, file.message, 0, file.source.size)
        return Found(file, record, whole, self._shards.place(index))


class InnerIndex(RowIndex):
    """Of rows inside messages. It is empty until `fill` has run."""

    def __init__(self, rows: RowSet) -> None:
        self._rows = rows
        self._records, self._starts, self._ends = array("q"), array("q"), array("q")
        self._firsts: list[int] = []
        self._sources: list[tuple[File, Source]] = []
        """For each run of rows that starts at one of `_firsts`."""

    def fill(self) -> Job[None]:
        from wirebook_explorer.rows.blocks.ranges import located_ranges

        layout = self._rows.layout
        for file in self._rows.files:
            for ranges in located_ranges(file, layout.steps, layout.choices, None):
                if isinstance(ranges, Progress):
                    yield ranges
                    continue
                self._firsts.append(self.count)
                self._sources.append((file, ranges.source))
                self._records.frombytes(ranges.records.tobytes())
                self._starts.frombytes((ranges.starts.astype("q") + ranges.base).tobytes())
                self._ends.frombytes((ranges.ends.astype("q") + ranges.base).tobytes())

    @property
    def count(self) -> int:
        return len(self._records)

    @property
    def is_complete(self) -> bool:
        return True

    def head(self, count: int) -> int:
        return min(count, self.count)

    def find(self, index: int) -> Found:
        file, source = self._sources[bisect_right(self._firsts, index) - 1]
        start, end = self._starts[index], self._ends[index]
        row = Located("", source, self._rows.layout.type_in(file), start, end)
        return Found(file, self._records[index], row, source.place(start, end))
