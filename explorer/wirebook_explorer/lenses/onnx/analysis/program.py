"""A model made ready for inference, with the faults that depend on no type or shape."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.wording import listed_briefly
from wirebook_explorer.lenses.models.body import Body, invalid_graph
from wirebook_explorer.lenses.onnx.analysis.checker import (
    Checker,
    Signature,
    definition,
    first_version_after,
)
from wirebook_explorer.lenses.onnx.analysis.faults import named, node_fault
from wirebook_explorer.lenses.onnx.analysis.messages import Messages, bytes_of
from wirebook_explorer.lenses.onnx.analysis.operations import (
    Attribute,
    Operation,
    Operations,
    Opsets,
)
from wirebook_explorer.lenses.onnx.analysis.values import Value, stored_value
from wirebook_explorer.lenses.onnx.analysis.wiring import Wiring
from wirebook_explorer.lenses.onnx.constants import likeness
from wirebook_explorer.lenses.onnx.nodes import Nodes
from wirebook_explorer.lenses.onnx.signature import DEFAULT_DOMAIN
from wirebook_explorer.views.graph.model import batches
from wirebook_explorer.wire.node import Node

_BATCH = 64
_REFUSED = "is refused by the ONNX checker:"
_INITIALIZERS_APART_SINCE = 4
"""Before this IR version, every initializer had to be listed as an input too."""


class Program:
    """A model's graphs and functions, read and checked once for every inference to come."""

    def __init__(self, model: Node | None, main: Nodes, functions: Sequence[Nodes]) -> None:
        """`model` is None for a graph that has no model around it."""
        self._model, self.main, self.functions = model, main, functions
        self.messages = Messages(main.owner.type.schema)
        self.checker = Checker(self.messages)
        self._operations = Operations(self.messages)
        roots = (main, *functions)
        self._roots = {body: root for root in roots for body in (root, *root.descendants())}
        """For each body, the main graph or the function that it is part of."""
        self._opsets: dict[Nodes, Opsets | None] = {}
        self.wirings: dict[Nodes, Wiring] = {}
        self.problems: list[Problem] = []
        self.defaults: dict[Nodes, dict[str, Attribute]] = {}
        """For each function, the attributes that a call may leave out."""
        self._initializers: dict[Hashable, Value] = {}

    def initializer(self, body: Nodes, name: str) -> Value:
        if (body, name) not in self._initializers:
            kind = likeness(body.owner.element(*body.initializers[name]))
            value = self._initializers.get(kind) or stored_value(body.initializer(name))
            self._initializers[body, name] = value
            if kind and not value.type.is_small:
                self._initializers[kind] = value
        return self._initializers[body, name]

    def operation(self, body: Nodes, index: int) -> Operation:
        return self._operations.of(body, index, self._opsets[self._roots[body]])

    def read(self) -> Job[Program]:
        model = self._model
        for root in (self.main, *self.functions):
            importer = root.owner if root.is_function else model
            self._opsets[root] = (
                Opsets.of(importer, model["ir_version"]) if model and importer else None
            )
        for function in self.functions:
            nodes = function.owner.each("attribute_proto")
            attributes = [Attribute(node, self.messages, function.folder) for node in nodes]
            self.defaults[function] = {attribute.name: attribute for attribute in attributes}
        if model and (opsets := self._opsets[self.main]):
            self.problems += self._model_faults(model, opsets)
        for body in self._roots:
            self.wirings[body] = yield from Wiring(body).read()
            self.problems += self.wirings[body].problems
            for batch in batches(len(body), _BATCH):
                yield Progress("Checking nodes", batch.start, len(body))
                for index in batch:
                    if fault := self._node_fault(body, index):
                        self.problems.append(node_fault(body, index, fault))
        self.problems += self._recursion()
        return self

    def _model_faults(self, model: Node, opsets: Opsets) -> Iterator[Problem]:
        write, main = self.messages.write, self.main
        keys = [each["key"] for each in model.each("metadata_props")]
        outline = write(
            "ModelProto",
            ir_version=model["ir_version"],
            opset_import=list(map(bytes_of, model.each("opset_import"))),
            metadata_props=[write("StringStringEntryProto", key=key) for key in keys],
            graph=write("GraphProto", name=main.owner["name"]),
        )
        if model_fault := self.checker.model_fault(outline):
            yield invalid_graph(model, f"The model {_REFUSED} {model_fault}")
        for side in ("input", "output"):
            for each in main.owner.each(side):
                if fault := self.checker.declaration_fault(bytes_of(each), opsets):
                    yield invalid_graph(
                        each, f"The {side} {named(each['name'])} {_REFUSED} {fault}"
                    )
        if 0 < opsets.ir_version < _INITIALIZERS_APART_SINCE:
            inputs = set(main.defaulted)
            for name, where in main.initializers.items():
                if name not in inputs:
                    rule = f"as IR version {opsets.ir_version} requires"
                    message = f"The initializer {named(name)} is not among the inputs, {rule}."
                    yield invalid_graph(main.owner.element(*where), message)
        for function in () if model_fault else self.functions:
            if fault := self._function_fault(function, outline):
                message = f"The function {named(function.title)} {_REFUSED} {fault}"
                yield invalid_graph(function.owner, message)

    def _function_fault(self, function: Nodes, outline: bytes) -> str | None:
        """What is wrong with its name, inputs, outputs or attributes."""
        write, owner = self.messages.write, function.owner
        heading = write(
            "FunctionProto",
            **{field: owner[field] for field in ("name", "domain", "input", "output", "attribute")},
        )
        return self.checker.model_fault(outline + write("ModelProto", functions=heading))

    def _node_fault(self, body: Nodes, index: int) -> str | None:
        operation = self.operation(body, index)
        given = (tuple(map(bool, names[index])) for names in (body.inputs, body.outputs))
        fault = self.checker.node_fault(operation, Signature(*given))
        if fault is None:
            return self._opset_clash(operation) or self._unknown_reference(body, operation)
        op, domain, version = operation.op, operation.domain, operation.version
        if version is None or not fault.startswith("No Op registered"):
            return f"{_REFUSED} {fault}"
        since = first_version_after(op, domain, version)
        hint = f"{op} came in opset {since}." if since else "No later opset has it either."
        return f"uses an op that opset {version} of {domain or DEFAULT_DOMAIN} lacks. {hint}"

    def _opset_clash(self, operation: Operation) -> str | None:
        """A function may import another opset than its model only where both define ops alike."""
        opsets, op, domain = self._opsets[self.main], operation.op, operation.domain
        ours, theirs = operation.version, opsets.versions.get(domain) if opsets else None
        if theirs is None or ours == theirs:
            return None
        schemas = (definition(op, domain, version) for version in (ours, theirs))
        if len({schema and schema.since_version for schema in schemas}) == 1:
            return None
        return f"is of opset {ours}, and the model's opset {theirs} defines that op differently."

    def _unknown_reference(self, body: Nodes, operation: Operation) -> str | None:
        root = self._roots[body]
        for _, attribute in operation.attributes if root.is_function else ():
            name = attribute.reference
            if name and name not in self.defaults[root] and name not in root.owner["attribute"]:
                return (
                    f"refers to the attribute {named(name)}, which its function does not declare."
                )
        return None

    def _recursion(self) -> Iterator[Problem]:
        roots: Mapping[Body, Nodes] = dict(self._roots.items())
        callers = {
            function: [roots[body] for body, _ in function.callers if body in roots]
            for function in self.functions
        }
        try:
            TopologicalSorter(callers).prepare()
        except CycleError as error:
            first, *others, _ = error.args[1]
            names = listed_briefly((named(each.title) for each in others), 6)
            way = f", by way of {names}" if others else ""
            message = f"The function {named(first.title)} is in a cycle: it calls itself{way}."
            yield invalid_graph(first.owner, message)
