"""What one run logged under one tag: any number of points, at about twenty bytes each."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wirebook_explorer.core.source import Place
from wirebook_explorer.wire.columns.numbers import Array

_SMALLEST_BLOCK = 2048
_WINDOW = 2**16
_WIDE_TYPES = "qddq"
_NARROW_TYPES = ("i4", "f8", "f4", "u4")


class Point(NamedTuple):
    step: int
    time: float
    value: float
    offset: int


class Points(NamedTuple):
    step: Array
    time: Array
    """Seconds since 1970."""
    value: Array
    offset: Array
    """Where the field that holds each point starts, in its file."""


class Track:
    """Points in the order they were written.

    They lie in blocks, each column in the narrowest type that holds it exactly, and are read a
    window at a time: a track is never copied whole, to grow it or to draw it.
    """

    def __init__(self, run: str, tag: str, locate: Callable[[int, int], Place]) -> None:
        """`locate` finds a point's bytes from its file, numbered within the run, and its offset."""
        self.run, self.tag, self._locate = run, tag, locate
        self._blocks: list[Points] = []
        self._firsts = [0]
        """The index of each block's first point, and of the tail's."""
        self._tail = [array(code) for code in _WIDE_TYPES]
        self._files: list[int] = []
        self._file_firsts: list[int] = []
        """The index of the first point from each of `_files`."""

    def __len__(self) -> int:
        return self._firsts[-1] + len(self._tail[0])

    def extend(self, file: int, points: Points) -> None:
        """Add points whose columns are int64, float64, float64 and int64."""
        if not self._files or self._files[-1] != file:
            self._files.append(file)
            self._file_firsts.append(len(self))
        if len(points.step) >= _SMALLEST_BLOCK and not self._tail[0]:
            self._add_block(points)
            return
        for tail, column in zip(self._tail, points, strict=True):
            tail.frombytes(np.ascontiguousarray(column).data.cast("B"))
        if len(self._tail[0]) >= _SMALLEST_BLOCK:
            tail_points, self._tail = self._tail_points(), [array(code) for code in _WIDE_TYPES]
            self._add_block(tail_points)

    def point(self, index: int) -> Point:
        block = bisect_right(self._firsts, index) - 1
        within = index - self._firsts[block]
        if block == len(self._blocks):
            return Point._make(column[within] for column in self._tail)
        return Point._make(column[within].item() for column in self._blocks[block])

    def file_of(self, index: int) -> int:
        return self._files[bisect_right(self._file_firsts, index) - 1]

    def place(self, index: int) -> Place:
        return self._locate(self.file_of(index), self.point(index).offset)

    def windows(self) -> Iterator[Points]:
        """All the points that there are now, some tens of thousands at a time."""
        blocks = [*self._blocks, self._tail_points()]
        return _gathered([block for block in blocks if len(block.step)])

    def _add_block(self, points: Points) -> None:
        self._blocks.append(Points(*map(_narrowed, points, _NARROW_TYPES)))
        self._firsts.append(self._firsts[-1] + len(points.step))

    def _tail_points(self) -> Points:
        # Copies, since an array cannot grow while a view of it exists.
        return Points(*(np.array(column) for column in self._tail))


def _narrowed(column: Array, dtype: str) -> Array:
    """A copy of the column: as `dtype` if that changes no value, and otherwise as it is."""
    if column.dtype == dtype:
        return column.copy()
    with np.errstate(all="ignore"):
        narrow = column.astype(dtype)
        is_same = narrow.astype(column.dtype) == column
        return narrow if is_same.all() or (is_same | np.isnan(column)).all() else column.copy()


def _gathered(blocks: list[Points]) -> Iterator[Points]:
    first = count = 0
    for end, block in enumerate(blocks, 1):
        count += len(block.step)
        if count >= _WINDOW or end == len(blocks):
            yield Points(*map(np.concatenate, zip(*blocks[first:end], strict=True)))
            first, count = end, 0
