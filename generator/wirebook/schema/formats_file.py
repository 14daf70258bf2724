"""Reading `formats.toml`, and holding every name in it to the schemas."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from wirebook.disk import settings
from wirebook.disk.settings import Table
from wirebook.errors import suggestion
from wirebook.schema.rules import INTEGER_KINDS, read_rule
from wirebook_explorer.schema.formats import CONTAINERS, Format, Rule
from wirebook_explorer.schema.model import Schema

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
_TAKEN_IDS = ("protobuf", "unknown")


def apply_formats(path: Path, schema: Schema) -> None:
    """Add the file's formats and `holds` to a linked schema."""
    top = settings.read(path)
    _read_holds(top.table("holds"), schema)
    for table in top.tables("format"):
        declared = _read_format(table, schema)
        if schema.formats.setdefault(declared.id, declared) is not declared and declared.id:
            table.complain(f'two formats have the id "{declared.id}"', "id")
    top.finish()


def _read_holds(holds: Table, schema: Schema) -> None:
    for name, table, key in holds.dotted():
        held = table.text(key, None)
        if not _exists(table, name, "field", schema.fields, key) or held is None:
            continue
        field = schema.fields[name]
        if field.kind == "bytes" or field.kind in INTEGER_KINDS:
            is_bytes = field.kind == "bytes"
            what, known = ("message", schema.messages) if is_bytes else ("enum", schema.enums)
            field.holds = held if _exists(table, held, what, known, key) else None
        else:
            reason = "only an integer can hold an enum, and only bytes a message"
            table.complain(f"{name} is {field.type_label}: {reason}", key)


def _read_format(table: Table, schema: Schema) -> Format:
    identifier = table.required_text("id")
    if identifier in _TAKEN_IDS:
        table.complain(f'the id "{identifier}" is kept for files that fit no format', "id")
    elif identifier and not _ID.fullmatch(identifier):
        table.complain(f'the id "{identifier}" may have only letters, digits, "-" and "_"', "id")
    lens = table.text("lens", None)

    def read_rules(key: str) -> list[Rule]:
        rules = (read_rule(rule, schema, has_lens=bool(lens)) for rule in table.tables(key))
        return [rule for rule in rules if rule is not None]

    declared = Format(
        id=identifier,
        title=table.text("title", "") or identifier,
        description=table.text("description", "").strip(),
        messages=_read_messages(table, schema),
        container=table.choice("container", CONTAINERS, "message"),
        names=table.texts("names"),
        page=table.text("page", None),
        lens=lens,
        header=table.text("header", None),
        any_payload=table.flag("any_payload"),
        grows=table.flag("grows"),
        rules=read_rules("rules"),
        signs=read_rules("signs"),
    )
    if declared.header is not None:
        _exists(table, declared.header, "message", schema.messages, "header")
    _check_container(table, declared)
    return declared


def _read_messages(table: Table, schema: Schema) -> list[str]:
    key, names = table.one_or_more("message", "messages")
    for index, name in enumerate(names):
        _exists(table, name, "message", schema.messages, key, index)
    return names


def _check_container(table: Table, declared: Format) -> None:
    for key, container in (
        ("header", "bundle"),
        ("any_payload", "tfrecord"),
        ("grows", "tfrecord"),
    ):
        if getattr(declared, key) and declared.container != container:
            table.complain(f'"{key}" applies only with container = "{container}"', key)
    if declared.container == "bundle" and declared.header is None:
        table.complain('a bundle needs "header", the message stored under its empty key')
    if not declared.messages and not declared.any_payload:
        table.complain('a format needs "message", the full name of its root message')


def _exists(table: Table, name: str, what: str, known: Iterable[str], *key: str | int) -> bool:
    if name not in known:
        table.complain(f'there is no {what} "{name}"{suggestion(name, known)}', *key)
    return name in known
