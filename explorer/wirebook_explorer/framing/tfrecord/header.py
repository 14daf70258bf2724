"""A TFRecord frame's layout and checksums."""

from __future__ import annotations

import struct
from functools import lru_cache

from wirebook_explorer.core.crc32c import crc32c, masked

HEADER = struct.Struct("<QI")
"""The payload's length, and the masked checksum of those eight bytes."""
LENGTH = struct.Struct("<Q")
CHECKSUM = struct.Struct("<I")
OVERHEAD = HEADER.size + CHECKSUM.size


@lru_cache(maxsize=4096)
def length_checksum(length: int) -> int:
    return masked(crc32c(LENGTH.pack(length)))


def checksum_of(payload: bytes) -> bytes:
    return CHECKSUM.pack(masked(crc32c(payload)))


def declared_length(data: bytes, position: int = 0) -> int | None:
    """The length in the header at `position`; None unless it is whole and passes its checksum."""
    if len(data) - position < HEADER.size:
        return None
    length: int
    length, stored = HEADER.unpack_from(data, position)
    return length if stored == length_checksum(length) else None
