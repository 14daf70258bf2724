"""The well-known types that read as one string: times, durations and field masks."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import datetime, timedelta

from wirebook_explorer.wire.node import Node

TIMESTAMP = "google.protobuf.Timestamp"
DURATION = "google.protobuf.Duration"
FIELD_MASK = "google.protobuf.FieldMask"

_LONGEST_DURATION = 315_576_000_000


def as_string(node: Node) -> str | None:
    """Its ProtoJSON spelling; None for any other message, or a value that has no spelling."""
    name = node.type.full_name
    if name in (TIMESTAMP, DURATION):
        return (timestamp if name == TIMESTAMP else duration)(node["seconds"], node["nanos"])
    return field_mask(node["paths"]) if name == FIELD_MASK else None


def field_mask(paths: Iterable[str]) -> str | None:
    """The paths in camel case, unless that could not be turned back into the same paths."""
    joined = ",".join(paths)
    camel = re.sub(r"_(.)", lambda m: m[1].upper() if m[1].islower() else m[0], joined)
    return None if "_" in camel or any(map(str.isupper, joined)) else camel


def timestamp(seconds: int, nanos: int) -> str | None:
    try:
        moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    except OverflowError:
        return None
    return f"{moment.isoformat()}{_fraction(nanos)}Z" if 0 <= nanos < 10**9 else None


def duration(seconds: int, nanos: int) -> str | None:
    if abs(seconds) > _LONGEST_DURATION or abs(nanos) >= 10**9 or seconds * nanos < 0:
        return None
    sign = "-" if seconds < 0 or nanos < 0 else ""
    return f"{sign}{abs(seconds)}{_fraction(abs(nanos))}s"


def _fraction(nanos: int) -> str:
    """No digits, or three, six or nine."""
    digits = f"{nanos:09}".removesuffix("000").removesuffix("000")
    return f".{digits}" if nanos else ""
