"""An ONNX graph, subgraph or function as it runs, for counting its cost."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.models.body import Shapes
from wirebook_explorer.lenses.models.cost.products import UncountableError
from wirebook_explorer.lenses.models.cost.steps import UNKNOWN_OP, sizes_of
from wirebook_explorer.lenses.models.visit import Visit
from wirebook_explorer.lenses.onnx.cost.formulas import FORMULAS, integer
from wirebook_explorer.lenses.onnx.nodes import Nodes
from wirebook_explorer.lenses.onnx.scope import RESTATE
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.wire.node import Node

_READ_NO_VALUES = frozenset({"Shape", "Size"})
_IDENTITY = frozenset({"Identity"})


class GraphVisit(Visit):
    body: Nodes

    def __init__(self, body: Nodes, shapes: Shapes, call: _Operands | None = None) -> None:
        """`call` is the node that calls this function, or the one around this subgraph."""
        self.body, self.shapes, self.call, self.is_layer = body, shapes, call, body.is_function

    def entered(self, index: int) -> Sequence[tuple[Visit, int | None]]:
        body = self.body
        if (function := body.called(index)) is not None:
            inside = self.shapes.calls.get((body, index)) or Shapes()
            return [(GraphVisit(function, inside, _Operands(self, index)), 1)]
        return [
            (GraphVisit(subgraph, self.shapes, self.call), self._turns(index, subgraph))
            for subgraph in body.subgraphs.get(index, ())
        ]

    def macs(self, index: int) -> int:
        if self.body.called(index) is not None:
            return 0
        formula = FORMULAS.get(self.body.domains[index], {}).get(self.body.ops[index])
        if formula is None:
            raise UncountableError(UNKNOWN_OP)
        return formula(_Operands(self, index))

    def weights(self, index: int) -> Iterator[Place]:
        op, inputs = self.body.ops[index], self.body.inputs[index]
        if op in _READ_NO_VALUES:
            return
        for name in inputs[1:] if op in RESTATE else inputs:
            if tensor := self.tensor(name):
                yield tensor.place

    def tensor(self, name: str, through: frozenset[str] = RESTATE) -> Tensor | None:
        """The stored tensor that a value is or restates, here or in the callers."""
        body, name = self.body.restated(name, through)
        if body.is_function and self.call and name in body.takes:
            return self.call.visit.tensor(self.call.name(body.takes.index(name)), through)
        return body.stored_as(name)

    def _turns(self, index: int, subgraph: Nodes) -> int | None:
        """How often a node runs a subgraph, if constants and shapes settle that."""
        node, op = _Operands(self, index), self.body.ops[index]
        if op == "If" and (condition := self._number(node.name(0))) is not None:
            taken = node.attribute("then_branch" if condition else "else_branch")
            return int(taken is not None and taken["g"].place == subgraph.owner.place)
        if op == "Loop" and subgraph.gives:
            inside = GraphVisit(subgraph, self.shapes, self.call)
            _, going = subgraph.restated(subgraph.gives[0], _IDENTITY)
            never_stops = [going] == subgraph.takes[1:2] or inside._number(going)
            starts = not node.has(1) or self._number(node.name(1))
            trips = self._number(node.name(0))
            return max(trips, 0) if never_stops and starts and trips is not None else None
        if op == "Scan":
            first = len(self.body.inputs[index]) - integer(node, "num_scan_inputs")
            axes = node.attribute("scan_input_axes")
            # Before opset 9 it had one more input than its body, and batches.
            if len(self.body.inputs[index]) == len(subgraph.takes):
                with suppress(UncountableError, IndexError):
                    return node.input(first)[axes["ints"][0] if axes else 0]
        return None

    def _number(self, name: str) -> int | None:
        """A stored integer or boolean, unless the model's caller may give another."""
        body, origin = self.body.restated(name, _IDENTITY)
        tensor = None if origin in body.defaulted else self.tensor(name, _IDENTITY)
        if tensor and tensor.count == 1 and tensor.dtype in ("int64", "bool") and tensor.is_sound:
            with suppress(InputError):
                return int(tensor.array().item())
        return None


@dataclass
class _Operands:
    visit: GraphVisit
    index: int

    def name(self, position: int) -> str:
        """An input's name; empty if it is left out."""
        inputs = self.visit.body.inputs[self.index]
        return inputs[position] if 0 <= position < len(inputs) else ""

    def has(self, position: int) -> bool:
        """A function's node lacks an input too if the function's caller has left it out."""
        name, call = self.name(position), self.visit.call
        home = self.visit.body.home_of(name)
        if call and home.is_function and name in home.takes:
            return call.has(home.takes.index(name))
        return bool(name)

    def input(self, position: int) -> list[int]:
        return sizes_of(self.visit.shapes.of(self.visit.body, self.name(position)))

    def output(self) -> list[int]:
        body = self.visit.body
        return sizes_of(self.visit.shapes.of(body, body.outputs[self.index][0]))

    def attribute(self, name: str) -> Node | None:
        """In a function, one may refer to an attribute of the caller, or else to its default."""
        found, call = self._attributes.get(name), self.visit.call
        if found is None or call is None or not (outer := found["ref_attr_name"]):
            return found
        function = call.visit.body.called(call.index)
        defaults = function.owner.each("attribute_proto") if function is not None else ()
        return call.attribute(outer) or next((d for d in defaults if d["name"] == outer), None)

    @cached_property
    def _attributes(self) -> dict[str, Node]:
        return {each["name"]: each for each in self.visit.body.node(self.index).each("attribute")}
