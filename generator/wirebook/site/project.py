"""Everything one build reads, and the mistakes it has found so far."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wirebook import schema as schemas
from wirebook.disk.files import list_files, shown
from wirebook.disk.locations import builtin_site
from wirebook.disk.walk import Listing, is_hidden, walk
from wirebook.errors import BuildError, Diagnostic
from wirebook.site.config import Config, read_config
from wirebook.site.page import composed
from wirebook.site.templates import Templates
from wirebook_explorer.core.wording import counted
from wirebook_explorer.schema.model import Schema


class ContentError(Exception):
    """A mistake in a directive or an example, raised where its place is only partly known.

    `line` counts within the example, or within `file` where the mistake is in another one.
    """

    def __init__(self, message: str, line: int | None = None, file: str | None = None) -> None:
        super().__init__(message)
        self.line, self.file = line, file

    def each(self) -> Sequence[ContentError]:
        """The mistakes to report."""
        return [self]


class ContentErrors(ContentError):
    """Several mistakes in one example."""

    def __init__(self, errors: Sequence[ContentError]) -> None:
        super().__init__("\n".join(map(str, errors)))
        self._errors = errors

    def each(self) -> Sequence[ContentError]:
        return self._errors


@dataclass(slots=True, kw_only=True)
class Project:
    source: Path
    includes: Sequence[Path]
    config: Config
    schema: Schema
    proto_files: dict[str, Path]
    templates: Templates
    diagnostics: list[Diagnostic] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)
    can_open_files: bool = True
    """False if `formats.toml` has mistakes. Examples are then checked only as text format."""

    def complain(self, message: str, file: Path | str | None, line: int | None = None) -> None:
        """Note a mistake and carry on, so that one build reports them all."""
        name = shown(file) if isinstance(file, Path) else file
        self.diagnostics.append(Diagnostic(message, name, line))

    def fail_on_mistakes(self) -> None:
        if self.diagnostics:
            found = dict.fromkeys(self.diagnostics)
            raise BuildError(sorted(found, key=lambda one: (one.file or "", one.line or 0)))

    def releases_of(self, files: Iterable[str]) -> list[str]:
        """The upstream releases that these `.proto` files are said to describe."""
        names, releases = set(files), self.config.releases
        labels = (releases[start] for start in releases if any(n.startswith(start) for n in names))
        return list(dict.fromkeys(labels))


def open_project(
    source: Path | None,
    includes: Sequence[Path],
    allow_missing: bool = False,
    report: Callable[[str], None] = lambda _: None,
) -> Project:
    place = source or builtin_site()
    config = read_config(place)
    schema, sources, mistakes = schemas.load_for_site(source, includes, allow_missing, report)
    return Project(
        source=place,
        includes=includes,
        config=config,
        schema=schema,
        proto_files=sources.paths(),
        diagnostics=mistakes,
        can_open_files=not mistakes,
        warnings=[*sources.warnings(), *_missing_imports(schema)],
        templates=Templates(files_under(config.subfolder("templates"))),
    )


def _missing_imports(schema: Schema) -> list[Diagnostic]:
    if not (missing := [name for name, file in schema.files.items() if file.is_missing]):
        return []
    imports = counted(len(missing), "missing import")
    message = f"the types of {imports} are unknown, and options from there are left out"
    return [Diagnostic(f"{message}: {', '.join(missing)}")]


def files_under(folder: Path | None) -> dict[str, Path]:
    """Visible files by their path within `folder`, in an order that no file system affects."""
    if folder is None:
        return {}
    top = folder.absolute()
    found = list_files(top, _without_backups)
    return dict(sorted((composed(path.relative_to(top).as_posix()), path) for path in found))


def _without_backups(folder: Path) -> Listing:
    return walk(folder, skip=lambda entry: is_hidden(entry) or entry.name.endswith("~"))
