"""What is known of one tensor before the graph is run."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple, TypeAlias

from wirebook_explorer.core.jobs import finish
from wirebook_explorer.lenses.models.value_types import ValueType
from wirebook_explorer.lenses.tensorflow.tensor import sizes_of, tensor_from
from wirebook_explorer.wire.node import Node

Sizes: TypeAlias = tuple[int | None, ...]
"""None stands for one that is not known."""

MOST_NUMBERS = 64
"""A tensor of more integers than this is not taken for a shape, axes or the like."""
INDEX_TYPES = ("int32", "int64")


class Value(NamedTuple):
    type: str | None = None
    shape: Sizes | None = None
    numbers: Sizes | None = None
    """The elements of a small tensor of integers, in row-major order."""
    held: Sizes | None = None
    """For a variable's handle, the shape of the variable."""

    def described(self) -> ValueType:
        return ValueType(self.type, None if self.shape is None else list(self.shape))


def stored_shape(shape: Node) -> Sizes | None:
    """A TensorShapeProto's."""
    if shape["unknown_rank"]:
        return None
    return tuple(None if size < 0 else size for size in sizes_of(shape))


def constant(proto: Node) -> Value:
    """A TensorProto's."""
    tensor = tensor_from(proto, "")
    is_small = tensor.dtype in INDEX_TYPES and tensor.count <= MOST_NUMBERS
    if is_small:
        finish(tensor.prepare())
    numbers = None
    if is_small and tensor.elements and tensor.is_sound:
        words = tensor.elements.first(tensor.count) or ()
        numbers = tuple(int.from_bytes(word, "little", signed=True) for word in words)
    return Value(tensor.dtype, stored_shape(proto["tensor_shape"]), numbers)


def completed(shape: Sizes | None, other: Sizes | None) -> Sizes | None:
    """`shape`, with whatever it leaves unknown taken from another account of the same tensor."""
    if shape is None or other is None or len(shape) != len(other):
        return other if shape is None else shape
    return tuple(
        second if first is None else first for first, second in zip(shape, other, strict=True)
    )


def in_common(values: Iterable[Value]) -> Value:
    """The type and shape that all of these have, so far as they agree."""

    def both(one: Value, other: Value) -> Value:
        type = one.type if one.type == other.type else None
        if one.shape is None or other.shape is None or len(one.shape) != len(other.shape):
            return Value(type)
        pairs = zip(one.shape, other.shape, strict=True)
        return Value(type, tuple(first if first == second else None for first, second in pairs))

    return reduce(both, values)
