"""From what the user names to the files that it stands for, on disk or behind a URL."""

from __future__ import annotations

import errno
import os
import posixpath
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from wirebook.api.storage.base import Storage
from wirebook.api.storage.local_files import Disk
from wirebook.api.storage.urls import is_url, without_credentials, without_query
from wirebook_explorer.core.problems import InputError, Problem
from wirebook_explorer.core.source import BytesSource, Source
from wirebook_explorer.document.contents import Contents
from wirebook_explorer.items.folder import is_hidden
from wirebook_explorer.schema.model import Schema

_WILDCARD = re.compile(r"[*?[]")
_FILE_SCHEME = re.compile("^(file|local)://")


class Found(NamedTuple):
    """The files that a path stood for when it was looked up."""

    shown: str
    """The path, as messages may quote it."""
    sources: Sequence[Source]
    is_folder: bool = False
    find_nearby: Callable[[str], Source | None] | None = None
    """Gives a companion that was not named, such as a checkpoint's data, if it is there."""
    problems: Sequence[Problem] = ()
    pattern: str | None = None
    """What chose the sources, from its first folder with a wildcard on."""

    def contents(self, schema: Schema) -> Contents:
        if not self.sources:
            reasons = "".join(f" {each.file}: {each.message}" for each in self.problems[:3])
            raise InputError(f"The folder {self.shown} is empty.{reasons}")
        return Contents(
            schema,
            self.sources,
            is_folder=self.is_folder,
            find_nearby=self.find_nearby,
            problems=self.problems,
            pattern=self.pattern,
        )


class MissingError(FileNotFoundError):
    """Nothing is at the path. Its text is a sentence."""

    def __str__(self) -> str:
        return f"{self.filename!r} {self.strerror}."


def open_contents(
    target: str | os.PathLike[str] | bytes | bytearray | memoryview, schema: Schema
) -> Contents:
    if isinstance(target, bytes | bytearray | memoryview):
        return Contents(schema, [BytesSource(bytes(target))])
    return find(os.fspath(target), schema).contents(schema)


def find(target: str, schema: Schema) -> Found:
    """A file, a folder, a checkpoint's prefix or else a pattern. Each call looks afresh.

    Raises FileNotFoundError, or TransferError for a URL that cannot be read.
    """
    storage, path = _storage_of(target)
    shown = without_credentials(target) if is_url(target) else target
    kind = storage.kind(path)
    if kind == "folder":
        sources, problems = storage.files_under(path, "")
        return Found(shown, sources, is_folder=True, problems=problems)
    if file := path if kind else _index_of(path, storage, schema):
        root = posixpath.dirname(without_query(file))
        opened = storage.file(root, file[len(root) :].lstrip("/"))
        return Found(shown, [opened], find_nearby=partial(storage.nearby, opened, root))
    if wildcard := _WILDCARD.search(without_query(path)):
        root = posixpath.dirname(path[: wildcard.start()])
        return _matching(storage, root, path[len(root) :].strip("/"), shown)
    raise MissingError(errno.ENOENT, storage.why_missing(path), shown)


def local_path(target: str) -> Path | None:
    """None for a URL, unless it is a `file://` one."""
    target = _FILE_SCHEME.sub("", target)
    return None if is_url(target) else Path(target)


def _storage_of(target: str) -> tuple[Storage, str]:
    """Where the target is kept, and its path there."""
    if path := local_path(target):
        return Disk(), path.as_posix()
    from wirebook.api.storage.remote_files import FileSystem

    storage = FileSystem(target)
    return storage, storage.path


def _index_of(prefix: str, storage: Storage, schema: Schema) -> str | None:
    """A checkpoint goes by a prefix that is not itself a file, such as `model.ckpt-100`."""
    bundles = (format for format in schema.formats.values() if format.container == "bundle")
    paths = (prefix + name.removeprefix("*") for format in bundles for name in format.names)
    return next((path for path in paths if storage.kind(path) == "file"), None)


def _matching(storage: Storage, root: str, pattern: str, shown: str) -> Found:
    """As in a shell, hidden files match only a pattern that spells out their dot."""
    sources: dict[str, Source] = {}
    problems: list[Problem] = []
    for name in sorted(storage.matches(root, pattern)):
        if name in sources or (is_hidden(name) and not is_hidden(pattern)):
            continue
        if storage.kind(posixpath.join(root, name)) == "folder":
            files, unlisted = storage.files_under(root, name)
            problems += unlisted
        else:
            files = [storage.file(root, name)]
        sources.update((file.name, file) for file in files)
    if not sources:
        raise MissingError(errno.ENOENT, "matches no file", shown)
    files = list(sources.values())
    return Found(shown, files, True, partial(storage.nearby, files[0], root), problems, pattern)
