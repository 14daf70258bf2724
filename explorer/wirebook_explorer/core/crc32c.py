"""CRC-32C, which the standard library lacks: from google-crc32c, or in a browser from hash-wasm.

A first view does not wait for that download, and its few checksums are worked out here. A CRC is
the remainder of a division by a polynomial, so adding a multiple of that polynomial to the data
changes nothing. x^209 + x^144 + x^54 + x^39 + x^14 + 1 is such a multiple, and stays one when
every exponent is doubled. Whole stretches are therefore folded onto later ones with five XORs of
long integers, and only the last few bytes go through the usual table.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

if TYPE_CHECKING:
    from numpy.typing import NDArray

Crc = TypeVar("Crc", int, "NDArray[Any]")
Data: TypeAlias = bytes | bytearray | memoryview
Library: TypeAlias = Callable[[Data, int], int | None]
"""Gives what `crc32c` does, or None while it is not loaded."""

ONES = 0xFFFFFFFF
POLYNOMIAL = 0x82F63B78
_MASK_DELTA = 0xA282EAD8

_TAPS = (65, 155, 170, 195, 209)
"""How far ahead each bit of data is folded: the multiple's exponents, subtracted from 209."""
_STRETCH = _TAPS[0]
_REACH = _STRETCH + _TAPS[-1]
_TABLE_BYTES = 80

_IS_NATIVE = sys.platform != "emscripten"
_libraries: list[Library] = []

if _IS_NATIVE:
    import google_crc32c


def _table_entry(state: int) -> int:
    for _ in range(8):
        state = state >> 1 ^ POLYNOMIAL * (state & 1)
    return state


TABLE = [_table_entry(byte) for byte in range(256)]


def crc32c(data: Data, crc: int = 0) -> int:
    """The checksum of `data`, continuing from `crc`, that of the bytes before it."""
    if _IS_NATIVE:
        return int(google_crc32c.extend(crc, data))
    if _libraries and len(data) > _TABLE_BYTES and (found := _libraries[0](data, crc)) is not None:
        return found
    return _advance(crc ^ ONES, data) ^ ONES


def use_library(library: Library) -> None:
    """For the browser, whose library is JavaScript's."""
    _libraries[:] = [library]


def masked(crc: Crc) -> Crc:
    """The form in which files store a checksum, so that one can safely cover another."""
    stored: Crc = ((crc >> 15 | crc << 17) + _MASK_DELTA) & ONES
    return stored


def unmasked(stored: Crc) -> Crc:
    rotated = (stored - _MASK_DELTA) & ONES
    crc: Crc = (rotated >> 17 | rotated << 15) & ONES
    return crc


def _advance(state: int, data: Data) -> int:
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
