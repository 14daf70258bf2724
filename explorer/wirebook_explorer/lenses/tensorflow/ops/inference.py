"""The type and shape of every tensor: as the file stores them, completed by the ops' rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_RANK
from wirebook_explorer.core.problems import Problems
from wirebook_explorer.lenses.models.body import Body, Shapes
from wirebook_explorer.lenses.models.value_types import ValueType
from wirebook_explorer.lenses.tensorflow import notation
from wirebook_explorer.lenses.tensorflow.ops.op_list import OpList
from wirebook_explorer.lenses.tensorflow.ops.operation import Operation, plain
from wirebook_explorer.lenses.tensorflow.ops.rules import RULES
from wirebook_explorer.lenses.tensorflow.ops.sizes import UnknownError
from wirebook_explorer.lenses.tensorflow.ops.step import Step
from wirebook_explorer.lenses.tensorflow.ops.values import (
    MOST_NUMBERS,
    Sizes,
    Value,
    completed,
    in_common,
    stored_shape,
)
from wirebook_explorer.lenses.tensorflow.ops.wiring import Output, Wiring
from wirebook_explorer.lenses.tensorflow.scope import Scope

_MOST_UNUSED_OUTPUTS = 64
"""A node can claim any number of outputs. Past this many, only those that are taken are listed."""
_DEEPEST_CALL = 16
_PASSES = 8
"""Calls are followed one by one until this many times the model's nodes have been visited."""
_UNKNOWN = Value()


class Program:
    """A model's main graph and functions, connected and checked."""

    def __init__(self, bodies: Sequence[Scope], op_list: OpList) -> None:
        self.main, self.problems = bodies[0], Problems()
        self.wirings = {body: Wiring(body, op_list, self.problems) for body in bodies}
        self.functions = {body.title: body for body in bodies[1:]}

    def read(self) -> Job[Program]:
        for body, wiring in self.wirings.items():
            yield from wiring.read()
            body.value_names = {text: str(each) for text, each in wiring.outputs.items() if each}
        return self

    def shapes(self, fed: Mapping[str, Sizes | None]) -> Job[Shapes]:
        """`fed` has the shapes of the main graph's placeholders, by their names."""
        return _Inference(self, fed).run()


@dataclass(slots=True)
class _Visit:
    """One pass through a body, with one set of arguments."""

    values: dict[Output, Value]
    results: list[Value] = field(default_factory=list)
    shapes: Shapes = field(default_factory=Shapes)


class _Inference:
    def __init__(self, program: Program, fed: Mapping[str, Sizes | None]) -> None:
        self._program, self._fed = program, fed
        self._visits: dict[Scope, dict[tuple[Value, ...], _Visit]] = defaultdict(dict)
        self._nodes_left = _PASSES * sum(map(len, program.wirings))
        self._unfollowed: list[Scope] = []
        """The functions that are used in some way that is not followed, as a loop's body is."""

    def run(self) -> Job[Shapes]:
        program = self._program
        main = yield from self._visit(program.main, (), 0)
        named = {
            self._callee(operation)
            for wiring in program.wirings.values()
            for operation in wiring.operations
        }
        # Those that nothing calls go first, and pass their shapes on to the rest.
        for function in sorted(program.functions.values(), key=named.__contains__):
            if not self._visits[function]:
                yield from self._visit(function, (), 0)
        for function in self._unfollowed:  # It grows as it is read.
            yield from self._visit(function, (), 0)
        values: dict[Body, dict[str, ValueType]] = {
            body: _described(_agreed(list(visits.values())))
            for body, visits in self._visits.items()
        }
        return Shapes(values, main.shapes.calls, list(program.problems))

    def _visit(self, body: Scope, passed: tuple[Value, ...], depth: int) -> Job[_Visit]:
        """Without anything `passed`, the result holds for every call."""
        if passed in self._visits[body]:
            return self._visits[body][passed]
        wiring = self._program.wirings[body]
        visit = self._visits[body][passed] = _Visit(_arguments(body, passed))
        self._nodes_left -= len(body)
        values, late_ports = visit.values, _late_ports(wiring)
        for count, row in enumerate(wiring.order):
            if count % 256 == 0:
                yield Progress("Working out shapes", count, len(body))
            operation, name = wiring.operations[row], body.names[row]
            inputs = [
                values.get(each, _UNKNOWN) if each else _UNKNOWN for each in wiring.sources[row]
            ]
            call = None
            if self._program.functions:
                call = yield from self._call(body, row, inputs, depth)
            if call:
                visit.shapes.calls[body, row] = call.shapes
            for port in (*range(_listed_outputs(operation)), *late_ports.get(name, ())):
                if call:
                    value = call.results[port] if port < len(call.results) else _UNKNOWN
                elif name in self._fed and not body.is_function:
                    value = Value(shape=self._fed[name])
                else:
                    value = _by_rule(operation, inputs, port)
                values[Output(name, port)] = _with_stored(value, operation, port)
        visit.results = [
            values.get(each, _UNKNOWN) if each else _UNKNOWN for each in wiring.results
        ]
        if body.is_function:
            visit.shapes.values[body] = _described(values)
        return visit

    def _callee(self, operation: Operation) -> Scope | None:
        """The function to which a node passes all its inputs, and whose results are its outputs."""
        is_call = operation.op in ("PartitionedCall", "StatefulPartitionedCall")
        name = operation.attributes.get("f") if is_call else operation.op
        return self._program.functions.get(name) if isinstance(name, str) else None

    def _call(self, body: Scope, row: int, inputs: list[Value], depth: int) -> Job[_Visit | None]:
        operation = self._program.wirings[body].operations[row]
        functions, callee = self._program.functions, self._callee(operation)
        if callee is None:
            self._unfollowed += (
                functions[name] for name in operation.functions if name in functions
            )
            return None
        if depth >= _DEEPEST_CALL or self._nodes_left < 0 or len(inputs) != len(callee.arguments):
            self._unfollowed.append(callee)
            return None
        return (yield from self._visit(callee, tuple(inputs), depth + 1))


