"""The nodes of a GraphDef or of one function, and where each of their inputs comes from."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, Protocol

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.models.body import Target
from wirebook_explorer.lenses.models.families import family_of
from wirebook_explorer.lenses.models.model import Port
from wirebook_explorer.lenses.models.views import (
    link,
    port_detail,
    sections,
    weights_fact,
)
from wirebook_explorer.lenses.models.weights import Purpose
from wirebook_explorer.lenses.tensorflow import drawing, nodes
from wirebook_explorer.lenses.tensorflow.debug_info import DebugInfo, Frame
from wirebook_explorer.lenses.tensorflow.scope import Scope
from wirebook_explorer.lenses.tensorflow.tensor import element_type, tensor_from
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact
from wirebook_explorer.views.graph.model import LONGEST_RESTATEMENT, Entry
from wirebook_explorer.views.table import Column
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.strings import last_values, string_rows

if TYPE_CHECKING:
    from wirebook_explorer.lenses.tensorflow.ops.op_list import OpList
    from wirebook_explorer.lenses.tensorflow.ops.operation import Operation

_QUANTISING = re.compile(r"Quant|^Dequantize|^Requant")
_MOST_CALLS = 16
_LOOPS = frozenset({"While", "StatelessWhile"})
_BRANCHINGS = frozenset({"If", "StatelessIf", "Case", "StatelessCase"})
"""Their first input chooses a function, and the rest are its arguments."""
_PASS_ON = drawing.RESTATE | {"Switch", "RefSwitch"}
_SHAPELESS_PLACEHOLDERS = 21
"""Up to this graph version, a placeholder's empty shape meant an unknown one."""


class Call(NamedTuple):
    """A node's call of a function."""

    caller: Nodes
    arguments: list[str]
    loop_body: Nodes | None = None
    """If the node is a loop, the function whose results are the next round's arguments."""

    def passes(self, position: int) -> str | None:
        """The caller's tensor for an argument, unless a loop changes that from round to round."""
        if self.loop_body is not None and not self.loop_body.returns_unchanged(position):
            return None
        return self.arguments[position] if position < len(self.arguments) else None


class Surroundings(Protocol):
    """What a body needs to know of the model that it is part of."""

    @property
    def functions(self) -> Mapping[str, Nodes]: ...

    @property
    def producer(self) -> int: ...

    @property
    def debug_info(self) -> DebugInfo: ...

    @property
    def saved_values(self) -> Mapping[str, Tensor]: ...

    @property
    def callers(self) -> Mapping[str, list[Call]]: ...

    @property
    def op_list(self) -> OpList: ...

    def captures(self, function: str) -> list[Port | None]: ...

    def captured_values(self, function: str) -> list[Tensor | None]: ...


