"""A stream in which each message follows its length as a varint, as `writeDelimitedTo` makes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from wirebook_explorer.core.source import Source
from wirebook_explorer.core.varint import VarintTooLongError, encode_varint, read_varint
from wirebook_explorer.framing.parts import Part
from wirebook_explorer.framing.unchecked import LengthPrefixed, UncheckedStream

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_LONGEST_LENGTH = 5


def frame(payload: bytes) -> bytes:
    return encode_varint(len(payload)) + payload


class Delimited(LengthPrefixed):
    name = "delimited"
    reason = "It is a stream of messages, each behind its length as a varint."

    def __init__(self) -> None:
        super().__init__(DelimitedStream, frame)


class DelimitedStream(UncheckedStream):
    _OPENING = re.compile(rb"(?=[\x80-\xff]{0,4}[\x01-\x7f][\x08-\xff])")
    _FRAMES_BEFORE_THE_END = 2
    _RESEMBLES_A_FIELD = True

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

    def _follow_lengths(self, data: bytes) -> list[int]:
        bounds, position = [0], 0
        with suppress(IndexError, VarintTooLongError):
            while True:
                if (length := data[position]) < 0x80:
                    position += length + 1
                elif (high := data[position + 1]) < 0x80:
                    position += (high << 7) + length - 0x7E
                else:
                    position = sum(read_varint(data, position, _LONGEST_LENGTH))
                bounds.append(position)
        return bounds

    def _header_size(self, start: int) -> int:
        return _frame_at(self.source, start)[0] - start

    def _header_sizes(self, data: NDArray[np.uint8], starts: NDArray[np.intp]) -> NDArray[np.intp]:
        bodies = starts + 1
        while (continues := data[bodies - 1] >= 0x80).any():
            bodies += continues
        return bodies - starts

    def _frame_parts(self, start: int, payload: Part) -> Sequence[Part]:
        size, meaning = str(payload.end - payload.start), "How many bytes the message takes."
        length = Part("length", start, payload.start, type="varint", value=size, meaning=meaning)
        return [length, payload]


def _frame_at(source: Source, start: int) -> tuple[int, int]:
    """The payload's declared range. It raises as `read_varint` does."""
    data, base = source.window(start)
    length, index = read_varint(data, start - base, _LONGEST_LENGTH)
    return base + index, base + index + length
