"""Going through every row of a set, for an answer that may depend on what is learnt on the way."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeAlias, TypeVar

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.identify.files import File
from wirebook_explorer.rows.expressions.evaluation import Mishaps
from wirebook_explorer.rows.expressions.names import Names
from wirebook_explorer.rows.expressions.syntax import Expression
from wirebook_explorer.rows.readers import Reader
from wirebook_explorer.rows.row_set import Layout, RowSet
from wirebook_explorer.rows.shards import ShardRunner
from wirebook_explorer.wire.validate import Validator

T = TypeVar("T")

Work: TypeAlias = Callable[[Layout, Mishaps, File, Validator | None], Job[T]]
"""What is done with one file's rows. It and its result must pickle."""

_BYTES_AT_ONCE = 2**26


@dataclass
class Part(Generic[T]):
    """One file's result, with all else that reading it has shown."""

    value: T
    reader: Reader
    mishaps: Mishaps


class Passes:
    """With a `runner`, files are checked as they are read. Without one, that is left to others."""

    def __init__(self, rows: RowSet, runner: ShardRunner | None) -> None:
        self.rows, self.runner = rows, runner
        self.mishaps = Mishaps()
        self._problems: list[Problem] = []

    @property
    def problems(self) -> list[Problem]:
        return [*self._problems, *self.mishaps.warnings()]

    def look_ahead(self) -> Job[None]:
        """Learn from the first rows, so that a second pass is seldom needed."""
        layout = self.rows.layout
        for item in layout.blocks(self.rows.files[0], None) if layout.reader.learns else ():
            if not isinstance(item, Progress):
                return
            yield item

    def settled(self, expressions: Sequence[Expression], run: Callable[[], Job[T]]) -> Job[T]:
        """What `run` gives, run again if the expressions' names proved to mean something else."""
        if self.rows.layout.reader.knows_every_name:
            self.check_names(expressions)
        while True:
            before, self.mishaps, self._problems = self._readings(expressions), Mishaps(), []
            result = yield from run()
            if self._readings(expressions) == before:
                return result

    def check_names(self, expressions: Sequence[Expression]) -> None:
        """Once every row has been seen. Raises ExpressionError for a name that none has."""
        for expression in expressions if self.rows.shape.members else ():
            Names(expression, self.rows.shape, is_complete=True)

    def keys_in(self, expressions: Sequence[Expression]) -> list[str]:
        """The row's own names that they use."""
        row = self.rows.shape
        uses = [Names(expression, row, is_complete=False) for expression in expressions]
        if any(names.uses_whole_row for names in uses):
            return list(row.members)
        return [key for names in uses for key in names.columns.values()]

    def each_file(self, work: Work[T], take: Callable[[File, T], None]) -> Job[None]:
        """`take` is given each file's result, in order."""
        files, task = self.rows.files, partial(_part_of, work, self.rows.layout)
        done, total = 0, sum(file.stored.size for file in files)
        for some in _rounds(files) if self.runner else ([file] for file in files):
            size = sum(file.stored.size for file in some)
            parts = yield from _share_of(self._parts(task, some), done, size, total)
            done += size
            for file, part in zip(some, parts, strict=True):
                if part:
                    self.rows.layout.reader.absorb(part.reader)
                    self.mishaps.absorb(part.mishaps)
                    take(file, part.value)

    def _parts(
        self, task: Callable[[File, Validator | None], Job[Part[T]]], files: Sequence[File]
    ) -> Job[list[Part[T] | None]]:
        if self.runner is None:
            part = yield from task(files[0], None)
            if len(self.rows.files) > 1:
                files[0].source.release()
            return [part]
        results = yield from self.runner(task, files)
        self._problems += [problem for result in results for problem in result.findings.problems]
        return [result.value for result in results]

    def _readings(self, expressions: Sequence[Expression]) -> list[object]:
        reader = self.rows.layout.reader
        return [reader.reading_of(key) for key in self.keys_in(expressions)]


def _part_of(
    work: Work[T], layout: Layout, file: File, validator: Validator | None
) -> Job[Part[T]]:
    mishaps = Mishaps()
    return Part((yield from work(layout, mishaps, file, validator)), layout.reader, mishaps)


def _share_of(job: Job[T], done: int, size: int, total: int) -> Job[T]:
    """The job, with its progress as that through `size` more bytes of `total`."""
    while True:
        try:
            progress = next(job)
        except StopIteration as stop:
            result: T = stop.value
            return result
        share = progress.done / progress.total if progress.total else 0
        yield Progress("Reading rows", done + int(size * share), total)


def _rounds(files: Sequence[File]) -> Iterator[list[File]]:
    """Enough files to keep every core busy, and no more: their results are all held at once."""
    some: list[File] = []
    size = 0
    for file in files:
        some.append(file)
        size += file.stored.size
        if file is files[-1] or (size >= _BYTES_AT_ONCE and len(some) >= 4 * (os.cpu_count() or 1)):
            yield some
            some, size = [], 0
