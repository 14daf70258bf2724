"""A stored number or bytes as people write it: a time, a size, an address."""

from __future__ import annotations

import math
from datetime import datetime, timedelta
from decimal import Context, Decimal
from typing import Any

from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.schema.declarations import TICKS_PER_SECOND, Notation
from wirebook_explorer.schema.model import Field
from wirebook_explorer.wire.values import is_utf8, shortest_float32

_EXACT = Context(prec=80)
_UNITS_UP_TO_A_SECOND = (("s", 0), ("ms", 3), ("µs", 6), ("ns", 9), ("ps", 12))
_UNITS_OF_A_MINUTE_OR_MORE = (("d", 86_400), ("h", 3600), ("min", 60))
_LONGEST_SECONDS = 10**18


def written(field: Field, value: Any) -> str | None:
    """One value in its field's notation. None if it has none, or the value does not suit it."""
    notation = field.shows
    if notation is None:
        return None
    if isinstance(value, bytes):
        return _bytes(notation.kind, value)
    if not math.isfinite(value):
        return None
    match notation.kind:
        case "hex":
            return hex(value % 2 ** int(field.kind[-2:]))
        case "ip":
            return _address((value % 2**32).to_bytes(4))
        case "size":
            return byte_size(value) if value >= 0 else None
    number = Decimal(repr(shortest_float32(value) if field.kind == "float" else value))
    if notation.kind == "quantity":
        return _quantity(number, notation)
    seconds = _EXACT.divide(number, TICKS_PER_SECOND[notation.unit])
    if abs(seconds) > _LONGEST_SECONDS:
        return None
    return _time(seconds) if notation.kind == "time" else _duration(seconds)


def _bytes(kind: str, data: bytes) -> str | None:
    match kind:
        case "uuid":
            parts = (data[:4], data[4:6], data[6:8], data[8:10], data[10:])
            return "-".join(part.hex() for part in parts) if len(data) == 16 else None
        case "ip":
            return _address(data) if len(data) in (4, 16) else None
        case "text":
            return data.decode() if is_utf8(data) else None
    return data.hex()


def _address(data: bytes) -> str:
    from ipaddress import ip_address

    return str(ip_address(data))


def _quantity(number: Decimal, notation: Notation) -> str:
    """Exact, so that 515074000 at a scale of 1e-7 is 51.5074 and not 51.507399999999997."""
    digits = _digits(_EXACT.multiply(number, Decimal(repr(notation.scale))))
    space = "" if notation.unit in ("", "°", "%") else " "
    return digits + space + notation.unit


def _time(seconds: Decimal) -> str | None:
    """RFC 3339, in UTC, with as many groups of three decimals as it takes."""
    whole = math.floor(seconds)
    try:
        moment = datetime(1970, 1, 1) + timedelta(seconds=whole)
    except OverflowError:
        return None
    decimals = _digits(_EXACT.subtract(seconds, whole)).partition(".")[2]
    padded = decimals.ljust(math.ceil(len(decimals) / 3) * 3, "0")
    return f"{moment.isoformat()}{'.' if padded else ''}{padded}Z"


def _duration(seconds: Decimal) -> str:
    """`1.5 ms` or `2 h 30 min`, with every digit."""
    if seconds < 0:
        return "-" + _duration(_EXACT.minus(seconds))
    if 0 < seconds < 60:
        units = (each for each in _UNITS_UP_TO_A_SECOND if seconds.adjusted() >= -each[1])
        unit, power = next(units, _UNITS_UP_TO_A_SECOND[-1])
        return f"{_digits(_EXACT.scaleb(seconds, power))} {unit}"
    parts = []
    for unit, size in _UNITS_OF_A_MINUTE_OR_MORE:
        count, seconds = _EXACT.divmod(seconds, size)
        parts += [f"{_digits(count)} {unit}"] if count else []
    return " ".join([*parts, f"{_digits(seconds)} s"] if seconds or not parts else parts)


def _digits(number: Decimal) -> str:
    return f"{_EXACT.normalize(number):f}"
