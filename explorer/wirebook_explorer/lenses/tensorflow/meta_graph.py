"""A MetaGraphDef as a model: a graph with signatures, and the files saved beside it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any

from wirebook_explorer.core.jobs import Job, finish
from wirebook_explorer.core.wording import byte_size, counted
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.models.model import Port
from wirebook_explorer.lenses.models.views import field_facts, sections
from wirebook_explorer.lenses.tensorflow import companions, graph, objects, signatures
from wirebook_explorer.lenses.tensorflow.companions import Companions, assets_of
from wirebook_explorer.lenses.tensorflow.debug_info import DebugInfo
from wirebook_explorer.lenses.tensorflow.drawing import draw_signature, needed_rows
from wirebook_explorer.lenses.tensorflow.graph import GraphModel
from wirebook_explorer.lenses.tensorflow.signatures import Signature, signatures_of
from wirebook_explorer.lenses.tensorflow.training import variables_summary
from wirebook_explorer.lenses.tensorflow.variables import Variable
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact, Facts, Text
from wirebook_explorer.views.graph.model import Entry, Graph
from wirebook_explorer.views.graph.view import GraphView
from wirebook_explorer.wire.node import Node

NEEDS = (
    *graph.NEEDS,
    *signatures.NEEDS,
    *companions.NEEDS,
    *objects.NEEDS,
    *fields_of("tensorflow.MetaGraphDef", "meta_info_def graph_def"),
    *fields_of("tensorflow.MetaGraphDef.MetaInfoDef", "tags tensorflow_version stripped_op_list"),
    "tensorflow.OpList.op",
    "tensorflow.FingerprintDef.saved_model_checksum",
)

_DEEPEST_WRAPPER = 6
_WRAPPING = frozenset({"Identity", "IdentityN", "NoOp", "ReadVariableOp", "HashTableV2"})


class MetaGraphModel(GraphModel):
    def __init__(self, meta_graph: Node, beside: Companions) -> None:
        super().__init__(meta_graph["graph_def"])
        self.meta_graph, self.beside = meta_graph, beside
        self._info: Node = meta_graph["meta_info_def"]
        self.tags: list[str] = self._info["tags"]
        self.title = ", ".join(self.tags) or "No tags"
        self.signatures = signatures_of(meta_graph)

    def read(self) -> Job[None]:
        yield from super().read()
        if self.beside.checkpoint:
            yield from self.beside.checkpoint.read()

    def find_ports(self) -> Job[None]:
        if self.signatures:
            self.inputs, self.outputs = self.signatures[0].inputs, self.signatures[0].outputs
        else:
            yield from super().find_ports()

    def op_defs(self) -> Iterator[Node]:
        return chain(self._info["stripped_op_list"].each("op"), super().op_defs())

    @cached_property
    def debug_info(self) -> DebugInfo:
        return DebugInfo(self.beside.debug_info or self.graph_def["debug_info"])

    @cached_property
    def _objects(self) -> objects.Objects:
        return objects.Objects(self.meta_graph, self.functions, self.beside.checkpoint)

    def captures(self, function: str) -> list[Port | None]:
        return self._objects.captures(function)

    def captured_values(self, function: str) -> list[Tensor | None]:
        return self._objects.captured_values(function)

    def graph_view(self) -> Job[View]:
        """It opens on the first signature, inside any functions that merely wrap the real one."""
        if not self.signatures:
            return (yield from super().graph_view())
        entries = [
            self.main.entry.part(s.name, partial(self._draw, s), "Signatures")
            for s in self.signatures
        ]
        trail = entries[:1]
        while len(trail) <= _DEEPEST_WRAPPER:
            wrapped = _wrapped((yield from trail[-1].graph.wait()))
            if wrapped is None or wrapped in trail:
                break
            trail.append(wrapped)
        entries += [body.entry for body in (self.main, *self.others)]
        return GraphView("Graph", entries, trail)

    def interface(self) -> list[View]:
        tags = [Fact("Tags", self.title, self._info.place_of("tags", 0), code=True)]
        views: list[View] = [Facts("", tags)] if self.tags else []
        if not self.signatures:
            return views + super().interface()
        first, *rest = self.signatures
        others = sections(Other_signatures=(signature.fact(self.main) for signature in rest))
        return [*views, *first.views(self.main), *others]

    def origin(self) -> list[View]:
        versions = field_facts(self._info, tensorflow_version="TensorFlow") + self.version_facts()
        views = sections(Versions=versions, Files=self._file_facts())
        if self.beside.checkpoint is None and next(self.variables(), None):
            note = (
                f"The variables' values are in {self.beside.index_name} and its data files. "
                "Open the whole folder to see them."
            )
            views.append(Text(note, "note"))
        return views

    def tensors(self, taken: Iterable[str] = ()) -> Iterator[Tensor]:
        saved = self._saved_tensors()
        return chain(saved, super().tensors([*taken, *(tensor.name for tensor in saved)]))

    def variables(self) -> Iterator[Variable]:
        if self.meta_graph.has("object_graph_def"):
            return self._objects.variables()
        return super().variables()

    @cached_property
    def saved_values(self) -> dict[str, Tensor]:
        if self.meta_graph.has("object_graph_def"):
            return self._objects.values_by_name()
        saved = self.beside.checkpoint.tensors() if self.beside.checkpoint else []
        return {tensor.name: tensor for tensor in saved}

    def running_rows(self) -> Sequence[int]:
        """Those of the first signature, and so none that only train or save."""
        if not self.signatures:
            return super().running_rows()
        inputs, outputs = map(self.signatures[0].tensors, ("inputs", "outputs"))
        return finish(needed_rows(self.main, inputs, outputs))

    def objects_view(self) -> View:
        if not self.meta_graph["object_graph_def"].has("nodes"):
            return Text("This graph was saved without Python objects.", "note")
        return self._objects.outline()

    def summary(self) -> dict[str, Any]:
        return super().summary() | {
            "tags": self.tags,
            "tensorflow_version": self._info["tensorflow_version"] or None,
            "signatures": {signature.name: signature.summary() for signature in self.signatures},
            **variables_summary(self._saved_tensors()),
        }

    def _saved_tensors(self) -> list[Tensor]:
        return finish(self.beside.checkpoint.named.wait()) if self.beside.checkpoint else []

    def _draw(self, signature: Signature) -> Job[Graph]:
        return draw_signature(self.main, signature.tensors("inputs"), signature.tensors("outputs"))

    def _file_facts(self) -> Iterator[Fact]:
        beside = self.beside
        tensors = beside.checkpoint.tensors() if beside.checkpoint else []
        if tensors:
            size = byte_size(sum(tensor.stored_bytes for tensor in tensors))
            yield Fact("Checkpoint", f"{counted(len(tensors), 'tensor')}, {size}", tensors[0].place)
        for asset in assets_of(self.meta_graph):
            source = beside.asset(asset)
            note = byte_size(source.size) if source else "not opened"
            yield Fact("Asset", asset["filename"], asset.place, note=note, code=True)
        if beside.fingerprint:
            yield from field_facts(beside.fingerprint, saved_model_checksum="Fingerprint")
        if beside.debug_info:
            files = counted(len(beside.debug_info.spans("files")), "source file")
            yield Fact("Debug info", files, beside.debug_info.place)


def _wrapped(drawn: Graph) -> Entry | None:
    """The function that a graph calls, if calling it is all that the graph does."""
    work = [
        vertex
        for vertex, op in enumerate(drawn.ops)
        if drawn.roles[vertex] == "operation" and op not in _WRAPPING
    ]
    if len(work) != 1 or not drawn.ops[work[0]].endswith("PartitionedCall"):
        return None
    return next(iter(drawn.inner(work[0])), None)
