"""A GraphDef as a model: its nodes, functions, inputs, outputs and constants."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from wirebook_explorer.core.jobs import Job, Progress, Shared
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.models.body import Shapes, kept_current
from wirebook_explorer.lenses.models.model import Model, Port, Stored
from wirebook_explorer.lenses.models.views import ports_view, sections
from wirebook_explorer.lenses.models.visit import Visit
from wirebook_explorer.lenses.models.weights import (
    CONSTANTS,
    Purpose,
    Usage,
    Weights,
    usage_by_type,
)
from wirebook_explorer.lenses.tensorflow import debug_info, drawing, nodes, notation
from wirebook_explorer.lenses.tensorflow.body import Call, Nodes
from wirebook_explorer.lenses.tensorflow.debug_info import DebugInfo
from wirebook_explorer.lenses.tensorflow.training import VARIABLES, variable_usage
from wirebook_explorer.lenses.tensorflow.variables import Variable
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact, Group
from wirebook_explorer.views.graph.model import batches
from wirebook_explorer.views.graph.view import GraphView
from wirebook_explorer.wire.node import Node

if TYPE_CHECKING:
    from wirebook_explorer.lenses.tensorflow.ops.inference import Program
    from wirebook_explorer.lenses.tensorflow.ops.op_list import OpList

NEEDS = (
    *notation.NEEDS,
    *nodes.NEEDS,
    *drawing.NEEDS,
    *debug_info.NEEDS,
    *fields_of("tensorflow.GraphDef", "node versions version library debug_info"),
    *fields_of("tensorflow.VersionDef", "producer min_consumer bad_consumers"),
    *fields_of("tensorflow.FunctionDefLibrary", "function"),
    *fields_of("tensorflow.FunctionDef", "node_def attr"),
    *fields_of("tensorflow.OpDef", "attr AttrDef.name AttrDef.type AttrDef.default_value"),
    *fields_of("tensorflow.OpDef.ArgDef", "number_attr type_list_attr is_ref"),
    *fields_of("tensorflow.NodeDef", "experimental_debug_info"),
    *fields_of(
        "tensorflow.NodeDef.ExperimentalDebugInfo", "original_node_names original_func_names"
    ),
)

_NEVER_RESULTS = (
    nodes.PLACEHOLDERS
    | nodes.CONSTANT_OPS
    | nodes.VARIABLES
    | {"NoOp", "Assert", "Assign", "AssignVariableOp", "VarIsInitializedOp", "ReadVariableOp"}
    | {"Save", "SaveV2", "SaveSlices", "Switch", "Exit"}
)
_TRAINING = re.compile(r"(^|/)gradients(_\d+)?/|/control_dependency(_\d+)?$")
_FEW_OUTPUTS = 6


class GraphModel(Model):
    main: Nodes
    constant_op = "Const"

    def __init__(self, graph_def: Node) -> None:
        super().__init__()
        self.graph_def = graph_def
        self.functions: dict[str, Nodes] = {}
        self.main = Nodes(self, graph_def)
        self._bodies = [self.main]
        self._program = Shared(self._read_program)

    def read(self) -> Job[None]:
        yield from self.main.read()
        for function in self.graph_def["library"].each("function"):
            yield Progress("Reading functions", len(self.others))
            body = Nodes(self, function, function["signature"]["name"])
            yield from body.read()
            self.functions[body.title] = body
            self._bodies.append(body)
            self.others.append(body)
        yield from self.find_ports()

    def find_ports(self) -> Job[None]:
        """A GraphDef declares none, so placeholders count as inputs and unused nodes as outputs."""
        main = self.main
        used: set[str] = set()
        for batch in batches(len(main)):
            yield Progress("Finding inputs and outputs", batch.start, len(main))
            used.update(drawing.node_name(text) for row in batch for text in main.inputs[row])
        for batch in batches(len(main), 128):
            yield Progress("Finding inputs and outputs", batch.start, len(main))
            for row in batch:
                if main.ops[row] in nodes.PLACEHOLDERS:
                    self.inputs.append(main.port(row))
                elif main.names[row] not in used and _may_be_result(main.ops[row], main.names[row]):
                    self.outputs.append(main.port(row))

    def op_defs(self) -> Iterator[Node]:
        """The file's own definitions of ops. A function can be used as one."""
        return (function.owner["signature"] for function in self.functions.values())

    @cached_property
    def op_list(self) -> OpList:
        from wirebook_explorer.lenses.tensorflow.ops.op_list import OpList

        return OpList(self.graph_def.type.schema, {each["name"]: each for each in self.op_defs()})

    def open_dims(self) -> list[str]:
        return [
            f"{port.name}[{axis}]"
            for port in self._placeholders().values()
            for axis, size in enumerate(port.shape or ())
            if size is None
        ]

    def infer(self, dims: Mapping[str, int]) -> Job[Shapes]:
        main = self.main
        rows = (row for row, op in enumerate(main.ops) if op in nodes.PLACEHOLDERS)
        ports = {main.names[row]: main.port(row) for row in rows} | self._placeholders()
        fed = {name: _with_dims(port, dims) for name, port in ports.items()}
        return (yield from (yield from self._program.wait()).shapes(fed))

    def _read_program(self) -> Job[Program]:
        from wirebook_explorer.lenses.tensorflow.ops.inference import Program

        return Program(self._bodies, self.op_list).read()

    def _placeholders(self) -> dict[str, Port]:
        """The inputs of known rank, by their nodes' names. A signature may feed other nodes too."""
        ports = {drawing.node_name(port.tensor or port.name): port for port in self.inputs}
        return {
            name: port
            for name, port in ports.items()
            if port.shape is not None and (not port.tensor or self.main.is_placeholder(name))
        }

    def _as_inferred(self, ports: list[Port]) -> list[Port]:
        return list(map(self.main.as_inferred, ports))

    def summary(self) -> dict[str, Any]:
        return super().summary() | {
            "inputs": [port.summary() for port in self._as_inferred(self.inputs)],
            "outputs": [port.summary() for port in self._as_inferred(self.outputs)],
            "open_dims": [name for name in self.open_dims() if name not in self.dims],
        }

    @cached_property
    def producer(self) -> int:
        return int(self.graph_def["versions"]["producer"] or self.graph_def["version"])

    @cached_property
    def debug_info(self) -> DebugInfo:
        return DebugInfo(self.graph_def["debug_info"])

    def captures(self, function: str) -> list[Port | None]:
        """The variables that a function's last arguments stand for, where that is known."""
        return []

    def captured_values(self, function: str) -> list[Tensor | None]:
        """The saved values of those same variables."""
        return []

    @cached_property
    def callers(self) -> dict[str, list[Call]]:
        """By a function's name, the nodes that call it with their own inputs as its arguments."""
        callers: dict[str, list[Call]] = {}
        for body in self._bodies:
            for name, call in body.calls():
                callers.setdefault(name, []).append(call)
        return callers

    def graph_view(self) -> Job[View]:
        yield from ()
        bodies = self._bodies if len(self.main) else [*self._bodies[1:], self.main]
        return GraphView("Graph", [body.entry for body in bodies])

    def interface(self) -> list[View]:
        def view(title: str, ports: list[Port]) -> View:
            inferred = partial(self._as_inferred, ports)
            return kept_current(inferred, lambda: ports_view(title, inferred(), self.main))

        if len(self.outputs) <= _FEW_OUTPUTS:
            return [view("Inputs", self.inputs), view("Likely outputs", self.outputs)]
        title = f"Likely outputs ({len(self.outputs):,})"
        return [view("Inputs", self.inputs), Group([view("", self.outputs)], "folded", title)]

    def origin(self) -> list[View]:
        return sections(Versions=self.version_facts())

    def version_facts(self) -> list[Fact]:
        versions = self.graph_def["versions"]
        place = self.graph_def.place_of("versions" if versions["producer"] else "version")
        limits = []
        if oldest_reader := versions["min_consumer"]:
            limits.append(f"needs a reader of version {oldest_reader} or later")
        limits += [f"not for version {number}" for number in versions["bad_consumers"][:8]]
        if not self.producer:
            return [Fact("GraphDef version", "not recorded")]
        return [Fact("GraphDef version", str(self.producer), place, note="; ".join(limits))]

    def stored(self) -> Iterator[Stored]:
        for body in self._bodies:
            owner = body.title if body.is_function else ""
            for index, op in enumerate(body.ops):
                if op in nodes.CONSTANT_OPS:
                    name, make = body.names[index], partial(body.constant, index)
                    yield Stored(name, owner, CONSTANTS, make, partial(self._usage, body, name))

    def visit(self, shapes: Shapes) -> Visit:
        from wirebook_explorer.lenses.tensorflow.cost.visits import GraphVisit, Variables

        return GraphVisit(self.main, shapes, Variables(self.variables()), self.running_rows())

    def running_rows(self) -> Sequence[int]:
        """The nodes of the main graph that one run of the model goes through."""
        return range(len(self.main))

    def _usage(self, body: Nodes, name: str, constant: Tensor) -> Usage:
        """Where there are variables, most constants are their initial values, and not weights."""
        purpose = body.operands.get(name)
        # Ranges are single floats, or lists of them. A quantised bias may lie among them.
        is_range = constant.dtype == "float32" and len(constant.shape) <= 1
        if purpose is Purpose.QUANTISATION and is_range:
            return Usage(purpose)
        is_weight = self._is_frozen or (purpose is not None and bool(constant.shape))
        return usage_by_type(constant) if is_weight else Usage(Purpose.OTHER)

    @cached_property
    def _is_frozen(self) -> bool:
        return next(self.variables(), None) is None

    def weigh(self) -> Job[Weights]:
        """Variables are counted as the graph declares them, so that no checkpoint is needed."""
        weights = yield from super().weigh()
        for count, variable in enumerate(self.variables()):
            if count % 64 == 63:
                yield Progress("Listing variables", count)
            if tensor := variable.sized():
                weights.add(VARIABLES, tensor, variable.usage)
            else:
                weights.uncounted += 1
        return weights

    def variables(self) -> Iterator[Variable]:
        for row, op in enumerate(self.main.ops):
            attributes = self.main.attributes(row) if op in nodes.VARIABLES else {}
            if "dtype" in attributes and "shape" in attributes:
                name = self.main.names[row]
                dtype, shape = attributes["dtype"]["type"], attributes["shape"]["shape"]
                usage = variable_usage(name)
                if self.main.operands.get(name) is Purpose.QUANTISATION:
                    usage = Usage(Purpose.QUANTISATION)
                yield Variable(
                    self.main.node(row), dtype, shape, usage, self.saved_values.get(name)
                )

    @cached_property
    def saved_values(self) -> dict[str, Tensor]:
        """The values in the model's checkpoint, by the names of the graph's variable nodes."""
        return {}


def _with_dims(port: Port, dims: Mapping[str, int]) -> tuple[int | None, ...] | None:
    if port.shape is None:
        return None
    return tuple(
        size if isinstance(size, int) else dims.get(f"{port.name}[{axis}]")
        for axis, size in enumerate(port.shape)
    )


def _may_be_result(op: str, name: str) -> bool:
    return op not in _NEVER_RESULTS and not _TRAINING.search(name)


def graph_view(graph_def: Node, title: str) -> Job[View]:
    """The drawing of a GraphDef that some other format holds."""
    model = GraphModel(graph_def)
    yield from model.read()
    view = yield from model.graph_view()
    view.title = title
    return view
