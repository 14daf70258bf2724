"""Bare pixels: how a bytes value of a known height and width is laid out, and how to show it."""

from __future__ import annotations

import struct
from typing import NamedTuple

from wirebook_explorer.core.images import PNG_COLOUR_TYPES

_SAMPLED_NUMBERS = 1024
_WHITE = 255
_MOST_CLASSES = 32
"""A grey picture of integers that are all below this is a mask, with a number for each class."""
_TYPES = {"float32": "f", "int32": "i", "float64": "d", "int64": "q", "uint16": "H", "uint8": "B"}
"""Each type's `struct` code, in the order that they are tried."""


class Layout(NamedTuple):
    type: str
    channels: int


def layouts(pixel_bytes: int, channels: int | None) -> list[Layout]:
    """Every layout with so many bytes to a pixel, and with so many channels if that is known."""
    return [
        Layout(type, count)
        for type, code in _TYPES.items()
        for count in PNG_COLOUR_TYPES
        if count * struct.calcsize(code) == pixel_bytes and channels in (None, count)
    ]


def likeliest(candidates: list[Layout], data: bytes) -> Layout:
    """The first layout in which the numbers are believable, or else the last.

    Four bytes to a pixel may be RGBA or one float32, for example. Colours read as floats come out
    as NaN, or absurdly large or small.
    """
    return next((each for each in candidates if _is_believable(each.type, data)), candidates[-1])


def as_bytes(data: bytes, layout: Layout) -> bytes:
    """A byte for each number, scaled so that the picture can be seen. NaN is black."""
    if layout.type == "uint8":
        dimmest_kept = _MOST_CLASSES if layout.channels == 1 else 2
        if data.translate(None, bytes(range(dimmest_kept))):
            return data
        brightest = max(data) or 1
        return data.translate(bytes(min(n * _WHITE // brightest, _WHITE) for n in range(256)))

    import numpy as np

    with np.errstate(all="ignore"):
        numbers = np.frombuffer(data, f"<{_TYPES[layout.type]}").astype(np.float64)
        finite = numbers[np.isfinite(numbers)]
        low, high = finite.min(initial=0), finite.max(initial=0)
        if low == 0 and high <= 1:
            high = 1
        elif low == 0 and _MOST_CLASSES <= high <= _WHITE:
            high = _WHITE
        shares = np.nan_to_num((numbers - low) / (high - low)).clip(0, 1)
    return bytes(np.rint(shares * _WHITE).astype(np.uint8))


def _is_believable(type: str, data: bytes) -> bool:
    """Whether nearly all of a sample of the numbers that are not zero are of an everyday size."""
    number = struct.Struct(f"<{_TYPES[type]}")
    count = len(data) // number.size
    indexes = range(0, count, count // _SAMPLED_NUMBERS | 1)
    sample = [number.unpack_from(data, index * number.size)[0] for index in indexes]
    sizes = [abs(value) for value in sample if value]
    # Some pixels may be NaN or infinite, where a sensor had no reading.
    return 4 * sum(1e-12 < size < 2**16 for size in sizes) >= 3 * len(sizes)
