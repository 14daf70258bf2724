"""A two-dimensional slice of a tensor, as cells of text or as a heat map."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.wording import byte_size, counted
from wirebook_explorer.tensors.arrays import Array, take
from wirebook_explorer.tensors.statistics import magnitudes
from wirebook_explorer.tensors.tensor import Tensor, shape_text
from wirebook_explorer.views.tensor.figures import brief

HEAT_MAP_SIDE = 384
"""A longer side is sampled at even steps."""
HIGHEST, NOT_FINITE, ABSENT = 252, 253, 254
"""A heat map's levels, which start from zero."""
_CELL_CHARACTERS = 200
_FULL_CHARACTERS = 4000


class Plane:
    """Rows and columns run along two axes, and `at` fixes the others.

    A vector or a scalar has no such axes, and is wrapped into rows of `wrap` elements.
    """

    def __init__(
        self, tensor: Tensor, at: Sequence[int] = (), axes: Sequence[int] = (), wrap: int = 1
    ) -> None:
        self._tensor, shape = tensor, tensor.shape
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        self._base = sum(int(i) * strides[axis] for axis, i in enumerate(at) if axis not in axes)
        self._sizes = [shape[axis] for axis in axes] or [-(-tensor.count // wrap), wrap]
        self._strides = [strides[axis] for axis in axes] or [wrap, 1]

    def cells(self, rows: range, columns: range) -> Job[list[list[str | None]]]:
        indices = self._indices(rows, columns)
        present = self._present(indices)
        texts = np.full(indices.shape, None, object)
        texts[present] = yield from self._texts(indices[present], _CELL_CHARACTERS)
        found: list[list[str | None]] = texts.tolist()
        return found

    def cell(self, row: int, column: int) -> Job[dict[str, Any] | None]:
        indices = self._indices(range(row, row + 1), range(column, column + 1)).ravel()
        if not self._present(indices).any():
            return None
        tensor, index = self._tensor, int(indices[0])
        [text] = yield from self._texts(indices, _FULL_CHARACTERS)
        position = shape_text(tensor.coordinates(index))
        place = tensor.place_of(index)
        stored = f"{counted(place.end - place.start, 'byte')} at offset {place.start:,}"
        note = "implied" if place == tensor.place else stored
        return {"position": position, "text": text, "place": place, "note": note}

    def heat_map(self) -> Job[dict[str, Any]]:
        """A level for each pixel. With values of both signs, zero is the middle level."""
        steps = [-(-size // HEAT_MAP_SIDE) for size in self._sizes]
        rows, columns = (range(0, n, step) for n, step in zip(self._sizes, steps, strict=True))
        indices = self._indices(rows, columns)
        present = self._present(indices)
        with np.errstate(invalid="ignore"):
            values = magnitudes((yield from self._numbers(indices[present]))).astype(np.float64)
        is_finite = np.isfinite(values)
        finite = values[is_finite]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
        if low < 0 < high:
            high = max(-low, high)
            low = -high
        found = np.full(len(values), NOT_FINITE, np.uint8)
        found[is_finite] = _levels(finite, low, high)
        levels = np.full(indices.shape, ABSENT, np.uint8)
        levels[present] = found
        return {
            "levels": levels.ravel(),
            "size": list(indices.shape),
            "steps": steps,
            "low": brief(low),
            "high": brief(high),
            "highest": HIGHEST,
            "signs": _signs(low, high),
            "hasNonFinite": len(finite) < len(values),
        }

    def _indices(self, rows: range, columns: range) -> Array:
        down, across = (
            np.array([at * stride for at in wanted if 0 <= at < size], np.int64)
            for wanted, size, stride in zip(
                (rows, columns), self._sizes, self._strides, strict=True
            )
        )
        return self._base + down[:, None] + across

    def _present(self, indices: Array) -> Array:
        return (indices >= 0) & (indices < self._tensor.available)

    def _numbers(self, indices: Array) -> Job[Array]:
        if self._tensor.elements is None:
            return np.empty(0)
        return (yield from take(self._tensor.type, self._tensor.elements, indices))

    def _texts(self, indices: Array, longest: int) -> Job[list[str]]:
        type, elements = self._tensor.type, self._tensor.elements
        if type.is_numeric or elements is None:
            return [type.spelt(value) for value in (yield from self._numbers(indices)).tolist()]
        if type.kind == "opaque":
            found = map(elements.locate, indices.tolist())
            return [f"{type.label}, {byte_size(each.size if each else 0)}" for each in found]
        return [type.shown(elements.string(i, 4 * longest + 4), longest) for i in indices.tolist()]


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
