"""A message, read lazily by field name with protobuf's merging rules."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from wirebook_explorer.core.limits import MAX_DEPTH, MAX_FIELDS_PER_MESSAGE
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import Place, Slice, Source
from wirebook_explorer.schema.model import LEN, VARINT, Field, Message
from wirebook_explorer.wire import message_set
from wirebook_explorer.wire.recovery.salvage import scan_past_damage
from wirebook_explorer.wire.scan import BODY, END, NUMBER, START, VALUE, Span, is_cut, payload
from wirebook_explorer.wire.values import (
    FROM_VARINT,
    as_int32,
    default_value,
    string_value,
    unpack,
)

ANY = "google.protobuf.Any"


class Node:
    """A message: one byte range or, when it arrived in pieces, several that merge.

    Reading never raises on damage. It gives what survives: a cut message with the fields it still
    has, and no cut string or number. `validate` is what reports damage. Nothing is kept but this
    message's own spans, so hold on to a child that you read more than once.
    """

    __slots__ = ("_cut", "_fields", "_unknown", "depth", "pieces", "source", "type")

    def __init__(self, source: Source, type: Message, pieces: list[Span], depth: int = 0) -> None:
        self.source, self.type, self.pieces, self.depth = source, type, pieces, depth
        self._fields: dict[str, list[Span]] | None = None
        self._unknown: list[Span] = []
        self._cut: Span | None = None

    @classmethod
    def over(cls, source: Source, type: Message, start: int = 0, end: int | None = None) -> Node:
        """The message whose fields fill `start..end`; by default, the whole source."""
        end = source.size if end is None else end
        return cls(source, type, [(0, LEN, start, start, end, end - start)])

    @classmethod
    def of_spans(cls, source: Source, type: Message, spans: list[Span], depth: int = 0) -> Node:
        """The message with just these fields, which are already scanned."""
        start, end = (spans[0][START], spans[-1][END]) if spans else (0, 0)
        return cls(source, type, [(0, LEN, start, start, end, end - start)], depth).with_only(spans)

    def with_only(self, spans: list[Span]) -> Node:
        """The message in the same place, with just these of its fields."""
        node = Node(self.source, self.type, self.pieces, self.depth)
        node._fields = node._sorted(spans)
        return node

    def __repr__(self) -> str:
        return f"<{self.type.full_name} at {self.place}>"

    def __getitem__(self, name: str) -> Any:
        """A number, str, bytes or Node; a list if repeated; a dict if a map. Enums are numbers.

        An absent field reads as its default, and an absent message as an empty Node.
        """
        field, spans = self.type.by_key[name], self.spans(name)
        if field.message is None:
            if field.repeated:
                return [value for span in spans for value in self.values_in(field, span)]
            return self.values_in(field, spans[-1])[0] if spans else default_value(field)
        if field.message.map_entry:
            return {key: entry["value"] for key, entry in self.entries(name).items()}
        if field.repeated:
            return list(self.each(name))
        return Node(self.source, field.message, spans, self.depth + 1)

    def has(self, name: str) -> bool:
        """Whether the field is in the bytes, and not overridden by another member of its oneof."""
        return name in self._index()

    def which(self, oneof: str) -> str | None:
        by_key = self.type.by_key
        return next((name for name in self._index() if by_key[name].oneof == oneof), None)

    def present(self) -> list[Field]:
        """The fields that `has` finds, by number."""
        return sorted((self.type.by_key[name] for name in self._index()), key=lambda f: f.number)

    def unknown(self) -> list[Span]:
        self._index()
        return self._unknown

    def cut_value(self) -> tuple[Field, bytes] | None:
        """A string or bytes field that is cut short, and so reads as absent, with what is left."""
        self._index()
        if self._cut is None:
            return None
        start, end = payload(self._cut)
        return self.type.by_number[self._cut[NUMBER]], self.source.read(start, end - start)

    def spans(self, name: str) -> list[Span]:
        """Every occurrence that counts, in file order."""
        if spans := self._index().get(name):
            return spans
        if name not in self.type.by_key:
            raise KeyError(f"{self.type.full_name} has no field {name}")
        return []

    def each(self, name: str) -> Iterator[Node]:
        """A repeated message field's elements, or a map's entries, one at a time."""
        message = self.type.by_key[name].message
        assert message, name
        return (Node(self.source, message, [span], self.depth + 1) for span in self.spans(name))

    def element(self, name: str, index: int) -> Node:
        """One element of a repeated message field."""
        message = self.type.by_key[name].message
        assert message, name
        return Node(self.source, message, [self.spans(name)[index]], self.depth + 1)

    def entries(self, name: str) -> dict[Any, Node]:
        """A map's entry messages by key, but not its `cut_entries`. The last of a key wins."""
        entries = (entry for entry in self.each(name) if not _has_lost_its_value(entry))
        return {entry["key"]: entry for entry in entries if not _is_demoted(entry)}

    def cut_entries(self, name: str) -> list[Node]:
        """Those of a map's entries that are cut short before their value, or inside it."""
        return list(filter(_has_lost_its_value, self.each(name)))

    def is_implied_zero(self, field: Field) -> bool:
        """Whether a singular field without presence is zero, which is the same as absent."""
        if field.has_presence or field.message or field.repeated:
            return False
        if field.kind in ("string", "bytes"):
            return self.blob(field.key).size == 0
        value = self[field.key]
        return not value and math.copysign(1, value) > 0

    def enum_name(self, name: str) -> str:
        """The value's name, or its number as text when the enum does not list it."""
        field, number = self.type.by_key[name], self[name]
        enum = field.enum or field.held_enum
        return enum.names.get(number, str(number)) if enum else str(number)

    def blob(self, name: str) -> Slice:
        """A singular bytes or string field, unread."""
        spans = self.spans(name)
        return Slice(self.source, *(payload(spans[-1]) if spans else (0, 0)))

    def blobs(self, name: str) -> list[Slice]:
        """Each occurrence's payload, unread. Joined, those of a number field are one packed run."""
        return [Slice(self.source, *payload(span)) for span in self.spans(name)]

    def held_type(self, field: Field) -> Message | None:
        """The message in one of its bytes fields: by `formats.toml`, or by an Any's URL."""
        messages = self.type.schema.messages
        if cases := field.cases:
            selector = self.type.by_key[cases.by]
            value = (
                self.enum_name(cases.by)
                if selector.enum or selector.held_enum
                else _case_key(self[cases.by])
            )
            return messages.get(cases.messages.get(value, ""))
        if self.type.full_name == ANY and field.kind == "bytes":
            return messages.get(self["type_url"].rpartition("/")[2])
        return field.held_message

    def messages_in(self, field: Field) -> Iterator[Node]:
        """The messages that a field has, or that its bytes hold. None at all if it is absent."""
        spans, type = self.spans(field.key), field.message or self.held_type(field)
        if not spans or not type:
            return iter(())
        if field.repeated:
            return (Node(self.source, type, [span], self.depth + 1) for span in spans)
        return iter(
            [Node(self.source, type, spans if field.message else spans[-1:], self.depth + 1)]
        )

    def held(self, name: str, full_name: str | None = None) -> Node:
        """The message in a bytes field's last value: as named here, or by `held_type`."""
        declared = self.held_type(self.type.by_key[name])
        message = self.type.schema.messages[full_name] if full_name else declared
        assert message, name
        return Node(self.source, message, self.spans(name)[-1:], self.depth + 1)

    def unpacked(self) -> Node | None:
        """What this Any holds, when the schemas know its type."""
        return self.held("value") if self.held_type(self.type.by_key["value"]) else None

    @property
    def place(self) -> Place:
        """The message with its tag and length; for one in pieces, the first piece."""
        start, end = (self.pieces[0][START], self.pieces[0][END]) if self.pieces else (0, 0)
        return self.source.place(start, end)

    def place_of(self, name: str, index: int = -1) -> Place:
        """One occurrence of a field, or the message itself when the field is absent."""
        spans = self.spans(name)
        return self.source.place(spans[index][START], spans[index][END]) if spans else self.place

    def values_in(self, field: Field, span: Span) -> list[Any]:
        """The values in one occurrence of a field that is not a message."""
        _, wire_type, _, body, end, value = span
        if wire_type == VARINT:
            return [FROM_VARINT[field.kind](value)]
        data = self.source.read(body, end - body)
        if field.kind == "string":
            return [string_value(data)]
        if field.kind == "bytes":
            return [data]
        numbers = unpack(field.kind, data)
        if field.enum and field.enum.closed:
            return [number for number in numbers if number in field.enum.names]
        return numbers

    def _index(self) -> dict[str, list[Span]]:
        if self._fields is None:
            self._fields = self._sorted(self._scan())
        return self._fields

    def _sorted(self, spans: list[Span]) -> dict[str, list[Span]]:
        """Sort occurrences into fields by key, the unknown, and the overridden, which go."""
        fields: dict[str, list[Span]] = {}
        chosen: dict[str, str] = {}
        by_number = self.type.by_number
        if self.type.message_set:
            spans = [message_set.unwrapped(self.source, self.type, span) for span in spans]
        for span in spans:
            number, wire_type, _, body, end, value = span
            field = by_number.get(number)
            if field is None or not field.accepted >> wire_type & 1:
                self._unknown.append(span)
            elif wire_type == LEN and body + value > end and not _survives_a_cut(field):
                self._cut = span
            elif field.enum and wire_type == VARINT and is_unlisted(field, value):
                self._unknown.append(span)
            else:
                key = field.key
                if field.oneof:
                    if chosen.setdefault(field.oneof, key) != key:
                        del fields[chosen[field.oneof]]
                    chosen[field.oneof] = key
                fields.setdefault(key, []).append(span)
        return fields

    def _scan(self) -> list[Span]:
        spans: list[Span] = []
        if self.depth <= MAX_DEPTH:
            for piece in self.pieces:
                body = piece[BODY]
                end = min(body + piece[VALUE], piece[END])
                spans += scan_past_damage(self.source, self.type, body, end)[0]
                if len(spans) >= MAX_FIELDS_PER_MESSAGE:
                    raise InputError(
                        f"The {self.type.name} at offset {body:,} has more than "
                        f"{MAX_FIELDS_PER_MESSAGE:,} fields, the most that Wirebook reads."
                    )
        return spans


def is_unlisted(field: Field, raw: int) -> bool:
    """Whether a closed enum turns this varint into an unknown field."""
    return field.enum is not None and field.enum.closed and as_int32(raw) not in field.enum.names


def _case_key(value: object) -> str:
    """A value as it is written for a key in `formats.toml`."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _survives_a_cut(field: Field) -> bool:
    return bool(field.message or field.held_message or field.packable)


def _has_lost_its_value(entry: Node) -> bool:
    if entry.has("value") or entry.type.by_key["value"].untyped:
        return False
    return is_cut(entry.pieces[0]) or entry.cut_value() is not None


def _is_demoted(entry: Node) -> bool:
    """A map entry whose value a closed enum does not list is unknown as a whole."""
    value = entry.type.by_key["value"]
    return value.enum is not None and any(
        span[:2] == (value.number, VARINT) for span in entry.unknown()
    )
