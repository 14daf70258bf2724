"""Finding where rows lie, a batch at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np

from wirebook_explorer.core.jobs import Progress, finish
from wirebook_explorer.core.problems import ReadError
from wirebook_explorer.core.source import Source
from wirebook_explorer.framing.records import BATCH_BYTES, Batch, padded
from wirebook_explorer.identify.files import File, Located, StreamFile
from wirebook_explorer.rows.batches import Rows, read_rows, rows_of
from wirebook_explorer.rows.nesting import Step, messages_at
from wirebook_explorer.rows.shards import check_messages
from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.columns import Columns
from wirebook_explorer.wire.columns.numbers import Array
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.validate import Validator

_GATHERED_ROWS = 2048
_SLOW_ROWS = 128
"""The most rows in one step that have to be read one by one."""


@dataclass(eq=False)
class Ranges:
    """Neighbouring rows of one file."""

    file: File
    source: Source
    type: Message | None
    records: Array
    """The number, in the file, of the record that each row is or lies in."""
    starts: Array
    ends: Array
    """Counted from `base`."""
    base: int
    data: Array | None
    """The source's bytes from `base`, padded. None for one row that is too large to hold."""
    rows: Rows | None = None
    """The same as columns, if they have been read already."""

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def columns(self) -> tuple[Columns, list[int]]:
        """The rows as columns, and the indexes of those that have to be read one by one."""
        assert self.type
        if self.rows:
            return self.rows.columns, self.rows.left_out
        if self.data is None:
            nothing = self.starts[:0]
            batch, left_out = Batch(padded(b""), 0, 0, nothing, nothing), list(range(len(self)))
        else:
            batch, left_out = Batch(self.data, self.base, 0, self.starts, self.ends), []
        rows = finish(rows_of(batch, self.type, Progress("Reading rows")))
        return rows.columns, left_out or rows.left_out

    def take(self, rows: Array) -> Ranges:
        """Only the rows with these indexes, which are in order."""
        if len(rows) == len(self):
            return self
        starts, ends = self.starts[rows], self.ends[rows]
        return replace(self, records=self.records[rows], starts=starts, ends=ends, rows=None)

    def range_of(self, row: int) -> tuple[int, int]:
        return self.base + int(self.starts[row]), self.base + int(self.ends[row])

    def node(self, row: int) -> Node:
        assert self.type
        return Node.over(self.source, self.type, *self.range_of(row))

    def payloads(self) -> Iterator[bytes | memoryview]:
        for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True):
            if self.data is None:
                yield self.source.read(self.base + start, end - start)
            else:
                yield self.data.data[start:end]


