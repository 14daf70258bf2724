"""An ONNX model: its graph, subgraphs and functions, and the lens that shows them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

from wirebook_explorer.core.jobs import Job, Progress, Shared, instant
from wirebook_explorer.core.wording import shortened
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.models.body import Shapes, kept_current
from wirebook_explorer.lenses.models.lens import BaseModelLens
from wirebook_explorer.lenses.models.model import Model, Port, Stored
from wirebook_explorer.lenses.models.value_types import Shape
from wirebook_explorer.lenses.models.views import field_facts, ports_view, sections
from wirebook_explorer.lenses.models.visit import Visit
from wirebook_explorer.lenses.models.weights import Purpose, Usage, usage_by_type
from wirebook_explorer.lenses.onnx import modules, nodes, notation
from wirebook_explorer.lenses.onnx.conventions import WithExternalData
from wirebook_explorer.lenses.onnx.nodes import FunctionKey, Nodes
from wirebook_explorer.lenses.onnx.scope import Scope, Value
from wirebook_explorer.lenses.onnx.tensor import SPARSE_TENSOR, TENSOR
from wirebook_explorer.lenses.onnx.usage import usages
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact
from wirebook_explorer.views.graph.view import GraphView
from wirebook_explorer.views.tensor import TensorView
from wirebook_explorer.wire.node import Node

if TYPE_CHECKING:
    from wirebook_explorer.lenses.onnx.analysis.program import Program

_MOST_OPSETS = 32
_OVERRIDABLE_SINCE = 4
"""Before this IR version, every initializer had to be listed as an input, and was a constant."""
_TRAINING_ALGORITHM = "training/algorithm"


class OnnxGraph(Model):
    """A graph and its subgraphs, with no model around them."""

    main: Nodes
    others_title = "Subgraphs and functions"
    constant_op = "Constant"
    _root: Node | None = None
    """The model around the graph."""

    def __init__(self, graph: Node, folder: Folder) -> None:
        super().__init__()
        self._folder = folder
        self._functions: dict[FunctionKey, Nodes] = {}
        self.main = Nodes(graph, "Main graph", folder, self._functions)
        self._bodies: list[Nodes] = []
        self._program = Shared(self._read_program)

    def read(self) -> Job[None]:
        for body in (self.main, *self._roots()):
            yield Progress("Reading graphs", len(self._bodies))
            yield from body.read()
            self._bodies += [body, *body.descendants()]
        for body in self._bodies if self._functions else ():
            yield Progress("Finding calls")
            body.find_calls()
        self.others += self._bodies[1:]
        graph = self.main.owner
        self.inputs = [port for name in self.main.takes if (port := self.main.port(name))]
        self.outputs = [notation.port_of(each) for each in graph.each("output")]

    def graph_view(self) -> Job[View]:
        return instant(GraphView("Graph", [body.entry for body in self._bodies]))

    def interface(self) -> list[View]:
        views = [
            self._ports_view("Inputs", self.inputs),
            self._ports_view("Outputs", self.outputs),
        ]
        if overridable := self.overridable_inputs():
            views.insert(1, ports_view("Overridable inputs", overridable, self.main))
        return views

    def _ports_view(self, title: str, declared: list[Port]) -> View:
        inferred = partial(self._as_inferred, declared)
        return kept_current(inferred, lambda: ports_view(title, inferred(), self.main))

    def _as_inferred(self, ports: list[Port]) -> list[Port]:
        types = self.main.types or {}
        return [_with_shape(p, types[p.name].shape) if p.name in types else p for p in ports]

    def overridable_inputs(self) -> list[Port]:
        """The inputs that a caller may leave out, since an initializer gives each a default."""
        return [port for name in self.main.defaulted if (port := self.main.port(name))]

    def summary(self) -> dict[str, Any]:
        overridable = [port.summary() for port in self.overridable_inputs()]
        summary = super().summary() | {"overridable_inputs": overridable}
        if self.dims:  # Otherwise they are given as the file declares them.
            for side, ports in (("inputs", self.inputs), ("outputs", self.outputs)):
                summary[side] = [port.summary() for port in self._as_inferred(ports)]
        return summary | {"open_dims": [name for name in self.open_dims() if name not in self.dims]}

    def open_dims(self) -> list[str]:
        names = (name for port in self.inputs for name in notation.open_axes(port).values())
        return list(dict.fromkeys(names))

    def infer(self, dims: Mapping[str, int]) -> Job[Shapes]:
        from wirebook_explorer.lenses.onnx.analysis.shapes import shapes_of

        return (yield from shapes_of((yield from self._program.wait()), dims))

    def _read_program(self) -> Job[Program]:
        from wirebook_explorer.lenses.onnx.analysis.program import Program

        return Program(self._root, self.main, list(self._functions.values())).read()

    def origin(self) -> list[View]:
        return []

    def notes(self) -> list[View]:
        return sections(About=field_facts(self.main.owner, name="Graph name", doc_string="Notes"))

    def stored(self) -> Iterator[Stored]:
        for body in self._bodies:
            yield from body.stored("" if body is self.main else body.title, self._usage)

    def visit(self, shapes: Shapes) -> Visit:
        from wirebook_explorer.lenses.onnx.cost.visits import GraphVisit

        return GraphVisit(self.main, shapes)

    @cached_property
    def _usages(self) -> dict[Value, Usage]:
        return usages(self._bodies)

    def _usage(self, body: Scope, name: str, tensor: Tensor) -> Usage:
        if (body, name) in self._usages:
            return self._usages[body, name]
        if name in body.initializers and body.title == _TRAINING_ALGORITHM:
            return Usage(Purpose.OPTIMISER_STATE)
        if name in body.initializers or tensor.shape:
            return usage_by_type(tensor)
        return Usage(Purpose.OTHER)  # A scalar in a Constant node is a number in a formula.

    def _roots(self) -> Iterator[Nodes]:
        """The graphs that are neither the main one nor inside another."""
        return iter(())


class OnnxModel(OnnxGraph):
    _root: Node

    def __init__(self, root: Node, folder: Folder) -> None:
        super().__init__(root["graph"], folder)
        self._root = self.main.importer = root

    def overridable_inputs(self) -> list[Port]:
        return (
            super().overridable_inputs() if self._root["ir_version"] >= _OVERRIDABLE_SINCE else []
        )

    def origin(self) -> list[View]:
        root = self._root
        facts = (
            [Fact("Producer", self._producer, root.place_of("producer_name"))]
            if self._producer
            else []
        )
        facts += field_facts(root, ir_version="IR version")
        opsets = list(root.each("opset_import"))
        if opsets:
            text = ", ".join(
                notation.one_line(each, self._folder) or "" for each in opsets[:_MOST_OPSETS]
            )
            facts.append(Fact("Opsets", text, opsets[0].place))
        return sections(Versions=facts)

    def notes(self) -> list[View]:
        root = self._root
        about = field_facts(self.main.owner, name="Graph name")
        about += field_facts(root, domain="Domain", model_version="Version", doc_string="Notes")
        about += [
            Fact(entry["key"], shortened(entry["value"], 400), entry.place)
            for entry in root.each("metadata_props")
        ]
        return sections(About=about)

    def summary(self) -> dict[str, Any]:
        opsets = self._root.each("opset_import")
        return super().summary() | {
            "producer": self._producer or None,
            "ir_version": self._root["ir_version"],
            "opsets": {notation.domain_of(opset): opset["version"] for opset in opsets},
        }

    @property
    def _producer(self) -> str:
        return f"{self._root['producer_name']} {self._root['producer_version']}".strip()

    def _roots(self) -> Iterator[Nodes]:
        """The functions, and the graphs that train the model."""
        for function in self._root.each("functions"):
            key = (function["domain"], function["name"], function["overload"])
            title = ":".join(filter(None, key[1:]))
            self._functions[key] = Nodes(function, title, self._folder, self._functions)
            yield self._functions[key]
        for training in self._root.each("training_info"):
            for part in filter(training.has, ("initialization", "algorithm")):
                title = f"training/{part}"
                yield Nodes(training[part], title, self._folder, self._functions, self.main)


def _with_shape(port: Port, shape: Shape) -> Port:
    """A size that is unknown keeps the name that the port gives it, such as `unk__6`."""
    if shape and port.shape and len(shape) == len(port.shape):
        pairs = zip(shape, port.shape, strict=True)
        shape = [name if size is None and isinstance(name, str) else size for size, name in pairs]
    return replace(port, shape=shape)


class GraphLens(BaseModelLens[OnnxGraph]):
    needs: ClassVar[tuple[str, ...]] = (
        *notation.NEEDS,
        *nodes.NEEDS,
        *modules.NEEDS,
        *fields_of("onnx.GraphProto", "name doc_string"),
    )
    conventions = WithExternalData()

    def find_models(self) -> list[OnnxGraph]:
        return [OnnxGraph(self.file.root, self.folder)]

    def one_line(self, node: Node) -> str | None:
        return notation.one_line(node, self.folder)

    def detail(self, node: Node) -> View | None:
        if node.type.full_name == "onnx.NodeProto":
            return self.model.detail_of(node)
        if node.type.full_name not in (TENSOR, SPARSE_TENSOR):
            return None
        named = node if node.type.full_name == TENSOR else node["values"]
        return TensorView(notation.any_tensor(node, named["name"], self.folder))


class ModelLens(GraphLens):
    needs = (
        *GraphLens.needs,
        *fields_of(
            "onnx.ModelProto",
            "ir_version opset_import producer_name producer_version domain model_version "
            "doc_string graph metadata_props training_info functions",
        ),
        *fields_of(
            "onnx.FunctionProto", "name domain overload opset_import attribute attribute_proto"
        ),
        *fields_of("onnx.TrainingInfoProto", "initialization algorithm"),
    )

    def find_models(self) -> list[OnnxGraph]:
        return [OnnxModel(self.file.root, self.folder)]
