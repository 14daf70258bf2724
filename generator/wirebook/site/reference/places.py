"""Which page holds each definition."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from wirebook.site.page import folder_name, unique
from wirebook_explorer.schema.model import Definition, Enum, Message, Schema, Service


def members(definition: Definition) -> list[Definition]:
    """What shares `definition`'s section."""
    match definition:
        case Message():
            return [*definition.fields, *definition.oneofs]
        case Enum():
            return list(definition.values)
        case Service():
            return list(definition.methods)
    return []


def is_map_entry(definition: Definition) -> bool:
    return isinstance(definition, Message) and definition.map_entry


def kind_of(definition: Definition) -> str:
    if getattr(definition, "extendee", None):
        return "extension"
    name = type(definition).__name__.lower()
    return "map entry" if is_map_entry(definition) else name.replace("enumvalue", "value")


class Places:
    """Messages, enums, services and extensions are placed. Their members go with them.

    A method may then be moved to a page of its own. A type from a missing import has no place.
    """

    def __init__(self, schema: Schema, with_source: Iterable[str]) -> None:
        self._schema = schema
        defined = {**schema.services, **schema.messages, **schema.enums, **schema.extensions}
        self.placeable: dict[str, Definition] = {
            name: one for name, one in defined.items() if not schema.files[one.file].is_missing
        }
        self.addresses: dict[str, str] = {}
        """By full name, for members too; each ends in its anchor."""
        self.sources = _source_addresses(name for name in with_source if name in schema.files)
        self._nested: dict[str, list[Definition]] = defaultdict(list)
        self._top_level: dict[str, list[Definition]] = defaultdict(list)
        for definition in sorted(self.placeable.values(), key=lambda one: one.line):
            scope = definition.full_name.rpartition(".")[0]
            if scope in schema.messages:
                self._nested[scope].append(definition)
            else:
                self._top_level[definition.file].append(definition)

    def with_nested(self, definition: Definition) -> Iterator[Definition]:
        """`definition`, then its map entries, then all else declared inside it."""
        yield definition
        nested = self._nested.get(definition.full_name, ())
        for inner in sorted(nested, key=lambda one: not is_map_entry(one)):
            yield from self.with_nested(inner)

    def in_file(self, name: str) -> list[Definition]:
        return [inner for top in self._top_level.get(name, ()) for inner in self.with_nested(top)]

    def put(self, definition: Definition, address: str) -> None:
        for each in (definition, *members(definition)):
            self.addresses[each.full_name] = f"{address}#{each.full_name}"

    def page_of(self, definition: Definition) -> str:
        return self.addresses[definition.full_name].partition("#")[0]

    def resolve(self, name: str, scope: str = "") -> str | None:
        """The address of a name, looked up from `scope` outwards as protoc does, or of a file."""
        while scope and not name.startswith("."):
            if address := self.addresses.get(f"{scope}.{name}"):
                return address
            scope = scope.rpartition(".")[0]
        return self.addresses.get(name.lstrip(".")) or self.sources.get(name)

    def title(self, definition: Definition) -> str:
        """The name without its package."""
        package = self._schema.files[definition.file].package
        return definition.full_name.removeprefix(f"{package}.") if package else definition.full_name


def _source_addresses(names: Iterable[str]) -> dict[str, str]:
    taken: set[str] = set()
    return {
        name: "source/" + unique("/".join(map(folder_name, name.split("/"))), taken) + "/"
        for name in sorted(names)
    }