class Nodes(Scope):
    """The main graph, or one function."""

    columns = (
        Column("Name", code=True, width=36),
        Column("Op", code=True, width=18),
        Column("Inputs", code=True, width=48),
        Column("Device", code=True, width=14),
    )

    def __init__(self, model: Surroundings, owner: Node, function: str | None = None) -> None:
        self.is_function = function is not None
        field, title = ("node", "Main graph") if function is None else ("node_def", function)
        super().__init__(owner, field, title)
        self._model, self.functions = model, model.functions
        self._devices: list[str] = []
        self._passed: dict[str, Tensor | None] = {}

    def read(self) -> Job[None]:
        rows = yield from string_rows(self.owner, self.field, ("name", "op", "input", "device"))
        self.names = last_values(rows, 0)
        self.ops = last_values(rows, 1)
        self.inputs = [inputs for _, _, inputs, _ in rows]
        self._devices = last_values(rows, 3)

    @cached_property
    def entry(self) -> Entry:
        group = "Functions" if self.is_function else ""
        return Entry(self.title, partial(drawing.draw_body, self), group, self.owner.place)

    def cells(self, index: int) -> list[str]:
        inputs = ", ".join(self.inputs[index])
        return [self.names[index], self.ops[index], inputs, self._devices[index]]

    def detail(self, index: int) -> View:
        node = self.node(index)
        operation = self._operation(index)
        edges = sections(
            Inputs=self._input_facts(index, operation),
            Outputs=self._output_facts(index, operation) if operation else (),
            Used_by=self._user_facts(index),
        )
        if self.ops[index] in nodes.VARIABLES and (value := self._stored_at(index)):
            edges[:0] = sections(Checkpoint=[weights_fact("Value", value, value.place)])
        declared = operation.signature.attributes() if operation and operation.signature else None
        return nodes.node_detail(node, self.functions, self._frames(node), edges, declared)

    def source(self, name: str) -> Target | None:
        name = drawing.node_name(name)
        if name in self.rows:
            return self.target(self.rows[name])
        if name not in self.arguments:
            return None
        argument = self.owner["signature"].element("input_arg", self.arguments[name])
        port = drawing.argument_port(argument, {})
        return Target(port.place, partial(port_detail, "Argument", port))

    def captures(self) -> list[Port | None]:
        return self._model.captures(self.title)

    def attributes(self, index: int) -> dict[str, Node]:
        """An old placeholder's empty `shape` is left out, since it meant an unknown shape."""
        attributes: dict[str, Node] = self.node(index)["attr"]
        is_old = (
            self.ops[index] == "Placeholder" and self._model.producer <= _SHAPELESS_PLACEHOLDERS
        )
        if is_old and "shape" in attributes and not attributes["shape"]["shape"].has("dim"):
            del attributes["shape"]
        return attributes

    def port(self, index: int) -> Port:
        op, attributes = self.ops[index], self.attributes(index)
        dtype, shape = nodes.output_type(op, attributes), nodes.output_shape(op, attributes)
        return Port(self.names[index], dtype, shape, self.node(index).place)

    def constant(self, index: int, name: str) -> Tensor:
        node = self.node(index)
        value = node["attr"].get("value")
        if value is not None and value.has("tensor"):
            return tensor_from(value["tensor"], name)
        nothing = Tensor(name, element_type(node.type.schema, 0), [0], node)
        return nothing.pass_over("its node has no value")

    def calls(self) -> Iterator[tuple[str, Call]]:
        """Each call that these nodes make, after the name of the function."""
        return chain.from_iterable(map(self.calls_at, range(len(self))))

    def calls_at(self, index: int) -> list[tuple[str, Call]]:
        op, inputs = self.ops[index], self.inputs[index]
        if op in self.functions:
            return [(op, Call(self, inputs))]
        if not (op.endswith("PartitionedCall") or op in _BRANCHINGS or op in _LOOPS):
            return []
        attributes = self.attributes(index)
        call = Call(self, inputs[1:] if op in _BRANCHINGS else inputs)
        if op in _LOOPS:
            name = attributes["body"]["func"]["name"] if "body" in attributes else ""
            if name not in self.functions:
                return []
            call = Call(self, inputs, self._model.functions[name])
        return [(name, call) for name in nodes.called_functions(attributes)]

    def returns_unchanged(self, position: int) -> bool:
        """Whether a function's result at this position is its argument at the same one."""
        signature = self.owner["signature"]
        if position >= len(signature.spans("output_arg")):
            return False
        result = signature.element("output_arg", position)
        tensor = self.owner["ret"].get(result["name"], "")
        return self.arguments.get(self.origin(tensor, {"Identity"})) == position

    def origin(self, tensor: str, ops: Container[str] = _PASS_ON) -> str:
        """The node or argument whose value a tensor restates through Identity and the like."""
        name = drawing.node_name(tensor)
        for _ in range(LONGEST_RESTATEMENT):
            index = self.rows.get(name)
            if index is None or self.ops[index] not in ops or not self.inputs[index]:
                break
            name = drawing.node_name(self.inputs[index][0])
        return name

    @cached_property
    def operands(self) -> dict[str, Purpose]:
        """By name, the nodes that layers take as weights, or that quantised ops take as ranges."""
        found: dict[str, Purpose] = {}
        for op, inputs in zip(self.ops, self.inputs, strict=True):
            if family_of(op) == "layer":
                found |= dict.fromkeys(map(self.origin, inputs), Purpose.PARAMETERS)
            if _QUANTISING.search(op):
                ranges = inputs[2:] if family_of(op) == "layer" else inputs[1:]
                found |= dict.fromkeys(map(self.origin, ranges), Purpose.QUANTISATION)
        return found

    def weights_behind(self, tensor: str, calls: int = 0) -> Tensor | None:
        """The constant or saved variable that a tensor restates, here or `calls` further out."""
        name = self.origin(tensor)
        if name in self.rows:
            return self._stored_at(self.rows[name])
        if name not in self.arguments or calls > _MOST_CALLS:
            return None
        if name not in self._passed:
            self._passed[name] = None  # A function may call itself.
            self._passed[name] = self._passed_as(self.arguments[name], calls)
        return self._passed[name]

    @cached_property
    def users(self) -> dict[str, list[int]]:
        """By a node's name, the nodes that take its results or run after it."""
        users: dict[str, list[int]] = {}
        for index, inputs in enumerate(self.inputs):
            for name in set(map(drawing.node_name, inputs)):
                users.setdefault(name, []).append(index)
        return users

    def _stored_at(self, index: int) -> Tensor | None:
        op, name = self.ops[index], self.names[index]
        if op in nodes.CONSTANT_OPS:
            return self.constant(index, name)
        return self._model.saved_values.get(name) if op in nodes.VARIABLES else None

    def _passed_as(self, position: int, calls: int) -> Tensor | None:
        """The variable that an argument captures, or the weights that all callers pass for it."""
        captured = self._model.captured_values(self.title)
        from_end = len(self.arguments) - position
        if 0 < from_end <= len(captured):
            return captured[-from_end]
        passed = [
            call.caller.weights_behind(call.passes(position) or "", calls + 1)
            for call in self._model.callers.get(self.title, ())
        ]
        places = {tensor and tensor.place for tensor in passed}
        return passed[0] if len(places) == 1 else None

    def _operation(self, index: int) -> Operation | None:
        """None if the browser cannot download the signatures."""
        try:
            from wirebook_explorer.lenses.tensorflow.ops.operation import Operation
        except InputError:
            return None
        op = self.ops[index]
        return Operation(op, self._model.op_list.signature(op), self.attributes(index))

    def _input_facts(self, index: int, operation: Operation | None) -> Iterator[Fact]:
        node = self.node(index)
        for position, name in enumerate(self.inputs[index]):
            label, place = nodes.input_label(position, name), node.place_of("input", position)
            if not name.startswith("^"):
                label = operation.input_label(position) if operation else label
                if weights := self._weights_fact(label, name, place):
                    yield weights
                    label = "from"
            note = self.value_type(name).label
            yield Fact(label, link(name, self.source(name)), place, note=note, code=True)

    def _output_facts(self, index: int, operation: Operation) -> Iterator[Fact]:
        for port in range(operation.output_count or len(operation.stored_shapes)):
            value = self.value_type(f"{self.names[index]}:{port}")
            shown = value.label or operation.output_type(port) or "unknown"
            yield Fact(operation.output_label(port), shown, code=True)

    def _weights_fact(self, label: str, name: str, place: Place) -> Fact | None:
        """The weights behind an input or, if their values are not at hand, their variable."""
        if tensor := self.weights_behind(name):
            return weights_fact(label, tensor, place)
        origin = self.origin(name)
        row = self.rows.get(origin)
        if row is None or self.ops[row] not in nodes.VARIABLES or origin == name:
            return None
        return Fact(label, link(origin, self.target(row)), place, note=self.ops[row], code=True)

    def _user_facts(self, index: int) -> Iterator[Fact]:
        for user in self.users.get(self.names[index], ()):
            yield Fact(self.ops[user], link(self.names[user], self.target(user)), code=True)

    def _frames(self, node: Node) -> list[Frame]:
        """Its own stack, or that of the first node it was rewritten from."""
        info, origin = self._model.debug_info, node["experimental_debug_info"]
        function = self.title if self.is_function else ""
        functions = origin["original_func_names"] or [function]
        keys = [
            (node["name"], function),
            *zip(origin["original_node_names"], functions, strict=False),
        ]
        for name, owner in keys:
            if frames := info.frames_of(name, owner):
                return frames
        return []
