"""Dividing files into partitions, having workers read ahead, and joining what they report.

Where a file is divided depends only on the file, and a report is used only if it is what reading
on from the partition before would give. So no result depends on the workers, or on having any.
"""

from __future__ import annotations

import pickle
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

from wirebook.api.workers.assignments import Assignment, ReadAs, Report
from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_GAPS
from wirebook_explorer.framing.extents import Extent, Headway
from wirebook_explorer.identify.files import File, MessageFile, StreamFile
from wirebook_explorer.rows.shards import Order, Partition, Plan, ShardRunner
from wirebook_explorer.schema.model import Schema
from wirebook_explorer.wire.validate import Validator

T = TypeVar("T")

PARTITION_BYTES = 2**25
ROW_PARTITION_BYTES = 2**23
"""For a query, whose answers wait in memory for their turn."""


class Team(Protocol):
    """Workers that are ready for one pass."""

    @property
    def size(self) -> int:
        """How many assignments they can carry out at once."""

    def submit(self, assignment: bytes) -> Any:
        """Gives a future."""

    def report(self, future: Any, progress: Progress) -> Job[Report | None]:
        """Waits for it. None leaves the partition to be read here."""


class Workers(Protocol):
    def team(self, schema: Schema, sizes: Sequence[int]) -> AbstractContextManager[Team | None]:
        """For partitions of these sizes; None if those are better read here."""


class _Slot(NamedTuple):
    """A partition that is planned. Its order has an extent if its true start is known."""

    order: Order[Any]
    extent: Extent
    span: tuple[int, int, int]
    is_for_workers: bool


@dataclass
class DividingRunner(ShardRunner):
    schema: Schema
    options: tuple[str | None, str | Sequence[str] | None]
    """The user's `--as` and `--layers`."""
    workers: Workers | None = None

    def partitions(
        self, orders: Sequence[Order[T]], plan: Plan
    ) -> Generator[Partition[T] | Progress, None, None]:
        slots = _slots(orders, ROW_PARTITION_BYTES if plan.keeps_rows else PARTITION_BYTES)
        sizes = [slot.span[1] for slot in slots if slot.is_for_workers]
        with self.workers.team(self.schema, sizes) if self.workers else nullcontext() as team:
            planned = self._counted(slots, team, plan) if team and plan.needs_numbers else slots
            yield from self._in_turn(planned, team, plan)

    def _counted(
        self, slots: Sequence[_Slot], team: Team, plan: Plan
    ) -> Iterator[_Slot | Progress]:
        """The same, each with its true start and first record, from a pass that runs just ahead."""
        counting = [
            slot._replace(
                order=slot.order._replace(task=_index),
                is_for_workers=slot.is_for_workers and not slot.extent.is_whole,
            )
            for slot in slots
        ]
        planned = iter(slots)
        for part in self._in_turn(counting, team, plan._replace(checks=False)):
            if isinstance(part, Progress):
                yield part
                continue
            slot = next(each for each in planned if each.span == part.span)
            if not slot.extent.is_whole:
                yield from part.result()
            assert part.order.extent
            order = slot.order._replace(extent=part.order.extent)
            yield slot._replace(order=order, extent=part.order.extent)

    def _in_turn(
        self, slots: Iterable[_Slot | Progress], team: Team | None, plan: Plan
    ) -> Generator[Partition[Any] | Progress, None, None]:
        joiner: _Joiner | None = None
        for item in self._submitted(slots, team, plan):
            if isinstance(item, Progress):
                yield item
                continue
            slot, future = item
            if joiner is None or joiner.file is not slot.order.file:
                if joiner:
                    joiner.file.source.release()
                joiner = _Joiner(self.schema, slot.order.file, plan)
            if extent := joiner.extent_of(slot):
                progress = Progress(plan.label or "Reading records", slot.span[0], slot.span[2])
                report = (yield from team.report(future, progress)) if team and future else None
                yield from joiner.join(slot, extent, report)

    def _submitted(
        self, slots: Iterable[_Slot | Progress], team: Team | None, plan: Plan
    ) -> Iterator[tuple[_Slot, Any] | Progress]:
        """Each slot with its future. So few are ahead of their turn that memory is bounded."""
        waiting: deque[tuple[_Slot, Any]] = deque()
        has_begun = not plan.may_stop
        for slot in slots:
            if isinstance(slot, Progress):
                yield slot
                continue
            future = None
            if team and has_begun and slot.is_for_workers:
                future = team.submit(self._assignment(slot, plan))
            waiting.append((slot, future))
            while len(waiting) > (2 * team.size if team and has_begun else 0):
                yield waiting.popleft()
            has_begun = True
        while waiting:
            yield waiting.popleft()

    def _assignment(self, slot: _Slot, plan: Plan) -> bytes:
        file, task, known = slot.order
        must_search = known is None and slot.extent.start > 0
        where = (file.stored, ReadAs.of(file), self.options, slot.extent, must_search)
        return pickle.dumps(Assignment(*where, task, plan.checks))


