"""Reading `[holds]`, `[refers]`, `[shows]` and `[labels]`, and holding each to the schemas."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable

from wirebook.disk.settings import Table
from wirebook.errors import suggestion
from wirebook.schema.formats.rules import INTEGER_KINDS, NUMBER_KINDS, value_mistake
from wirebook_explorer.core.wording import listed
from wirebook_explorer.schema.declarations import TICKS_PER_SECOND, Cases, Notation, Reference
from wirebook_explorer.schema.model import Field, Message, Schema
from wirebook_explorer.wire.declared.labels import parts_of
from wirebook_explorer.wire.node import ANY

_KINDS_THAT_SUIT = {
    **{
        f"{kind}-{unit}": NUMBER_KINDS for kind in ("time", "duration") for unit in TICKS_PER_SECOND
    },
    "size": INTEGER_KINDS,
    "hex": INTEGER_KINDS | {"bytes"},
    "uuid": {"bytes"},
    "ip": {"bytes", "uint32", "fixed32", "int32", "sfixed32"},
    "text": {"bytes"},
}


class _MistakeError(Exception):
    """A declaration does not suit the schemas. Its message says why."""


def read_declarations(top: Table, schema: Schema, only: str | None = None) -> None:
    """Put each sound declaration on its field or message, and record a mistake for each other."""
    names = [*schema.fields, *schema.messages]
    starts = {name[:dot] for name in names for dot, letter in enumerate(name) if letter == "."}
    # In this order, because a reference or a label can lead through bytes that hold a message.
    readers: dict[str, Callable[[str, Table, str, Schema], None]] = {
        "holds": _read_holds,
        "refers": _read_refers,
        "shows": _read_shows,
        "labels": _read_label,
    }
    for section in [only] if only else readers:
        entries = top.table(section).dotted(starts.__contains__)
        # Tables come last, because cases can be chosen by an integer that holds an enum.
        for name, table, key in sorted(entries, key=lambda entry: entry[1].is_table(entry[2])):
            try:
                readers[section](name, table, key, schema)
            except _MistakeError as mistake:
                table.complain(str(mistake), key)


def exists(table: Table, name: str, what: str, known: Iterable[str], *key: str | int) -> bool:
    """Whether the name is known. If not, that is recorded at the key, with the nearest that is."""
    if name not in known:
        table.complain(_no_such(what, name, known), *key)
    return name in known


def _no_such(what: str, name: str, known: Iterable[str]) -> str:
    return f'there is no {what} "{name}"{suggestion(name, known)}'


def _field(name: str, schema: Schema) -> Field:
    if name not in schema.fields:
        raise _MistakeError(_no_such("field", name, schema.fields))
    return schema.fields[name]


def _member(message: Message, name: str) -> Field:
    if name not in message.by_key:
        hint = suggestion(name, message.by_key)
        raise _MistakeError(f'{message.full_name} has no field "{name}"{hint}')
    return message.by_key[name]


def _owner(field: Field, schema: Schema) -> Message:
    return schema.messages[field.extendee or field.full_name.rpartition(".")[0]]


def _unsuited(field: Field, reason: str) -> _MistakeError:
    return _MistakeError(f"{field.full_name} is {field.type_label}: {reason}")


def _undeclared(name: str, schema: Schema) -> Field:
    """The field that a declaration about this name goes on: for a map, that of its values."""
    field = _field(name, schema).element
    if field.holds or field.cases or field.refers or field.shows:
        raise _MistakeError(
            f"{name} is declared twice, and its values can stand for only one thing"
        )
    return field


def _read_holds(name: str, table: Table, key: str, schema: Schema) -> None:
    if table.is_table(key):
        _read_cases(name, table.table(key), schema)
        return
    field = _undeclared(name, schema)
    if (held := table.text(key, None)) is None:
        pass
    elif field.kind == "bytes" and exists(table, held, "message", schema.messages, key):
        field.holds, field.held_message = held, schema.messages[held]
    elif field.kind in INTEGER_KINDS and exists(table, held, "enum", schema.enums, key):
        field.holds, field.held_enum = held, schema.enums[held]
    elif field.kind != "bytes" and field.kind not in INTEGER_KINDS:
        raise _unsuited(field, "only an integer can hold an enum, and only bytes a message")


def _read_cases(name: str, table: Table, schema: Schema) -> None:
    by, cases = table.required_text("by"), table.table("cases")
    messages = {value: cases.text(value, "") for value in cases}
    for key, held in messages.items():
        exists(cases, held, "message", schema.messages, key)
    field = _undeclared(name, schema)
    if field.kind != "bytes":
        raise _unsuited(field, "only bytes can hold a message")
    if not messages:
        raise _MistakeError('"cases" must name a message for at least one value')
    if not by:
        return
    selector = _member(_owner(field, schema), by)
    if selector.repeated or selector.kind not in {"enum", "string", "bool", *INTEGER_KINDS}:
        raise _unsuited(selector, "a case is chosen by one enum, integer, string or bool")
    declared = Cases(by=by)
    for key, held in messages.items():
        value = _case_value(key, selector)
        if mistake := value_mistake(value, selector):
            cases.complain(mistake, key)
        elif held in schema.messages:
            declared.messages[value if isinstance(value, str) else key] = held
    field.cases = declared


def _case_value(key: str, selector: Field) -> object:
    """What a key of `cases`, which TOML makes a string, stands for. An enum's value is its name."""
    if selector.kind == "bool":
        return {"true": True, "false": False}.get(key, key)
    if selector.kind == "string" or not re.fullmatch(r"0|-?[1-9][0-9]*", key):
        return key
    enum = selector.enum or selector.held_enum
    return enum.names.get(int(key), key) if enum else int(key)


