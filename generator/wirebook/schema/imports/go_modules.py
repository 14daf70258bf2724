"""Imports that start with the path of a Go module, as in `example.io/api/core/v1/x.proto`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from wirebook.disk.files import absolute, is_file, read_text, up_to_repository
from wirebook.schema.proto_text import package_of, read_proto

MODULE_FILE = "go.mod"

_HAS_DOMAIN = re.compile(r"[\w-]+(\.[\w-]+)+/")
_MODULE = re.compile(r'^module\s+"?([^\s"]+)', re.MULTILINE)
_REQUIREMENT = re.compile(r"^(?:require)?[ \t]+(\S+)[ \t]+(v\S+)[ \t]*(?://.*)?$", re.MULTILINE)
_REPLACEMENT = re.compile(r"^(?:replace)?[ \t]+(\S+).*=>[ \t]*(\S+)[ \t]*(v\S+)?", re.MULTILINE)
_GO_PACKAGE = re.compile(r"""\boption\s+go_package\s*=\s*["']([^"';]*)""")


@dataclass(frozen=True, slots=True)
class GoModule:
    folder: Path
    folders: dict[str, Path]
    """Where the files should be of this module and of each one that it requires, by its path."""

    @classmethod
    def around(cls, folder: Path) -> GoModule | None:
        home = next((one for one in up_to_repository(folder) if is_file(one / MODULE_FILE)), None)
        if home is None:
            return None
        text = read_text(home / MODULE_FILE)
        folders = {path: _in_cache(path, version) for path, version in _REQUIREMENT.findall(text)}
        for path, other, version in _REPLACEMENT.findall(text):
            folders[path] = _in_cache(other, version) if version else absolute(home / other)
        return cls(home, folders | dict.fromkeys(_MODULE.findall(text), home))

    def owner_of(self, name: str) -> str | None:
        """The path of the module that an import lies in, if go.mod names that module."""
        owners = (path for path in self.folders if name.startswith(f"{path}/"))
        return max(owners, key=len, default=None)

    def places_of(self, name: str) -> Iterator[Path]:
        if owner := self.owner_of(name):
            yield self.folder / "vendor" / name
            yield self.folders[owner] / name.removeprefix(f"{owner}/")


def has_module_prefix(name: str) -> bool:
    return bool(_HAS_DOMAIN.match(name))


def without_module_prefix(name: str, roots: Iterable[Path]) -> Iterator[Path]:
    """Files under `roots` that an import may mean when no go.mod says where its prefix ends.

    The longest match comes first.
    """
    parts, roots = name.split("/"), list(roots)
    for length in range(1, len(parts)):
        for root in roots:
            path = root.joinpath(*parts[length:])
            if is_file(path) and _may_follow(parts[:length], root, read_proto(path)):
                yield path


def _may_follow(prefix: list[str], root: Path, text: str) -> bool:
    """Whether the file with this text may be in a module at `root` whose path is `prefix`.

    Its `go_package` says so, if it has one. Otherwise `apps/v1/x.proto` of the package `apps.v1` is
    at least not `meta/v1/x.proto`, since that path leaves out a folder that the package names.
    """
    if go_package := next(filter(has_module_prefix, _GO_PACKAGE.findall(text)), None):
        return f"{go_package}/".startswith(f"{'/'.join(prefix)}/")
    return root.name in prefix or root.name not in package_of(text).split(".")


def _in_cache(path: str, version: str) -> Path:
    """Where `go mod download` puts a module. It spells each capital as `!` and a small letter."""
    go_path = os.environ.get("GOPATH", "").partition(os.pathsep)[0] or "~/go"
    cache = Path(os.environ.get("GOMODCACHE") or f"{go_path}/pkg/mod").expanduser()
    return absolute(cache / re.sub("[A-Z]", lambda c: f"!{c[0].lower()}", f"{path}@{version}"))
