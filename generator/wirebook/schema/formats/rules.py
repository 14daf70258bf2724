"""Reading one recognition rule of `formats.toml`, and checking that it suits its fields."""

from __future__ import annotations

import json
import re

from wirebook.disk.settings import Table
from wirebook.errors import suggestion
from wirebook_explorer.schema.formats import Rule
from wirebook_explorer.schema.model import Enum, Field, Schema

INTEGER_KINDS = frozenset(
    f"{encoding}{bits}"
    for encoding in ("int", "uint", "sint", "fixed", "sfixed")
    for bits in (32, 64)
)
NUMBER_KINDS = INTEGER_KINDS | {"float", "double"}
_TAKES_ONE_FIELD = ("pattern", "range", "listed", "first", "selects")
_CONDITIONS = "required, pattern, minimum or maximum, listed, first, selects, same_count, check"


def read_rule(table: Table, schema: Schema, *, has_lens: bool) -> Rule | None:
    """None, with the mistakes recorded, if there is no sound rule in the table."""
    choices = table.table("selects")
    rule = Rule(
        kind="",
        fields=[],
        says=table.text("says", "").strip().removesuffix("."),
        pattern=table.text("pattern", ""),
        minimum=table.number("minimum", None),
        maximum=table.number("maximum", None),
        choices={name: choices.text(name, "") for name in choices},
        first=table.scalar("first", ""),
        check=table.text("check", ""),
    )
    stated = {
        "required": table.flag("required"),
        "pattern": "pattern" in table,
        "range": "minimum" in table or "maximum" in table,
        "listed": table.flag("listed"),
        "first": "first" in table,
        "selects": "selects" in table,
        "same_count": table.flag("same_count"),
        "check": "check" in table,
    }
    kinds = [kind for kind, is_stated in stated.items() if is_stated]
    fields = _read_fields(table, schema)
    if len(kinds) != 1:
        found = f", not {' and '.join(kinds)}" if kinds else ""
        table.complain(f"a rule needs exactly one of {_CONDITIONS}{found}")
    if len(kinds) != 1 or not fields:
        return None
    [rule.kind] = kinds
    rule.fields = [field.full_name for field in fields]
    if mistake := _mistake(rule, fields, schema, has_lens):
        table.complain(mistake)
        return None
    if rule.kind == "selects":
        _add_choices(rule, choices, schema)
    return rule


def _read_fields(table: Table, schema: Schema) -> list[Field]:
    key, names = table.one_or_more("field", "fields")
    if not names:
        table.complain('a rule needs "field" or "fields", with full names')
    unknown = [name for name in names if name not in schema.fields]
    for name in unknown:
        reason = f'there is no field "{name}"{suggestion(name, schema.fields)}'
        table.complain(reason, key, names.index(name))
    return [] if unknown else [schema.fields[name] for name in names]


def _mistake(rule: Rule, fields: list[Field], schema: Schema, has_lens: bool) -> str | None:
    first = fields[0]
    described = f"{first.full_name} is {first.type_label}"
    if any(field.extendee for field in fields):
        return "a rule cannot name an extension"
    if any(name.rpartition(".")[0] != rule.message for name in rule.fields):
        return f"all of a rule's fields must belong to one message, here {rule.message}"
    if rule.kind in _TAKES_ONE_FIELD and len(fields) > 1:
        return f"a {rule.kind} rule takes one field"
    match rule.kind:
        case "pattern" if first.kind != "string":
            return f"a pattern needs a string field, and {described}"
        case "pattern":
            return _pattern_mistake(rule.pattern)
        case "range" if first.kind not in NUMBER_KINDS:
            return f"a minimum or maximum needs a number field, and {described}"
        case "range" if rule.minimum is not None and rule.maximum is not None:
            return "the minimum is above the maximum" if rule.minimum > rule.maximum else None
        case "listed" | "selects" if _enum_of(first, schema) is None:
            return f"a {rule.kind} rule needs an enum, or an integer in [holds], and {described}"
        case "first" if not first.repeated or first.type_name in schema.messages:
            return f"a first element needs a repeated number, string or enum, and {described}"
        case "first":
            return value_mistake(rule.first, first)
        case "same_count" if len(fields) < 2:
            return "a same_count rule needs two or more fields"
        case "check" if not has_lens:
            return f'the check "{rule.check}" is part of a lens, and this format has none'
    return None


def value_mistake(value: object, field: Field) -> str | None:
    """Why something written in `formats.toml` cannot be a value of the field, if it cannot."""
    if enum := field.enum or field.held_enum:
        hint = suggestion(str(value), enum.numbers)
        return None if value in enum.numbers else f'{enum.full_name} has no value "{value}"{hint}'
    types = {
        "string": (str,),
        "bytes": (str,),
        "bool": (bool,),
        "float": (int, float),
        "double": (int, float),
    }
    if type(value) in types.get(field.kind, (int,)):
        return None
    return f"{json.dumps(value)} is no value of {field.full_name}, which is {field.type_label}"


def _pattern_mistake(pattern: str) -> str | None:
    try:
        re.compile(pattern)
    except re.error as error:
        return f"the pattern is not a regular expression: {error}"
    return None


def _enum_of(field: Field, schema: Schema) -> Enum | None:
    return field.enum or schema.enums.get(field.holds or "")


def _add_choices(rule: Rule, table: Table, schema: Schema) -> None:
    enum = _enum_of(schema.fields[rule.fields[0]], schema)
    assert enum is not None
    members = schema.messages[rule.message].by_key
    for value, name in rule.choices.items():
        if value not in enum.numbers:
            hint = suggestion(value, enum.numbers)
            table.complain(f'{enum.full_name} has no value "{value}"{hint}', value)
        if name not in members:
            hint = suggestion(name, members)
            table.complain(f'{rule.message} has no field "{name}"{hint}', value)
        elif members[name].full_name not in rule.fields:
            rule.fields.append(members[name].full_name)
