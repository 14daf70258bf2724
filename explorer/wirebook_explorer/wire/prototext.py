"""A message as text format, line by line.

Unlike the official printer, this one prints what survives of a damaged message. Unknown fields
become comments, so that they are shown and the text still parses.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from wirebook_explorer.core.limits import MAX_DEPTH
from wirebook_explorer.core.source import Source
from wirebook_explorer.schema.model import Field
from wirebook_explorer.wire import guess
from wirebook_explorer.wire.node import ANY, Node
from wirebook_explorer.wire.protojson import set_fields
from wirebook_explorer.wire.scan import NUMBER, Span, payload, scan
from wirebook_explorer.wire.values import is_utf8, shortest_float32

_ESCAPES = {code: f"\\{code:03o}" for code in (*range(0x20), *range(0x7F, 0x100))} | {
    ord(character): "\\" + letter for character, letter in zip('\n\r\t"\\', 'nrt"\\', strict=True)
}


def text_lines(node: Node, indent: str = "") -> Iterator[str]:
    inner = node.unpacked() if node.type.full_name == ANY else None
    if inner and node["type_url"] == (url := f"type.googleapis.com/{inner.type.full_name}"):
        yield from _block(f"[{url}]", text_lines(inner, indent + "  "), indent)
        return
    for field in set_fields(node):
        for value in _values(node, field):
            if isinstance(value, Node):
                yield from _block(_name(field), text_lines(value, indent + "  "), indent)
            else:
                yield f"{indent}{field.key}: {literal(field, value)}"
    for span in node.unknown():
        yield from _guessed(node.source, span, indent + "# ", node.depth)


def guessed_lines(
    source: Source, start: int, end: int, indent: str = "", depth: int = 0
) -> Iterator[str]:
    """A message without a schema, by field number."""
    for span in scan(source, start, end)[0]:
        yield from _guessed(source, span, indent, depth)


def literal(field: Field, value: Any) -> str:
    if isinstance(value, bytes):
        return quoted(value, as_text=field.kind == "string")
    if isinstance(value, str):
        return quoted(value.encode(), as_text=True)
    if field.enum:
        return field.enum.names.get(value, str(value))
    return repr(shortest_float32(value) if field.kind == "float" else value).lower()


def quoted(data: bytes, *, as_text: bool) -> str:
    """Only printable characters are left as they are, so the result is safe in a terminal."""
    if as_text and not data.isascii() and is_utf8(data):
        characters = (
            c if c > "~" and c.isprintable() else _escaped(c.encode()) for c in data.decode()
        )
        return f'"{"".join(characters)}"'
    return f'"{_escaped(data)}"'


def _escaped(data: bytes) -> str:
    return data.decode("latin-1").translate(_ESCAPES)


def _values(node: Node, field: Field) -> list[Any]:
    if field.is_map:
        entries = node.entries(field.key)
        return [entries[key] for key in sorted(entries)]
    if field.kind == "string":  # As bytes, so that one that is not UTF-8 is kept exactly.
        blobs = node.blobs(field.key)
        return [blob.read(0, blob.size) for blob in (blobs if field.repeated else blobs[-1:])]
    return list(node[field.key]) if field.repeated else [node[field.key]]


def _name(field: Field) -> str:
    """A proto2 group goes by its type's name."""
    if field.kind == "group" and field.message and not field.extendee:
        scope, _, name = field.message.full_name.rpartition(".")
        if f"{scope}.{name.lower()}" == field.full_name:
            return name
    return field.key


def _block(name: str, lines: Iterator[str], indent: str) -> Iterator[str]:
    yield f"{indent}{name} {{"
    yield from lines
    yield f"{indent}}}"


def _guessed(source: Source, span: Span, indent: str, depth: int) -> Iterator[str]:
    interpretation, (start, end) = guess.interpretations(source, span)[0], payload(span)
    if interpretation == "message" and depth < MAX_DEPTH:
        lines = guessed_lines(source, start, end, indent + "  ", depth + 1)
        yield from _block(str(span[NUMBER]), lines, indent)
    elif interpretation in ("message", "bytes", "string"):
        text = quoted(source.read(start, end - start), as_text=interpretation == "string")
        yield f"{indent}{span[NUMBER]}: {text}"
    else:
        yield f"{indent}{span[NUMBER]}: {guess.number_as(source, span, interpretation)}"
