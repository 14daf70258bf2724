"""The one loop that reads a stream's records, thousands at a time, and checks them on the way."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import ReadError
from wirebook_explorer.framing.records import Batch
from wirebook_explorer.identify.files import StreamFile
from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire.columns import Columns, read_columns
from wirebook_explorer.wire.validate import Validator

_RECORDS_PER_STEP = 64


class Rows(NamedTuple):
    """A batch of records, and their fields as columns."""

    batch: Batch
    columns: Columns
    left_out: list[int]
    """The records, counted within the batch, that are not in `columns`. Read those one by one."""
    progress: Progress
    """For whoever works on these rows to yield between steps."""


def read_rows(file: StreamFile, validator: Validator | None) -> Iterator[Rows | Progress]:
    """Every intact record, in order. The stream's type must be known.

    Whatever the columns take is known to be sound, so the `validator` sees only what they leave
    out. If the file changes meanwhile, the rows end with what was there.
    """
    assert file.message, file.name
    progress = Progress("Reading records")
    with suppress(ReadError):
        for batch in file.stream.batches():
            if isinstance(batch, Progress):
                progress = batch
                yield progress
                continue
            yield progress
            rows = yield from rows_of(batch, file.message, progress)
            if file.widen_for(batch.first + record for record in rows.left_out):
                rows = yield from rows_of(batch, file.message, progress)
            if validator:
                yield from _check_left_out(file, rows, validator)
            yield progress
            yield rows


def rows_of(batch: Batch, type: Message, progress: Progress) -> Job[Rows]:
    columns, left_out = yield from read_columns(
        batch.data, type, batch.starts, batch.ends, progress
    )
    return Rows(batch, columns, [0] if batch.oversized else left_out.tolist(), progress)


def _check_left_out(file: StreamFile, rows: Rows, validator: Validator) -> Job[None]:
    for count, within in enumerate(rows.left_out, 1):
        index = rows.batch.first + within
        for _ in validator.check(file.message, *file.stream.payload(index), f"[{index}]"):
            yield rows.progress
        if count % _RECORDS_PER_STEP == 0:
            yield rows.progress
