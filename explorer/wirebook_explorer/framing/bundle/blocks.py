"""One block of the table: entries, then restart offsets and their count, then a trailer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from wirebook_explorer.core import snappy
from wirebook_explorer.core.crc32c import crc32c, masked
from wirebook_explorer.core.limits import MAX_BLOCK_BYTES, MAX_KEY_GROWTH
from wirebook_explorer.core.source import BytesSource, Place, Slice, Source
from wirebook_explorer.core.varint import VarintTooLongError, read_varint
from wirebook_explorer.framing.bundle.footer import Handle

PLAIN, SNAPPY = 0, 1
RESTART_BYTES = 4


class Entry(NamedTuple):
    """A key, and the range of its value."""

    key: bytes
    source: Source
    start: int
    end: int


class Layout(NamedTuple):
    """Where an entry lies in its block: three varints from `start`, the key's suffix, the value."""

    key: bytes
    start: int
    suffix: int
    value: int
    end: int


class Inflated(BytesSource):
    """Decompressed bytes. They are nowhere in the file, so each one's place is the whole block."""

    def __init__(self, data: bytes, block: Slice) -> None:
        super().__init__(data, block.name, block.layer)
        self._block = block

    def place(self, start: int, end: int) -> Place:
        return self._block.place(0, self._block.size)


@dataclass(slots=True)
class Block:
    stored: Slice
    """Without the trailer."""
    contents: Slice | Inflated
    layouts: list[Layout] = field(default_factory=list)
    restarts: int | None = None
    """Where the restart offsets begin, when the entries lead up to them."""
    trailer: bytes = b""
    """Empty when the file ends first."""
    is_verified: bool = False
    damage: str | None = None
    """A lower-case clause."""

    @property
    def start(self) -> int:
        return self.stored.start

    @property
    def end(self) -> int:
        return self.stored.end + len(self.trailer)

    def entries(self) -> list[Entry]:
        source, base = self.address()
        return [
            Entry(key, source, base + value, base + end) for key, _, _, value, end in self.layouts
        ]

    def address(self) -> tuple[Source, int]:
        """The source that layouts refer to, and their offset within it."""
        if isinstance(self.contents, Inflated):
            return self.contents, 0
        return self.stored.parent, self.start


def checksum(stored: bytes, compression: int) -> bytes:
    return masked(crc32c(stored + bytes([compression]))).to_bytes(4, "little")


def read_block(source: Source, handle: Handle) -> Block:
    """The handle must lie within the source. A block that fails its checksum is still read."""
    stored = Slice(source, handle.start, handle.start + handle.size)
    block = Block(stored, stored, trailer=source.read(stored.end, handle.end - stored.end))
    if handle.size > MAX_BLOCK_BYTES:
        block.damage = f"it is larger than the limit of {MAX_BLOCK_BYTES:,} bytes"
        return block
    data = stored.read(0, stored.size)
    block.is_verified = block.trailer[1:] == checksum(data, block.trailer[0])
    if is_compressed(data):
        data, _, block.damage = snappy.decompress(data, MAX_BLOCK_BYTES)
        block.contents = Inflated(data, stored)
    count = int.from_bytes(data[-RESTART_BYTES:], "little")
    restarts = len(data) - RESTART_BYTES * (count + 1)
    block.layouts = list(layouts(data))
    if (block.layouts[-1].end if block.layouts else 0) == restarts and not block.damage:
        block.restarts = restarts
    else:
        block.damage = block.damage or "its entries do not lead up to its restart offsets"
    return block


def is_compressed(data: bytes) -> bool:
    """Told without the trailer, which may be lost or wrong.

    A plain block starts with a zero, as its first key shares nothing. Snappy starts with a length.
    """
    return data[:1] > b"\0"


def layouts(data: bytes) -> Iterator[Layout]:
    """Entries from the start, up to damage or to the restart offsets.

    The first of those is zero, which no entry can be mistaken for: it would have an empty key and
    an empty value.
    """
    key, position, allowance = b"", 0, MAX_KEY_GROWTH * len(data)
    while True:
        try:
            shared, suffix = read_varint(data, position, 5)
            unshared, suffix = read_varint(data, suffix, 5)
            size, suffix = read_varint(data, suffix, 5)
        except (IndexError, VarintTooLongError):
            return
        value = suffix + unshared
        allowance -= shared
        if not unshared + size or shared > len(key) or value + size > len(data) or allowance < 0:
            return
        key = key[:shared] + data[suffix:value]
        yield Layout(key, position, suffix, value, value + size)
        position = value + size
