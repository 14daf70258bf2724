"""A whole build, and the same without output."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from wirebook.assets import write_explorer
from wirebook.site.content import Content, make_content
from wirebook.site.layout import lay_out
from wirebook.site.output import replacing_folder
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


def _quiet(_: str) -> None:
    pass


def build(
    source: Path | None, output: Path, includes: Sequence[Path] = (), report: Report = _quiet
) -> Outcome:
    """Write the site to `output`, or raise BuildError and leave `output` as it was."""
    with replacing_folder(output) as draft:
        project, content, outcome = _prepare(source, includes, report)
        # The explorer may need a download, which is not worth making for a build that has failed.
        explorer = None if project.diagnostics else write_explorer(project.schema, draft, report)
        report("Checking links")
        files = lay_out(project, content, explorer)
        project.fail_on_mistakes()
        for path, data in files.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_bytes(data)
    return outcome


def check(source: Path | None, includes: Sequence[Path] = (), report: Report = _quiet) -> Outcome:
    """Raise whatever BuildError `build` would for this source, and fetch and write nothing."""
    project, content, outcome = _prepare(source, includes, report)
    report("Checking links")
    lay_out(project, content, None)
    project.fail_on_mistakes()
    return outcome


def _prepare(
    source: Path | None, includes: Sequence[Path], report: Report
) -> tuple[Project, Content, Outcome]:
    report("Reading the schemas")
    project = open_project(source, includes)
    report("Making pages")
    content = make_content(project)
    schema = project.schema
    own = {name for name, file in schema.files.items() if not file.is_dependency}
    outcome = Outcome(
        pages=len(content.pages),
        messages=sum(one.file in own and not one.map_entry for one in schema.messages.values()),
        enums=sum(one.file in own for one in schema.enums.values()),
        services=sum(one.file in own for one in schema.services.values()),
        missing_meanings=count_missing_meanings(project, content.places),
    )
    return project, content, outcome
