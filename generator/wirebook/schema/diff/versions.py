"""Loading the two sides of a comparison: paths on disk, or revisions of a git repository."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from wirebook.errors import BuildError
from wirebook.schema.build import build_schema
from wirebook.schema.diff.git import check_out, git, repository_of
from wirebook.schema.sources import absolute, find_sources
from wirebook_explorer.schema.model import Schema


@dataclass(frozen=True, slots=True)
class Version:
    schema: Schema
    paths: dict[str, Path]
    """Where each `.proto` file is, or was at that revision, by its import path."""
    is_one_file: bool
    """Whether it was named as one `.proto` file, whose name then says nothing about imports."""


def load_versions(
    old: str, new: str, includes: Sequence[Path], allow_missing: bool
) -> tuple[Version, Version]:
    """Each is a path, `REVISION:PATH`, or a revision alone, which takes the other's path."""
    return load_version(old, _split(new)[1], includes, allow_missing), load_version(
        new, _split(old)[1], includes, allow_missing
    )


def load_version(
    argument: str, usual_path: str, includes: Sequence[Path], allow_missing: bool
) -> Version:
    """A path, `REVISION:PATH`, or a revision alone, which takes `usual_path`."""
    revision, path = _split(argument)
    if revision is None:
        return _on_disk(Path(path), includes, allow_missing)
    return _at_revision(revision, path or usual_path or ".", includes, allow_missing)


def _split(argument: str) -> tuple[str | None, str]:
    if os.path.lexists(argument):
        return None, argument
    revision, _, path = argument.partition(":")
    return revision, path


def _at_revision(
    revision: str, path: str, includes: Sequence[Path], allow_missing: bool
) -> Version:
    source = Path(path).resolve()
    missing = f'"{revision}" is not a file or a folder, and'
    if (repository := repository_of(source)) is None:
        raise BuildError(f"{missing} no git repository is here")
    tree = git(repository, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
    if tree is None:
        raise BuildError(f"{missing} git knows no such revision")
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
            version = _on_disk(
                found, [_as_it_was(f, repository, copy) for f in includes], allow_missing
            )
        except BuildError as error:
            raise BuildError(
                replace(mistake, file=_in_revision(mistake.file, copy, revision))
                for mistake in error.diagnostics
            ) from None
    paths = {
        name: repository / file.relative_to(copy) if file.is_relative_to(copy) else file
        for name, file in version.paths.items()
    }
    return replace(version, paths=paths)


def _on_disk(source: Path, includes: Sequence[Path], allow_missing: bool) -> Version:
    """Its definitions alone: `formats.toml` is not read."""
    sources = find_sources(source, includes, allow_missing=allow_missing)
    schema = build_schema(replace(sources, location=replace(sources.location, formats=None)))
    paths = sources.paths()
    return Version(schema, paths, is_one_file=sources.location.schemas in paths.values())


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
