"""A section for each message, enum, service and method, and one for each run of extensions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from markupsafe import Markup

from wirebook.schema.routes import HTTP
from wirebook.site.page import Heading, Page, unique
from wirebook.site.project import Project
from wirebook.site.reference.declared import declared_names
from wirebook.site.reference.methods import IDEMPOTENCY, Call, describe_call
from wirebook.site.reference.origins import Repository
from wirebook.site.reference.places import Places, kind_of
from wirebook.site.reference.rows import (
    Row,
    Rows,
    badges,
    by_number,
    in_code,
    lines,
    rules_by_field,
    sentences,
    tool_markers,
)
from wirebook.site.reference.usage.constraints import constraints
from wirebook.site.reference.usage.example import Example, Examples
from wirebook.site.reference.usage.validation import RESOURCE
from wirebook_explorer.identify.registry import NO_LAYERS
from wirebook_explorer.schema.model import Definition, Enum, Field, Message, Method, Schema, Service

_MOST_USERS_LISTED = 40
_LAST_NUMBERS = (2**29 - 1, 2**31 - 2, 2**31 - 1)


@dataclass(slots=True, kw_only=True)
class Section:
    anchor: str
    title: str
    kind: str
    level: int
    package: str = ""
    meaning: Markup = field(default_factory=Markup)
    constraints: Markup = field(default_factory=Markup)
    badges: Markup = field(default_factory=Markup)
    repository: str | None = None
    source: str | None = None
    source_name: str = ""
    rows: list[Row] = field(default_factory=list)
    oneofs: list[Row] = field(default_factory=list)
    facts: list[tuple[str, Markup]] = field(default_factory=list)
    is_removed: bool = False
    """It only marks where a definition of an earlier version stood."""
    call: Call | None = None
    example: Example | None = None
    explorer: str = ""
    """The link that opens the example."""


class Sections:
    def __init__(self, project: Project, places: Places, format_pages: dict[str, str]) -> None:
        self.places = places
        self.format_pages = format_pages
        self.repository = Repository(project)
        self._schema = project.schema
        self._templates = project.templates
        self._servers = project.config.servers
        self._rules = rules_by_field(project.schema)
        self._users = _users(project.schema)
        self._examples = Examples(project.schema)

    def rows_for(self, page: Page) -> Rows:
        return Rows(
            page, self._schema, self.places, self._rules, self.format_pages, self.repository
        )

    def render(self, definitions: Sequence[Definition], page: Page, level: int) -> Markup:
        sections = self.describe(definitions, page, level)
        return self._templates.render("parts/sections.html", sections=sections)

    def describe(self, definitions: Sequence[Definition], page: Page, level: int) -> list[Section]:
        """The sections, under headings of `level`, which join the page's contents."""
        rows, sections = self.rows_for(page), []
        for extendee, run in groupby(definitions, lambda one: getattr(one, "extendee", None)):
            if extendee:
                extensions = [one for one in run if isinstance(one, Field)]
                made = [self._extensions(extendee, extensions, rows, level)]
            else:
                made = [each for one in run for each in self._with_methods(one, rows, level)]
            sections += made
            listed = (one for one in made if one.kind != "map entry")
            page.headings += [Heading(s.level, s.title, s.anchor, s.kind) for s in listed]
        return sections

    def _with_methods(self, definition: Definition, rows: Rows, level: int) -> Iterator[Section]:
        """Its section, then those of any methods that have no page of their own."""
        yield self._section(definition, rows, level)
        for method in definition.methods if isinstance(definition, Service) else ():
            if self.places.page_of(method) == rows.page.address:
                yield self._section(method, rows, level + 1)

    def _section(self, definition: Definition, rows: Rows, level: int) -> Section:
        kind = kind_of(definition)
        section = Section(
            anchor=definition.full_name,
            title=definition.name if kind == "method" else self.places.title(definition),
            kind=kind,
            level=min(level + (kind == "map entry"), 6),
            package=self._schema.files[definition.file].package,
            meaning=rows.meaning(definition),
            constraints=sentences(constraints(definition)),
            badges=badges(definition),
            repository=self.repository.address(definition.file, definition.line),
        )
        if (source := self.places.sources.get(definition.file)) and definition.line:
            section.source = rows.page.link(f"{source}#L{definition.line}")
            section.source_name = definition.file.rpartition("/")[2]
        match definition:
            case Message():
                section.rows = [rows.field(one) for one in by_number(definition.fields)]
                section.oneofs = [rows.oneof(one, definition) for one in definition.oneofs]
                self._add_example(section, definition, rows.page)
            case Enum():
                section.rows = [rows.value(value, definition) for value in definition.values]
            case Service():
                section.rows = [rows.method(method) for method in definition.methods]
            case Method():
                section.call = describe_call(definition, rows, self._examples, self._servers)
        section.facts = list(self._facts(definition, rows))
        return section

    def _add_example(self, section: Section, message: Message, page: Page) -> None:
        if message.fields and not message.map_entry and (example := self._examples.of(message)):
            opening = f"hex={example.data.hex()}&as={message.full_name}&layers={NO_LAYERS}"
            section.example, section.explorer = example, page.link(f"explorer/#{opening}")

    def _extensions(self, extendee: str, run: list[Field], rows: Rows, level: int) -> Section:
        name = self.places.title(self._schema.messages[extendee])
        taken = {heading.anchor for heading in rows.page.headings}
        return Section(
            anchor=unique(f"extend-{extendee}", taken),
            title=f"Extensions of {name}",
            kind="extensions",
            level=level,
            meaning=Markup("<p>Fields added to {}.</p>").format(rows.link(extendee, extendee)),
            rows=[rows.field(one) for one in by_number(run)],
        )

    def _facts(self, definition: Definition, rows: Rows) -> Iterator[tuple[str, Markup]]:
        for label, items in self._lists(definition, rows):
            if items:
                yield label, Markup(", ").join(items)
        if options := list(rows.options(definition.options, said=(HTTP, IDEMPOTENCY, RESOURCE))):
            yield "Options", lines(options)
        if markers := tool_markers(definition):
            yield "Markers", markers
        if users := self._users.get(definition.full_name):
            listed = users[:_MOST_USERS_LISTED]
            links = ", ".join(rows.link(one.full_name, self.places.title(one)) for one in listed)
            more = len(users) - len(listed)
            yield "Used by", Markup(f"{links} and {more:,} more" if more else links)

    def _lists(self, definition: Definition, rows: Rows) -> Iterator[tuple[str, Sequence[str]]]:
        """The facts that are a label and a few items, of which most definitions have none."""
        if isinstance(definition, Message | Enum):
            names = map(in_code, definition.reserved_names)
            yield "Reserved", [*map(_range, definition.reserved_ranges), *names]
        if isinstance(definition, Enum) and definition.closed:
            yield "Closed", ["A reader keeps an unlisted number as an unknown field."]
        if isinstance(definition, Message):
            extensions = [one for one in definition.by_number.values() if one.extendee]
            formats = self._schema.formats.values()
            roots = [one.id for one in formats if definition.full_name in one.messages]
            yield "Unused", [*map(_range, _unused_numbers(definition))]
            yield "For extensions", [*map(_range, definition.extension_ranges)]
            yield "Extended by", [rows.link(one.full_name, one.full_name) for one in extensions]
            yield "Label", [in_code(definition.label)] if definition.label else []
            yield "Stored in", [*map(rows.format_link, roots)]
        if resource := definition.options.get(RESOURCE):
            yield "Resource", [in_code(resource.get("type", definition.name))]
            yield "Named", [*map(in_code, resource.get("pattern", ()))]


def _users(schema: Schema) -> dict[str, list[Definition]]:
    """For each message and enum, the fields and methods that name it."""
    users: dict[str, list[Definition]] = defaultdict(list)
    for service in schema.services.values():
        for method in service.methods:
            for name in {method.request, method.response}:
                users[name].append(method)
    for member in schema.fields.values():
        owner = schema.messages.get(member.full_name.rpartition(".")[0])
        if owner and owner.map_entry:
            continue
        for name in filter(None, {member.element.type_name, *declared_names(member)}):
            users[name].append(member)
    return users


def _unused_numbers(message: Message) -> Iterator[tuple[int, int]]:
    """The gaps below its last field that are neither reserved nor left for extensions."""
    own = [(one.number, one.number) for one in message.fields]
    last_field, expected = max(own, default=(0, 0))[0], 1
    for first, last in sorted([*own, *message.reserved_ranges, *message.extension_ranges]):
        if expected < first <= last_field:
            yield expected, first - 1
        expected = max(expected, last + 1)


def _range(bounds: tuple[int, int]) -> str:
    first, last = bounds
    if first == last:
        return str(first)
    return f"{first} to {'max' if last in _LAST_NUMBERS else last}"
