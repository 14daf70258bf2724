"""Choosing import paths for files, from the way that the tree imports its other files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple


class _Root(NamedTuple):
    """A folder that import paths start from, and the Go module path that they put in its place."""

    folder: tuple[str, ...]
    prefix: tuple[str, ...] = ()


class ImportNames:
    def __init__(
        self, folder: Path, module_roots: Iterable[Path], imports: Iterable[tuple[str, Path]]
    ) -> None:
        """`imports` pairs each path that was imported with the file that it led to."""
        self._depth = len(folder.parts)
        implied = {_root(name, path) for name, path in imports}
        # The outermost comes first, and with a prefix if any import gives it one.
        ordered = sorted(implied, key=lambda root: (root.folder, not root.prefix, root.prefix))
        self._roots = [*(_Root(root.parts) for root in module_roots), *ordered]

    def suiting(self, path: Path, package: str) -> Iterator[str]:
        """Import paths that would suit a file, best first."""
        parts = path.parts
        for folder, prefix in self._roots:
            if parts[: len(folder)] == folder:
                yield "/".join((*prefix, *parts[len(folder) :]))
        words = tuple(package.split("."))
        if parts[-len(words) - 1 : -1] == words:
            yield "/".join((*words, path.name))
        for start in range(min(self._depth, len(parts) - 1), 0, -1):
            yield "/".join(parts[start:])


def _root(name: str, path: Path) -> _Root:
    words = tuple(name.split("/"))
    pairs = zip(reversed(path.parts), reversed(words), strict=False)
    shared = len(list(takewhile(lambda pair: pair[0].casefold() == pair[1].casefold(), pairs)))
    return _Root(path.parts[: len(path.parts) - shared], words[: len(words) - shared])
