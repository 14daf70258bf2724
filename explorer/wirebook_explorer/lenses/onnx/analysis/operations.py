"""What a node does, apart from the values that it does it to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from wirebook_explorer.core.limits import MAX_CHECKED_ATTRIBUTE, MAX_RANK
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.lenses.onnx.analysis.messages import Messages, bytes_of
from wirebook_explorer.lenses.onnx.analysis.values import Value, stored_value
from wirebook_explorer.lenses.onnx.constants import tensor_in
from wirebook_explorer.lenses.onnx.nodes import Nodes
from wirebook_explorer.lenses.onnx.signature import DEFAULT_DOMAIN
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import NUMBER, VALUE, payload, scan

_SHARED_BYTES = 512
"""Nodes share an `Operation` if their attributes are equal and none is longer than this."""
_MOST_FIELDS = 16
_HEAVY_FIELDS = ("t", "tensors", "sparse_tensor", "sparse_tensors", "g", "graphs")
_VALUE_FIELDS = {"INT": "i", "INTS": "ints", "FLOAT": "f", "FLOATS": "floats", "STRING": "s"}


@dataclass(frozen=True, eq=False)
class Opsets:
    """The version of each domain that a model or function imports."""

    versions: Mapping[str, int]
    ir_version: int

    @classmethod
    def of(cls, owner: Node, ir_version: int) -> Opsets:
        versions = {each["domain"]: each["version"] for each in owner.each("opset_import")}
        if DEFAULT_DOMAIN in versions:
            versions.setdefault("", versions[DEFAULT_DOMAIN])
        if not versions and ir_version < 3:  # Models had no imports before that.
            versions[""] = 1
        return cls(versions, ir_version)


class Attribute:
    """One of a node's attributes. A long list in it is never decoded."""

    def __init__(self, node: Node, messages: Messages, folder: Folder) -> None:
        self.node, self._messages, self._folder = node, messages, folder
        start, end = payload(node.pieces[0])
        self._is_huge = end - start > MAX_CHECKED_ATTRIBUTE
        first, _ = scan(node.source, start, end, _MOST_FIELDS)
        self._first = node.with_only(first)
        self.name: str = self._first["name"] or node["name"]
        self.reference: str = self._first["ref_attr_name"]
        """Inside a function, the attribute of the call whose value this one takes."""
        self.graphs = 0
        """How many subgraphs it holds."""
        if self._first.has("g") or self._first.has("graphs"):
            self.graphs = 1 if node.has("g") else len(node.spans("graphs"))

    @cached_property
    def value(self) -> Any:
        """Its number, bytes or list of numbers. None if it is of any other type."""
        field = _VALUE_FIELDS.get(self.node.enum_name("type"))
        return field and self.node[field]

    @cached_property
    def constant(self) -> Value:
        """What a Constant node with this attribute makes."""
        return stored_value(tensor_in(self.node, "", self._folder))

    @cached_property
    def weightless(self) -> bytes | None:
        """The message with no elements in its tensors and no nodes in its graphs.

        None if it is too large even so, or a tensor in it cannot be described.
        """
        node, write = self.node, self._messages.write
        if not any(map(self._first.has, _HEAVY_FIELDS)):
            return None if self._is_huge else bytes_of(node)
        heavy = {node.type.by_key[name].number: name for name in _HEAVY_FIELDS}
        pieces = []
        for span in (span for field in node.present() for span in node.spans(field.key)):
            if name := heavy.get(span[NUMBER]):
                field = node.type.by_key[name]
                assert field.message
                stand_in = self._stand_in(Node(node.source, field.message, [span]))
                if stand_in is None:
                    return None
                pieces.append(write("AttributeProto", **{name: stand_in}))
            else:
                _, _, start, _, end, _ = span
                if end - start > MAX_CHECKED_ATTRIBUTE:
                    return None
                pieces.append(node.source.read(start, end - start))
        return b"".join(pieces)

    def _stand_in(self, held: Node) -> bytes | None:
        write = self._messages.write
        if held.type.name == "GraphProto":
            return write("GraphProto", name="graph")
        if held.type.name != "TensorProto" or len(held.spans("dims")) > MAX_RANK:
            return None
        shape = write("TensorProto", dims=held["dims"], data_type=held["data_type"])
        if held.has("string_data"):  # The checker allows no strings in external data.
            count = len(held.spans("string_data"))
            return shape + write("TensorProto", string_data=b"") * count
        if self._messages.element_label(held["data_type"]) == "string":
            return shape
        # The checker looks for no file at a location that starts with `#`.
        location = write("StringStringEntryProto", key="location", value="#")
        external = self._messages.schema.enums["onnx.TensorProto.DataLocation"].numbers["EXTERNAL"]
        return shape + write("TensorProto", data_location=external, external_data=location)


@dataclass(frozen=True, eq=False)
class Operation:
    """An op with its attributes. Nodes that are alike share one, and so share its results."""

    op: str
    domain: str
    opsets: Opsets | None
    """None in a graph that has no model around it, where no op has a definition."""
    attributes: tuple[tuple[str, Attribute], ...]

    @cached_property
    def by_name(self) -> dict[str, Attribute]:
        return dict(self.attributes)

    @property
    def version(self) -> int | None:
        return self.opsets.versions.get(self.domain) if self.opsets else None

    def bound(self, given: Mapping[str, Attribute]) -> Operation:
        """Inside a function: with its references replaced by the attributes of the call."""
        if not any(attribute.reference for _, attribute in self.attributes):
            return self
        attributes = tuple(
            (name, given[attribute.reference] if attribute.reference else attribute)
            for name, attribute in self.attributes
            if not attribute.reference or attribute.reference in given
        )
        return Operation(self.op, self.domain, self.opsets, attributes)


class Operations:
    """Reads the operation of each node once."""

    def __init__(self, messages: Messages) -> None:
        self._messages = messages
        self._of_node: dict[tuple[Nodes, int], Operation] = {}
        self._shared: dict[object, Operation] = {}

    def of(self, body: Nodes, index: int, opsets: Opsets | None) -> Operation:
        if (body, index) not in self._of_node:
            nodes = list(body.node(index).each("attribute"))
            op, domain = body.ops[index], body.domains[index]
            domain = "" if domain == DEFAULT_DOMAIN else domain
            is_small = all(node.pieces[0][VALUE] <= _SHARED_BYTES for node in nodes)
            key = (op, domain, opsets, *map(bytes_of, nodes)) if is_small else (body, index)
            if key not in self._shared:
                attributes = [Attribute(node, self._messages, body.folder) for node in nodes]
                named = tuple((attribute.name, attribute) for attribute in attributes)
                self._shared[key] = Operation(op, domain, opsets, named)
            self._of_node[body, index] = self._shared[key]
        return self._of_node[body, index]
