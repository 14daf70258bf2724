"""A GraphDef or one of its functions as it runs, for counting its cost."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.models.body import Shapes
from wirebook_explorer.lenses.models.cost.products import UncountableError
from wirebook_explorer.lenses.models.cost.steps import (
    ON_A_CONDITION,
    UNKNOWN_OP,
    sizes_of,
)
from wirebook_explorer.lenses.models.families import family_of
from wirebook_explorer.lenses.models.visit import Holding, Visit
from wirebook_explorer.lenses.tensorflow import drawing, nodes
from wirebook_explorer.lenses.tensorflow.body import Call, Nodes
from wirebook_explorer.lenses.tensorflow.cost.formulas import FORMULAS
from wirebook_explorer.lenses.tensorflow.variables import Variable
from wirebook_explorer.wire.node import Node

_NESTING = {"Enter": 1, "RefEnter": 1, "Switch": 1, "RefSwitch": 1, "Merge": -1, "Exit": -1}
"""How TensorFlow 1's ops lead into and out of loops and branches."""
_DEEPEST_NESTING = 64
_USE_NO_WEIGHTS = drawing.RESTATE | {"Shape", "Size", "Switch", "RefSwitch"}


class Variables:
    """A model's variables, each known by the place of its declaration."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        self.all = sorted(variables, key=lambda variable: variable.declaration.place.start)
        self.by_name = {each.declaration["name"]: each.declaration.place for each in self.all}

    def within(self, saved_object: Place) -> Place | None:
        """The variable that an object of a SavedModel declares."""
        at = bisect_left(self.all, saved_object.start, key=lambda v: v.declaration.place.start)
        return self.all[at].declaration.place if at < len(self.all) else None


@dataclass(eq=False)
class GraphVisit(Visit):
    body: Nodes
    shapes: Shapes
    declared: Variables
    rows: Sequence[int]
    """The nodes that run."""
    call: tuple[GraphVisit, Call] | None = None

    def nodes(self) -> Iterable[int]:
        return self.rows

    def entered(self, index: int) -> Sequence[tuple[Visit, int | None]]:
        op = self.body.ops[index]
        is_plain = op in self.body.functions or op.endswith("PartitionedCall")
        times = 1 if is_plain and index not in self._conditional else None
        shapes = self.shapes.calls.get((self.body, index), self.shapes)
        return [
            (GraphVisit(body, shapes, self.declared, range(len(body)), (self, call)), times)
            for name, call in self.body.calls_at(index)
            if isinstance(body := self.body.functions.get(name), Nodes)
        ]

    def macs(self, index: int) -> int:
        op, functions = self.body.ops[index], self.body.functions
        if op in functions:
            return 0
        if op not in FORMULAS:
            raise UncountableError(UNKNOWN_OP)
        is_call = family_of(op) == "control"
        called = nodes.called_functions(self.body.attributes(index)) if is_call else ()
        if any(name not in functions for name in called):
            raise UncountableError("it calls a function that is not in the file")
        macs = FORMULAS[op](_Operands(self, index))
        if macs and index in self._conditional:
            raise UncountableError(ON_A_CONDITION)
        return macs

    def weights(self, index: int) -> Iterator[Place]:
        op, inputs = self.body.ops[index], self.body.inputs[index]
        if family_of(op) == "state" and "Gather" not in op:
            return  # It sets or saves a variable.
        for text in inputs[1:] if op in _USE_NO_WEIGHTS else inputs:
            if not text.startswith("^") and (place := self._holding(text)):
                yield place

    def variables(self) -> Iterator[Holding]:
        for variable in self.declared.all:
            if tensor := variable.sized():
                yield Holding(variable.declaration.place, tensor, variable.usage)

    def _holding(self, text: str) -> Place | None:
        """The constant or variable that a tensor restates, here or in the callers."""
        body, name = self.body, self.body.origin(text)
        if (row := body.rows.get(name)) is not None:
            if body.ops[row] in nodes.CONSTANT_OPS:
                return body.constant(row, name).place
            return self.declared.by_name.get(name) if body.ops[row] in nodes.VARIABLES else None
        if name not in body.arguments or self.call is None:
            return None
        position, (caller, call) = body.arguments[name], self.call
        from_end = len(body.arguments) - position
        if from_end <= len(self._captures):
            captured = self._captures[-from_end]
            return captured and self.declared.within(captured)
        return caller._holding(call.passes(position) or "")

    @cached_property
    def _captures(self) -> list[Place | None]:
        return [port.place if port else None for port in self.body.captures()]

    @cached_property
    def _conditional(self) -> set[int]:
        """The nodes that lie inside one of TensorFlow 1's loops or branches."""
        body = self.body
        depths = {row: 1 for row, op in enumerate(body.ops) if _NESTING.get(op, 0) > 0}
        waiting = list(depths)
        for row in waiting:  # It grows as it is read.
            is_last = body.ops[row] == "NextIteration"
            for user in () if is_last else body.users.get(body.names[row], ()):
                depth = depths[row] + _NESTING.get(body.ops[user], 0)
                if body.ops[row].endswith("Enter") and body.ops[user] == "Merge":
                    depth = depths[row]  # The head of a loop, whose Switch goes no deeper.
                elif body.ops[user].endswith("Switch") and self._turns_a_loop(user):
                    depth = depths[row]
                if depths.get(user, 0) < depth <= _DEEPEST_NESTING:
                    depths[user] = depth
                    waiting.append(user)
        return set(depths)

    def _turns_a_loop(self, switch: int) -> bool:
        rows = (self.body.rows.get(drawing.node_name(text)) for text in self.body.inputs[switch])
        return any(row is not None and self.body.ops[row] == "LoopCond" for row in rows)


@dataclass
class _Operands:
    visit: GraphVisit
    index: int

    def has(self, position: int) -> bool:
        return position < len(self.visit.body.inputs[self.index])

    def input(self, position: int) -> list[int]:
        return self._sizes(self.visit.body.inputs[self.index][position])

    def output(self) -> list[int]:
        return self._sizes(self.visit.body.names[self.index])

    def attribute(self, name: str) -> Node | None:
        return self.visit.body.attributes(self.index).get(name)

    def _sizes(self, text: str) -> list[int]:
        body = self.visit.body
        return sizes_of(self.visit.shapes.of(body, body.value_name(text)))
