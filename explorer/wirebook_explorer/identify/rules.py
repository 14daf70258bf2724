"""Applying one of a format's rules or signs to one message."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, TypeAlias

from wirebook_explorer.core.limits import PROBE_STRING_BYTES
from wirebook_explorer.schema.formats import Rule
from wirebook_explorer.schema.model import Field
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import NUMBER, Span
from wirebook_explorer.wire.values import field_of, shortest_float32, string_value

Check: TypeAlias = Callable[[str, Node], bool]
"""Runs the lens's check of that name."""


def holds(rule: Rule, node: Node, check: Check, *, whole: bool) -> bool:
    """Unless the message was read `whole`, what is absent from it counts for nothing."""
    names = rule.names
    first = names[0]
    match rule.kind:
        case "required":
            return not whole or any(map(node.has, names))
        case "pattern":
            texts = [string_value(blob.read(0, PROBE_STRING_BYTES)) for blob in node.blobs(first)]
            if whole and not texts and not node.type.by_key[first].repeated:
                texts = [""]
            return all(re.fullmatch(rule.pattern, text) for text in texts)
        case "range":
            low, high = rule.minimum, rule.maximum
            numbers = _numbers(node, first)
            return all((low is None or n >= low) and (high is None or n <= high) for n in numbers)
        case "listed":
            field = node.type.by_key[first]
            enum = field.enum or field.held_enum
            return enum is not None and all(n in enum.names for n in _numbers(node, first))
        case "first":
            field = node.type.by_key[first]
            values = (v for span in node.spans(first) for v in node.values_in(field, span))
            value = next(values, None)
            return not whole if value is None else _as_declared(field, value) == rule.first
        case "selects":
            chosen = rule.choices.get(node.enum_name(first), "").rpartition(".")[2]
            return not any(node.has(name) for name in names[1:] if name != chosen)
        case "same_count":
            return not whole or len(node[first]) == sum(len(node[name]) for name in names[1:])
    return not whole or check(rule.check, node)


def is_shown(sign: Rule, node: Node, spans: list[Span], check: Check) -> bool:
    """Whether the message has one of the sign's fields, even if cut short, and the sign holds."""
    numbers = {node.type.by_key[name].number for name in sign.names}
    if not any(span[NUMBER] in numbers and field_of(node.type, span) for span in spans):
        return False
    return sign.kind == "required" or holds(sign, node, check, whole=True)


def _as_declared(field: Field, value: Any) -> object:
    """A value as `formats.toml` would write it."""
    if enum := field.enum or field.held_enum:
        return enum.names.get(value)
    if isinstance(value, bytes):
        return string_value(value)
    return shortest_float32(value) if field.kind == "float" else value


def _numbers(node: Node, name: str) -> list[float]:
    field = node.type.by_key[name]
    return [number for span in node.spans(name) for number in node.values_in(field, span)]
