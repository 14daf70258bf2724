"""Loading the two sides of a comparison: paths on disk, or revisions of a git repository."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from wirebook.disk import settings
from wirebook.disk.files import is_file
from wirebook.errors import BuildError
from wirebook.schema.build import build_schema
from wirebook.schema.diff.git import check_out, git, repository_of
from wirebook.schema.sources import SITE_SETTINGS, absolute, find_sources
from wirebook_explorer.schema.model import Schema


@dataclass(frozen=True, slots=True, kw_only=True)
class Version:
    label: str
    """What to call it on a page: its revision, or the name of its file or folder."""
    schema: Schema
    """Its definitions alone: `formats.toml` is not read."""
    paths: dict[str, Path]
    """Where each `.proto` file is, or was at that revision, by its import path."""
    is_one_file: bool
    """Whether it was named as one `.proto` file, whose name then says nothing about imports."""
    hidden: list[str]
    """The setting `hide`, if it is a site folder."""


@dataclass(frozen=True, slots=True)
class Loader:
    includes: Sequence[Path]
    allow_missing: bool

    def load_pair(self, old: str, new: str) -> tuple[Version, Version]:
        """A revision alone takes the other's path."""
        return self.load(old, _split(new)[1]), self.load(new, _split(old)[1])

    def load(self, argument: str, usual_path: str) -> Version:
        """A path, `REVISION:PATH`, or a revision alone, which takes `usual_path`."""
        revision, path = _split(argument)
        if revision is None:
            return self._on_disk(Path(path), self.includes)
        return self._at_revision(revision, path or usual_path or ".")

    def _on_disk(self, source: Path, includes: Sequence[Path]) -> Version:
        sources = find_sources(source, includes, allow_missing=self.allow_missing)
        location, paths = replace(sources.location, formats=None), sources.paths()
        site = source if source.name == SITE_SETTINGS else source / SITE_SETTINGS
        return Version(
            label=absolute(source).name,
            schema=build_schema(replace(sources, location=location)),
            paths=paths,
            is_one_file=location.schemas in paths.values(),
            hidden=settings.read(site).texts("hide") if is_file(site) else [],
        )

    def _at_revision(self, revision: str, path: str) -> Version:
        source = Path(path).resolve()
        repository, tree = _tree_of(revision, source)
        with TemporaryDirectory(prefix="wirebook-") as temporary:
            copy = Path(temporary, repository.name)
            # As typed, since a link may have led elsewhere then; as it leads today; or from the
            # repository's top, as git itself takes it.
            places = (absolute(Path(path)), source, absolute(repository / path))
            spellings = [
                copy / p.relative_to(repository) for p in places if p.is_relative_to(repository)
            ]
            check_out(repository, tree, copy, also=spellings)
            found = next((p for p in spellings if p.exists()), None)
            if found is None:
                raise BuildError(f'revision {revision} has no schemas at "{path}"')
            includes = [_as_it_was(folder, repository, copy) for folder in self.includes]
            try:
                version = self._on_disk(found, includes)
            except BuildError as error:
                raise BuildError(
                    replace(mistake, file=_in_revision(mistake.file, copy, revision))
                    for mistake in error.diagnostics
                ) from None
        paths = {
            name: repository / file.relative_to(copy) if file.is_relative_to(copy) else file
            for name, file in version.paths.items()
        }
        return replace(version, label=revision, paths=paths)


def _split(argument: str) -> tuple[str | None, str]:
    if os.path.lexists(argument):
        return None, argument
    revision, _, path = argument.partition(":")
    return revision, path


def _tree_of(revision: str, source: Path) -> tuple[Path, str]:
    """The repository that `source` lies in, and the id of the revision's tree there."""
    missing = f'"{revision}" is not a file or a folder, and'
    if (repository := repository_of(source)) is None:
        raise BuildError(f"{missing} no git repository is here")
    tree = git(repository, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
    if tree is None:
        raise BuildError(f"{missing} git knows no such revision")
    return repository, tree.decode().strip()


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
