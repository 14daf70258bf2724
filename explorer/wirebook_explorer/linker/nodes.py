"""Walking a file's descriptors, with each one's full name, place and features."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FeatureSet,
    FieldDescriptorProto,
    FileDescriptorProto,
)

from wirebook_explorer.linker.comments import SourcePath
from wirebook_explorer.linker.features import file_features, inherited

KIND_NAMES = {
    number: name.removeprefix("TYPE_").lower() for name, number in FieldDescriptorProto.Type.items()
}
SCALARS = set(KIND_NAMES.values()) - {"message", "enum", "group"}
TYPE_NAME = re.compile(r"\.?\w+(\.\w+)*", re.ASCII)
TYPE_NAME_KEYS = ("type_name", "extendee", "input_type", "output_type")
"""The members of a field's or a method's descriptor that name a message or an enum."""
_DEFINITION_LISTS = (
    *("message_type", "nested_type", "field", "oneof_decl", "extension"),
    *("enum_type", "value", "service", "method"),
)


def scoped(scope: str, name: str) -> str:
    return f"{scope}.{name}" if scope else name


def outwards(scope: str) -> Iterator[str]:
    """A scope, then each one around it, ending with the nameless outermost."""
    while scope:
        yield scope
        scope = scope.rpartition(".")[0]
    yield ""


def resolved(name: str, scope: str, defined: Container[str]) -> str | None:
    """The full name, among those `defined`, that `name` stands for when written in `scope`."""
    readings = [name[1:]] if name.startswith(".") else [scoped(s, name) for s in outwards(scope)]
    return next((reading for reading in readings if reading in defined), None)


def default_json_name(name: str) -> str:
    return re.sub(r"_+(.?)", lambda match: match[1].upper(), name)


def messages_in(file: FileDescriptorProto) -> Iterator[tuple[str, DescriptorProto]]:
    """Every message with its full name, each before those nested in it."""

    def walk(scope: str, group: Iterable[DescriptorProto]) -> Iterator[tuple[str, DescriptorProto]]:
        for message in group:
            yield (name := scoped(scope, message.name)), message
            yield from walk(name, message.nested_type)

    return walk(file.package, file.message_type)


@dataclass(frozen=True, slots=True)
class Node:
    """A descriptor, with what it takes from those around it."""

    descriptor: Any
    full_name: str
    path: SourcePath
    features: FeatureSet

    @classmethod
    def of_file(cls, file: FileDescriptorProto) -> Node:
        return cls(file, file.package, (), file_features(file))

    @property
    def is_type(self) -> bool:
        return isinstance(self.descriptor, DescriptorProto | EnumDescriptorProto)

    def children(self, member: str) -> Iterator[Node]:
        """The elements of one of the descriptor's lists, such as `field` or `nested_type`."""
        number = self.descriptor.DESCRIPTOR.fields_by_name[member].number
        for index, child in enumerate(getattr(self.descriptor, member)):
            name = scoped(self.full_name, child.name)
            yield Node(child, name, (*self.path, number, index), inherited(self.features, child))

    def messages(self) -> Iterator[Node]:
        return self.children("nested_type" if self.path else "message_type")

    def members(self) -> Iterator[Node]:
        """Every definition directly inside this one."""
        for member in _DEFINITION_LISTS:
            if member in self.descriptor.DESCRIPTOR.fields_by_name:
                yield from self.children(member)

    def descendants(self) -> Iterator[Node]:
        for member in self.members():
            yield member
            yield from member.descendants()
