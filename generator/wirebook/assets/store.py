"""The per-user store of downloads and bytecode, which any number of builds may share.

Names come from content and files appear atomically, so readers need no lock. The lock only keeps
two builds from doing the same slow work at once.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from wirebook.disk.atomic import replacing
from wirebook.disk.locations import cache_folder
from wirebook.errors import BuildError

Files = dict[str, bytes]
"""Relative path, with forward slashes, to content."""
Report = Callable[[str], None]


def folder(*parts: str) -> Path:
    return cache_folder().joinpath("browser", *parts)


@contextmanager
def exclusive(task: str) -> Iterator[None]:
    """Wait until no other build is doing `task`. Raises BuildError if the store is not writable."""
    lock = FileLock(folder(f"{task}.lock"), is_singleton=True)
    try:
        folder().mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except OSError as error:
        raise BuildError(
            f"Could not write to the cache in {cache_folder()}: {error.strerror}. "
            "Set WIREBOOK_CACHE to a folder that you can write to."
        ) from error
    try:
        yield
    finally:
        lock.release()


def keep(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def fingerprint(files: Mapping[str, bytes | str]) -> str:
    """A short hash of names and contents, whatever their order."""
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        data = content.encode() if isinstance(content, str) else content
        digest.update(f"{name}\0{len(data)}\0".encode())
        digest.update(data)
    return digest.hexdigest()[:16]


def read_tree(root: Path, pattern: str = "*") -> Files:
    """The files under `root`, less hidden ones such as an editor's backups."""
    paths = {path.relative_to(root).as_posix(): path for path in root.rglob(pattern)}
    return {
        name: path.read_bytes()
        for name, path in sorted(paths.items())
        if path.is_file() and "/." not in f"/{name}"
    }
