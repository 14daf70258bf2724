"""A GraphDef, one of its functions or one of its signatures, as a graph to draw."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.models.body import Body
from wirebook_explorer.lenses.models.families import OpGraph, encoded, tensor_likeness
from wirebook_explorer.lenses.models.model import Port
from wirebook_explorer.lenses.models.value_types import ValueType, dimensions, typed_shape
from wirebook_explorer.lenses.models.views import brief, port_detail
from wirebook_explorer.lenses.tensorflow import nodes, notation
from wirebook_explorer.lenses.tensorflow.tensor import tensor_from
from wirebook_explorer.views.base import View
from wirebook_explorer.views.graph.model import LONGEST_RESTATEMENT, Entry, Graph, Role, batches
from wirebook_explorer.wire.node import Node

NEEDS = (
    *fields_of("tensorflow.FunctionDef", "signature arg_attr ret ArgAttrs.attr"),
    *fields_of("tensorflow.OpDef", "input_arg output_arg"),
    *fields_of("tensorflow.OpDef.ArgDef", "name type type_attr handle_data"),
    *fields_of("tensorflow.ResourceHandleProto.DtypeAndShape", "dtype shape"),
    "tensorflow.DataType.DT_RESOURCE",
)

_ROLES: dict[str, Role] = {
    **dict.fromkeys(nodes.PLACEHOLDERS, "input"),
    **dict.fromkeys(nodes.CONSTANT_OPS | nodes.VARIABLES, "constant"),
}
_KEEP_VALUE = frozenset({"Identity", "Enter", "RefEnter", "ReadVariableOp"})
RESTATE = _KEEP_VALUE | {
    *("Cast", "ExpandDims", "Reshape", "Squeeze", "Transpose", "Snapshot", "StopGradient"),
    *("Dequantize", "FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel"),
}
"""Ops whose result is their first input, at most converted or rearranged."""
_FIRST_OUTPUTS = ("output", "y")
_NAMING = ("_", "shared_name", "debug_name")
"""How the attributes begin that name or annotate a node, and do not change what it computes."""


class DrawableBody(Body):
    """What a drawing needs to know of the main graph or of a function."""

    is_function: bool
    functions: Mapping[str, Body]
    """All of the model's, by name."""

    @abstractmethod
    def attributes(self, index: int) -> dict[str, Node]:
        """A node's AttrValues by name."""

    @abstractmethod
    def value_type(self, tensor: str) -> ValueType:
        """What is known of a tensor, named as an input names it. Nothing, until `types` is set."""

    @abstractmethod
    def as_inferred(self, port: Port) -> Port:
        """The port, with whatever more is known by now of its type and shape."""

    @abstractmethod
    def captures(self) -> list[Port | None]:
        """The variables that a function's last arguments stand for, where that is known."""


