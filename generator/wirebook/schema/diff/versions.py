"""Loading the two sides of a comparison: paths on disk, or revisions of a git repository."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from wirebook.errors import BuildError
from wirebook.schema.descriptors import descriptors_of
from wirebook.schema.diff.git import check_out, git
from wirebook.schema.link import link
from wirebook.schema.sources import absolute, find_sources
from wirebook_explorer.schema.model import Schema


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
    top = git(nearest_folder, "rev-parse", "--show-toplevel")
    tree = git(nearest_folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
    if top is None or tree is None:
        where = "no git repository is here" if top is None else "git knows no such revision"
        raise BuildError(f'"{revision}" is not a file or a folder, and {where}')
    repository = Path(os.fsdecode(top.strip()))
    with TemporaryDirectory(prefix="wirebook-") as temporary:
        copy = Path(temporary, repository.name)
        # As typed, since a link may have led elsewhere then; as it leads today; or from the
        # repository's top, as git itself takes it.
        places = (absolute(Path(path)), source, absolute(repository / path))
        spellings = [
            copy / p.relative_to(repository) for p in places if p.is_relative_to(repository)
        ]
        check_out(repository, tree.decode().strip(), copy, also=spellings)
        found = next((p for p in spellings if p.exists()), None)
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
    for place in (absolute(folder), folder.resolve()):
        if (
            place.is_relative_to(repository)
            and (then := copy / place.relative_to(repository)).is_dir()
        ):
            return then
    return folder


def _in_revision(file: str | None, copy: Path, revision: str) -> str | None:
    if file is None or not (path := absolute(Path(file))).is_relative_to(copy):
        return file
    return f"{revision}:{path.relative_to(copy).as_posix()}"
