"""One pass through a model in the order that it would run, with types in place of tensors."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_CALL_DEPTH, MAX_REVISITED_VALUES
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.wording import listed_briefly
from wirebook_explorer.lenses.models.body import invalid_graph
from wirebook_explorer.lenses.onnx.analysis import control, extensions, rules
from wirebook_explorer.lenses.onnx.analysis.checker import definition
from wirebook_explorer.lenses.onnx.analysis.declarations import Declarations
from wirebook_explorer.lenses.onnx.analysis.faults import named, node_fault, within
from wirebook_explorer.lenses.onnx.analysis.folding import fold
from wirebook_explorer.lenses.onnx.analysis.operations import Attribute
from wirebook_explorer.lenses.onnx.analysis.program import Program
from wirebook_explorer.lenses.onnx.analysis.sizes import UNKNOWN, Size, nameless
from wirebook_explorer.lenses.onnx.analysis.step import Step
from wirebook_explorer.lenses.onnx.analysis.values import Type, Value
from wirebook_explorer.lenses.onnx.nodes import Nodes

_BATCH = 32
_MOST_NAMED = 6


@dataclass(slots=True)
class Trace:
    """The types in the main graph, or in one call of a function, and in the subgraphs of that."""

    types: dict[Nodes, dict[str, Type]] = field(default_factory=dict)
    calls: dict[tuple[Nodes, int], Trace] = field(default_factory=dict)


@dataclass(slots=True)
class _Frame:
    """One visit to a graph, a subgraph or a function."""

    body: Nodes
    trace: Trace
    outer: _Frame | None = None
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    """Those of the call, inside a function."""
    always_runs: bool = True
    visiting: tuple[Nodes, ...] = ()
    """The bodies whose visits this one is part of."""
    values: dict[str, Value | None] = field(default_factory=dict)
    """None for an input of a function that the call leaves out."""


class Inference:
    """`run` fills it in.

    Unless it `folds`, it knows only what the official inference would. If it `trusts` the shapes
    that the file declares, they fill in what cannot be worked out.
    """

    def __init__(
        self, program: Program, dims: Mapping[str, int], *, folds: bool, trusts: bool
    ) -> None:
        self._program, self._folds, self._trusts = program, folds, trusts
        self._declarations = Declarations(program.main, program.messages, dims)
        self._numbers = count()
        self._costs: dict[Nodes, int] = {}
        """For each body that has been visited, how many values another visit would handle."""
        self._revisited = self._visits = 0
        self._total = sum(map(len, program.wirings))
        self.trace = Trace()
        self.faults: dict[Hashable, Problem] = {}
        self.doubtful: set[Hashable] = set()
        """The faults that a run may never meet, or that a runtime may let pass."""
        self.has_trusted = False
        """Whether any dimension was taken from a declaration."""
        self.has_stale_shapes = False
        """Whether any declaration was found to be wrong."""
        self.is_complete = True
        """False if some calls or subgraphs were too many, or too deep, to follow."""

    def run(self) -> Job[Inference]:
        main = self._program.main
        inputs = [Value(type) for type in self._declarations.inputs]
        yield from self._visit(_Frame(main, self.trace), inputs)
        return self

    def _visit(self, frame: _Frame, inputs: Sequence[Value | None]) -> Job[list[Value]]:
        body = frame.body
        frame.trace.types[body] = {}
        is_too_deep = body in frame.visiting or len(frame.visiting) > MAX_CALL_DEPTH
        if is_too_deep or not self._can_afford(body):
            self.is_complete = False
            return [Value()] * len(body.gives)
        for position, name in enumerate(body.takes):
            absent = None if body.is_function else Value()
            if given := inputs[position] if position < len(inputs) else absent:
                self._define(frame, name, given)
            else:
                frame.values[name] = None
        for done, name in enumerate(body.initializers):
            if done % _BATCH == _BATCH - 1:
                yield Progress("Reading initializers", done, len(body.initializers))
            self._define(frame, name, self._program.initializer(body, name))
        for index in self._program.wirings[body].order:
            self._visits += 1
            if self._visits % _BATCH == 0:
                yield Progress("Inferring shapes", min(self._visits, self._total), self._total)
            outputs = yield from self._outputs(frame, index)
            for position, name in enumerate(body.outputs[index]):
                if name:
                    value = outputs[position] if position < len(outputs) else Value()
                    self._define(frame, name, value, index)
        return [self._find(frame, name) or Value() for name in body.gives]

    def _can_afford(self, body: Nodes) -> bool:
        """A first visit is free. Calls within calls could multiply the later ones without end."""
        if body not in self._costs:
            lists = (body.takes, body.gives, body.initializers, *body.inputs, *body.outputs)
            self._costs[body] = sum(map(len, lists)) + len(body) + 1
            return True
        self._revisited += self._costs[body]
        return self._revisited <= MAX_REVISITED_VALUES

    def _find(self, frame: _Frame, name: str) -> Value | None:
        if name in frame.values:
            return frame.values[name]
        if frame.outer is None or name in frame.body.makers:
            return Value()
        value = self._find(frame.outer, name)
        return value if self._folds or value is None else Value(value.type)

    def _outputs(self, frame: _Frame, index: int) -> Job[Sequence[Value]]:
        body, program = frame.body, self._program
        operation = program.operation(body, index).bound(frame.attributes)
        inputs = [self._find(frame, name) if name else None for name in body.inputs[index]]
        step = extensions.as_runtimes_read(Step(operation, inputs, len(body.outputs[index])))
        if operation.op == "Constant" and not operation.domain and len(operation.attributes) == 1:
            return [attribute.constant for _, attribute in operation.attributes]
        flow = control.Flow({})
        if subgraphs := self._subgraphs(frame, index):
            flow = yield from control.follow(step, subgraphs, folds=self._folds)
        is_defined = definition(operation.op, operation.domain, operation.version) is not None
        if not is_defined and (function := body.called(index)) is not None:
            return (yield from self._call(frame, index, function, step))
        graphs = {
            name: (len(subgraphs[name].declared), tuple(value.type for value in results))
            for name, results in flow.results.items()
        }
        wanted = tuple(map(bool, body.outputs[index]))
        types, fault = program.checker.infer(operation, step.inputs, wanted, graphs)
        is_strict = operation.op in rules.STRICT
        if self._folds and operation.opsets and not (fault and is_strict):
            types = rules.completed(step, extensions.completed(step, types))
            fault = fault or rules.mismatch(step, types)
        if fault:
            self._report_mismatch(frame, index, step, fault)
        if fault and is_strict:
            return [Value(type.without_shape()) for type in types]
        if flow.outputs:
            return [
                known._replace(type=known.type.filled_from(type))
                for known, type in zip(flow.outputs, types, strict=False)
            ]
        if len(types) == 1 and self._folds:
            return [Value(types[0], fold(step, types[0]))]
        return [Value(type) for type in types]

    def _subgraphs(self, frame: _Frame, index: int) -> dict[str, control.Subgraph]:
        """By the names of the attributes that hold them."""
        if index not in frame.body.subgraphs:
            return {}
        attributes = self._program.operation(frame.body, index).attributes
        names = [name for name, attribute in attributes for _ in range(attribute.graphs)]
        return {
            name: control.Subgraph(
                [self._declarations.of(body, each) for each in body.takes],
                partial(self._enter, frame, body),
            )
            for name, body in zip(names, frame.body.subgraphs[index], strict=False)
        }

    def _enter(
        self, frame: _Frame, body: Nodes, inputs: Sequence[Value], always_runs: bool
    ) -> Job[list[Value]]:
        always_runs &= frame.always_runs
        visiting = (*frame.visiting, frame.body)
        inner = _Frame(body, frame.trace, frame, frame.attributes, always_runs, visiting)
        return self._visit(inner, inputs)

    def _call(self, frame: _Frame, index: int, function: Nodes, step: Step) -> Job[list[Value]]:
        trace = frame.trace.calls[frame.body, index] = Trace()
        attributes = self._program.defaults[function] | step.operation.by_name
        visiting = (*frame.visiting, frame.body)
        inner = _Frame(function, trace, None, attributes, frame.always_runs, visiting)
        return (yield from self._visit(inner, step.inputs))

    def _define(self, frame: _Frame, name: str, value: Value, maker: int | None = None) -> None:
        body, type = frame.body, value.type
        declared = self._declarations.of(body, name)
        if name in self._program.wirings[body].ambiguous:
            value, type = Value(), Type()
        elif type.contradicts(declared, _are_different_numbers):
            self.has_stale_shapes = True
            self._report_declaration(body, name, maker, type, declared)
        elif type.contradicts(declared, _is_fixed_but_varies):
            self.has_stale_shapes = True
        elif declared.kind and (maker is not None or not type.kind):
            filled = type.filled_from(declared if self._trusts else declared.without_shape())
            self.has_trusted |= filled != type
            type = filled.named_as(declared) if self._trusts else filled
        if type.shape and UNKNOWN in type.shape:
            type = type.with_sizes(self._told_apart)
        frame.values[name] = Value(type, value.elements)
        frame.trace.types[body][name] = type

    def _told_apart(self, size: Size) -> Size:
        return nameless(next(self._numbers)) if size == UNKNOWN else size

    def _report_mismatch(self, frame: _Frame, index: int, step: Step, reason: str) -> None:
        body = frame.body
        inputs = [
            f"{named(name)} {self._label(value.type)}".rstrip()
            for name, value in zip(body.inputs[index], step.inputs, strict=True)
            if value
        ]
        action = f"take {listed_briefly(inputs, _MOST_NAMED)}" if inputs else "run"
        self.faults.setdefault((body, index), node_fault(body, index, f"cannot {action}: {reason}"))
        if not frame.always_runs or step.operation.op not in rules.STRICT:
            self.doubtful.add((body, index))

    def _report_declaration(
        self, body: Nodes, name: str, maker: int | None, type: Type, declared: Type
    ) -> None:
        clash = f"{self._label(type)}, which does not match its declared {self._label(declared)}."
        if maker is not None:
            problem = node_fault(body, maker, f"makes {named(name)} as {clash}")
        else:
            message = f"The value {named(name)}{within(body)} is {clash}"
            problem = invalid_graph(body.declaration(name) or body.owner, message)
        self.faults.setdefault((body, name), problem)
        self.doubtful.add((body, name))

    def _label(self, type: Type) -> str:
        return self._program.messages.shown(type).label


def _are_different_numbers(inferred: Size, declared: Size) -> bool:
    return isinstance(inferred, int) and isinstance(declared, int) and inferred != declared


def _is_fixed_but_varies(inferred: Size, declared: Size) -> bool:
    """As where an exporter declares the sizes of the one example that it traced."""
    return isinstance(declared, int) and not isinstance(inferred, int) and inferred.follows_inputs
