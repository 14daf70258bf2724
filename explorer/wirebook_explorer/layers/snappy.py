"""Snappy: one raw block, its own stream format, or the one that Java's library and Kafka use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wirebook_explorer.core import snappy
from wirebook_explorer.core.crc32c import crc32c, masked
from wirebook_explorer.core.limits import MAX_INFLATED_BYTES
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import BytesSource, Source
from wirebook_explorer.core.varint import VarintTooLongError, encode_varint, read_varint
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.layers.base import Likelihood, Unwrapped, Wrapper
from wirebook_explorer.schema.model import Message

_STREAM_SIGNATURE = b"\xff\x06\0\0sNaPpY"
_STORED, _FIRST_SKIPPABLE = 1, 0x80
_JAVA_SIGNATURE = b"\x82SNAPPY\0"
_JAVA_HEADER_BYTES = 16
_GREATEST_RATIO = 32
_BLOCK_BYTES = 2**15
_LONG_LITERAL = 63 << 2
"""The tag of a literal whose length follows in four bytes."""


class _Block(NamedTuple):
    start: int
    content: bytes
    is_cut: bool = False
    is_stored: bool = False
    checksum: int | None = None


class Snappy(Wrapper):
    name = "snappy"
    reason = "It is compressed with Snappy."

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        """A raw block has no signature, but must expand to just the length that it starts with."""
        if head.startswith((_STREAM_SIGNATURE, _JAVA_SIGNATURE)):
            return Likelihood.CERTAIN
        try:
            size, _ = read_varint(head, 0, 5)
        except (IndexError, VarintTooLongError):
            return None
        stored = source.available(2 * size + 32)
        if not 0 < size <= _GREATEST_RATIO * stored or stored == 2 * size + 32:
            return None
        _, end, damage = snappy.decompress(head, size)
        is_whole = damage is None and end == stored
        goes_on = len(head) < stored and damage == snappy.ENDS_EARLY
        return Likelihood.POSSIBLE if is_whole or goes_on else None

    def unwrap(self, source: Source) -> Unwrapped:
        output, problems = bytearray(), []
        for block in _blocks(source.read(0, min(source.size, 2 * MAX_INFLATED_BYTES))):
            data, failure = _expanded(block, MAX_INFLATED_BYTES - len(output))
            output += data
            if failure:
                problems.append(Problem.at(source, block.start, *failure))
                break
        return Unwrapped(self, BytesSource(bytes(output), source.name, self.name), problems)

    def wrap(
        self, chunks: Iterable[bytes], type: Message | None, like: Source | None
    ) -> Iterator[bytes]:
        """A raw block, unless `like` is one of the streams. Nothing is made smaller."""
        head, data = like.read(0, _JAVA_HEADER_BYTES) if like else b"", b"".join(chunks)
        parts = (data[at : at + _BLOCK_BYTES] for at in range(0, len(data), _BLOCK_BYTES))
        if head.startswith(_STREAM_SIGNATURE):
            yield _STREAM_SIGNATURE
            for part in parts:
                body = masked(crc32c(part)).to_bytes(4, "little") + part
                yield bytes([_STORED]) + len(body).to_bytes(3, "little") + body
        elif head.startswith(_JAVA_SIGNATURE):
            yield head
            yield from (len(block).to_bytes(4) + block for block in map(_literal_block, parts))
        else:
            yield _literal_block(data)


def _literal_block(data: bytes) -> bytes:
    literal = bytes([_LONG_LITERAL]) + (len(data) - 1).to_bytes(4, "little") if data else b""
    return encode_varint(len(data)) + literal + data


def _blocks(data: bytes) -> Iterator[_Block]:
    if data.startswith(_JAVA_SIGNATURE):
        start = _JAVA_HEADER_BYTES
        while start < len(data):
            end = start + 4 + int.from_bytes(data[start : start + 4])
            yield _Block(start, data[start + 4 : end], is_cut=end > len(data))
            start = end
    elif data.startswith(_STREAM_SIGNATURE):
        start = 0
        while start < len(data):
            kind, end = (
                data[start],
                start + 4 + int.from_bytes(data[start + 1 : start + 4], "little"),
            )
            checksum = int.from_bytes(data[start + 4 : start + 8], "little")
            if kind < _FIRST_SKIPPABLE:
                yield _Block(
                    start, data[start + 8 : end], end > len(data), kind == _STORED, checksum
                )
            start = end
    else:
        yield _Block(0, data)


def _expanded(block: _Block, room: int) -> tuple[bytes, tuple[str, str] | None]:
    """The block's bytes, and the code and message of whatever is wrong with it."""
    if block.is_stored:
        data, end, damage = block.content, len(block.content), None
    else:
        data, end, damage = snappy.decompress(block.content, room)
    if len(data) > room or (damage and "limit" in damage):
        why = f"The Snappy data expands past {byte_size(MAX_INFLATED_BYTES)}. Decompress it first."
        return data[:room], ("limit", why)
    if block.is_cut or damage == snappy.ENDS_EARLY:
        return data, ("truncated", "The Snappy data is truncated. What comes before is shown.")
    if damage or end < len(block.content):
        why = f"The Snappy data is corrupt: {damage or 'stray bytes follow a block'}."
        return data, ("bad-compression", f"{why} What comes before is shown.")
    if block.checksum not in (None, masked(crc32c(data))):
        return data, ("checksum", "A Snappy block fails its checksum. Fetch the file again.")
    return data, None
