"""What a SOURCE argument stands for: which files, and where their settings are."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wirebook.disk import settings
from wirebook.disk.files import exists, is_file, is_folder, read_bytes, shown
from wirebook.disk.locations import builtin_site
from wirebook.errors import BuildError, Diagnostic
from wirebook.schema.imports import SourceFile, gather, is_proto

SITE_SETTINGS = "wirebook.toml"
FORMATS = "formats.toml"


@dataclass(frozen=True, slots=True)
class Location:
    """Every path is absolute."""

    schemas: Path
    """A folder, one `.proto` file or a descriptor set."""
    includes: tuple[Path, ...]
    formats: Path | None

    @property
    def is_descriptor_set(self) -> bool:
        return not is_folder(self.schemas) and not is_proto(self.schemas.name)


@dataclass(frozen=True, slots=True)
class Sources:
    location: Location
    files: dict[str, SourceFile] = field(default_factory=dict)
    """By import path. Empty for a descriptor set."""
    descriptor_set: bytes | None = None


def locate(source: Path | None = None, includes: Sequence[Path] = ()) -> Location:
    """Where a source keeps its schemas. They need not exist yet."""
    schemas = absolute(builtin_site() if source is None else source)
    if schemas.name == SITE_SETTINGS and is_file(schemas):
        schemas = schemas.parent
    folders = [absolute(folder) for folder in includes]
    homes = []
    if is_file(schemas / SITE_SETTINGS):
        homes.append(site := schemas)
        table = settings.read(site / SITE_SETTINGS)
        schemas = absolute(site / table.text("schemas", "schemas"))
        folders += [absolute(site / folder) for folder in table.texts("include")]
        table.finish(partly_read=True)
    if is_folder(schemas):
        homes.append(schemas)
    formats = next((home / FORMATS for home in homes if is_file(home / FORMATS)), None)
    return Location(schemas, tuple(folders), formats)


def find_sources(source: Path | None, includes: Sequence[Path]) -> Sources:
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
    if location.is_descriptor_set:
        return Sources(location, descriptor_set=read_bytes(location.schemas))
    return Sources(location, gather(location.schemas, location.includes))


def absolute(path: Path) -> Path:
    """Without `..`, but keeping symbolic links: their names are part of import paths."""
    return Path(os.path.normpath(path.absolute()))
