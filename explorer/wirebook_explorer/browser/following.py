"""Keeping an open log up to date with the files that `wirebook open` lists."""

from __future__ import annotations

import posixpath
from fnmatch import fnmatchcase
from typing import Any, Literal, TypeAlias

from wirebook_explorer.browser.served import ServedSource
from wirebook_explorer.document.document import Document
from wirebook_explorer.identify.files import File, StreamFile, UnknownFile
from wirebook_explorer.lenses.base import GrowingLens

Growth: TypeAlias = Literal["same", "grown", "rewritten"]
"""After `rewritten`, nothing that was read can be relied on, and the files must be opened again."""


def is_followed(document: Document) -> bool:
    """Whether it is a log that may grow, or nothing recognisable that may yet become one."""
    may_change = isinstance(document.lens, GrowingLens) or isinstance(document.file, UnknownFile)
    return may_change and document.file.stored.is_followed


def follow(document: Document, logs: list[dict[str, Any]], item: str | None) -> Growth:
    """`logs` are those that there are now, each a `ServedFile` of protocol.d.ts with its name.

    `item` is what the user chose from the folder, if anything.
    """
    folder, first = document.folder, document.file
    assert isinstance(first.stored, ServedSource)
    sizes = {name: source.size for name, source in folder.sources.items()}
    changed = [log for log in logs if log["size"] != sizes.get(log["name"])]
    if not isinstance(document.lens, GrowingLens):
        return "rewritten" if changed else "same"
    members = {file.name: file for file in document.files}
    if _any_is_gone(document, {log["name"] for log in logs}):
        return "rewritten"
    grown = [log for log in changed if log["name"] in members]
    if not all(_grow(members[log["name"]], log["size"]) for log in grown):
        return "rewritten"
    chosen = None if document.item in document.items else item
    new = (log for log in changed if log["name"] not in members and _belongs(log["name"], chosen))
    files = [folder.identifier.identify(first.stored.sibling(log)) for log in new]
    for file in files:
        folder.sources[file.name] = folder.keep(file).stored
    # One that is not recognised, as before its first record is whole, is tried again as it grows.
    more = [
        file for file in files if isinstance(file, StreamFile) and file.message is first.message
    ]
    if not (more or grown):
        return "same"
    _join(document, {file.name for file in more})
    document.read_on(more)
    return "grown"


def _grow(file: File, size: int) -> bool:
    """False if what has been read of it no longer holds, or it is compressed."""
    source = file.stored
    if not (isinstance(file, StreamFile) and isinstance(source, ServedSource)):
        return False
    if file.source is not source or not source.grow_to(size):
        return False
    file.stream.read_on()
    return True


def _any_is_gone(document: Document, listed: set[str]) -> bool:
    """The server lists only the files that are named as logs are."""
    format = document.file.format
    unlisted = (file.name for file in document.files if file.name not in listed)
    return format is not None and any(map(format.matches_name, unlisted))


def _belongs(name: str, chosen: str | None) -> bool:
    """Whether a new file is among the runs of a `chosen` folder or pattern, or without one, any."""
    if posixpath.basename(name).startswith("."):  # As rsync names a file that it is still copying.
        return False
    path = posixpath.normpath(chosen or ".")
    return path == "." or name.startswith(f"{path}/") or fnmatchcase(name, path)


def _join(document: Document, names: set[str]) -> None:
    """Make these files members of its item. Some may have been among its unreadable companions."""
    item = document.item
    item.members += sorted(names)
    item.companions = [name for name in item.companions if name not in names]
    item.problems = [problem for problem in item.problems if problem.file not in names]