class _Joiner:
    """Follows one file through a pass, and gives it the findings of each partition."""

    def __init__(self, schema: Schema, file: File, plan: Plan) -> None:
        self.file, self._schema, self._plan, self._headway = file, schema, plan, Headway()
        self._validator = file.start_checking() if plan.checks else None

    def extent_of(self, slot: _Slot) -> Extent | None:
        """From where the last partition ended. None if that leaves nothing of this one."""
        if slot.order.extent or slot.extent.is_whole:
            return slot.extent
        fault, stop = self.file.stored.fault, slot.extent.stop
        is_over = self._headway.gaps >= MAX_GAPS or (fault and fault.severity == "error")
        if is_over or self._headway.position >= (stop or self.file.stored.size):
            return None
        return self._headway.next_extent(stop)

    def join(
        self, slot: _Slot, extent: Extent, report: Report | None
    ) -> Iterator[Partition[Any] | Progress]:
        file = self.file
        part = file.within(extent) if isinstance(file, StreamFile) else file
        order = slot.order._replace(extent=extent)
        partition = Partition(order, self._plan, part, self._validator, slot.span)
        if report and self._fits(report, extent):
            partition.offer = report.value
            partition.has_offer = True
        try:
            yield partition
        finally:  # A pass that stops early has still found what it has.
            if isinstance(part, StreamFile) and not partition.is_taken:
                self._advance(part.stream.headway, has_widened=part.message is not file.message)
        if report and partition.is_taken:
            yield from self._adopt(report, partition)
        yield from partition.check_layers()

    def _fits(self, report: Report, extent: Extent) -> bool:
        """Whether it meets the partition before, and nothing there would have made it differ."""
        gaps = extent.gaps_before + (report.headway.gaps if report.headway else 0)
        is_read_alike = report.assumed == ReadAs.of(self.file)
        return report.start == extent.start and is_read_alike and gaps < MAX_GAPS

    def _advance(self, headway: Headway, *, has_widened: bool) -> None:
        assert isinstance(self.file, StreamFile)
        self._headway = self._headway.followed_by(headway)
        if self._validator:
            self.file.read_in_parts = self._headway
        if has_widened:
            self.file.widen()

    def _adopt(self, report: Report, partition: Partition[Any]) -> Job[None]:
        if report.headway:
            self._advance(report.headway, has_widened=report.has_widened)
        if not self._validator:
            return
        if partition.order.extent and partition.order.extent.is_whole:
            self.file.content_problems = report.problems
            return
        for name, start, end, number in report.suspects:
            message = self._schema.messages.get(name or "")
            path = f"[{partition.file.first_record + number}]"
            yield from partition.run(self._validator.check(message, start, end, path))
        self._validator.problems.absorb(report.problems)


def _slots(orders: Sequence[Order[Any]], most_bytes: int) -> list[_Slot]:
    planned = [
        (order, extent, (extent.stop or order.file.stored.size) - extent.start)
        for order in orders
        for extent in ([order.extent] if order.extent else _extents(order.file, most_bytes))
    ]
    slots, before, total = [], 0, sum(size for _, _, size in planned)
    for order, extent, size in planned:
        file = order.file
        can_be_sent = file.stored.is_portable and isinstance(file, StreamFile | MessageFile)
        slots.append(_Slot(order, extent, (before, size, total), can_be_sent))
        before += size
    return slots


def _extents(file: File, most_bytes: int) -> list[Extent]:
    """Of about equal size. Each starts anywhere, and seldom at a record."""
    is_bare = len(file.unwrapped) == 1 and file.source is file.stored and file.stored.is_seekable
    if not (is_bare and isinstance(file, StreamFile) and file.stream.can_be_divided):
        return [Extent()]
    count = max(1, -(-file.stored.size // most_bytes))
    cuts = [file.stored.size * index // count for index in range(count)]
    return [Extent(start, stop) for start, stop in zip(cuts, [*cuts[1:], None], strict=True)]


def _index(file: File, validator: Validator | None) -> Job[None]:
    assert isinstance(file, StreamFile)
    return file.stream.index()