class Drawing(OpGraph):
    """Its first vertices are the nodes `rows`; the rest are arguments, results or missing."""

    passes_constants = RESTATE
    fills_constants = frozenset({"Fill"})

    def __init__(self, body: DrawableBody, rows: Sequence[int]) -> None:
        super().__init__()
        self._body, self._rows = body, rows
        self.names = [body.names[row] for row in rows]
        self.ops = [body.ops[row] for row in rows]
        self.roles = [_ROLES.get(op, "operation") for op in self.ops]
        self.sources = [[] for _ in rows]
        self._inputs = [body.inputs[row] for row in rows]
        self._ports: dict[int, Port] = {}
        self._tensors: dict[int, set[str]] = {}
        """For some vertices, the names such as `split:1` by which their results are taken."""
        self._by_name = {name: vertex for vertex, name in enumerate(self.names)}
        self._attributes = lru_cache(maxsize=512)(lambda vertex: body.attributes(rows[vertex]))

    def feed(self, port: Port) -> None:
        """Mark a node as an input, which cuts it off from what would otherwise compute it."""
        vertex = self._by_name.get(node_name(port.tensor))
        if vertex is not None:
            self.roles[vertex], self._inputs[vertex], self._ports[vertex] = "input", [], port
            self.names[vertex] = port.name

    def add_port(self, port: Port, op: str, role: Role) -> int:
        vertex = self.add(port.name, op, role)
        self._inputs.append([port.tensor] if port.tensor else [])
        self._ports[vertex] = port
        if role != "output":
            self._by_name.setdefault(port.name, vertex)
        return vertex

    def connect(self) -> Job[Graph]:
        by_name = self._by_name
        for batch in batches(len(self), 1024):
            yield Progress("Connecting the graph", batch.start, len(self))
            for vertex in batch:
                for text in self._inputs[vertex]:
                    source = by_name.get(text)
                    if source is None:
                        source = self._source_of(text, vertex)
                    if text[:1] != "^":
                        self.sources[vertex].append(source)
                        if ":" in text:
                            self._tensors.setdefault(source, set()).add(text)
                    elif not self._only_orders_a_read(source, vertex):
                        self.controls.setdefault(vertex, []).append(source)
        return self

    def likeness(self, vertex: int) -> Hashable:
        if vertex in self._ports:
            return self._ports[vertex].label
        attributes = self._attributes(vertex)
        if self.ops[vertex] in nodes.CONSTANT_OPS and "value" in attributes:
            return tensor_likeness(tensor_from(attributes["value"]["tensor"], ""))
        kept = (name for name in attributes if not name.startswith(_NAMING))
        return frozenset((name, encoded(attributes[name])) for name in kept)

    def results_taken(self, vertex: int) -> Sequence[Hashable]:
        return [text.partition(":")[2] or "0" for text in self._inputs[vertex] if text[:1] != "^"]

    def place(self, vertex: int) -> Place:
        if vertex < len(self._rows):
            return self._body.node(self._rows[vertex]).place
        return self._ports[vertex].place

    def value_label(self, vertex: int) -> str:
        for _ in range(LONGEST_RESTATEMENT):
            if vertex in self._ports:
                port = self._ports[vertex]
                is_weight = self.roles[vertex] == "constant" and port.shape is not None
                return dimensions(port.shape) if is_weight else self._body.as_inferred(port).label
            op, attributes = self.ops[vertex], self._attributes(vertex)
            if op in nodes.CONSTANT_OPS and "value" in attributes:
                return brief(tensor_from(attributes["value"]["tensor"], ""))
            shape = nodes.output_shape(op, attributes)
            if self.roles[vertex] == "input":
                stored = typed_shape(nodes.output_type(op, attributes), shape)
                return self._body.value_type(self._body.names[self._rows[vertex]]).label or stored
            is_read = op == "ReadVariableOp" and shape is not None
            if is_read or op not in _KEEP_VALUE or not self.sources[vertex]:
                return dimensions(shape)
            vertex = self.sources[vertex][0]
        return ""

    def value_names(self, vertex: int) -> Sequence[str]:
        if vertex >= len(self._rows):
            return ()
        return [f"{self._body.names[self._rows[vertex]]}:0", *self._tensors.get(vertex, ())]

    def edge_label(self, source: int, target: int) -> str:
        if source in self._ports or self.roles[source] == "input":
            return ""  # The input itself is labelled.
        texts = [text for text in self._inputs[target] if text[:1] != "^"]
        text = texts[self.sources[target].index(source)]
        value = self._body.value_type(text)
        if value.shape is not None and value.type != "resource":
            return dimensions(value.shape)
        _, *parts = text.split(":")
        number = parts[-1] if parts else ""
        port = int(number) if number.isdecimal() and len(number) < 9 else 0
        attributes = self._attributes(source)
        if len(parts) > 1 and parts[0] not in _FIRST_OUTPUTS and nodes.output_count(attributes) > 1:
            return ""  # In a function the number counts within a named output, of unknown position.
        return dimensions(nodes.output_shape(self.ops[source], attributes, port))

    def detail(self, vertex: int) -> View:
        if vertex < len(self._rows):
            return self._body.current_detail(self._rows[vertex])
        return port_detail(self.ops[vertex], self._ports[vertex])

    def inner(self, vertex: int) -> list[Entry]:
        functions = self._body.functions
        if not functions or vertex >= len(self._rows):
            return []
        names = dict.fromkeys([self.ops[vertex], *nodes.called_functions(self._attributes(vertex))])
        return [functions[name].entry for name in names if name in functions]

    def _source_of(self, text: str, consumer: int) -> int:
        name = node_name(text)
        if name in self._by_name:
            return self._by_name[name]
        missing = Port(name, "not in the file", None, self.place(consumer))
        return self.add_port(missing, "Missing node", "input")

    def _only_orders_a_read(self, source: int, target: int) -> bool:
        """Whether a control edge is one that tf.function adds from each variable read to a result.

        There are so many of these that drawing them would hide the model.
        """
        waits = self.ops[target] in ("NoOp", "Identity")
        return waits and self.ops[source] == "ReadVariableOp" and self._body.is_function


