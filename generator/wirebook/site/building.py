"""Building a site, and checking one without writing it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from wirebook.assets import ExplorerAssets, write_explorer
from wirebook.assets.store import read_tree
from wirebook.disk.inputs import recording
from wirebook.errors import BuildError, Diagnostic
from wirebook.schema.diff.versions import Version
from wirebook.site.as_markdown.files import markdown_copies, markdown_site
from wirebook.site.content import Content, make_content
from wirebook.site.layout import lay_out
from wirebook.site.output.publishing import publish, refuse_foreign
from wirebook.site.page import Page
from wirebook.site.project import Project, open_project
from wirebook.site.reference.meanings import count_missing_meanings

Report = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class Outcome:
    pages: int
    messages: int
    enums: int
    services: int
    missing_meanings: int
    warnings: list[Diagnostic]


def _quiet(_: str) -> None:
    pass


def build(
    source: Path | None,
    output: Path,
    includes: Sequence[Path] = (),
    report: Report = _quiet,
    *,
    allow_missing: bool = False,
    since: Version | None = None,
    more_pages: Sequence[Page] = (),
    as_markdown: bool = False,
) -> Outcome:
    """Write the site to `output`, or raise BuildError and leave `output` as it was."""
    refuse_foreign(output)
    with recording() as inputs:
        project, content, outcome = _prepare(source, includes, allow_missing, since, report)
        _refuse_output_in_source(project, output)
        content.pages += more_pages
        # The explorer may need a download, which is not worth making for a build that has failed.
        has_explorer = not project.diagnostics and not as_markdown
        explorer, files = _explorer(project, report) if has_explorer else (None, {})
        report("Checking links")
        files |= lay_out(project, content, explorer)
    project.fail_on_mistakes()
    # A file among the user's pages, such as an llms.txt of their own, comes before ours.
    files = markdown_site(content) if as_markdown else markdown_copies(project, content) | files
    publish(output, files, inputs.files_read())
    return outcome


def check(
    source: Path | None,
    includes: Sequence[Path] = (),
    report: Report = _quiet,
    *,
    allow_missing: bool = False,
    since: Version | None = None,
) -> Outcome:
    """Raise whatever BuildError `build` would for this source, and write nothing."""
    project, content, outcome = _prepare(source, includes, allow_missing, since, report)
    report("Checking links")
    lay_out(project, content, None)
    project.fail_on_mistakes()
    return outcome


def _refuse_output_in_source(project: Project, output: Path) -> None:
    """Every file of these folders is a source, so the next build would take in this one's."""
    for name in ("pages", "samples", "templates"):
        folder = project.config.subfolder(name)
        if folder and output.resolve().is_relative_to(folder.resolve()):
            raise BuildError(f"{output} is within the site's {name}: choose another folder with -o")


def _explorer(project: Project, report: Report) -> tuple[ExplorerAssets, dict[str, bytes]]:
    """The explorer's addresses, and its files by their paths in the site."""
    with TemporaryDirectory(prefix="wirebook-") as scratch:
        return write_explorer(project.schema, Path(scratch), report), read_tree(Path(scratch))


def _prepare(
    source: Path | None,
    includes: Sequence[Path],
    allow_missing: bool,
    since: Version | None,
    report: Report,
) -> tuple[Project, Content, Outcome]:
    report("Reading the schemas")
    project = open_project(source, includes, allow_missing, report)
    report("Making pages")
    content = make_content(project, since)
    schema = project.schema
    own = {name for name, file in schema.files.items() if not file.is_dependency}
    outcome = Outcome(
        pages=len(content.pages),
        messages=sum(one.file in own and not one.map_entry for one in schema.messages.values()),
        enums=sum(one.file in own for one in schema.enums.values()),
        services=sum(one.file in own for one in schema.services.values()),
        missing_meanings=count_missing_meanings(project, content.places),
        warnings=project.warnings,
    )
    return project, content, outcome
