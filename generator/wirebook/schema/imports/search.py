"""The places on this machine where an imported file is looked for, and their order."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from wirebook.disk.files import is_file
from wirebook.errors import suggestion
from wirebook.schema.imports.buf import Workspace
from wirebook.schema.imports.go_modules import GoModule, has_module_prefix, without_module_prefix
from wirebook_explorer.core.wording import listed


class ImportSearch:
    """Finds the imports of the files `found` in `folder`, and those of their dependencies."""

    def __init__(
        self,
        folder: Path,
        found: Iterable[Path],
        includes: Sequence[Path],
        workspaces: dict[Path, Workspace],
        well_known: Path,
    ) -> None:
        self.folder = folder
        self._includes = includes
        self._workspaces = workspaces
        self._well_known = well_known
        self._go_module_around = cache(GoModule.around)
        self._by_file_name: dict[str, list[Path]] = defaultdict(list)
        for path in found:
            self._by_file_name[path.name.casefold()].append(path)
        distinct = {id(workspace): workspace for workspace in workspaces.values()}.values()
        self.module_roots = [root for one in distinct for root in self._roots_in(one)]
        self._buf_dependencies = [pair for one in distinct for pair in one.dependencies.items()]

    def find(self, name: str, importer: Path) -> Path | None:
        """The tree's own files come first, so that a second copy elsewhere never shadows one."""
        places = self._places(name, importer)
        return next((path for path in places if is_file(path) and _may_be(path, name)), None)

    def advice(self, name: str, importer: Path) -> str:
        """How to supply an import that was not found."""
        ways = [f'add the folder that holds "{name.partition("/")[0]}" with -I']
        go_module = self._go_module_around(importer.parent)
        owner = go_module and go_module.owner_of(name)
        if go_module and owner and go_module.folders[owner] != go_module.folder:
            ways.insert(0, f"run `go mod download {owner}`")
        elif absent := [module for module, folder in self._buf_dependencies if not folder]:
            # The lock does not say which module has a file, but their names often do.
            words = set(name.removesuffix(".proto").split("/"))
            likely = [module for module in absent if words & set(module.split("/"))]
            ways.insert(0, f"run `buf build` to fetch {listed(likely) or 'what buf.lock lists'}")
        depth = name.count("/") + 1
        paths = (path for group in self._by_file_name.values() for path in group)
        others = ("/".join(path.parts[-depth:]) for path in paths if path != importer)
        return ", or ".join(ways) + suggestion(name, others, closeness=0.85)

    def _places(self, name: str, importer: Path) -> Iterator[Path]:
        parts = tuple(name.split("/"))
        namesakes = self._by_file_name.get(parts[-1].casefold(), [])
        exact = [path for path in namesakes if path.parts[-len(parts) :] == parts]
        exact.sort(key=lambda path: -len(os.path.commonpath([path, importer])))
        beside = (path for path in exact if importer.is_relative_to(path.parents[len(parts) - 1]))
        near = [self.folder / name, *beside]
        if workspace := self._workspaces.get(importer):
            yield from filter(workspace.holds, (root / name for root in self._roots_in(workspace)))
            yield from filter(workspace.holds, near)
            yield from filter(workspace.holds, (one.root / name for one in workspace.modules))
        yield from near
        yield from (folder / name for folder in self._includes)
        yield from exact
        any_case = f"/{name.casefold()}"
        yield from (path for path in namesakes if path.as_posix().casefold().endswith(any_case))
        yield self._well_known / name
        yield from (folder / name for folder in importer.parents)
        yield from (folder / name for _, folder in self._buf_dependencies if folder)
        if has_module_prefix(name):
            yield from self._in_go_modules(name, importer)

    def _roots_in(self, workspace: Workspace) -> list[Path]:
        """Those within the folder. A module around it may hold other copies of the same files."""
        return [one.root for one in workspace.modules if one.root.is_relative_to(self.folder)]

    def _in_go_modules(self, name: str, importer: Path) -> Iterator[Path]:
        # The tree's own go.mod chooses the versions, for its dependencies' imports too.
        around = map(self._go_module_around, (self.folder, importer.parent))
        go_modules = [module for module in around if module and module.owner_of(name)]
        for module in go_modules:
            yield from module.places_of(name)
        inside = [one for one in reversed(importer.parents) if one.is_relative_to(self.folder)]
        # Where go.mod names the module, a file of the tree with a like path is not the one meant.
        own_roots = [] if go_modules else [*self.module_roots, self.folder, *inside]
        guesses = without_module_prefix(name, [*own_roots, *self._includes])
        yield from (path for path in guesses if path != importer)


def _may_be(path: Path, name: str) -> bool:
    """Two libraries have a `validate/validate.proto`, but buf's is imported with its folder."""
    return name != "validate/validate.proto" or not path.match(f"buf/{name}")
