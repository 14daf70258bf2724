"""Grouping equal byte strings, without making a Python object for each."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from wirebook_explorer.wire.columns.numbers import Array, words_at

_LONGEST_HASHED = 128
_MULTIPLIERS = (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93)
_HIGH_BITS = np.uint64(0x8080808080808080)
_SLOT_BITS = 14


class Strings:
    """The strings in `starts[i]..ends[i]` of `data`."""

    def __init__(self, data: Array, starts: Array, ends: Array) -> None:
        self._data, self._starts, self._ends = data, starts, ends
        self._sizes = ends - starts
        self._are_short = len(starts) > 0 and self._sizes.max() <= _LONGEST_HASHED

    def are_short_and_ascii(self) -> bool:
        """A check of text that is far quicker than grouping it, where few strings are alike."""
        return self._are_short and not any(
            np.bitwise_or.reduce(word) & _HIGH_BITS for word in self._words[1:]
        )

    def distinct(self) -> tuple[list[bytes], Array]:
        """The different strings, in no particular order, and each one's index among them."""
        starts, ends, twins = self._starts, self._ends, self._twins()
        if len(twins) and not twins.any():
            return [self._data[starts[0] : ends[0]].tobytes()], twins
        chosen = np.flatnonzero(twins == np.arange(len(twins), dtype=np.intp))
        view = self._data.data
        indexes: dict[bytes, int] = {}
        index_of = np.empty(len(starts), np.intp)
        index_of[chosen] = [
            indexes.setdefault(bytes(view[start:end]), len(indexes))
            for start, end in zip(starts[chosen].tolist(), ends[chosen].tolist(), strict=True)
        ]
        return list(indexes), index_of[twins]

    @cached_property
    def _words(self) -> list[Array]:
        return _words(self._data, self._starts, self._sizes)

    def _twins(self) -> Array:
        """For each string, the index of an equal one that stands for it; a long one's own."""
        if self._are_short:
            return _twins(self._words)
        twins = np.arange(len(self._sizes), dtype=np.intp)
        if len(rows := np.flatnonzero(self._sizes <= _LONGEST_HASHED)):
            twins[rows] = rows[_twins(_words(self._data, self._starts[rows], self._sizes[rows]))]
        return twins


def _twins(parts: list[Array]) -> Array:
    """For each string, given as `_words`, the index of an equal string, which may be its own.

    Every string is written to its slot in a hash table, and the last to arrive keeps the slot. Each
    is then compared in full with its slot's keeper. Those that differ try again with another hash,
    and after the last hash they represent themselves.
    """
    if all((part == part[0]).all() for part in parts):
        return np.zeros(len(parts[0]), np.intp)
    rows = twins = np.arange(len(parts[0]), dtype=np.intp)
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
