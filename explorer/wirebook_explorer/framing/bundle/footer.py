"""The table's last bytes, and the handles that locate its blocks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from wirebook_explorer.core.source import Source
from wirebook_explorer.core.varint import VarintTooLongError, encode_varint, read_varint

MAGIC = (0xDB4775248B80FB57).to_bytes(8, "little")
FOOTER_BYTES = 48
TRAILER_BYTES = 5
"""After each block: its compression type and its checksum."""


class Handle(NamedTuple):
    start: int
    size: int
    """Without the trailer."""

    @property
    def end(self) -> int:
        return self.start + self.size + TRAILER_BYTES

    def encoded(self) -> bytes:
        return encode_varint(self.start) + encode_varint(self.size)


@dataclass(frozen=True, slots=True)
class Footer:
    start: int
    metaindex: Handle
    index: Handle

    @property
    def end(self) -> int:
        return self.start + FOOTER_BYTES


def is_bundle(source: Source) -> bool:
    return source.size >= FOOTER_BYTES and source.read(source.size - len(MAGIC), 8) == MAGIC


def read_handle(data: bytes, position: int = 0) -> tuple[Handle | None, int]:
    try:
        start, position = read_varint(data, position)
        size, position = read_varint(data, position)
    except (IndexError, VarintTooLongError):
        return None, len(data)
    return Handle(start, size), position


def read_footer(source: Source, start: int) -> Footer | None:
    """None unless it has the magic number, and its blocks lie in order just before it."""
    data = source.read(start, FOOTER_BYTES) if start >= 0 else b""
    if len(data) < FOOTER_BYTES or not data.endswith(MAGIC):
        return None
    metaindex, position = read_handle(data[: -len(MAGIC)])
    index, _ = read_handle(data[: -len(MAGIC)], position)
    if metaindex and index and metaindex.end == index.start and index.end == start:
        return Footer(start, metaindex, index)
    return None
