"""Files that were opened together, and the way from one to its companions."""

from __future__ import annotations

import posixpath
from bisect import bisect_left
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cached_property

from wirebook_explorer.core.problems import Problem, fault_of
from wirebook_explorer.core.source import Source
from wirebook_explorer.identify.files import File
from wirebook_explorer.identify.identifier import Identifier
from wirebook_explorer.identify.lookalikes import Lookalikes
from wirebook_explorer.identify.request import Request

VERSION_CONTROL = frozenset({".git", ".hg", ".svn"})
"""Folders that are never looked into."""


class Folder:
    """Files are identified only when asked for."""

    def __init__(
        self,
        identifier: Identifier,
        sources: Iterable[Source],
        find_nearby: Callable[[str], Source | None] | None = None,
        lookalikes: Lookalikes | None = None,
        pattern: str | None = None,
    ) -> None:
        """`find_nearby` gives a file that was not opened, but lies beside one that was.

        `pattern` is what chose the sources, if they are not all that their folder holds.
        """
        self.pattern = pattern
        self.identifier, self.schema = identifier, identifier.schema
        self._lookalikes = lookalikes or Lookalikes(identifier, Request())
        wanted = (s for s in sources if VERSION_CONTROL.isdisjoint(s.name.split("/")[:-1]))
        self.sources = {source.name: source for source in sorted(wanted, key=lambda s: s.name)}
        self.nearby: dict[str, Source] = {}
        self.missing: set[str] = set()
        """The companions that were looked for in vain."""
        self._find_nearby = find_nearby
        self._files: dict[str, File] = {}

    def source(self, name: str) -> Source:
        return self.sources.get(name) or self.nearby[name]

    def file(self, name: str) -> File:
        if name not in self._files:
            self._files[name] = self._lookalikes.identify(self.source(name))
        return self._files[name]

    def keep(self, file: File) -> File:
        """Make this the way that the file of its name is read from now on."""
        self._files[file.name] = file
        return file

    def faults(self, names: Iterable[str]) -> list[Problem]:
        """What has gone wrong with reading these files, or any found nearby."""
        return [fault for name in (*names, *self.nearby) for fault in fault_of(self.source(name))]

    def is_asked_for(self, name: str) -> bool:
        """Whether a file of this name would be among the sources, if it existed."""
        pattern = (self.pattern or "*").replace("**/", "*")
        return fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*")

    def names_under(self, prefix: str) -> list[str]:
        """Those that start with `prefix`, which need not end at a slash."""
        names, last_character = self._names, chr(0x10FFFF)
        return names[bisect_left(names, prefix) : bisect_left(names, prefix + last_character)]

    def beside(self, name: str, relative_path: str) -> Source | None:
        """The companion that a convention puts at this path from the file `name`, if it is there.

        Letter case is ignored when nothing matches exactly, and so are folders, because a
        browser's file picker flattens them.
        """
        if not is_inside(relative_path):
            return None
        folder = posixpath.dirname(name)
        wanted = posixpath.join(folder, posixpath.normpath(relative_path.replace("\\", "/")))
        if found := self.sources.get(wanted) or self.nearby.get(wanted):
            return found
        if self._find_nearby and (found := self._find_nearby(wanted)):
            return self.nearby.setdefault(found.name, found)
        flattened = posixpath.join(folder, posixpath.basename(wanted))
        found = self._by_folded_name.get(wanted.casefold()) or self._by_folded_name.get(
            flattened.casefold()
        )
        if found is None:
            self.missing.add(wanted)
        return found

    def named_in(self, name: str, relative_path: str) -> Source | None:
        """The same for a path written inside that file. It cannot leave the folder by a link."""
        found = self.beside(name, relative_path)
        return found if found and self.source(name).may_name(found) else None

    def places_for(self, names: list[str]) -> list[str] | None:
        """The paths that more files would have here, if one of them is a missing companion.

        Files that each have a format of their own are taken to be meant by themselves.
        """
        formats = self.schema.formats.values()
        if not self.missing or all(any(f.is_named_by(name) for f in formats) for name in names):
            return None
        missing = {posixpath.basename(path).casefold(): path for path in sorted(self.missing)}
        for name in names:
            if wanted := missing.get(posixpath.basename(name).casefold()):
                here, there = posixpath.dirname(wanted), posixpath.dirname(name) or "."
                places = [
                    posixpath.normpath(posixpath.join(here, posixpath.relpath(each, there)))
                    for each in names
                ]
                are_new = all(is_inside(place) and place not in self.sources for place in places)
                return places if are_new else None
        return None

    @cached_property
    def _names(self) -> list[str]:
        return list(self.sources)

    @cached_property
    def _by_folded_name(self) -> dict[str, Source]:
        return {name.casefold(): source for name, source in self.sources.items()}


def is_inside(relative_path: str) -> bool:
    """Whether a path stays within the folder it is relative to, on any operating system."""
    path = posixpath.normpath(relative_path.replace("\\", "/"))
    escapes = path.startswith("/") or path.split("/")[0] in ("..", ".") or path[1:2] == ":"
    return not escapes and "\0" not in path


def is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX")) or "/." in name or "/__MACOSX" in name
