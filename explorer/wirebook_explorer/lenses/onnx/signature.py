"""What an operator or a function declares, with which a node's inputs and outputs are named."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.models.attributes import Attribute
from wirebook_explorer.views.base import View
from wirebook_explorer.wire.node import Node

DEFAULT_DOMAIN = "ai.onnx"
"""A model may also write it as the empty string, and the `onnx` package does."""


class Parameter(NamedTuple):
    """A declared input or output."""

    name: str
    is_optional: bool = False
    is_variadic: bool = False
    """It is the last, and takes all the remaining values."""


class Signature(NamedTuple):
    """For an op without a definition it holds only `about`, which says why."""

    about: Sequence[View]
    inputs: Sequence[Parameter] = ()
    outputs: Sequence[Parameter] = ()
    attributes: Mapping[str, Attribute] = {}


def named(
    node: Node, side: Literal["input", "output"], declared: Sequence[Parameter]
) -> Iterator[tuple[Parameter, str, Place | None]]:
    """A node's inputs or outputs, each with its parameter, the value's name and that name's place.

    Where a value is left out, its name is empty. One beyond those declared goes by its position.
    """
    values = node[side]
    fixed = [parameter for parameter in declared if not parameter.is_variadic]
    for position, value in enumerate(values):
        if position < len(fixed):
            parameter = fixed[position]
        elif len(fixed) < len(declared):
            parameter = Parameter(f"{declared[-1].name}[{position - len(fixed)}]")
        else:
            parameter = Parameter(str(position))
        yield parameter, value, node.place_of(side, position)
    for parameter in fixed[len(values) :]:
        yield parameter, "", None
