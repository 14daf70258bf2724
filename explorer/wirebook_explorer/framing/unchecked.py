"""Framings without checksums, where only what a frame holds can show that its length is right."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import ClassVar

from wirebook_explorer.core.limits import (
    HOLE_PER_REACH,
    PROBE_RECORDS,
    SALVAGE_BYTES,
    SALVAGE_FIELDS,
)
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.wording import counted
from wirebook_explorer.framing.base import Content, Framing
from wirebook_explorer.framing.records import BATCH_BYTES, Batch, RecordStream, padded
from wirebook_explorer.layers.base import Likelihood
from wirebook_explorer.wire.guess import agrees, is_message, parses
from wirebook_explorer.wire.scan import scan

_FRAMES_PER_STEP = 512
_SHORTEST_STRIDE = 2**16
_FRAMES_TO_RESUME, _BYTES_TO_RESUME = 3, 32
"""Reading resumes where at least so many sound frames, and bytes of them, follow in a row."""
_SEARCH_BYTES = 2**11
_LONGEST_OPENING = 9
_LONGEST_FIRST_RECORD = 2**28
_LONGEST_CUT_RECORD = 2**24
"""A first length that passes both this and the file's end is taken for something else."""
_HOLE = 16
"""Zeros read as empty messages, but a run of this many may be a hole instead."""
_SUSPECT_ZEROS = 64
"""A run of this many gets a warning, even where the records after it line up."""
_HOLE_BEFORE_RECOGNITION = 2**13