def _read_refers(name: str, table: Table, key: str, schema: Schema) -> None:
    if table.is_table(key):
        details = table.table(key)
        targets, by, none = (
            details.text_or_texts("to"),
            details.text("key", None),
            details.scalar("none", None),
        )
    else:
        targets, by, none = table.text_or_texts(key), None, None
    place = (key, "to") if table.is_table(key) else (key,)
    are_known = [
        exists(table, to, "field", schema.fields, *place, n) for n, to in enumerate(targets)
    ]
    field = _undeclared(name, schema)
    if not all(are_known):
        return
    if not targets:
        raise _MistakeError('a reference needs "to", the full name of a repeated field or a map')
    for target in targets:
        _check_target(field, schema.fields[target], by, schema)
    if none is not None and field.kind == "bytes":
        raise _unsuited(field, '"none" is for an integer or a string')
    if none is not None and (mistake := value_mistake(none, field)):
        raise _MistakeError(f'"none" is wrong: {mistake}')
    assert not isinstance(none, float)
    field.refers = Reference(to=targets, key=by, none=none)


def _check_target(field: Field, target: Field, by: str | None, schema: Schema) -> None:
    if not target.repeated or target.extendee:
        raise _unsuited(target, "a reference leads into a repeated field or a map")
    if by and (target.is_map or not target.message):
        raise _unsuited(target, '"key" names a field of the messages in a list')
    if target.message and (by or target.is_map):
        matched = _member(target.message, by or "key")
        kinds = INTEGER_KINDS if matched.kind in INTEGER_KINDS else {matched.kind}
        if matched.repeated or matched.kind not in {"string", "bytes", *INTEGER_KINDS}:
            raise _unsuited(matched, "a key is one integer, string or bytes")
        if field.kind not in kinds:
            raise _unsuited(field, f"it cannot match {matched.full_name}, which is {matched.kind}")
    elif field.kind not in INTEGER_KINDS:
        raise _unsuited(field, "a position in a list is an integer")
    inner, outer = _owner(field, schema), _owner(target, schema)
    if not {inner.full_name, ANY} & {message.full_name for message in outer.reached()}:
        raise _MistakeError(
            f"{inner.full_name} is never inside {outer.full_name}, so it cannot refer into it"
        )


def _read_shows(name: str, table: Table, key: str, schema: Schema) -> None:
    if table.is_table(key):
        details = table.table(key)
        notation = Notation(
            kind="quantity", unit=details.text("unit", ""), scale=details.number("scale", 1)
        )
        if not notation.scale or not math.isfinite(notation.scale):
            raise _MistakeError('"scale" must be a finite number other than 0')
        spelt, kinds = "a scale or a unit", set(NUMBER_KINDS)
    elif (text := table.text(key, None)) is None:
        return
    elif text not in _KINDS_THAT_SUIT:
        units = ", ".join(TICKS_PER_SECOND)
        choices = f"time-UNIT or duration-UNIT ({units}), size, hex, uuid, ip or text"
        raise _MistakeError(f'"{text}" is not one of {choices}{suggestion(text, _KINDS_THAT_SUIT)}')
    else:
        kind, _, unit = text.partition("-")
        notation, spelt, kinds = (
            Notation(kind=kind, unit=unit),
            f'"{text}"',
            set(_KINDS_THAT_SUIT[text]),
        )
    field = _undeclared(name, schema)
    if field.kind not in kinds:
        suited = "numbers" if kinds >= NUMBER_KINDS else listed(sorted(kinds))
        raise _unsuited(field, f"{spelt} is for {suited}")
    field.shows = notation


def _read_label(name: str, table: Table, key: str, schema: Schema) -> None:
    label = table.text(key, None)
    if not exists(table, name, "message", schema.messages, key) or label is None:
        return
    try:
        paths = [path for _, path in parts_of(label) if path]
    except ValueError as error:
        raise _MistakeError(
            f"the label is wrong: {error}. Write {{{{ or }}}} for a brace"
        ) from None
    for path in paths:
        message = schema.messages[name]
        for step in path[:-1]:
            field = _member(message, step)
            if not (inner := field.message or field.held_message) or field.is_map:
                raise _unsuited(field, "it has no fields of its own")
            message = inner
        _member(message, path[-1])
    schema.messages[name].label = label
