"""A made-up example of any message, as JSON, text format and bytes.

The three forms grow together, and a nested message is made once and used wherever it recurs, so
that thousands of examples take a moment.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import cycle, islice
from typing import Any

from wirebook.site.reference.usage import validation
from wirebook.site.reference.usage.placeholders import (
    allowed_numbers,
    placeholders,
    resource_name,
)
from wirebook_explorer.core.json_text import json_scalar
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.schema.model import Field, Message, OptionValues, Schema
from wirebook_explorer.wire.node import ANY, Node
from wirebook_explorer.wire.protojson import SPECIAL_TYPES, to_json
from wirebook_explorer.wire.prototext import literal, text_name
from wirebook_explorer.wire.text.fields import Fields
from wirebook_explorer.wire.text.tokens import number_bytes

_OPTIONAL_FIELDS = (40, 2, 1)
"""How many fields an example has beside those that it needs, at each depth. Deeper it has none."""
_OPTIONAL_FIELDS_IN_A_CALL = 6
_DEEPEST_VALIDATED = 5
"""Below this, only the fields that a parser requires are filled in."""
_DEEPEST = 24
_MOST_ITEMS = 8
_LARGEST = 8192
"""In bytes. All of them go into a link."""

FIELD_MASK = "google.protobuf.FieldMask"
_MASK_PATH = re.compile(r"[a-z][a-z\d]*(?:[_.][a-z][a-z\d]*)*")
"""One that JSON can spell, in camel case."""
_TIMESTAMP, _DURATION = "google.protobuf.Timestamp", "google.protobuf.Duration"
_IN_2025, _IN_2100 = 1_736_933_400, 4_102_444_800
_WELL_KNOWN_FIELDS = {
    "google.protobuf.Value": {"string_value": "value"},
    ANY: {},
}

_to_json_text = json.JSONEncoder(ensure_ascii=False).encode

Given = Mapping[str, Any]
"""Fields that an example must have: for each name a text, None for any value, or a `Given`."""


@dataclass(slots=True)
class Example:
    """A message, or one value of a field."""

    json: str
    text: str
    data: bytes


class Examples:
    """The methods give None for a message with no small example, as when it requires itself."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._made: dict[tuple[Message, int, bool], Example | None] = {}
        self._scalars: dict[Field, list[Example]] = {}
        self._resources = {
            resource.get("type"): resource["pattern"][0]
            for message in schema.messages.values()
            if "pattern" in (resource := message.options.get(validation.RESOURCE, {}))
        }

    def of(self, message: Message) -> Example | None:
        return self._message(message, _Place(0, is_request=False))

    def request(self, message: Message, given: Given) -> Example | None:
        """A shorter example to send in a call, without what only a server sets."""
        return self._message(message, _Place(0, is_request=True, given=given))

    def _message(self, message: Message, place: _Place) -> Example | None:
        if place.given and message.full_name not in SPECIAL_TYPES:
            return self._filled(message, place)
        key = message, place.depth, place.is_request
        if key not in self._made:
            if message.full_name in SPECIAL_TYPES:
                self._made[key] = self._well_known(message, {}, message.name, place)
            else:
                self._made[key] = self._filled(message, place) if place.depth < _DEEPEST else None
        return self._made[key]

    def _filled(self, message: Message, place: _Place) -> Example | None:
        values = {}
        elements: list[Example] | None
        for member in self._chosen(message, place):
            if member.message or member.held_message or place.given:
                elements = self._elements(member, message, place)
            elif (elements := self._scalars.get(member)) is None:
                elements = self._scalars[member] = self._elements(member, message, place)
            if elements:
                values[member] = elements
            elif member.required:
                return None
        example = _assembled(message, values)
        return example if len(example.data) <= _LARGEST else None

    def _chosen(self, message: Message, place: _Place) -> Iterator[Field]:
        """The fields that it needs, then the first few others: one at most from each oneof."""
        room = _OPTIONAL_FIELDS[place.depth] if place.depth < len(_OPTIONAL_FIELDS) else 0
        if place.is_request and place.depth == 0:
            room = _OPTIONAL_FIELDS_IN_A_CALL
        groups, needed_groups = _exclusive_groups(message)
        is_last_level = place.depth >= len(_OPTIONAL_FIELDS) - 1
        taken_groups, taken_names = set[str](), set[str]()  # proto2 lets fields share a JSON name.
        given = [message.by_key[name] for name in place.given if name in message.by_key]
        for member in (*given, *message.fields):
            group = groups.get(member.key, member.key)
            is_forced = member.required or member in given
            is_needed = group in needed_groups or validation.is_needed(member)
            is_needed = is_forced or (is_needed and place.depth <= _DEEPEST_VALIDATED)
            has_room = room and (not is_last_level or reads_as_one_value(member))
            is_excluded = group in taken_groups or member.json_name in taken_names
            if is_excluded or not (is_needed or has_room):
                continue
            if is_forced or self._is_worth_showing(member, place):
                room -= 0 if is_needed else 1
                taken_groups.add(group)
                taken_names.add(member.json_name)
                yield member

    def _is_worth_showing(self, member: Field, place: _Place) -> bool:
        element = member.element
        if place.is_request and (
            member.name.endswith("page_token") or "OUTPUT_ONLY" in validation.behaviors(member)
        ):
            return False
        # What an Any holds, and what a reference refers to, the schema cannot say.
        is_open = element.type_name == ANY or element.refers or element.cases
        return not (member.deprecated or is_open or self._schema.is_unknown(element.type_name))

    def _elements(self, member: Field, owner: Message, place: _Place) -> list[Example]:
        """The field's value, the items of its list or the entries of its map."""
        typed = validation.for_field(member) if member.options else {}
        given = place.given.get(member.name)
        inner = _Place(place.depth + 1, place.is_request, given if isinstance(given, dict) else {})
        text = given if isinstance(given, str) else self._resource_name(member, owner)
        if text and member.kind == "string":
            return [_scalar(member, text)]
        if member.type_name == FIELD_MASK:
            typed = {"in": _maskable(owner)} | typed
        if not member.repeated:
            return self._values(member, typed, member.name, inner, 1)
        least: int = typed.get("min_items") or typed.get("min_pairs") or 1
        most: int = min(typed.get("max_items", least), typed.get("max_pairs", least))
        count = min(least, most, _MOST_ITEMS)
        if not (member.message and member.is_map):
            typed = validation.for_element(typed.get("items", {}), member)
            items = self._values(member, typed, member.name, inner, count)
            return list(islice(cycle(items), count))
        key, value = member.message.fields
        for_keys = validation.for_element(typed.get("keys", {}), key)
        for_values = validation.for_element(typed.get("values", {}), value)
        keys = self._values(key, for_keys, key.name, inner, count)
        values = self._values(value, for_values, value.name, inner, count)
        pairs = zip(keys, cycle(values), strict=False)
        return [_assembled(member.message, {key: [k], value: [v]}) for k, v in pairs]

    def _values(
        self, member: Field, typed: OptionValues, name: str, place: _Place, count: int
    ) -> list[Example]:
        """Up to `count` different values of the field's type."""
        if self._schema.is_unknown(member.type_name):
            return []
        if member.message:
            is_wrapper = "value" in member.message.by_key  # Its text comes from the field's name.
            if member.message.full_name in SPECIAL_TYPES and (typed or is_wrapper):
                made = self._well_known(member.message, typed, name, place)
            else:
                made = self._message(member.message, place)
            return [made] if made else []
        if member.held_message and member.kind == "bytes":
            held = self._message(member.held_message, place)
            return [_scalar(member, held.data)] if held else []
        try:
            return [_scalar(member, one) for one in placeholders(member, typed, name)[:count]]
        except ValueError:  # The rules ask for a number that the type cannot hold.
            return []

    def _well_known(
        self, message: Message, typed: OptionValues, name: str, place: _Place
    ) -> Example | None:
        """A type that has a JSON form of its own, and that takes the rules of its field."""
        values: dict[Field, list[Example]] = {}
        fixed: Mapping[str, Any] | None = _WELL_KNOWN_FIELDS.get(message.full_name)
        if message.full_name in (_TIMESTAMP, _DURATION):
            moment = _IN_2100 if typed.get("gt_now") else _IN_2025
            usual = moment if message.full_name == _TIMESTAMP else 30
            if not (times := allowed_numbers([usual], typed)):
                return None
            fixed = {"seconds": int(times[0]), "nanos": int((times[0] - int(times[0])) * 10**9)}
        elif message.full_name == FIELD_MASK:
            fixed = {"paths": next(filter(_MASK_PATH.fullmatch, typed.get("in", ())), "name")}
        for member in message.fields:
            if fixed is not None:
                elements = [_scalar(member, fixed[member.name])] if fixed.get(member.name) else []
            elif member.repeated:
                elements = self._elements(member, message, _Place(place.depth, place.is_request))
            else:
                elements = self._values(member, typed, name, place, 1)
            if elements:
                values[member] = elements
        plain = _assembled(message, values)
        node = Node.over(BytesSource(plain.data), message, 0, len(plain.data))
        return Example(
            json.dumps(to_json(node), indent=2, ensure_ascii=False), plain.text, plain.data
        )

    def _resource_name(self, member: Field, owner: Message) -> str | None:
        """For a field that `google.api` options say is the name of a resource."""
        if not self._resources:
            return None
        reference = member.options.get(validation.RESOURCE_REFERENCE, {})
        own = owner.options.get(validation.RESOURCE, {})
        is_own_name = own and member.name == own.get("name_field", "name")
        pattern = self._resources.get((own if is_own_name else reference).get("type", ""))
        if child := self._resources.get(reference.get("child_type", "")):
            pattern = "/".join(child.split("/")[:-2])
        return resource_name(pattern) if pattern else None


