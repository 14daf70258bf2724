"""Grouping equal byte strings, without making a Python object for each."""

from __future__ import annotations

import numpy as np

from wirebook_explorer.wire.columns.numbers import Array, words_at

_LONGEST_HASHED = 128
_MULTIPLIERS = (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93)
_HIGH_BITS = np.uint64(0x8080808080808080)
_SLOT_BITS = 14


def distinct(data: Array, starts: Array, ends: Array) -> tuple[list[bytes], Array]:
    """The different strings, in no particular order, and each range's index among them."""
    twins = _twins(data, starts, ends - starts)
    if len(twins) and not twins.any():
        return [data[starts[0] : ends[0]].tobytes()], twins
    chosen = np.flatnonzero(twins == np.arange(len(twins), dtype=np.intp))
    view = data.data
    indexes: dict[bytes, int] = {}
    index_of = np.empty(len(starts), np.intp)
    index_of[chosen] = [
        indexes.setdefault(bytes(view[start:end]), len(indexes))
        for start, end in zip(starts[chosen].tolist(), ends[chosen].tolist(), strict=True)
    ]
    return list(indexes), index_of[twins]


def are_short_and_ascii(data: Array, starts: Array, ends: Array) -> bool:
    """A check of text that is far quicker than grouping it, where few strings are alike."""
    sizes = ends - starts
    if sizes.max(initial=0) > _LONGEST_HASHED or not len(sizes):
        return False
    return not any(
        np.bitwise_or.reduce(word) & _HIGH_BITS for word in _words(data, starts, sizes)[1:]
    )


def _twins(data: Array, starts: Array, sizes: Array) -> Array:
    """For each string, the index of an equal string that represents it, which may be its own.

    Every string is written to its slot in a hash table, and the last to arrive keeps the slot. Each
    is then compared in full with its slot's keeper. Those that differ try again with another hash,
    and after the last hash they represent themselves, as long strings do from the start.
    """
    rows = twins = np.arange(len(starts), dtype=np.intp)
    if len(rows) and sizes.max() > _LONGEST_HASHED:
        rows = np.flatnonzero(sizes <= _LONGEST_HASHED)
        starts, sizes = starts[rows], sizes[rows]
    if not len(rows):
        return twins
    parts = _words(data, starts, sizes)
    if len(rows) == len(twins) and all((part == part[0]).all() for part in parts):
        return np.zeros(len(rows), np.intp)
    for multiplier in _MULTIPLIERS:
        rivals = _slot_keepers(parts, multiplier)
        differs = parts[0] != parts[0][rivals]
        for part in parts[1:]:
            differs |= part != part[rivals]
        losers = np.flatnonzero(differs)
        rivals[losers] = losers
        if len(rows) == len(twins):
            twins = rivals
        else:
            twins[rows] = rows[rivals]
        if not len(losers):
            break
        rows, parts = rows[losers], [part[losers] for part in parts]
    return twins


def _words(data: Array, starts: Array, sizes: Array) -> list[Array]:
    """Columns that identify each string: its size, then its bytes as 64-bit words.

    Whatever follows the string is shifted out: NumPy shifts a whole word or more to zero.
    """
    shortest, longest = int(sizes.min()), int(sizes.max())
    parts = [sizes]
    words = words_at(data, starts, -(-longest // 8)) if longest else ()
    for skip, word in zip(range(0, longest, 8), words, strict=True):
        if skip + 8 > shortest:
            word <<= (np.maximum(skip + 8 - sizes, 0) << 3).astype(np.uint64)
        parts.append(word)
    return parts


def _slot_keepers(parts: list[Array], multiplier: int) -> Array:
    """For each string, the index of the last one that hashes to the same slot."""
    hashes = parts[0].astype(np.uint64)
    for word in parts[1:]:
        hashes ^= word ^ word >> 32
        hashes *= np.uint64(multiplier)
    hashes >>= 64 - _SLOT_BITS
    slots = hashes.astype(np.intp)
    table = np.empty(2**_SLOT_BITS, np.intp)
    table[slots] = np.arange(len(slots), dtype=np.intp)
    return table[slots]
