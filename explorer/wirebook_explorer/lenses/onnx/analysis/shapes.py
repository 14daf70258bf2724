"""A model's `Shapes`: the passes that it takes to be sure of them, and their results combined."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.lenses.models.body import Shapes
from wirebook_explorer.lenses.models.value_types import ValueType
from wirebook_explorer.lenses.onnx.analysis.inference import Inference, Trace
from wirebook_explorer.lenses.onnx.analysis.program import Program
from wirebook_explorer.lenses.onnx.analysis.sizes import UNKNOWN, Size
from wirebook_explorer.lenses.onnx.analysis.values import Type
from wirebook_explorer.lenses.onnx.nodes import Nodes


def shapes_of(program: Program, dims: Mapping[str, int]) -> Job[Shapes]:
    found = yield from Inference(program, dims, folds=True, trusts=True).run()
    if found.has_stale_shapes and found.has_trusted:
        # Once one declaration is wrong, those that cannot be tested are no facts either.
        found = yield from Inference(program, dims, folds=True, trusts=False).run()
    faults = {key: fault for key, fault in found.faults.items() if key not in found.doubtful}
    if found.doubtful:
        # A model runs well with a branch that does not suit these sizes, with a stale declaration,
        # or with [1] for a scalar. These are faults only if the official inference finds them too.
        trusts = not found.has_stale_shapes
        plain = yield from Inference(program, {}, folds=False, trusts=trusts).run()
        faults = plain.faults | faults
    shown = cache(program.messages.shown)
    in_functions: dict[Nodes, dict[str, Type]] = {}
    shapes = yield from _shapes(found.trace, lambda type: shown(_anonymous(type)), in_functions)
    for body, types in in_functions.items() if found.is_complete else ():
        shapes.values[body] = {name: shown(_anonymous(type)) for name, type in types.items()}
    shapes.problems = sorted([*program.problems, *faults.values()], key=lambda p: p.offset or 0)
    return shapes


def _shapes(
    trace: Trace, shown: Callable[[Type], ValueType], agreed: dict[Nodes, dict[str, Type]]
) -> Job[Shapes]:
    """`agreed` gathers what all the calls of each function have in common."""
    shapes = Shapes()
    for body, types in trace.types.items():
        yield Progress("Listing shapes")
        shapes.values[body] = {name: shown(type) for name, type in types.items()}
    for node, call in trace.calls.items():
        shapes.calls[node] = yield from _shapes(call, shown, agreed)
        for body, types in call.types.items():
            before = agreed.get(body, {})
            agreed[body] = before | {
                name: type.shared_with(before.get(name, type)) for name, type in types.items()
            }
    return shapes


def _anonymous(type: Type) -> Type:
    """Sizes without a name all look the same, and so many types share one description."""

    def shown(size: Size) -> Size:
        return size if isinstance(size, int) or size.text else UNKNOWN

    return type.with_sizes(shown)
