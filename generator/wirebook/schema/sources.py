"""What a SOURCE argument stands for: which files, and where their settings are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from wirebook.disk import settings
from wirebook.disk.files import absolute, exists, is_file, is_folder, read_bytes, shown
from wirebook.disk.locations import builtin_site
from wirebook.errors import BuildError, Diagnostic
from wirebook.schema.imports.gathering import SourceFile, gather, is_proto
from wirebook_explorer.linker.privacy import public_source

__all__ = ["FORMATS", "SITE_SETTINGS", "Location", "Sources", "absolute", "find_sources", "locate"]

SITE_SETTINGS = "wirebook.toml"
FORMATS = "formats.toml"


@dataclass(frozen=True, slots=True)
class Location:
    """Every path is absolute."""

    schemas: Path
    """A folder, one `.proto` file or a descriptor set."""
    includes: tuple[Path, ...]
    formats: Path | None
    allows_missing: bool = False
    """Whether the site's settings say to go on without imports that are not found."""

    @property
    def is_descriptor_set(self) -> bool:
        return not is_folder(self.schemas) and not is_proto(self.schemas.name)


@dataclass(frozen=True, slots=True)
class Sources:
    location: Location
    files: dict[str, SourceFile] = field(default_factory=dict)
    """By import path. Empty for a descriptor set."""
    descriptor_set: bytes | None = None
    allow_missing: bool = False

    def paths(self) -> dict[str, Path]:
        """Import path to file on disk, for the source's own files and their dependencies."""
        return {name: file.path for name, file in self.files.items() if file.has_source}

    def without_private_comments(self) -> Sources:
        """With the text that source pages show."""
        files = {name: replace(f, text=public_source(f.text)) for name, f in self.files.items()}
        return replace(self, files=files)

    def warnings(self) -> list[Diagnostic]:
        own = (file for file in self.files.values() if not file.is_dependency)
        return [warning for file in own for warning in file.warnings]


def locate(source: Path | None = None, includes: Sequence[Path] = ()) -> Location:
    """Where a source keeps its schemas. They need not exist yet."""
    schemas = absolute(builtin_site() if source is None else source)
    if schemas.name == SITE_SETTINGS and is_file(schemas):
        schemas = schemas.parent
    folders = [absolute(folder) for folder in includes]
    homes, allows_missing = [], False
    if is_file(schemas / SITE_SETTINGS):
        homes.append(site := schemas)
        table = settings.read(site / SITE_SETTINGS)
        schemas = absolute(site / table.text("schemas", "schemas"))
        folders += [absolute(site / folder) for folder in table.texts("include")]
        allows_missing = table.flag("allow_missing")
        table.finish(partly_read=True)
    if is_folder(schemas):
        homes.append(schemas)
    formats = next((home / FORMATS for home in homes if is_file(home / FORMATS)), None)
    return Location(schemas, tuple(folders), formats, allows_missing)


def find_sources(
    source: Path | None,
    includes: Sequence[Path],
    *,
    allow_missing: bool | None = None,
    report: Callable[[str], None] = lambda _: None,
) -> Sources:
    """Read a source's files. `report` is told of any download.

    A missing import is allowed if `allow_missing` or the site's settings say so. None is for work
    that needs every file, and never allows it.
    """
    location = locate(source, includes)
    mistakes = [
        Diagnostic("this import folder does not exist", shown(folder))
        for folder in location.includes
        if not is_folder(folder)
    ]
    if not exists(location.schemas):
        mistakes.append(Diagnostic("no such file or folder of schemas", shown(location.schemas)))
    if mistakes:
        raise BuildError(mistakes)
    is_allowed = allow_missing is not None and (allow_missing or location.allows_missing)
    if location.is_descriptor_set:
        return Sources(location, {}, read_bytes(location.schemas), is_allowed)
    files = gather(location.schemas, location.includes, allow_missing=is_allowed, report=report)
    return Sources(location, files, None, is_allowed)
