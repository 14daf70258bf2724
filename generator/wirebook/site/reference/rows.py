"""The rows of a definition's table, with every cell decided and escaped."""

from __future__ import annotations

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import starmap

from markupsafe import Markup, escape

from wirebook.schema.routes import routes_of
from wirebook.site.highlight import code_block
from wirebook.site.markup import breakable
from wirebook.site.page import Page
from wirebook.site.reference import comments
from wirebook.site.reference.declared import declared_notes
from wirebook.site.reference.origins import Repository
from wirebook.site.reference.places import Places
from wirebook.site.reference.usage.constraints import OPTIONS_IN_WORDS, constraints
from wirebook.site.reference.usage.validation import PRESENCE_MARKERS, is_required_oneof
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.linker.nodes import default_json_name
from wirebook_explorer.linker.options import literal
from wirebook_explorer.linker.privacy import NOT_IMPLEMENTED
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

_camel_case = lru_cache(maxsize=2**14)(default_json_name)
_NOTHING = Markup()
_BADGES = {**PRESENCE_MARKERS, NOT_IMPLEMENTED: "not implemented"}
_UNKNOWN = Markup(' <span class="label unknown" title="Its file was not found">unknown</span>')
_CODE_SPAN = re.compile(r"(`+)( ?)(.+?)\2\1(?!`)", re.DOTALL)
_LONGEST_BESIDE = 220
"""A meaning of more characters than this goes beneath the other cells, at the table's width."""
_LONGEST_INLINE_OPTION = 120

RulesByField = dict[str, dict[Markup, list[str]]]
"""For a field's full name: each rule's sentence, and the ids of the formats that apply it."""


@dataclass(slots=True, kw_only=True)
class Row:
    anchor: str
    name: str
    meaning: Markup
    constraints: Markup = _NOTHING
    badges: Markup = _NOTHING
    notes: list[Markup] = field(default_factory=list)
    repository: str | None = None
    number: int = 0
    type: str = ""
    wire: str = ""
    wire_note: str = ""
    tag: str = ""
    in_oneof: bool = False
    is_wide: bool = False
    href: str = ""
    """Where a row that only quotes a definition leads."""
    json_name: str = ""
    places: list[str] = field(default_factory=list)
    """Where HTTP routes put the field of a request: `path`, `query` or `body`."""

    @property
    def classes(self) -> str:
        if self.in_oneof:
            return "in-oneof wide" if self.is_wide else "in-oneof"
        return "wide" if self.is_wide else ""

    @property
    def is_plain(self) -> bool:
        """Whether its meaning is all that it has to say."""
        return not (self.constraints or self.badges or self.notes)


def by_number(fields: Iterable[Field]) -> list[Field]:
    return sorted(fields, key=lambda one: one.number)


def own_json_name(member: Field) -> str | None:
    """Its JSON name, unless that is only its name in camel case."""
    is_usual = member.extendee or member.json_name == _camel_case(member.name)
    return None if is_usual else member.json_name


def badges(definition: Definition) -> Markup:
    if not (definition.deprecated or definition.markers):
        return _NOTHING
    labels = ["deprecated"] if definition.deprecated else []
    labels += [_BADGES[marker] for marker in definition.markers if marker in _BADGES]
    spans = (
        f'<span class="label {label.replace(" ", "-")}">{label}</span>'
        for label in dict.fromkeys(labels)
    )
    return Markup(" ".join(spans))


def tool_markers(definition: Definition) -> Markup:
    """The lines for tools that no badge stands for."""
    return Markup(" ".join(in_code(one) for one in definition.markers if one not in _BADGES))


def lines(items: Iterable[Markup]) -> Markup:
    return Markup("".join(f"<div>{item}</div>" for item in items))


