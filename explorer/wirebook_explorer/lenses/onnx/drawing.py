"""A graph, subgraph or function as a graph to draw."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.models.families import OpGraph, encoded, tensor_likeness
from wirebook_explorer.lenses.models.model import Port
from wirebook_explorer.lenses.models.value_types import dimensions
from wirebook_explorer.lenses.models.views import brief, port_detail
from wirebook_explorer.lenses.models.weights import Purpose
from wirebook_explorer.lenses.onnx.modules import module_paths
from wirebook_explorer.lenses.onnx.scope import KEEP_SHAPE, RESTATE, Scope
from wirebook_explorer.lenses.onnx.usage import usages
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.views.graph.model import LONGEST_RESTATEMENT, Entry, Graph, batches

_INITIALIZER = "Initializer"


class Drawing(OpGraph):
    """Its first vertices are the nodes. The rest are values: inputs, initializers and outputs."""

    passes_constants = RESTATE
    fills_constants = frozenset({"ConstantOfShape"})

    def __init__(self, body: Scope) -> None:
        super().__init__()
        self._body, self._nodes = body, len(body)
        self.names = [
            name or (outputs[0] if outputs else "")
            for name, outputs in zip(body.names, body.outputs, strict=True)
        ]
        self.ops = list(body.ops)
        self.roles = ["constant" if op == "Constant" else "operation" for op in self.ops]
        self.sources = [[]] * self._nodes

    def connect(self) -> Job[Graph]:
        body = self._body
        makers = {name: self.add(name, "Input", "input") for name in body.takes}
        makers |= {name: self.add(name, _INITIALIZER, "constant") for name in body.initializers}
        makers |= {name: vertex for vertex, names in enumerate(body.outputs) for name in names}
        makers.pop("", None)

        def maker(name: str) -> int:
            if name not in makers:
                makers[name] = self._add_outer(name)
            return makers[name]

        for batch in batches(self._nodes):
            yield Progress("Connecting the graph", batch.start, self._nodes)
            for vertex in batch:
                try:
                    self.sources[vertex] = [makers[name] for name in body.inputs[vertex]]
                except KeyError:
                    self.sources[vertex] = [maker(name) for name in body.inputs[vertex] if name]
        for vertex, subgraphs in body.subgraphs.items():
            captured = dict.fromkeys(name for subgraph in subgraphs for name in subgraph.captured)
            self.sources[vertex] += map(maker, captured)
        for name in filter(None, body.gives):
            source = maker(name)
            self.sources[self.add(name, "Output", "output")] = [source]
        return self

    def find_scopes(self) -> Job[list[str]]:
        paths, self.separator = yield from module_paths(self._body)
        return paths + [""] * (len(self) - self._nodes)

    def likeness(self, vertex: int) -> Hashable:
        body, name = self._body, self.names[vertex]
        if self.roles[vertex] == "constant":
            if vertex < self._nodes:
                name = next(iter(body.outputs[vertex]), "")
            tensor = (
                body.constant(vertex, "") if vertex < self._nodes else self._initializer(vertex)
            )
            return tensor and tensor_likeness(tensor, name in self._scales)
        if vertex >= self._nodes:
            return None
        node = body.node(vertex)
        attributes = frozenset(map(encoded, node.each("attribute")))
        return node["domain"], node["overload"], attributes, tuple(map(bool, body.inputs[vertex]))

    def results_taken(self, vertex: int) -> Sequence[Hashable]:
        body = self._body
        names = filter(None, body.inputs[vertex]) if vertex < self._nodes else ()
        return [body.outputs[body.makers[n]].index(n) if n in body.makers else 0 for n in names]

    @cached_property
    def _scales(self) -> set[str]:
        """The names of scales and zero points, which differ between blocks as weights do."""
        found = usages([self._body]).items()
        return {name for (_, name), usage in found if usage.purpose is Purpose.QUANTISATION}

    def place(self, vertex: int) -> Place:
        if vertex < self._nodes:
            return self._body.node(vertex).place
        tensor = self._initializer(vertex)
        return tensor.place if tensor else self._port(vertex).place

    def value_label(self, vertex: int) -> str:
        body, changes_values = self._body, False
        for _ in range(LONGEST_RESTATEMENT):
            op = self.ops[vertex]
            if self.roles[vertex] == "constant":
                is_node = vertex < self._nodes
                tensor = body.constant(vertex, "") if is_node else self._initializer(vertex)
                if tensor and changes_values:
                    return dimensions(list(tensor.shape))
                return brief(tensor) if tensor else ""
            if vertex >= self._nodes:
                return self._port(vertex).label
            if shape := self._shape(next(iter(body.outputs[vertex]), "")):
                return shape
            if op == "ConstantOfShape":
                # Its input's values are its shape, so the label `= [2, 3]` becomes `[2×3]`.
                sizes = self.value_label(self.sources[vertex][0])
                return sizes[2:].replace(", ", "×") if sizes.startswith("= [") else ""
            if op not in KEEP_SHAPE:
                break
            changes_values |= op != "Identity"
            vertex = self.sources[vertex][0]
        return ""

    def value_names(self, vertex: int) -> Sequence[str]:
        return self._body.outputs[vertex] if vertex < self._nodes else ()

    def edge_label(self, source: int, target: int) -> str:
        if max(source, target) >= self._nodes:
            return ""  # The input or output itself is labelled.
        captured = (subgraph.captured for subgraph in self._body.subgraphs.get(target, ()))
        taken = {*self._body.inputs[target]}.union(*captured)
        return self._shape(next((name for name in self._body.outputs[source] if name in taken), ""))

    def detail(self, vertex: int) -> View:
        if vertex < self._nodes:
            return self._body.current_detail(vertex)
        source = None if self.roles[vertex] == "output" else self._body.source(self.names[vertex])
        return source.detail() if source else port_detail(self.ops[vertex], self._port(vertex))

    def inner(self, vertex: int) -> list[Entry]:
        if vertex >= self._nodes:
            return []
        bodies = [*self._body.subgraphs.get(vertex, ()), self._body.called(vertex)]
        return [body.entry for body in bodies if body is not None]

    def _initializer(self, vertex: int) -> Tensor | None:
        if self.ops[vertex] != _INITIALIZER:
            return None
        return self._body.initializer(self.names[vertex])

    def _add_outer(self, name: str) -> int:
        if self._body.outer is None:
            return self.add(name, "Missing value", "input")
        if self._body.initializer(name):
            return self.add(name, _INITIALIZER, "constant")
        return self.add(name, "Outer value", "input")

    def _port(self, vertex: int) -> Port:
        name, op = self.names[vertex], self.ops[vertex]
        note = {"Missing value": "not in the file", "Outer value": "from the outer graph"}.get(op)
        return self._body.port(name) or Port(name, note, None, self._body.owner.place)

    def _shape(self, name: str) -> str:
        port = self._body.port(name) if name else None
        return dimensions(port.shape) if port else ""


def draw(body: Scope) -> Job[Graph]:
    return Drawing(body).connect()
