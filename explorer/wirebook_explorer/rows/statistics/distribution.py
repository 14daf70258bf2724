"""The range, mean and quantiles of any number of numbers."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from wirebook_explorer.wire.columns.numbers import Array

_SIGN = np.uint64(2**63)
_FRACTION_BITS = 52
_LEAST_FLOAT = Fraction(1, 2**1074)


class Distribution:
    """Numbers are counted in buckets: those that agree in all but their last `shift` bits.

    The shift is the least that keeps the buckets few enough. It depends only on the numbers, so
    parts merge to the same result in any order. The range and the mean are always exact.
    """

    def __init__(self) -> None:
        self.count = 0
        self.least: float | None = None
        self.greatest: float | None = None
        self.is_whole = True
        self._total = Fraction()
        self._shift = 0
        self._keys: Array = np.zeros(0, np.uint64)
        self._counts: Array = np.zeros(0, np.int64)

    @property
    def mean(self) -> float | None:
        return float(self._total / self.count) if self.count else None

    @property
    def is_exact(self) -> bool:
        """Whether quantiles and counts are."""
        return self._shift == 0

    def add(self, numbers: Array, counts: Array, room: int) -> None:
        """Different finite 64-bit numbers in order, and how often each occurs."""
        if not len(numbers):
            return
        part = Distribution()
        part.count, part.is_whole = int(counts.sum()), numbers.dtype.kind != "f"
        part.least, part.greatest = numbers[0].item(), numbers[-1].item()
        if part.is_whole:
            high, low = ((half.astype(np.int64) * counts).sum() for half in divmod(numbers, 2**32))
            part._total = Fraction(int(high) * 2**32 + int(low))
        else:
            part._total = _exact_sum(numbers, counts)
        bits = (numbers.astype(np.float64) + 0.0).view(np.uint64)
        part._keys, part._counts = np.where(bits >= _SIGN, ~bits, bits | _SIGN), counts
        self.absorb(part, room)

    def absorb(self, other: Distribution, room: int) -> None:
        if other.least is None or other.greatest is None:
            return
        self.count += other.count
        self._total += other._total
        self.is_whole &= other.is_whole
        self.least = other.least if self.least is None else min(self.least, other.least)
        self.greatest = (
            other.greatest if self.greatest is None else max(self.greatest, other.greatest)
        )
        shift = max(self._shift, other._shift)
        keys = np.concatenate(
            [each._keys >> np.uint64(shift - each._shift) for each in (self, other)]
        )
        order = np.argsort(keys, kind="stable")
        keys, counts = keys[order], np.concatenate([self._counts, other._counts])[order]
        # Neighbours stay apart for as long as the shift keeps a bit in which they differ.
        differences = keys[1:] ^ keys[:-1]
        further = 0
        if len(differences) >= room:
            further = int(np.partition(differences, -room)[-room]).bit_length()
        firsts = np.flatnonzero(np.concatenate([[True], differences >> np.uint64(further) != 0]))
        self._keys, self._counts = (
            keys[firsts] >> np.uint64(further),
            np.add.reduceat(counts, firsts),
        )
        self._shift = shift + further

    def quantiles(self, shares: Sequence[float]) -> list[float]:
        """Between two numbers it interpolates, as NumPy does. There must be a number."""
        ranks = np.array(shares) * (self.count - 1)
        numbers, ends = self.numbers(), np.cumsum(self._counts)
        below, above = (
            numbers[np.searchsorted(ends, at(ranks), "right")] for at in (np.floor, np.ceil)
        )
        between = np.where(below == above, below, below * (1 - ranks % 1) + above * (ranks % 1))
        return [int(q) if self.is_whole and q.is_integer() else q for q in between.tolist()]

    def counts_below(self, edges: Sequence[float]) -> list[int]:
        """How many numbers are less than each edge."""
        totals = np.concatenate([[0], np.cumsum(self._counts)])
        counts: list[int] = totals[
            np.searchsorted(self.numbers(), np.array(edges, np.float64))
        ].tolist()
        return counts

    def numbers(self) -> Array:
        """The middle of each bucket, in order."""
        keys = self._keys << np.uint64(self._shift) | np.uint64(2**self._shift // 2)
        numbers = np.where(keys >= _SIGN, keys ^ _SIGN, ~keys).view(np.float64)
        clipped: Array = np.clip(numbers, float(self.least or 0), float(self.greatest or 0))
        return np.floor(clipped) if self.is_whole and self._shift else clipped


def _exact_sum(numbers: Array, counts: Array) -> Fraction:
    """Of floats in order. Those with one sign and exponent are neighbours, and add as integers."""
    bits = numbers.astype(np.float64, copy=False).view(np.int64)
    heads = bits >> _FRACTION_BITS
    firsts = np.flatnonzero(np.concatenate([[True], heads[1:] != heads[:-1]]))
    half = _FRACTION_BITS // 2
    pieces = ((bits >> half & 2**half - 1) * counts, (bits & 2**half - 1) * counts, counts)
    sums = (np.add.reduceat(piece, firsts).tolist() for piece in pieces)
    total = 0
    for head, high, low, count in zip(heads[firsts].tolist(), *sums, strict=True):
        exponent = head & 0x7FF
        significands = (high << half) + low + (count << _FRACTION_BITS if exponent else 0)
        total += (significands << max(exponent - 1, 0)) * (-1 if head < 0 else 1)
    return Fraction(total, _LEAST_FLOAT.denominator)
