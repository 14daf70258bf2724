"""Giving the parser files and folders on disk."""

from __future__ import annotations

import os
from pathlib import Path

from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import BytesSource, CachedSource, Source
from wirebook_explorer.document.document import Document
from wirebook_explorer.schema.model import Schema


class FileSource(CachedSource):
    """Holds no file open, so a folder may have any number of shards."""

    def __init__(self, path: Path, name: str) -> None:
        super().__init__(name, path.stat().st_size)
        self.path = path

    def fetch(self, offset: int, length: int) -> bytes:
        try:
            with self.path.open("rb") as file:
                file.seek(offset)
                data = file.read(length)
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}.") from error
        if len(data) < length:
            raise InputError(f"{self.path} became shorter while it was being read.")
        return data


def open_document(
    target: str | os.PathLike[str] | bytes | bytearray | memoryview,
    schema: Schema,
    as_: str | None = None,
) -> Document:
    """A single file may bring in companions from its own folder and below, such as data shards."""
    if isinstance(target, bytes | bytearray | memoryview):
        return Document(schema, [BytesSource(bytes(target))], as_)
    path = _checkpoint_or(Path(target), schema)
    if path.is_dir():
        sources = [FileSource(file, _name(file.relative_to(path))) for file in _files_under(path)]
        if not sources:
            raise InputError(f"The folder {path} is empty.")
        return Document(schema, sources, as_)
    if not path.is_file():  # A pipe cannot be read at an offset. A missing file raises here.
        return Document(schema, [BytesSource(path.read_bytes(), _name(path.name))], as_)

    def find_nearby(name: str) -> Source | None:
        nearby = path.parent / name
        return FileSource(nearby, name) if _belongs(nearby, path) else None

    return Document(schema, [FileSource(path, _name(path.name))], as_, find_nearby=find_nearby)


def _checkpoint_or(path: Path, schema: Schema) -> Path:
    """A bundle goes by a prefix that is not itself a file, such as `model.ckpt-100`."""
    if not path.exists():
        bundles = (f for f in schema.formats.values() if f.container == "bundle")
        for pattern in (pattern for format in bundles for pattern in format.names):
            if (index := Path(f"{path}{pattern.removeprefix('*')}")).is_file():
                return index
    return path


def _belongs(nearby: Path, opened: Path) -> bool:
    """Links may lead within the file's folder, or to where the file itself leads, as in a cache."""
    try:
        folders = (opened.parent.resolve(), opened.resolve().parent)
        return nearby.is_file() and any(nearby.resolve().is_relative_to(f) for f in folders)
    except OSError:
        return False


def _files_under(folder: Path) -> list[Path]:
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    return [file for file in files if file.is_file()]


def _name(path: Path | str) -> str:
    """A name that is not UTF-8 on disk must still be printable."""
    return os.fsencode(Path(path).as_posix()).decode("utf-8", "replace")
