"""A tensor as arrays in NumPy's .npy format, streamed and without pickle.

Without pickle, NumPy has only fixed-width strings, which drop trailing NULs and pad every string
to the longest. Strings that this does not suit can be written as two arrays of numbers instead.
"""

from __future__ import annotations

import io
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.tensors import arrays
from wirebook_explorer.tensors.elements import CHUNK_STRINGS, Elements
from wirebook_explorer.tensors.tensor import Tensor

_PIECE_BYTES = 2**20
_END = np.dtype("<i8")
_HARMLESS_BYTES = 2**20
_MOST_GROWTH = 32
"""Padding is wasteful if it makes strings this many times larger, and over `_HARMLESS_BYTES`."""


class NpyFile(NamedTuple):
    """One array, not yet read."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    values: Callable[[], Iterator[bytes]]

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def pieces(self) -> Iterator[bytes]:
        header = io.BytesIO()
        layout = {"descr": self.dtype.str, "fortran_order": False, "shape": self.shape}
        np.lib.format.write_array_header_1_0(header, layout)
        yield header.getvalue()
        yield from self.values()


class Strings(NamedTuple):
    """A tensor of strings, measured."""

    tensor: Tensor
    elements: Elements
    longest: int
    total_bytes: int
    has_trailing_nul: bool

    @classmethod
    def measure(cls, tensor: Tensor, elements: Elements) -> Job[Strings]:
        longest, total, has_trailing_nul = 1, 0, False
        for chunk in elements.chunks(tensor.count):
            for string in map(chunk.elements.locate, range(chunk.start, chunk.stop)):
                if string is not None and string.size:
                    longest = max(longest, string.size)
                    total += string.size * chunk.repeat
                    has_trailing_nul |= string.read(string.size - 1, 1) == b"\0"
            yield Progress("Measuring strings", chunk.stop, tensor.count)
        return cls(tensor, elements, longest, total, has_trailing_nul)

    @property
    def is_padding_wasteful(self) -> bool:
        unpadded = self.total_bytes + self.tensor.count * _END.itemsize
        return self.padded().size > max(_HARMLESS_BYTES, _MOST_GROWTH * unpadded)

    def padded(self) -> NpyFile:
        """The strings in one of NumPy's fixed-width types."""
        code = "<U" if self.tensor.type.kind == "text" else "S"
        dtype = np.dtype(f"{code}{self.longest}")
        return NpyFile(self.tensor.name, dtype, self.tensor.shape, partial(self._padded, dtype))

    def joined(self) -> list[NpyFile]:
        """`NAME.bytes`, all the strings end to end, and `NAME.ends`, where each of them ends."""
        name, shape = self.tensor.name, self.tensor.shape
        return [
            NpyFile(f"{name}.bytes", np.dtype(np.uint8), (self.total_bytes,), self._bytes),
            NpyFile(f"{name}.ends", _END, shape, self._ends),
        ]

    def _padded(self, dtype: np.dtype[Any]) -> Iterator[bytes]:
        for start, stop in self._steps(dtype.itemsize):
            strings = arrays.strings(self.tensor.type, self.elements, start, stop)
            yield np.array(strings, dtype).tobytes()

    def _bytes(self) -> Iterator[bytes]:
        for start, stop in self._steps(self.longest):
            yield b"".join(map(self.elements.string, range(start, stop)))

    def _ends(self) -> Iterator[bytes]:
        end = 0
        for start, stop in self._steps(_END.itemsize):
            ends = end + arrays.string_lengths(self.elements, start, stop).cumsum()
            end = int(ends[-1])
            yield ends.astype(_END).tobytes()

    def _steps(self, bytes_each: int) -> Iterator[tuple[int, int]]:
        """Ranges of strings that are small enough to hold at once."""
        count, step = self.tensor.count, max(1, min(CHUNK_STRINGS, _PIECE_BYTES // bytes_each))
        return ((start, min(start + step, count)) for start in range(0, count, step))


def numbers(tensor: Tensor, elements: Elements) -> NpyFile:
    def values() -> Iterator[bytes]:
        for start, stop in elements.steps(tensor.count):
            yield arrays.decode(tensor.type, elements.read(start, stop)).tobytes()

    return NpyFile(tensor.name, np.dtype(tensor.type.array_code), tensor.shape, values)
