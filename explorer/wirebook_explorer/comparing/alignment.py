"""Lining up two lists by their elements' keys, so that one insertion is one change."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import zip_longest
from operator import ne
from typing import TypeAlias

Gap: TypeAlias = tuple[range, range]
"""Indexes of old elements, and of the new ones that take their place."""
Keys: TypeAlias = Sequence[Hashable]

_MOST_EDITS = 400
_MOST_STEPS = 2_000_000
_CHUNK = 1024


def gaps(old: Keys, new: Keys) -> list[Gap]:
    """What is left once equal keys are paired in order."""
    start = _common_length(old, new, 0, 0)
    tail = _common_length(old[start:][::-1], new[start:][::-1], 0, 0)
    old, new = old[start : len(old) - tail], new[start : len(new) - tail]
    whole = range(len(old)), range(len(new))
    found = _fewest_edits(old, new)
    if found is None:
        found = between(unique_pairs(old, new), whole)
    if len(old) == len(new) and sum(map(ne, old, new)) <= sum(max(map(len, g)) for g in found):
        found = [whole]  # Changes in place explain it as well as any shift does.
    return [(_shifted(olds, start), _shifted(news, start)) for olds, news in found]


def unique_pairs(old: Keys, new: Keys) -> list[tuple[int, int]]:
    """The indexes of each key that both lists have exactly once."""
    in_old, in_new = Counter(old), Counter(new)
    where = {key: j for j, key in enumerate(new) if in_new[key] == 1 and in_old[key] == 1}
    return [(i, where[key]) for i, key in enumerate(old) if key in where]


def between(pairs: Iterable[tuple[int, int]], within: Gap) -> list[Gap]:
    """The gaps around as many of the pairs as keep their order."""
    found, i, j = [], within[0].start, within[1].start
    for old, new in [*in_order(pairs), (within[0].stop, within[1].stop)]:
        if old > i or new > j:
            found.append((range(i, old), range(j, new)))
        i, j = old + 1, new + 1
    return found


def in_order(pairs: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of them in which both indexes rise."""
    ordered = sorted(pairs, key=lambda pair: (pair[0], -pair[1]))
    ends: list[int] = []
    before: list[int] = []
    for index, (_, new) in enumerate(ordered):
        length = bisect_left(ends, new, key=lambda end: ordered[end][1])
        before.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [index]
    run, index = [], ends[-1] if ends else -1
    while index >= 0:
        run.append(ordered[index])
        index = before[index]
    return run[::-1]


def by_position(gap: Gap) -> Iterator[tuple[int | None, int | None]]:
    return zip_longest(*gap)


def _shifted(indexes: range, by: int) -> range:
    return range(indexes.start + by, indexes.stop + by)


def _common_length(old: Keys, new: Keys, i: int, j: int) -> int:
    """How many keys are equal from `old[i]` and `new[j]` on."""
    length, most = 0, min(len(old) - i, len(new) - j)
    while length < most and old[i + length] == new[j + length]:
        length += 1
        while length % _CHUNK == 0 and length + _CHUNK <= most:
            if old[i + length : i + length + _CHUNK] != new[j + length : j + length + _CHUNK]:
                break
            length += _CHUNK
    return length


def _fewest_edits(old: Keys, new: Keys) -> list[Gap] | None:
    """By Myers' algorithm. None if the lists are too unlike for that to be quick."""
    rounds: list[dict[int, int]] = [{1: 0}]  # For each diagonal, the furthest old index reached.
    steps = 0
    for edits in range(_MOST_EDITS):
        last = rounds[-1]
        rounds.append({})
        for diagonal in range(-edits, edits + 1, 2):
            i = _after_edit(last, diagonal)[1]
            length = _common_length(old, new, i, i - diagonal)
            rounds[-1][diagonal] = i = i + length
            if i >= len(old) and i - diagonal >= len(new):
                return _traced(rounds, diagonal)
            steps += min(length, 2 * _CHUNK) + length // 64
        if steps > _MOST_STEPS:
            break
    return None


def _after_edit(last: dict[int, int], diagonal: int) -> tuple[int, int]:
    """The best diagonal to come from, and the old index that the step from it leads to."""
    inserted, removed = last.get(diagonal + 1, -1), last.get(diagonal - 1, -2) + 1
    return (diagonal + 1, inserted) if inserted >= removed else (diagonal - 1, removed)


def _traced(rounds: list[dict[int, int]], diagonal: int) -> list[Gap]:
    found: list[Gap] = []
    for last in reversed(rounds[1:-1]):
        source, stop = _after_edit(last, diagonal)
        olds, news = range(last[source], stop), range(last[source] - source, stop - diagonal)
        if found and (found[-1][0].start, found[-1][1].start) == (olds.stop, news.stop):
            later = found.pop()
            olds, news = range(olds.start, later[0].stop), range(news.start, later[1].stop)
        found.append((olds, news))
        diagonal = source
    return found[::-1]
