"""The nodes of an ONNX or TensorFlow graph in one form, with hashes of what surrounds each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, cast

from wirebook_explorer.comparing.values import Fields, hash_of_meaning, members
from wirebook_explorer.lenses.models.body import Body
from wirebook_explorer.wire.node import Node

if TYPE_CHECKING:
    from wirebook_explorer.lenses.onnx.nodes import Nodes as OnnxNodes

_ONNX_NODE = "onnx.NodeProto"
_CONSTANT_OPS = frozenset({"Constant", "Const"})
_HOLD_NAMES = frozenset({"_class"})
"""Attributes whose values are nodes' names."""


class Input(NamedTuple):
    value: str
    """An ONNX value's name, or a TensorFlow node's."""
    part: str = ""
    """Which of that TensorFlow node's results it is, or `^` to wait for it."""


class Graph:
    def __init__(self, body: Body) -> None:
        self.body, self.ops, self.labels = body, body.ops, body.names
        self.outputs: Sequence[Sequence[str]] = [[name] for name in body.names]
        self.subgraphs: Mapping[int, Sequence[Body]] = {}
        self.takes: Sequence[str] = ()
        self.gives: Sequence[str] = ()
        if (onnx := onnx_nodes(body)) is not None:
            self.outputs, self.subgraphs = onnx.outputs, onnx.subgraphs
            self.takes, self.gives = onnx.takes, onnx.gives
            self.labels = [onnx.label(index) for index in range(len(body))]
            self.ops = [onnx.cells(index)[1] for index in range(len(body))]
        parse = _tensorflow_input if onnx is None else Input
        self.inputs = [[parse(text) for text in texts] for texts in body.inputs]
        self.makers = {name: n for n, names in enumerate(self.outputs) for name in names if name}
        self.users: list[list[tuple[int, int]]] = [[] for _ in self.ops]
        """For each node, those that take its results, and as which of their inputs."""
        for user, inputs in enumerate(self.inputs):
            for position, each in enumerate(inputs):
                if each.value in self.makers:
                    self.users[self.makers[each.value]].append((user, position))

    def __len__(self) -> int:
        return len(self.ops)

    def attributes(self, index: int) -> dict[str, Node]:
        """Not a constant's value, which is compared as a tensor."""
        node = self.body.node(index)
        if self.ops[index] in _CONSTANT_OPS:
            return {}
        if node.type.full_name == _ONNX_NODE:
            return {each["name"]: each for each in node.each("attribute")}
        return {name: each for name, each in node["attr"].items() if name not in _HOLD_NAMES}

    @cached_property
    def above(self) -> list[int]:
        """For each node, a hash of its op and of all that it is computed from. No name counts."""
        hashes = [0] * len(self)
        positions = {name: position for position, name in enumerate(self.takes)}

        def source(each: Input) -> Hashable:
            if (maker := self.makers.get(each.value)) is None:
                return positions.get(each.value, bool(each.value) - 3)
            return hashes[maker], self.outputs[maker].index(each.value), each.part

        for index in self._order:
            hashes[index] = hash((self.ops[index], *map(source, self.inputs[index])))
        return hashes

    @cached_property
    def below(self) -> list[int]:
        """The same, of all that is computed from it."""
        hashes = [0] * len(self)
        positions = {name: position for position, name in enumerate(self.gives)}
        for index in reversed(self._order):
            uses = sorted((hashes[user], position) for user, position in self.users[index])
            given = [positions[name] for name in self.outputs[index] if name in positions]
            hashes[index] = hash((self.ops[index], *uses, *given))
        return hashes

    @cached_property
    def _order(self) -> list[int]:
        """Each node after those that it takes from, except in a cycle."""
        waiting = Counter(user for users in self.users for user, _ in users)
        order = [index for index in range(len(self)) if not waiting[index]]
        for index in order:  # It grows as it is read.
            for user, _ in self.users[index]:
                waiting[user] -= 1
                if not waiting[user]:
                    order.append(user)
        return order + [index for index in range(len(self)) if waiting[index]]


def onnx_nodes(body: Body) -> OnnxNodes | None:
    """The body, if it is ONNX's. A site may lack that lens, so it is not imported."""
    is_onnx = body.owner.type.by_key[body.field].type_name == _ONNX_NODE
    return cast("OnnxNodes", body) if is_onnx else None


def settings(attribute: Node) -> Iterator[tuple[str, bytes]]:
    """What an attribute says, apart from subgraphs, whose nodes are matched on their own."""
    for step, member in members(Fields.of(attribute)).items():
        if step not in ("g", "graphs", "doc_string"):
            yield step, hash_of_meaning(member)


def _tensorflow_input(text: str) -> Input:
    name, _, part = text.removeprefix("^").partition(":")
    return Input(name, "^" if text.startswith("^") else "" if part == "0" else part)
