"""What is known of a value before the model runs: its type, its shape, and perhaps its elements."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wirebook_explorer.core.problems import InputError
from wirebook_explorer.lenses.onnx.analysis.sizes import UNKNOWN, Size
from wirebook_explorer.tensors.tensor import Tensor

TENSOR, SPARSE = "tensor_type", "sparse_tensor_type"

Sizes: TypeAlias = tuple[Size, ...]
Elements: TypeAlias = NDArray[Any]
"""An array of Python objects: numbers and formulas."""

_MOST_FOLLOWED = {"int64": 256, "int32": 256, "bool": 256, "float32": 8, "float64": 8}
"""By element type, the size of the largest tensor that could be part of shape arithmetic."""


class Type(NamedTuple):
    """A TypeProto. By default, that of a value of which nothing is known."""

    kind: str = ""
    """Which member of its oneof is set."""
    element: str = ""
    """A tensor's element type, such as `float32`, a map's key type, or an opaque type's name."""
    shape: Sizes | None = None
    inner: Type | None = None
    """What a sequence, an optional or a map holds."""

    @property
    def is_small(self) -> bool:
        """Whether it is a tensor whose elements are worth following."""
        sizes = [size for size in self.shape or () if isinstance(size, int)]
        most = _MOST_FOLLOWED.get(self.element, -1) if self.kind == TENSOR else -1
        return tuple(sizes) == self.shape and math.prod(size or 1 for size in sizes) <= most

    def with_sizes(self, change: Callable[[Size], Size]) -> Type:
        return self._replace(shape=self.shape and tuple(map(change, self.shape)))

    def without_shape(self) -> Type:
        return self._replace(shape=None, inner=self.inner and self.inner.without_shape())

    def filled_from(self, other: Type) -> Type:
        """With whatever it lacks taken from another description of the same value."""
        if self.kind != other.kind:
            return self if self.kind else other
        shape = other.shape if self.shape is None else self.shape
        if shape and other.shape and len(shape) == len(other.shape):
            shape = tuple(b if a == UNKNOWN else a for a, b in zip(shape, other.shape, strict=True))
        inner = self.inner and other.inner and self.inner.filled_from(other.inner)
        return self._replace(shape=shape, inner=inner)

    def named_as(self, other: Type) -> Type:
        """With the other's names, such as `detections`, for sizes that have none."""
        pairs = self._paired_sizes(other)
        return self._replace(shape=tuple(map(_better_named, pairs))) if pairs else self

    def shared_with(self, other: Type) -> Type:
        """What holds of a value that may have either type."""
        if (self.kind, self.element) != (other.kind, other.element):
            return Type()
        shape, pairs = None, self._paired_sizes(other)
        if pairs is not None:
            shape = tuple(one if one == two else UNKNOWN for one, two in pairs)
        inner = self.inner and other.inner and self.inner.shared_with(other.inner)
        return self._replace(shape=shape, inner=inner)

    def contradicts(self, other: Type, differ: Callable[[Size, Size], bool]) -> bool:
        """Whether no value can have both types, where `differ` says that of two sizes."""
        if not self.kind or not other.kind or SPARSE in (self.kind, other.kind):
            return False
        if (self.kind, self.element) != (other.kind, other.element):
            return True
        if self.inner and other.inner:
            return self.inner.contradicts(other.inner, differ)
        if self.shape is None or other.shape is None:
            return False
        pairs = self._paired_sizes(other)
        return pairs is None or any(differ(*pair) for pair in pairs)

    def _paired_sizes(self, other: Type) -> list[tuple[Size, Size]] | None:
        if self.shape is None or other.shape is None or len(self.shape) != len(other.shape):
            return None
        return list(zip(self.shape, other.shape, strict=True))


class Value(NamedTuple):
    type: Type = Type()
    elements: Elements | None = None
    """Only for a small tensor. Some of them may be formulas, or `UNKNOWN`."""

    @property
    def numbers(self) -> tuple[float, ...] | None:
        """Its elements in row-major order, if every one is a number."""
        if self.elements is None:
            return None
        numbers = tuple(self.elements.flat)
        return numbers if all(isinstance(each, int | float) for each in numbers) else None


def _better_named(sizes: tuple[Size, Size]) -> Size:
    own, other = sizes
    if isinstance(own, int) or isinstance(other, int) or own.follows_inputs or other.follows_inputs:
        return own
    return other if other.text and not own.text else own


def stored_value(tensor: Tensor | None) -> Value:
    """An initializer or a constant. It is read only if it is small."""
    if tensor is None or tensor.type.kind == "opaque" or min(tensor.shape, default=0) < 0:
        return Value()
    type = Type(TENSOR, tensor.dtype, tensor.shape)
    try:
        return Value(type, np.asarray(tensor.array(), object) if type.is_small else None)
    except InputError:  # That is reported with the other faults of tensors.
        return Value(type)
