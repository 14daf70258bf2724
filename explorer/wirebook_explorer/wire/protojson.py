"""A message as ProtoJSON.

The official printer needs an undamaged message and every Any's type. This one prints what survives.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from wirebook_explorer.core.json_text import LazyList, json_scalar
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.wire import well_known
from wirebook_explorer.wire.decoding.conversion import Conversion, Convert, UnusualError
from wirebook_explorer.wire.decoding.decoder import Decoder
from wirebook_explorer.wire.node import ANY, Node
from wirebook_explorer.wire.values import (
    default_value,
    shortest_float32,
    string_value,
    untyped_field_of,
)

Warn: TypeAlias = Callable[[Node, str, str], None]
"""Told the message, a problem code and a sentence when JSON cannot hold something."""

_PACKAGE = "google.protobuf."
_VALUE = f"{_PACKAGE}Value"
_WRAPPED = ("Double", "Float", "Int64", "UInt64", "Int32", "UInt32", "Bool", "String", "Bytes")
_ONE_FIELD = {f"{_PACKAGE}Struct", *(f"{_PACKAGE}{name}Value" for name in (*_WRAPPED, "List"))}
"""Well-known types that print as their only field."""
_TIMES = {well_known.TIMESTAMP: well_known.timestamp, well_known.DURATION: well_known.duration}
SPECIAL_TYPES = {ANY, _VALUE, well_known.FIELD_MASK, *_ONE_FIELD, *_TIMES}

_FLOATS_WORTH_NUMPY = 128


def to_json(node: Node, warn: Warn = lambda *_: None) -> Any:
    return JsonDecoder(warn).message(node)


def json_key(field: Field) -> str:
    return field.key if field.extendee else field.json_name


class JsonDecoder(Decoder):
    """Turns messages into the dicts, lists and scalars of their ProtoJSON."""

    def __init__(self, warn: Warn = lambda *_: None) -> None:
        super().__init__()
        self.warn = warn
        self._has_left_out: set[Message] = set()

    def _conversion(self, field: Field) -> Conversion:
        key = json_key(field)
        if field.message:
            is_keyed_by_text = not field.is_map or field.message.fields[0].kind == "string"
            return Conversion(
                key, message=field.message, map_key=None if is_keyed_by_text else _key_text
            )
        if field.enum:
            names, is_null = field.enum.names, field.enum.full_name == f"{_PACKAGE}NullValue"
            return Conversion(key, lambda number: None if is_null else names.get(number, number))
        if field.kind == "float":
            return Conversion(key, _float, _floats)
        if field.kind == "double":
            return Conversion(key, json_scalar, _doubles)
        if field.kind == "bytes":
            return Conversion(key, json_scalar)
        return Conversion(key, str if field.kind.endswith("64") else None)

    def _any(self, url: str, type: Message, value: Any) -> Any:
        return {"@type": url, **({"value": value} if type.full_name in SPECIAL_TYPES else value)}

    def _finisher(self, type: Message) -> Convert | None:
        name = type.full_name
        if name in _ONE_FIELD:
            return lambda fields: self._only_field(type.fields[0], fields)
        if name in _TIMES:
            spell = _TIMES[name]
            return lambda time: _spelt(spell(int(time.get("seconds", 0)), time.get("nanos", 0)))
        if name == well_known.FIELD_MASK:
            return lambda fields: _spelt(well_known.field_mask(fields.get("paths", ())))
        return _chosen_kind if name == _VALUE else None

    def _finished(self, node: Node, fields: dict[str, Any], parts: list[Node]) -> Any:
        if truncated := self._truncated(node, parts):
            return {**fields, "@truncated": truncated}
        if node.type.full_name == ANY and fields:
            url = node["type_url"]
            why = f"An Any holds {url or 'no type'}, which these schemas lack, so its value is "
            self.warn(node, "unknown-any", f"{why}base64.")
            return {"@type": url, "value": json_scalar(node["value"])}
        finish = self._finisher(node.type)
        try:
            return finish(fields) if finish else fields
        except UnusualError:
            why = f"A {node.type.name} is out of range for ProtoJSON, so its fields are shown."
            self.warn(node, "out-of-range", why)
            return fields

    def _notice_unknown(self, node: Node) -> None:
        if not all(untyped_field_of(node.type, span) for span in node.unknown()):
            self._has_left_out.add(node.type)
            self.warn(node, "left-out", f"JSON leaves out the unknown fields of {node.type.name}.")

    def _may_skip_unknown(self, type: Message) -> bool:
        return type in self._has_left_out

    def _only_field(self, field: Field, fields: dict[str, Any]) -> Any:
        for value in fields.values():
            return value
        if field.repeated:
            return {} if field.is_map else []
        return self.element(field, default_value(field))

    def _truncated(self, node: Node, parts: list[Node]) -> dict[str, Any]:
        """What is left of a cut string or bytes, and of each map entry that has lost its value."""
        truncated: dict[str, Any] = {}
        if cut := node.cut_value():
            truncated[json_key(cut[0])] = _start_of(*cut)
        maps = ((part, field) for part in parts for field in part.present() if field.is_map)
        for part, field in maps:
            for entry in part.cut_entries(field.key):
                key, value = _key_text(entry["key"]), None
                if (cut := entry.cut_value()) and cut[0] is field.element:
                    value = _start_of(*cut)
                elif cut:
                    key = _start_of(*cut)
                truncated.setdefault(json_key(field), {})[key] = value
        return truncated


class StreamingJsonDecoder(JsonDecoder):
    """Leaves a large message's lists unread until `json_pieces` prints them."""

    def _sequence(self, batches: Iterator[list[Any]]) -> Any:
        return LazyList(batches)


def _spelt(text: str | None) -> str:
    if text is None:
        raise UnusualError
    return text


def _chosen_kind(fields: dict[str, Any]) -> Any:
    """A Value is its one field. A number that is not finite would read back as a string."""
    if isinstance(fields.get("numberValue"), str):
        raise UnusualError
    return next(iter(fields.values()), None)


def _start_of(field: Field, data: bytes) -> Any:
    return string_value(data) if field.kind == "string" else json_scalar(data)


def _key_text(key: object) -> str:
    return str(key).lower() if isinstance(key, bool) else str(key)


def _float(value: float) -> Any:
    return shortest_float32(value) if math.isfinite(value) else json_scalar(value)


def _floats(values: list[float]) -> list[Any]:
    if len(values) < _FLOATS_WORTH_NUMPY:
        return list(map(_float, values))
    from wirebook_explorer.wire.decoding.floats import shortest_float32s

    return _doubles(shortest_float32s(values))


def _doubles(values: list[float]) -> list[Any]:
    return values if math.isfinite(sum(values)) else list(map(json_scalar, values))
