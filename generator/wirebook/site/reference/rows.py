"""The rows of a definition's table, with every cell decided and escaped."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import starmap

from markupsafe import Markup, escape

from wirebook.schema.options import literal
from wirebook.site.markup import breakable
from wirebook.site.page import Page
from wirebook.site.reference import comments
from wirebook.site.reference.declared import declared_notes
from wirebook.site.reference.places import Places
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.schema.model import (
    WIRE_NAMES,
    Definition,
    Enum,
    EnumValue,
    Field,
    Message,
    Method,
    Oneof,
    OptionValues,
    Schema,
)

RulesByField = dict[str, dict[Markup, list[str]]]
"""For a field's full name: each rule's sentence, and the ids of the formats that apply it."""


@dataclass(slots=True, kw_only=True)
class Row:
    anchor: str
    name: str
    meaning: Markup
    notes: list[Markup]
    deprecated: bool
    number: int = 0
    type: str = ""
    wire: str = ""
    wire_note: str = ""
    tag: str = ""
    in_oneof: bool = False
    request: str = ""
    response: str = ""


def rules_by_field(schema: Schema) -> RulesByField:
    found: RulesByField = defaultdict(lambda: defaultdict(list))
    for declared in schema.formats.values():
        for rule in declared.rules:
            subject = escape(rule.subject.rpartition(".")[2])
            sentence = Markup(f"<code>{subject}</code> {comments.phrase(rule.sentence)}")
            for name in rule.fields:
                found[name][sentence].append(declared.id)
    return dict(found)


@dataclass(slots=True)
class Rows:
    """Makes rows for one page, to which all their links are relative."""

    page: Page
    schema: Schema
    places: Places
    rules: RulesByField
    format_pages: dict[str, str]

    def field(self, member: Field) -> Row:
        row = self._row(member, [*self._field_notes(member)])
        row.number, row.in_oneof = member.number, member.oneof is not None
        row.type = self._type(member)
        row.wire = WIRE_NAMES[member.wire_type]
        row.wire_note = member.wire_label.partition(", ")[2]
        row.tag = encode_varint(member.tag).hex(" ").upper()
        return row

    def value(self, value: EnumValue, enum: Enum) -> Row:
        first = enum.names[value.number]
        is_alias = first != value.name
        notes = [_note("alias of", self.link(f"{enum.full_name}.{first}"))] if is_alias else []
        row = self._row(value, notes)
        row.number = value.number
        return row

    def method(self, method: Method) -> Row:
        row = self._row(method, [])
        row.request = ("stream " if method.client_streaming else "") + self.link(method.request)
        row.response = ("stream " if method.server_streaming else "") + self.link(method.response)
        return row

    def oneof(self, oneof: Oneof, message: Message) -> Row:
        row = self._row(oneof, [])
        choices = (one for one in message.fields if one.oneof == oneof.name)
        row.type = Markup(", ").join(self.link(one.full_name) for one in choices)
        return row

    def meaning(self, definition: Definition) -> Markup:
        return self.comment(definition.doc, definition.full_name)

    def comment(self, text: str, scope: str) -> Markup:
        def resolve(name: str) -> str | None:
            address = self.places.resolve(name, scope)
            return address and self.page.link(address)

        return comments.render(text, resolve)

    def link(self, full_name: str, text: str = "") -> Markup:
        href = self.page.link(self.places.addresses[full_name])
        label = breakable(text or full_name.rpartition(".")[2])
        return Markup(f'<a href="{escape(href)}" title="{escape(full_name)}">{label}</a>')

    def options(self, options: OptionValues, labelled: bool = True) -> Iterator[Markup]:
        for name, value in options.items():
            extension = name.partition(")")[0].lstrip("(.")
            label = self.link(extension, name) if extension in self.schema.extensions else name
            setting = Markup(f"<code>{escape(label)} = {escape(literal(value))}</code>")
            yield _note("option", setting) if labelled else setting

    def format_link(self, format_id: str) -> Markup:
        title = escape(self.schema.formats[format_id].title)
        if (address := self.format_pages.get(format_id)) is None:
            return title
        return Markup(f'<a href="{escape(self.page.link(address))}">{title}</a>')

    def _row(self, definition: Definition, notes: list[Markup]) -> Row:
        return Row(
            anchor=definition.full_name,
            name=breakable(definition.name),
            meaning=self.meaning(definition),
            notes=[*notes, *self.options(definition.options)],
            deprecated=definition.deprecated,
        )

    def _type(self, member: Field) -> Markup:
        """The model's own label, with the names of definitions in it linked."""
        named = member.element
        if not named.type_name:
            return escape(member.type_label)
        label = member.type_label
        # `, packed` is the only word that can follow the type's name.
        suffix = ", packed" if member.packed else ""
        before, _, after = label.removesuffix(suffix).rpartition(named.element_label)
        return escape(before) + self.link(named.type_name) + after + suffix

    def _field_notes(self, member: Field) -> Iterator[Markup]:
        owner = member.full_name.rpartition(".")[0]
        if member.oneof:
            yield _note("oneof", self.link(f"{owner}.{member.oneof}"))
        if member.is_map and member.type_name:
            yield _note("entries", self.link(member.type_name))
        yield from starmap(_note, declared_notes(member, self.schema, self.link))
        if member.default is not None:
            yield _note("default", Markup("<code>{}</code>").format(_default(member)))
        if member.kind == "group":
            yield _note("delimited", Markup("ends at a tag, not after a length"))
        for sentence, format_ids in self.rules.get(member.full_name, {}).items():
            formats = Markup(", ").join(map(self.format_link, dict.fromkeys(format_ids)))
            yield _note("rule", sentence + Markup(" ({})").format(formats))


def _default(member: Field) -> str | None:
    """As a `.proto` file spells it. A descriptor holds bytes already escaped, and strings not."""
    if member.kind == "string":
        return json.dumps(member.default, ensure_ascii=False)
    return f'"{member.default}"' if member.kind == "bytes" else member.default


def _note(label: str, content: Markup) -> Markup:
    return Markup(f'<span class="label">{label}</span> {content}')
