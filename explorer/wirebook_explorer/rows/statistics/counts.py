"""How many different values there are, and which are commonest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from heapq import nsmallest
from typing import Any, NamedTuple

import numpy as np

from wirebook_explorer.rows.blocks.values import as_bytes, hashes_of, number_hashes
from wirebook_explorer.wire.columns.numbers import Array

_LONGEST_KEPT = 200
_SMALLEST_HASHES = 4096
"""The estimate of how many values differ has a standard error of one over its root: 1.6%."""
_CANDIDATES = 512
"""Values that go on being counted once there are too many to count them all."""


class Long(NamedTuple):
    """Stands for text or bytes that are too long to keep."""

    start: str | bytes
    size: int
    hash: int


class Counts:
    """Exact while there is room. After that, `distinct` is estimated and counts may be too low."""

    def __init__(self) -> None:
        self.is_exact = True
        self._counts: Counter[Any] = Counter()
        self._hashes: Array = np.zeros(0, np.uint64)
        """The smallest that have been seen, in order. Their density shows how many there are."""

    @property
    def distinct(self) -> int:
        if self.is_exact:
            return len(self._counts)
        return round((len(self._hashes) - 1) * 2**64 / (int(self._hashes[-1]) + 1))

    def top(self, most: int) -> list[tuple[Any, int]]:
        """The commonest values with their counts. Those that tie are in order of value."""
        return nsmallest(most, self._counts.items(), key=lambda item: (-item[1], order_of(item[0])))

    def add_numbers(self, numbers: Array, counts: Array, room: int) -> None:
        """Different 64-bit numbers, and how often each occurs."""
        self._note(number_hashes(numbers), room)
        self.is_exact &= len(numbers) <= room
        if not self.is_exact and len(numbers) > _CANDIDATES:
            chosen = np.argpartition(counts, -_CANDIDATES)[-_CANDIDATES:]
            known = [value for value in self._counts if type(value) is type(numbers[0].item())]
            chosen = np.union1d(chosen, _positions(numbers, known))
            numbers, counts = numbers[chosen], counts[chosen]
        self._count(dict(zip(numbers.tolist(), counts.tolist(), strict=True)), room)

    def add_labels(self, counts: dict[Any, int], room: int) -> None:
        """Values that `kept` has been through, and how often each occurs."""
        fresh = [value for value in counts if value not in self._counts]
        long = np.array([value.hash for value in fresh if isinstance(value, Long)], np.uint64)
        short = hashes_of(as_bytes(value) for value in fresh if not isinstance(value, Long))
        self._note(np.concatenate([long, short]), room)
        self._count(counts, room)

    def absorb(self, other: Counts, room: int) -> None:
        self.is_exact &= other.is_exact
        self._note(other._hashes, room)
        self._count(other._counts, room)

    def _note(self, hashes: Array, room: int) -> None:
        most = min(room, _SMALLEST_HASHES)
        if len(self._hashes) >= most:
            hashes = hashes[hashes < self._hashes[-1]]
        elif not self.is_exact and len(self._hashes):
            most = len(self._hashes)  # Larger ones have been dropped, so it cannot grow again.
        if len(hashes) or len(self._hashes) > most:
            merged = np.sort(np.concatenate([self._hashes, hashes]))
            self._hashes = merged[np.concatenate([[True], merged[1:] != merged[:-1]])][:most]

    def _count(self, counts: dict[Any, int], room: int) -> None:
        self._counts.update(counts)
        self.is_exact &= len(self._counts) <= room
        if not self.is_exact and len(self._counts) > (most := min(room, _CANDIDATES)):
            self._counts = Counter(dict(self._counts.most_common(most)))


def kept(labels: Sequence[Any]) -> list[Any]:
    """The values, each in a form that is small enough to keep."""
    return [
        Long(label[:_LONGEST_KEPT], len(label), int(hashes_of([as_bytes(label)])[0]))
        if isinstance(label, str | bytes) and len(label) > _LONGEST_KEPT
        else label
        for label in labels
    ]


def order_of(value: Any) -> tuple[int, Any]:
    """A key that puts values of any types in order: numbers, text, bytes, and then the rest."""
    value = value.start if isinstance(value, Long) else value
    for rank, types in enumerate((int | float, str, bytes)):
        if isinstance(value, types):
            return rank, value
    return 3 + (value is None), repr(value)


def _positions(numbers: Array, wanted: list[Any]) -> Array:
    """Where the wanted numbers are, or would be, among those that are in order."""
    within = [each for each in wanted if numbers[0].item() <= each <= numbers[-1].item()]
    return np.searchsorted(numbers, np.array(within, numbers.dtype))
