"""TensorFlow 2's object graph as a tree, with each variable joined to its value."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property, partial

from wirebook_explorer.core.wording import counted
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.models.body import Body
from wirebook_explorer.lenses.models.model import Port
from wirebook_explorer.lenses.models.views import field_facts, graph_link, sections
from wirebook_explorer.lenses.models.weights import Purpose, Usage
from wirebook_explorer.lenses.tensorflow import notation
from wirebook_explorer.lenses.tensorflow.checkpoint.objects import object_numbered
from wirebook_explorer.lenses.tensorflow.checkpoint.reader import Checkpoint
from wirebook_explorer.lenses.tensorflow.training import variable_usage
from wirebook_explorer.lenses.tensorflow.variables import Variable
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact, Group
from wirebook_explorer.views.outline import Branch, Outline
from wirebook_explorer.views.tensor import TensorView
from wirebook_explorer.wire.declared.scope import Scope
from wirebook_explorer.wire.node import Node

_TRACKABLE = "tensorflow.TrackableObjectGraph.TrackableObject"
NEEDS = (
    *fields_of("tensorflow.MetaGraphDef", "object_graph_def asset_file_def"),
    *fields_of("tensorflow.SavedObjectGraph", "nodes concrete_functions"),
    *fields_of(
        "tensorflow.SavedObject",
        "children slot_variables user_object asset function variable bare_concrete_function "
        "constant resource captured_tensor registered_name kind",
    ),
    *fields_of("tensorflow.SavedUserObject", "identifier metadata"),
    *fields_of("tensorflow.SavedVariable", "dtype shape trainable name"),
    *fields_of(
        "tensorflow.SavedConcreteFunction",
        "bound_inputs canonicalized_input_signature output_signature",
    ),
    *fields_of("tensorflow", "SavedAsset.asset_file_def_index SavedConstant.operation"),
    *fields_of("tensorflow", "SavedFunction.concrete_functions CapturedTensor.name"),
    "tensorflow.SavedBareConcreteFunction.concrete_function_name",
    "tensorflow.TrackableObjectGraph.nodes",
    *fields_of(_TRACKABLE, "attributes SerializedTensor.name SerializedTensor.checkpoint_key"),
    *fields_of(f"{_TRACKABLE}.ObjectReference", "node_id local_name"),
    *fields_of(
        f"{_TRACKABLE}.SlotVariableReference",
        "original_variable_node_id slot_name slot_variable_node_id",
    ),
)

_SLOT = ".OPTIMIZER_SLOT"
_LONGEST_PATH = 1000
_BOOKKEEPING = frozenset(
    {"keras_api", "variables", "trainable_variables", "non_trainable_variables", "layers"}
    | {"regularization_losses", "layer_regularization_losses", "metrics", "layer_metrics"}
)
"""Lists that Keras adds to every layer, of things that are found elsewhere."""


class Objects:
    def __init__(
        self, meta_graph: Node, functions: Mapping[str, Body], checkpoint: Checkpoint | None
    ) -> None:
        self._functions, self._checkpoint = functions, checkpoint
        self._graph: Node = meta_graph["object_graph_def"]
        self._scope = Scope(self._graph, Scope(meta_graph))

    def outline(self) -> Outline:
        return Outline("Objects", self._branch("root", 0, self._graph))

    def captures(self, function: str) -> list[Port | None]:
        """For each object that a function captures, the variable that it is, if it is one."""
        captured = map(self._object, self._bound_inputs(function))
        return [_port(saved) if saved and saved.has("variable") else None for saved in captured]

    def captured_values(self, function: str) -> list[Tensor | None]:
        return [self._value(number) for number in self._bound_inputs(function)]

    def values_by_name(self) -> dict[str, Tensor]:
        """Variables' values by their names, which their nodes in the main graph have too.

        Nodes of variables that share a name are numbered in an order that the file does not record,
        so names that could be among those are left out.
        """
        named = [(each.declaration["name"], each.value) for each in self.variables()]
        uses = Counter(name for name, _ in named)
        shared = tuple(name for name, count in uses.items() if count > 1)
        return {name: value for name, value in named if value and not name.startswith(shared)}

    def variables(self) -> Iterator[Variable]:
        paths = self._paths
        for number, saved in enumerate(self._graph.each("nodes")):
            if saved.has("variable"):
                variable = saved["variable"]
                usage = variable_usage(paths.get(number, variable["name"]))
                if variable["trainable"] and number in paths and _SLOT not in paths[number]:
                    usage = Usage(Purpose.PARAMETERS)
                value = self._value(number)
                yield Variable(variable, variable["dtype"], variable["shape"], usage, value)

    @cached_property
    def _paths(self) -> dict[int, str]:
        """By each object's number, the shortest path to it, as a checkpoint's keys spell it."""
        paths, waiting = {0: ""}, [0]
        for number in waiting:  # It grows as it is read.
            saved = self._object(number)
            if saved is None:
                continue
            for child in saved.each("children"):
                if child["node_id"] not in paths:
                    # Only the end is kept, so that a long chain of objects stays cheap.
                    path = f"{paths[number]}/{child['local_name']}"
                    paths[child["node_id"]] = path[-_LONGEST_PATH:]
                    waiting.append(child["node_id"])
            for slot in saved.each("slot_variables"):
                paths[slot["slot_variable_node_id"]] = f"{paths[number]}/{_SLOT}"
        return paths

    def _bound_inputs(self, function: str) -> list[int]:
        return list(self._traces[function]["bound_inputs"]) if function in self._traces else []

    def _object(self, number: int) -> Node | None:
        return object_numbered(self._scope, number)

    @cached_property
    def _traces(self) -> dict[str, Node]:
        return dict(self._graph["concrete_functions"])

    @cached_property
    def _saved(self) -> tuple[Scope | None, dict[str, Tensor]]:
        if self._checkpoint is None:
            return None, {}
        tensors = {tensor.name: tensor for tensor in self._checkpoint.tensors()}
        graph = self._checkpoint.object_graph()
        return Scope(graph) if graph else None, tensors

    def _value(self, number: int) -> Tensor | None:
        """A variable's saved value. Its key is in the checkpoint's own copy of the object graph."""
        graph, tensors = self._saved
        saved = graph and object_numbered(graph, number)
        attributes = saved.each("attributes") if saved else ()
        keys = (each["checkpoint_key"] for each in attributes if each["name"] == "VARIABLE_VALUE")
        return tensors.get(next(keys, ""))

    def _branch(self, label: str, number: int, reference: Node) -> Branch:
        saved = self._object(number)
        if saved is None:
            return Branch(label, "missing", f"There is no object {number}.", reference.place)
        type, value = self._describe(number, saved)
        if saved["variable"]["name"] not in ("", label):
            value = f"{saved['variable']['name']}: {value}"
        has_children = saved.has("children") or saved.has("slot_variables")
        has_children |= len(_trace_names(saved)) > 1
        return Branch(
            label,
            type,
            value,
            saved.place,
            children=partial(self._children, saved) if has_children else None,
            detail=partial(self._detail, label, number, saved),
            muted=_is_bookkeeping(label, saved),
        )

    def _children(self, saved: Node) -> list[Branch]:
        branches = [self._branch(c["local_name"], c["node_id"], c) for c in saved.each("children")]
        for slot in saved.each("slot_variables"):
            original = self._object(slot["original_variable_node_id"])
            label = f"{slot['slot_name']} of {original['variable']['name'] if original else '?'}"
            branches.append(self._branch(label, slot["slot_variable_node_id"], slot))
        names = _trace_names(saved)
        if len(names) > 1:
            branches += [self._trace_branch(name) for name in names if name in self._traces]
        return sorted(branches, key=lambda branch: branch.muted)

    def _trace_branch(self, name: str) -> Branch:
        def detail() -> View:
            return Group(sections(Trace=self._trace_facts(name)), title=name)

        return Branch(name, "trace", self._call(name), self._traces[name].place, detail=detail)

    def _describe(self, number: int, saved: Node) -> tuple[str, str]:
        kind = saved.which("kind")
        if kind == "variable":
            label, value = _port(saved).label, self._value(number)
            shown = value.preview() if value else label
            return kind, label if shown == label else f"{label} = {shown}"
        if kind in ("function", "bare_concrete_function"):
            names = _trace_names(saved)
            if len(names) == 1:
                return "function", self._call(names[0])
            return "function", counted(len(names), "trace")
        if kind == "asset":
            files = self._scope.followed(saved[kind], "asset_file_def_index")
            return kind, files[0]["filename"] if files else ""
        if kind == "constant":
            return kind, saved[kind]["operation"]
        if kind == "captured_tensor":
            return "captured tensor", saved[kind]["name"]
        identifier = saved["registered_name"] or saved["user_object"]["identifier"] or kind
        return (identifier or "object").strip("_"), ""

    def _call(self, name: str) -> str:
        if name not in self._traces:
            return name
        trace = self._traces[name]
        takes, gives = trace["canonicalized_input_signature"], trace["output_signature"]
        return f"{notation.structure(takes)} → {notation.structure(gives)}"

    def _trace_facts(self, name: str) -> Iterator[Fact]:
        body = self._functions.get(name)
        yield Fact("Function", name if body is None else graph_link(body), code=True)
        if trace := self._traces.get(name):
            sides = (("Takes", "canonicalized_input_signature"), ("Returns", "output_signature"))
            for label, field in sides:
                yield Fact(label, notation.structure(trace[field]), trace[field].place, code=True)

    def _detail(self, label: str, number: int, saved: Node) -> View:
        facts = [Fact("Object number", number, saved.place)]
        facts += field_facts(saved["user_object"], identifier="Class", metadata="Metadata")
        value = None
        if saved.has("variable"):
            variable, value = saved["variable"], self._value(number)
            facts += field_facts(variable, name="Name")
            trainable = "yes" if variable["trainable"] else "no"
            facts.append(Fact("Trainable", trainable, variable.place_of("trainable")))
            facts.append(Fact("Checkpoint key", value.name if value else "no value was found"))
        traces = (fact for name in _trace_names(saved) for fact in self._trace_facts(name))
        views = sections(Object=facts, Traces=traces)
        return Group([*views, TensorView(value)] if value else views, title=label)


def _is_bookkeeping(label: str, saved: Node) -> bool:
    is_trace = saved.has("bare_concrete_function") and label.startswith("trace_")
    return is_trace or (label in _BOOKKEEPING and saved.has("user_object"))


def _port(saved: Node) -> Port:
    variable = saved["variable"]
    shape = notation.shape_of(variable["shape"])
    return Port(variable["name"], notation.dtype_of(variable), shape, saved.place)


def _trace_names(saved: Node) -> list[str]:
    if saved.has("bare_concrete_function"):
        return [saved["bare_concrete_function"]["concrete_function_name"]]
    return list(saved["function"]["concrete_functions"])
