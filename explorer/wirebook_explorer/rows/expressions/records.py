"""A message as a value in an expression."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Protocol

from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire.decoding.python import python_value
from wirebook_explorer.wire.node import Node

_TIMESTAMP, _DURATION = "google.protobuf.Timestamp", "google.protobuf.Duration"
_WRAPPER = re.compile(r"google\.protobuf\.(Double|Float|U?Int(32|64)|Bool|String|Bytes)Value")


class Owner(Protocol):
    """Many messages of one type."""

    type: Message

    def node(self, index: int) -> Node: ...
    def values(self, key: str) -> list[Any]: ...
    def has(self, key: str) -> list[bool]: ...


class Record:
    """One of many messages. A field is read, in all of them, when it is first asked for."""

    __slots__ = ("index", "owner")

    def __init__(self, owner: Owner, index: int) -> None:
        self.owner, self.index = owner, index

    def __eq__(self, other: object) -> bool:
        one, another = plain_pair(self, other)
        if isinstance(one, Record) and isinstance(another, Record):
            return bool(python_value(one.node) == python_value(another.node))
        return not isinstance(one, Record) and one == another

    @property
    def node(self) -> Node:
        return self.owner.node(self.index)

    def get(self, key: str) -> Any:
        return self.owner.values(key)[self.index]

    def has(self, key: str) -> bool:
        return self.owner.has(key)[self.index]


class Absent(Record):
    """A message that is not set. It counts as None, except that its fields read as defaults."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return False


class Guessed(dict[str, Any]):
    """A message without a schema, by field number. Unlike a map, it is one value to a loop."""


def plain(value: Any) -> Any:
    """A time as seconds, a wrapper as its value, and an absent message as None."""
    if not isinstance(value, Record):
        return value
    if isinstance(value, Absent):
        return None
    name = value.owner.type.full_name
    if name in (_TIMESTAMP, _DURATION):
        seconds, nanos = value.get("seconds"), value.get("nanos")
        return (seconds * 10**9 + nanos) / 10**9
    return value.get("value") if _WRAPPER.fullmatch(name) else value


def plain_pair(one: Any, other: Any) -> tuple[Any, Any]:
    """Two operands in forms that go together, where they have such forms."""
    return plain(_like(one, other)), plain(_like(other, one))


def _like(value: Any, other: Any) -> Any:
    """Text as bytes beside bytes, and as seconds beside a time."""
    if not isinstance(value, str):
        return value
    if isinstance(other, bytes):
        return value.encode()
    name = other.owner.type.full_name if isinstance(other, Record) else ""
    with suppress(ValueError):
        if name == _DURATION:
            return float(value.removesuffix("s"))
        if name == _TIMESTAMP:
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return value
