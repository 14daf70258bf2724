"""The names that one graph, subgraph or function defines, and those it takes from further out."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TypeAlias

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.lenses.models.body import Body
from wirebook_explorer.lenses.models.model import Port
from wirebook_explorer.lenses.onnx import notation
from wirebook_explorer.lenses.onnx.constants import constant_of
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.graph.model import LONGEST_RESTATEMENT
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.strings import last_values, string_rows

KEEP_SHAPE = frozenset({"Identity", "Cast", "DequantizeLinear", "QuantizeLinear"})
RESTATE = KEEP_SHAPE | {"Reshape", "Squeeze", "Transpose", "Unsqueeze"}
"""Operators whose result is their first input, at most converted or rearranged."""

Value: TypeAlias = "tuple[Scope, str]"
"""A value's name, after the body that defines it."""

_IDENTITY = frozenset({"Identity"})
_UNCARRIED_INPUTS = {"Loop": 1, "Scan": 0}
"""For each kind of loop, how many inputs of its body precede those that its outputs feed."""


class Scope(Body):
    """A body whose nodes pass values to each other by name. `outer` is the graph around it."""

    subgraphs: Mapping[int, Sequence[Scope]]
    """By the index of the node that holds them."""

    def __init__(self, owner: Node, title: str, folder: Folder, outer: Scope | None) -> None:
        super().__init__(owner, "node", title)
        self.folder, self.outer = folder, outer
        self.is_function = owner.type.full_name == "onnx.FunctionProto"
        self.callers: list[tuple[Scope, int]] = []
        """The nodes that call this function, or the one that holds this subgraph."""
        self.outputs: list[list[str]] = []
        """For each node, the names of the values that it makes."""
        self.takes: list[str] = []
        """The names of the body's own inputs."""
        self.defaulted: list[str] = []
        """The names that are listed both as inputs and as initializers."""
        self.gives: list[str] = []
        """The names of the body's own outputs."""
        self.initializers: dict[str, tuple[str, int]] = {}
        """By name, the field that holds each initializer, and its index in that field."""
        self._declared: dict[str, tuple[str, int]] = {}
        """The same, for the message that declares each value's type."""

    @abstractmethod
    def called(self, index: int) -> Body | None:
        """The function that a node calls, if the model defines one for its op."""

    @cached_property
    def captured(self) -> list[str]:
        """The values that it, or a subgraph of it, takes from the graphs around it."""
        own = {*self.takes, *self.initializers, *chain.from_iterable(self.outputs)}
        subgraphs = chain.from_iterable(self.subgraphs.values())
        inner = [name for subgraph in subgraphs for name in subgraph.captured]
        used = dict.fromkeys(chain(*self.inputs, self.gives, inner))
        return [name for name in used if name and name not in own]

    @cached_property
    def makers(self) -> dict[str, int]:
        """By a value's name, the index of the node that makes it."""
        return {name: index for index, names in enumerate(self.outputs) for name in names if name}

    @cached_property
    def users(self) -> dict[str, list[int]]:
        """By a value's name, the nodes that take it, or hold a subgraph that does."""
        users: dict[str, list[int]] = {}
        for index, names in enumerate(self.inputs):
            captured = (subgraph.captured for subgraph in self.subgraphs.get(index, ()))
            for name in set(chain(names, *captured)):
                users.setdefault(name, []).append(index)
        return users

    def home_of(self, name: str) -> Scope:
        """The body that defines a value: this one or one around it. The outermost, if none does."""
        if self.outer is None or name in self.makers or name in self.initializers:
            return self
        return self if name in self.takes else self.outer.home_of(name)

    def origins(self, name: str) -> list[Value]:
        """The values that this one restates, through Identity and the like and through arguments.

        A function's argument has as many origins as its callers pass different values for it.
        """
        found, origins = [self.restated(name)], []
        seen = set(found)
        for body, value in found:  # It grows as it is read.
            passed = [caller.restated(given) for caller, given in body.passed_as(value)]
            if not passed:
                origins.append((body, value))
            found += [each for each in dict.fromkeys(passed) if each not in seen]
            seen.update(passed)
        return origins

    def passed_as(self, name: str) -> list[Value]:
        """What its callers, or the loop around it, give for one of the body's own inputs."""
        if name not in self._positions:
            return []
        position = self._positions[name]
        return [
            (body, body.inputs[index][position])
            for body, index in self.callers
            if position < len(body.inputs[index])
            and (self.is_function or self._is_invariant(position, body, index))
        ]

    def weights_behind(self, name: str) -> Tensor | None:
        """The initializer or constant that a value is, or restates. None unless it is just one."""
        origins = self.origins(name)
        if len(origins) != 1:
            return None
        [(body, name)] = origins
        return body.stored_as(name)

    def stored_as(self, name: str) -> Tensor | None:
        """Its own initializer or constant of this name."""
        if name in self.initializers:
            return self.initializer(name)
        index = self.makers.get(name)
        if index is not None and self.ops[index] == "Constant":
            return self.constant(index, name)
        return None

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.takes)}

    def _is_invariant(self, position: int, body: Scope, index: int) -> bool:
        """Whether that node is a loop, and this its body, which hands an input on unchanged."""
        op = body.ops[index]
        if op not in _UNCARRIED_INPUTS:
            return False
        output = position - _UNCARRIED_INPUTS[op]
        if op == "Scan":
            attributes = body.integer_attributes(index)
            is_carried = position < len(self.takes) - attributes.get("num_scan_inputs", 0)
            if not is_carried or len(body.inputs[index]) != len(self.takes):
                return False
        if not 0 <= output < len(self.gives):
            return False
        return self.restated(self.gives[output], _IDENTITY) == (self, self.takes[position])

    def restated(self, name: str, ops: frozenset[str] = RESTATE) -> Value:
        """The value that this one comes from by way of these operators alone."""
        body = self.home_of(name)
        for _ in range(LONGEST_RESTATEMENT):
            index = body.makers.get(name)
            if index is None or body.ops[index] not in ops or not body.inputs[index]:
                break
            name = body.inputs[index][0]
            body = body.home_of(name)
        return body, name

    def integer_attributes(self, index: int) -> dict[str, int]:
        return {each["name"]: each["i"] for each in self.node(index).each("attribute")}

    def port(self, name: str) -> Port | None:
        """A value's type, here or further out: as inferred, or until then as declared."""
        home = self.home_of(name)
        declaration = self.declaration(name) or home.declaration(name)
        if home.types is not None and name in home.types:
            return Port(name, *home.types[name], (declaration or home.owner).place)
        return notation.port_of(declaration) if declaration else None

    def declaration(self, name: str) -> Node | None:
        """The message in which this body gives a value's type, if it has one."""
        return self.owner.element(*self._declared[name]) if name in self._declared else None

    def initializer(self, name: str) -> Tensor | None:
        if name in self.initializers:
            node = self.owner.element(*self.initializers[name])
            return notation.any_tensor(node, name, self.folder)
        return None if self.outer is None else self.outer.initializer(name)

    def constant(self, index: int, name: str) -> Tensor | None:
        return constant_of(self.node(index), name, self.folder)

    def _read_values(self) -> Job[None]:
        yield from self._read_declarations("value_info")
        if self.is_function:
            self.takes, self.gives = self.owner["input"], self.owner["output"]
            return
        self.gives = yield from self._read_declarations("output")
        inputs = yield from self._read_declarations("input")
        dense = yield from self._names_in("initializer")
        sparse = [each["values"]["name"] for each in self.owner.each("sparse_initializer")]
        for field, names in (("initializer", dense), ("sparse_initializer", sparse)):
            self.initializers |= {name: (field, index) for index, name in enumerate(names)}
        self.defaulted = [name for name in inputs if name in self.initializers]
        self.takes = [name for name in inputs if name not in self.initializers]

    def _read_declarations(self, field: str) -> Job[list[str]]:
        """Note where a repeated field declares each value's type, and return the values' names."""
        names = yield from self._names_in(field)
        self._declared |= {name: (field, index) for index, name in enumerate(names)}
        return names

    def _names_in(self, field: str) -> Job[list[str]]:
        rows = yield from string_rows(self.owner, field, ["name"])
        return last_values(rows, 0)
