"""From text to a syntax tree that holds only what the language allows."""

from __future__ import annotations

import ast
import re
import warnings
from dataclasses import dataclass

from wirebook_explorer.core.limits import (
    MAX_EXPRESSION_BRACKETS,
    MAX_EXPRESSION_DEPTH,
    MAX_EXPRESSION_LENGTH,
    MAX_EXPRESSION_OPERATORS,
    MAX_INTEGER_BITS,
)
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.wording import listed, nearest
from wirebook_explorer.rows.expressions.operations import ARITY, METHODS

STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_TOKEN = re.compile(rf"{STRING}|\b(?:not|if|for|lambda|await)\b|&&|\|\||[=!<>]=|[^\w\s,]")
_MISSPELT = {
    "=": "Compare with ==.",
    "&&": "Write and, not &&.",
    "||": "Write or, not ||.",
    "!": "Write not, or != for unequal.",
    "#": 'Text needs quotes, and a field without a schema is field_1 or row["1"].',
}
_ALLOWED = (
    *(ast.Name, ast.Attribute, ast.Subscript, ast.Slice, ast.Constant, ast.Call),
    *(ast.List, ast.Tuple, ast.Set, ast.ListComp, ast.SetComp, ast.GeneratorExp),
    *(ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare),
)


class ExpressionError(InputError):
    """A mistake in an expression, or a limit that it has met."""

    def __init__(self, text: str, start: int, end: int, reason: str) -> None:
        super().__init__(f"Column {start + 1}: {reason}")
        self.text, self.start, self.end, self.reason = text, start, max(end, start + 1), reason

    def __reduce__(self) -> tuple[object, ...]:
        return ExpressionError, (self.text, self.start, self.end, self.reason)


@dataclass(frozen=True)
class Expression:
    text: str
    tree: ast.expr

    def span(self, node: ast.expr) -> tuple[int, int]:
        """A node's range in characters. The tree counts bytes, and skips leading space."""
        indent = len(self.text) - len(self.text.lstrip())
        data = self.text[indent:].encode()
        start, end = (len(data[:at].decode()) for at in (node.col_offset, node.end_col_offset))
        return indent + start, indent + end

    def source(self, node: ast.expr) -> str:
        return self.text[slice(*self.span(node))]

    def mistake(self, node: ast.expr, reason: str) -> ExpressionError:
        """At the node, or for an attribute at its last name."""
        start, end = self.span(node)
        if isinstance(node, ast.Attribute):
            start = end - len(node.attr)
        return ExpressionError(self.text, start, end, reason)


def parse(text: str) -> Expression:
    """Raises ExpressionError."""
    _check_tokens(text)
    line = re.sub(r"[\n\r]", " ", text).lstrip()
    try:
        with warnings.catch_warnings(action="ignore"):  # Such as for "\d" in a pattern.
            expression = Expression(text, ast.parse(line, mode="eval").body)
    except SyntaxError as error:
        at = len(text) - len(line) + error.offset - 1 if error.offset else len(text)
        reason = error.msg.partition(" (detected")[0] if line else "the expression is empty"
        reason = "it ends too soon" if line and at >= len(text) else reason
        at = min(at, len(text))
        raise ExpressionError(
            text, at, at, f"{reason[0].upper()}{reason[1:].rstrip('.?')}."
        ) from None
    _check_tree(expression, expression.tree, 1)
    return expression


def _check_tokens(text: str) -> None:
    """Python's own parser recurses, so it is given nothing that nests deeply."""
    if len(text) > MAX_EXPRESSION_LENGTH:
        reason = f"An expression can have at most {MAX_EXPRESSION_LENGTH:,} characters."
        raise ExpressionError(text, MAX_EXPRESSION_LENGTH, len(text), reason)
    if odd := re.search("[\0\ud800-\udfff]", text):
        raise ExpressionError(text, *odd.span(), "This is not a character of text.")
    if quotes := re.search("'''|\"\"\"|\\b[rR]?[fFtT][rR]?['\"]", re.sub(STRING, _blanked, text)):
        raise ExpressionError(text, *quotes.span(), "Only plain quotes are allowed.")
    depth = operators = 0
    for token in _TOKEN.finditer(text):
        if token[0] in _MISSPELT:
            raise ExpressionError(text, *token.span(), _MISSPELT[token[0]])
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        operators += token[0][0] not in "\"')]}"
        if depth > MAX_EXPRESSION_BRACKETS:
            reason = f"Brackets can nest at most {MAX_EXPRESSION_BRACKETS} deep."
            raise ExpressionError(text, *token.span(), reason)
        if operators > MAX_EXPRESSION_OPERATORS:
            reason = f"An expression can have at most {MAX_EXPRESSION_OPERATORS} operators."
            raise ExpressionError(text, *token.span(), reason)


def _blanked(string: re.Match[str]) -> str:
    return string[0][0] + " " * (len(string[0]) - 2) + string[0][-1]


def _check_tree(expression: Expression, node: ast.expr, depth: int) -> None:
    depth += len(getattr(node, "generators", ()))
    if depth > MAX_EXPRESSION_DEPTH:
        raise expression.mistake(node, f"It nests more than {MAX_EXPRESSION_DEPTH} deep.")
    if reason := _objection(node):
        raise expression.mistake(node, reason)
    for child in ast.iter_child_nodes(node):
        for inner in (
            ast.iter_child_nodes(child) if isinstance(child, ast.comprehension) else [child]
        ):
            if isinstance(inner, ast.expr):
                _check_tree(expression, inner, depth + 1)
    if isinstance(node, ast.Call):
        _check_call(expression, node)


def _objection(node: ast.expr) -> str | None:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) if name.startswith("__"):
            return "A name cannot start with two underscores."
        case ast.Constant(value=int(number)) if number.bit_length() > MAX_INTEGER_BITS:
            return f"A whole number can have at most {MAX_INTEGER_BITS:,} bits."
        case ast.Constant(value=str(text)) if re.search("[\ud800-\udfff]", text):
            return "This is not valid text."
        case ast.Constant(value=value) if not isinstance(value, int | float | str | bytes | None):
            return "This kind of value is not allowed."
        case ast.BinOp(op=ast.MatMult()):
            return "@ is not allowed."
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            for loop in node.generators:
                targets = loop.target.elts if isinstance(loop.target, ast.Tuple) else [loop.target]
                if loop.is_async or not all(isinstance(each, ast.Name) for each in targets):
                    return "After `for` there can only be names."
    if isinstance(node, _ALLOWED):
        return None
    return "This is not allowed. Use names, literals, operators, comprehensions and functions."


def _check_call(expression: Expression, call: ast.Call) -> None:
    function = call.func
    if not isinstance(function, ast.Name | ast.Attribute):
        raise expression.mistake(function, "Only a function or a method can be called.")
    if call.keywords:
        raise expression.mistake(call.keywords[0].value, "Arguments go by position.")
    what, name, known = (
        ("function", function.id, ARITY)
        if isinstance(function, ast.Name)
        else ("method", function.attr, METHODS)
    )
    if name not in known:
        near = nearest(name, known)
        hint = f"Did you mean {near}?" if near else f"There are {listed(known)}."
        raise expression.mistake(function, f"There is no {what} {name}. {hint}")
    least, most = known[name]
    if not least <= len(call.args) <= most:
        wanted = f"{least}" if least == most else f"{least} to {most}"
        raise expression.mistake(function, f"{name} takes {wanted} argument{'s' * (most != 1)}.")
