"""A schema as the page sees it: its names, its problems, and each definition's table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from wirebook_explorer.core.problems import InputError
from wirebook_explorer.schema.model import Definition, Enum, Field, Message, Schema
from wirebook_explorer.schema.prose import as_text
from wirebook_explorer.views.base import View, action

if TYPE_CHECKING:
    from wirebook_explorer.linker.given import SchemaProblem


class SchemaView(View):
    kind = "schema"

    def __init__(
        self, schema: Schema, key: str = "", problems: Sequence[SchemaProblem] = ()
    ) -> None:
        """`key` is what the page calls a visitor's schema."""
        self.schema, self._key, self._problems = schema, key, problems

    def describe(self) -> dict[str, Any]:
        return {"key": self._key}

    @action
    def contents(self) -> dict[str, Any]:
        """The messages are its own: none is a map's entry, or comes from a library it imports."""
        files = self.schema.files
        messages = (
            name
            for name, message in self.schema.messages.items()
            if not (message.map_entry or files[message.file].is_dependency)
        )
        return {
            "formats": [{"id": f.id, "title": f.title} for f in self.schema.formats.values()],
            # Many trees hold a copy of Google's files, which is not what their owner looks for.
            "messages": sorted(messages, key=lambda name: name.startswith("google.")),
            "files": [name for name, file in files.items() if not file.is_missing],
            "missing": [name for name, file in files.items() if file.is_missing],
            "problems": list(self._problems),
        }

    @action
    def definition(self, name: str) -> DefinitionView:
        """The table of a message or an enum, or the one that has this field as a row."""
        schema = self.schema
        scope = name
        if member := schema.fields.get(name):
            scope = member.extendee or name.rpartition(".")[0]
        owner = schema.messages.get(scope) or schema.enums.get(scope)
        if owner is None:
            raise InputError(f"No message or enum is called {name}.")
        return DefinitionView(self, owner, name)


class DefinitionView(View):
    """What a reference page would say of one message or enum."""

    kind = "definition"

    def __init__(self, schema: SchemaView, definition: Message | Enum, marked: str) -> None:
        self._schema, self._definition, self._marked = schema, definition, marked
        self.title = definition.full_name

    def describe(self) -> dict[str, Any]:
        definition = self._definition
        if isinstance(definition, Message):
            rows = [self._field_row(member) for member in definition.by_number.values()]
        else:
            rows = [self._row(value, value.number, value.name) for value in definition.values]
        return {
            "schema": self._schema,
            "isEnum": isinstance(definition, Enum),
            "meaning": as_text(definition.doc),
            "file": definition.file,
            "line": definition.line,
            "rows": rows,
        }

    def _field_row(self, member: Field) -> dict[str, Any]:
        type_name = member.element.type_name
        is_missing = self._schema.schema.is_unknown(type_name)
        row = self._row(member, member.number, member.key)
        if member.oneof:
            row["notes"].append(f"One of `{member.oneof}`.")
        if member.default is not None:
            row["notes"].append(f"Default: `{member.default}`.")
        if is_missing:
            row["notes"].append("Its type is in a missing import.")
        return row | {
            "type": member.type_label,
            "typeName": None if is_missing else type_name,
            "wireType": "unknown" if member.untyped else member.wire_label,
        }

    def _row(self, member: Definition, number: int, name: str) -> dict[str, Any]:
        return {
            "number": number,
            "name": name,
            "meaning": as_text(member.doc),
            "notes": ["Deprecated."] if member.deprecated else [],
            "isMarked": member.full_name == self._marked,
        }
