"""Setting or clearing one field, as splices that leave every other byte alone.

The result is the message that the official library would have after the same change. Unknown
fields, order, packing and padded varints all survive, except in the field itself.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from wirebook_explorer.core.limits import MAX_DEPTH
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.splices import Splice
from wirebook_explorer.core.varint import encode_varint, read_varint
from wirebook_explorer.editing.values import key_bytes, stand_in, values_of
from wirebook_explorer.schema.model import LEN, SGROUP, VARINT, Field, Message
from wirebook_explorer.wire import message_set, paths
from wirebook_explorer.wire.node import ANY, Node, is_unlisted
from wirebook_explorer.wire.scan import (
    BODY,
    END,
    NUMBER,
    START,
    VALUE,
    WIRE_TYPE,
    Span,
    payload,
    scan,
)
from wirebook_explorer.wire.text.fields import default_bytes, encode_field, framed
from wirebook_explorer.wire.values import FIXED_SIZES, field_of

Steps = Sequence[tuple[str | None, Any]]
"""A path, as `paths.parse` gives it."""

_VARINT = re.compile(rb"[\x80-\xff]*[\x00-\x7f]")
_LAST_FIELD_NUMBER = 2**29 - 1
_NO_FIELDS = Message(full_name="")


def edit(source: Source, type: Message | None, steps: Steps, text: str | None) -> list[Splice]:
    """What sets the field at the end of a path to a value in text format; None clears it.

    An index one past the end adds an element. Messages and map entries on the way are made if they
    are absent. Raises InputError.
    """
    if len(steps) > 2 * MAX_DEPTH:
        raise InputError(f"The path goes more than {MAX_DEPTH} messages deep.")
    return _Message(source, type, Node.over(source, _NO_FIELDS).pieces).edit(steps, text)


class _Element(NamedTuple):
    """One value of a repeated field."""

    span: Span
    """Its occurrence, or the packed run that it is in."""
    start: int
    end: int
    """Of the value's own bytes."""


