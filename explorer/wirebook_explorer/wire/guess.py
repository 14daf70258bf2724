"""Interpretations of a field without a schema. The bytes cannot say which one is right."""

from __future__ import annotations

import struct

from wirebook_explorer.core.limits import PROBE_FIELDS
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.varint import are_whole_varints
from wirebook_explorer.schema.model import I32, I64, LEN, SGROUP, VARINT, Message
from wirebook_explorer.wire.scan import NUMBER, VALUE, WIRE_TYPE, Span, is_cut, payload, scan
from wirebook_explorer.wire.stretches import divides_into_fields
from wirebook_explorer.wire.values import (
    field_of,
    is_text,
    shortest_float32,
    unpack,
    untyped_field_of,
)

SNIFFED_BYTES = 4096
_FIELDS_COMPARED = 200
SNIFFED_FIELDS = 512
LARGEST_LIKELY_NUMBER = 2**17
_FIXED_KINDS = {I32: ("float", "fixed32", "sfixed32"), I64: ("double", "fixed64", "sfixed64")}

PACKED = {
    "packed varints": "int64",
    "packed zigzag": "sint64",
    "packed floats": "float",
    "packed fixed32": "fixed32",
    "packed doubles": "double",
    "packed fixed64": "fixed64",
}
"""The interpretations of a LEN field as a run, and the kind of number in each."""


def interpretations(source: Source, span: Span) -> list[str]:
    """Every way that the field can be read, the likeliest first: a field kind, or one of PACKED."""
    wire_type, (start, end) = span[WIRE_TYPE], payload(span)
    if wire_type == SGROUP:
        return ["message"]
    if wire_type == VARINT:
        first = ["int64", "uint64"] if span[VALUE] >> 63 else ["uint64", "int64"]
        return [*first, "sint64", *(["bool"] if span[VALUE] < 2 else [])]
    head = source.read(start, min(end - start, SNIFFED_BYTES))
    if wire_type == LEN:
        return _len_interpretations(source, span, head)
    real, *whole = _FIXED_KINDS[wire_type]
    return [real, *whole] if isinstance(likeliest_fixed(head), float) else [*whole, real]


def likeliest_fixed(data: bytes) -> float | int:
    """Four or eight bytes as a real number if they make one of an everyday size; else unsigned."""
    is_double = len(data) == 8
    number: float = struct.unpack("<d" if is_double else "<f", data)[0]
    if number == 0 or 1e-12 < abs(number) < 1e15:
        return number if is_double else shortest_float32(number)
    return int.from_bytes(data, "little")


def parses(source: Source, start: int, end: int, fields: int = PROBE_FIELDS) -> bool:
    """Whether the range divides into fields, as far as recognition reads."""
    return scan(source, start, end, fields)[1] is None


def agrees(source: Source, type: Message, start: int, end: int) -> bool:
    """Whether its first fields, at any depth, are whole, and nearly all are ones of this type."""
    known = unknown = 0
    waiting = [(type, start, end)]
    while waiting and known + unknown < _FIELDS_COMPARED:
        type, start, end = waiting.pop()
        spans, damage = scan(source, start, end, SNIFFED_FIELDS)
        fields = [
            field_of(type, span) or untyped_field_of(type, span)
            for span in spans
            if span[NUMBER] in type.by_number
        ]
        if damage or not all(fields):
            return False
        known, unknown = known + len(fields), unknown + len(spans) - len(fields)
        for span in spans:
            if (field := field_of(type, span)) and field.message:
                waiting.append((field.message, *payload(span)))
    return known > 2 * unknown


def is_message(source: Source, start: int, end: int, *, cut: bool = False) -> bool:
    """Whether it starts with fields whose numbers are ones that people use."""
    spans, damage = scan(source, start, end, SNIFFED_FIELDS)
    if damage and not (cut and damage.code == "truncated"):
        return False
    return bool(spans) and all(span[NUMBER] <= LARGEST_LIKELY_NUMBER for span in spans)


def _len_interpretations(source: Source, span: Span, head: bytes) -> list[str]:
    start, end = payload(span)
    text = is_text(head, whole=len(head) == end - start)
    message = is_message(source, start, end, cut=is_cut(span))
    # A newline is also the commonest first tag; any other text that parses does so by accident.
    if message and (not text or head.startswith(b"\n")):
        likeliest = "message"
    else:
        likeliest = "string" if text else "bytes"
    possible = ["message", "string", "packed varints", "packed zigzag"]
    if (end - start) % 4 == 0:
        possible += ["packed floats", "packed fixed32"]
    if (end - start) % 8 == 0:
        possible += ["packed doubles", "packed fixed64"]
    return [likeliest, *(other for other in (*possible, "bytes") if other != likeliest)]


def numbers_as(source: Source, span: Span, interpretation: str) -> list[int | float]:
    """A field's one number, or all those of a packed run, under one of its interpretations."""
    (start, end), kind = payload(span), PACKED.get(interpretation, interpretation)
    numbers = unpack(kind, source.read(start, end - start))
    return list(map(shortest_float32, numbers)) if kind == "float" else numbers


def explains_every_byte(source: Source, span: Span, interpretation: str) -> bool:
    start, end = payload(span)
    if interpretation == "message":
        return divides_into_fields(source, start, end)
    if PACKED.get(interpretation) in ("int64", "sint64"):
        return are_whole_varints(source.read(start, end - start))
    return True
