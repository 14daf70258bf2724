"""What opening asks of a place that holds files, be it this machine's disk or a bucket."""

from __future__ import annotations

from typing import Literal, Protocol

from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Source


class Storage(Protocol):
    """Paths are the storage's own, with forward slashes. `root` is the folder that was opened."""

    def kind(self, path: str) -> Literal["file", "folder"] | None:
        """None if nothing is there."""

    def file(self, root: str, name: str) -> Source:
        """The file at this path from `root`."""

    def nearby(self, opened: Source, root: str, name: str) -> Source | None:
        """The same, if it is there and may be read as a companion of `opened`."""

    def files_under(self, root: str, folder: str) -> tuple[list[Source], list[Problem]]:
        """All at any depth in the folder at this path from `root`, and what could not be listed."""

    def matches(self, root: str, pattern: str) -> list[str]:
        """The paths from `root` of the files and folders that match."""

    def why_missing(self, path: str) -> str:
        """What to say after the name of something that is not there."""
