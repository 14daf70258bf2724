"""The objects that a checkpoint was saved from, with each variable joined to its values."""

from __future__ import annotations

from collections import defaultdict
from functools import partial

from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.tensorflow.checkpoint.reader import OBJECT_GRAPH, Checkpoint
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Text
from wirebook_explorer.views.outline import Branch, Outline
from wirebook_explorer.views.tensor import TensorView
from wirebook_explorer.wire.declared.scope import Scope
from wirebook_explorer.wire.node import Node

_OBJECT = f"{OBJECT_GRAPH}.TrackableObject"
NEEDS = (
    *fields_of(_OBJECT, "children attributes slot_variables"),
    *fields_of(f"{_OBJECT}.ObjectReference", "node_id local_name"),
    *fields_of(f"{_OBJECT}.SerializedTensor", "name checkpoint_key"),
    *fields_of(f"{_OBJECT}.SlotVariableReference", "slot_name slot_variable_node_id"),
    f"{_OBJECT}.SlotVariableReference.original_variable_node_id",
)


def objects_view(checkpoint: Checkpoint) -> View:
    graph = checkpoint.object_graph()
    if graph is None or not graph.has("nodes"):
        return Text("The object graph cannot be read.", "warning")
    return Outline("Objects", _Objects(graph, checkpoint.tensors()).branch("root", 0, graph))


def object_numbered(graph: Scope, number: int) -> Node | None:
    """What a node id refers to, in a checkpoint's object graph or in a SavedModel's."""
    target = graph.follow(
        graph.node.type.schema.fields[f"{_OBJECT}.ObjectReference.node_id"], number
    )
    return target.value if target else None


def _holders(nodes: list[Node]) -> set[int]:
    """The objects from which a saved value can be reached."""
    parents: dict[int, list[int]] = defaultdict(list)
    for number, node in enumerate(nodes):
        for child in node.each("children"):
            parents[child["node_id"]].append(number)
    waiting = [
        n for n, node in enumerate(nodes) if node.has("attributes") or node.has("slot_variables")
    ]
    found = set(waiting)
    while waiting:
        new = set(parents[waiting.pop()]) - found
        found |= new
        waiting += new
    return found


class _Objects:
    def __init__(self, graph: Node, tensors: list[Tensor]) -> None:
        self._scope = Scope(graph)
        self._tensors = {tensor.name: tensor for tensor in tensors}
        self._holders = _holders(graph["nodes"])

    def branch(self, label: str, number: int, reference: Node) -> Branch:
        if (node := object_numbered(self._scope, number)) is None:
            return Branch(label, "", f"there is no object {number}", reference.place, muted=True)
        has_others = node.has("children") or node.has("slot_variables")
        if number and len(node.spans("attributes")) == 1 and not has_others:
            return self._value(label, node["attributes"][0])
        if not has_others and not node.has("attributes"):
            return Branch(label, "", "", node.place, muted=True)
        children, muted = partial(self._children, node), number not in self._holders
        return Branch(label, "", "", node.place, children=children, muted=muted)

    def _children(self, node: Node) -> list[Branch]:
        return [
            *(self._value(saved["name"], saved) for saved in node.each("attributes")),
            *(self.branch(c["local_name"], c["node_id"], c) for c in node.each("children")),
            *map(self._slot, node.each("slot_variables")),
        ]

    def _value(self, label: str, saved: Node) -> Branch:
        tensor = self._tensors.get(saved["checkpoint_key"])
        if tensor is None:
            return Branch(label, "", "not in this checkpoint", saved.place, muted=True)
        preview = tensor.preview().removeprefix(tensor.label)
        if saved["full_name"] not in ("", label):
            preview = f"{saved['full_name']}: {preview}".removesuffix(": ")
        return Branch(label, tensor.label, preview, tensor.place, detail=lambda: TensorView(tensor))

    def _slot(self, slot: Node) -> Branch:
        """An optimiser's own state for one variable, named after that variable's key."""
        number = slot["original_variable_node_id"]
        original = object_numbered(self._scope, number)
        saved = original["attributes"] if original else []
        owner = saved[0]["checkpoint_key"].partition("/.ATTRIBUTES")[0] if saved else number
        return self.branch(f"{slot['slot_name']} of {owner}", slot["slot_variable_node_id"], slot)
