"""Cutting descriptors down to what some root definitions reach."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    MethodDescriptorProto,
)

from wirebook.errors import BuildError, Diagnostic, suggestion
from wirebook_explorer.linker.link import Descriptors
from wirebook_explorer.linker.nodes import Node, scoped
from wirebook_explorer.linker.options import Options

_SEPARABLE = ("message_type", "nested_type", "enum_type", "extension", "service")
_EXTENSION_IN_OPTION = re.compile(r"[(\[/]([\w.]+)[)\]]")


def reached(descriptors: Descriptors, roots: Sequence[str]) -> list[FileDescriptorProto]:
    """Copies of the files that the roots reach, holding only what is reached.

    A message reaches its fields' types, the message it is nested in, its extensions, and the
    custom options that it uses. Nested types that nothing refers to are left out.
    """
    graph = _Graph(descriptors)
    roots = [root.removeprefix(".") for root in roots]
    if unknown := [root for root in roots if root not in graph.home]:
        raise BuildError(
            Diagnostic(f'upstream has no message "{root}"{suggestion(root, graph.home)}')
            for root in unknown
        )
    kept = graph.closure(roots)
    needs: dict[str, set[str]] = defaultdict(set)
    for name in kept:
        needs[graph.home[name]] |= {graph.home[used] for used in graph.uses[name]}
    return [_pruned(file, kept, needs) for file in descriptors.files if file.name in needs]


class _Graph:
    """Its vertices are files and the definitions that can be left out on their own."""

    def __init__(self, descriptors: Descriptors) -> None:
        self.home: dict[str, str] = {}
        self.uses: dict[str, set[str]] = {}
        self._extensions: dict[str, list[str]] = defaultdict(list)
        self._options = Options(descriptors.pool)
        for file in descriptors.files:
            self._add(Node.of_file(file), f"/{file.name}", file.name)
        for used in self.uses.values():
            used.intersection_update(self.home)

    def closure(self, roots: Sequence[str]) -> set[str]:
        kept: set[str] = set()
        waiting = list(roots)
        while waiting:
            if (name := waiting.pop()) not in kept:
                kept.add(name)
                waiting += [*self.uses[name], *self._extensions[name]]
        return kept

    def _add(self, node: Node, name: str, file: str) -> None:
        self.home[name] = file
        self.uses[name] = set(self._mentioned(node))
        separable = {child.path: child for child in _separable(node)}
        for member in node.members():
            if member.path not in separable:
                self.uses[name].update(self._mentioned(member))
        for child in separable.values():
            self._add(child, child.full_name, file)
            self.uses[child.full_name].add(name)
            extendee = getattr(child.descriptor, "extendee", "")[1:]
            # An option matters only where it is used; other extensions are part of their message.
            if extendee and not extendee.startswith("google.protobuf."):
                self._extensions[extendee].append(child.full_name)

    def _mentioned(self, node: Node) -> Iterator[str]:
        source = node.descriptor
        ranges = source.extension_range if isinstance(source, DescriptorProto) else ()
        for holder in (source, *ranges):
            for name, value in self._options.of(holder):
                yield from _EXTENSION_IN_OPTION.findall(f"{name} {value}")
        if isinstance(source, FieldDescriptorProto):
            yield from (source.type_name[1:], source.extendee[1:])
        elif isinstance(source, MethodDescriptorProto):
            yield from (source.input_type[1:], source.output_type[1:])


def _separable(node: Node) -> Iterator[Node]:
    for member in _SEPARABLE:
        if hasattr(node.descriptor, member):
            yield from node.children(member)


def _pruned(
    original: FileDescriptorProto, kept: set[str], needs: dict[str, set[str]]
) -> FileDescriptorProto:
    file = deepcopy(original)
    _keep_only(file, file.package, kept)
    needed = needs[file.name] - {file.name}
    public = {original.dependency[index] for index in original.public_dependency} & needs.keys()
    file.option_dependency[:] = [name for name in original.option_dependency if name in needed]
    imports = [name for name in original.dependency if name in needed | public]
    file.dependency[:] = imports + sorted(needed - {*imports, *file.option_dependency})
    file.public_dependency[:] = [index for index, name in enumerate(imports) if name in public]
    file.ClearField("weak_dependency")
    return file


def _keep_only(holder: FileDescriptorProto | DescriptorProto, scope: str, kept: set[str]) -> None:
    for member in _SEPARABLE:
        children = getattr(holder, member, [])
        for index, child in reversed(list(enumerate(children))):
            if (name := scoped(scope, child.name)) not in kept:
                del children[index]
            elif isinstance(child, DescriptorProto):
                _keep_only(child, name, kept)
