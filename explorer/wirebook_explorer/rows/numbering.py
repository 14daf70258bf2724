"""Files read as one data set, with their records numbered straight through."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.source import Place
from wirebook_explorer.identify.files import File, StreamFile
from wirebook_explorer.wire.node import Node


class Shards:
    """A shard's records join the numbering once those before are all indexed, so none moves."""

    def __init__(self, files: Sequence[File]) -> None:
        self.files = files
        self._firsts = [0]

    @property
    def count(self) -> int:
        firsts = self._firsts
        while len(firsts) < len(self.files) and _is_indexed(self.files[len(firsts) - 1]):
            firsts.append(firsts[-1] + record_count(self.files[len(firsts) - 1]))
        return firsts[-1] + record_count(self.files[len(firsts) - 1])

    @property
    def is_complete(self) -> bool:
        return all(map(_is_indexed, self.files))

    def head(self, count: int) -> int:
        """Index up to `count` records quickly, and say how many of those there are."""
        for file in self.files:
            if isinstance(file, StreamFile):
                file.stream.head(count - self.count)
            if self.count >= count or not _is_indexed(file):
                break
        return min(count, self.count)

    def index(self) -> Job[None]:
        for file in self.files:
            if isinstance(file, StreamFile):
                yield from file.stream.index()

    def widen(self) -> None:
        """Read every shard as SequenceExamples, now that one has been found to hold some."""
        for file in self.files:
            if isinstance(file, StreamFile):
                file.widen()

    def locate(self, record: int) -> tuple[File, int]:
        """A record's shard, and its number there."""
        if not 0 <= record < self.count:
            raise IndexError(f"there is no record {record}")
        shard = bisect_right(self._firsts, record) - 1
        return self.files[shard], record - self._firsts[shard]

    def node(self, record: int) -> Node:
        file, index = self.locate(record)
        return file.record(index) if isinstance(file, StreamFile) else file.root

    def place(self, record: int) -> Place:
        file, index = self.locate(record)
        return file.stream.place(index) if isinstance(file, StreamFile) else file.root.place


def record_count(file: File) -> int:
    """A file that is one message is one record."""
    return file.stream.count if isinstance(file, StreamFile) else 1


def _is_indexed(file: File) -> bool:
    return not isinstance(file, StreamFile) or file.stream.complete
