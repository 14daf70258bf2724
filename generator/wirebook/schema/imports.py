"""Finding a tree's `.proto` files and what they import, without being told the import roots.

Each import is resolved to a file on its own, and each file then gets one import path. A tree with
several roots, or one that imports a file under two spellings, therefore compiles as one.
"""

from __future__ import annotations

import mimetypes
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from wirebook.disk.files import is_file, is_folder, list_files, read_text, shown
from wirebook.disk.inputs import ask
from wirebook.disk.walk import Listing, is_hidden, walk
from wirebook.errors import BuildError, Diagnostic, suggestion

LIBRARY_PATH = re.compile(
    r"(.*/)?(google/(api|longrunning|protobuf|rpc|type)|buf/validate|gogoproto|protoc-gen-[^/]+)/"
    r"|(.*/)?(validate/validate|nanopb)\.proto$"
)
"""Where the files are that many trees import and few write."""

_VENDOR_FOLDERS = {"third_party", "third-party", "vendor"}

# Comments and strings are matched only so that a statement quoted inside one is passed over.
_STATEMENT = re.compile(
    r"""
    //.* | /\*[\s\S]*?\*/ | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
    | import (?:\s|/\*.*?\*/)* (?:(?:public|weak|option)\s*)? ["'] (?P<import>[^"'\n]*) ["']
    | package \s+ (?P<package>[\w.]+) \s* ;
    """,
    re.VERBOSE,
)


@dataclass(slots=True, eq=False)
class SourceFile:
    path: Path
    text: str
    is_dependency: bool
    name: str = ""
    """The import path."""
    package: str = ""
    imports: list[tuple[re.Match[str], SourceFile]] = field(default_factory=list)

    def text_to_compile(self) -> str:
        """The text with every import spelt as its file's one name. No line moves."""
        text = self.text
        for statement, target in reversed(self.imports):
            start, end = statement.span("import")
            text = text[:start] + target.name + text[end:]
        return text


def is_proto(name: str) -> bool:
    return name.lower().endswith(".proto")


def is_import_path(name: str) -> bool:
    """Whether a name stays inside whichever folder it is joined to."""
    return not ({"", ".", ".."} & set(name.split("/")) or re.search(r"[\\\0\n]|^\w:", name))


def gather(schemas: Path, includes: Sequence[Path]) -> dict[str, SourceFile]:
    """A folder's files, or one file, and all that they import, by import path."""
    folder = schemas if is_folder(schemas) else schemas.parent
    found = proto_files(folder) if folder == schemas else [schemas]
    if not found:
        raise BuildError([Diagnostic("there are no .proto files in this folder", shown(folder))])
    tree = _Tree(folder, found, includes)
    for path in _without_vendored(_once_each(found, folder), len(folder.parts)):
        tree.add(path, is_dependency=False)
    return tree.complete()


def _once_each(found: list[Path], folder: Path) -> list[Path]:
    """Where links give a subfolder several paths, keep one: the path without links, if any."""
    top = folder.resolve()
    chosen: dict[Path, Path] = {}
    for parent in dict.fromkeys(path.parent for path in found):
        real = parent.resolve()
        if real not in chosen or real == top / parent.relative_to(folder):
            chosen[real] = parent
    kept = set(chosen.values())
    return [path for path in found if path.parent in kept]


def _without_vendored(found: list[Path], depth: int) -> list[Path]:
    """The files that are a tree's own, out of those `found` in a folder that is `depth` parts deep.

    The others are in a vendor folder, or are a well-known library's with its copyright notice
    still in them. A tree that holds nothing else is that library itself, and keeps them.
    """
    paths = [path for path in found if not _is_vendored(path, depth)] or found
    names = {path: "/".join(path.parts[depth:]) for path in paths}
    library = {path for path, name in names.items() if LIBRARY_PATH.match(name)}
    if all(path in library or "google" in path.parts[depth:] for path in paths):
        return paths
    return [path for path in paths if path not in library or "Copyright" not in read_text(path)]


def _is_vendored(path: Path, depth: int) -> bool:
    """A folder that the file's package also names, as in `acme.vendor.v1`, is the team's own."""
    folders = _VENDOR_FOLDERS.intersection(path.parts[depth:])
    if not folders:
        return False
    packages = (statement["package"] for statement in _STATEMENT.finditer(read_text(path)))
    # Some libraries do start their packages with `third_party`.
    return not folders <= set(next(filter(None, packages), "").split(".")[1:])


