"""A stream in which each message follows its length as a varint, as `writeDelimitedTo` makes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from wirebook_explorer.core.source import Source
from wirebook_explorer.core.varint import VarintTooLongError, encode_varint, read_varint
from wirebook_explorer.framing.parts import Part
from wirebook_explorer.framing.unchecked import UncheckedStream

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_LONGEST_LENGTH = 5
_DETECTION_FRAMES = 48
_DETECTION_BYTES = 2**24


def frame(payload: bytes) -> bytes:
    return encode_varint(len(payload)) + payload


class DelimitedStream(UncheckedStream):
    layer = "delimited"
    _OPENING = re.compile(rb"(?=[\x80-\xff]{0,4}[\x01-\x7f][\x08-\xff])")
    _FRAMES_BEFORE_THE_END = 2
    _RESEMBLES_A_FIELD = True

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

    @classmethod
    def declared_payload(cls, source: Source, start: int) -> tuple[int, int] | None:
        try:
            return _frame_at(source, start)
        except (IndexError, VarintTooLongError):
            return None

    def _read_frame(self) -> Iterator[None]:
        try:
            body, end = _frame_at(self.source, self._position)
        except IndexError:
            self._skip_cut_record(self.source.size, None)
        except VarintTooLongError:
            yield from (None for _ in self.source.measure())
            self._skip_rest("bad-varint", "A record's length is not a valid varint")
        else:
            if (reached := self.source.available(end)) < end:
                self._skip_cut_record(reached, end - self._position)
            else:
                self._accept_frame(body, end)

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