class _Message:
    """One message that an edit passes through. It has no pieces if it is absent."""

    def __init__(self, source: Source, type: Message | None, pieces: list[Span]) -> None:
        self._source, self._pieces = source, pieces
        self._type = type if type and type.by_number else None
        self._name = type.full_name if type else "A message without a schema"
        self._node = Node(source, type or _NO_FIELDS, pieces)
        self._spans: list[Span] = []
        for piece in pieces:
            spans, damage = scan(source, *payload(piece))
            if damage:
                raise InputError(
                    f"The bytes at offset {damage.offset:,} are not a sound message, since "
                    f"{damage.reason}. Nothing in it can be changed safely."
                )
            is_set = type and type.message_set
            self._spans += (
                [message_set.unwrapped(source, type, s) for s in spans]
                if type and is_set
                else spans
            )

    def edit(self, steps: Steps, text: str | None) -> list[Splice]:
        name = steps[0][0] if steps else None
        if name is None:
            raise InputError(f"{self._name} is a message, so the path needs a field's name here.")
        if self._name == ANY and name not in self._node.type.by_key and self._node.unpacked():
            return self.edit([("value", None), *steps], text)
        rest = steps[1:]
        key, has_key = (rest[0][1], True) if rest and rest[0][0] is None else (None, False)
        rest = rest[has_key:]
        field = self._field(name)
        if field is None:
            return self._unknown(int(name.lstrip("#")), key, rest, text)
        if has_key and not field.repeated:
            raise InputError(f"{name} is neither repeated nor a map, so it takes no index.")
        present = self._node.spans(field.key)
        if not field.repeated:
            return self._singular(field, present, rest, text)
        if not has_key:
            return self._all(field, present, rest, text)
        if field.is_map:
            return self._entry(field, key, rest, text)
        return self._element(field, self._elements(field, present), key, rest, text)

    def _field(self, name: str) -> Field | None:
        """None for a number that the schema does not describe."""
        if not name.lstrip("#").isdecimal():
            if self._type is None:
                raise InputError(f"{self._name} has no field {name}. Go by number, as in #1.")
            field = paths.field_named(self._type, name)
            if field.untyped:
                raise InputError(
                    f"The type of {name} is in a missing import. Go by its number, #{field.number}."
                )
            return field
        if not 0 < (number := int(name.lstrip("#"))) <= _LAST_FIELD_NUMBER:
            raise InputError(f"No field can have the number {number}.")
        is_unknown = any(span[NUMBER] == number for span in self._node.unknown())
        known = self._node.type.by_number.get(number)
        return known if known and not is_unknown and not known.untyped else None

    def _singular(
        self, field: Field, present: list[Span], rest: Steps, text: str | None
    ) -> list[Splice]:
        # Overridden members of its oneof would come back to life, so they go when it comes or goes.
        members = [s for s in self._spans if self._is_in_the_slot_of(field, s)]
        if not present:
            if text is None:
                return self._inside(field, [], rest, None) if rest else []
            value = self._fresh(field, rest, text)
            return [
                *_cut(members),
                *self._added(field, [] if self._is_zero(field, value) else [value]),
            ]
        if rest:
            return self._inside(field, present if field.message else present[-1:], rest, text)
        if text is None:
            return _cut(members)
        [value] = values_of(text, field, only_one=True)
        if self._is_zero(field, value):
            return _cut(members)
        return [
            *_cut(present[:-1] if field.message else []),
            *self._replaced(present[-1], *payload(present[-1]), value),
        ]

    def _all(
        self, field: Field, present: list[Span], rest: Steps, text: str | None
    ) -> list[Splice]:
        if rest:
            raise InputError(f"{field.name} needs an index, so it has no field {rest[0][0]}.")
        values = [] if text is None else values_of(text, field, only_one=False)
        return [*_cut(present), *self._added(field, values, present[0][START] if present else None)]

    def _element(
        self, field: Field, elements: list[_Element], index: Any, rest: Steps, text: str | None
    ) -> list[Splice]:
        count = len(elements)
        if type(index) is not int or not -count <= index < count + (text is not None):
            adding = f" To add one, use [{count}]." if text is not None else ""
            raise InputError(
                f"{field.name} has no [{json.dumps(index)}] among its {count:,}.{adding}"
            )
        if index == count:
            assert text is not None
            value = self._fresh(field, rest, text)
            if elements and field.packable and (run := elements[-1].span)[WIRE_TYPE] == LEN:
                return self._replaced(run, run[END], run[END], value)
            if elements and field.packable:
                end = elements[-1].span[END]
                return [
                    Splice(end, end, encode_field(field.number, field.element_wire_type, value))
                ]
            return self._added(field, [value])
        span, start, end = elements[index]
        if rest:
            return self._inside(field, [span], rest, text)
        if text is None and (start, end) == payload(span):
            return _cut([span])
        value = b"" if text is None else values_of(text, field, only_one=True)[0]
        return self._replaced(span, start, end, value)

    def _entry(self, field: Field, key: Any, rest: Steps, text: str | None) -> list[Splice]:
        assert field.message
        key_field, to_value = field.message.by_key["key"], [("value", None), *rest]
        encoded_key = framed(None, key_field, key_bytes(key, key_field))
        entry = self._node.entries(field.key).get(key)
        if entry and (rest or text is not None):
            return self._inside(field, entry.pieces, to_value, text)
        if text is not None:
            return self._added(field, [encoded_key + self._fresh(field, to_value, text)])
        if not entry:
            raise InputError(f"{field.name} has no [{json.dumps(key)}].")
        return _cut([each.pieces[0] for each in self._node.each(field.key) if each["key"] == key])

    def _unknown(self, number: int, index: Any, rest: Steps, text: str | None) -> list[Splice]:
        present = [span for span in self._node.unknown() if span[NUMBER] == number]
        is_list = text is not None and text.lstrip().startswith("[")
        if index is None and not rest and (text is None or is_list):
            return self._all(stand_in(number, self._source, present, text), present, rest, text)
        if index is None and len(present) > 1:
            raise InputError(f"#{number} occurs {len(present):,} times, so it needs an index.")
        if index is None and not present and text is None:
            return []
        index = index or 0
        is_there = type(index) is int and -len(present) <= index < len(present)
        like = [present[index]] if is_there else present[-1:]
        field = stand_in(number, self._source, like, None if rest else text)
        return self._element(field, [_Element(s, *payload(s)) for s in present], index, rest, text)

    def _elements(self, field: Field, present: list[Span]) -> list[_Element]:
        elements = []
        for span in present:
            start, end = payload(span)
            if not field.packable or span[WIRE_TYPE] != LEN:
                elements.append(_Element(span, start, end))
            elif size := FIXED_SIZES.get(field.element_wire_type):
                elements += [
                    _Element(span, at, at + size) for at in range(start, end - size + 1, size)
                ]
            else:
                numbers = _VARINT.finditer(self._source.read(start, end - start))
                elements += [
                    _Element(span, start + number.start(), start + number.end())
                    for number in numbers
                    if not field.enum or not is_unlisted(field, read_varint(number[0], 0)[0])
                ]
        return elements

    def _inside(
        self, field: Field, pieces: list[Span], rest: Steps, text: str | None
    ) -> list[Splice]:
        """The edit within a field's message, and the new length of each piece that it changes."""
        type = field.message or (self._node.held_type(field) if self._type else None)
        if type is None:
            raise InputError(f"{field.name} is not a message, so the path cannot go on.")
        splices = _Message(self._source, type, pieces).edit(rest, text)
        lengths = []
        for piece in pieces:
            start, end = payload(piece)
            growth = sum(each.growth for each in splices if start <= each.start <= each.end <= end)
            lengths += self._resized(piece, growth)
        return splices + lengths

    def _fresh(self, field: Field, rest: Steps, text: str) -> bytes:
        """The bytes of a value that is not there yet: the text's own, or a message around it."""
        if not rest:
            return values_of(text, field, only_one=True)[0]
        return b"".join(splice.data for splice in self._inside(field, [], rest, text))

    def _added(self, field: Field, values: list[bytes], at: int | None = None) -> list[Splice]:
        """New occurrences: after the field's last, or else where its number puts it."""
        if not values:
            return []
        if at is None:
            start, end = payload(self._pieces[-1]) if self._pieces else (0, 0)
            own = [span[END] for span in self._spans if span[NUMBER] == field.number]
            later = (
                s[START] for s in self._spans if s[START] >= start and s[NUMBER] > field.number
            )
            at = own[-1] if own else next(later, end)
        values = [b"".join(values)] if field.packed else values
        return [Splice(at, at, b"".join(framed(self._type, field, value) for value in values))]

    def _replaced(self, span: Span, start: int, end: int, value: bytes) -> list[Splice]:
        """New bytes for all or part of a payload. An equal varint keeps its padding."""
        is_small = end - start <= max(len(value), 10)
        old = self._source.read(start, end - start) if is_small else None
        is_equal = old == value or (
            old and span[WIRE_TYPE] == VARINT and read_varint(value, 0)[0] == span[VALUE]
        )
        splice = Splice(start, end, value)
        return [] if is_equal else [splice, *self._resized(span, splice.growth)]

    def _resized(self, span: Span, growth: int) -> list[Splice]:
        """An occurrence's new length, padded as the old one was."""
        if not growth or span[WIRE_TYPE] != LEN:
            return []
        shortest = len(encode_varint(span[VALUE]))
        tag, tag_size = read_varint(self._source.read(span[START], 5), 0)
        is_in_an_item = tag & 7 == SGROUP
        start = span[BODY] - shortest if is_in_an_item else span[START] + tag_size
        length, width = encode_varint(span[VALUE] + growth), span[BODY] - start
        if width > shortest and width > len(length):
            length = bytes(byte | 0x80 for byte in length).ljust(width - 1, b"\x80") + b"\0"
        return [Splice(start, span[BODY], length)]

    def _is_in_the_slot_of(self, field: Field, span: Span) -> bool:
        """Whether an occurrence is of this field, or of another member of its oneof."""
        other = field_of(self._type, span)
        if other is None or (span[WIRE_TYPE] == VARINT and is_unlisted(other, span[VALUE])):
            return False
        return other is field or (field.oneof is not None and other.oneof == field.oneof)

    def _is_zero(self, field: Field, value: bytes) -> bool:
        """Whether a writer would leave the value out. A map's entry has both of its fields."""
        is_entry = self._node.type.map_entry
        return not field.has_presence and not is_entry and value == default_bytes(field)


def _cut(spans: Sequence[Span]) -> list[Splice]:
    return [Splice(span[START], span[END]) for span in spans]
