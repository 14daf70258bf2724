"""Raw Snappy decompression. It says where damage lies, and keeps what comes before it.

The stream is its length as a varint, then elements: literal bytes, or a copy of earlier output.
"""

from __future__ import annotations

from typing import NamedTuple

from wirebook_explorer.core.varint import VarintTooLongError, read_varint

ENDS_EARLY = "it ends early"

_LITERAL, _SHORT_COPY = 0, 1
_LONG_LITERAL = 60
"""From this length code on, the literal's length follows in one to four bytes."""


class Decompressed(NamedTuple):
    data: bytes
    """After damage, what came before it."""
    end: int
    """How much of the input was used."""
    damage: str | None = None
    """A lower-case clause."""


def decompress(data: bytes, limit: int) -> Decompressed:
    """Read until the declared length is reached, which must be within `limit`."""
    try:
        size, position = read_varint(data, 0, 5)
    except (IndexError, VarintTooLongError):
        return Decompressed(b"", 0, "it does not start with a length")
    if size > limit:
        return Decompressed(b"", 0, f"it declares {size:,} bytes, and the limit is {limit:,}")
    output = bytearray()
    while len(output) < size:
        length, distance, body = _element(data, position)
        if body > len(data):
            return Decompressed(bytes(output), position, ENDS_EARLY)
        if length > size - len(output):
            return Decompressed(bytes(output), position, "it holds more than it declares")
        if distance is None:
            output += data[body : body + length]
            body = min(body + length, len(data))
        elif 0 < distance <= len(output):
            # A copy may overlap its own output, which repeats the last `distance` bytes.
            start = len(output) - distance
            output += (output[start : start + length] * (length // distance + 1))[:length]
        else:
            return Decompressed(bytes(output), position, "it copies from outside its own bytes")
        position = body
    return Decompressed(bytes(output), position)


def _element(data: bytes, position: int) -> tuple[int, int | None, int]:
    """The length, the distance of a copy, and where the header ends, which may be past the data."""
    tag = data[position] if position < len(data) else 0
    kind, code, position = tag & 3, tag >> 2, position + 1
    if kind == _LITERAL and code < _LONG_LITERAL:
        return code + 1, None, position
    end = position + (code - _LONG_LITERAL + 1 if kind == _LITERAL else 1 << kind - 1)
    number = int.from_bytes(data[position:end], "little")
    if kind == _LITERAL:
        return number + 1, None, end
    if kind == _SHORT_COPY:
        return (code & 7) + 4, code >> 3 << 8 | number, end
    return code + 1, number, end
