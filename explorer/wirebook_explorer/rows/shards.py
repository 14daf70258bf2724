"""Reading files part by part, each part to a value that merges with the others'.

The parts come in order. Here each is a whole file; the command line has a runner that divides
large files, and has other processes read ahead.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import Problem, Problems, ReadError
from wirebook_explorer.framing.extents import Extent
from wirebook_explorer.identify.files import File, MessageFile, StreamFile, TableFile
from wirebook_explorer.wire.validate import Validator

T = TypeVar("T")
R = TypeVar("R")

_RECORDS_PER_STEP = 128
_MANY_FILES = 16
_SMALL_FILE_BYTES = 2**17

Task: TypeAlias = Callable[[File, Validator | None], Job[T]]
"""Reads a file or part of one, checking it if given a validator. It and its result must pickle."""


@dataclass(frozen=True)
class Findings:
    """What reading some files to their ends has shown."""

    records: int | None = None
    """Intact records; None unless one of the files is a stream."""
    problems: Sequence[Problem] = field(default_factory=tuple)

    @classmethod
    def of(cls, files: Iterable[File]) -> Findings:
        return cls.merged(cls(file.record_count, file.problems) for file in files)

    @classmethod
    def merged(cls, parts: Iterable[Findings]) -> Findings:
        parts = list(parts)
        counts = [part.records for part in parts if part.records is not None]
        return cls(sum(counts) if counts else None, [p for part in parts for p in part.problems])

    def with_problems(self, problems: Iterable[Problem]) -> Findings:
        more = Problems()  # Past a point, it only counts those of one kind.
        more.extend(problems)
        return Findings(self.records, [*self.problems, *more])


class Order(NamedTuple, Generic[T]):
    """Something to read. Another process would be sent the task as it is at that moment."""

    file: File
    task: Task[T | None]
    extent: Extent | None = None
    """That of a partition in an earlier pass. By default the whole file is read."""


class Plan(NamedTuple):
    """What a runner must know of a pass."""

    checks: bool = True
    """Whether the files are validated on the way."""
    keeps_rows: bool = False
    """Whether a result may be as large as its input, so that parts should be small."""
    needs_numbers: bool = False
    """Whether a result depends on how many records come before its part."""
    may_stop: bool = False
    """Whether the first part may well be the only one that is wanted."""
    label: str = ""
    """What its progress is called, if not what each step calls it."""


@dataclass(eq=False)
class Partition(Generic[T]):
    """A file, or an extent of one, whose turn has come. Take its `offer`, or else read it."""

    order: Order[T]
    plan: Plan
    file: File
    """As far as its stream goes, this holds only the partition."""
    validator: Validator | None
    span: tuple[int, int, int]
    """The bytes of the pass that come before it, its own, and all of them."""
    offer: T | None = None
    """What the task gave in another process, if it `has_offer`."""
    has_offer: bool = False
    is_taken: bool = False

    def take(self, offer: R) -> R:
        """Say that the offer is used, in place of reading here."""
        self.is_taken = True
        return offer

    def result(self) -> Job[T | None]:
        """The offer, or else what the task gives here. None if the file has changed."""
        if self.has_offer:
            return self.take(self.offer)
        return (yield from self.run(self.order.task(self.file, self.validator)))

    def run(self, job: Job[R]) -> Job[R | None]:
        """A job that reads it, with its progress as that of the pass."""
        with suppress(ReadError):
            while True:
                try:
                    step = next(job)
                except StopIteration as stop:
                    result: R = stop.value
                    return result
                yield self.progress(step)
        return None

    def progress(self, step: Progress) -> Progress:
        before, size, total = self.span
        share = step.done / step.total if step.total else 0
        step = step._replace(label=self.plan.label or step.label)
        return step if size == total else Progress(step.label, before + int(size * share), total)

    def check_layers(self) -> Job[None]:
        if self.validator and not self.is_taken:
            yield from self.run(self.file.check_layers())


class ShardRunner:
    """This one reads whole files, in this process."""

    def each(
        self, task: Task[T], files: Sequence[File], take: Callable[[T], None] | None = None
    ) -> Job[Findings]:
        """Read and check the files. `take` is given each part's result, in order."""
        for part in self.partitions([Order(file, task) for file in files], Plan()):
            if isinstance(part, Progress):
                yield part
            elif (result := (yield from part.result())) is not None and take:
                take(result)
        return Findings.of(files)

    def partitions(
        self, orders: Sequence[Order[T]], plan: Plan
    ) -> Generator[Partition[T] | Progress, None, None]:
        """Each is to be dealt with before the next is asked for. Its file then has its problems."""
        before, total = 0, sum(order.file.stored.size for order in orders)
        for order in orders:
            file, size = order.file, order.file.stored.size
            validator = file.start_checking() if plan.checks else None
            yield (partition := Partition(order, plan, file, validator, (before, size, total)))
            yield from partition.check_layers()
            before += size
            if len(orders) > 1:
                file.source.release()


run_here = ShardRunner()


def small_streams(files: Sequence[File]) -> list[StreamFile]:
    """The files, if they are streams so many and so small that they are best read together."""
    streams = [file for file in files if isinstance(file, StreamFile)]
    are_small = sum(file.stored.size for file in streams) <= _SMALL_FILE_BYTES * len(streams)
    return streams if are_small and _MANY_FILES < len(streams) == len(files) else []


def check_messages(file: File, validator: Validator | None) -> Job[None]:
    """The task for a file that nothing else needs to read."""
    assert validator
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
