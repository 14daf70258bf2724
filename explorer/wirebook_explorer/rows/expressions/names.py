"""Checking an expression against the shape of its rows, before any row is read."""

from __future__ import annotations

import ast
from itertools import pairwise
from typing import Any, NamedTuple

from wirebook_explorer.core.wording import listed_briefly, nearest, shortened
from wirebook_explorer.rows.expressions.syntax import Expression, parse
from wirebook_explorer.rows.shapes import (
    MAP_VALUES,
    PSEUDO_COLUMNS,
    ROW,
    Shape,
    column_named,
    expression_for,
)

_CONSTANTS = {"true": "True", "false": "False", "null": "None", "none": "None"}
_LITERALS: dict[str, tuple[tuple[type, ...], str]] = {
    "number": ((int, float), "a number"),
    "bool": ((int,), "True or False"),
    "text": ((str,), "text, in quotes"),
    "bytes": ((bytes,), 'bytes, as in b"abc"'),
}
_NAMES_LISTED = 8


class Typed(NamedTuple):
    """What is known of a value: its shape, and whether it is a list of those."""

    shape: Shape
    is_list: bool = False


def parse_column(text: str, row: Shape) -> Expression:
    """An expression, or a column's name as it is, such as `image/label`."""
    column = column_named(row, text)
    return parse(column.expression if column else text)


class Names:
    """Making one raises ExpressionError at the first mistake.

    Until `is_complete`, a name that no schema rules out may yet turn up in some row.
    """

    def __init__(self, expression: Expression, row: Shape, *, is_complete: bool) -> None:
        self._expression, self._row, self._is_complete = expression, row, is_complete
        self.keys: dict[ast.expr, str] = {}
        """The key that each name, attribute or quoted index stands for."""
        self.columns: dict[ast.expr, str] = {}
        """Those of them that are the row's own."""
        self.origins: dict[ast.expr, str] = {}
        """Those that are one of `PSEUDO_COLUMNS`."""
        self.uses_whole_row = False
        self.variables: dict[str, Typed | None] = {}
        self._is_asking = False
        self.result = self._type(expression.tree)

    def _type(self, node: ast.expr) -> Typed | None:
        match node:
            case ast.Name(id=name) if name in self.variables:
                return self.variables[name]
            case ast.Name(id=name) if name == ROW:
                self.uses_whole_row = True
                return Typed(self._row)
            case ast.Name(id=name):
                return self._column(node, name)
            case ast.Attribute(owner, name) | ast.Subscript(owner, ast.Constant(str(name))):
                if isinstance(owner, ast.Name) and owner.id == ROW and ROW not in self.variables:
                    return self._column(node, name)
                return self._member(node, self._type(owner), name)
            case ast.Subscript(owner, index):
                self._type(index)
                whole = self._type(owner)
                return whole if isinstance(index, ast.Slice) else _element(whole)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return self._comprehension(node.elt, node.generators)
            case ast.Call():
                return self._call(node)
            case ast.Compare(left, operators, others):
                operands = [(each, self._type(each)) for each in (left, *others)]
                for operator, (one, other) in zip(operators, pairwise(operands), strict=True):
                    self._check_comparison(operator, *one, *other)
                return None
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self._type(child)
        return None

    def _column(self, node: ast.expr, name: str) -> Typed | None:
        if name in PSEUDO_COLUMNS and name not in self._row.members:
            self.origins[node] = name
            return Typed(PSEUDO_COLUMNS[name])
        self.columns[node] = self._row.key_for(name)
        return self._member(node, Typed(self._row), name)

    def _member(self, node: ast.expr, owner: Typed | None, name: str) -> Typed | None:
        self.keys[node] = name
        if owner is None or (owner.shape.kind == "any" and owner.shape.is_declared):
            return None
        shape = owner.shape
        if shape.kind == "map":
            return Typed(shape.members[MAP_VALUES], owner.is_list)
        key = self.keys[node] = shape.key_for(name)
        if member := shape.members.get(key):
            return Typed(member, owner.is_list or member.is_list)
        if shape.is_declared or (self._is_complete and not self._is_asking):
            raise self._expression.mistake(node, _no_such(name, shape, shape is self._row))
        return None

    def _comprehension(self, element: ast.expr, loops: list[ast.comprehension]) -> Typed | None:
        outer = dict(self.variables)
        for loop in loops:
            whole = self._type(loop.iter)
            for name in ast.walk(loop.target):
                if isinstance(name, ast.Name):
                    is_known = name is loop.target and whole and whole.shape.kind != "map"
                    self.variables[name.id] = _element(whole) if is_known else None
            for condition in loop.ifs:
                self._type(condition)
        each, self.variables = self._type(element), outer
        return Typed(each.shape, True) if each and not each.is_list else None

    def _call(self, call: ast.Call) -> Typed | None:
        name = call.func.id if isinstance(call.func, ast.Name) else ""
        was_asking, self._is_asking = self._is_asking, self._is_asking or name == "has"
        for argument in call.args:
            self._type(argument)
        match call:
            case ast.Call(ast.Name("has"), [ast.Constant(str(text)) as literal]):
                self._column(literal, text)
            case ast.Call(ast.Name("matches"), [_, ast.Constant(str(text)) as literal]):
                self._check_pattern(literal, text)
        self._is_asking = was_asking
        if isinstance(call.func, ast.Attribute):
            owner = self._type(call.func.value)
            if owner and owner.shape.kind == "map" and call.func.attr == "values":
                return Typed(owner.shape.members[MAP_VALUES], True)
        return None

    def _check_pattern(self, node: ast.expr, text: str) -> None:
        from wirebook_explorer.rows.expressions.patterns import PatternError, compiled

        try:
            compiled(text)
        except PatternError as error:
            raise self._expression.mistake(node, str(error)) from None

    def _check_comparison(
        self,
        operator: ast.cmpop,
        left: ast.expr,
        one: Typed | None,
        right: ast.expr,
        other: Typed | None,
    ) -> None:
        """A literal that a field could never equal is a mistake, and not an empty answer."""
        if not isinstance(operator, ast.In | ast.NotIn):
            self._check_literal(left, one, right)
            self._check_literal(right, other, left)
        elif isinstance(right, ast.List | ast.Tuple | ast.Set):
            for literal in right.elts:
                self._check_literal(left, one, literal)
        elif other and other.is_list:
            self._check_literal(right, Typed(other.shape), left)

    def _check_literal(self, node: ast.expr, typed: Typed | None, literal: ast.expr) -> None:
        if not typed or not isinstance(literal, ast.Constant) or literal.value is None:
            return
        shape, name = typed.shape, shortened(self._expression.source(node), 40)
        if not shape.is_declared and not self._is_complete:
            return
        if typed.is_list and shape.is_declared:
            reason = f"{name} is a list. Use `in`, an index, len or any."
            raise self._expression.mistake(node, reason)
        types, wanted = _LITERALS.get(shape.kind, ((object,), ""))
        if shape.kind == "text" and not shape.is_declared:
            types = (str, bytes)
        is_firm = shape.is_declared or not shape.label.endswith("?")
        if is_firm and not isinstance(literal.value, types):
            raise self._expression.mistake(
                literal, f"{name} is {shape.label}, so it needs {wanted}."
            )
        if shape.enum and (objection := _enum_objection(shape, literal.value)):
            raise self._expression.mistake(literal, objection)