def sentences(texts: list[str]) -> Markup:
    """Sentences whose only markup is code spans."""
    return Markup(" ".join(_CODE_SPAN.sub(r"<code>\3</code>", html.escape(t)) for t in texts))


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
    repository: Repository
    _fields: dict[Field, Row] = field(default_factory=dict)
    """Methods show their messages' rows again."""

    def field(self, member: Field) -> Row:
        if member in self._fields:
            return self._fields[member]
        row = self._fields[member] = self._row(member, [*self._field_notes(member)])
        row.number, row.in_oneof = member.number, member.oneof is not None
        row.type = self._type(member)
        if self.schema.is_unknown(member.type_name):  # An enum and a message differ on the wire.
            row.wire = "unknown"
        else:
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
        """Its line in the service's list. All the rest is in its own section."""
        notes = [
            _note(route.verb, in_code(breakable(route.path))) for route in routes_of(method)[:1]
        ]
        if method.client_streaming or method.server_streaming:
            request = self.method_type(method.request, method.client_streaming)
            response = self.method_type(method.response, method.server_streaming)
            notes.append(_note("streaming", request + " → " + response))
        return Row(
            anchor=method.full_name,
            name=breakable(method.name),
            href=self.href(method.full_name),
            meaning=self.summary(method),
            badges=badges(method),
            notes=notes,
        )

    def method_type(self, full_name: str, streams: bool) -> Markup:
        return ("stream " if streams else "") + self.link(full_name)

    def oneof(self, oneof: Oneof, message: Message) -> Row:
        row = self._row(oneof, [])
        choices = (self.link(one.full_name) for one in message.fields if one.oneof == oneof.name)
        how_many = "exactly" if is_required_oneof(oneof) else "at most"
        row.type = f"{how_many} one of " + Markup(", ").join(choices)
        return row

    def meaning(self, definition: Definition) -> Markup:
        return self.comment(definition.doc, definition.full_name)

    def summary(self, definition: Definition) -> Markup:
        resolve = partial(self.places.resolve, scope=definition.full_name)
        return escape(comments.summary(definition.doc, resolve))

    def comment(self, text: str, scope: str) -> Markup:
        def resolve(name: str) -> str | None:
            address = self.places.resolve(name, scope)
            return address and self.page.link(address)

        return comments.render(text, resolve)

    def href(self, full_name: str) -> str:
        return self.page.link(self.places.addresses[full_name])

    def link(self, full_name: str, text: str = "") -> Markup:
        if full_name not in self.places.addresses:
            return breakable(text or full_name) + _UNKNOWN
        href, label = self.href(full_name), breakable(text or full_name.rpartition(".")[2])
        return Markup(f'<a href="{html.escape(href)}" title="{html.escape(full_name)}">{label}</a>')

    def options(self, options: OptionValues, said: Iterable[str] = ()) -> Iterator[Markup]:
        """Each as it was written, unless it is among those `said` already or is a constraint."""
        for name, value in options.items():
            if name in OPTIONS_IN_WORDS or name in said:
                continue
            is_placed = name.startswith("(") and name[1:-1] in self.places.addresses
            label = self.link(name[1:-1], name) if is_placed else escape(name)
            while isinstance(value, dict) and len(value) == 1:
                [(inner, value)] = value.items()
                label += f".{inner}"
            if len(written := literal(value)) <= _LONGEST_INLINE_OPTION:
                yield in_code(label + f" = {written}")
            else:
                folded = code_block(literal(value, on_lines=True), "textproto")
                yield Markup('<details class="option"><summary>{}</summary>{}</details>').format(
                    in_code(label), folded
                )

    def format_link(self, format_id: str) -> Markup:
        title = escape(self.schema.formats[format_id].title)
        if (address := self.format_pages.get(format_id)) is None:
            return title
        return Markup(f'<a href="{escape(self.page.link(address))}">{title}</a>')

    def _row(self, definition: Definition, notes: list[Markup]) -> Row:
        doc, limits = definition.doc, constraints(definition)
        for sentence in limits:  # Google's style repeats "Required." and the like in the comment.
            doc = doc.removeprefix(f"{sentence} ")
        if definition.options:
            notes += [_note("option", option) for option in self.options(definition.options)]
        if definition.markers and (markers := tool_markers(definition)):
            notes.append(_note("markers", markers))
        meaning = self.comment(doc, definition.full_name)
        length = len(doc) + sum(map(len, limits))
        return Row(
            anchor=definition.full_name,
            name=breakable(definition.name),
            meaning=meaning,
            constraints=sentences(limits) if limits else _NOTHING,
            badges=badges(definition),
            notes=notes,
            repository=self.repository.address(definition.file, definition.line),
            is_wide=length > _LONGEST_BESIDE or _needs_room("".join([meaning, *notes])),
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
        return Markup(
            f"{html.escape(before)}{self.link(named.type_name)}{html.escape(after)}{suffix}"
        )

    def _field_notes(self, member: Field) -> Iterator[Markup]:
        owner = member.full_name.rpartition(".")[0]
        if member.oneof:
            oneof = next(o for o in self.schema.messages[owner].oneofs if o.name == member.oneof)
            need = ", of which one field is required" if is_required_oneof(oneof) else ""
            yield _note("oneof", self.link(oneof.full_name) + need)
        if json_name := own_json_name(member):
            yield _note("JSON name", in_code(json_name))
        if member.is_map and member.type_name:
            yield _note("entries", self.link(member.type_name))
        yield from starmap(_note, declared_notes(member, self.schema, self.link))
        if member.default is not None:
            yield _note("default", in_code(_default(member)))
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


def _needs_room(markup: str) -> bool:
    return "<pre" in markup or "<table" in markup


def _note(label: str, content: Markup) -> Markup:
    return Markup(f'<span class="label">{escape(label)}</span> {content}')


def in_code(text: object) -> Markup:
    return Markup(f"<code>{escape(text)}</code>")
