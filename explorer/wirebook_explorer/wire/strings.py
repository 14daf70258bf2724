"""A few string fields of very many small messages, without making a Node for each."""

from __future__ import annotations

from collections.abc import Sequence

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.varint import VarintTooLongError, read_varint
from wirebook_explorer.schema.model import LEN, VARINT
from wirebook_explorer.wire.node import Node

_STEP = 1024


def string_rows(parent: Node, name: str, columns: Sequence[str]) -> Job[list[list[list[str]]]]:
    """For each element of a repeated message field, every value of each of its `columns`.

    No column may belong to a oneof.
    """
    message = parent.type.by_key[name].message
    assert message, name
    fields = [message.by_key[column] for column in columns]
    slots = {field.tag: slot for slot, field in enumerate(fields)}
    source, spans = parent.source, parent.spans(name)
    rows: list[list[list[str]]] = []
    data, base, top = b"", 0, 0
    for count, span in enumerate(spans):
        if count % _STEP == _STEP - 1:
            yield Progress(f"Reading {name} names", count, len(spans))
        _, wire_type, _, body, end, _ = span
        if end > top:
            data, base = source.window(body)
            top = base + len(data)
        row = (
            _row(data, body - base, end - base, slots) if end <= top and wire_type == LEN else None
        )
        if row is None:
            node = Node(source, message, [span], parent.depth + 1)
            row = [[node.values_in(f, s)[0] for s in node.spans(f.key)] for f in fields]
        rows.append(row)
    return rows


def last_values(rows: list[list[list[str]]], column: int) -> list[str]:
    """A singular column of `string_rows`."""
    return [row[column][-1] if row[column] else "" for row in rows]


def _row(data: bytes, position: int, end: int, slots: dict[int, int]) -> list[list[str]] | None:
    """None for anything unusual, which is then read by the general decoder."""
    row: list[list[str]] = [[] for _ in slots]
    try:
        while position < end:
            tag, size = data[position], data[position + 1]
            position += 2
            if size >= 0x80:
                size, position = read_varint(data, position - 1, 5)
            if not 8 <= tag < 0x80:
                return None
            if tag & 7 == LEN:
                if tag in slots:
                    row[slots[tag]].append(data[position : position + size].decode())
                position += size
            elif tag & 7 != VARINT:
                return None
    except (IndexError, UnicodeDecodeError, VarintTooLongError):
        return None
    return row if position == end else None
