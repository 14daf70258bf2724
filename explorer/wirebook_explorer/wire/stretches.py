"""Dividing a large message into stretches, so that it is read without a span for every field."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

from wirebook_explorer.core.source import Source
from wirebook_explorer.core.varint import VarintTooLongError, encode_varint, read_varint
from wirebook_explorer.schema.model import LEN, SGROUP, Message
from wirebook_explorer.wire.scan import END, NUMBER, START, WIRE_TYPE, Span, scan
from wirebook_explorer.wire.values import FIXED_SIZES

STRETCH_BYTES = 2**14
"""The most that a stretch holds, unless it is a single larger field."""
_FIELDS_LOOKED_AT = 8


class Stretch(NamedTuple):
    """Whole occurrences of one field that follow each other. Its bytes are a message themselves."""

    first: Span
    end: int
    occurrences: int

    @property
    def start(self) -> int:
        return self.first[START]

    @property
    def number(self) -> int:
        return self.first[NUMBER]

    def spans(self, source: Source) -> list[Span]:
        return [self.first] if self.occurrences == 1 else scan(source, self.start, self.end)[0]


_sound: WeakKeyDictionary[Source, dict[int, tuple[Message, Stretch]]] = WeakKeyDictionary()


def stretches(source: Source, start: int, end: int) -> Iterator[Stretch]:
    """Those of the message in `start..end`, up to its first damage."""
    decoded = _sound.get(source, {})
    while start < end:
        _, stretch = decoded.get(start, (None, None))
        if stretch is None or stretch.end > end:
            spans, damage = scan(source, start, end, 1)
            if damage:
                return
            stretch = _stretch_from(source, spans[0], min(end, start + STRETCH_BYTES))
        yield stretch
        start = stretch.end


def sound_stretches(source: Source) -> dict[int, tuple[Message, Stretch]]:
    """By offset, those that decoding has taken as parts of these messages. They need no check."""
    return _sound.setdefault(source, {})


def divides_into_fields(source: Source, start: int, end: int) -> bool:
    """Whether `start..end` is nothing but whole fields, however many."""
    return max((stretch.end for stretch in stretches(source, start, end)), default=start) == end


def _stretch_from(source: Source, first: Span, limit: int) -> Stretch:
    wire_type = first[WIRE_TYPE]
    tag = encode_varint(first[NUMBER] << 3 | wire_type)
    if first[END] >= limit or wire_type == SGROUP or source.read(first[END], len(tag)) != tag:
        return Stretch(first, first[END], 1)
    if passing := scan(source, first[END], limit, _FIELDS_LOOKED_AT)[1]:
        limit = max(passing.offset, first[END])  # A large field follows, and stays unread.
    data = source.read(first[END], limit - first[END])
    tag_size, fixed_size, has_length = len(tag), FIXED_SIZES.get(wire_type), wire_type == LEN
    taken, count = 0, 1
    with suppress(IndexError, VarintTooLongError):
        # The commonest list of all, of short fields with a one-byte tag, needs only this much.
        only, room = tag[0] if has_length and tag_size == 1 else None, len(data) - 0x81
        while taken < room and data[taken] == only and (size := data[taken + 1]) < 0x80:
            taken += 2 + size
            count += 1
        while data.startswith(tag, taken):
            at = taken + tag_size
            if fixed_size:
                at += fixed_size
            elif (value := data[at]) < 0x80:
                at += 1 + value if has_length else 1
            else:
                value, at = read_varint(data, at, 5 if has_length else 10)
                at += value if has_length else 0
            if at > len(data):
                break
            taken = at
            count += 1
    return Stretch(first, first[END] + taken, count)
