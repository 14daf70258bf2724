"""Options, custom ones included: as structured values, and as they read in a `.proto` file."""

from __future__ import annotations

from collections.abc import Iterator
from io import StringIO
from typing import Any

from google.protobuf import message_factory, text_format
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError, Message

from wirebook_explorer.schema.model import OptionValue, OptionValues, Token

_ESCAPES = {ord('"'): '\\"', ord("\\"): "\\\\", ord("\n"): "\\n", ord("\t"): "\\t"} | {
    code: f"\\{code:03o}" for code in (*range(9), *range(11, 32), 127)
}


def quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


def literal(value: OptionValue, *, on_lines: bool = False) -> str:
    """A value as a `.proto` file spells it. `on_lines` gives each field of a message a line."""
    match value:
        case bool():
            return str(value).lower()
        case str():
            return quoted(value)
        case Token():
            return value.text
        case list():
            return f"[{', '.join(literal(one, on_lines=on_lines) for one in value)}]"
        case dict():
            return _message_literal(value, on_lines)
    return repr(value)


def _message_literal(fields: OptionValues, on_lines: bool) -> str:
    lines = []
    for key, value in fields.items():
        name = f"[{key[1:-1]}]" if key.startswith("(") else key
        colon = "" if isinstance(value, dict) else ":"
        lines.append(f"{name}{colon} {literal(value, on_lines=on_lines)}")
    if lines and on_lines:
        return "\n".join(["{", *lines]).replace("\n", "\n  ") + "\n}"
    return f"{{ {' '.join(lines)} }}" if lines else "{}"


class Options:
    """Reads options with the extensions that one pool defines."""

    def __init__(self, pool: DescriptorPool) -> None:
        self._pool = pool
        self._known: dict[tuple[str, bytes], list[tuple[str, str]]] = {}

    def values(self, descriptor: Any) -> OptionValues:
        """A descriptor's options as the model keeps them."""
        if not descriptor.HasField("options"):
            return {}
        return _structured(self._with_extensions(descriptor.options))

    def of(self, descriptor: Any) -> list[tuple[str, str]]:
        """Names and values to print in a `.proto` file. Each element of a list has its own pair."""
        if not descriptor.HasField("options"):
            return []
        options = descriptor.options
        key = options.DESCRIPTOR.full_name, options.SerializePartialToString()
        if key not in self._known:
            self._known[key] = list(self._pairs(self._with_extensions(options)))
        return self._known[key]

    def _with_extensions(self, options: Message) -> Message:
        try:
            own_type = self._pool.FindMessageTypeByName(options.DESCRIPTOR.full_name)
            own_class = message_factory.GetMessageClass(own_type)
            return own_class.FromString(options.SerializePartialToString())
        except (KeyError, DecodeError):  # Without descriptor.proto there are no custom options.
            return options

    def _pairs(self, options: Message, prefix: str = "") -> Iterator[tuple[str, str]]:
        for key, field, value in _set_fields(options):
            name = prefix + key
            if name == "features" or (prefix and field.is_extension):
                yield from self._pairs(value, f"{name}.")
            else:
                for element in value if field.is_repeated else [value]:
                    yield name, self._literal(field, element)

    def _literal(self, field: FieldDescriptor, value: Any) -> str:
        if isinstance(value, Message):
            body = text_format.MessageToString(
                value, as_one_line=True, as_utf8=True, descriptor_pool=self._pool
            )
            return f"{{ {body} }}" if body else "{}"
        return quoted(value) if isinstance(value, str) else _printed(field, value)


def _set_fields(message: Message) -> Iterator[tuple[str, FieldDescriptor, Any]]:
    """The key, descriptor and value of each field that is set, in the order of their numbers."""
    for field, value in sorted(message.ListFields(), key=lambda pair: pair[0].number):
        yield f"({field.full_name})" if field.is_extension else field.name, field, value


def _structured(message: Message) -> OptionValues:
    values: OptionValues = {}
    for key, field, value in _set_fields(message):
        if field.message_type and field.message_type.GetOptions().map_entry:
            key_field, value_field = field.message_type.fields
            values[key] = [
                {"key": _element(key_field, one), "value": _element(value_field, value[one])}
                for one in sorted(value)
            ]
        elif field.is_repeated:
            values[key] = [_element(field, one) for one in value]
        else:
            values[key] = _element(field, value)
    return values


def _element(field: FieldDescriptor, value: Any) -> OptionValue:
    if isinstance(value, Message):
        return _structured(value)
    if field.enum_type or isinstance(value, bytes):
        return Token(_printed(field, value))
    # Printing a 32-bit float gives 0.1, where widening it gives 0.10000000149011612.
    return float(_printed(field, value)) if isinstance(value, float) else value


def _printed(field: FieldDescriptor, value: Any) -> str:
    writer = StringIO()
    text_format.PrintFieldValue(field, value, writer)
    return writer.getvalue()
