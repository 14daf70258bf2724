"""Working out an expression for each row of a block.

The syntax tree becomes nested functions of a row's index. They reach only the block's values, and
what `operations` offers.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import repeat
from time import monotonic
from typing import Any, Protocol, TypeAlias

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.wording import counted, listed, shortened
from wirebook_explorer.rows.expressions.names import Names
from wirebook_explorer.rows.expressions.operations import (
    FAILURES,
    ORDERINGS,
    LimitError,
    Operations,
    has_member,
)
from wirebook_explorer.rows.expressions.records import Record, plain, plain_pair
from wirebook_explorer.rows.expressions.syntax import Expression
from wirebook_explorer.rows.shapes import Shape

Getter: TypeAlias = Callable[[int], Any]

_STEP_SECONDS = 0.005
_FIRST_STEP_ROWS = 8
_UNARY: dict[type[ast.unaryop], Callable[[Any], Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}
_NOUNS = {list: "a list", dict: "a map", str: "text", bytes: "bytes", Record: "a message"}


class Rows(Protocol):
    def __len__(self) -> int: ...
    def values(self, key: str) -> list[Any]: ...
    def has(self, key: str) -> list[bool]: ...
    def whole(self) -> list[Any]: ...
    def origin(self, key: str) -> list[Any]: ...
    def literal(self, value: Any) -> Any: ...


class Mishaps:
    """Operations that had no result although nothing was absent, as with text minus a number."""

    def __init__(self) -> None:
        self._found: dict[str, tuple[int, str]] = {}

    def add(self, source: str, why: str, times: int = 1) -> None:
        earlier, first_why = self._found.get(source, (0, why))
        self._found[source] = (earlier + times, first_why)

    def absorb(self, other: Mishaps) -> None:
        for source, (times, why) in other._found.items():
            self.add(source, why, times)

    def warnings(self) -> Iterator[Problem]:
        for source, (times, why) in self._found.items():
            text = f"{shortened(source)} has no value {counted(times, 'time')}: {why}."
            yield Problem("warning", "no-value", text)


class Evaluator:
    def __init__(self, expression: Expression, row: Shape, mishaps: Mishaps) -> None:
        """Raises ExpressionError for what is certainly a mistake."""
        self.expression, self._mishaps = expression, mishaps
        self.names = Names(expression, row, is_complete=False)
        self._operations = Operations()
        self._rows_per_step = _FIRST_STEP_ROWS
        self._rows: Rows
        self._variables: dict[str, list[Any]] = {}
        self._spends = False

    def values(self, rows: Rows, progress: Progress) -> Job[list[Any]]:
        """Raises ExpressionError if a row takes it past a limit."""
        self._rows = rows
        get = self._getter(self.expression.tree)
        del self._rows
        if self._spends:
            get = partial(self._afresh, get)
        values: list[Any] = []
        while len(values) < len(rows):
            began, first = monotonic(), len(values)
            values += map(get, range(first, min(first + self._rows_per_step, len(rows))))
            is_quick = monotonic() - began < _STEP_SECONDS
            self._rows_per_step = max(1, int(self._rows_per_step * (2 if is_quick else 0.5)))
            self._rows_per_step = min(self._rows_per_step, 2**14)
            yield progress
        return values

    def _afresh(self, get: Getter, row: int) -> Any:
        self._operations.steps = 0
        return get(row)

    def _getter(self, node: ast.expr) -> Getter:
        if node in self.names.columns:
            return self._rows.values(self.names.columns[node]).__getitem__
        if node in self.names.origins:
            return self._rows.origin(self.names.origins[node]).__getitem__
        match node:
            case ast.Constant(value):
                literal = self._rows.literal(value)
                return lambda _: literal
            case ast.Name(name) if name in self._variables:
                cell = self._variables[name]
                return lambda _: cell[0]
            case ast.Name():
                return self._rows.whole().__getitem__
            case ast.Attribute() | ast.Subscript():
                return self._part(node)
            case ast.List(elements) | ast.Tuple(elements) | ast.Set(elements):
                return self._list(node, elements)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return self._comprehension(node, node.elt, node.generators)
            case ast.BoolOp(kind, operands):
                return _either(isinstance(kind, ast.Or), list(map(self._getter, operands)))
            case ast.UnaryOp(kind, operand):
                return self._unary(node, kind, self._getter(operand))
            case ast.BinOp(left, kind, right):
                arithmetic = partial(self._operations.arithmetic, type(kind))
                return self._applied(node, arithmetic, self._getter(left), self._getter(right))
            case ast.Compare():
                return self._comparison(node)
        assert isinstance(node, ast.Call), node
        return self._call(node)

    def _applied(self, node: ast.expr, operation: Callable[..., Any], *operands: Getter) -> Getter:
        """The operation's result, or None where it has none."""
        self._spends = True

        def get(row: int) -> Any:
            values = [operand(row) for operand in operands]
            try:
                return operation(*values)
            except LimitError as error:
                raise self.expression.mistake(node, str(error)) from None
            except FAILURES as error:
                return self._failed(node, values, error)

        return get

    def _failed(self, node: ast.expr, values: Sequence[Any], error: Exception) -> None:
        if all(plain(value) is not None for value in values):
            nouns = listed(_NOUNS.get(type(value), "a number") for value in values)
            why = f"it does not apply to {nouns}"
            if isinstance(error, ArithmeticError):
                why = "it divides by zero" if isinstance(error, ZeroDivisionError) else "too large"
            self._mishaps.add(self.expression.source(node), why)

    def _unary(self, node: ast.expr, kind: ast.unaryop, operand: Getter) -> Getter:
        if isinstance(kind, ast.Not):
            return lambda row: not operand(row)
        operation = _UNARY[type(kind)]
        return self._applied(node, lambda value: operation(plain(value)), operand)

    def _part(self, node: ast.Attribute | ast.Subscript) -> Getter:
        owner, operations = self._getter(node.value), self._operations
        if isinstance(node, ast.Attribute) or node in self.names.keys:
            key, held = self.names.keys[node], [None]
            general = self._applied(node, partial(operations.member, key=key), lambda _: held[0])

            def get(row: int) -> Any:
                value = held[0] = owner(row)
                if type(value) is Record and key in value.owner.type.by_key:
                    return value.owner.values(key)[value.index]
                return general(row)

            return get
        if not isinstance(index := node.slice, ast.Slice):
            return self._applied(node, operations.index, owner, self._getter(index))
        bounds = [
            self._getter(each or ast.Constant(None))
            for each in (index.lower, index.upper, index.step)
        ]
        return self._applied(
            node, operations.index, owner, lambda row: slice(*(b(row) for b in bounds))
        )

    def _list(self, node: ast.expr, elements: list[ast.expr]) -> Getter:
        getters = list(map(self._getter, elements))
        if all(isinstance(element, ast.Constant) for element in elements):
            literals = [get(0) for get in getters]
            return lambda _: literals
        return self._applied(node, lambda *items: self._operations.weighed(list(items)), *getters)

    def _comprehension(
        self, node: ast.expr, element: ast.expr, clauses: list[ast.comprehension]
    ) -> Getter:
        outer, operations = dict(self._variables), self._operations
        loops = []
        for clause in clauses:
            whole = self._getter(clause.iter)
            names = [each.id for each in ast.walk(clause.target) if isinstance(each, ast.Name)]
            cells: list[list[Any]] = [[None] for _ in names]
            self._variables.update(zip(names, cells, strict=True))
            conditions = _either(False, list(map(self._getter, clause.ifs))) if clause.ifs else None
            loops.append((whole, cells, isinstance(clause.target, ast.Tuple), conditions))
        each, self._variables = self._getter(element), outer
        steps = 1 + sum(isinstance(inner, ast.expr) for inner in ast.walk(node)) // 4

        def run(row: int, level: int, found: list[Any]) -> list[Any]:
            whole, cells, unpacks, conditions = loops[level]
            items = operations.items(whole(row))
            operations.spend(steps * len(items))
            for item in items:
                for cell, value in zip(cells, item if unpacks else [item], strict=True):
                    cell[0] = value
                if conditions and not conditions(row):
                    continue
                if level + 1 < len(loops):
                    run(row, level + 1, found)
                else:
                    found.append(operations.weighed(each(row)))
            return found

        def gather(row: int) -> list[Any]:
            found = run(row, 0, [])
            return list(dict.fromkeys(found)) if isinstance(node, ast.SetComp) else found

        return self._applied(node, gather, int)

    def _comparison(self, node: ast.Compare) -> Getter:
        first, *others = map(self._getter, (node.left, *node.comparators))
        tests = [self._test(node, kind) for kind in node.ops]
        right, ordering = node.comparators[0], ORDERINGS.get(type(node.ops[0]))
        if len(tests) == 1 and ordering and isinstance(right, ast.Constant):
            literal, test = others[0](0), tests[0]
            kinds = (int, float) if isinstance(literal, int | float) else (type(literal),)
            if literal is not None and node.left in self.names.columns:
                column = self._rows.values(self.names.columns[node.left])
                if set(map(type, column)).issubset(kinds):
                    return list(map(ordering, column, repeat(literal))).__getitem__
            if literal is not None:
                return lambda row: (
                    ordering(value, literal)
                    if type(value := first(row)) in kinds
                    else test(value, literal)
                )

        def get(row: int) -> bool:
            one = first(row)
            for test, following in zip(tests, others, strict=True):
                if not test(one, one := following(row)):
                    return False
            return True

        return get

    def _test(self, node: ast.expr, kind: ast.cmpop) -> Callable[[Any, Any], bool]:
        """A comparison that has no result is false, and so its opposite is true."""
        self._spends |= isinstance(kind, ast.In | ast.NotIn) or bool(self._variables)
        is_opposite = isinstance(kind, ast.NotIn | ast.NotEq | ast.IsNot)
        ordering = operator.eq if is_opposite else ORDERINGS.get(type(kind), operator.eq)
        is_membership, operations = isinstance(kind, ast.In | ast.NotIn), self._operations

        def test(one: Any, other: Any) -> bool:
            try:
                if is_membership:
                    return operations.contains(one, other) != is_opposite
                if isinstance(one, list) != isinstance(other, list) and None not in (one, other):
                    raise TypeError
                if self._spends:
                    operations.weighed(one)
                return bool(ordering(*plain_pair(one, other))) != is_opposite
            except LimitError as error:
                raise self.expression.mistake(node, str(error)) from None
            except FAILURES as error:
                self._failed(node, [one, other], error)
                return is_opposite

        return test

    def _call(self, node: ast.Call) -> Getter:
        if isinstance(node.func, ast.Attribute):
            method = partial(self._operations.method, node.func.attr)
            return self._applied(node, method, *map(self._getter, (node.func.value, *node.args)))
        assert isinstance(node.func, ast.Name)
        if node.func.id != "has":
            function = partial(self._operations.function, node.func.id)
            return self._applied(node, function, *map(self._getter, node.args))
        [asked] = node.args
        if asked in self.names.columns:
            return self._rows.has(self.names.columns[asked]).__getitem__
        if isinstance(asked, ast.Attribute | ast.Subscript) and asked in self.names.keys:
            owner, key = self._getter(asked.value), self.names.keys[asked]
            return self._applied(
                node, lambda value: has_member(self._operations.weighed(value), key), owner
            )
        value = self._getter(asked)
        return lambda row: plain(value(row)) is not None


def _either(stop_if: bool, operands: list[Getter]) -> Getter:
    """`or` if `stop_if` is true, and otherwise `and`."""

    def get(row: int) -> Any:
        for operand in operands:
            if bool(value := operand(row)) is stop_if:
                break
        return value

    return get
