"""Loading the two sides of a comparison: paths on disk, or revisions of a git repository."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from wirebook.errors import BuildError
from wirebook.schema.descriptors import descriptors_of
from wirebook.schema.imports import is_proto
from wirebook.schema.link import link
from wirebook.schema.sources import SITE_SETTINGS, absolute, find_sources
from wirebook_explorer.schema.model import Schema

_DESCRIPTOR_SUFFIXES = (".binpb", ".desc", ".protoset", ".fds")
_REGULAR_FILE = b"100"


def load_versions(old: str, new: str, includes: Sequence[Path]) -> tuple[Schema, Schema]:
    """Each is a path, `REVISION:PATH`, or a revision alone, which takes the other's path."""
    (old_revision, old_path), (new_revision, new_path) = _split(old), _split(new)
    return (
        _load(old_revision, old_path or new_path or ".", includes),
        _load(new_revision, new_path or old_path or ".", includes),
    )


def _split(argument: str) -> tuple[str | None, str]:
    if os.path.lexists(argument):
        return None, argument
    revision, _, path = argument.partition(":")
    return revision, path


def _load(revision: str | None, path: str, includes: Sequence[Path]) -> Schema:
    if revision is None:
        return _definitions(Path(path), includes)
    source = Path(path).resolve()
    nearest_folder = next(folder for folder in (source, *source.parents) if folder.is_dir())
    top = _git(nearest_folder, "rev-parse", "--show-toplevel")
    tree = _git(nearest_folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
    if top is None or tree is None:
        where = "no git repository is here" if top is None else "git knows no such revision"
        raise BuildError(f'"{revision}" is not a file or a folder, and {where}')
    repository = Path(os.fsdecode(top.strip()))
    with TemporaryDirectory(prefix="wirebook-") as temporary:
        copy = Path(temporary, repository.name)
        # As typed here, or from the repository's top as git itself takes it.
        spellings = [copy / source.relative_to(repository), absolute(copy / path)]
        _check_out(repository, tree.decode().strip(), copy, also=spellings)
        found = next((p for p in spellings if p.is_relative_to(copy) and p.exists()), None)
        if found is None:
            raise BuildError(f'revision {revision} has no schemas at "{path}"')
        try:
            return _definitions(found, [_as_it_was(f, repository, copy) for f in includes])
        except BuildError as error:
            raise BuildError(
                replace(mistake, file=_in_revision(mistake.file, copy, revision))
                for mistake in error.diagnostics
            ) from None


def _definitions(source: Path, includes: Sequence[Path]) -> Schema:
    return link(descriptors_of(find_sources(source, includes)))


def _as_it_was(folder: Path, repository: Path, copy: Path) -> Path:
    """An import folder at the revision, or as it is now if git does not track it."""
    folder = folder.resolve()
    if (
        folder.is_relative_to(repository)
        and (then := copy / folder.relative_to(repository)).is_dir()
    ):
        return then
    return folder


def _in_revision(file: str | None, copy: Path, revision: str) -> str | None:
    if file is None or not (path := absolute(Path(file))).is_relative_to(copy):
        return file
    return f"{revision}:{path.relative_to(copy).as_posix()}"


def _check_out(repository: Path, tree: str, copy: Path, also: list[Path]) -> None:
    """Every schema of the revision, since imports can lead anywhere in it."""
    blobs: dict[Path, bytes] = {}
    for entry in (_git(repository, "ls-tree", "-r", "-z", tree) or b"").split(b"\0")[:-1]:
        facts, _, name = entry.partition(b"\t")
        path = absolute(copy / os.fsdecode(name))
        is_schema = is_proto(path.name) or path.suffix in _DESCRIPTOR_SUFFIXES
        is_wanted = is_schema or path.name == SITE_SETTINGS or path in also
        if is_wanted and facts.startswith(_REGULAR_FILE) and path.is_relative_to(copy):
            blobs[path] = facts.split()[2]
    contents = _git(repository, "cat-file", "--batch", given=b"\n".join(blobs.values()))
    stream = BytesIO(contents or b"")
    for path in blobs:
        size = stream.readline().rpartition(b" ")[2].strip()
        if not size.isdigit():
            raise BuildError(f"git could not read {path.relative_to(copy)} from its history")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(stream.read(int(size)))
        stream.readline()


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes | None:
    """git's output, or None if it fails or is not installed."""
    try:
        run = subprocess.run(["git", *arguments], cwd=folder, input=given, capture_output=True)
    except FileNotFoundError:
        return None
    return None if run.returncode else run.stdout
