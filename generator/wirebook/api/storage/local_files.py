"""Files on this machine's disk, as the engine's sources."""

from __future__ import annotations

import glob
import os
from pathlib import Path
from typing import Literal

from wirebook.disk.walk import walk, why_unreadable
from wirebook_explorer.core.problems import Problem, ReadError
from wirebook_explorer.core.source import BytesSource, CachedSource, Fault, Source
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.items.folder import VERSION_CONTROL


class FileSource(CachedSource):
    """Holds no file open, so a folder may have any number of shards."""

    is_portable = is_seekable = True

    def __init__(self, path: Path, name: str, root: Path | None = None) -> None:
        """`root` is the folder that was opened, if one was."""
        self.path, self._root, status = path, root, path.stat()
        self._inode: int | None = status.st_ino
        self._modified = status.st_mtime_ns
        super().__init__(name, status.st_size)

    def __getstate__(self) -> dict[str, object]:
        """Another machine has another current folder, and may number its files differently."""
        return super().__getstate__() | {"path": self.path.absolute(), "_inode": None}

    def fetch(self, offset: int, length: int) -> bytes:
        try:
            with self.path.open("rb") as file:
                file.seek(offset)
                data, now = file.read(length), os.fstat(file.fileno())
        except OSError as error:
            code = "changed" if isinstance(error, FileNotFoundError) else "unreadable"
            raise ReadError(self, code, f"The file cannot be read: {error.strerror}.") from error
        is_same_file = self._inode in (None, now.st_ino)
        if is_same_file and now.st_size > self.size:
            why = f"The file grew while it was read. Its first {byte_size(self.size)} are shown."
            self.fault = Fault("warning", "changed", why)
        elif len(data) < length or not is_same_file or now.st_mtime_ns != self._modified:
            why = (
                "The file changed while it was read. What was read before is shown; open it again."
            )
            raise ReadError(self, "changed", why)
        return data

    @property
    def leads_out(self) -> bool:
        """Whether, through a link, it lies outside the folder that was opened."""
        folder = os.path.realpath(self._root or self.path.parent)
        return not Path(os.path.realpath(self.path)).is_relative_to(folder)

    def may_name(self, other: Source) -> bool:
        return not isinstance(other, FileSource) or self.reaches(other.path)

    def reaches(self, path: Path) -> bool:
        """Links may lead within the opened folder, or to where this file leads, as in a cache."""
        try:
            folders = (self._root or self.path.parent, self.path.parent, self.path.resolve().parent)
            return any(path.resolve().is_relative_to(folder.resolve()) for folder in folders)
        except (OSError, RuntimeError):
            return False


class Disk:
    """This machine's `Storage`."""

    def kind(self, path: str) -> Literal["file", "folder"] | None:
        try:
            Path(path).stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return "folder" if Path(path).is_dir() else "file"

    def file(self, root: str, name: str) -> Source:
        path = Path(root, name)
        if path.is_file():
            return FileSource(path, _name(name), Path(root))
        return BytesSource(path.read_bytes(), _name(name))  # A pipe cannot be read at an offset.

    def nearby(self, opened: Source, root: str, name: str) -> Source | None:
        path = Path(root, name)
        is_there = os.path.isfile(path)  # noqa: PTH113 - `Path` raises for too long a name.
        if is_there and isinstance(opened, FileSource) and opened.reaches(path):
            return FileSource(path, name)
        return None

    def files_under(self, root: str, folder: str) -> tuple[list[Source], list[Problem]]:
        listing = walk(Path(root, folder), skip=lambda entry: entry.name in VERSION_CONTROL)
        sources: list[Source] = []
        for file in listing.files:
            try:
                sources.append(FileSource(file, _name(file.relative_to(root)), Path(root)))
            except OSError as error:  # Training deletes old checkpoints as it goes.
                listing.unreadable[file] = why_unreadable(file, error)
        return sources, [
            Problem("warning", "unreadable", f"This {why}.", _name(path.relative_to(root)))
            for path, why in listing.unreadable.items()
        ]

    def matches(self, root: str, pattern: str) -> list[str]:
        found = glob.glob(pattern, root_dir=root or ".", recursive=True, include_hidden=True)  # noqa: PTH207 (`Path.glob` has no files for `**`)
        return [Path(name).as_posix() for name in found]

    def why_missing(self, path: str) -> str:
        return "does not exist"


def _name(path: Path | str) -> str:
    """A name that is not UTF-8 on disk must still be printable."""
    return os.fsencode(Path(path).as_posix()).decode("utf-8", "replace")
