"""Files that take the place of missing imports, with an empty message for each type that is used.

Nothing says whether such a type is a message or an enum, nor which missing file it comes from. The
file is chosen by comparing its path with the type's name.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
)

from wirebook_explorer.linker.nodes import TYPE_NAME_KEYS, Node, outwards, scoped

_FIELD_NUMBERS = range(1, 1 << 29)


class StandIns:
    def __init__(self, missing: Iterable[str]) -> None:
        self.files = {name: FileDescriptorProto(name=name) for name in missing}
        self._homes: dict[str, FileDescriptorProto] = {}
        """The file of each outermost type, by its full name."""

    def declare(self, full_name: str, imports: Sequence[str], *, is_extended: bool = False) -> str:
        """Define a type that comes from one of the missing `imports`, and return its file's name.

        That may be none of `imports`, and the file that uses the type must then import it too.
        """
        package, (outermost, *inner) = _split(full_name)
        if (top := scoped(package, outermost)) not in self._homes:
            self._homes[top] = self._home(top, imports)
        file = self._homes[top]
        messages = file.message_type
        for name in (outermost, *inner):
            message = next((one for one in messages if one.name == name), None)
            message = message or messages.add(name=name)
            messages = message.nested_type
        if is_extended and message and not message.extension_range:
            numbers = DescriptorProto.ExtensionRange(start=1, end=_FIELD_NUMBERS.stop)
            message.extension_range.append(numbers)
        return file.name

    def declare_for(self, file: FileDescriptorProto, known: Collection[str]) -> None:
        """Define the types that a compiled file uses and that are not among the `known`."""
        imports = [name for name in file.dependency if name in self.files] or list(self.files)
        for node in Node.of_file(file).descendants():
            for key in TYPE_NAME_KEYS:
                name = getattr(node.descriptor, key, "")
                if not name.startswith(".") or name[1:] in known:
                    continue
                home = self.declare(name[1:], imports, is_extended=key == "extendee")
                if home not in file.dependency:
                    file.dependency.append(home)
                if key == "type_name":
                    untype(node.descriptor)

    def _home(self, full_name: str, imports: Sequence[str]) -> FileDescriptorProto:
        package, _ = _split(full_name)
        files = [self.files[name] for name in imports]
        free = [file for file in files if not file.message_type or file.package == package]
        home = max(free or files, key=lambda file: _likeness(full_name, file.name))
        if not free:  # A file has one package, but may import others publicly.
            name = f"{home.name.removesuffix('.proto')}.{package or 'unpackaged'}.proto"
            home = self.files.setdefault(name, FileDescriptorProto(name=name))
        if package:
            home.package = package
        return home


def untype(field: FieldDescriptorProto) -> None:
    """Make a field fit a stand-in, which is a message even where the real type is an enum."""
    field.type = field.TYPE_MESSAGE
    field.ClearField("default_value")
    field.options.ClearField("packed")
    field.options.ClearField("features")


def likeliest_full_name(name: str, package: str, imports: Sequence[str]) -> str:
    """What `name` stands for in a file of `package`, if it comes from one of the `imports`."""
    if name.startswith("."):
        return name[1:]
    readings = [scoped(scope, name) for scope in outwards(package)]
    if _split(name)[0]:
        readings.reverse()  # Other things being equal, a name with a package is written in full.
    return max(readings, key=lambda reading: max(_fit(reading, path) for path in imports))


def _split(full_name: str) -> tuple[str, list[str]]:
    """The package, and the nested type names. By custom those start with the first capital."""
    words = full_name.split(".")
    start = next((n for n, word in enumerate(words) if word[0].isupper()), len(words) - 1)
    return ".".join(words[:start]), words[start:]


def _folders(path: str) -> list[str]:
    return re.findall(r"\w+", path.rpartition("/")[0].replace("-", "_"))


def _fit(full_name: str, path: str) -> int:
    """How many words the type's package has, if the import's folders end with them all."""
    package = _split(full_name)[0].split(".")
    return len(package) if _folders(path)[-len(package) :] == package else 0


def _likeness(full_name: str, path: str) -> tuple[int, int, bool]:
    package, (name, *_) = _split(full_name)
    stem = PurePosixPath(path).stem.replace("_", "").lower()
    shared = set(package.split(".")).intersection([*_folders(path), stem])
    return _fit(full_name, path), len(shared), stem in name.lower()
