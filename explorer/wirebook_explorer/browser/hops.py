"""Guessing where a reader that skips large payloads will land next.

A model's layers repeat, and so do the distances between its tensors' headers.
"""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate, cycle, islice, pairwise, takewhile

DRIFT = 2**10
"""How far off a guess may be and still be of use: names differ in length."""

_MOST_GUESSES = 32
_REMEMBERED = 128
_ALIKE = 64
_HOPS_TO_MATCH = 2


class Hops:
    def __init__(self) -> None:
        self._landings: list[int] = []

    def after(self, offset: int) -> list[int]:
        """Note a landing, and guess the next ones: the more, the longer the pattern has held."""
        landings = self._landings
        landings[bisect_left(landings, offset - DRIFT) :] = [offset]
        del landings[:-_REMEMBERED]
        hops = [later - earlier for earlier, later in pairwise(landings)]
        periods = range(1, len(hops) - _HOPS_TO_MATCH + 1)
        period = max(periods, key=lambda period: _repeats(hops, period), default=0)
        matched = _repeats(hops, period) if period else 0
        if matched < _HOPS_TO_MATCH:
            return []
        coming = islice(cycle(hops[-period:]), min(2 * matched, _MOST_GUESSES))
        guesses = list(accumulate(coming, initial=offset))[1:]
        landings += guesses  # A right guess is fetched ahead, so `after` never hears of it.
        return guesses


def _repeats(hops: list[int], period: int) -> int:
    """How many of the latest hops are like those `period` before them."""
    pairs = islice(zip(reversed(hops), reversed(hops[:-period]), strict=False), _MOST_GUESSES)
    are_alike = (abs(later - earlier) < _ALIKE for later, earlier in pairs)
    return sum(takewhile(bool, are_alike))
