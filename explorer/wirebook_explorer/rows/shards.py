"""Reading files one by one, each to a value that merges with the others'.

Since a result depends on nothing but its file, the work can be done here or in other processes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeAlias, TypeVar

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import Problem, Problems, ReadError
from wirebook_explorer.identify.files import File, MessageFile, StreamFile, TableFile
from wirebook_explorer.wire.validate import Validator

T = TypeVar("T")

_RECORDS_PER_STEP = 128
_MANY_FILES = 16
_SMALL_FILE_BYTES = 2**17

Task: TypeAlias = Callable[[File, Validator], Job[T]]
"""Reads and checks every message of a file. It and its result must pickle."""


@dataclass(frozen=True)
class Findings:
    """What reading some files to their ends has shown."""

    records: int | None = None
    """Intact records; None unless one of the files is a stream."""
    problems: Sequence[Problem] = field(default_factory=tuple)

    @classmethod
    def merged(cls, parts: Iterable[Findings]) -> Findings:
        parts = list(parts)
        counts = [part.records for part in parts if part.records is not None]
        return cls(sum(counts) if counts else None, [p for part in parts for p in part.problems])

    def with_problems(self, problems: Iterable[Problem]) -> Findings:
        more = Problems()  # Past a point, it only counts those of one kind.
        more.extend(problems)
        return Findings(self.records, [*self.problems, *more])


@dataclass(frozen=True)
class ShardResult(Generic[T]):
    findings: Findings
    value: T | None
    """None if the file changed before the task could end."""


class ShardRunner(Protocol):
    """Gives what `read_shard` would for each file, in order."""

    def __call__(self, task: Task[T], files: Sequence[File]) -> Job[list[ShardResult[T]]]: ...


def run_here(task: Task[T], files: Sequence[File]) -> Job[list[ShardResult[T]]]:
    results = []
    for file in files:
        results.append((yield from read_shard(task, file)))
        if len(files) > 1:
            file.source.release()
    return results


def read_shard(task: Task[T], file: File) -> Job[ShardResult[T]]:
    value = None
    with suppress(ReadError):
        value = yield from task(file, file.start_checking())
        yield from file.check_layers()
    return ShardResult(Findings(file.record_count, file.problems), value)


def small_streams(files: Sequence[File]) -> list[StreamFile]:
    """The files, if they are streams so many and so small that they are best read together."""
    streams = [file for file in files if isinstance(file, StreamFile)]
    are_small = sum(file.stored.size for file in streams) <= _SMALL_FILE_BYTES * len(streams)
    return streams if are_small and _MANY_FILES < len(streams) == len(files) else []


def check_messages(file: File, validator: Validator) -> Job[None]:
    """The task for a file that nothing else needs to read."""
    if isinstance(file, MessageFile):
        yield from validator.check(file.message, 0, file.source.size)
    elif isinstance(file, TableFile):
        yield from file.table.index()
    elif isinstance(file, StreamFile) and file.message:
        from wirebook_explorer.rows.batches import read_rows

        yield from (step for step in read_rows(file, validator) if isinstance(step, Progress))
    elif isinstance(file, StreamFile):
        yield from _check_untyped_records(file, validator)


def _check_untyped_records(file: StreamFile, validator: Validator) -> Job[None]:
    """There are no columns without a type, and nothing to check but that fields are whole."""
    stream = file.stream
    yield from stream.index()
    for index in range(stream.count if file.holds_protobuf and not stream.has_checksums else 0):
        yield from validator.check(None, *stream.payload(index), f"[{index}]")
        if index % _RECORDS_PER_STEP == _RECORDS_PER_STEP - 1:
            yield Progress("Checking records", index, stream.count)
