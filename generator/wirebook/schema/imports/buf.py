"""What buf's configuration says of a tree: its modules, their roots and their dependencies."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wirebook.disk.files import absolute, is_file, is_folder, read_text, shown, up_to_repository
from wirebook.disk.yaml_text import parse_yaml
from wirebook.errors import BuildError, Diagnostic

MODULE_FILE, WORKSPACE_FILE, LOCK_FILE = "buf.yaml", "buf.work.yaml", "buf.lock"


@dataclass(frozen=True, slots=True)
class Module:
    root: Path
    """The folder that its import paths start from."""
    includes: list[Path]
    excludes: list[Path]

    def holds(self, path: Path) -> bool:
        is_included = any(map(path.is_relative_to, self.includes or [self.root]))
        return is_included and not any(map(path.is_relative_to, self.excludes))


@dataclass(slots=True)
class Workspace:
    modules: list[Module] = field(default_factory=list)
    dependencies: dict[str, Path | None] = field(default_factory=dict)
    """Each locked module by name, with its folder in buf's cache if it is there."""

    def holds(self, path: Path) -> bool:
        return any(module.holds(path) for module in self.modules)


def workspaces_of(folder: Path, found: list[Path]) -> dict[Path, Workspace]:
    """The workspace that governs each of the files `found` in `folder`, for those that have one.

    One at or above `folder` governs them all, unless it holds none of them: the user then asked for
    files that it leaves out. Otherwise each file has the outermost one between `folder` and itself.
    """
    around = _enclosing(folder)
    if around and any(map(around.holds, found)):
        return dict.fromkeys(found, around)
    by_folder: dict[Path, Workspace | None] = {folder: None}

    def governing(place: Path) -> Workspace | None:
        if place not in by_folder:
            by_folder[place] = governing(place.parent) or _declared_in(place)
        return by_folder[place]

    return {path: workspace for path in found if (workspace := governing(path.parent))}


def _enclosing(folder: Path) -> Workspace | None:
    """The nearest configuration, or the buf.work.yaml that lists it as one of its modules."""
    places = iter(up_to_repository(folder))
    nearest = next(filter(None, map(_declared_in, places)), None)
    for place in places:
        if nearest and is_file(place / WORKSPACE_FILE):
            wider = _declared_in(place)
            if wider and all(module in wider.modules for module in nearest.modules):
                return wider
    return nearest


def _declared_in(folder: Path) -> Workspace | None:
    if is_file(folder / WORKSPACE_FILE):
        homes = _Settings.read(folder / WORKSPACE_FILE).folders("directories", folder)
    elif is_file(folder / MODULE_FILE):
        homes = [folder]
    else:
        return None
    workspace = Workspace()
    for home in homes:
        workspace.modules += _modules(home)
        workspace.dependencies |= dict(_dependencies(home))
    return workspace


def _modules(home: Path) -> Iterator[Module]:
    """Those that the buf.yaml in `home` declares. Without one, `home` is itself a module."""
    settings = _Settings.read(home / MODULE_FILE)
    if settings.text("version") != "v2":
        build = settings.table("build")
        for root in build.folders("roots", home) or [home]:
            yield Module(root, [], build.folders("excludes", home))
        return
    for module in settings.tables("modules") or [settings]:
        root = absolute(home / module.text("path"))
        yield Module(root, module.folders("includes", home), module.folders("excludes", home))


def _dependencies(home: Path) -> Iterator[tuple[str, Path | None]]:
    for entry in _Settings.read(home / LOCK_FILE).tables("deps"):
        name = entry.text("name") or "/".join(map(entry.text, ("remote", "owner", "repository")))
        commit, cache = entry.text("commit"), _cache_folder()
        # Today's buf keeps a module under the kind of its digest. The last place is an old buf's.
        places = (
            *(cache / "v3/modules" / kind / name / commit / "files" for kind in ("b5", "shake256")),
            cache / "v1/module/data" / name / commit,
        )
        yield name, next(filter(is_folder, places), None)


def _cache_folder() -> Path:
    if chosen := os.environ.get("BUF_CACHE_DIR"):
        return absolute(Path(chosen))
    base = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME")
    return absolute(Path(base or "~/.cache").expanduser() / "buf")


@dataclass(frozen=True, slots=True)
class _Settings:
    """A mapping in one of buf's files. What is absent reads as empty, as does an absent file."""

    values: Any
    file: Path

    @classmethod
    def read(cls, file: Path) -> _Settings:
        return cls(parse_yaml(read_text(file), file) if is_file(file) else {}, file)

    def text(self, key: str) -> str:
        return str(self._checked(key, self._get(key), str, "text"))

    def table(self, key: str) -> _Settings:
        return _Settings(self._get(key), self.file)

    def tables(self, key: str) -> list[_Settings]:
        return [_Settings(values, self.file) for values in self._list(key)]

    def folders(self, key: str, start: Path) -> list[Path]:
        names = (self._checked(key, name, str, "a list of paths") for name in self._list(key))
        return [absolute(start / name) for name in names]

    def _list(self, key: str) -> Any:
        return self._checked(key, self._get(key), list, "a list")

    def _get(self, key: str) -> Any:
        return self._checked(key, self.values, dict, "a key in a mapping").get(key)

    def _checked(self, key: str, value: Any, kind: type, description: str) -> Any:
        if value and not isinstance(value, kind):
            raise BuildError([Diagnostic(f'"{key}" must be {description}', shown(self.file))])
        return value or kind()