class UncheckedStream(RecordStream):
    """A stream of messages resumes after a bad length, where several sound frames follow in a row.

    Until its content is known to be messages, it takes every length on trust.
    """

    _OPENING: ClassVar[re.Pattern[bytes]]
    """Matches, without consuming, wherever a frame that holds a field could start."""
    _FRAMES_BEFORE_THE_END: ClassVar[int] = 1
    """Reading may also resume at as few sound frames as this, if the stream ends after them."""
    _RESEMBLES_A_FIELD: ClassVar[bool] = False
    """Whether a field inside a lost record can pass for a frame. If so, reading resumes only at a
    record whose first tag is also that of a record after it."""

    def __init__(self, source: Source, content: Content | None = None) -> None:
        super().__init__(source, content)
        self._can_resume = content is not None and content.is_protobuf
        self._false_starts_left = SALVAGE_FIELDS
        self._trusted_until = self._zeros_end = 0
        self._longest_hole = HOLE_PER_REACH * SALVAGE_BYTES if content else _HOLE_BEFORE_RECOGNITION

    def cut_payload(self) -> tuple[int, int] | None:
        body, end = self.declared_payload(self.source, 0) or (0, 0)
        reached = self.source.available(end)
        return (body, reached) if body < reached < end else None

    @classmethod
    @abstractmethod
    def declared_payload(cls, source: Source, start: int) -> tuple[int, int] | None:
        """The payload that a frame at `start` declares, if an uncompressed one can start there."""

    @abstractmethod
    def _read_frame(self) -> Iterator[None]:
        """Account for the next frame on trust, or for the rest if there is none."""

    def _is_an_end(self, position: int) -> bool:
        """Whether a run of messages may end here."""
        return self.source.available(position + 1) == position

    def _accept_frame(self, body: int, end: int) -> None:
        """Zeros read as empty messages, but a long run of them that nothing follows is padding."""
        if body == end and self._position >= self._zeros_end:
            self._zeros_end = self._end_of_zeros()
            zeros = self._zeros_end - self._position
            is_last = self.source.available(self._zeros_end + 1) == self._zeros_end
            if zeros >= (_SUSPECT_ZEROS if is_last else self._longest_hole):
                self._skip_rest("zero-filled", "Zero bytes stand here in place of records")
                return
        self._accept(end)

    def _skip_rest(self, code: str, what: str) -> None:
        size = self.source.size
        self._report(
            code,
            f"{what}, so the last {counted(size - self._position, 'byte')} cannot be read. "
            "The file is corrupt or unfinished here; every record before is read.",
        )
        self._skip(size, "damaged bytes")

    def _end_of_zeros(self) -> int:
        return self.source.end_of_zeros(self._position, self._position + self._longest_hole)

    def _follow_lengths(self, data: bytes) -> list[int]:
        """Zero, and then where each frame ends if its length is right. The last may be cut."""
        return [0]

    def _read(self) -> Iterator[Batch | None]:
        """In bulk while frames are plainly sound, and one by one for a while after any is not."""
        stride = BATCH_BYTES
        while True:
            is_plain = self._in_bulk and self._can_resume and self._position >= self._trusted_until
            if is_plain and (batch := self._read_many(stride)):
                yield batch
                if 2 * int(batch.ends[-1]) > stride:
                    stride = min(2 * stride, self.batch_bytes)
                    continue
                stride = max(stride // 4, _SHORTEST_STRIDE)
            for _ in range(_FRAMES_PER_STEP):
                if self.source.available(self._position + 1) <= self._position:
                    return
                if not (self._can_resume and (yield from self._read_with_care())):
                    yield from self._read_frame()
            yield None

    def _read_many(self, size: int) -> Batch | None:
        """The frames in the next `size` bytes, as far as `_read_with_care` would just take each."""
        import numpy as np

        from wirebook_explorer.wire.columns.wholeness import doubtful

        base, first = self._position, self.count
        raw = self.source.read(base, size)
        followed = self._follow_lengths(raw)
        bounds = np.array(followed if followed[-1] <= len(raw) else followed[:-1], np.intp)
        data, count = padded(raw), len(bounds) - 1
        starts, ends = bounds[:-1] + self._header_sizes(data, bounds[:-1]), bounds[1:]
        for index in np.union1d(doubtful(data, starts, ends), np.flatnonzero(starts == ends)):
            frame, start, end = int(bounds[index]), int(starts[index]), int(ends[index])
            is_hole = start == end and not any(raw[frame : frame + _HOLE])
            if is_hole or not parses(self.source, base + start, base + end):
                count = int(index)
                break
        if not count:
            return None
        self._frames.extend(base, bounds[: count + 1])
        self._position += int(bounds[count])
        return Batch(data, base, first, starts[:count], ends[:count])

    def _read_with_care(self) -> Generator[None, None, bool]:
        """Accept a sound frame, or skip to the next. False leaves the frame to `_read_frame`."""
        source, start = self.source, self._position
        if start < self._trusted_until:
            return False
        payload = self._whole_payload(start)
        if payload and payload[0] < payload[1] and parses(source, *payload):
            self._accept(payload[1])
            return True
        if self._is_an_end(start) or (payload and self._leads_on(*payload)):
            return False
        if found := (yield from self._search()):
            self._skip_damage(found)
        return bool(found)

    def _leads_on(self, body: int, end: int) -> bool:
        """Whether the length of a damaged message is right, or those of a run of empty ones are."""
        start, is_empty = self._position, body == end
        if is_empty:
            if (zeros := self._end_of_zeros() - start) < _HOLE:
                return True
            end = start + zeros - zeros % (end - start)
        self._trusted_until = end
        if not self._sound_payload(end):
            return self._is_an_end(end)
        if is_empty and end - start >= _SUSPECT_ZEROS:
            text = (
                f"The {end - start:,} zero bytes here are read as empty messages. If none were "
                "written, they are a hole: fetch or copy the file again."
            )
            self._report("zero-filled", text, "warning")
        return True

    def _search(self) -> Generator[None, None, int | None]:
        start = self._position
        first = max(start + 1, self._end_of_zeros() - _LONGEST_OPENING)
        self._trusted_until = first + SALVAGE_BYTES
        for step in range(first, self._trusted_until, _SEARCH_BYTES):
            data = self.source.read(step, _SEARCH_BYTES + _LONGEST_OPENING)
            if not data or self._false_starts_left <= 0:
                break
            for match in self._OPENING.finditer(data):
                self._false_starts_left -= 1
                if self._resumes_at(step + match.start()):
                    self._trusted_until = 0
                    return step + match.start()
            yield None
        return None

    def _resumes_at(self, start: int) -> bool:
        position, first_tags = start, list[bytes]()
        while len(first_tags) < _FRAMES_TO_RESUME or position - start < _BYTES_TO_RESUME:
            if not (payload := self._sound_payload(position)):
                if len(first_tags) < self._FRAMES_BEFORE_THE_END or not self._is_an_end(position):
                    return False
                break
            first_tags.append(self.source.read(payload[0], 1))
            position = payload[1]
        return not self._RESEMBLES_A_FIELD or first_tags[0] in first_tags[1:]

    def _sound_payload(self, start: int) -> tuple[int, int] | None:
        body, end = self.declared_payload(self.source, start) or (0, 0)
        # Looking further than the search would into compressed data is slow.
        is_near = 0 < end - body <= SALVAGE_BYTES and self.source.available(end) == end
        return (body, end) if is_near and self._is_sound(body, end) else None

    def _is_sound(self, start: int, end: int) -> bool:
        """Whether the range is one of this stream's messages, beyond reasonable doubt."""
        if not is_message(self.source, start, end):
            return False
        type = self._content.type if self._content else None
        return type is None or agrees(self.source, type, start, end)

    def _whole_payload(self, start: int) -> tuple[int, int] | None:
        payload = self.declared_payload(self.source, start)
        return payload if payload and self.source.available(payload[1]) == payload[1] else None

    def _skip_damage(self, end: int) -> None:
        size = end - self._position
        outcome = (
            f"{counted(size, 'byte')} {'is' if size == 1 else 'are'} skipped, and reading resumes "
            f"at offset {end:,}. Fetch or copy the file again to get back what is lost."
        )
        if bytes(_HOLE) in self.source.read(self._position, min(size, 2**20)):
            why = "Zero bytes stand where records should be: a write or a download left a hole."
            self._report("zero-filled", f"{why} {outcome}")
            self._skip(end, "zero-filled hole")
        else:
            why = "No record fits here: its length is corrupt, or bytes were lost or added."
            self._report("bad-length", f"{why} {outcome}")
            self._skip(end, "damaged record")


class LengthPrefixed(Framing[RecordStream]):
    """A framing that puts nothing but a length before each message."""

    def __init__(self, stream: type[UncheckedStream], frame: Callable[[bytes], bytes]) -> None:
        self._stream, self._frame = stream, frame

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        """Almost any bytes start with a length, so the first payload must start with a field."""
        position = 0
        for _ in range(PROBE_RECORDS):
            body, end = self._stream.declared_payload(source, position) or (0, 0)
            if body < end:
                longest = (
                    _LONGEST_FIRST_RECORD if end <= source.likely_size else _LONGEST_CUT_RECORD
                )
                start_ends = (
                    source.available(min(end, body + 64)) if end - body <= longest else body
                )
                spans, _ = scan(source, body, start_ends, 1, group_bytes=0)
                return Likelihood.POSSIBLE if spans else None
            position = end
        return None

    def open(self, source: Source, content: Content | None = None) -> RecordStream:
        return self._stream(source, content)

    def write(self, records: Iterable[bytes]) -> bytes:
        return b"".join(map(self._frame, records))
