"""How a tensor lies in a data shard, and the keys of its slices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeAlias

from wirebook_explorer.core.source import Source
from wirebook_explorer.tensors.elements import Elements
from wirebook_explorer.tensors.numbers import Fixed
from wirebook_explorer.tensors.strings import Interleaved, LengthsFirst
from wirebook_explorer.tensors.types import ElementType

ByteOrder: TypeAlias = Literal["little", "big"]

CHECKSUM_BYTES = 4
WHOLE_DIMENSION = -1
"""The length, in a slice's key, of an extent that has none."""


def stored_elements(data: Source, type: ElementType, count: int, order: ByteOrder) -> Elements:
    if type.is_numeric:
        number_bytes = type.width // 2 if type.kind == "complex" else type.width
        return Fixed(data, type.width, swapped=number_bytes if order == "big" else 0)
    return (Interleaved if type.kind == "opaque" else LengthsFirst)(data, count, CHECKSUM_BYTES)


def shard_suffix(shard: int, shards: int) -> str:
    return f".data-{shard:05d}-of-{shards:05d}"


def slice_key(name: bytes, extents: Sequence[tuple[int, int]]) -> bytes:
    """The key of one slice, from each dimension's start and length, which it sorts by."""
    escaped = b"\0\xff".join(part.replace(b"\xff", b"\xff\0") for part in name.split(b"\0"))
    rank = len(extents).to_bytes((len(extents).bit_length() + 7) // 8, "big")
    numbers = b"".join(_ordered(number) for extent in extents for number in extent)
    return b"\0" + escaped + b"\0\1" + bytes([len(rank)]) + rank + numbers


def _ordered(number: int) -> bytes:
    """Two's complement, big-endian, with as many leading bits flipped as it has bytes."""
    size = max(number, ~number).bit_length() // 7 + 1
    marker = ((1 << size) - 1) << 7 * size
    return (number % (1 << 8 * size) ^ marker).to_bytes(size, "big")