def gather_dependencies(
    wanted: dict[str, str], descriptor_set: Path, includes: Sequence[Path]
) -> dict[str, SourceFile]:
    """The files a descriptor set imports but lacks. `wanted` maps each to a file importing it."""
    tree = _Tree(descriptor_set.parent, [], includes)
    for name, importer in wanted.items():
        if path := tree.resolve(name, descriptor_set):
            tree.note_import(name, tree.add(path, is_dependency=True))
        else:
            reason = (
                f'{importer} imports "{name}", which is not in this descriptor set; make the set '
                "with --include_imports, or add the folder that holds the file with -I"
            )
            tree.mistakes.append(Diagnostic(reason, shown(descriptor_set)))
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
    def __init__(self, folder: Path, found: Iterable[Path], includes: Sequence[Path]) -> None:
        self.mistakes: list[Diagnostic] = []
        self._folder = folder
        self._includes = includes
        self._files: list[SourceFile] = []
        self._by_real_path: dict[str, SourceFile] = {}
        self._resolved: dict[tuple[str, Path], SourceFile | None] = {}
        self._spellings: dict[SourceFile, set[str]] = defaultdict(set)
        self._by_file_name: dict[str, list[Path]] = defaultdict(list)
        for path in found:
            self._by_file_name[path.name.casefold()].append(path)

    def add(self, path: Path, *, is_dependency: bool) -> SourceFile:
        real_path = ask(os.path.realpath, path)
        if real_path not in self._by_real_path:
            file = self._by_real_path[real_path] = SourceFile(path, "", is_dependency)
            self._files.append(file)
            try:
                file.text = read_text(path)
            except BuildError as error:
                self.mistakes += error.diagnostics
        return self._by_real_path[real_path]

    def note_import(self, name: str, file: SourceFile) -> None:
        self._spellings[file].add(name)

    def complete(self) -> dict[str, SourceFile]:
        for file in self._files:  # Grows as imports are found.
            self._follow_imports(file)
        if self.mistakes:
            raise BuildError(self.mistakes)
        return dict(sorted(self._named().items()))

    def resolve(self, name: str, importer: Path) -> Path | None:
        """The tree's own files come first, so that a second copy elsewhere never shadows one."""
        if not is_import_path(name):
            return None
        parts = tuple(name.split("/"))
        namesakes = self._by_file_name.get(parts[-1].casefold(), [])
        exact = [path for path in namesakes if path.parts[-len(parts) :] == parts]
        exact.sort(key=lambda path: -len(os.path.commonpath([path, importer])))
        any_case = f"/{name.casefold()}"

        def candidates() -> Iterator[Path]:
            yield self._folder / name
            yield from (path for path in exact if importer.is_relative_to(_root(path, name)))
            yield from (folder / name for folder in self._includes)
            yield from exact
            yield from (path for path in namesakes if path.as_posix().casefold().endswith(any_case))
            yield well_known_folder() / name
            yield from (folder / name for folder in importer.parents)

        return next(filter(is_file, candidates()), None)

    def _follow_imports(self, file: SourceFile) -> None:
        for statement in _STATEMENT.finditer(file.text):
            if statement.lastgroup == "package":
                file.package = statement["package"]
            elif statement.lastgroup == "import":
                if target := self._imported(statement["import"], file.path):
                    file.imports.append((statement, target))
                else:
                    self.mistakes.append(self._missing(statement, file))

    def _imported(self, name: str, importer: Path) -> SourceFile | None:
        key = name, importer.parent
        if key not in self._resolved:
            path = self.resolve(name, importer)
            target = self._resolved[key] = self.add(path, is_dependency=True) if path else None
            if target:
                self.note_import(name, target)
        return self._resolved[key]

    def _missing(self, statement: re.Match[str], file: SourceFile) -> Diagnostic:
        name = statement["import"]
        if not is_import_path(name):
            hint = '; write it from an import root, with "/" between folders and no "." or ".."'
        else:
            depth = name.count("/") + 1
            paths = (path for group in self._by_file_name.values() for path in group)
            others = ("/".join(path.parts[-depth:]) for path in paths if path != file.path)
            hint = f'; add the folder that holds "{name.partition("/")[0]}" with -I'
            hint += suggestion(name, others, closeness=0.85)
        before = file.text[: statement.start()]
        line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
        return Diagnostic(
            f'the import "{name}" was not found{hint}', shown(file.path), line, column
        )

    def _named(self) -> dict[str, SourceFile]:
        roots = {
            _root(file.path, name) for file, names in self._spellings.items() for name in names
        }
        outermost_first = sorted(roots, key=lambda root: root.parts)
        named: dict[str, SourceFile] = {}
        for file in sorted(self._files, key=lambda file: file not in self._spellings):
            names = self._names(file, outermost_first)
            file.name = next(name for name in names if name not in named)
            named[file.name] = file
        return named

    def _names(self, file: SourceFile, roots: list[Path]) -> Iterator[str]:
        """Import paths that would suit a file, best first."""
        yield from sorted(self._spellings.get(file, ()), key=lambda name: (-len(name), name))
        parts = file.path.parts
        for root in roots:
            if parts[: len(root.parts)] == root.parts:
                yield "/".join(parts[len(root.parts) :])
        package = tuple(file.package.split("."))
        if parts[-len(package) - 1 : -1] == package:
            yield "/".join((*package, parts[-1]))
        for start in range(min(len(self._folder.parts), len(parts) - 1), 0, -1):
            yield "/".join(parts[start:])
        yield f"{self._files.index(file)}/{parts[-1]}"


def _root(path: Path, name: str) -> Path:
    return path.parents[name.count("/")]
