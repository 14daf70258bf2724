"""The nodes of a graph, subgraph or function, as the page lists and details them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import Place
from wirebook_explorer.core.wording import shortened
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.models.attributes import attribute_facts
from wirebook_explorer.lenses.models.body import Target
from wirebook_explorer.lenses.models.model import Port, Stored
from wirebook_explorer.lenses.models.views import (
    field_facts,
    graph_link,
    link,
    port_detail,
    sections,
    tensor_link,
    weights_fact,
)
from wirebook_explorer.lenses.models.weights import CONSTANTS, Usage
from wirebook_explorer.lenses.onnx import notation
from wirebook_explorer.lenses.onnx.constants import likeness
from wirebook_explorer.lenses.onnx.drawing import draw
from wirebook_explorer.lenses.onnx.scope import Scope
from wirebook_explorer.lenses.onnx.signature import DEFAULT_DOMAIN, Parameter, Signature, named
from wirebook_explorer.lenses.onnx.tensor import dtype_label
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact, Group, Text
from wirebook_explorer.views.graph.model import Entry
from wirebook_explorer.views.table import Column
from wirebook_explorer.views.tensor import TensorView
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.strings import last_values, string_rows

NEEDS = (
    *fields_of("onnx.NodeProto", "input output name op_type domain overload attribute doc_string"),
    *fields_of("onnx.GraphProto", "node initializer sparse_initializer input output value_info"),
    *fields_of("onnx.FunctionProto", "node input output value_info doc_string opset_import"),
    *fields_of("onnx.FunctionProto", "attribute attribute_proto"),
)

FunctionKey = tuple[str, str, str]
"""Domain, name and overload."""

_HOLD_GRAPHS = frozenset({"If", "Loop", "Scan", "SequenceMap"})
_STANDARD_DOMAINS = frozenset({"", DEFAULT_DOMAIN, "ai.onnx.ml"})
_LONGEST_DOMAIN = 200
_BEFORE_OPSETS = (1, 2)
"""The IR versions whose models import no opset, and mean the first."""
_DATA_TYPE_ATTRIBUTES = frozenset({"to", "dtype", "output_dtype", "output_datatype", "stash_type"})
"""The integer attributes of standard operators that stand for a data type."""


class Nodes(Scope):
    outer: Nodes | None
    columns = (
        Column("Name", code=True, width=30),
        Column("Op", code=True, width=18),
        Column("Inputs", code=True, width=44),
        Column("Outputs", code=True, width=28),
    )

    def __init__(
        self,
        owner: Node,
        title: str,
        folder: Folder,
        functions: dict[FunctionKey, Nodes],
        outer: Nodes | None = None,
    ) -> None:
        super().__init__(owner, title, folder, outer)
        self.functions = functions
        self.importer = owner if self.is_function else None
        """The model or function whose opsets hold for it. A subgraph has those around it."""
        self.subgraphs: dict[int, list[Nodes]] = {}
        self.domains: list[str] = []

    def read(self) -> Job[None]:
        columns = ("name", "op_type", "input", "output", "domain")
        rows = yield from string_rows(self.owner, "node", columns)
        self.names = last_values(rows, 0)
        self.ops = last_values(rows, 1)
        self.inputs = [inputs for _, _, inputs, _, _ in rows]
        self.outputs = [outputs for _, _, _, outputs, _ in rows]
        self.domains = last_values(rows, 4)
        yield from self._read_values()
        # Looking through every node's attributes for graphs would double the time to open a model.
        suspects = [
            index
            for index, (op, domain) in enumerate(zip(self.ops, self.domains, strict=True))
            if op in _HOLD_GRAPHS or domain not in _STANDARD_DOMAINS
        ]
        for count, index in enumerate(suspects):
            if count % 64 == 63:
                yield Progress("Reading subgraphs", count, len(suspects))
            for subgraph in self._subgraphs_of(index):
                self.subgraphs.setdefault(index, []).append(subgraph)
                subgraph.callers.append((self, index))
                yield from subgraph.read()

    def descendants(self) -> list[Nodes]:
        found = [self]
        for body in found:  # It grows as it is read.
            found += chain.from_iterable(body.subgraphs.values())
        return found[1:]

    @cached_property
    def entry(self) -> Entry:
        group = ""
        if self.is_function:
            group = "Functions"
        elif self.outer is not None:
            group = "Subgraphs"
        return Entry(self.title, partial(draw, self), group, self.owner.place)

    def label(self, index: int) -> str:
        """A node need not have a name, and then goes by its first output's."""
        return self.names[index] or next(iter(self.outputs[index]), "")

    def called(self, index: int) -> Nodes | None:
        if not self.functions:
            return None
        key = (self.domains[index], self.ops[index], self.node(index)["overload"])
        return self.functions.get(key)

    def find_calls(self) -> None:
        """Tell each function which of these nodes call it."""
        names = {name for _, name, _ in self.functions}
        for index, op in enumerate(self.ops):
            if op in names and (function := self.called(index)) is not None:
                function.callers.append((self, index))

    def stored(self, owner: str, usage: Callable[[Scope, str, Tensor], Usage]) -> Iterator[Stored]:
        """Its initializers and constants. `usage` says what the value of a given name is for."""
        for name, where in self.initializers.items():
            node = self.owner.element(*where)
            make = partial(_tensor, node, self.folder)
            yield Stored(
                name, owner, "Initializers", make, partial(usage, self, name), likeness(node)
            )
        for index, op in enumerate(self.ops):
            if op == "Constant" and (found := self.constant(index, self.label(index))):
                use = partial(usage, self, next(iter(self.outputs[index]), ""))
                yield Stored(found.name, owner, CONSTANTS, partial(_renamed, found), use)

    def cells(self, index: int) -> list[str]:
        domain = self.domains[index]
        op = self.ops[index] if domain in _STANDARD_DOMAINS else f"{domain}.{self.ops[index]}"
        return [
            self.names[index],
            op,
            ", ".join(self.inputs[index]),
            ", ".join(self.outputs[index]),
        ]

    def detail(self, index: int) -> View:
        node, function = self.node(index), self.called(index)
        signature = self._signature(index)
        facts = [*field_facts(node, op_type="Op"), self._domain_fact(node)]
        facts += field_facts(node, name="Name", doc_string="Notes")
        if function is not None:
            facts.append(Fact("Function", graph_link(function), node.place_of("op_type")))
        given = (self._attribute(each, index) for each in node.each("attribute"))
        views = sections(
            Node=facts,
            Attributes=attribute_facts(given, signature.attributes),
            Inputs=self._input_facts(node, signature),
            Outputs=self._output_facts(node, signature),
        )
        return Group([*signature.about, *views], title=self.label(index) or self.ops[index])

    def opset(self, domain: str) -> int | None:
        """The version of a domain that holds for these nodes. None if the file does not say."""
        if self.importer is None:
            return None if self.outer is None else self.outer.opset(domain)
        imports = {notation.domain_of(each): each for each in self.importer.each("opset_import")}
        if not imports and not self.is_function and self.importer["ir_version"] in _BEFORE_OPSETS:
            return 1
        found = imports.get(domain or DEFAULT_DOMAIN)
        return found["version"] if found else None

    def source(self, name: str) -> Target | None:
        home = self.home_of(name)
        if home is not self:
            return home.source(name)
        if name in self.makers:
            return self.target(self.makers[name])
        if name in self.initializers and (tensor := self.initializer(name)):
            return Target(tensor.place, partial(TensorView, tensor))
        return self._declaration(name, "Input")

    def _subgraphs_of(self, index: int) -> Iterator[Nodes]:
        for attribute in self.node(index).each("attribute"):
            for graph in [attribute["g"]] if attribute.has("g") else attribute.each("graphs"):
                title = f"{self.label(index) or self.ops[index]}/{attribute['name']}"
                yield Nodes(graph, title, self.folder, self.functions, self)

    def _attribute(self, attribute: Node, index: int) -> Fact:
        shown: str | View = notation.attribute(attribute, self.folder)
        for field in filter(attribute.has, ("t", "sparse_tensor")):
            shown = tensor_link(_tensor(attribute[field], self.folder, self.label(index)))
        for subgraph in self.subgraphs.get(index, ()):
            if attribute.has("g") and subgraph.owner.place == attribute["g"].place:
                shown = graph_link(subgraph, notation.attribute(attribute, self.folder))
        name, note = attribute["name"], ""
        is_standard = self.domains[index] in _STANDARD_DOMAINS
        if name in _DATA_TYPE_ATTRIBUTES and is_standard and attribute["i"]:
            note = f"meaning {dtype_label(self.folder.schema, attribute['i'])}"
        return Fact(name, shown, attribute.place, note=note, code=True)

    def _signature(self, index: int) -> Signature:
        try:
            from wirebook_explorer.lenses.onnx.operators import signatures

            if (function := self.called(index)) is not None:
                return signatures.of_function(function.owner, self.folder)
            domain = self.domains[index]
            return signatures.of_operator(domain, self.ops[index], self.opset(domain), self.folder)
        except InputError as error:  # In the browser, a download has failed.
            return Signature([Text(f"The operator's definition did not load. {error}", "note")])

    def _domain_fact(self, node: Node) -> Fact:
        opset = self.opset(node["domain"])
        domain = shortened(node["domain"] or DEFAULT_DOMAIN, _LONGEST_DOMAIN)
        note = "" if opset is None else f"opset {opset}"
        place = node.place_of("domain") if node.has("domain") else None
        return Fact("Domain", domain, place, note=note)

    def _input_facts(self, node: Node, signature: Signature) -> Iterator[Fact]:
        for parameter, name, place in named(node, "input", signature.inputs):
            label = parameter.name
            if not name:
                yield _left_out(parameter, place)
                continue
            if tensor := self.weights_behind(name):
                yield weights_fact(label, tensor, place)
                label = "from"
            yield Fact(
                label, link(name, self.source(name)), place, note=self._type(name), code=True
            )

    def _output_facts(self, node: Node, signature: Signature) -> Iterator[Fact]:
        for parameter, name, place in named(node, "output", signature.outputs):
            label = parameter.name
            if not name:
                yield _left_out(parameter, place)
                continue
            # A name leads to the first node that takes it. If there are more, all are listed.
            users = self.users.get(name, [])
            target = self.target(users[0]) if users else self._declaration(name, "Output")
            yield Fact(label, link(name, target), place, note=self._type(name), code=True)
            yield from self._user_facts(users if len(users) > 1 else [])

    def _user_facts(self, users: list[int]) -> Iterator[Fact]:
        for user in users:
            yield Fact("to", link(self.label(user), self.target(user)), note=self.ops[user])

    def _given_facts(self, name: str) -> Iterator[Fact]:
        for body, given in dict.fromkeys(self.passed_as(name)):
            yield Fact(body.title, link(given, body.source(given)), code=True)

    def _declaration(self, name: str, role: str) -> Target | None:
        """One of the body's own inputs or outputs, with the nodes that take it."""
        if name not in (self.takes if role == "Input" else self.gives):
            return None
        port = self.port(name) or Port(name, None, None, self.owner.place)

        def detail() -> View:
            links = sections(
                Given_as=self._given_facts(name), Used_by=self._user_facts(self.users.get(name, []))
            )
            return Group([port_detail(role, port), *links], title=name)

        return Target(port.place, detail)

    def _type(self, name: str) -> str:
        port = self.port(name)
        return port.label if port else ""


def _left_out(parameter: Parameter, place: Place | None) -> Fact:
    return Fact(parameter.name, "left out", place, note="optional" if parameter.is_optional else "")


def _renamed(tensor: Tensor, name: str) -> Tensor:
    tensor.name = name
    return tensor


def _tensor(node: Node, folder: Folder, name: str) -> Tensor:
    return notation.any_tensor(node, name, folder)
