"""The lenses for a GraphDef, a MetaGraphDef and a SavedModel."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import islice
from typing import Any, ClassVar, TypeVar

from wirebook_explorer.core.jobs import Job, finish
from wirebook_explorer.core.limits import MAX_META_GRAPHS
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.items.item import Conventions
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.models.lens import BaseModelLens
from wirebook_explorer.lenses.tensorflow import graph, meta_graph, nodes, notation
from wirebook_explorer.lenses.tensorflow.companions import Companions
from wirebook_explorer.lenses.tensorflow.conventions import Checkpoints, SavedModels
from wirebook_explorer.lenses.tensorflow.graph import GraphModel
from wirebook_explorer.lenses.tensorflow.meta_graph import MetaGraphModel
from wirebook_explorer.lenses.tensorflow.tensor import TENSOR, tensor_from
from wirebook_explorer.rows.shards import Findings
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Later
from wirebook_explorer.views.tensor import TensorView
from wirebook_explorer.wire.node import Node

M = TypeVar("M", bound=GraphModel)

_SERVE = "serve"
_VARIABLE = "tensorflow.VariableDef"
_VARIABLE_COLLECTIONS = frozenset(
    {"variables", "trainable_variables", "local_variables", "model_variables", "metric_variables"}
    | {"moving_average_variables", "global_step"}
)


class _TensorFlowLens(BaseModelLens[M]):
    def one_line(self, node: Node) -> str | None:
        return notation.one_line(node)

    def detail(self, node: Node) -> View | None:
        if node.type.full_name == TENSOR:
            return TensorView(tensor_from(node, ""))
        if node.type.full_name == "tensorflow.NodeDef":
            linked = (model.detail_of(node) for model in finish(self.models.wait()))
            return next(filter(None, linked), None) or nodes.node_detail(node, {})
        return None


class GraphLens(_TensorFlowLens[GraphModel]):
    needs = graph.NEEDS

    def find_models(self) -> list[GraphModel]:
        return [GraphModel(self.file.root)]


class MetaGraphLens(_TensorFlowLens[MetaGraphModel]):
    needs: ClassVar[tuple[str, ...]] = (
        *meta_graph.NEEDS,
        *fields_of("tensorflow", "CollectionDef.BytesList.value VariableDef.variable_name"),
    )
    conventions: ClassVar[Conventions] = Checkpoints()

    @cached_property
    def beside(self) -> Companions:
        return Companions(self.file, self.folder, is_saved_model=False)

    def meta_graphs(self) -> list[Node]:
        return [self.file.root]

    def tags(self) -> list[list[str]]:
        """Those of each meta graph, in the order of `models`."""
        return [_tags(node) for node in self.meta_graphs()]

    def find_models(self) -> list[MetaGraphModel]:
        return [MetaGraphModel(node, self.beside) for node in self.meta_graphs()]

    def tabs(self) -> list[Later]:
        tabs = super().tabs()
        if any(node.has("object_graph_def") for node in self.meta_graphs()):
            show = partial(self.for_each_model, MetaGraphModel.objects_view)
            tabs.insert(1, Later("Objects", show))
        return tabs

    def analyse(self) -> Job[Findings]:
        checkpoint = self.beside.checkpoint
        of_checkpoint = (yield from checkpoint.verify()) if checkpoint else []
        missing = [problem for node in self.meta_graphs() for problem in self.beside.problems(node)]
        findings = yield from super().analyse()
        return Findings.merged([findings.with_problems(missing), Findings(None, of_checkpoint)])

    def problems_so_far(self) -> list[Problem]:
        checkpoint = self.beside.checkpoint
        return super().problems_so_far() + (checkpoint.problems if checkpoint else [])

    def held(self, ancestors: Sequence[Node], field: Field) -> Message | None:
        """What a collection's bytes hold depends on the collection's name."""
        if field.full_name != "tensorflow.CollectionDef.BytesList.value":
            return None
        names = (node["key"] for node in reversed(ancestors) if node.type.map_entry)
        holds_variables = next(names, "") in _VARIABLE_COLLECTIONS
        return self.folder.schema.messages[_VARIABLE] if holds_variables else None


class SavedModelLens(MetaGraphLens):
    needs = (*MetaGraphLens.needs, "tensorflow.SavedModel.meta_graphs")
    conventions = SavedModels()

    @cached_property
    def beside(self) -> Companions:
        return Companions(self.file, self.folder, is_saved_model=True)

    def meta_graphs(self) -> list[Node]:
        """Those for serving come first. A model cut off before any has an empty one to show."""
        root = self.file.root
        found = sorted(islice(root.each("meta_graphs"), MAX_META_GRAPHS), key=_serving_first)
        message = self.folder.schema.messages["tensorflow.MetaGraphDef"]
        return found or [Node(root.source, message, [])]

    def summary(self) -> dict[str, Any]:
        return super().summary() | {"meta_graphs": self.tags()}


def _tags(meta_graph: Node) -> list[str]:
    return list(meta_graph["meta_info_def"]["tags"])


def _serving_first(meta_graph: Node) -> tuple[bool, bool]:
    """A sort key: `serve` alone, then `serve` with a device such as `gpu`, then the rest."""
    tags = set(_tags(meta_graph))
    return tags != {_SERVE}, _SERVE not in tags
