"""Writing a table, for samples and worked bytes."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from operator import eq

from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.framing.bundle.blocks import PLAIN, checksum
from wirebook_explorer.framing.bundle.footer import FOOTER_BYTES, MAGIC, Handle

_BLOCK_BYTES = 2**18
_RESTART_INTERVAL = 16


def write_bundle_index(entries: Mapping[bytes, bytes], block_bytes: int = _BLOCK_BYTES) -> bytes:
    table = bytearray()

    def append(block: bytes) -> bytes:
        handle = Handle(len(table), len(block))
        table.extend(block + bytes([PLAIN]) + checksum(block, PLAIN))
        return handle.encoded()

    groups = list(_groups(sorted(entries.items()), block_bytes))
    index = [(group[-1][0], append(_block(group, _RESTART_INTERVAL))) for group in groups]
    if index:
        index[-1] = _short_successor(index[-1][0]), index[-1][1]
    handles = append(_block([], 1)) + append(_block(index, 1))
    return bytes(table) + handles.ljust(FOOTER_BYTES - len(MAGIC), b"\0") + MAGIC


def _groups(
    entries: Sequence[tuple[bytes, bytes]], block_bytes: int
) -> Iterator[Sequence[tuple[bytes, bytes]]]:
    start = size = 0
    for stop, (key, value) in enumerate(entries, 1):
        size += len(key) + len(value)
        if size >= block_bytes or stop == len(entries):
            yield entries[start:stop]
            start, size = stop, 0


def _block(entries: Sequence[tuple[bytes, bytes]], interval: int) -> bytes:
    block, restarts, previous = bytearray(), [0], b""
    for number, (key, value) in enumerate(entries):
        if number and number % interval == 0:
            restarts.append(len(block))
            previous = b""
        shared = sum(takewhile(bool, map(eq, previous, key)))
        block += b"".join(map(encode_varint, (shared, len(key) - shared, len(value))))
        block += key[shared:] + value
        previous = key
    return bytes(block) + struct.pack(f"<{len(restarts) + 1}I", *restarts, len(restarts))


def _short_successor(key: bytes) -> bytes:
    """The shortest key that sorts after this one, which official writers use for the last block."""
    kept = len(key) - len(key.lstrip(b"\xff"))
    return key if kept == len(key) else key[:kept] + bytes([key[kept] + 1])
