"""Copying the schemas of a git revision into a folder, leaving the working tree alone."""

from __future__ import annotations

import os
import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from wirebook.disk.files import shown
from wirebook.errors import BuildError, Diagnostic
from wirebook.schema.imports import buf, go_modules
from wirebook.schema.imports.gathering import is_proto, proto_files
from wirebook.schema.sources import SITE_SETTINGS, absolute

_DESCRIPTOR_SUFFIXES = (".binpb", ".desc", ".protoset", ".fds")
_SETTINGS_FILES = (
    SITE_SETTINGS,
    buf.MODULE_FILE,
    buf.WORKSPACE_FILE,
    buf.LOCK_FILE,
    go_modules.MODULE_FILE,
)
# How an entry's mode begins, in a git tree.
_FILE, _LINK, _SUBMODULE = b"10", b"12", b"16"


def git(folder: Path, *arguments: str, given: bytes = b"") -> bytes | None:
    """git's output, or None if it fails or is not installed."""
    try:
        run = subprocess.run(["git", *arguments], cwd=folder, input=given, capture_output=True)
    except FileNotFoundError:
        return None
    return None if run.returncode else run.stdout


def repository_of(path: Path) -> Path | None:
    """The top folder of the repository that a resolved path lies in. The path need not exist."""
    nearest_folder = next(folder for folder in (path, *path.parents) if folder.is_dir())
    top = git(nearest_folder, "rev-parse", "--show-toplevel")
    return Path(os.fsdecode(top.strip())) if top else None


def check_out(repository: Path, tree: str, copy: Path, also: Collection[Path]) -> None:
    """Write every schema of a revision under `copy`, since imports can lead anywhere in it.

    `also` holds paths under `copy` that are wanted whatever their names. Symbolic links and
    submodules lead where they led in that revision.
    """
    entries = _entries(repository, tree, copy)
    links = {
        link: absolute(repository / link.parent.relative_to(copy) / os.fsdecode(target))
        for link, target in _contents(repository, entries[_LINK])
    }
    within = {
        link: copy / target.relative_to(repository)
        for link, target in links.items()
        if target.is_relative_to(repository)
    }
    named = {*also, *(to for link, to in within.items() if link in also or _is_schema(link))}
    files = {
        path: blob for path, blob in entries[_FILE].items() if path in named or _is_schema(path)
    }
    for path in (*files, *links):
        path.parent.mkdir(parents=True, exist_ok=True)
    for path, data in _contents(repository, files):
        path.write_bytes(data)
    for path, commit in entries[_SUBMODULE].items():
        _check_out_submodule(repository / path.relative_to(copy), commit.decode(), path, also)
    for link, target in links.items():
        then = within.get(link)
        # What git does not track has no history, so it is taken as it is today.
        if then and (then.exists() or not links.keys().isdisjoint((then, *then.parents))):
            target = then
        with suppress(OSError):  # Windows may forbid links, and then git makes none either.
            link.symlink_to(target)


def _is_schema(path: Path) -> bool:
    return (
        is_proto(path.name) or path.suffix in _DESCRIPTOR_SUFFIXES or path.name in _SETTINGS_FILES
    )


def _check_out_submodule(folder: Path, commit: str, copy: Path, also: Collection[Path]) -> None:
    """One that is not initialised is left out, as it is from the working tree."""
    if not (folder / ".git").exists():
        return
    if git(folder, "cat-file", "-e", commit) is not None:
        check_out(folder, commit, copy, also)
    elif any(proto_files(folder)):
        reason = f"this submodule lacks commit {commit}, which the revision uses; fetch it"
        raise BuildError([Diagnostic(reason, shown(folder))])


def _entries(repository: Path, tree: str, copy: Path) -> dict[bytes, dict[Path, bytes]]:
    """For each kind of entry: where each one belongs under `copy`, and its object's id."""
    entries: dict[bytes, dict[Path, bytes]] = defaultdict(dict)
    for entry in (git(repository, "ls-tree", "-r", "-z", tree) or b"").split(b"\0")[:-1]:
        facts, _, name = entry.partition(b"\t")
        mode, _, object_id = facts.split()
        if (path := absolute(copy / os.fsdecode(name))).is_relative_to(copy):
            entries[mode[:2]][path] = object_id
    return entries


def _contents(repository: Path, blobs: dict[Path, bytes]) -> Iterator[tuple[Path, bytes]]:
    stream = BytesIO(
        git(repository, "cat-file", "--batch", given=b"\n".join(blobs.values())) or b""
    )
    for path in blobs:
        size = stream.readline().rpartition(b" ")[2].strip()
        if not size.isdigit():
            raise BuildError(f"git could not read {path.name} from its history")
        yield path, stream.read(int(size))
        stream.readline()
