"""A message as the Python API gives it: a dict by field name, with enums as their names."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from wirebook_explorer.schema.model import Field, Message, Schema
from wirebook_explorer.wire.decoding.conversion import Conversion
from wirebook_explorer.wire.decoding.decoder import Decoder
from wirebook_explorer.wire.node import Node


def python_value(node: Node) -> Any:
    """The dict of the fields that are set. An Any is the message inside it, with `@type`."""
    return python_decoder(node.type.schema).message(node)


@lru_cache(maxsize=4)
def python_decoder(schema: Schema) -> PythonDecoder:
    """The one that is shared by all who read messages of this schema."""
    return PythonDecoder()


class PythonDecoder(Decoder):
    opens_held_messages = True

    def _conversion(self, field: Field) -> Conversion:
        if enum := field.enum or field.held_enum:
            names = enum.names
            return Conversion(field.key, lambda number: names.get(number, number))
        return Conversion(field.key, message=field.message or field.held_message)

    def _any(self, url: str, type: Message, value: Any) -> Any:
        return {"@type": url, **value}
