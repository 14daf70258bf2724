"""Finding and verifying thousands of TFRecord frames at once, with NumPy."""

from __future__ import annotations

from bisect import bisect_left
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wirebook_explorer.core.crc32c import ONES, POLYNOMIAL, TABLE, Data, crc32c, masked, unmasked
from wirebook_explorer.framing.tfrecord.header import (
    CHECKSUM,
    HEADER,
    LENGTH,
    OVERHEAD,
    length_checksum,
)

Offsets = NDArray[np.intp]

_SHORT = 256
_SAMPLE_BYTES = 2**12
_TABLE = np.array(TABLE, np.uint32)
_SHORT_CHECKSUM_STARTS = np.array([length_checksum(n) & 0xFF for n in range(_SHORT)], np.uint8)


def _rewound(state: int) -> int:
    """The state that four zero bytes turn into `state`."""
    for _ in range(32):
        state = ((state ^ POLYNOMIAL) << 1 | 1) if state >> 31 else state << 1
    return state


_INTO_PAYLOAD = crc32c(bytes(LENGTH.size)) ^ _rewound(ONES)


def frame_bounds(data: Data) -> Offsets:
    """Where each whole frame starts, and the last one ends, taking every length on trust."""
    sample = [0]
    _follow(data, sample, _SAMPLE_BYTES)
    long = np.count_nonzero(np.diff(sample) >= _SHORT + OVERHEAD)
    if 8 * long < len(sample) - 1:
        return _bounds_of_short_frames(data)
    _follow(data, sample, len(data))
    return np.array(sample, np.intp)


def _follow(data: Data, bounds: list[int], goal: int) -> None:
    """Add frames one by one until `goal` is reached, or one is not whole."""
    position, size, unpack = bounds[-1], len(data), LENGTH.unpack_from
    goal = min(goal, size - OVERHEAD + 1)
    while position < goal:
        position += unpack(data, position)[0] + OVERHEAD
        if position > size:
            break
        bounds.append(position)


def _bounds_of_short_frames(data: Data) -> Offsets:
    """Take chains of short frames whole, and follow lengths only between one and the next."""
    starts, ends = _short_frames(data)
    lasts = [*np.flatnonzero(ends[:-1] != starts[1:]).tolist(), len(starts) - 1]
    listed = starts.data
    pieces, position = [np.zeros(1, np.intp)], 0
    while True:
        index = bisect_left(listed, position)
        if index < len(listed) and listed[index] == position:
            piece = ends[index : lasts[bisect_left(lasts, index)] + 1]
        else:
            followed = [position]
            _follow(data, followed, listed[index] if index < len(listed) else len(data))
            if len(followed) == 1:
                return np.concatenate(pieces)
            piece = np.array(followed[1:], np.intp)
        pieces.append(piece)
        position = int(piece[-1])


def _short_frames(data: Data) -> tuple[Offsets, Offsets]:
    """Likely frames whose length is one byte. Its seven zeros always cover an aligned 32-bit word.

    One byte of the length's checksum weeds out nearly all that only look like frames. The last
    few bytes are not searched, so every frame that is found is whole.
    """
    words = np.frombuffer(data, "<u4", max(0, len(data) - _SHORT - OVERHEAD) // 4)
    before = np.flatnonzero(words[1:] == 0)
    leading = words[before]
    starts = 4 * before
    for threshold in (2**8, 2**16, 2**24):
        starts += leading >= threshold
    each_byte = np.frombuffer(data, np.uint8)
    lengths = each_byte[starts].astype(np.intp)
    ends = starts + lengths + OVERHEAD
    valid = each_byte[LENGTH.size :][starts] == _SHORT_CHECKSUM_STARTS[lengths]
    if valid.all():
        return starts, ends
    found = np.flatnonzero(valid)  # Picking by a mask takes longer than by its indexes.
    return starts[found], ends[found]


def count_intact(data: NDArray[np.uint8], bounds: Offsets) -> int:
    """How many frames, from the first, pass both their checksums. It overwrites those in `data`.

    Bytes followed by their own CRC leave no remainder, and neither do any number of such pieces
    end to end. So any run of frames is checked in one division. Damage to one frame is caught
    exactly as its own checksum would catch it; damage to several goes unnoticed once in 2^32, as it
    does within one.
    """

    def are_intact(first: int, stop: int) -> bool:
        # To start from all ones, and to end with them, undoes the inversions of a CRC.
        return crc32c(data.data[bounds[first] : bounds[stop]], ONES) == ONES

    good, bad = 0, len(bounds) - 1
    if not bad:
        return 0
    _unmask_checksums(data, bounds)
    if are_intact(good, bad):
        return bad
    while bad - good > 1:
        middle = (good + bad) // 2
        if are_intact(good, middle):
            good = middle
        else:
            bad = middle
    return good


def _unmask_checksums(data: NDArray[np.uint8], bounds: Offsets) -> None:
    """Make each checksum a plain remainder, by working in the inversions that start and end a CRC.

    A seam is one frame's last checksum and the next one's header, which are picked up as one.
    `data` must go on for the size of a header after the last frame.
    """
    seams = np.ndarray((len(data) - OVERHEAD + 1,), f"V{OVERHEAD}", data, strides=(1,))
    offsets = bounds[1:] - CHECKSUM.size
    picked = seams[offsets]
    of_payloads, *_, of_lengths = picked.view("<u4").reshape(len(offsets), -1).T
    of_payloads[:] = ~unmasked(of_payloads.copy())
    for stored in (data[LENGTH.size : HEADER.size].view("<u4"), of_lengths):
        stored[:] = unmasked(stored.copy()) ^ _INTO_PAYLOAD
    seams[offsets] = picked


def first_header(data: Data) -> int | None:
    """Where the first valid header of a record under 4 GiB lies."""
    words = _words_at(data)
    stored = words[LENGTH.size :]
    starts = np.flatnonzero((words[4 : 4 - LENGTH.size] == 0) & (stored != 0))
    state = ~words[starts]
    for _ in range(HEADER.size - CHECKSUM.size):
        state = _TABLE[state & 0xFF] ^ state >> 8
    found = starts[masked(~state) == stored[starts]]
    return int(found[0]) if len(found) else None


def _words_at(data: Data) -> NDArray[Any]:
    """The 32-bit word that starts at each byte."""
    return np.ndarray((len(data) - 3,), "<u4", data, strides=(1,))