def ranges_in(
    file: File, steps: Sequence[Step], choices: Choices, validator: Validator | None
) -> Iterator[Ranges | Progress]:
    """Every row that survives, in order. With a `validator`, the whole file is checked too."""
    progress = Progress("Reading rows")
    with suppress(ReadError):  # The file has changed, which is now among its problems.
        for item in located_ranges(file, steps, choices, validator):
            if isinstance(item, Progress):
                yield (progress := item)
                continue
            slow = len(item.columns[1]) if item.type else len(item)
            size = max(1, len(item) * _SLOW_ROWS // max(slow, _SLOW_ROWS))
            for first in range(0, len(item), size):
                yield item.take(np.arange(first, min(first + size, len(item))))
                yield progress


def kept_ranges(
    file: File, steps: Sequence[Step], choices: Choices, kept: Callable[[int], Array | None]
) -> Iterator[Ranges | Progress]:
    """Some of the rows. Given how many come next, `kept` says which of them, or None to stop."""
    is_framed = isinstance(file, StreamFile) and file.message and not steps
    with suppress(ReadError):
        for item in _records(file) if is_framed else located_ranges(file, steps, choices, None):
            if isinstance(item, Progress):
                yield item
            elif (rows := kept(len(item))) is None:
                return
            elif len(rows):
                yield item.take(rows)


def _records(file: File) -> Iterator[Ranges | Progress]:
    """A stream's records, unparsed."""
    assert isinstance(file, StreamFile)
    for batch in file.stream.batches():
        if isinstance(batch, Progress):
            yield batch
        elif batch.oversized:
            yield _ranges_of(file, [(batch.first, file.locate(batch.first))])
        else:
            records = np.arange(batch.first, batch.first + len(batch.starts), dtype=np.int64)
            where = (records, batch.starts, batch.ends, batch.base, batch.data)
            yield Ranges(file, file.source, file.message, *where)


def located_ranges(
    file: File, steps: Sequence[Step], choices: Choices, validator: Validator | None
) -> Iterator[Ranges | Progress]:
    """The same rows, in as few steps as can be."""
    if isinstance(file, StreamFile) and file.message:
        for rows in read_rows(file, validator):
            if isinstance(rows, Progress):
                yield rows
            elif ranges := _from_columns(file, rows, steps):
                yield ranges
            else:
                first = rows.batch.first
                records = (
                    (n, file.locate(n)) for n in range(first, first + len(rows.batch.starts))
                )
                yield from _gathered(file, _within(records, steps, choices))
        return
    yield from _gathered(file, rows_in(file, steps, choices))
    if validator:
        yield from check_messages(file, validator)


def rows_in(
    file: File, steps: Sequence[Step], choices: Choices
) -> Iterator[tuple[int, Located] | Progress]:
    """Each row with its record's number. A checkpoint's header is no row."""
    numbers = count()
    for message in file.messages():
        if isinstance(message, Progress):
            yield message
        elif message.type is file.message:
            yield from _within([(next(numbers), message)], steps, choices)


def _within(
    records: Iterable[tuple[int, Located]], steps: Sequence[Step], choices: Choices
) -> Iterator[tuple[int, Located]]:
    for number, record in records:
        for row in messages_at(record, steps, choices) if steps else [record]:
            yield number, row


def _from_columns(file: StreamFile, rows: Rows, steps: Sequence[Step]) -> Ranges | None:
    """None unless the columns show where all the rows of this batch are."""
    batch, columns = rows.batch, rows.columns
    if batch.oversized or (steps and rows.left_out):
        return None
    records = np.arange(len(batch.starts), dtype=np.int64)
    starts, ends = batch.starts, batch.ends
    for step in steps:
        field = columns.type.by_number.get(step.number)
        if not field or not field.message or not step.type:
            return None
        column = columns[field.key]
        columns, starts, ends = column.messages, column.body, column.end
        records = columns.record.astype(np.int64)
    where = (records + batch.first, starts, ends, batch.base, batch.data)
    return Ranges(file, file.source, columns.type, *where, None if steps else rows)


def _gathered(
    file: File, rows: Iterable[tuple[int, Located] | Progress]
) -> Iterator[Ranges | Progress]:
    waiting: list[tuple[int, Located]] = []
    for item in rows:
        if isinstance(item, Progress):
            yield item
            continue
        if waiting and not _joins(waiting, item[1]):
            yield _ranges_of(file, waiting)
            yield Progress("Reading rows", item[1].start, item[1].source.likely_size)
            waiting = []
        waiting.append(item)
    if waiting:
        yield _ranges_of(file, waiting)


def _joins(waiting: Sequence[tuple[int, Located]], row: Located) -> bool:
    first, last = waiting[0][1], waiting[-1][1]
    is_near = last.end <= row.start and row.end - first.start <= BATCH_BYTES
    return row.source is first.source and is_near and len(waiting) < _GATHERED_ROWS


def _ranges_of(file: File, rows: Sequence[tuple[int, Located]]) -> Ranges:
    first = rows[0][1]
    size = rows[-1][1].end - first.start
    data = padded(first.source.read(first.start, size)) if size <= BATCH_BYTES else None
    offsets = [(row.start - first.start, row.end - first.start) for _, row in rows]
    starts, ends = np.array(offsets, np.int64 if data is None else np.intp).T.copy()
    records = np.array([number for number, _ in rows], np.int64)
    return Ranges(file, first.source, first.type, records, starts, ends, first.start, data)