def _element(whole: Typed | None) -> Typed | None:
    if whole and whole.is_list:
        return Typed(whole.shape)
    if whole and whole.shape.kind == "map":
        return Typed(whole.shape.members[MAP_VALUES])
    return whole if whole and whole.shape.kind == "message" else None


def _enum_objection(shape: Shape, value: Any) -> str | None:
    enum = shape.enum
    assert enum
    if isinstance(value, int):
        name = enum.names.get(value)
        return name and f'An enum is its name: write "{name}".'
    if value in enum.numbers:
        first = enum.names[enum.numbers[value]]
        return None if first == value else f'That is an alias: write "{first}".'
    near = nearest(str(value).upper(), enum.numbers)
    hint = f'Did you mean "{near}"?' if near else f"It has {listed_briefly(enum.numbers, 8)}."
    return f"{enum.name} has no value {value}. {hint}"


def _no_such(name: str, shape: Shape, is_row: bool) -> str:
    names = [member.name for member in shape.members.values()]
    if shape.is_declared:
        what = f"{shape.label.removeprefix('repeated ')} has no field {name}."
    else:
        what = f"No row has {name}." if is_row else f"{shape.name} has no {name}."
    if is_row and name.lower() in _CONSTANTS:
        return f"{what} Did you mean {_CONSTANTS[name.lower()]}?"
    starting = (each for each in names if each.startswith(f"{name}/"))
    if near := nearest(name, names) or next(starting, None):
        return f"{what} Did you mean {expression_for([near]) if is_row else near}?"
    known = f" There are {listed_briefly(names, _NAMES_LISTED)}." if len(names) > 1 else ""
    return what + known + (" Text needs quotes." if is_row else "")
