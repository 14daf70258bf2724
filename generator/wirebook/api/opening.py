"""Giving the engine files and folders on disk."""

from __future__ import annotations

import os
from pathlib import Path

from wirebook.disk.walk import walk, why_unreadable
from wirebook_explorer.core.problems import InputError, Problem, ReadError
from wirebook_explorer.core.source import BytesSource, CachedSource, Fault, Source
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.document.contents import Contents
from wirebook_explorer.items.folder import VERSION_CONTROL
from wirebook_explorer.schema.model import Schema


class FileSource(CachedSource):
    """Holds no file open, so a folder may have any number of shards."""

    def __init__(self, path: Path, name: str, root: Path | None = None) -> None:
        """`root` is the folder that was opened, if one was."""
        self.path, self._root, self._first_seen = path, root, path.stat()
        super().__init__(name, self._first_seen.st_size)

    def fetch(self, offset: int, length: int) -> bytes:
        try:
            with self.path.open("rb") as file:
                file.seek(offset)
                data, now = file.read(length), os.fstat(file.fileno())
        except OSError as error:
            code = "changed" if isinstance(error, FileNotFoundError) else "unreadable"
            raise ReadError(self, code, f"The file cannot be read: {error.strerror}.") from error
        before = self._first_seen
        if now.st_ino == before.st_ino and now.st_size > before.st_size:
            why = f"The file grew while it was read. Its first {byte_size(self.size)} are shown."
            self.fault = Fault("warning", "changed", why)
        elif len(data) < length or (now.st_ino, now.st_mtime_ns) != (
            before.st_ino,
            before.st_mtime_ns,
        ):
            why = (
                "The file changed while it was read. What was read before is shown; open it again."
            )
            raise ReadError(self, "changed", why)
        return data

    def may_name(self, other: Source) -> bool:
        return not isinstance(other, FileSource) or self.reaches(other.path)

    def reaches(self, path: Path) -> bool:
        """Links may lead within the opened folder, or to where this file leads, as in a cache."""
        try:
            folders = (self._root or self.path.parent, self.path.parent, self.path.resolve().parent)
            return any(path.resolve().is_relative_to(folder.resolve()) for folder in folders)
        except (OSError, RuntimeError):
            return False


def open_contents(
    target: str | os.PathLike[str] | bytes | bytearray | memoryview, schema: Schema
) -> Contents:
    """A single file may bring in companions from its own folder and below, such as data shards."""
    if isinstance(target, bytes | bytearray | memoryview):
        return Contents(schema, [BytesSource(bytes(target))])
    path = _checkpoint_or(Path(target), schema)
    if path.is_dir():
        return _folder_contents(path, schema)
    if not path.is_file():  # A pipe cannot be read at an offset. A missing file raises here.
        return Contents(schema, [BytesSource(path.read_bytes(), _name(path.name))])
    opened = FileSource(path, _name(path.name))

    def find_nearby(name: str) -> Source | None:
        nearby = path.parent / name
        is_there = os.path.isfile(nearby)  # noqa: PTH113 - `Path` raises for too long a name.
        return FileSource(nearby, name) if is_there and opened.reaches(nearby) else None

    return Contents(schema, [opened], find_nearby=find_nearby)


def _folder_contents(folder: Path, schema: Schema) -> Contents:
    listing = walk(folder, skip=lambda entry: entry.name in VERSION_CONTROL)
    sources = []
    for file in listing.files:
        try:
            sources.append(FileSource(file, _name(file.relative_to(folder)), folder))
        except OSError as error:  # Training deletes old checkpoints as it goes.
            listing.unreadable[file] = why_unreadable(file, error)
    problems = [
        Problem("warning", "unreadable", f"This {why}.", _name(path.relative_to(folder)))
        for path, why in listing.unreadable.items()
    ]
    if not sources:
        reasons = "".join(f" {problem.file}: {problem.message}" for problem in problems[:3])
        raise InputError(f"The folder {folder} is empty.{reasons}")
    return Contents(schema, sources, is_folder=True, problems=problems)


def _checkpoint_or(path: Path, schema: Schema) -> Path:
    """A checkpoint goes by a prefix that is not itself a file, such as `model.ckpt-100`."""
    if not path.exists():
        bundles = (f for f in schema.formats.values() if f.container == "bundle")
        for pattern in (pattern for format in bundles for pattern in format.names):
            if (index := Path(f"{path}{pattern.removeprefix('*')}")).is_file():
                return index
    return path


def _name(path: Path | str) -> str:
    """A name that is not UTF-8 on disk must still be printable."""
    return os.fsencode(Path(path).as_posix()).decode("utf-8", "replace")
