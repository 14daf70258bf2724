"""A stream in which each message follows its length as a varint, as `writeDelimitedTo` makes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from wirebook_explorer.containers.framing import Part
from wirebook_explorer.containers.records import RecordStream
from wirebook_explorer.source import Source
from wirebook_explorer.varint import VarintTooLongError, encode_varint, read_varint
from wirebook_explorer.wording import counted

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_LONGEST_LENGTH = 5
_DETECTION_FRAMES = 48
_DETECTION_BYTES = 2**24
_FRAMES_PER_STEP = 512
_ZERO_RUN = 64


def frame(payload: bytes) -> bytes:
    return encode_varint(len(payload)) + payload


class DelimitedStream(RecordStream):
    """Nothing marks a frame's start, so there is no way on after a bad length."""

    layer = "delimited"

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._zeros_end = 0

    @classmethod
    def detect(cls, source: Source) -> bool:
        """Almost any bytes chain for a while: the caller must also check the payloads."""
        position, filled, empty = 0, 0, 0
        while filled + empty < _DETECTION_FRAMES and position < _DETECTION_BYTES:
            try:
                body, end = _frame_at(source, position)
            except VarintTooLongError:
                return False
            except IndexError:
                break
            if body < end and not _could_be_tag(source.read(body, 1)):
                return False
            if end > _DETECTION_BYTES * (1 if filled else 16):
                break  # Looking that far into compressed data would be slow.
            if source.available(end) < end:
                return filled >= 2
            position, filled, empty = end, filled + (body < end), empty + (body == end)
        return filled > 0 and filled >= empty // 4

    @staticmethod
    def first_payload(source: Source) -> tuple[int, int] | None:
        """The range that the first frame declares."""
        try:
            return _frame_at(source, 0)
        except (IndexError, VarintTooLongError):
            return None

    def _read(self) -> Iterator[None]:
        while self.source.available(self._position + 1) > self._position:
            try:
                self._read_some()
            except IndexError:
                self._skip_cut_record(self.source.size, None)
            except VarintTooLongError:
                yield from (None for _ in self.source.measure())
                self._skip_rest("bad-varint", "A record's length is not a valid varint")
            yield None

    def _read_some(self) -> None:
        source = self.source
        for _ in range(_FRAMES_PER_STEP):
            body, end = _frame_at(source, self._position)
            reached = source.available(end + 1)
            if reached < end:
                self._skip_cut_record(reached, end - self._position)
            elif body == end and self._is_zero_tail():
                self._skip_rest("zero-filled", "The file ends in zero bytes, not in records")
            else:
                self._accept(end)
            if reached <= self._position:
                return

    def _is_zero_tail(self) -> bool:
        """Zeros read as empty messages, but a long run of them at the very end is padding."""
        if self._position < self._zeros_end:
            return False
        if self.source.read(self._position, _ZERO_RUN) != bytes(_ZERO_RUN):
            return False
        self._zeros_end = self._position
        while chunk := self.source.read(self._zeros_end, 2**20):
            rest = len(chunk.lstrip(b"\0"))
            self._zeros_end += len(chunk) - rest
            if rest:
                return False
        return True

    def _skip_rest(self, code: str, what: str) -> None:
        size = self.source.size
        self._report(
            code,
            f"{what}, so the last {counted(size - self._position, 'byte')} cannot be read. "
            "The file is corrupt or unfinished here; every record before is read.",
        )
        self._skip(size, "damaged bytes")

    def _header_size(self, start: int) -> int:
        return _frame_at(self.source, start)[0] - start

    def _header_sizes(self, data: NDArray[np.uint8], starts: NDArray[np.intp]) -> NDArray[np.intp]:
        bodies = starts + 1
        while (continues := data[bodies - 1] >= 0x80).any():
            bodies += continues
        return bodies - starts

    def _framing(self, start: int, payload: Part) -> Sequence[Part]:
        size, meaning = str(payload.end - payload.start), "How many bytes the message takes."
        length = Part("length", start, payload.start, type="varint", value=size, meaning=meaning)
        return [length, payload]


def _frame_at(source: Source, start: int) -> tuple[int, int]:
    """The payload's declared range. It raises as `read_varint` does."""
    data, base = source.window(start)
    length, index = read_varint(data, start - base, _LONGEST_LENGTH)
    return base + index, base + index + length


def _could_be_tag(first: bytes) -> bool:
    return not first or (first[0] >= 8 and first[0] & 7 in (0, 1, 2, 3, 5))