@dataclass(slots=True)
class _Place:
    """Where in an example a message is."""

    depth: int
    is_request: bool
    given: Given = field(default_factory=dict)


def _exclusive_groups(message: Message) -> tuple[dict[str, str], set[str]]:
    """For each field that excludes others, a name for the group; and the groups that need one."""
    groups = {one.name: one.oneof for one in message.fields if one.oneof}
    needed = {one.name for one in message.oneofs if validation.is_required_oneof(one)}
    for rule in message.options.get(validation.MESSAGE_RULES, {}).get("oneof", ()):
        name = " ".join(rule.get("fields", ()))
        groups |= dict.fromkeys(rule.get("fields", ()), name)
        needed |= {name} if rule.get("required") else set()
    return groups, needed


def _maskable(owner: Message) -> list[str]:
    """What a field mask is likely to name: the fields of the message beside it, but its name."""
    beside = (one.message for one in owner.fields if not reads_as_one_value(one))
    fields = (member for message in beside if message for member in message.fields)
    return [one.name for one in fields if one.name != "name" and not one.deprecated]


def reads_as_one_value(member: Field) -> bool:
    """Whether it is a scalar, or a well-known type that JSON writes in a form of its own."""
    return member.message is None or member.message.full_name in SPECIAL_TYPES


