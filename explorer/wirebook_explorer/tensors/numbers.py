"""The ways that numbers are stored: at a fixed width, as varints, or several to a byte."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from functools import cache

from wirebook_explorer.core.jobs import Job, Progress, Shared, finish
from wirebook_explorer.core.source import Slice, Source
from wirebook_explorer.core.varint import CONTINUATION_BYTES, MAX_VARINT_BYTES
from wirebook_explorer.tensors.elements import Elements, UnreadableError, split
from wirebook_explorer.wire.values import unpack

_BLOCK_BYTES = 2**16
_FEW_BYTES = 2**10
"""Varints this short are counted at once and decoded without NumPy."""


class Fixed(Elements):
    """Words one after another. `swapped` is the size of each big-endian number within them."""

    def __init__(self, source: Source, width: int, swapped: int = 0) -> None:
        self.source, self.width, self._swapped = source, width, swapped

    @property
    def count(self) -> int:
        return self.source.size // self.width

    def locate(self, index: int) -> Slice:
        return Slice(self.source, index * self.width, (index + 1) * self.width)

    def read(self, start: int, stop: int) -> bytes:
        words = self.source.read(start * self.width, (stop - start) * self.width)
        if self._swapped < 2:
            return words
        numbers = array({2: "H", 4: "I", 8: "Q"}[self._swapped], words)
        numbers.byteswap()
        return numbers.tobytes()


class Varints(Elements):
    """Varints one after another, each wrapped to `width` bytes or, as `truths`, to 0 or 1."""

    def __init__(self, source: Source, width: int, *, truths: bool = False) -> None:
        self.source, self.width, self._truths = source, width, truths
        self._offsets, self._counts = [0], [0]
        """Where each block of whole varints starts, and how many varints come before it."""
        self._decoded_block, self._decoded = -1, b""
        """The block that was read last, and its words."""
        self._indexing = Shared(self._index)
        if source.size <= _FEW_BYTES:
            finish(self.prepare())

    @property
    def count(self) -> int:
        return self._counts[-1]

    @property
    def is_ready(self) -> bool:
        return self._indexing.done

    def prepare(self) -> Job[None]:
        return self._indexing.wait()

    def first(self, count: int) -> list[bytes]:
        head = self.source.read(0, min(count * MAX_VARINT_BYTES, _FEW_BYTES))
        return split(self._words(head.rstrip(CONTINUATION_BYTES)), self.width)[:count]

    def locate(self, index: int) -> Slice:
        block = bisect_right(self._counts, index) - 1
        ends = [0, *(at + 1 for at, byte in enumerate(self._block(block)) if byte < 0x80)]
        base, within = self._offsets[block], index - self._counts[block]
        return Slice(self.source, base + ends[within], base + ends[within + 1])

    def read(self, start: int, stop: int) -> bytes:
        pieces = []
        while start < stop:
            block = bisect_right(self._counts, start) - 1
            if self._decoded_block != block:
                self._decoded_block, self._decoded = block, self._words(self._block(block))
            before, words = self._counts[block], self._decoded
            pieces.append(words[(start - before) * self.width : (stop - before) * self.width])
            start = self._counts[block + 1]
        return b"".join(pieces)

    def _index(self) -> Job[None]:
        while data := self.source.read(self._offsets[-1], _BLOCK_BYTES):
            whole = data.rstrip(CONTINUATION_BYTES)
            if not whole and len(data) > _FEW_BYTES:
                raise UnreadableError("one of its varints never ends")
            if not whole:
                break
            self._offsets.append(self._offsets[-1] + len(whole))
            self._counts.append(self._counts[-1] + len(whole.translate(None, CONTINUATION_BYTES)))
            yield Progress("Counting values", self._offsets[-1], self.source.size)

    def _block(self, block: int) -> bytes:
        start, end = self._offsets[block : block + 2]
        return self.source.read(start, end - start)

    def _words(self, data: bytes) -> bytes:
        """One word for each byte that ends a varint."""
        if len(data) <= _FEW_BYTES:
            numbers = unpack("bool" if self._truths else "uint64", data)
            if len(numbers) == len(data.translate(None, CONTINUATION_BYTES)):
                return b"".join(number.to_bytes(8, "little")[: self.width] for number in numbers)
        from wirebook_explorer.tensors.arrays import decode_varints

        values = decode_varints(data)
        return (values != 0 if self._truths else values).astype(f"<u{self.width}").tobytes()


class Packed(Elements):
    """Elements of 2, 4 or 6 bits, which fill each of `octets` from its lowest bit."""

    width = 1

    def __init__(self, octets: Elements, bits: int, count: int) -> None:
        self.octets, self._bits, self._expected = octets, bits, count

    @property
    def count(self) -> int:
        """Padding in the last byte does not count."""
        if self.octets.count == self._octets_for(self._expected):
            return self._expected
        return self.octets.count * 8 // self._bits

    @property
    def is_ready(self) -> bool:
        return self.octets.is_ready

    def prepare(self) -> Job[None]:
        return self.octets.prepare()

    def first(self, count: int) -> list[bytes]:
        octets = b"".join(self.octets.first(self._octets_for(count)) or ())
        return split(_unpacked(octets, self._bits)[:count], 1)

    def locate(self, index: int) -> Slice | None:
        first = self.octets.locate(index * self._bits // 8)
        last = self.octets.locate(self._octets_for(index + 1) - 1)
        if first is None or last is None:
            return None
        return Slice(first.parent, first.start, last.end)

    def read(self, start: int, stop: int) -> bytes:
        aligned = start - start % 4
        octets = self.octets.read(aligned * self._bits // 8, self._octets_for(stop))
        return _unpacked(octets, self._bits)[start - aligned : stop - aligned]

    def _octets_for(self, count: int) -> int:
        return (count * self._bits + 7) // 8


def _unpacked(octets: bytes, bits: int) -> bytes:
    """Packed elements, spread out to a byte each.

    Four elements always fill a whole number of bytes. So the first element of every such group is
    extracted in one pass, then the second, and so on, with no loop over the elements.
    """
    count, group = len(octets) * 8 // bits, bits // 2
    octets += bytes(-len(octets) % group)
    groups = len(octets) // group
    words = bytearray(4 * groups)
    for slot in range(4):
        octet, shift = divmod(slot * bits, 8)
        found = octets[octet::group].translate(_bit_field(shift, bits))
        if shift + bits > 8:
            rest = octets[octet + 1 :: group].translate(_bit_field(shift - 8, bits))
            found = (int.from_bytes(found) | int.from_bytes(rest)).to_bytes(groups)
        words[slot::4] = found
    return bytes(words[:count])


@cache
def _bit_field(shift: int, bits: int) -> bytes:
    """A table that shifts a byte right, or left by up to eight, and keeps its low bits."""
    return bytes(((octet << 8) >> (8 + shift)) % 2**bits for octet in range(256))
