"""Reading `formats.toml`, and holding every name in it to the schemas."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from wirebook.disk import settings
from wirebook.disk.locations import builtin_formats
from wirebook.disk.settings import Table
from wirebook.errors import BuildError, FormatsError
from wirebook.schema.formats.declarations import exists, read_declarations
from wirebook.schema.formats.rules import read_rule
from wirebook_explorer.core.problems import ChoiceError
from wirebook_explorer.identify.candidates import HEAD_BYTES
from wirebook_explorer.identify.registry import layers_named
from wirebook_explorer.schema.formats import CONTAINERS, Format, Rule
from wirebook_explorer.schema.model import Schema

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
_TAKEN_IDS = ("protobuf", "unknown")


def apply_formats(path: Path, schema: Schema) -> None:
    """Add the file's formats and declarations to a linked schema, or raise FormatsError."""
    top = settings.read(path)
    read_declarations(top, schema)
    for table in top.tables("format"):
        declared = _read_format(table, schema)
        if schema.formats.setdefault(declared.id, declared) is not declared and declared.id:
            table.complain(f'two formats have the id "{declared.id}"', "id")
    try:
        top.finish()
    except BuildError as error:
        raise FormatsError(error.diagnostics, replace(schema)) from None
    if any(format.lens for format in schema.formats.values()):
        # Lenses follow the built-in references, so a site that borrows one gets those that suit it.
        read_declarations(settings.read(builtin_formats()), schema, only="refers")


def _read_format(table: Table, schema: Schema) -> Format:
    identifier = table.required_text("id")
    if identifier in _TAKEN_IDS:
        table.complain(f'the id "{identifier}" is kept for files that fit no format', "id")
    elif identifier and not _ID.fullmatch(identifier):
        table.complain(f'the id "{identifier}" may have only letters, digits, "-" and "_"', "id")
    lens, container = table.text("lens", None), table.choice("container", CONTAINERS, "message")

    def read_rules(key: str) -> list[Rule]:
        rules = (read_rule(rule, schema, has_lens=bool(lens)) for rule in table.tables(key))
        return [rule for rule in rules if rule is not None]

    declared = Format(
        id=identifier,
        title=table.text("title", "") or identifier,
        description=table.text("description", "").strip(),
        messages=_read_messages(table, schema),
        container=container,
        signature=_read_signature(table),
        layers=_read_layers(table, container),
        names=table.texts("names"),
        page=table.text("page", None),
        lens=lens,
        header=table.text("header", None),
        any_payload=table.flag("any_payload"),
        grows=table.flag("grows"),
        rules=read_rules("rules"),
        signs=read_rules("signs"),
    )
    _check_container(table, declared)
    if declared.header is not None and not exists(
        table, declared.header, "message", schema.messages, "header"
    ):
        declared.header = None
    return declared


def _read_messages(table: Table, schema: Schema) -> list[str]:
    key, names = table.one_or_more("message", "messages")
    if not names and not table.flag("any_payload"):
        table.complain('a format needs "message", the full name of its root message')
    known = schema.messages
    return [name for n, name in enumerate(names) if exists(table, name, "message", known, key, n)]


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


def _read_signature(table: Table) -> str:
    text = table.text("signature", "")
    try:
        signature = bytes.fromhex(text)
    except ValueError:
        table.complain(
            f'"signature" must be pairs of hex digits, as in "50 4B", not "{text}"', "signature"
        )
        return ""
    if len(signature) > HEAD_BYTES:
        table.complain(f'"signature" may have at most {HEAD_BYTES:,} bytes', "signature")
    return signature.hex()


def _read_layers(table: Table, container: str) -> list[str]:
    try:
        names = [layer.name for layer in layers_named(table.texts("layers"))]
        if names and container != "message" and names[-1] != container:
            names = [layer.name for layer in layers_named([*names, container])]
    except ChoiceError as error:
        table.complain(f'"layers" is wrong. {str(error).removesuffix(".")}', "layers")
        return []
    if names and names[-1] in CONTAINERS and names[-1] != container:
        table.complain(f'a {names[-1]} is declared with container = "{names[-1]}"', "layers")
    return names
