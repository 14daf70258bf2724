"""What the user has said about how a file is to be read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from wirebook_explorer.core.problems import ChoiceError
from wirebook_explorer.core.wording import nearest
from wirebook_explorer.identify.registry import layers_named
from wirebook_explorer.layers.base import Layer
from wirebook_explorer.schema.formats import Format
from wirebook_explorer.schema.model import Message, Schema

SCHEMALESS = "protobuf"


@dataclass(frozen=True)
class Choice:
    """What the user said the file is. With neither, it is to be read without a schema."""

    format: Format | None = None
    types: tuple[Message, ...] = ()


@dataclass(frozen=True)
class Request:
    choice: Choice | None = None
    layers: tuple[Layer, ...] | None = None
    """Outermost first. None leaves them to be recognised."""
    page: tuple[str, ...] = ()
    """The definitions on the page where the file was dropped, the one in view first."""

    @classmethod
    def of(
        cls,
        schema: Schema,
        as_: str | None = None,
        layers: str | Sequence[str] | None = None,
        page: Sequence[str] = (),
    ) -> Request:
        """From the names that the user gave. Raises ChoiceError."""
        return cls(
            None if as_ is None else _choice(schema, as_),
            None if layers is None else layers_named(layers),
            tuple(page),
        )


def messages_called(schema: Schema, name: str) -> list[Message]:
    """The message of that full name; failing that, all whose full names end with it."""
    name = name.removeprefix(".")
    if name in schema.messages:
        return [schema.messages[name]]
    return [
        message for message in schema.messages.values() if message.full_name.endswith(f".{name}")
    ]


def _choice(schema: Schema, name: str) -> Choice:
    if format := schema.formats.get(name):
        return Choice(format, tuple(schema.messages[each] for each in format.messages))
    if name == SCHEMALESS:
        return Choice()
    matches = messages_called(schema, name)
    if len(matches) == 1:
        return Choice(types=(matches[0],))
    near = " or ".join(message.full_name for message in matches[:4])
    near = near or nearest(name, [*schema.formats, *schema.messages, SCHEMALESS]) or ""
    hint = f" Did you mean {near}?" if near else ""
    raise ChoiceError("as", f"No single format or message is called {name!r}.{hint}")