def node_name(tensor: str) -> str:
    """The node in `node`, `^node`, `node:1` or `node:output:0`."""
    return tensor.removeprefix("^").partition(":")[0]


def draw_body(body: DrawableBody) -> Job[Graph]:
    drawing = Drawing(body, range(len(body)))
    if body.is_function:
        _add_arguments(drawing, body.owner, body.captures())
    return (yield from drawing.connect())


def needed_rows(body: Body, inputs: Sequence[Port], outputs: Sequence[Port]) -> Job[list[int]]:
    """The nodes that compute a signature's outputs from its inputs."""
    rows = {name: row for row, name in enumerate(body.names)}
    fed = {node_name(port.tensor) for port in inputs}
    waiting = list(dict.fromkeys(node_name(port.tensor) for port in (*inputs, *outputs)))
    needed = set(waiting)
    for step, name in enumerate(waiting):  # It grows as it is read.
        if step % 2048 == 2047:
            yield Progress("Following the signature", step, len(body))
        if name in rows and name not in fed:
            fresh = {node_name(text) for text in body.inputs[rows[name]]} - needed
            needed |= fresh
            waiting += fresh
    return sorted(rows[name] for name in needed if name in rows)


def draw_signature(
    body: DrawableBody, inputs: Sequence[Port], outputs: Sequence[Port]
) -> Job[Graph]:
    """Only the nodes that the outputs need."""
    drawing = Drawing(body, (yield from needed_rows(body, inputs, outputs)))
    for port in inputs:
        drawing.feed(port)
    for port in outputs:
        drawing.add_port(port, "Output", "output")
    return (yield from drawing.connect())


def _add_arguments(drawing: Drawing, function: Node, captures: list[Port | None]) -> None:
    signature, results = function["signature"], function["ret"]
    attributes = function["arg_attr"]
    first_capture = len(signature.spans("input_arg")) - len(captures)
    variables = dict(enumerate(captures, first_capture))
    for index, argument in enumerate(signature.each("input_arg")):
        port = argument_port(argument, attributes[index]["attr"] if index in attributes else {})
        # A resource is a captured variable or table: a weight, not an input.
        if argument.enum_name("type") != "DT_RESOURCE":
            drawing.add_port(port, "Argument", "input")
            continue
        variable = variables.get(index)
        vertex = drawing.add_port(replace(variable or port, name=port.name), "Argument", "constant")
        drawing.names[vertex] = (variable or port).name.removesuffix("_readvariableop_resource")
    for result in signature.each("output_arg"):
        port = replace(argument_port(result, {}), tensor=results.get(result["name"], ""))
        drawing.add_port(port, "Result", "output")


def argument_port(argument: Node, attributes: dict[str, Node]) -> Port:
    dtype = notation.dtype_of(argument, "type") if argument["type"] else argument["type_attr"]
    shape = nodes.output_shape("", attributes)
    if argument.enum_name("type") == "DT_RESOURCE":
        held = next(argument.each("handle_data"), None)
        shape = notation.shape_of(held["shape"]) if held else None
    return Port(argument["name"], dtype or None, shape, argument.place)
