"""Options as a `.proto` text writes them, set on descriptors with the values that protoc gives.

They are read from the text because protobufjs rounds 64-bit numbers, and cannot tell a string
from a name.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from google.protobuf import message_factory, text_encoding, text_format
from google.protobuf.descriptor_pool import DescriptorPool

from wirebook_explorer.linker.nodes import resolved
from wirebook_explorer.schema.model import Field
from wirebook_explorer.wire.text.tokens import float_bytes, integer, number_bytes, string_bytes

_NAME_PART = re.compile(r"\([\w.]+\)|\w+")
_FLOAT_FORMATS = {"float": ("<f", 6, 9), "double": ("<d", 15, 17)}
"""How each is packed, the digits that protoc tries first, and the digits that always suffice."""


@dataclass(frozen=True, slots=True)
class WrittenOption:
    name: str
    """Such as `deprecated`, `features.field_presence` or `(validate.rules).string.min_len`."""
    value: list[str]
    """Its tokens."""
    line: int

    @classmethod
    def of(cls, words: list[str], line: int) -> WrittenOption:
        """From the tokens of `name = value`."""
        equals = words.index("=")
        return cls("".join(words[:equals]), words[equals + 1 :], line)

    @property
    def extensions(self) -> list[str]:
        """The names in parentheses. A built-in option has none."""
        return [part[1:-1] for part in _NAME_PART.findall(self.name) if part.startswith("(")]

    def as_text_format(self, full_names: Collection[str] = (), scope: str = "") -> str:
        """`full_names` are the extensions that it may name, as seen from `scope`."""
        parts = [
            f"[{resolved(part[1:-1], scope, full_names) or part[1:-1]}]" if "(" in part else part
            for part in _NAME_PART.findall(self.name)
        ]
        value = "".join(word if word in ("-", "+") else f"{word} " for word in self.value)
        return f"{' { '.join(parts)}: {value}" + "}" * (len(parts) - 1)


@dataclass(frozen=True, slots=True)
class CustomOption:
    """An option that cannot be set until the files that define it have been linked."""

    written: WrittenOption
    descriptor: Any
    scope: str

    def apply(self, pool: DescriptorPool, extensions: Collection[str]) -> None:
        """Raises KeyError or `text_format.ParseError` if it is unknown or its value is wrong."""
        options = self.descriptor.options
        own_type = pool.FindMessageTypeByName(options.DESCRIPTOR.full_name)
        parsed = message_factory.GetMessageClass(own_type)()
        text = self.written.as_text_format(extensions, self.scope)
        text_format.Merge(text, parsed, descriptor_pool=pool)
        options.MergeFromString(parsed.SerializePartialToString())


def bracketed(words: list[str], line: int) -> Iterator[WrittenOption]:
    """The options in the brackets at the end of a statement."""
    separators, depth = [], 0
    for index, word in enumerate(words[:-1]):
        if depth == (0 if word == "[" else 1) and word in ("[", ",", "]"):
            separators.append(index)
        depth += (word in ("[", "{")) - (word in ("]", "}"))
    for start, end in pairwise(separators):
        yield WrittenOption.of(words[start + 1 : end], line)


def string_value(words: list[str]) -> bytes:
    """What quoted strings that stand side by side say. Raises ValueError for other tokens."""
    if not all(word[0] in "\"'" for word in words):
        raise ValueError(f"{''.join(words)} is not a quoted string")
    return b"".join(map(string_bytes, words))


def default_value(name: str, kind: str, words: list[str]) -> str:
    """The default of a field, spelt as in descriptors. Raises ValueError if it does not fit."""
    literal = "".join(words)
    if kind == "string":
        return string_value(words).decode()
    if kind == "bytes":
        return text_encoding.CEscape(string_value(words), as_utf8=False)
    if kind in _FLOAT_FORMATS:
        return _float_text(kind, str(integer(literal) or literal))
    if kind == "enum":
        return literal
    number_bytes(Field(full_name=name, number=1, kind=kind), literal)  # Checks the range.
    return literal if kind == "bool" else str(integer(literal))


def _float_text(kind: str, literal: str) -> str:
    code, few, enough = _FLOAT_FORMATS[kind]
    packed = float_bytes(kind, literal)
    [number] = struct.unpack(code, packed)
    short = f"{number:.{few}g}"
    is_subnormal = kind == "float" and abs(number) < 2**-126  # protoc cannot read those back.
    return (
        short if float_bytes(kind, short) == packed and not is_subnormal else f"{number:.{enough}g}"
    )
