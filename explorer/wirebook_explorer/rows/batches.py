"""The one loop that reads a stream's records, thousands at a time, and checks them on the way."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import ReadError
from wirebook_explorer.framing.records import BATCH_BYTES, Batch
from wirebook_explorer.identify.files import StreamFile
from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire.columns import Columns, read_columns
from wirebook_explorer.wire.validate import Validator

_RECORDS_PER_STEP = 64
_LARGEST_BATCH_BYTES = 2**23


class Rows(NamedTuple):
    """A batch of records, and their fields as columns."""

    batch: Batch
    columns: Columns
    left_out: list[int]
    """The records, counted within the batch, that are not in `columns`. Read those one by one."""
    progress: Progress
    """For whoever works on these rows to yield between steps."""


class _Waiting(NamedTuple):
    file: StreamFile
    validator: Validator
    batch: Batch


def read_rows(
    file: StreamFile, validator: Validator | None, first: int = 0
) -> Iterator[Rows | Progress]:
    """Every intact record from `first` on, in order. The stream's type must be known.

    Whatever the columns take is known to be sound, so the `validator` sees only what they leave
    out. If the file changes meanwhile, the rows end with what was there.
    """
    progress = Progress("Reading records")
    with suppress(ReadError):
        for batch in file.stream.batches(first):
            if isinstance(batch, Progress):
                progress = batch
                yield progress
                continue
            rows = yield from _checked_rows(file, validator, batch, progress)
            file.stream.batch_bytes = _next_size(rows)
            yield rows


def read_rows_together(files: Sequence[StreamFile]) -> Iterator[tuple[StreamFile, Rows] | Progress]:
    """Read and check small files, whose records share batches as long as none is left out.

    The file that comes with some rows is the one to read their left-out records from.
    """
    waiting: list[_Waiting] = []
    size = 0
    for done, file in enumerate(files):
        progress, validator = Progress("Reading files", done, len(files)), file.start_checking()
        with suppress(ReadError):
            for batch in file.stream.batches():
                if isinstance(batch, Batch):
                    waiting.append(_Waiting(file, validator, batch))
                    size += len(batch.data)
                if size >= BATCH_BYTES:
                    yield from _rows_together(waiting, progress)
                    waiting, size = [], 0
                yield progress
            yield from file.check_layers()
        file.source.release()
    if waiting:
        yield from _rows_together(waiting, progress)


def rows_of(batch: Batch, type: Message, progress: Progress) -> Job[Rows]:
    columns, left_out = yield from read_columns(
        batch.data, type, batch.starts, batch.ends, progress
    )
    return Rows(batch, columns, [0] if batch.oversized else left_out.tolist(), progress)


def _checked_rows(
    file: StreamFile, validator: Validator | None, batch: Batch, progress: Progress
) -> Job[Rows]:
    assert file.message, file.name
    yield progress
    rows = yield from rows_of(batch, file.message, progress)
    if file.widen_for(batch.first + record for record in rows.left_out):
        rows = yield from rows_of(batch, file.message, progress)
    if validator:
        yield from _check_left_out(file, rows, validator)
    yield progress
    return rows


def _next_size(rows: Rows) -> int:
    """Larger batches are quicker, and can be had where most bytes, such as images, are skipped."""
    size = int((rows.batch.ends - rows.batch.starts).sum()) + 1
    return min(BATCH_BYTES * size // (size - rows.columns.opaque_bytes), _LARGEST_BATCH_BYTES)


def _rows_together(
    waiting: list[_Waiting], progress: Progress
) -> Iterator[tuple[StreamFile, Rows] | Progress]:
    first = waiting[0].file
    assert first.message, first.name
    if all(file.message is first.message and not batch.oversized for file, _, batch in waiting):
        joined = _joined([each.batch for each in waiting])
        rows = yield from rows_of(joined, first.message, progress)
        if not rows.left_out:
            yield first, rows
            return
    for file, validator, batch in waiting:
        with suppress(ReadError):
            yield file, (yield from _checked_rows(file, validator, batch, progress))
        file.source.release()


def _joined(batches: list[Batch]) -> Batch:
    """It lies in no one file, so its `base` and `first` mean nothing."""
    sizes = np.array([len(batch.data) for batch in batches], np.intp)
    shifts = np.repeat(np.cumsum(sizes, dtype=np.intp) - sizes, [len(b.starts) for b in batches])
    data, starts, ends = map(
        np.concatenate, zip(*((b.data, b.starts, b.ends) for b in batches), strict=True)
    )
    return Batch(data, 0, 0, starts + shifts, ends + shifts)


def _check_left_out(file: StreamFile, rows: Rows, validator: Validator) -> Job[None]:
    for count, within in enumerate(rows.left_out, 1):
        index = rows.batch.first + within
        for _ in validator.check(
            file.message, *file.stream.payload(index), f"[{file.first_record + index}]"
        ):
            yield rows.progress
        if count % _RECORDS_PER_STEP == 0:
            yield rows.progress
