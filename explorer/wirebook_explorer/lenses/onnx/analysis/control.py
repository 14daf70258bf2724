"""What If, Loop, Scan and SequenceMap pass to their subgraphs, and make of the results."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.lenses.onnx.analysis.sizes import UNKNOWN, least
from wirebook_explorer.lenses.onnx.analysis.step import NO_ANSWER, Step
from wirebook_explorer.lenses.onnx.analysis.values import TENSOR, Type, Value


class Subgraph(NamedTuple):
    declared: Sequence[Type]
    """The types that it declares for its inputs."""
    visit: Callable[[Sequence[Value], bool], Job[list[Value]]]
    """Gives its outputs, from its inputs and from whether it is sure to run."""


class Flow(NamedTuple):
    results: Mapping[str, Sequence[Value]]
    """The outputs of each subgraph."""
    outputs: Sequence[Value] = ()
    """What is known of the node's outputs, beyond what the official inference makes of those."""


def follow(step: Step, subgraphs: Mapping[str, Subgraph], *, folds: bool) -> Job[Flow]:
    """Visit each of a node's subgraphs. Unless it `folds`, assume no more than ONNX itself does."""
    op, names = "" if step.operation.domain else step.operation.op, sorted(subgraphs)
    if op == "If" and names == ["else_branch", "then_branch"] and folds:
        return (yield from _if(step, subgraphs))
    if op == "Loop" and names == ["body"] and len(step.inputs) >= 2:
        return (yield from _loop(step, subgraphs["body"], folds))
    try:
        inputs = _BODY_INPUTS[op](step)
    except NO_ANSWER:
        inputs = []
    results = {}
    for name, subgraph in subgraphs.items():
        results[name] = yield from subgraph.visit([Value(type) for type in inputs], False)
    return Flow(results)


def _if(step: Step, branches: Mapping[str, Subgraph]) -> Job[Flow]:
    condition = step.value(0).numbers if step.has(0) else None
    taken = ("then_branch" if condition[0] else "else_branch") if condition else ""
    results = {}
    for name, branch in branches.items():
        results[name] = yield from branch.visit([], name == taken)
    return Flow(results, results.get(taken, ()))


def _loop(step: Step, body: Subgraph, folds: bool) -> Job[Flow]:
    """The values that go round keep only the dimensions that no turn changes."""
    trips, condition, *initial = step.inputs
    carried = [value.type if value else Type() for value in initial]
    carried = carried if folds else [type.without_shape() for type in carried]
    # The turn's number and the condition are scalars, unless the body declares them as [1].
    turn, going = ((1,) if type.shape else () for type in (*body.declared, Type(), Type())[:2])
    counters = [
        Value(Type(TENSOR, "int64", turn if folds else None)),
        Value(Type(TENSOR, "bool", going), np.full(going, True, object)) if folds else Value(),
    ]
    while True:
        results = yield from body.visit([*counters, *map(Value, carried)], False)
        after = [value.type for value in results[1 : 1 + len(carried)]]
        if len(after) < len(carried):
            return Flow({"body": results})
        widened = [one.shared_with(other) for one, other in zip(carried, after, strict=True)]
        if widened == carried or not folds:
            break
        carried = widened
    count = UNKNOWN
    never_stops = bool(results) and results[0].numbers == (True,)
    if trips and trips.elements is not None and trips.elements.size == 1 and never_stops:
        starts = condition is None or condition.numbers == (True,)
        count = trips.elements.item() if starts and least(trips.elements.item()) >= 0 else UNKNOWN
    stacked = [
        type if type.shape is None else type._replace(shape=(count, *type.shape))
        for type, _ in results[1 + len(carried) :]
    ]
    return Flow({"body": results}, [Value(type) for type in (*carried, *stacked)] if folds else ())


def _scan_inputs(step: Step) -> list[Type]:
    types = [value.type for value in step.inputs if value]
    count = step.attribute("num_scan_inputs")
    states, scanned = types[: len(types) - count], types[len(types) - count :]
    axes = step.attribute("scan_input_axes", [0] * len(scanned))
    types = states + [_without_axis(*pair) for pair in zip(scanned, axes, strict=True)]
    has_batches = (step.operation.version or 0) < 9
    return [_without_axis(type, 0) for type in types] if has_batches else types


def _without_axis(type: Type, axis: int) -> Type:
    if type.shape is None:
        return type
    shape = list(type.shape)
    del shape[axis]
    return type._replace(shape=tuple(shape))


_BODY_INPUTS: dict[str, Callable[[Step], list[Type]]] = {
    "Scan": _scan_inputs,
    "SequenceMap": lambda step: [value.type.inner or value.type for value in step.inputs if value],
}
