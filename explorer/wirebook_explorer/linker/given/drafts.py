"""A file's descriptor before its imports and type names have been resolved."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
)

from wirebook_explorer.linker.comments import Comments
from wirebook_explorer.linker.given.problems import Unreadable
from wirebook_explorer.linker.given.written_options import CustomOption
from wirebook_explorer.linker.nodes import TYPE_NAME, TYPE_NAME_KEYS, Node, resolved

LAST_FIELD_NUMBER = 2**29 - 1
WELL_KNOWN_PATH = re.compile(r"google/protobuf/(compiler/)?\w+\.proto")


@dataclass(frozen=True, slots=True)
class Import:
    path: str
    line: int
    is_public: bool


@dataclass(frozen=True, slots=True)
class TypeUse:
    """The name of a message or an enum, as it is written in a field or a method."""

    name: str
    node: Node
    key: str
    """The member of the node's descriptor that holds it, such as `type_name`."""

    @property
    def scope(self) -> str:
        return self.node.full_name.rpartition(".")[0]


class Draft:
    """Remembers what was written, because resolving rewrites `file` and may have to be repeated.

    Raises Unreadable for the mistakes that show without the imports.
    """

    def __init__(
        self,
        given_as: str,
        file: FileDescriptorProto,
        custom_options: Sequence[CustomOption] = (),
        *,
        is_dependency: bool = False,
    ) -> None:
        self.given_as, self.file, self.path = given_as, file, file.name
        self.custom_options, self.is_dependency = custom_options, is_dependency
        self._comments = Comments(file)
        self.imports = [
            Import(
                path,
                self._comments.line((file.DEPENDENCY_FIELD_NUMBER, index)),
                index in file.public_dependency,
            )
            for index, path in enumerate(file.dependency)
        ]
        top = Node.of_file(file)
        nodes = list(top.descendants())
        self.outermost = list(top.members())
        self.types = {node.full_name: node.descriptor for node in nodes if node.is_type}
        self.uses = [
            TypeUse(name, node, key)
            for node in nodes
            for key in TYPE_NAME_KEYS
            if (name := getattr(node.descriptor, key, ""))
        ]
        self.extensions = {use.node.full_name for use in self.uses if use.key == "extendee"}
        for node in nodes:
            for mistake in _mistakes(node):
                raise Unreadable(self.line(node), f"`{node.full_name}` {mistake}")

    def line(self, node: Node) -> int:
        return self._comments.line(node.path)

    def refers_to(self, other: Draft) -> bool:
        """Whether it names a type or an option that the other defines."""
        return any(resolved(use.name, use.scope, other.types) for use in self.uses) or any(
            resolved(name, option.scope, other.extensions)
            for option in self.custom_options
            for name in option.written.extensions
        )


def well_known_draft(path: str) -> Draft | None:
    """One of the files that come with the protobuf library, which holds them without comments."""
    if not WELL_KNOWN_PATH.fullmatch(path):
        return None
    try:
        module = import_module(path.removesuffix(".proto").replace("/", ".") + "_pb2")
    except ImportError:
        return None
    file = FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)
    return Draft(path, file, is_dependency=True)


def _mistakes(node: Node) -> Iterator[str]:
    """Those that would make a wrong model. In a browser the protobuf library lets them pass."""
    source = node.descriptor
    for key in TYPE_NAME_KEYS:
        if (name := getattr(source, key, "")) and not TYPE_NAME.fullmatch(name):
            yield f"uses `{name}`, which is not the name of a type"
    if isinstance(source, FieldDescriptorProto):
        if source.number < 1 or (source.number > LAST_FIELD_NUMBER and not source.extendee):
            yield f"needs a number from 1 to {LAST_FIELD_NUMBER:,}"
        if not (source.type_name or source.HasField("type")):
            yield "has no type"
    elif isinstance(source, DescriptorProto):
        numbers = [field.number for field in source.field]
        if len(set(numbers)) < len(numbers):
            yield "uses a field number twice"
        if source.options.map_entry and numbers != [1, 2]:
            yield "is marked as a map's entry, but is not a key and a value"
    elif isinstance(source, EnumDescriptorProto) and not source.value:
        yield "has no values"
