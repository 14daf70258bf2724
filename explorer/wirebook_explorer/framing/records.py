"""What every framing of records has in common: an index that grows as the file is read."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_GAPS
from wirebook_explorer.core.problems import Problem, Problems, ReadError, Severity
from wirebook_explorer.core.source import Place, Source
from wirebook_explorer.core.wording import byte_size, counted
from wirebook_explorer.framing.base import Content
from wirebook_explorer.framing.extents import Extent, Headway
from wirebook_explorer.framing.frame_index import FrameIndex
from wirebook_explorer.framing.parts import Part

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

BATCH_BYTES = 2**21
BATCH_PADDING = 32
MAX_BATCHED_RECORD_BYTES = 2**26
"""A larger record is never held in memory whole."""

_BATCH_RECORDS = 2**16
_SMALL_FILE = 2**17
_HEAD_BYTES = 2**21
_HEAD_STEPS = 4096


class Batch(NamedTuple):
    """Consecutive intact records. Reading 16 bytes past any of `ends` is safe."""

    data: NDArray[np.uint8]
    """Only the records are as in the source: checking may have changed the framing between them."""
    base: int
    """The offset of `data` in the source."""
    first: int
    """The index of the first record."""
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    oversized: bool = False
    """Its one record is too large to hold, and is given as empty: read that from the source."""


class Gap(NamedTuple):
    """Bytes between records: damage, unless `damaged` says otherwise."""

    start: int
    end: int
    records_before: int
    name: str
    damaged: bool


class RecordStream(ABC):
    """Records are numbered from 0, and only intact ones count."""

    has_checksums: ClassVar[bool] = False
    can_be_divided: ClassVar[bool] = False
    """Whether reading from the start of any record gives what reading up to it and on would."""
    _TRAILER_BYTES: ClassVar[int] = 0

    def __init__(self, source: Source, content: Content | None = None) -> None:
        self.source, self._content = source, content
        self.extent = Extent()
        """What it reads of the source. Its own records are numbered from 0 all the same."""
        self.problems = Problems()
        self.facts: dict[str, object] = {}
        """What the framing says besides its records, such as how a call ended."""
        self.complete = False
        self.batch_bytes = BATCH_BYTES
        """About how much a batch should hold. Whoever reads them may change it."""
        self._frames = FrameIndex()
        self._gaps: list[Gap] = []
        self._position = 0
        self._in_bulk = False
        self._is_followed = bool(content and content.grows and source.is_followed)
        self._awaits_rest = False
        """Reading has stopped before a last record that its writer has yet to finish."""
        # Every caller steps this one reader, so they can interleave or give up at any time.
        self._reader: Iterator[Batch | None] | None = None

    @abstractmethod
    def _read(self) -> Iterator[Batch | None]:
        """Account for every byte, in small steps. NumPy may be used while `_in_bulk` is set."""

    @abstractmethod
    def _header_size(self, start: int) -> int:
        """How many bytes of the frame at `start` come before its payload."""

    def _header_sizes(
        self, data: NDArray[np.uint8], starts: NDArray[np.intp]
    ) -> NDArray[np.intp] | int:
        return self._header_size(0)

    @abstractmethod
    def _frame_parts(self, start: int, payload: Part) -> Sequence[Part]:
        """The pieces of the frame at `start`, with `payload` among them."""

    def cut_payload(self) -> tuple[int, int] | None:
        """As much as there is of the first record, if the file ends inside it."""
        return None

    def likely_start(self, start: int, stop: int) -> int | None:
        """If it `can_be_divided`, a guess at where the first record in this range begins."""
        return None

    def within(self, extent: Extent) -> Self:
        """A stream that has read nothing yet, for the whole source or an extent of it."""
        stream = type(self)(self.source, self._content)
        stream.extent, stream._position = extent, extent.start
        return stream

    @property
    def headway(self) -> Headway:
        return Headway(self._position, self.count, len(self._gaps), self.problems, self.facts)

    @property
    def count(self) -> int:
        return self._frames.count

    def head(self, count: int) -> list[tuple[int, int]]:
        """The first payloads, or as many of them as can be had quickly."""
        for _ in range(_HEAD_STEPS):
            if self.complete or self.count >= count:
                break
            if self.count and self._position > _HEAD_BYTES:
                break
            self._step(in_bulk=False)
        return [self.payload(index) for index in range(min(count, self.count))]

    def index(self) -> Job[None]:
        in_bulk = self.source.available(_SMALL_FILE + 1) > _SMALL_FILE
        while not self.complete:
            self._step(in_bulk)
            yield self._progress(self._position)

    def read_on(self) -> None:
        """The source has grown, so there may be records after those that are indexed."""
        self.complete = self._awaits_rest = False

    def batches(self, first: int = 0) -> Iterator[Batch | Progress]:
        """Every record from `first` on, indexing on the way so that the file is read once."""
        while first < self.count or not self.complete:
            waiting = self._position - self._frames.frame(first)[0] if first < self.count else 0
            fresh = None
            if waiting < BATCH_BYTES and not self.complete:
                fresh = self._step(in_bulk=True)
                if fresh is None:
                    yield self._progress(self._position)
                    continue
            if fresh and fresh.first != first:
                while first < fresh.first:
                    earlier = self._read_again(first, fresh.first)
                    first += len(earlier.starts)
                    yield earlier
            batch = fresh or self._read_again(first, self.count)
            first += len(batch.starts)
            yield batch
            yield self._progress(batch.base + int(batch.ends[-1]))

    def payload(self, index: int) -> tuple[int, int]:
        start, end = self._frames.frame(index)
        return start + self._header_size(start), end - self._TRAILER_BYTES

    def place(self, index: int) -> Place:
        return self.source.place(*self._frames.frame(index))

    @property
    def part_count(self) -> int:
        return self.count + len(self._gaps)

    def part(self, index: int) -> Part:
        gaps = self._gaps
        passed = bisect_left(range(len(gaps)), index, key=lambda n: gaps[n].records_before + n)
        if passed < len(gaps) and gaps[passed].records_before + passed == index:
            return self._gap_part(gaps[passed])
        record = index - passed
        start, end = self._frames.frame(record)
        body, stop = self.payload(record)
        size = counted(stop - body, "byte")
        meaning = "The record's content."
        data = Part(
            "data", body, stop, type="bytes", value=size, meaning=meaning, payload="message"
        )
        return Part(
            f"[{record}]",
            start,
            end,
            type="record",
            value=size,
            meaning="One record, with the framing that separates it from its neighbours.",
            children=lambda: self._frame_parts(start, data),
        )

    def part_at(self, offset: int) -> int:
        """The part that holds a byte; the last part for a byte that is not yet indexed."""
        gaps = bisect_right(self._gaps, offset, key=lambda gap: gap.end)
        return max(0, min(self._frames.ended_by(offset) + gaps, self.part_count - 1))

    def _gap_part(self, gap: Gap) -> Part:
        size = byte_size(gap.end - gap.start)
        meaning = "These bytes are not an intact record, and are left out of every other view."
        return Part(
            gap.name, gap.start, gap.end, type="bytes", value=size, meaning=meaning, damaged=True
        )

    def _step(self, in_bulk: bool) -> Batch | None:
        self._in_bulk = in_bulk
        if self._reader is None:
            # After a step that failed or was interrupted, carry on from the last thing listed.
            ends = [self._frames.end, *(gap.end for gap in self._gaps[-1:])]
            self._position = max(self.extent.start, *ends)
        reader, self._reader = self._reader or self._read(), None
        try:
            batch = next(reader, None)
            is_at_end = self.source.available(self._position + 1) <= self._position
            self.complete = is_at_end or self._awaits_rest
        except ReadError:
            batch, self.complete = None, True
        if self.extent.gaps_before + len(self._gaps) >= MAX_GAPS and not self.complete:
            text = f"The file is damaged in {MAX_GAPS:,} places, so the rest of it is not read."
            self.problems.add(Problem.at(self.source, self._position, "limit", text))
            self.complete = True
        self.complete |= self._within_extent(1) <= 0
        if not self.complete:  # A reader that is done would hold on to its last batch.
            self._reader = reader
        return batch

    def _progress(self, position: int) -> Progress:
        start, end = self.extent.start, max(position, self.extent.stop or self.source.likely_size)
        return Progress("Reading records", position - start, end - start)

    def _within_extent(self, size: int) -> int:
        """How many of so many further bytes lie before the extent's stop."""
        return size if self.extent.stop is None else min(size, self.extent.stop - self._position)

    def _accept(self, end: int) -> None:
        """The bytes from the current position to `end` are one record."""
        self._frames.add(self._position, end)
        self._position = end

    def _skip(self, end: int, name: str, *, damaged: bool = True) -> None:
        """The bytes from the current position to `end` are no record."""
        self._gaps.append(Gap(self._position, end, self.count, name, damaged))
        self._position = end

    def _report(self, code: str, text: str, severity: Severity = "error") -> None:
        self.problems.add(Problem.at(self.source, self._position, code, text, severity=severity))

    def _skip_cut_record(self, end: int, declared: int | None) -> None:
        """The source ends, at `end`, inside a frame whose whole size would be `declared`."""
        if self._is_followed:
            self._awaits_rest = True
            return
        present = end - self._position
        if declared is None:
            where = f"{counted(present, 'byte')} into a record's header"
        else:
            where = f"inside a record: {present:,} of its {declared:,} bytes are there"
        grows = self._content is not None and self._content.grows
        if grows:
            cause = "That is normal while it is still being written."
        else:
            cause = "A download or a write stopped early; fetch or write it again."
        text = f"The file is truncated {where}. {cause} Every record before the cut is read."
        self._report("truncated", text, "warning" if grows else "error")
        self._skip(end, "cut record")

    def _read_again(self, first: int, stop: int) -> Batch:
        """A batch of records that are already indexed, from `first` to at most `stop`."""
        import numpy as np

        base, end = self._frames.frame(first)
        if end - base > MAX_BATCHED_RECORD_BYTES:
            nothing = np.zeros(1, np.intp)
            return Batch(padded(b""), base, first, nothing, nothing, oversized=True)
        stop = min(stop, first + _BATCH_RECORDS, self._frames.ended_by(base + self.batch_bytes))
        runs = list(self._frames.runs(first, max(stop, first + 1)))
        sizes = [np.array(run, np.intp) for _, run in runs]
        ends = np.concatenate(
            [
                np.cumsum(run, dtype=np.intp) + (start - base)
                for (start, _), run in zip(runs, sizes, strict=True)
            ]
        )
        starts = ends - np.concatenate(sizes)
        data = read_padded(self.source, base, int(ends[-1]))
        starts += self._header_sizes(data, starts)
        return Batch(data, base, first, starts, ends - self._TRAILER_BYTES)


def padded(data: bytes) -> NDArray[np.uint8]:
    import numpy as np

    return np.frombuffer(data + bytes(BATCH_PADDING), np.uint8)


def read_padded(source: Source, offset: int, length: int) -> NDArray[np.uint8]:
    """What `padded` makes of a read, but writable, and with no copy where the source can."""
    import numpy as np

    data = np.empty(length + BATCH_PADDING, np.uint8)
    length = source.read_into(offset, data.data[:length])
    data.resize(length + BATCH_PADDING, refcheck=False)
    data[length:] = 0
    return data
