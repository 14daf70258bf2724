"""Field paths, such as `node[3].attr["value"].tensor`: writing them and following them."""

from __future__ import annotations

import json
import re
from typing import Any

from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.wording import nearest
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.wire.guessed import guessed_value
from wirebook_explorer.wire.node import ANY, Node
from wirebook_explorer.wire.scan import WIRE_TYPE, Span

_STEP = re.compile(
    r"""\.?(?P<name>[A-Za-z_]\w*|\([\w.]+\)|\#?\d+)
      | \[\s*(?P<key>-?\d+|true|false|"(?:[^"\\]|\\.)*"|'[^']*')\s*\]""",
    re.VERBOSE,
)


def join(path: str, step: str) -> str:
    return f"{path}.{step}" if path and not step.startswith("[") else path + step


def name_of(field: Field) -> str:
    return f"({field.full_name})" if field.extendee else field.name


def step(source: Source, field: Field, span: Span | None, index: int) -> str:
    """One occurrence of a field: `name`, `node[3]` or `attr["value"]`."""
    if span and field.message and field.message.map_entry:
        key = Node(source, field.message, [span])["key"]
        return f"{field.name}[{json.dumps(key, ensure_ascii=False)}]"
    is_run = field.packable and (span is None or span[WIRE_TYPE] != field.element_wire_type)
    return f"{name_of(field)}[{index}]" if field.repeated and not is_run else name_of(field)


def unknown_step(number: int) -> str:
    return f"#{number}"


def parse(path: str) -> list[tuple[str | None, Any]]:
    """Each step as `(field name, None)` or `(None, index or key)`."""
    steps: list[tuple[str | None, Any]] = []
    position = 0
    while position < len(path):
        match = _STEP.match(path, position)
        key = match and match["key"]
        try:
            if match is None:
                raise ValueError
            key = key and (key[1:-1] if key[0] == "'" else json.loads(key))
        except ValueError:
            example = 'node[0].attr["value"]'
            raise InputError(
                f"Cannot read the path {path!r} at column {position + 1}. Try {example}."
            ) from None
        steps.append((match["name"], key))
        position = match.end()
    return steps


def follow(root: Node, steps: list[tuple[str | None, Any]]) -> tuple[Field | None, Any]:
    """The value that the steps lead to, and the field it is a value of."""
    field: Field | None = None
    value: Any = root
    here = root.type.name
    for name, key in steps:
        if name is None:
            value = _element(value, key, here)
            if field and field.message and field.is_map:
                field = field.message.by_key["value"]
            here += f"[{json.dumps(key)}]"
            continue
        if not isinstance(value, Node):
            kind = "needs an index" if isinstance(value, list | dict) else "is not a message"
            raise InputError(f"{here} {kind}, so it has no field {name}.")
        if value.type.full_name == ANY and name not in value.type.by_key:
            value = value.unpacked() or value
        field = field_named(value.type, name)
        value = read(value, field)
        here += f".{name}"
    return field, value


def read(node: Node, field: Field) -> Any:
    """A field's value, with bytes that hold a message read as that message."""
    if field.element.untyped:
        return guessed_value(node, field)
    if node.type.full_name == ANY or node.held_type(field) is None:
        return node[field.key]
    return list(node.messages_in(field)) if field.repeated else node.held(field.key)


def field_named(type: Message, name: str) -> Field:
    """By a path's step: a name, or an extension's in parentheses. Raises InputError."""
    key = f"[{name[1:-1]}]" if name.startswith("(") else name
    if key in type.by_key:
        return type.by_key[key]
    near = nearest(key, type.by_key)
    hint = f" Did you mean {near}?" if near else ""
    raise InputError(f"{type.full_name} has no field {key}.{hint}")


def _element(value: Any, key: Any, here: str) -> Any:
    if not isinstance(value, list | dict):
        raise InputError(f"{here} is neither repeated nor a map, so it takes no index.")
    try:
        return value[key]
    except (LookupError, TypeError):
        raise InputError(f"{here} has no [{json.dumps(key)}] among its {len(value):,}.") from None
