"""From a value in text format to its bytes, for a field with a schema or without one."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import Source
from wirebook_explorer.schema.model import I32, I64, LEN, SGROUP, VARINT, Field, Message
from wirebook_explorer.wire.guess import interpretations
from wirebook_explorer.wire.scan import WIRE_TYPE, Span
from wirebook_explorer.wire.text.parser import parse_text, parse_values
from wirebook_explorer.wire.text.tokens import integer
from wirebook_explorer.wire.values import is_utf8

_FIXED_BITS = {I32: 32, I64: 64}


def values_of(text: str, field: Field, *, only_one: bool) -> list[bytes]:
    """Each value's bytes, without a tag. A message's braces may be left out."""
    text = text.strip()
    if field.message and not text.startswith(("{", "<") if only_one else ("{", "<", "[")):
        text = f"{{{text}\n}}"
    try:
        if only_one and text.startswith("["):
            raise ValueError("one value is wanted here, not a list.")
        values = parse_values(text, field)
        if field.checks_utf8 and not all(map(is_utf8, values)):
            raise ValueError("a string must be valid UTF-8.")
    except ValueError as error:
        needs_quotes = field.kind in ("string", "bytes") and not text.startswith(('"', "'", "["))
        hint = (
            f" Text needs quotes, as in {json.dumps(text, ensure_ascii=False)}."
            if needs_quotes
            else ""
        )
        raise InputError(f"{field.name} is {field.type_label}: {error}{hint}") from None
    return values


def message_bytes(text: str, type: Message | None) -> bytes:
    """A whole message, from its fields in text format. Raises InputError at the first mistake."""
    if braced := re.fullmatch(r"\s*\{(.*)\}\s*", text, re.DOTALL):
        text = braced[1]
    parsed = parse_text(text, type)
    if parsed.mistakes:
        mistake = parsed.mistakes[0]
        raise InputError(f"Line {mistake.line}, column {mistake.column}: {mistake.message}")
    return parsed.data


def key_bytes(key: object, field: Field) -> bytes:
    """A key, as a path gives it, for the `key` field of a map's entries."""
    if isinstance(key, str) and field.kind == "string":
        return key.encode(errors="surrogateescape")
    return values_of(json.dumps(key), field, only_one=True)[0]


def stand_in(number: int, source: Source, present: Sequence[Span], text: str | None) -> Field:
    """A repeated field that can take this value, for a number that no schema describes.

    It has the wire type of what is `present`, or else the one that the text suggests. Without text,
    it is a message, which a path is going into.
    """
    text = "{" if text is None else text.strip()
    element = text.removeprefix("[").partition(",")[0].strip(" ]")
    wire_type = present[0][WIRE_TYPE] if present else _wire_type_of(element)
    if wire_type == SGROUP or (wire_type == LEN and element.startswith(("{", "<"))):
        kind = "group" if wire_type == SGROUP else "message"
    elif wire_type == LEN:
        kind = "bytes"
    elif wire_type == VARINT:
        kind = "bool" if element in ("true", "false") else "int64" if "-" in text else "uint64"
    else:
        bits, real = _FIXED_BITS[wire_type], "float" if wire_type == I32 else "double"
        was_real = bool(present) and interpretations(source, present[0])[0] == real
        is_real = integer(element) is None or (was_real and not element.startswith("0x"))
        kind = real if is_real else f"sfixed{bits}" if "-" in text else f"fixed{bits}"
    field = Field(full_name=f"#{number}", number=number, kind=kind, repeated=True)
    if kind in ("message", "group"):
        field.message = Message(full_name="A message without a schema")
    return field


def _wire_type_of(text: str) -> int:
    if text.startswith(("<", "{", '"', "'")):
        return SGROUP if text.startswith("<") else LEN
    if text in ("true", "false") or integer(text) is not None:
        return VARINT
    return I32 if text.endswith("f") and not text.endswith("inf") else I64
