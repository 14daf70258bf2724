"""A message as ProtoJSON.

The official printer needs an undamaged message and every Any's type. This one prints what survives.
"""

from __future__ import annotations

import math
from binascii import b2a_base64
from collections.abc import Callable
from typing import Any, TypeAlias

from wirebook_explorer.core.limits import MAX_DEPTH
from wirebook_explorer.core.source import Source
from wirebook_explorer.schema.model import Field
from wirebook_explorer.wire import guess, well_known
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.node import ANY, Node
from wirebook_explorer.wire.scan import NUMBER, Span, each_span, payload
from wirebook_explorer.wire.values import shortest_float32, string_value, untyped_field_of

Warn: TypeAlias = Callable[[Node, str, str], None]
"""Told the message, a problem code and a sentence when JSON cannot hold something."""

_PACKAGE = "google.protobuf."
_ONE_FIELD = {
    **{
        f"{_PACKAGE}{name}Value": "value"
        for name in ("Double", "Float", "Int64", "UInt64", "Int32", "UInt32", "Bool", "String")
    },
    f"{_PACKAGE}BytesValue": "value",
    f"{_PACKAGE}Struct": "fields",
    f"{_PACKAGE}ListValue": "values",
}
"""Well-known types that print as their only field."""
SPECIAL_TYPES = {ANY, *_ONE_FIELD} | {
    _PACKAGE + name for name in ("Timestamp", "Duration", "FieldMask", "Value")
}


def to_json(node: Node, warn: Warn = lambda *_: None) -> Any:
    return JsonPrinter(warn).message(node)


class JsonPrinter:
    """Turns messages into the dicts, lists and scalars of their ProtoJSON."""

    def __init__(self, warn: Warn = lambda *_: None) -> None:
        self.warn = warn

    def message(self, node: Node) -> Any:
        if not all(untyped_field_of(node.type, span) for span in node.unknown()):
            self.warn(node, "left-out", f"JSON leaves out the unknown fields of {node.type.name}.")
        if cut := node.cut_value():
            field, start = cut
            value = string_value(start) if field.kind == "string" else json_scalar(start)
            return {**self.fields(node), "@truncated": {json_key(field): value}}
        return self._well_known(node) if node.type.full_name in SPECIAL_TYPES else self.fields(node)

    def fields(self, node: Node) -> dict[str, Any]:
        return {json_key(field): self.field(node, field) for field in named_fields(node)}

    def field(self, node: Node, field: Field) -> Any:
        if field.element.untyped:
            guessed = guessed_value(node, field)
            return {_key(key): guessed[key] for key in guessed} if field.is_map else guessed
        value = node[field.key]
        if field.is_map:
            return {_key(key): self.element(field.element, item) for key, item in value.items()}
        if field.repeated:
            return [self.element(field, item) for item in value]
        return self.element(field, value)

    def element(self, field: Field, value: Any) -> Any:
        """A singular field's value, or one of a repeated field's."""
        if isinstance(value, Node):
            return self.message(value)
        if field.enum:
            is_null = field.enum.full_name == f"{_PACKAGE}NullValue"
            return None if is_null else field.enum.names.get(value, value)
        if field.kind == "float":
            value = shortest_float32(value)
        return str(value) if field.kind.endswith("64") else json_scalar(value)

    def _well_known(self, node: Node) -> Any:
        name = node.type.full_name
        if name == ANY:
            return self._any(node)
        if name in _ONE_FIELD:
            return self.field(node, node.type.by_key[_ONE_FIELD[name]])
        if name == f"{_PACKAGE}Value":
            if math.isfinite(node["number_value"]):
                kind = node.which("kind")
                return kind and self.field(node, node.type.by_key[kind])
        elif (text := well_known.as_string(node)) is not None:
            return text
        why = f"A {node.type.name} is out of range for ProtoJSON, so its fields are shown."
        self.warn(node, "out-of-range", why)
        return self.fields(node)

    def _any(self, node: Node) -> dict[str, Any]:
        url, inner = node["type_url"], node.unpacked()
        if inner is None:
            if not url and not node["value"]:
                return {}
            held = url or "no type"
            why = f"An Any holds {held}, which these schemas lack, so its value is base64."
            self.warn(node, "unknown-any", why)
            return {"@type": url, "value": json_scalar(node["value"])}
        body = self.message(inner)
        return {
            "@type": url,
            **({"value": body} if inner.type.full_name in SPECIAL_TYPES else body),
        }


def json_key(field: Field) -> str:
    return field.key if field.extendee else field.json_name


def set_fields(node: Node) -> list[Field]:
    """The fields that printers show: without presence, a zero is the same as absence."""
    return [field for field in node.present() if _is_set(node, field)]


def named_fields(node: Node) -> list[Field]:
    """The set fields, and those in the bytes whose types are in a missing import."""
    untyped = {field for span in node.unknown() if (field := untyped_field_of(node.type, span))}
    fields = set_fields(node)
    return sorted([*fields, *untyped], key=lambda field: field.number) if untyped else fields


def guessed_value(node: Node, field: Field) -> Any:
    """A field whose type is in a missing import, read without a schema. None if it is absent."""
    if field.is_map:
        entries = node.entries(field.key)
        return {key: guessed_value(entry, field.element) for key, entry in entries.items()}
    spans = (span for span in node.unknown() if untyped_field_of(node.type, span) is field)
    values = [_guessed(node.source, span, Choices(), node.depth) for span in spans]
    return values if field.repeated or len(values) > 1 else next(iter(values), None)


def _is_set(node: Node, field: Field) -> bool:
    if field.is_map:
        return bool(node.entries(field.key))
    if field.message or field.has_presence:
        return True
    if field.kind in ("string", "bytes"):
        return field.repeated or node.blob(field.key).size > 0
    if field.repeated:
        return any(node.values_in(field, span) for span in node.spans(field.key))
    value = node[field.key]
    return bool(value) or math.copysign(1, value) < 0


def json_scalar(value: Any) -> Any:
    """Bytes and non-finite numbers, which JSON lacks, as ProtoJSON spells them."""
    if isinstance(value, bytes):
        return b2a_base64(value, newline=False).decode()
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return value


def _key(key: object) -> str:
    return str(key).lower() if isinstance(key, bool) else str(key)


def guessed_json(
    source: Source, start: int, end: int, choices: Choices | None = None, depth: int = 0
) -> dict[str, Any]:
    """A message without a schema: by field number, a list where a number repeats."""
    choices = choices or Choices()
    by_number: dict[str, list[Any]] = {}
    for span in each_span(source, start, end):
        by_number.setdefault(str(span[NUMBER]), []).append(_guessed(source, span, choices, depth))
    return {key: values if len(values) > 1 else values[0] for key, values in by_number.items()}


def _guessed(source: Source, span: Span, choices: Choices, depth: int) -> Any:
    interpretation, (start, end) = choices.whole_interpretation(source, span), payload(span)
    if interpretation == "message" and depth < MAX_DEPTH:
        return guessed_json(source, start, end, choices.inside(span, None), depth + 1)
    if interpretation in ("message", "bytes", "string"):
        data = source.read(start, end - start)
        return string_value(data) if interpretation == "string" else json_scalar(data)
    numbers = [
        str(number) if isinstance(number, int) and abs(number) >= 2**53 else json_scalar(number)
        for number in guess.numbers_as(source, span, interpretation)
    ]
    return numbers if interpretation in guess.PACKED else numbers[0]
