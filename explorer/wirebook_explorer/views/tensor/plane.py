"""A two-dimensional slice of a tensor, and its cells as text."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.wording import byte_size, counted
from wirebook_explorer.tensors.arrays import Array, take
from wirebook_explorer.tensors.tensor import Tensor, shape_text

_CELL_CHARACTERS = 200
_FULL_CHARACTERS = 4000


class Plane:
    """Rows and columns run along two axes, and `at` fixes the others.

    A vector or a scalar has no such axes, and is wrapped into rows of `wrap` elements.
    """

    def __init__(
        self, tensor: Tensor, at: Sequence[int] = (), axes: Sequence[int] = (), wrap: int = 1
    ) -> None:
        self.tensor, shape = tensor, tensor.shape
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        self._base = sum(int(i) * strides[axis] for axis, i in enumerate(at) if axis not in axes)
        self.sizes = [shape[axis] for axis in axes] or [-(-tensor.count // wrap), wrap]
        self._strides = [strides[axis] for axis in axes] or [wrap, 1]

    def cells(self, rows: range, columns: range) -> Job[list[list[str | None]]]:
        indices = self.indices(rows, columns)
        present = self.present(indices)
        texts = np.full(indices.shape, None, object)
        texts[present] = yield from self._texts(indices[present], _CELL_CHARACTERS)
        found: list[list[str | None]] = texts.tolist()
        return found

    def cell(self, row: int, column: int) -> Job[dict[str, Any] | None]:
        indices = self.indices(range(row, row + 1), range(column, column + 1)).ravel()
        if not self.present(indices).any():
            return None
        tensor, index = self.tensor, int(indices[0])
        [text] = yield from self._texts(indices, _FULL_CHARACTERS)
        position = shape_text(tensor.coordinates(index))
        place = tensor.place_of(index)
        stored = f"{counted(place.end - place.start, 'byte')} at offset {place.start:,}"
        note = "implied" if place == tensor.place else stored
        return {"position": position, "text": text, "place": place, "note": note}

    def indices(self, rows: range, columns: range) -> Array:
        """The index in the tensor of each of these cells."""
        down, across = (
            np.array([at * stride for at in wanted if 0 <= at < size], np.int64)
            for wanted, size, stride in zip((rows, columns), self.sizes, self._strides, strict=True)
        )
        return self._base + down[:, None] + across

    def present(self, indices: Array) -> Array:
        """Which of the indices have a value that can be read."""
        return (indices >= 0) & (indices < self.tensor.available)

    def numbers(self, indices: Array) -> Job[Array]:
        if self.tensor.elements is None:
            return np.empty(0)
        return (yield from take(self.tensor.type, self.tensor.elements, indices))

    def _texts(self, indices: Array, longest: int) -> Job[list[str]]:
        type, elements = self.tensor.type, self.tensor.elements
        if type.is_numeric or elements is None:
            return [type.spelt(value) for value in (yield from self.numbers(indices)).tolist()]
        if type.kind == "opaque":
            found = map(elements.locate, indices.tolist())
            return [f"{type.label}, {byte_size(each.size if each else 0)}" for each in found]
        return [type.shown(elements.string(i, 4 * longest + 4), longest) for i in indices.tolist()]
