"""What an item is to `Draft.change`: its path there, and the type of value that it takes.

The tree shows bytes as they lie, while a path names values as a parser gives them: a message's
pieces are merged, packed runs are joined, and a map's entry is only its value.
"""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from typing import Any

from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.varint import read_varint
from wirebook_explorer.editing.values import message_bytes, stand_in, values_of
from wirebook_explorer.schema.model import LEN, SGROUP, VARINT, Field, Message
from wirebook_explorer.tree.fields import FieldItem, NumberItem, RepeatedItem
from wirebook_explorer.tree.item import TreeItem
from wirebook_explorer.wire import guess, paths
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.prototext import guessed_lines, literal, quoted, text_lines
from wirebook_explorer.wire.scan import BODY, NUMBER, WIRE_TYPE, Span, payload
from wirebook_explorer.wire.text.fields import framed
from wirebook_explorer.wire.values import unpack

_NO_SCHEMA = Message(full_name="A message without a schema")


@dataclass(frozen=True)
class Target:
    path: str
    field: Field | None = None
    """The type that its value is typed as. None for a file's message, or a record."""
    owner: Message | None = None
    """The message that has the field."""
    node: Node | None = None
    """Its value, if that is a message."""
    values: tuple[Any, ...] = ()
    """Its value otherwise, or those of a list. A string is given as its bytes."""
    is_list: bool = False
    is_stand_in: bool = False
    """Whether `field` is only how the explorer reads it, which `Draft` does not know."""
    is_opaque: bool = False
    """Whether it is bytes that only a lens knows to be a message, so that no path goes into it."""

    @property
    def type(self) -> Message | None:
        """The type of the message that it is, if a schema describes that."""
        type = self.node.type if self.node else self.field and self.field.message
        return None if type is _NO_SCHEMA else type or None

    @property
    def is_message(self) -> bool:
        return not self.is_list and (not self.field or bool(self.field.message))

    @property
    def text(self) -> str:
        """Its value in text format, without a message's braces."""
        if (node := self.node) and self.type:
            return "".join(f"{line}\n" for line in text_lines(node))
        if node:
            lines = guessed_lines(node.source, *payload(node.pieces[0]))
            return "".join(f"{line}\n" for line in lines)
        assert self.field
        literals = ", ".join(literal(self.field, value) for value in self.values)
        return f"[{literals}]" if self.is_list else literals

    def encoded(self, text: str) -> bytes:
        """A new value as it will lie in the file, with its tag. Raises InputError."""
        values = self._payloads(text)
        if not self.field:
            return values[0]
        return b"".join(framed(self.owner, self.field, value) for value in values)

    def for_draft(self, text: str) -> str:
        """A new value as `Draft.change` takes it. Raises InputError."""
        values, field = self._payloads(text), self.field
        if field and field.kind == "group":
            return f"<{text}\n>"
        if not field or not self.is_stand_in:
            return text
        data = b"".join(values)
        if field.wire_type == LEN:
            return quoted(data, as_text=False)
        return (
            str(read_varint(data, 0)[0]) if field.wire_type == VARINT else f"0x{data[::-1].hex()}"
        )

    def _payloads(self, text: str) -> list[bytes]:
        if self.is_message:
            return [message_bytes(text, self.type)]
        assert self.field
        values = values_of(text, self.field, only_one=not self.is_list)
        return [b"".join(values)] if self.field.packed and values else values


def target_of(item: TreeItem, *, with_value: bool = False) -> Target:
    """Numbers and strings are read only `with_value`. Raises InputError if no path leads to it."""
    if isinstance(item, NumberItem):
        return _number(item) if item.field else target_of(item.parent, with_value=with_value)
    if isinstance(item, RepeatedItem):
        return _all_of(item.first, with_value)
    if not isinstance(item, FieldItem):
        return Target(
            item.path, node=item.node or Node.over(item.source, _NO_SCHEMA, *item.content)
        )
    if item.parent.field and item.parent.field.is_map:
        if item.label != "value":
            raise InputError(
                "Only a map's values can be changed. Remove the entry and add another."
            )
        return target_of(item.parent, with_value=with_value)
    if item.field and item.is_run:
        return _all_of(item, with_value)
    around = around_fields_of(item.parent)
    if item.field and around.node and item.span not in around.node.unknown():
        return _known(item, item.field, around, with_value)
    return _unknown(item, around, with_value)


def around_fields_of(item: TreeItem) -> Target:
    """A message that a path is to go into. Raises InputError."""
    target = target_of(item)
    if target.is_opaque:
        raise InputError(f"To its schema {item.label} is only bytes. Select it, and edit it whole.")
    return target


def addition(around: Target, choices: Choices, name: str, key: str, text: str) -> Target:
    """A field that a message lacks, or one more element. `name` may be a number, as in `#3`."""
    node = around.node
    assert node
    if around.type is None:
        return _numbered_addition(around, choices, name.strip().lstrip("#"), text)
    field = node.type.by_key[name]
    path = paths.join(around.path, paths.name_of(field))
    if field.message and field.is_map:
        is_text = field.message.by_key["key"].kind == "string"
        path += f"[{json.dumps(key) if is_text else key.strip()}]"
        if paths.parse(path)[-1][1] in node.entries(field.key):
            raise InputError(f"{field.name} already has that key.")
        return Target(path, field.element, field.message)
    if field.repeated:
        path += f"[{len(node[field.key]) if field.packable else len(node.spans(field.key))}]"
    return Target(path, field, node.type)


