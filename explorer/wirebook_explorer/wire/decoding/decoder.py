"""The one way from a message to values. A subclass says what form the values take."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any, ClassVar

from wirebook_explorer.core.limits import MAX_DEPTH
from wirebook_explorer.schema.model import LEN, Field, Message
from wirebook_explorer.wire.decoding.conversion import Conversion, Convert, UnusualError
from wirebook_explorer.wire.decoding.large import READ_AT_ONCE, packed_pieces, set_apart
from wirebook_explorer.wire.decoding.readers import (
    REFUSALS,
    Reader,
    checks_all_of,
    make_reader,
    refuse,
)
from wirebook_explorer.wire.guessed import guessed_value
from wirebook_explorer.wire.node import ANY, Node
from wirebook_explorer.wire.scan import WIRE_TYPE, payload
from wirebook_explorer.wire.stretches import Stretch, sound_stretches
from wirebook_explorer.wire.values import untyped_field_of

MESSAGES_BEFORE_A_READER = 8
"""Generating a reader takes about as long as reading this many messages without one."""


class Decoder(ABC):
    """Gives what survives of any message, and never raises on damage.

    Most messages go through a generated reader. One that is large, or that its reader refuses, is
    taken apart a level at a time by `Node`, and its parts go back to the readers. Keep a decoder
    for as long as there are messages, since it keeps its readers.
    """

    opens_held_messages: ClassVar[bool] = False
    """Whether bytes that `formats.toml` says hold a message are given as that message."""

    def __init__(self) -> None:
        self.conversion = cache(self._conversion)
        self._reader = cache(self._make_reader)
        self._fields_reader = cache(self._make_fields_reader)
        self._met = Counter[Message]()
        self._has_met_unknown = False

    def message(self, node: Node) -> Any:
        if len(node.pieces) == 1 and self._has_earned_a_reader(node.type):
            start, end = payload(node.pieces[0])
            if end - start <= READ_AT_ONCE and node.depth < MAX_DEPTH:
                data = node.source.read(start, end - start)
                try:
                    return self._reader(node.type)(data, 0, end - start, node.depth)
                except REFUSALS:
                    pass
        node, stretches = set_apart(node, self._is_readable)
        self._notice_unknown(node)
        if node.type.full_name == ANY and not node.cut_value() and (inner := node.unpacked()):
            return self._any(node["type_url"], inner.type, self.message(inner))
        parts = [node]
        return self._finished(node, self._fields(node, stretches, parts), parts)

    def field(self, node: Node, field: Field) -> Any:
        """One field's value, or its default if it is absent."""
        if field.element.untyped:
            return self._untyped(node, field)
        if field.is_map:
            return self._map(node, field)
        if field.repeated:
            return self._sequence(self._batches(node, field))
        if field.message:
            return self.message(node[field.key])
        if self._holds_a_message(node, field):
            return self.message(node.held(field.key))
        return self.conversion(field).of_one(node[field.key])

    def element(self, field: Field, value: Any) -> Any:
        """A singular field's value as `Node` gives it, or one of a repeated field's."""
        if isinstance(value, Node):
            return self.message(value)
        return self.conversion(field).of_one(value)

    # The form of the values

    @abstractmethod
    def _conversion(self, field: Field) -> Conversion: ...

    @abstractmethod
    def _any(self, url: str, type: Message, value: Any) -> Any:
        """An Any, given the message inside it."""

    def _finisher(self, type: Message) -> Convert | None:
        """From the dict of a message's fields to its value, if the two differ."""
        return None

    def _finished(self, node: Node, fields: dict[str, Any], parts: list[Node]) -> Any:
        """The same on the general path, where there may be something to report.

        `parts` are the node and any stretches of its maps that no reader took.
        """
        return fields

    def _sequence(self, batches: Iterator[list[Any]]) -> Any:
        """A repeated field, given its values a few at a time. It must be false if empty."""
        return list(chain.from_iterable(batches))

    def _notice_unknown(self, node: Node) -> None:  # noqa: B027 (optional)
        """Called with each message on the general path, whose unknown fields are left out."""

    def _may_skip_unknown(self, type: Message) -> bool:
        """Whether a reader may pass over this type's unknown fields without notice."""
        return True

    # Generated readers

    def _has_earned_a_reader(self, type: Message) -> bool:
        self._met[type] += 1
        return self._met[type] > MESSAGES_BEFORE_A_READER

    def _is_readable(self, field: Field) -> bool:
        """Whether a generated reader can take the field, which it sees without its siblings."""
        is_chosen = self.opens_held_messages and field.cases
        return not (field.kind == "group" or field.element.untyped or is_chosen)

    def _skips_unknown(self, type: Message) -> bool:
        self._has_met_unknown = True
        return self._may_skip_unknown(type)

    def _make_fields_reader(self, type: Message) -> Reader:
        fields = [field for field in type.by_number.values() if self._is_readable(field)]
        return make_reader(type, fields, self.conversion, self._reader, self._skips_unknown)

    def _make_reader(self, type: Message) -> Reader:
        if type.full_name == ANY:
            return self._make_any_reader(type)
        read, finish = self._fields_reader(type), self._finisher(type)
        if finish is None:
            return read
        return lambda data, start, end, depth: finish(read(data, start, end, depth))

    def _make_any_reader(self, type: Message) -> Reader:
        read = make_reader(
            type, type.fields, lambda field: Conversion(field.name), refuse, self._skips_unknown
        )

        def read_any(data: bytes, start: int, end: int, depth: int) -> Any:
            fields = read(data, start, end, depth)
            url, value = fields.get("type_url", ""), fields.get("value", b"")
            inner = type.schema.messages.get(url.rpartition("/")[2])
            if inner is None or depth >= MAX_DEPTH:
                raise UnusualError
            return self._any(url, inner, self._reader(inner)(value, 0, len(value), depth + 1))

        return read_any

    # The general path

    def _fields(
        self, node: Node, stretches: dict[Field, list[Stretch]], parts: list[Node]
    ) -> dict[str, Any]:
        untyped = {field for span in node.unknown() if (field := untyped_field_of(node.type, span))}
        fields = {}
        for field in sorted([*node.present(), *untyped, *stretches], key=lambda f: f.number):
            if field in stretches:
                value = self._joined(node, field, stretches[field], parts)
            elif field in untyped or not node.is_implied_zero(field):
                value = self.field(node, field)
            else:
                continue
            if value or not field.repeated:
                fields[self.conversion(field).key] = value
        return fields

    def _joined(self, node: Node, field: Field, stretches: list[Stretch], parts: list[Node]) -> Any:
        read = (self._stretch(node, field, stretch) for stretch in stretches)
        if not field.is_map:
            batches = (self._batches(r, field) if isinstance(r, Node) else [r] for r in read)
            return self._sequence(chain.from_iterable(batches))
        entries: dict[Any, Any] = {}
        for each in read:
            if isinstance(each, Node):
                parts.append(each)
            entries.update(self._map(each, field) if isinstance(each, Node) else each)
        return entries

    def _stretch(self, node: Node, field: Field, stretch: Stretch) -> Any:
        """A list of its values or a dict of its entries; or a Node, if the reader refuses it."""
        source, size = node.source, stretch.end - stretch.start
        if size <= READ_AT_ONCE:
            with suppress(*REFUSALS):
                read = self._fields_reader(node.type)
                fields = read(source.read(stretch.start, size), 0, size, node.depth)
                if not self._has_met_unknown and checks_all_of(field):
                    sound_stretches(source)[stretch.start] = node.type, stretch
                return fields.get(self.conversion(field).key, [])
        alone = node.with_only(stretch.spans(source))
        self._notice_unknown(alone)
        return alone

    def _batches(self, node: Node, field: Field) -> Iterator[list[Any]]:
        if field.message or self._holds_a_message(node, field):
            for inner in node.messages_in(field):
                yield [self.message(inner)]
            return
        convert = self.conversion(field).of_many
        for span in node.spans(field.key):
            is_run = field.packable and span[WIRE_TYPE] == LEN
            for piece in packed_pieces(node.source, field, span) if is_run else [span]:
                yield convert(node.values_in(field, piece))

    def _map(self, node: Node, field: Field) -> dict[Any, Any]:
        entries = node.entries(field.key).items()
        return {
            self._map_key(field, key): self.field(entry, field.element) for key, entry in entries
        }

    def _untyped(self, node: Node, field: Field) -> Any:
        value = guessed_value(node, field)
        return {self._map_key(field, key): value[key] for key in value} if field.is_map else value

    def _map_key(self, field: Field, key: Any) -> Any:
        convert = self.conversion(field).map_key
        return convert(key) if convert else key

    def _holds_a_message(self, node: Node, field: Field) -> bool:
        is_any = node.type.full_name == ANY
        return self.opens_held_messages and not is_any and node.held_type(field) is not None
