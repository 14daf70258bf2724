"""A field's value on one line, however large the field is."""

from __future__ import annotations

from typing import Any

from wirebook_explorer.core.source import Source
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.schema.model import LEN, SGROUP, Field, Message
from wirebook_explorer.wire import guess, well_known
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.prototext import quoted
from wirebook_explorer.wire.scan import END, NUMBER, WIRE_TYPE, Span, payload, scan
from wirebook_explorer.wire.values import field_of, is_text, shortest_float32, unpack

_WIDTH = 120
_SHOWN_BYTES = 16
_SHOWN_NUMBERS = 8
_NESTED_LEVELS = 3


def value_text(
    source: Source,
    field: Field | None,
    span: Span,
    interpretation: str = "",
    width: int = _WIDTH,
    level: int = 0,
) -> str:
    """Without a field, the value is read as `interpretation`, or as the likeliest guess."""
    start, end = payload(span)
    message = (field.message or field.held_message) if field else None
    kind = "message" if message else field.kind if field else interpretation
    kind = kind or guess.interpretations(source, span)[0]
    if kind == "message":
        text = message_text(source, message, start, end, width, level + 1)
        return f"{{{text}}}" if level or not text else text
    if kind in ("string", "bytes"):
        return bytes_text(source, start, end, width, as_text=kind == "string")
    if span[WIRE_TYPE] not in (LEN, SGROUP):
        return number_text(field, kind, unpack(kind, source.read(start, end - start))[0])
    kind = guess.PACKED.get(kind, kind)
    head = source.read(start, min(end - start, 10 * (_SHOWN_NUMBERS + 1)))
    numbers = [number_text(field, kind, number) for number in unpack(kind, head)]
    if len(numbers) > _SHOWN_NUMBERS:
        numbers[_SHOWN_NUMBERS:] = ["…"]
    return f"[{', '.join(numbers)}]"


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


def message_text(
    source: Source, type: Message | None, start: int, end: int, width: int = _WIDTH, level: int = 1
) -> str:
    """Its first few fields."""
    if (
        type
        and end - start < 256
        and (text := well_known.as_string(Node.over(source, type, start, end)))
    ):
        return text
    if level > _NESTED_LEVELS:
        return "…" if end > start else ""
    words, position = [], start
    for span in scan(source, start, end, 8)[0]:
        if width <= 0:
            break
        field = field_of(type, span)
        value = value_text(source, field, span, width=width, level=level)
        words.append(f"{field.key if field else span[NUMBER]}: {value}")
        width -= len(words[-1]) + 2
        position = span[END]
    return ", ".join([*words, "…"] if position < end else words)


def record_text(
    source: Source, type: Message | None, start: int, end: int, is_message: bool
) -> str:
    """A record, which may not be protobuf at all."""
    if is_message:
        return message_text(source, type, start, end, 2 * _WIDTH)
    return bytes_text(source, start, end, 2 * _WIDTH, as_text=False)
