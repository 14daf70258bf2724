"""Finding blocks without the index block, by reading each to its end."""

from __future__ import annotations

from itertools import islice

from wirebook_explorer.core import snappy
from wirebook_explorer.core.limits import MAX_BLOCK_BYTES
from wirebook_explorer.core.source import Slice, Source
from wirebook_explorer.core.varint import VarintTooLongError, read_varint
from wirebook_explorer.framing.bundle.blocks import (
    RESTART_BYTES,
    Block,
    Inflated,
    is_compressed,
    layouts,
    read_block,
)
from wirebook_explorer.framing.bundle.footer import Handle

_HEAD_BYTES = 512
_LONGEST_HEADER = 64
_FIRST_READ = 2**12


def first_value(source: Source) -> bytes | None:
    """The start of what is stored under the empty key, which sorts first; None if nothing is."""
    head = _head(source)
    if head[:2] != b"\0\0":
        return None
    try:
        size, start = read_varint(head, 2)
    except (IndexError, VarintTooLongError):
        return None
    return head[start : start + size]


def looks_like_cut_bundle(source: Source) -> bool:
    """Whether it starts as an index does: a short message under the empty key, then a new entry."""
    head = _head(source)
    found = list(islice(layouts(head), 2))
    if not found or found[0].key or not 2 <= found[0].end - found[0].value <= _LONGEST_HEADER:
        return False
    tag, following = head[found[0].value], head[found[0].end : found[0].end + 1]
    return 0 < tag < 0x80 and tag & 7 == 0 and following in (b"", b"\0")


def _head(source: Source) -> bytes:
    head = source.read(0, _HEAD_BYTES)
    return snappy.decompress(head, 2**32).data if is_compressed(head) else head


def block_from(source: Source, start: int) -> Block:
    """The block that starts here or, if its end cannot be found, its whole entries."""
    length = _FIRST_READ
    while True:
        data = source.read(start, length)
        size = _stored_size(data)
        if size is not None and Handle(start, size).end <= source.size:
            return read_block(source, Handle(start, size))
        if len(data) < length or length >= MAX_BLOCK_BYTES:
            return _unfinished(Slice(source, start, start + len(data)), data)
        length *= 4


def _stored_size(data: bytes) -> int | None:
    if is_compressed(data):
        _, end, damage = snappy.decompress(data, MAX_BLOCK_BYTES)
        return None if damage else end
    found = list(layouts(data))
    restarts = found[-1].end if found else 0
    if data[restarts : restarts + RESTART_BYTES] != bytes(RESTART_BYTES):
        return None
    # Each offset is that of a later entry than the last, so none can be as small as their count.
    for count in range(1, len(found) + 2):
        end = restarts + RESTART_BYTES * (count + 1)
        if data[end - RESTART_BYTES : end] == count.to_bytes(RESTART_BYTES, "little"):
            return end
    return None


def _unfinished(stored: Slice, data: bytes) -> Block:
    block = Block(stored, stored, damage="it has no end")
    if is_compressed(data):
        data = snappy.decompress(data, MAX_BLOCK_BYTES).data
        block.contents = Inflated(data, stored)
    block.layouts = list(layouts(data))
    return block
