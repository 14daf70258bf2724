"""The names that a GraphDef or one function defines, and what is known of their values."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from wirebook_explorer.lenses.models.model import Port
from wirebook_explorer.lenses.models.value_types import ValueType
from wirebook_explorer.lenses.tensorflow import nodes
from wirebook_explorer.lenses.tensorflow.drawing import DrawableBody


class Scope(DrawableBody):
    value_names: Mapping[str, str] = {}
    """For each input as it is written, its name among `types`. It is set before they are."""

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each node's index, by its name."""
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def arguments(self) -> dict[str, int]:
        """A function's arguments' positions, by their names."""
        arguments = self.owner["signature"].each("input_arg") if self.is_function else ()
        return {argument["name"]: position for position, argument in enumerate(arguments)}

    def is_placeholder(self, name: str) -> bool:
        return name in self.rows and self.ops[self.rows[name]] in nodes.PLACEHOLDERS

    def value_name(self, tensor: str) -> str:
        """The name among `types`, such as `norm:0`, of `norm` or, in a function, of `norm:y:0`."""
        return self.value_names.get(tensor) or (tensor if ":" in tensor else f"{tensor}:0")

    def value_type(self, tensor: str) -> ValueType:
        return (self.types or {}).get(self.value_name(tensor)) or ValueType()

    def as_inferred(self, port: Port) -> Port:
        value = self.value_type(port.tensor or port.name)
        shape = port.shape if value.shape is None else value.shape
        return replace(port, type=port.type or value.type, shape=shape)
