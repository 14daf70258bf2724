"""CRC-32C, which the standard library lacks, at speed without compiled code.

A CRC is the remainder of a division by a polynomial, so adding a multiple of that polynomial to
the data changes nothing. x^209 + x^144 + x^54 + x^39 + x^14 + 1 is such a multiple, and stays one
when every exponent is doubled. Whole stretches are therefore folded onto later ones with five
XORs, of NumPy arrays or of long integers, and only the last few bytes go through the usual table.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Crc = TypeVar("Crc", int, "NDArray[Any]")

ONES = 0xFFFFFFFF
POLYNOMIAL = 0x82F63B78
_MASK_DELTA = 0xA282EAD8

_TAPS = (65, 155, 170, 195, 209)
"""How far ahead each unit of data is folded: the multiple's exponents, subtracted from 209."""
_STRETCH = _TAPS[0]
_REACH = _STRETCH + _TAPS[-1]
_LARGEST_SCALE = 128
"""In 64-bit words; it keeps the stretches in use within the processor's cache."""

_TABLE_BYTES = 80
_INTEGER_BYTES = 2**14
_WORTH_IMPORTING_NUMPY = 2**23


def _table_entry(state: int) -> int:
    for _ in range(8):
        state = state >> 1 ^ POLYNOMIAL * (state & 1)
    return state


TABLE = [_table_entry(byte) for byte in range(256)]


def crc32c(data: bytes | bytearray | memoryview, crc: int = 0) -> int:
    """The checksum of `data`, continuing from `crc`, that of the bytes before it."""
    if len(data) <= (_INTEGER_BYTES if "numpy" in sys.modules else _WORTH_IMPORTING_NUMPY):
        return _advance(crc ^ ONES, data) ^ ONES
    import numpy as np

    copy = np.frombuffer(data, np.uint8).copy()
    copy[:4].view("<u4")[0] ^= crc ^ ONES
    return remainder(copy) ^ ONES


def masked(crc: Crc) -> Crc:
    """The form in which files store a checksum, so that one can safely cover another."""
    stored: Crc = ((crc >> 15 | crc << 17) + _MASK_DELTA) & ONES
    return stored


def unmasked(stored: Crc) -> Crc:
    rotated = (stored - _MASK_DELTA) & ONES
    crc: Crc = (rotated >> 17 | rotated << 15) & ONES
    return crc


def remainder(scratch: NDArray[np.uint8]) -> int:
    """The bare remainder, with no inversion before or after. It overwrites `scratch`."""
    words = scratch[: len(scratch) // 8 * 8].view("<u8")
    start, scale = 0, _LARGEST_SCALE
    while scale:
        stretch = _STRETCH * scale
        while len(words) - start >= _REACH * scale:
            folded = words[start : start + stretch]
            for tap in _TAPS:
                target = words[start + tap * scale : start + tap * scale + stretch]
                target ^= folded
            start += stretch
        scale //= 2
    return _advance(0, scratch[8 * start :].tobytes())


def _advance(state: int, data: bytes | bytearray | memoryview) -> int:
    if len(data) > _TABLE_BYTES:
        state, data = 0, _fold(int.from_bytes(data, "little") ^ state, 8 * len(data))
    for byte in data:
        state = TABLE[state & 0xFF ^ byte] ^ state >> 8
    return state


def _fold(value: int, bits: int) -> bytes:
    """A few bytes that leave the same remainder as the `bits` of `value`, lowest first."""
    while bits > 8 * _TABLE_BYTES // 2:
        scale = 1 << (bits // _REACH).bit_length() - 1
        stretch = _STRETCH * scale
        folded = value & (1 << stretch) - 1
        value >>= stretch
        spread = 0
        for tap in _TAPS:
            spread ^= folded << tap * scale - stretch
        value ^= spread
        bits -= stretch
    return (value << -bits % 8).to_bytes((bits + 7) // 8, "little")
