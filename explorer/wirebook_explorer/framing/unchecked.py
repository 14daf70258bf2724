"""Framings without checksums, where only what a frame holds can show that its length is right."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Generator, Iterator
from typing import ClassVar, Protocol

from wirebook_explorer.core.limits import HOLE_PER_REACH, PROBE_SALVAGE_BYTES
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.wording import counted
from wirebook_explorer.framing.records import RecordStream

_FRAMES_PER_STEP = 512
_FRAMES_TO_VOUCH, _BYTES_TO_VOUCH = 3, 32
_SEARCH_BYTES = 2**11
_LONGEST_OPENING = 6
_HOLE, _SUSPECT_ZEROS = 16, 64
"""Zeros read as empty messages. So many may be a hole instead, and so many are worth a warning."""


class Payloads(Protocol):
    """What is known about the messages in a stream."""

    reach: int
    """How far past damage, and past any zeros there, to search."""
    budget: int
    """How many more false starts are worth trying."""

    def parses(self, source: Source, start: int, end: int) -> bool:
        """Whether the range may be a message. It is asked of every record."""

    def vouches(self, source: Source, start: int, end: int) -> bool:
        """Whether it is one of these messages, beyond reasonable doubt."""


class UncheckedStream(RecordStream):
    """Given `payloads`, it resumes after a bad length: where several sound frames follow in a row.

    Without, it takes every length on trust.
    """

    _OPENING: ClassVar[re.Pattern[bytes]]
    """Matches, without consuming, wherever a frame that holds a field could start."""
    _FRAMES_BEFORE_THE_END: ClassVar[int]
    """So many vouch for themselves if nothing follows them."""
    _RESEMBLES_A_FIELD: ClassVar[bool] = False
    """Whether a lost record's field can pass for a frame. It must then start like the next."""

    def __init__(self, source: Source, payloads: Payloads | None = None) -> None:
        super().__init__(source)
        self._payloads = payloads
        self._trusted_until = self._zeros_end = 0
        self._longest_hole = HOLE_PER_REACH * (payloads.reach if payloads else PROBE_SALVAGE_BYTES)

    @classmethod
    @abstractmethod
    def declared_payload(cls, source: Source, start: int) -> tuple[int, int] | None:
        """The range that a plain message's frame at `start` declares, if one can start there."""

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

    def _read(self) -> Iterator[None]:
        while True:
            for _ in range(_FRAMES_PER_STEP):
                if self.source.available(self._position + 1) <= self._position:
                    return
                if not (self._payloads and (yield from self._read_with_care(self._payloads))):
                    yield from self._read_frame()
            yield None

    def _read_with_care(self, payloads: Payloads) -> Generator[None, None, bool]:
        """Accept a sound frame, or skip to the next. False leaves the frame to `_read_frame`."""
        source, start = self.source, self._position
        if start < self._trusted_until:
            return False
        payload = self._whole_payload(start)
        if payload and payload[0] < payload[1] and payloads.parses(source, *payload):
            self._accept(payload[1])
            return True
        if self._is_an_end(start) or (payload and self._leads_on(*payload, payloads)):
            return False
        if found := (yield from self._search(payloads)):
            self._skip_damage(found)
        return bool(found)

    def _leads_on(self, body: int, end: int, payloads: Payloads) -> bool:
        """Whether the length of a damaged message is right, or those of a run of empty ones are."""
        start, is_empty = self._position, body == end
        if is_empty:
            if (zeros := self._end_of_zeros() - start) < _HOLE:
                return True
            end = start + zeros - zeros % (end - start)
        self._trusted_until = end
        if not self._vouched_payload(end, payloads):
            return self._is_an_end(end)
        if is_empty and end - start >= _SUSPECT_ZEROS:
            text = (
                f"The {end - start:,} zero bytes here are read as empty messages. If none were "
                "written, they are a hole: fetch or copy the file again."
            )
            self._report("zero-filled", text, "warning")
        return True

    def _search(self, payloads: Payloads) -> Generator[None, None, int | None]:
        start = self._position
        first = max(start + 1, self._end_of_zeros() - _LONGEST_OPENING)
        self._trusted_until = first + payloads.reach
        for step in range(first, self._trusted_until, _SEARCH_BYTES):
            data = self.source.read(step, _SEARCH_BYTES + _LONGEST_OPENING)
            if not data or payloads.budget <= 0:
                break
            for match in self._OPENING.finditer(data):
                payloads.budget -= 1
                if self._resumes_at(step + match.start(), payloads):
                    self._trusted_until = 0
                    return step + match.start()
            yield None
        return None

    def _resumes_at(self, start: int, payloads: Payloads) -> bool:
        position, first_tags = start, list[bytes]()
        while len(first_tags) < _FRAMES_TO_VOUCH or position - start < _BYTES_TO_VOUCH:
            if not (payload := self._vouched_payload(position, payloads)):
                if len(first_tags) < self._FRAMES_BEFORE_THE_END or not self._is_an_end(position):
                    return False
                break
            first_tags.append(self.source.read(payload[0], 1))
            position = payload[1]
        return not self._RESEMBLES_A_FIELD or first_tags[0] in first_tags[1:]

    def _vouched_payload(self, start: int, payloads: Payloads) -> tuple[int, int] | None:
        body, end = self.declared_payload(self.source, start) or (0, 0)
        # Looking further than the search would into compressed data is slow.
        is_near = 0 < end - body <= payloads.reach and self.source.available(end) == end
        return (body, end) if is_near and payloads.vouches(self.source, body, end) else None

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
