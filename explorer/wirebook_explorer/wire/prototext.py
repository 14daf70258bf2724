"""A message as text format, line by line.

Unlike the official printer, this one prints what survives of a damaged message. Unknown fields
become comments under a heading, so that the official parsers still take the text, and ours reads
them back.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from wirebook_explorer.core.limits import MAX_DEPTH
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.schema.model import LEN, SGROUP, VARINT, Field
from wirebook_explorer.wire import guess, message_set
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.declared.scope import Scope
from wirebook_explorer.wire.node import ANY, Node
from wirebook_explorer.wire.quick_guess import Fixed, Guessed, guessed_fields
from wirebook_explorer.wire.scan import NUMBER, WIRE_TYPE, Span, each_span, is_cut, payload
from wirebook_explorer.wire.stretches import stretches
from wirebook_explorer.wire.values import is_utf8, shortest_float32

UNKNOWN_FIELDS_HEADING = "# Unknown fields, by number:"

_ESCAPES = {code: f"\\{code:03o}" for code in (*range(0x20), *range(0x7F, 0x100))} | {
    ord(character): "\\" + letter for character, letter in zip('\n\r\t"\\', 'nrt"\\', strict=True)
}


Remark: TypeAlias = Callable[[Scope, Field, Any], str | None]
"""What to say about one value of a field, in a comment on its line."""


def text_lines(
    node: Node, choices: Choices | None = None, remark: Remark | None = None
) -> Iterator[str]:
    return _lines(Scope(node), "", choices or Choices(), remark)


def _lines(scope: Scope, indent: str, choices: Choices, remark: Remark | None) -> Iterator[str]:
    def block(name: str, inner: Node) -> Iterator[str]:
        return _block(name, _lines(Scope(inner, scope), indent + "  ", choices, remark), indent)

    node = scope.node
    inner = node.unpacked() if node.type.full_name == ANY and not node.unknown() else None
    if inner and node["type_url"] == (url := f"type.googleapis.com/{inner.type.full_name}"):
        yield from block(f"[{url}]", inner)
        return
    for field in node.present():
        for value in _values(node, field):
            if isinstance(value, Node):
                yield from block(text_name(field), value)
            else:
                comment = remark and remark(scope, field, value)
                line = f"{indent}{field.key}: {literal(field, value)}"
                yield f"{line}  # {comment}" if comment else line
    if cut := node.cut_value():
        field, start = cut
        yield f"{indent}# Truncated: {field.key}: {literal(field, start)}"
    if node.unknown():
        yield indent + UNKNOWN_FIELDS_HEADING
    for span in node.unknown():
        yield from _guessed(
            node.source, span, choices.inside(None, node.type), indent + "# ", node.depth
        )


def guessed_lines(
    source: Source,
    start: int,
    end: int,
    choices: Choices | None = None,
    indent: str = "",
    depth: int = 0,
) -> Iterator[str]:
    """A message without a schema, by field number."""
    choices = choices or Choices()
    for stretch in stretches(source, start, end):
        start = stretch.end
        if not choices.state and (fields := guessed_fields(source, stretch.start, start, depth)):
            yield from _likeliest_lines(fields, indent, [])
        else:
            for span in stretch.spans(source):
                yield from _guessed(source, span, choices, indent, depth)
    for cut in each_span(source, start, end):
        yield from _guessed(source, cut, choices, indent, depth)


def literal(field: Field, value: Any) -> str:
    if isinstance(value, bytes):
        return quoted(value, as_text=field.kind == "string")
    if isinstance(value, str):
        return quoted(value.encode(), as_text=True)
    if field.enum:
        return field.enum.names.get(value, str(value))
    if isinstance(value, float) and math.isnan(value) and math.copysign(1, value) < 0:
        return "-nan"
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
    if node.is_implied_zero(field):
        return []
    if field.is_map:
        entries = node.entries(field.key)
        return [*(entries[key] for key in sorted(entries)), *node.cut_entries(field.key)]
    if field.kind == "string":  # As bytes, so that one that is not UTF-8 is kept exactly.
        blobs = node.blobs(field.key)
        return [blob.read(0, blob.size) for blob in (blobs if field.repeated else blobs[-1:])]
    return list(node[field.key]) if field.repeated else [node[field.key]]


def text_name(field: Field) -> str:
    """A proto2 group goes by its type's name, and so do most extensions of a MessageSet."""
    if message_set.goes_by_its_type(field):
        return f"[{field.type_name}]"
    if field.kind == "group" and field.message and not field.extendee:
        scope, _, name = field.message.full_name.rpartition(".")
        if f"{scope}.{name.lower()}" == field.full_name:
            return name
    return field.key


def _block(name: str, lines: Iterator[str], indent: str, brackets: str = "{}") -> Iterator[str]:
    yield f"{indent}{name} {brackets[0]}"
    yield from lines
    yield f"{indent}{brackets[1]}"


def _guessed(
    source: Source, span: Span, choices: Choices, indent: str, depth: int
) -> Iterator[str]:
    """Each wire type has a spelling of its own, so that the likeliest gives back the same bytes."""
    interpretation, (start, end) = choices.whole_interpretation(source, span), payload(span)
    number, is_group = span[NUMBER], span[WIRE_TYPE] == SGROUP
    is_message = interpretation == "message" and depth < MAX_DEPTH
    if is_message and (is_group or is_cut(span) or _is_as_written(source, start, end)):
        lines = guessed_lines(
            source, start, end, choices.inside(span, None), indent + "  ", depth + 1
        )
        yield from _block(str(number), lines, indent, "<>" if is_group else "{}")
    elif interpretation in ("message", "bytes", "string"):
        data = source.read(start, end - start)
        yield f"{indent}{number}: {quoted(data, as_text=interpretation == 'string')}"
    elif interpretation in guess.PACKED:
        yield f"{indent}{number}: {guess.numbers_as(source, span, interpretation)}"
    elif interpretation.startswith("fixed"):
        yield f"{indent}{number}: 0x{source.read(start, end - start)[::-1].hex()}"
    else:
        suffix = "f" if interpretation == "float" else ""
        (value,) = guess.numbers_as(source, span, interpretation)
        yield f"{indent}{number}: {str(value).lower()}{suffix}"


def _likeliest_lines(fields: Guessed, indent: str, lines: list[str]) -> list[str]:
    """Add to `lines` what `_guessed` gives when nothing is chosen, and return them."""
    for number, value in fields:
        kind = type(value)
        if kind is list:
            lines.append(f"{indent}{number} {{")
            _likeliest_lines(value, indent + "  ", lines)
            lines.append(f"{indent}}}")
            continue
        if kind is str:
            value = quoted(value.encode(), as_text=True)
        elif kind is bytes:
            value = quoted(value, as_text=False)
        elif kind is Fixed:
            real, suffix = guess.likeliest_fixed(value.data), "f" if len(value.data) == 4 else ""
            value = f"{real}{suffix}" if isinstance(real, float) else f"0x{value.data[::-1].hex()}"
        lines.append(f"{indent}{number}: {value}")
    return lines


def _is_as_written(source: Source, start: int, end: int) -> bool:
    """Whether the range is whole fields without padded varints, as any writer would make them."""
    reached = start
    for number, wire_type, first, body, stop, value in each_span(source, start, end):
        size = len(encode_varint(number << 3))
        if wire_type in (VARINT, LEN):
            size += len(encode_varint(value))
        if size != (stop if wire_type == VARINT else body) - first:
            return False
        reached = stop
    return reached == end
