"""Which messages and enums of a schema a comparison covers."""

from __future__ import annotations

from wirebook.schema.diff.pairing import Type, is_own
from wirebook_explorer.schema.model import Field, Message, Schema


def types_in_use(schema: Schema) -> set[Type]:
    """The schema's own types, and every type of a dependency that its own definitions reach.

    Extending a message does not reach it, or one custom option would bring in `descriptor.proto`.
    """
    declared: list[Type] = [*schema.messages.values(), *schema.enums.values()]
    waiting = [definition for definition in declared if is_own(definition, schema)]
    for extension in schema.extensions.values():
        if is_own(extension, schema):
            waiting += _type_of(extension)
    for service in schema.services.values():
        if is_own(service, schema):
            for method in service.methods:
                waiting += schema.messages[method.request], schema.messages[method.response]
    found: set[Type] = set()
    while waiting:
        if (definition := waiting.pop()) not in found:
            found.add(definition)
            if isinstance(definition, Message):
                for field in definition.by_number.values():
                    waiting += _type_of(field)
    return found


def _type_of(field: Field) -> list[Type]:
    return [definition for definition in (field.message, field.enum) if definition]
