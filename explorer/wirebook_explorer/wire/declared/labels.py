"""Values as text, with references followed, and messages summed up by their labels."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from string import Formatter
from typing import Any

from wirebook_explorer.core.limits import MAX_LABEL_STEPS
from wirebook_explorer.schema.model import Field
from wirebook_explorer.wire.declared.notations import written
from wirebook_explorer.wire.declared.scope import Scope
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import Span
from wirebook_explorer.wire.values import float_text

_SHOWN_BYTES = 32


@cache
def parts_of(label: str) -> list[tuple[str, list[str] | None]]:
    """Each stretch of plain text, and the path in the braces after it. Raises ValueError."""
    parts = []
    for text, path, format, conversion in Formatter().parse(label):
        if format or conversion:
            raise ValueError("braces may hold only a field's name")
        parts.append((text, None if path is None else path.split(".")))
    return parts


def label_of(scope: Scope) -> str:
    """The message's label, filled in. One without a label lists its fields."""
    return _Writer().message(scope)


def text_of(scope: Scope, field: Field, value: Any) -> str:
    """One value of a field of the `scope`'s message, as a label would show it."""
    return _Writer().value(scope, field, value)


class _Writer:
    """Writes one line. It is bounded, and a reference that closes a cycle stays as it is stored."""

    def __init__(self) -> None:
        self._steps_left = MAX_LABEL_STEPS
        self._open: list[Span] = []

    def message(self, scope: Scope) -> str:
        node = scope.node
        if node.type.label is None:
            fields = (f"{each.key}: {self._field(scope, [each.key])}" for each in node.present())
            return f"{{{self._joined(fields)}}}"
        parts = parts_of(node.type.label)
        words = (text + (self._field(scope, path) if path else "") for text, path in parts)
        return "".join(words).strip()

    def value(self, scope: Scope, field: Field, value: Any) -> str:
        self._steps_left -= 1
        if self._steps_left < 0:
            return "…"
        if isinstance(value, Node):
            return self.message(Scope(value, scope))
        if field.refers and value == field.refers.none:
            return ""
        if (target := scope.follow(field, value)) and target.span not in self._open:
            self._open.append(target.span)
            text = self.value(target.scope, target.field, target.value)
            self._open.pop()
            return text
        in_notation = written(field, value)
        return _plain(field, value) if in_notation is None else in_notation

    def _field(self, scope: Scope, path: list[str]) -> str:
        """Every value at the end of a path of field names. An unset field leaves nothing."""
        node, field = scope.node, scope.node.type.by_key[path[0]]
        values: Iterable[Any]
        if field.message or node.held_type(field):
            values = node.messages_in(field)
        elif field.repeated:
            values = (v for span in node.spans(field.key) for v in node.values_in(field, span))
        else:
            values = [node[field.key]] if node.has(field.key) or not field.has_presence else []
        if field.is_map:
            return self._joined(self._entry(Scope(entry, scope)) for entry in values)
        if path[1:]:
            return self._joined(self._field(Scope(inner, scope), path[1:]) for inner in values)
        return self._joined(self.value(scope, field, value) for value in values)

    def _entry(self, entry: Scope) -> str:
        return f"{self._field(entry, ['key'])}: {self._field(entry, ['value'])}"

    def _joined(self, texts: Iterable[str]) -> str:
        taken = []
        for text in texts:
            taken.append(text)
            if self._steps_left < 0:
                break
        return ", ".join(taken)


def _plain(field: Field, value: Any) -> str:
    if enum := field.enum or field.held_enum:
        return enum.names.get(value, str(value))
    if isinstance(value, bytes):
        return value[:_SHOWN_BYTES].hex() + ("…" if len(value) > _SHOWN_BYTES else "")
    if isinstance(value, float):
        return float_text(value, is_double=field.kind == "double")
    return str(value).lower() if isinstance(value, bool) else str(value)
