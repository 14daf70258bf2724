"""A slice of a tensor as a picture, with a level of colour for each pixel."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.tensors.arrays import Array
from wirebook_explorer.tensors.statistics import magnitudes, measure
from wirebook_explorer.views.tensor.figures import exact
from wirebook_explorer.views.tensor.plane import Plane

LONGEST_SIDE = 384
"""A longer side is sampled at even steps."""
HIGHEST, NOT_FINITE, ABSENT = 252, 253, 254
"""The levels, which start from zero."""
_TILE_CELLS = 2**16
_MOST_IMPLIED_CELLS = 2**24
"""A few bytes can imply a slice of any size. Past this, its cells are not read one by one."""


class _Cell(NamedTuple):
    value: float
    row: int
    column: int


def heat_map(plane: Plane) -> Job[dict[str, Any]]:
    """The scale is that of the whole slice. With values of both signs, zero is the middle level.

    A pixel that stands for many cells shows the first, unless one of them is NaN, infinite, or the
    slice's least or greatest. `shownCells` has the row and column that each pixel shows.
    """
    steps = [-(-size // LONGEST_SIDE) for size in plane.sizes]
    rows, columns = (range(0, n, step) for n, step in zip(plane.sizes, steps, strict=True))
    values, present = yield from _read(plane, rows, columns)
    shown = np.stack(np.meshgrid(rows, columns, indexing="ij"), axis=-1).astype(np.float64)
    if math.prod(plane.sizes) > _MOST_IMPLIED_CELLS + 8 * plane.tensor.stored_bytes:
        statistics = yield from measure(plane.tensor)
        low, high = (statistics.minimum, statistics.maximum) if statistics.finite else (0, 0)
        notable = []
    else:
        extremes, not_finite = yield from _notable_cells(plane, steps)
        low, high = (cell.value for cell in extremes) if extremes else (0, 0)
        notable = [*extremes, *not_finite]
    for value, row, column in notable:
        pixel = row // steps[0], column // steps[1]
        values[pixel], shown[pixel] = value, (row, column)
    if low < 0 < high:
        high = max(-low, high)
        low = -high
    is_finite = np.isfinite(values) & present
    levels = np.where(present, NOT_FINITE, ABSENT).astype(np.uint8)
    levels[is_finite] = _levels(values[is_finite].astype(np.float64), float(low), float(high))
    return {
        "levels": levels.ravel(),
        "size": list(levels.shape),
        "steps": steps,
        "shownCells": shown.ravel(),
        "low": exact(plane.tensor, low),
        "high": exact(plane.tensor, high),
        "highest": HIGHEST,
        "signs": _signs(low, high),
        "hasNonFinite": bool((levels == NOT_FINITE).any()),
    }


def _read(plane: Plane, rows: range, columns: range) -> Job[tuple[Array, Array]]:
    """These cells as real numbers, and which of them have a value at all."""
    indices = plane.indices(rows, columns)
    present = plane.present(indices)
    numbers = magnitudes((yield from plane.numbers(indices[present])))
    values = np.zeros(indices.shape, np.uint8 if numbers.dtype == np.bool_ else numbers.dtype)
    values[present] = numbers
    return values, present


def _notable_cells(plane: Plane, steps: list[int]) -> Job[tuple[list[_Cell], list[_Cell]]]:
    """The least and greatest finite cells, and one that is not finite for each pixel with any."""
    extremes: list[_Cell] = []
    not_finite: dict[int, _Cell] = {}
    for rows, columns in _tiles(*plane.sizes):
        values, present = yield from _read(plane, rows, columns)
        is_finite = np.isfinite(values)
        if len(finite := np.flatnonzero(is_finite & present)):
            numbers = values.ravel()[finite]
            ends = finite[[numbers.argmin(), numbers.argmax()]]
            extremes += _cells(values, ends, rows, columns)
            extremes = [min(extremes), max(extremes)]
        others = np.flatnonzero(~is_finite)
        down, across = np.divmod(others.astype(np.int64), len(columns))
        pixels = (down + rows.start) // steps[0] * LONGEST_SIDE + (across + columns.start) // steps[
            1
        ]
        pixels, firsts = np.unique(pixels, return_index=True)
        cells = _cells(values, others[firsts], rows, columns)
        not_finite.update(zip(pixels.tolist(), cells, strict=True))
        yield Progress("Reading values", rows.start, plane.sizes[0])
    return extremes, list(not_finite.values())


def _tiles(height: int, width: int) -> Iterator[tuple[range, range]]:
    """The rows and columns of rectangles that cover a slice, each quick to read."""
    across = min(width, _TILE_CELLS)
    down = _TILE_CELLS // across
    for top in range(0, height, down):
        for left in range(0, width, across):
            yield range(top, min(top + down, height)), range(left, min(left + across, width))


def _cells(tile: Array, positions: Array, rows: range, columns: range) -> list[_Cell]:
    """The cells at some positions of a tile, which are counted row by row."""
    return [
        _Cell(tile.item(at), rows[at // len(columns)], columns[at % len(columns)])
        for at in positions.tolist()
    ]


def _signs(low: float, high: float) -> str:
    if low >= 0:
        return "positive"
    return "both" if high > 0 else "negative"


def _levels(values: Array, low: float, high: float) -> Array:
    if low == high:
        return np.full(len(values), HIGHEST // 2 if high else 0)
    scale = max(-low, high)
    shares = (values / scale - low / scale) / (high / scale - low / scale)
    levels: Array = np.rint(shares * HIGHEST)
    return levels
