"""Finding a tree's `.proto` files and what they import, without being told the import roots.

Each import is resolved to a file on its own, and each file then gets one import path. A tree with
several roots, or one that imports a file under two spellings, therefore compiles as one.
"""

from __future__ import annotations

import mimetypes
import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from wirebook.disk.files import is_folder, list_files, shown
from wirebook.disk.inputs import ask
from wirebook.disk.walk import Listing, is_hidden, walk
from wirebook.errors import BuildError, Diagnostic
from wirebook.schema.imports.buf import workspaces_of
from wirebook.schema.imports.names import ImportNames
from wirebook.schema.imports.own_files import LIBRARY_PATH, own_files
from wirebook.schema.imports.search import ImportSearch
from wirebook.schema.proto_text import STATEMENT, imported_path, line_and_column, read_proto
from wirebook_explorer.core.wording import counted

Edit = tuple[int, int, str]
"""The start and end of a stretch of text, and what to put in its place."""


@dataclass(frozen=True, slots=True)
class MissingImport(Diagnostic):
    """A mistake that `allow_missing` forgives."""


@dataclass(slots=True, eq=False)
class SourceFile:
    path: Path
    text: str
    is_dependency: bool
    name: str = ""
    """The import path."""
    package: str = ""
    imports: list[tuple[re.Match[str], SourceFile]] = field(default_factory=list)
    is_missing: bool = False
    """It is imported but was not found, so nothing is at `path`."""
    descriptor: bytes | None = None
    """A FileDescriptorProto, for a file that has no source. `text` then holds only its imports."""
    edits: list[Edit] = field(default_factory=list)
    """What else must change in `text` for it to compile."""
    warnings: list[Diagnostic] = field(default_factory=list)

    @property
    def has_source(self) -> bool:
        return self.descriptor is None and not self.is_missing

    def text_to_compile(self) -> str:
        """The text with its edits, and every import spelt as its file's one name. No line moves."""
        respelt = (
            (
                *statement.span("import"),
                _literal(target.name) + "\n" * statement["import"].count("\n"),
            )
            for statement, target in self.imports
        )
        pieces: list[str] = []
        done = 0
        for start, end, replacement in sorted([*respelt, *self.edits]):
            pieces += self.text[done:start], replacement
            done = end
        return "".join(pieces) + self.text[done:]


def _literal(name: str) -> str:
    return '"' + name.replace('"', '\\"') + '"'


def is_proto(name: str) -> bool:
    return name.lower().endswith(".proto")


def is_import_path(name: str) -> bool:
    """Whether a name stays inside whichever folder it is joined to."""
    return not ({"", ".", ".."} & set(name.split("/")) or re.search(r"[\\\0\n]|^\w:", name))


def gather(
    schemas: Path,
    includes: Sequence[Path],
    *,
    allow_missing: bool = False,
    report: Callable[[str], None] = lambda _: None,
) -> dict[str, SourceFile]:
    """A folder's files, or one file, and all that they import, by import path."""
    folder = schemas if is_folder(schemas) else schemas.parent
    found = proto_files(folder) if folder == schemas else [schemas]
    if not found:
        raise BuildError([Diagnostic("there are no .proto files in this folder", shown(folder))])
    workspaces = workspaces_of(folder, found)
    search = ImportSearch(folder, found, includes, workspaces, well_known_folder())
    tree = _Tree(search, allow_missing, report)
    for path in own_files(folder, found, workspaces):
        tree.add(path, is_dependency=False)
    return tree.complete()


def gather_dependencies(
    wanted: dict[str, str], descriptor_set: Path, includes: Sequence[Path], allow_missing: bool
) -> dict[str, SourceFile]:
    """The files a descriptor set imports but lacks. `wanted` maps each to a file importing it."""
    search = ImportSearch(descriptor_set.parent, [], includes, {}, well_known_folder())
    tree = _Tree(search, allow_missing, report=lambda _: None)
    for name, importer in wanted.items():
        is_sound = is_import_path(name)
        if not is_sound or (tree.imported(name, descriptor_set).is_missing and not allow_missing):
            reason = (
                f'{importer} imports "{name}", which is not in this descriptor set; make the set '
                "with --include_imports, or add the folder that holds the file with -I"
            )
            kind = MissingImport if is_sound else Diagnostic
            tree.mistakes.append(kind(reason, shown(descriptor_set)))
    return tree.complete()


def proto_files(folder: Path) -> list[Path]:
    """The `.proto` files under a folder, in a fixed order. There are none if it does not exist."""
    return list_files(folder, _proto_listing) if is_folder(folder) else []


def _proto_listing(folder: Path) -> Listing:
    listing = walk(folder, skip=_is_not_source)
    # A broken link such as `compile_commands.json` cannot have hidden a schema. A new MimeTypes
    # knows only Python's own list of file types, which is the same on every machine.
    return Listing(
        [path for path in listing.files if is_proto(path.name)],
        {
            path: reason
            for path, reason in listing.unreadable.items()
            if not mimetypes.MimeTypes().guess_type(path.name)[0]
        },
    )


def _is_not_source(entry: os.DirEntry[str]) -> bool:
    """Whether this is hidden, holds installed packages, or is one of Bazel's links to its cache."""
    return (
        is_hidden(entry)
        or entry.name in ("node_modules", "lost+found")
        or (entry.is_symlink() and entry.name.startswith("bazel-"))
        or (entry.is_dir() and os.path.lexists(Path(entry, "pyvenv.cfg")))
    )


