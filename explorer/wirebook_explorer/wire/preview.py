"""A field's value on one line, however large the field is."""

from __future__ import annotations

from typing import Any, NamedTuple

from wirebook_explorer.core.source import Source
from wirebook_explorer.core.wording import byte_size, shortened
from wirebook_explorer.schema.model import LEN, SGROUP, Field, Message
from wirebook_explorer.wire import guess, well_known
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.declared.labels import label_of, text_of
from wirebook_explorer.wire.declared.notations import written
from wirebook_explorer.wire.declared.scope import Scope
from wirebook_explorer.wire.node import ANY, Node
from wirebook_explorer.wire.prototext import quoted
from wirebook_explorer.wire.scan import END, NUMBER, WIRE_TYPE, Span, is_cut, payload, scan
from wirebook_explorer.wire.values import (
    field_of,
    is_text,
    shortest_float32,
    string_value,
    unpack,
    untyped_field_of,
)

_WIDTH = 120
_SHOWN_BYTES = 16
_SHOWN_NUMBERS = 8
_NESTED_LEVELS = 3
_COMMENT_WIDTH = 400
_LONGEST_EXPLAINED = 256
"""Longer strings and bytes are shown as they are, whatever is declared about them."""


class Preview(NamedTuple):
    """Writes the fields of one message. A declared value reads as what it stands for."""

    source: Source
    choices: Choices
    scope: Scope | None = None
    """None if the message has no type."""

    @classmethod
    def of(
        cls, source: Source, choices: Choices, type: Message | None, start: int, end: int
    ) -> Preview:
        """For a file's message, or a record."""
        scope = Scope(Node.over(source, type, start, end)) if type else None
        return cls(source, choices.inside(None, type), scope)

    def inside(self, span: Span, type: Message | None) -> Preview:
        """For the message in one of its fields."""
        scope = Scope(Node(self.source, type, [span]), self.scope) if type else None
        return Preview(self.source, self.choices.inside(span, type), scope)

    def value(
        self, field: Field | None, span: Span, kind: str = "", width: int = _WIDTH, level: int = 0
    ) -> str:
        """Without a field, it is read as `kind`, or else as was chosen or is likeliest.

        At `level` 0 it stands alone, and so has room for the stored value beside what that means.
        """
        source, (start, end) = self.source, payload(span)
        message = field and (field.message or (self.scope and self.scope.node.held_type(field)))
        kind = "message" if message else field.kind if field else kind
        kind = kind or self.choices.interpretation(source, span)
        if kind == "message":
            text = self.inside(span, message or None).message(start, end, width, level + 1)
            return f"{{{text}}}" if level or not text else text
        if kind in ("string", "bytes"):
            stored = bytes_text(source, start, end, width, as_text=kind == "string")
            if not field or end - start > _LONGEST_EXPLAINED or is_cut(span):
                return stored
            data = source.read(start, end - start)
            value = string_value(data) if kind == "string" else data
            return self._explained(field, value, stored, width, level)
        is_run, kind = span[WIRE_TYPE] in (LEN, SGROUP), guess.PACKED.get(kind, kind)
        numbers = unpack(kind, source.read(start, min(end - start, 10 * (_SHOWN_NUMBERS + 1))))
        texts = [
            self._explained(field, number, number_text(field, kind, number), width, level + is_run)
            for number in numbers[:_SHOWN_NUMBERS]
        ]
        more = ", …" if len(numbers) > _SHOWN_NUMBERS else ""
        return f"[{', '.join(texts)}{more}]" if is_run else texts[0]

    def message(self, start: int, end: int, width: int = _WIDTH, level: int = 1) -> str:
        """The message itself, which lies in this range: its label, or its first few fields."""
        type = self.scope.node.type if self.scope else None
        if self.scope and type and type.label and (label := label_of(self.scope)):
            return _one_line(label, width)
        if self.scope and end - start < 256 and (text := well_known.as_string(self.scope.node)):
            return text
        if level > _NESTED_LEVELS:
            return "…" if end > start else ""
        words, position = [], start
        for span in scan(self.source, start, end, 8)[0]:
            if width <= 0:
                break
            field = field_of(type, span)
            value = self.value(field, span, width=width, level=level)
            named = field or untyped_field_of(type, span)
            name = named.key if named else self.choices.name_of(span[NUMBER]) or span[NUMBER]
            words.append(f"{name}: {value}")
            width -= len(words[-1]) + 2
            position = span[END]
        return ", ".join([*words, "…"] if position < end else words)

    def meaning_of(self, field: Field, value: Any, width: int = _WIDTH) -> str | None:
        """What a reference leads to, or a value in its notation. None for any other value."""
        if target := self.scope and self.scope.follow(field, value):
            text = _one_line(text_of(target.scope, target.field, target.value), width)
            return f'"{text}"' if isinstance(target.value, str) or not text else text
        notation = written(field, value)
        return notation and _one_line(notation, width)

    def _explained(
        self, field: Field | None, value: Any, stored: str, width: int, level: int
    ) -> str:
        meaning = field and (field.refers or field.shows) and self.meaning_of(field, value, width)
        if not field or not meaning:
            return stored
        if level:
            return meaning
        return f"{stored} → {meaning}" if field.refers else f"{meaning} ({stored})"


def number_text(field: Field | None, kind: str, number: Any) -> str:
    enum = field and (field.enum or field.held_enum)
    if enum and number in enum.names:
        return enum.names[number]
    return repr(shortest_float32(number) if kind == "float" else number).lower()


def bytes_text(source: Source, start: int, end: int, width: int, *, as_text: bool) -> str:
    head = source.read(start, min(end - start, max(width, _SHOWN_BYTES)))
    is_all = len(head) == end - start
    if is_readable := is_text(head, whole=is_all):
        head = head.decode("utf-8", "ignore").encode()  # Less any character that is cut in two.
    if as_text or is_readable:
        return quoted(head, as_text=True) + ("" if is_all else f"… ({byte_size(end - start)})")
    more = f" … ({byte_size(end - start)})" if end - start > _SHOWN_BYTES else ""
    return head[:_SHOWN_BYTES].hex(" ").upper() + more


def record_text(
    source: Source, choices: Choices, type: Message | None, start: int, end: int, is_message: bool
) -> str:
    """A record, which may not be protobuf at all."""
    if is_message:
        return Preview.of(source, choices, type, start, end).message(start, end, 2 * _WIDTH)
    return bytes_text(source, start, end, 2 * _WIDTH, as_text=False)


def remark(scope: Scope, field: Field, value: Any) -> str | None:
    """For text format, which keeps each stored value: what one stands for."""
    node = scope.node
    if field.held_enum:
        return field.held_enum.names.get(value)
    if field.kind == "bytes" and node.type.full_name != ANY and node.held_type(field):
        span = next(s for s in node.spans(field.key) if node.values_in(field, s) == [value])
        return Preview(node.source, Choices(), scope).value(field, span, width=_COMMENT_WIDTH)
    if not field.refers and not field.shows:
        return None
    value = string_value(value) if field.kind == "string" else value
    return Preview(node.source, Choices(), scope).meaning_of(field, value, _COMMENT_WIDTH)


def _one_line(text: str, width: int) -> str:
    text = shortened(text, max(width, 2 * _SHOWN_BYTES + 8))
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    )
