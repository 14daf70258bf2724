"""An op with the attributes that one node gives it, which decide its inputs and outputs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from wirebook_explorer.lenses.tensorflow.nodes import called_functions
from wirebook_explorer.lenses.tensorflow.ops.op_list import Argument, Signature
from wirebook_explorer.lenses.tensorflow.ops.values import Sizes, constant, stored_shape
from wirebook_explorer.lenses.tensorflow.tensor import dtype_label
from wirebook_explorer.wire.node import Node

_FIELDS = {
    "int": "i",
    "bool": "b",
    "string": "s",
    "type": "type",
    "shape": "shape",
    "tensor": "tensor",
    "func": "func",
}
"""For each type of attribute that bears on shapes, the field of an AttrValue that holds it."""
_LONGEST_STRING = 256


class Run(NamedTuple):
    """The consecutive inputs or outputs that one declared argument stands for."""

    argument: Argument
    start: int
    length: int

    def label(self, position: int) -> str:
        """`bias`, or `values[2]` in a list."""
        name, _, _, number_attr, type_list_attr, _ = self.argument
        return f"{name}[{position - self.start}]" if number_attr or type_list_attr else name


class Operation:
    """Nodes that have the same op and attributes can share one."""

    def __init__(self, op: str, signature: Signature | None, given: Mapping[str, Node]) -> None:
        self.op, self.signature = op, signature
        self.attributes: dict[str, Any] = {}
        """The declared ones as Python values, with defaults. One of the wrong type is left out."""
        self.stored_shapes: list[Sizes | None] = (
            "_output_shapes" in given and plain(given["_output_shapes"], "list(shape)")
        ) or []
        self.outputs: list[Run] | None = None
        """None unless it is known how many there are."""
        self.functions = list(called_functions(given))
        """The names of those that its attributes refer to."""
        if signature is None:
            return
        for name, type in signature.types.items():
            value = given.get(name) or signature.defaults.get(name)
            if value is not None and (found := plain(value, type)) is not None:
                self.attributes[name] = found
        runs = list(self._runs(signature.outputs))
        self.outputs = runs if len(runs) == len(signature.outputs) else None

    @property
    def output_count(self) -> int | None:
        return None if self.outputs is None else sum(run.length for run in self.outputs)

    def input_label(self, position: int) -> str:
        """An input's name or, failing that, its position."""
        return _label(list(self._runs(self.signature.inputs)) if self.signature else [], position)

    def output_label(self, port: int) -> str:
        return _label(self.outputs or [], port)

    def output_type(self, port: int) -> str | None:
        if (run := _run_at(self.outputs or [], port)) is None:
            return None
        argument = run.argument
        if argument.type_list_attr:
            type = self.attributes[argument.type_list_attr][port - run.start]
        else:
            type = argument.type or self.attributes.get(argument.type_attr)
        if not isinstance(type, str):
            return None
        return f"{type.removesuffix('_ref')}_ref" if argument.is_ref else type

    def _runs(self, arguments: Sequence[Argument]) -> Iterator[Run]:
        """They stop short at a list whose length is not known."""
        start = 0
        for argument in arguments:
            length = self.attributes.get(argument.number_attr) if argument.number_attr else 1
            if argument.type_list_attr:
                types = self.attributes.get(argument.type_list_attr)
                length = len(types) if isinstance(types, list) else None
            if not isinstance(length, int) or length < 0:
                return
            yield Run(argument, start, length)
            start += length


def plain(value: Node, type: str) -> Any:
    """An AttrValue as a Python value. None unless it is of this type, and that bears on shapes."""
    element = type.removeprefix("list(").removesuffix(")")
    if (field := _FIELDS.get(element)) is None:
        return None
    converters: dict[str, Callable[[Any], Any]] = {
        "s": lambda data: data.decode(errors="replace") if len(data) <= _LONGEST_STRING else "",
        "type": lambda number: dtype_label(value.type.schema, number),
        "shape": stored_shape,
        "tensor": constant,
        "func": lambda function: function["name"],
    }
    convert = converters.get(field, int)
    if element == type:
        return convert(value[field]) if value.has(field) else None
    # An empty list may be written as no value at all.
    is_list = value.which("value") in ("list", None)
    return list(map(convert, value["list"][field])) if is_list else None


def _run_at(runs: Sequence[Run], position: int) -> Run | None:
    return next((run for run in runs if 0 <= position - run.start < run.length), None)


def _label(runs: Sequence[Run], position: int) -> str:
    run = _run_at(runs, position)
    return run.label(position) if run else str(position)
