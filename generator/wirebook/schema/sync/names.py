"""Spelling a type's name as briefly as protoc's scoping allows."""

from __future__ import annotations

from collections.abc import Iterable

from google.protobuf.descriptor_pb2 import EnumValueDescriptorProto, FileDescriptorProto

from wirebook_explorer.linker.nodes import KIND_NAMES, Node, outwards, scoped

_KEYWORDS = {
    *KIND_NAMES.values(),
    *("optional", "required", "repeated", "map", "oneof", "option", "reserved", "stream"),
    *("extend", "extensions", "export", "local"),
}


class Names:
    def __init__(self, files: Iterable[FileDescriptorProto]) -> None:
        self._symbols: set[str] = set()
        for file in files:
            self._symbols.update(outwards(file.package))
            for node in Node.of_file(file).descendants():
                scope, _, name = node.full_name.rpartition(".")
                if isinstance(node.descriptor, EnumValueDescriptorProto):
                    scope = scope.rpartition(".")[0]  # Values are their enum's siblings.
                self._symbols.add(scoped(scope, name))

    def spelt(self, full_name: str, scope: str, package: str) -> str:
        """A name as written in `scope`. One from another package is given whole."""
        full_name = full_name.removeprefix(".")
        parts = full_name.split(".")
        is_local = not package or full_name.startswith(f"{package}.")
        for start in range(len(parts) - 1 if is_local else 0, -1, -1):
            first, prefix = parts[start], ".".join(parts[:start])
            found_in = (s for s in outwards(scope) if scoped(s, first) in self._symbols)
            if first not in _KEYWORDS and next(found_in, None) == prefix:
                return ".".join(parts[start:])
        return f".{full_name}"