@cache
def well_known_folder() -> Path:
    """The `google/protobuf` files that come with the compiler, found without importing it."""
    package = find_spec("grpc_tools")
    if package is None or package.origin is None:
        raise BuildError("compiling schemas needs the package grpcio-tools, which is missing")
    return Path(package.origin).parent / "_proto"


class _Tree:
    """The files that have been added, and all that they import."""

    def __init__(
        self, search: ImportSearch, allow_missing: bool, report: Callable[[str], None]
    ) -> None:
        self.mistakes: list[Diagnostic] = []
        self._search = search
        self._allow_missing = allow_missing
        self._report = report
        self._files: list[SourceFile] = []
        self._by_real_path: dict[str, SourceFile] = {}
        self._resolved: dict[tuple[str, Path], SourceFile] = {}
        self._elsewhere: dict[str, SourceFile] = {}
        """By import path, what is not on this machine's search path: the common and the missing."""
        self._spellings: dict[SourceFile, set[str]] = defaultdict(set)
        self._fetch_failure: BuildError | None = None

    def add(self, path: Path, *, is_dependency: bool) -> SourceFile:
        real_path = ask(os.path.realpath, path)
        if real_path not in self._by_real_path:
            file = self._by_real_path[real_path] = SourceFile(path, "", is_dependency)
            self._files.append(file)
            try:
                file.text = read_proto(path, file.warnings.append)
            except BuildError as error:
                self.mistakes += error.diagnostics
            if not file.text.strip():
                file.warnings.append(Diagnostic("this file is empty", shown(path)))
        return self._by_real_path[real_path]

    def imported(self, name: str, importer: Path) -> SourceFile:
        """The file that an import means, which may be a missing one."""
        key = name, importer.parent
        if key not in self._resolved:
            if path := self._search.find(name, importer):
                target = self.add(path, is_dependency=True)
            else:
                target = self._elsewhere.get(name) or self._common(name) or self._missing(name)
                self._elsewhere[name] = target
            self._resolved[key] = target
            self._spellings[target].add(name)
        return self._resolved[key]

    def complete(self) -> dict[str, SourceFile]:
        wanted: dict[str, list[tuple[SourceFile, int]]] = defaultdict(list)
        for file in self._files:  # Grows as imports are found.
            for statement in STATEMENT.finditer(file.text):
                if statement.lastgroup == "package":
                    file.package = statement["package"]
                elif statement.lastgroup == "import" and not self._follow(statement, file):
                    wanted[imported_path(statement)].append((file, statement.start()))
        self.mistakes += (self._not_found(name, places) for name, places in wanted.items())
        if self._fetch_failure and not self._allow_missing:
            self.mistakes += self._fetch_failure.diagnostics
        if self.mistakes:
            raise BuildError(self.mistakes)
        return dict(sorted(self._named().items()))

    def _follow(self, statement: re.Match[str], file: SourceFile) -> bool:
        """Note one of a file's imports, and return whether the build can go on with it."""
        if not is_import_path(name := imported_path(statement)):
            return False
        # A common import's own imports are looked for from the tree, whose copies come first.
        is_common = file in self._elsewhere.values()
        target = self.imported(name, self._search.folder / "_" if is_common else file.path)
        file.imports.append((statement, target))
        return self._allow_missing or not target.is_missing

    def _common(self, name: str) -> SourceFile | None:
        if self._fetch_failure or not LIBRARY_PATH.match(name):
            return None
        # Imported here so that a tree that needs none of these loads none of this.
        from google.protobuf.descriptor_pb2 import FileDescriptorProto

        from wirebook.assets.common_imports import common_import

        try:
            found = common_import(name, self._report)
        except BuildError as error:
            self._fetch_failure = error
            return None
        if found is None:
            return None
        if found.descriptor is None:
            return self.add(found.path, is_dependency=True)
        imports = FileDescriptorProto.FromString(found.descriptor).dependency
        text = "".join(f"import {_literal(path)};" for path in imports)
        self._files.append(SourceFile(found.path, text, True, descriptor=found.descriptor))
        return self._files[-1]

    def _missing(self, name: str) -> SourceFile:
        self._files.append(SourceFile(self._search.folder / name, "", True, is_missing=True))
        return self._files[-1]

    def _not_found(self, name: str, places: list[tuple[SourceFile, int]]) -> Diagnostic:
        """One mistake for an import, at the first of the `places` that want it."""
        (file, position), *others = places
        where = shown(file.path), *line_and_column(file.text, position)
        message = f'the import "{name}" was not found'
        if others:
            message += f" (it is also wanted by {counted(len(others), 'other file')})"
        if is_import_path(name):
            return MissingImport(f"{message}; {self._search.advice(name, file.path)}", *where)
        advice = 'write it from an import root, with "/" between folders and no "." or ".."'
        return Diagnostic(f"{message}; {advice}", *where)

    def _named(self) -> dict[str, SourceFile]:
        """Files that are imported choose first, and those without source before them."""
        on_disk = [file for file in self._spellings if file.has_source]
        imports = ((name, file.path) for file in on_disk for name in self._spellings[file])
        names = ImportNames(self._search.folder, self._search.module_roots, imports)
        named: dict[str, SourceFile] = {}
        for file in sorted(self._files, key=lambda f: (f.has_source, f not in self._spellings)):
            spellings = sorted(self._spellings.get(file, ()), key=lambda name: (-len(name), name))
            last_resort = f"{len(named)}/{file.path.name}"
            choices = chain(spellings, names.suiting(file.path, file.package))
            file.name = next((name for name in choices if name not in named), last_resort)
            named[file.name] = file
        return named
