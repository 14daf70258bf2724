"""One node with the values that reach it, as the rules for shapes and elements read it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wirebook_explorer.lenses.onnx.analysis.operations import Operation
from wirebook_explorer.lenses.onnx.analysis.sizes import UNKNOWN
from wirebook_explorer.lenses.onnx.analysis.values import Elements, Sizes, Value


class UnknownError(Exception):
    """A rule needs something that is not known."""


NO_ANSWER = (UnknownError, ArithmeticError, LookupError, TypeError, ValueError)
"""How a rule ends that lacks a fact, or meets an axis, an index or a list that makes no sense."""


class Step(NamedTuple):
    operation: Operation
    inputs: Sequence[Value | None]
    """None for one that is left out."""
    output_count: int

    def has(self, position: int) -> bool:
        return position < len(self.inputs) and self.inputs[position] is not None

    def value(self, position: int) -> Value:
        if (value := self.inputs[position]) is None:
            raise UnknownError
        return value

    def shape(self, position: int = 0) -> Sizes:
        if (shape := self.value(position).type.shape) is None:
            raise UnknownError
        return shape

    def shapes(self) -> list[Sizes]:
        return [self.shape(position) for position in range(len(self.inputs))]

    def elements(self, position: int = 0) -> Elements:
        """Those of a small input, each `UNKNOWN` unless more is known."""
        type, elements = self.value(position)
        if elements is not None:
            return elements
        if not type.is_small:
            raise UnknownError
        shape: Any = type.shape
        return np.full(shape, UNKNOWN, object)

    def attribute(self, name: str, default: Any = None) -> Any:
        attribute = self.operation.by_name.get(name)
        if attribute is None:
            return default
        if isinstance(default, int) and not isinstance(attribute.value, int):
            raise UnknownError
        return attribute.value

    def listed(self, name: str, position: int, default: Any = None) -> Any:
        """A list that is an attribute in older versions of the op, and an input in newer ones."""
        if self.has(position):
            return list(self.elements(position).flat)
        return self.attribute(name, default)

    def slices(self) -> list[tuple[int, Any, Any, Any]]:
        """For a Slice node, each axis with its start, end and step."""
        starts, ends = self.listed("starts", 1), self.listed("ends", 2)
        axes = self.listed("axes", 3, range(len(starts)))
        steps = self.listed("steps", 4, [1] * len(starts))
        return list(zip(axes, starts, ends, steps, strict=True))
