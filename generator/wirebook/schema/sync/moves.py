"""Files that only we have, when upstream now defines some of what is in them."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from copy import deepcopy

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from wirebook_explorer.linker.nodes import Node, scoped


def top_names(file: FileDescriptorProto) -> list[str]:
    return [node.full_name for node in Node.of_file(file).members()]


def remainder(
    file: FileDescriptorProto, heirs: Sequence[FileDescriptorProto], known: Collection[str]
) -> FileDescriptorProto | None:
    """A copy of our file without what its `heirs` upstream define, or None if that is everything.

    `known` holds the top-level names of all our files. The copy imports the heirs publicly, so
    that whatever imports it still compiles.
    """
    theirs = [node for heir in heirs for node in Node.of_file(heir).members()]
    moved = {node.full_name for node in theirs}
    new_shapes = {_shape(node) for node in theirs if node.full_name not in known}
    left = (node for node in Node.of_file(file).members() if node.full_name not in moved)
    if all(_shape(node) in new_shapes for node in left):
        return None  # The whole file has moved, and the rest of it was renamed on the way.
    rest = deepcopy(file)
    for definitions in (rest.message_type, rest.enum_type, rest.extension, rest.service):
        for index in reversed(range(len(definitions))):
            if scoped(rest.package, definitions[index].name) in moved:
                del definitions[index]
    for heir in heirs:
        if heir.name not in rest.dependency:
            rest.dependency.append(heir.name)
        if (index := list(rest.dependency).index(heir.name)) not in rest.public_dependency:
            rest.public_dependency.append(index)
    return rest


def _shape(node: Node) -> Hashable:
    """What a renamed message or enum keeps. Without members, it is only ever like itself."""
    members = [*getattr(node.descriptor, "field", ()), *getattr(node.descriptor, "value", ())]
    shape = frozenset((one.name, one.number, getattr(one, "type", None)) for one in members)
    return shape or node.full_name
