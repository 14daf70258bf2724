"""One node with the values that reach it, as the rules for shapes read it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from wirebook_explorer.lenses.tensorflow.ops.sizes import UnknownError, product_of
from wirebook_explorer.lenses.tensorflow.ops.values import MOST_NUMBERS, Sizes, Value


class Step(NamedTuple):
    """One output of one node."""

    attributes: dict[str, Any]
    inputs: Sequence[Value]
    port: int

    def shape(self, position: int = 0) -> Sizes:
        if (shape := self.inputs[position].shape) is None:
            raise UnknownError
        return shape

    def sizes(self, position: int) -> Sizes:
        """The elements of an input that is a scalar or a list, with None for those not known."""
        numbers, shape = self.inputs[position].numbers, self.inputs[position].shape
        if numbers is not None:
            return numbers
        if shape is None or None in shape or product_of(shape) not in range(MOST_NUMBERS + 1):
            raise UnknownError
        return (None,) * (product_of(shape) or 0)

    def integers(self, position: int) -> list[int]:
        """The elements of an input, all of which are known."""
        numbers = self.inputs[position].numbers
        if numbers is None or None in numbers:
            raise UnknownError
        return [number for number in numbers if number is not None]
