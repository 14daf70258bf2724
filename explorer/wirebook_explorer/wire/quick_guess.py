"""The fast path without a schema: one flat loop that gives each field's likeliest reading.

It agrees with `guess.interpretations`, and gives up on whatever needs more care.
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

from wirebook_explorer.core.limits import MAX_DEPTH
from wirebook_explorer.core.source import BytesSource, Source
from wirebook_explorer.core.varint import VarintTooLongError, read_varint
from wirebook_explorer.schema.model import LEN, SGROUP, VARINT
from wirebook_explorer.wire import guess
from wirebook_explorer.wire.stretches import STRETCH_BYTES
from wirebook_explorer.wire.values import CONTROL_BYTE, FIXED_SIZES, as_int64, is_text


class Fixed(NamedTuple):
    """The four or eight bytes of an I32 or an I64."""

    data: bytes


Guessed: TypeAlias = list[tuple[int, Any]]
"""Each field's number and value: an int, a `Fixed`, a str, bytes, or another such list."""


class _UnusualError(Exception):
    pass


def guessed_fields(source: Source, start: int, end: int, depth: int) -> Guessed | None:
    """None unless the message is small, whole, and written without groups or padded varints."""
    if end - start > STRETCH_BYTES:
        return None
    try:
        return _fields(source.read(start, end - start), depth)
    except _UnusualError:
        return None


def _fields(data: bytes, depth: int) -> Guessed | None:  # noqa: C901
    """None if the bytes are not a likely message."""
    if depth >= MAX_DEPTH:
        raise _UnusualError
    fields: Guessed = []
    at, end = 0, len(data)
    try:
        while at < end:
            tag = data[at]
            at += 1
            if tag > 0x7F:
                tag, at = _long_varint(data, at, 5)
                if tag >> 3 > guess.LARGEST_LIKELY_NUMBER:
                    return _unlikely(at)
            if tag < 8:
                return _unlikely(at)
            wire_type = tag & 7
            if wire_type == VARINT:
                value: Any = data[at]
                at += 1
                if value > 0x7F and 0 < data[at] < 0x80:
                    value += (data[at] << 7) - 0x80
                    at += 1
                elif value > 0x7F and data[at] > 0x7F and 0 < data[at + 1] < 0x80:
                    value += (data[at] << 7) + (data[at + 1] << 14) - 0x4080
                    at += 2
                elif value > 0x7F:
                    value, at = _long_varint(data, at, 10)
            elif wire_type == LEN:
                size = data[at]
                at += 1
                if size > 0x7F:
                    size, at = _long_varint(data, at, 5)
                if at + size > end:
                    return _unlikely(at)
                body = data[at : (at := at + size)]
                if not (body.isascii() and (value := body.decode()).isprintable()):
                    value = _payload(body, depth)
            elif wire_type in FIXED_SIZES:
                value = Fixed(data[at : (at := at + FIXED_SIZES[wire_type])])
            elif wire_type == SGROUP and guess.is_message(BytesSource(data), 0, end):
                raise _UnusualError
            else:
                return _unlikely(at)
            fields.append((tag >> 3, value))
    except (IndexError, VarintTooLongError):
        return _unlikely(at)
    return fields if at == end else _unlikely(at)


def _payload(data: bytes, depth: int) -> Any:
    """Of a LEN field that is not empty: text, fields or bytes."""
    if data[0] < 0x20 and data[0] not in b"\t\n\r":
        return _fields(data, depth + 1) or data
    text = None
    if not CONTROL_BYTE.search(data):
        try:  # noqa: SIM105 (`suppress` costs more than the decoding)
            text = data.decode()
        except UnicodeDecodeError:
            pass
    if text is not None and text[:1] != "\n":
        return text
    if text is None and len(data) > guess.SNIFFED_BYTES:
        starts_as_text = is_text(data[: guess.SNIFFED_BYTES], whole=False)
        if starts_as_text:
            raise _UnusualError
    return _fields(data, depth + 1) or text or data


def _long_varint(data: bytes, after_first: int, longest: int) -> tuple[int, int]:
    value, after = read_varint(data, after_first - 1, longest)
    if data[after - 1] == 0 or (after - after_first == 9 and data[after - 1] > 1):
        raise _UnusualError  # Written again, it would be other bytes.
    return as_int64(value), after


def _unlikely(at: int) -> Guessed | None:
    """This far in, the bytes may have passed for a message already."""
    if at > 2 * guess.SNIFFED_FIELDS:
        raise _UnusualError
    return None
