"""A variable as a graph or an object declares it, joined to its value in the checkpoint."""

from __future__ import annotations

from typing import NamedTuple

from wirebook_explorer.lenses.models.weights import Usage
from wirebook_explorer.lenses.tensorflow.notation import shape_of
from wirebook_explorer.lenses.tensorflow.tensor import element_type, sizes_of
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.wire.node import Node


class Variable(NamedTuple):
    declaration: Node
    dtype: int
    shape: Node
    usage: Usage
    value: Tensor | None

    def sized(self) -> Tensor | None:
        """A tensor of its type and size: as declared or, if that leaves sizes open, as saved."""
        shape = shape_of(self.shape)
        if shape is None or None in shape:
            return self.value
        type = element_type(self.declaration.type.schema, self.dtype)
        return Tensor("", type, sizes_of(self.shape), self.declaration)
