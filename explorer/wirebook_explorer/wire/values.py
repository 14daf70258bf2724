"""From a field's bytes to its value."""

from __future__ import annotations

import codecs
import math
import re
import struct
from collections.abc import Callable
from typing import Any

from wirebook_explorer.core.varint import OVERLONG_VARINT, UINT64_MASK, are_whole_varints
from wirebook_explorer.schema.model import I32, I64, VARINT, Field, Message
from wirebook_explorer.wire.scan import NUMBER, WIRE_TYPE, Span

FIXED_CODES = {
    "float": "f",
    "fixed32": "I",
    "sfixed32": "i",
    "double": "d",
    "fixed64": "Q",
    "sfixed64": "q",
}
"""`struct` codes, which NumPy reads too."""
FIXED_SIZES = {I32: 4, I64: 8}
EXACTLY_SCALED = (1e-4, 1e6)
"""A float32 in this range is brought to 6 to 9 whole digits by a power of ten, with no rounding."""
_SCALES_BY_EXPONENT = {e: [10.0 ** (n - 1 - e) for n in range(6, 10)] for e in range(-4, 6)}
_as_float32 = struct.Struct("<f").pack
_FLOAT32_OVERFLOW = 3.4028235677973366e38
CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def as_int32(raw: int) -> int:
    return (raw + 2**31 & 2**32 - 1) - 2**31


def as_int64(raw: int) -> int:
    return raw - 2**64 if raw >> 63 else raw


def unzigzag(raw: int) -> int:
    return raw >> 1 ^ -(raw & 1)


FROM_VARINT: dict[str, Callable[[int], int]] = {
    "int32": as_int32,
    "enum": as_int32,
    "int64": as_int64,
    "uint32": lambda raw: raw & 2**32 - 1,
    "uint64": int,
    "sint32": lambda raw: unzigzag(raw & 2**32 - 1),
    "sint64": unzigzag,
    "bool": bool,
}
_ALWAYS_CONVERTED = ("sint32", "sint64", "bool")
"""A varint of any other kind stands for itself, as far as the largest int32."""


def unpack(kind: str, data: bytes) -> list[Any]:
    """Every whole number in a packed run, up to any damage, which `validate` reports."""
    if code := FIXED_CODES.get(kind):
        return list(struct.unpack_from(f"<{len(data) // struct.calcsize(code)}{code}", data))
    raw = list(data) if data.isascii() else _varints(data)
    if kind in _ALWAYS_CONVERTED or (raw and max(raw) >> 31):
        return list(map(FROM_VARINT[kind], raw))
    return raw


def is_whole_run(field: Field, data: bytes) -> bool:
    """Whether a packed run is nothing but whole numbers."""
    if size := FIXED_SIZES.get(field.element_wire_type):
        return len(data) % size == 0
    return are_whole_varints(data)


def _varints(data: bytes) -> list[int]:
    if overlong := OVERLONG_VARINT.search(data):
        data = data[: overlong.start()]
    numbers, value, shift = [], 0, 0
    for byte in data:
        if byte > 0x7F:
            value |= byte - 0x80 << shift
            shift += 7
        else:
            numbers.append((value | byte << shift) & UINT64_MASK)
            value = shift = 0
    return numbers


def string_value(data: bytes) -> str:
    """Bytes that are not UTF-8 read as `\\xNN`, so nothing is lost and the text stays printable."""
    return data.decode("utf-8", "backslashreplace")


def field_of(message: Message | None, span: Span) -> Field | None:
    """The field that this occurrence belongs to; None when it is unknown."""
    field = message.by_number.get(span[NUMBER]) if message else None
    return field if field and field.accepted >> span[WIRE_TYPE] & 1 else None


def untyped_field_of(message: Message | None, span: Span) -> Field | None:
    """The field that this occurrence belongs to, if that field's type is in a missing import."""
    field = message.by_number.get(span[NUMBER]) if message else None
    return field if field and field.untyped >> span[WIRE_TYPE] & 1 else None


def is_utf8(data: bytes, *, whole: bool = True) -> bool:
    """Unless `whole`, the data may stop in the middle of a character."""
    try:
        codecs.utf_8_decode(data, "strict", whole)
    except UnicodeDecodeError:
        return False
    return True


def is_text(data: bytes, *, whole: bool = True) -> bool:
    """Whether it is UTF-8 without control characters other than tabs and line ends."""
    return is_utf8(data, whole=whole) and not CONTROL_BYTE.search(data)


def default_value(field: Field) -> Any:
    """What a singular field that is not a message reads as when absent."""
    text = field.default
    if field.enum:
        return field.enum.numbers[text] if text else field.enum.values[0].number
    if field.kind == "string":
        return text or ""
    if field.kind == "bytes":
        return (text or "").encode("latin-1").decode("unicode_escape").encode("latin-1")
    if field.kind == "bool":
        return text == "true"
    if field.element_wire_type == VARINT or "fixed" in field.kind:
        return int(text or 0)
    return float(text or 0)


def shortest_float32(value: float) -> float:
    """The double with the fewest digits that rounds to the same float32: 0.1, not 0.10000000149."""
    if EXACTLY_SCALED[0] <= abs(value) < EXACTLY_SCALED[1]:
        bits = _as_float32(value)
        for scale in _SCALES_BY_EXPONENT[math.floor(math.log10(abs(value)))]:
            if _as_float32(candidate := round(value * scale) / scale) == bits:
                return candidate
    elif math.isfinite(value):
        bits = _as_float32(value)
        for digits in ("%.6g", "%.7g", "%.8g", "%.9g"):
            candidate = float(digits % value)
            if abs(candidate) < _FLOAT32_OVERFLOW and _as_float32(candidate) == bits:
                return candidate
    return value


def float_text(value: float, *, is_double: bool) -> str:
    """For a cell of a table: `0.1`, `2`, `NaN`."""
    if math.isnan(value):
        return "NaN"
    return repr(value if is_double else shortest_float32(value)).removesuffix(".0")