def _scalar(member: Field, value: Any) -> Example:
    text = literal(member, value)
    if isinstance(value, str | bytes):
        data = value.encode() if isinstance(value, str) else value
    else:
        data = number_bytes(member, text)
    return Example(_to_json_text(_scalar_json(member, value)), text, data)


def _scalar_json(member: Field, value: Any) -> Any:
    if member.enum:
        is_null = member.enum.full_name == "google.protobuf.NullValue"
        return None if is_null else member.enum.names.get(value, value)
    return str(value) if member.kind.endswith("64") else json_scalar(value)


def _assembled(message: Message, values: dict[Field, list[Example]]) -> Example:
    encoder, pairs, lines = Fields(message), [], []
    for member in sorted(values, key=lambda one: one.number):
        elements = values[member]
        for element in elements:
            encoder.add(member, element.data)
            if not member.message:
                lines.append(f"{member.name}: {element.text}")
            elif element.text:
                body = element.text.replace("\n", "\n  ")
                lines.append(f"{text_name(member)} {{\n  {body}\n}}")
            else:
                lines.append(f"{text_name(member)} {{}}")
        pairs.append(f"{_to_json_text(member.json_name)}: {_field_json(member, elements)}")
    if message.map_entry:  # JSON writes an entry as a pair, whose key is always a string.
        [key], [value] = values.values()
        name = key.json if key.json.startswith('"') else f'"{key.json}"'
        as_json = f"{name}: {value.json}"
    else:
        as_json = _bracketed("{", pairs, "}")
    return Example(as_json, "\n".join(lines), encoder.encoded())


def _field_json(member: Field, elements: list[Example]) -> str:
    if not member.repeated:
        return elements[0].json
    opening, closing = ("{", "}") if member.is_map else ("[", "]")
    return _bracketed(opening, [one.json for one in elements], closing)


def _bracketed(opening: str, items: list[str], closing: str) -> str:
    body = ",\n".join(items).replace("\n", "\n  ")
    return f"{opening}\n  {body}\n{closing}" if items else opening + closing
