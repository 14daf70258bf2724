"""Base-128 varints, shared by the wire format and the framings around it."""

from __future__ import annotations

import re

MAX_VARINT_BYTES = 10
UINT64_MASK = 2**64 - 1
CONTINUATION_BYTES = bytes(range(0x80, 0x100))
OVERLONG_VARINT = re.compile(rb"[\x80-\xff]{10}")


class VarintTooLongError(ValueError):
    """The varint has not ended within the bytes allowed for it."""


def read_varint(
    data: bytes | memoryview, position: int, longest: int = MAX_VARINT_BYTES
) -> tuple[int, int]:
    """The value, less any bits past 64, and the position after it. IndexError if `data` ends."""
    value = shift = 0
    while (byte := data[position]) > 0x7F:
        value |= byte - 0x80 << shift
        position += 1
        shift += 7
        if shift == 7 * longest:
            raise VarintTooLongError
    return (value | byte << shift) & UINT64_MASK, position + 1


def encode_varint(value: int) -> bytes:
    """A negative value takes ten bytes."""
    value &= UINT64_MASK
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def are_whole_varints(data: bytes) -> bool:
    """Whether these bytes are nothing but varints, of which none is cut short or too long."""
    return data[-1:] < b"\x80" and not OVERLONG_VARINT.search(data)