def _arguments(body: Scope, passed: Sequence[Value]) -> dict[Output, Value]:
    """A function's arguments: what it stores of each, completed by what a caller passes."""
    if not body.is_function:
        return {}
    function, values = body.owner, {}
    own, by_position = function["attr"], function["arg_attr"]
    listed = ("_input_shapes" in own and plain(own["_input_shapes"], "list(shape)")) or []
    for position, declared in enumerate(function["signature"].each("input_arg")):
        value = passed[position] if passed else _UNKNOWN
        attributes = by_position[position]["attr"] if position in by_position else {}
        shapes = listed[position : position + 1]
        if "_output_shapes" in attributes:
            shapes = plain(attributes["_output_shapes"], "list(shape)") or shapes
        handle = next(declared.each("handle_data"), None)
        values[Output(declared["name"], 0)] = Value(
            notation.dtype_of(declared, "type") if declared["type"] else value.type,
            completed(shapes[0] if shapes else None, value.shape),
            value.numbers,
            completed(stored_shape(handle["shape"]) if handle else None, value.held),
        )
    return values


def _listed_outputs(operation: Operation) -> int:
    count = operation.output_count
    return len(operation.stored_shapes) if count is None else min(count, _MOST_UNUSED_OUTPUTS)


def _late_ports(wiring: Wiring) -> dict[str, set[int]]:
    """By a node's name, its outputs that are taken, beyond those that are listed anyway."""
    ports: dict[str, set[int]] = defaultdict(set)
    rows = wiring.body.rows
    for node, port in filter(None, wiring.outputs.values()):
        if node in rows and port >= _listed_outputs(wiring.operations[rows[node]]):
            ports[node].add(port)
    return ports


def _by_rule(operation: Operation, inputs: Sequence[Value], port: int) -> Value:
    found = None
    if (
        operation.signature
        and operation.signature.is_standard
        and (rule := RULES.get(operation.op))
    ):
        with suppress(UnknownError, LookupError, ValueError, ArithmeticError):
            found = rule(Step(operation.attributes, inputs, port))
    value = found if isinstance(found, Value) else Value(shape=found)
    sizes = value.shape or ()
    if len(sizes) > MAX_RANK or any(size not in range(2**63) for size in sizes if size):
        return _UNKNOWN
    return value._replace(numbers=None) if len(value.numbers or ()) > MOST_NUMBERS else value


def _with_stored(value: Value, operation: Operation, port: int) -> Value:
    stored = operation.stored_shapes[port] if port < len(operation.stored_shapes) else None
    type = operation.output_type(port) or value.type
    return Value(type, completed(stored, value.shape), value.numbers, value.held)


def _agreed(visits: Sequence[_Visit]) -> dict[Output, Value]:
    first, *_ = visits
    return {output: in_common(visit.values[output] for visit in visits) for output in first.values}


def _described(values: Mapping[Output, Value]) -> dict[str, ValueType]:
    return {str(output): value.described() for output, value in values.items()}
