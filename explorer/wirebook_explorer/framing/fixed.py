"""Streams in which each message follows its length as a number of fixed width."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator, Sequence
from typing import ClassVar

from wirebook_explorer.core.source import Source
from wirebook_explorer.framing.parts import Part
from wirebook_explorer.framing.unchecked import LengthPrefixed, UncheckedStream


class _FixedStream(UncheckedStream):
    LENGTH: ClassVar[struct.Struct]
    BYTE_ORDER: ClassVar[str]

    @classmethod
    def frame(cls, payload: bytes) -> bytes:
        return cls.LENGTH.pack(len(payload)) + payload

    @classmethod
    def declared_payload(cls, source: Source, start: int) -> tuple[int, int] | None:
        header, body = source.read(start, cls.LENGTH.size), start + cls.LENGTH.size
        return (
            (body, body + cls.LENGTH.unpack(header)[0]) if len(header) == cls.LENGTH.size else None
        )

    def _read_frame(self) -> Iterator[None]:
        payload = self.declared_payload(self.source, self._position)
        if payload and self.source.available(payload[1]) == payload[1]:
            self._accept_frame(*payload)
        else:
            yield from (None for _ in self.source.measure())
            self._skip_cut_record(self.source.size, payload and payload[1] - self._position)

    def _follow_lengths(self, data: bytes) -> list[int]:
        bounds, position, header = [0], 0, self.LENGTH.size
        while position + header <= len(data):
            position += header + self.LENGTH.unpack_from(data, position)[0]
            bounds.append(position)
        return bounds

    def _header_size(self, start: int) -> int:
        return self.LENGTH.size

    def _frame_parts(self, start: int, payload: Part) -> Sequence[Part]:
        length = Part(
            "length",
            start,
            payload.start,
            type=f"uint{8 * self.LENGTH.size}",
            value=str(payload.end - payload.start),
            meaning=f"How many bytes the message takes, {self.BYTE_ORDER}.",
        )
        return [length, payload]


class _BigEndian32(_FixedStream):
    LENGTH, BYTE_ORDER = struct.Struct(">I"), "big-endian"
    _OPENING = re.compile(rb"(?=\0(?!\0\0\0)...[\x08-\xff])", re.DOTALL)


class _LittleEndian32(_FixedStream):
    LENGTH, BYTE_ORDER = struct.Struct("<I"), "little-endian"
    _OPENING = re.compile(rb"(?=(?!\0\0\0)...\0[\x08-\xff])", re.DOTALL)


class _LittleEndian64(_FixedStream):
    LENGTH, BYTE_ORDER = struct.Struct("<Q"), "little-endian"
    _OPENING = re.compile(rb"(?=(?!\0\0\0)...\0{5}[\x08-\xff])", re.DOTALL)


class Fixed(LengthPrefixed):
    def __init__(self, stream: type[_FixedStream]) -> None:
        super().__init__(stream, stream.frame)
        bits, order = 8 * stream.LENGTH.size, stream.BYTE_ORDER
        self.name = f"fixed{bits}{order[0]}e"
        self.reason = (
            f"It is a stream of messages, each behind its length as a {order} {bits}-bit number."
        )


FIXED_FRAMINGS = tuple(map(Fixed, (_BigEndian32, _LittleEndian32, _LittleEndian64)))
