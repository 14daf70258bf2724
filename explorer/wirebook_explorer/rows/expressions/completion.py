"""For a search box: telling words from an expression, and completing what is being typed."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from wirebook_explorer.rows.expressions.names import Names
from wirebook_explorer.rows.expressions.operations import ARITY, METHODS
from wirebook_explorer.rows.expressions.syntax import STRING, ExpressionError, parse
from wirebook_explorer.rows.shapes import MAP_VALUES, PSEUDO_COLUMNS, ROW, Shape, expression_for

_OPERATOR = re.compile(r"[<>=(\[]|&&|\|\|")
_NAME = r"[^\W\d]\w*"
_CHAIN = rf"{_NAME}(?:\.{_NAME}(?:\(\))?|\[(?:-?\d+|{STRING})\])*"
_LOOKED_BACK = 300
_MOST_OFFERED = 50


class Completion(NamedTuple):
    text: str
    """What replaces the characters from `start` to the cursor."""
    start: int
    label: str
    """Its type."""


def filter_for(typed: str, row: Shape) -> str:
    """What has been typed as a filter: itself if it is meant as an expression, or else quoted."""
    names = {member.name for member in row.members.values()} | {ROW, *PSEUDO_COLUMNS}
    words = re.findall(_NAME, re.sub(STRING, "", typed))
    has_name = any(word in names or row.key_for(word) in row.members for word in words)
    try:
        tree = parse(typed).tree
    except ExpressionError:
        is_called = any(f"{function}(" in typed for function in ARITY)
        is_expression = bool(_OPERATOR.search(typed)) and (has_name or is_called)
    else:
        if isinstance(tree, ast.Name | ast.Attribute):
            shape = _shape_of(typed, "", row)
            is_expression = shape is not None and shape.kind == "bool"
        elif isinstance(tree, ast.Constant):
            is_expression = isinstance(tree.value, str)
        else:
            is_logic = isinstance(tree, ast.BoolOp | ast.Compare | ast.UnaryOp)
            is_expression = bool(_OPERATOR.search(typed)) or (is_logic and has_name)
    return typed if is_expression else json.dumps(typed, ensure_ascii=False)


def completions(text: str, cursor: int, row: Shape) -> list[Completion]:
    """What could be meant by the name, or the enum's value, that ends at the cursor."""
    found = [
        each for each in _candidates(text, cursor, row) if text[each.start : cursor] != each.text
    ]
    return found[:_MOST_OFFERED]


def _candidates(text: str, cursor: int, row: Shape) -> Iterator[Completion]:
    before = text[:cursor]
    closed = re.sub(STRING, lambda string: "_" * len(string[0]), before)
    quote = re.search("[\"']", closed)
    stem = re.search(r"\w*$", before[-_LOOKED_BACK:])
    assert stem
    start = quote.start() if quote else cursor - len(stem[0])
    lead, typed = before[:start][-_LOOKED_BACK:], before[start:].lstrip("\"'").casefold()
    compared = re.search(rf"({_CHAIN})\s*(?:[=!]=|in\s*[(\[{{](?:\s*(?:{STRING})\s*,)*)\s*$", lead)
    shape = _shape_of(compared[1], text, row) if compared else None
    if shape and shape.enum:
        for name in _fitting(typed, list(shape.enum.names.values())[::-1]):
            yield Completion(f'"{name}"', start, shape.enum.name)
    elif quote and lead.endswith(f"{ROW}["):
        yield from _columns(typed, start - len(ROW) - 1, row)
    elif quote or typed[:1].isdigit():
        return
    elif owner := re.search(rf"({_CHAIN})\.$", lead):
        yield from _members(typed, start, _shape_of(owner[1], text, row))
    elif not lead.endswith("."):
        yield from _columns(typed, start, row)
        for name in ARITY:
            if name.startswith(typed):
                yield Completion(f"{name}(", start, "function")


def _columns(typed: str, start: int, row: Shape) -> Iterator[Completion]:
    members = {member.name: member for member in (*row.members.values(), *PSEUDO_COLUMNS.values())}
    for name in _fitting(typed, list(members)):
        yield Completion(expression_for([name]), start, members[name].label)


def _members(typed: str, start: int, shape: Shape | None) -> Iterator[Completion]:
    members = {member.name: member for member in shape.members.values()} if shape else {}
    for name in _fitting(typed, list(members)):
        yield Completion(expression_for(["_", name])[1:], start - 1, members[name].label)
    if shape and shape.kind in ("text", "bytes"):
        for name in _fitting(typed, [name for name in METHODS if hasattr("", name)]):
            yield Completion(f"{name}(", start, "method")


def _fitting(typed: str, names: list[str]) -> list[str]:
    """Those that start with it, and then, unless it is one letter, those that hold it."""
    holding = [name for name in names if typed in name.casefold()]
    if len(typed) == 1:
        return [name for name in holding if name.casefold().startswith(typed)]
    return sorted(holding, key=lambda name: not name.casefold().startswith(typed))


def _shape_of(chain: str, text: str, row: Shape) -> Shape | None:
    """`chain` may start with the variable of a loop anywhere in `text`."""
    for variable, whole in reversed(re.findall(rf"\bfor ({_NAME}) in ({_CHAIN})", text)):
        if re.match(rf"{variable}\b", chain.strip()):
            chain = f"{whole}[0]{chain.strip().removeprefix(variable)}"
    try:
        result = Names(
            parse(chain.replace(f".{MAP_VALUES}[0]", "[0]")), row, is_complete=False
        ).result
    except ExpressionError:
        return None
    return result.shape if result else None
