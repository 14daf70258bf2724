"""The values of attributes as short text."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from wirebook_explorer.schema.model import LEN
from wirebook_explorer.wire.node import Node

_MOST_LISTED = 24
_LONGEST_TEXT = 400


def listing(node: Node, name: str, show: Callable[[Any], str] = str) -> str:
    """A repeated field as `[1, 2, …]`, reading no more of it than is shown."""
    field, spans = node.type.by_key[name], node.spans(name)
    values: list[Any] = []
    for index, span in enumerate(spans[: _MOST_LISTED + 1]):
        number, wire_type, start, body, end, size = span
        if field.message:
            values.append(node.element(name, index))
        else:
            end = min(end, body + _LONGEST_TEXT) if wire_type == LEN else end
            values += node.values_in(field, (number, wire_type, start, body, end, size))
    more = ["…"] if len(values) > _MOST_LISTED else []
    return f"[{', '.join([*map(show, values[:_MOST_LISTED]), *more])}]"


def quoted(data: bytes) -> str:
    """Text in quotes, or anything else as a bytes literal."""
    try:
        shown = _LONGEST_TEXT
        text = repr(data[:shown].decode())
    except UnicodeDecodeError:
        shown = _LONGEST_TEXT // 4
        text = repr(data[:shown])
    return f"{text}…" if len(data) > shown else text


def quoted_field(node: Node, name: str) -> str:
    return quoted(node.blob(name).read(0, _LONGEST_TEXT + 1))