def _numbered_addition(around: Target, choices: Choices, digits: str, text: str) -> Target:
    """It is read as the last field of its number is, or else as its text suggests."""
    assert around.node
    if not digits.isdecimal() or not int(digits):
        raise InputError("Without a schema, a field goes by its number, such as 3.")
    number, source = int(digits), around.node.source
    present = _numbered(around.node, number)
    path = paths.join(around.path, f"{paths.unknown_step(number)}[{len(present)}]")
    if present:
        return _as_read(path, present[-1], choices.interpretation(source, present[-1]))
    return _Braced(path, stand_in(number, source, [], text))


class _Braced(Target):
    """A new field without a schema. Only its braces can say that it is a message."""

    @property
    def is_message(self) -> bool:
        return False

    def for_draft(self, text: str) -> str:
        return text


def _known(item: FieldItem, field: Field, around: Target, with_value: bool) -> Target:
    owner, span = around.node, item.span
    assert owner
    spans = owner.spans(field.key)
    counting = spans if field.repeated or field.message else spans[-1:]
    if field.is_map:
        counting = [entry.pieces[0] for entry in owner.entries(field.key).values()]
    if span not in counting:
        raise InputError("A later field overrides this one. Change that one instead.")
    if field.is_map and item.node:
        path, owner = paths.join(around.path, item.label), item.node
        field, spans = field.element, owner.spans("value")
    else:
        path = paths.join(around.path, paths.name_of(field))
        if field.repeated:
            path, spans = f"{path}[{_count_before(owner, field, span)}]", [span]
    if field.message:
        return Target(path, field, owner.type, Node(item.source, field.message, spans))
    if item.message and not item.message.map_entry:  # Bytes that hold a message.
        held = _as_read(path, span, "message", item.node)
        return replace(held, is_opaque=owner.held_type(field) is None)
    values = _values(owner, field, spans[-1:]) if with_value else ()
    return Target(path, field, owner.type, values=values)


def _unknown(item: FieldItem, around: Target, with_value: bool) -> Target:
    assert around.node
    index = _numbered(around.node, item.number).index(item.span)
    path = paths.join(around.path, f"{paths.unknown_step(item.number)}[{index}]")
    reading = "int64" if item.field else item.interpretation  # A closed enum does not list it.
    if item.is_message:
        return _as_read(path, item.span, reading, Node(item.source, _NO_SCHEMA, [item.span]))
    start, end = item.content
    data = item.source.read(start, end - start) if with_value else b""
    is_number = reading not in ("string", "bytes")
    values = unpack(guess.PACKED.get(reading, reading), data) if is_number else [data]
    return _as_read(path, item.span, reading, values=tuple(values))


def _as_read(
    path: str, span: Span, reading: str, node: Node | None = None, values: tuple[Any, ...] = ()
) -> Target:
    """For a field that is read in a way that its schema, if it has one, does not give."""
    is_run = reading in guess.PACKED
    field = Field(
        full_name=paths.unknown_step(span[NUMBER]),
        number=span[NUMBER],
        kind="group" if span[WIRE_TYPE] == SGROUP else guess.PACKED.get(reading, reading),
        repeated=is_run,
        packed=is_run,
    )
    if reading == "message":
        field.message = node.type if node else _NO_SCHEMA
    return Target(path, field, None, node, values, is_list=is_run, is_stand_in=True)


def _all_of(item: FieldItem, with_value: bool) -> Target:
    """Every occurrence of the item's field."""
    around, field = around_fields_of(item.parent), item.field
    assert around.node
    if field is None:
        return Target(paths.join(around.path, paths.unknown_step(item.number)), is_list=True)
    spans = around.node.spans(field.key) if with_value else []
    path, values = paths.join(around.path, paths.name_of(field)), _values(around.node, field, spans)
    return Target(path, field, around.node.type, values=values, is_list=True)


def _number(item: NumberItem) -> Target:
    run, field = item.parent, item.field
    around = around_fields_of(run.parent)
    assert around.node and field
    number, wire_type, start, body, _, _ = run.span
    earlier = around.node.values_in(field, (number, wire_type, start, body, item.start, 0))
    values = around.node.values_in(field, (number, wire_type, start, item.start, item.end, 0))
    if not values:
        raise InputError(
            f"{field.element_label} does not list this number, so no path leads to it."
        )
    index = _count_before(around.node, field, run.span) + len(earlier)
    path = paths.join(around.path, f"{paths.name_of(field)}[{index}]")
    return Target(path, field, around.node.type, values=tuple(values))


def _count_before(owner: Node, field: Field, span: Span) -> int:
    """How many values of a repeated field come before one of its occurrences."""
    earlier = [each for each in owner.spans(field.key) if each[BODY] < span[BODY]]
    return len(_values(owner, field, earlier)) if field.packable else len(earlier)


def _values(owner: Node, field: Field, spans: list[Span]) -> tuple[Any, ...]:
    if field.kind == "string":
        ranges = map(payload, spans)
        return tuple(owner.source.read(start, end - start) for start, end in ranges)
    return tuple(value for span in spans for value in owner.values_in(field, span))


def _numbered(node: Node, number: int) -> list[Span]:
    return [span for span in node.unknown() if span[NUMBER] == number]
