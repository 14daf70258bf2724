"""Listing the files under a folder, through symbolic links."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(slots=True)
class Listing:
    files: list[Path] = field(default_factory=list)
    """Regular files, by name within each folder, and a folder's own before its subfolders'."""
    unreadable: dict[Path, str] = field(default_factory=dict)
    """The broken links and closed folders that may hide more files, each with the reason."""


def is_hidden(entry: os.DirEntry[str]) -> bool:
    return entry.name.startswith(".")


def walk(folder: Path, skip: Callable[[os.DirEntry[str]], bool] = is_hidden) -> Listing:
    """Everything under `folder`, except the files and folders for which `skip` is true.

    Links are followed, and their own names are kept in the paths. The exception is a link to a
    folder that the walk is already inside, which would be a loop.
    """
    listing = Listing()
    pending: list[tuple[Path, tuple[Path, ...]]] = [(folder, ())]
    while pending:
        current, enclosing = pending.pop()
        real = Path(os.path.realpath(current))
        if any(outer.is_relative_to(real) for outer in enclosing):
            continue
        try:
            entries = sorted(os.scandir(current), key=lambda entry: entry.name)
        except OSError as error:
            listing.unreadable[current] = why_unreadable(current, error)
            continue
        subfolders = []
        for entry in entries:
            path = current / entry.name
            try:
                if skip(entry):
                    continue
                if entry.is_dir():
                    subfolders.append(path)
                elif entry.is_file():
                    listing.files.append(path)
                else:
                    entry.stat()  # Raises for a broken link, but not for a pipe or a device.
            except OSError as error:
                listing.unreadable[path] = why_unreadable(path, error)
        pending += [(path, (*enclosing, real)) for path in reversed(subfolders)]
    return listing


def why_unreadable(path: Path, error: OSError) -> str:
    """What to say after the name of a file or folder whose reading raised `error`."""
    reason = (error.strerror or str(error)).lower()
    try:
        return f'is a link to "{path.readlink()}", which cannot be read: {reason}'
    except OSError:
        return f"cannot be read: {reason}"
