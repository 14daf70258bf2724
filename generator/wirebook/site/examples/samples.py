"""Sample files, built from `samples/samples.toml` and the text-format sources beside it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from wirebook.assets import archives
from wirebook.disk import settings
from wirebook.disk.names import portable_path
from wirebook.errors import BuildError, unknown
from wirebook.site.examples import layers
from wirebook.site.examples.sources import Sources
from wirebook.site.project import ContentError, Project
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.document.contents import open_sources

_ID = re.compile(r"[a-z0-9][a-z0-9_-]*")
_RELATIVE_PATH = re.compile(r"(?:[^./\\:][^/\\:]*/)*[^./\\:][^/\\:]*")


@dataclass(slots=True, kw_only=True)
class Sample:
    id: str
    title: str
    description: str
    format: str
    files: dict[str, bytes] = field(default_factory=dict)
    """By name, which may start with folders."""

    def address(self, name: str) -> str:
        return portable_path(f"samples/{self.id}/{name}")

    def published(self) -> dict[str, bytes]:
        """Its files by address. The last is the download: an archive, if there are several."""
        files = {self.address(name): data for name, data in self.files.items()}
        if len(files) != 1:
            files[portable_path(f"samples/{self.id}.zip")] = archives.pack(self.files)
        return files

    def described(self) -> dict[str, object]:
        """As the explorer lists it."""
        files = [{"name": name, "url": quote(self.address(name))} for name in self.files]
        about = {"id": self.id, "title": self.title, "description": self.description}
        return {**about, "format": self.format, "files": files}


def build_samples(project: Project, sources: Sources) -> list[Sample]:
    folder = project.config.subfolder("samples")
    if folder is None or not (folder / "samples.toml").is_file():
        return []
    top = settings.read(folder / "samples.toml")
    samples: dict[str, Sample] = {}
    for table in top.tables("sample"):
        sample = _sample(project, sources, folder, table)
        if samples.setdefault(sample.id, sample) is not sample:
            table.complain(f'another sample has the id "{sample.id}"', "id")
    try:
        top.finish()
    except BuildError as error:
        project.diagnostics += error.diagnostics
    return list(samples.values())


def _sample(project: Project, sources: Sources, folder: Path, table: settings.Table) -> Sample:
    sample = Sample(
        id=table.required_text("id"),
        title=table.required_text("title"),
        description=table.text("description", ""),
        format=table.text("format", ""),
    )
    if sample.id and not _ID.fullmatch(sample.id):
        table.complain('"id" may hold only small letters, digits, "-" and "_"', "id")
    formats = project.schema.formats
    if sample.format and sample.format not in formats:
        table.complain(unknown("format", sample.format, formats), "format")
    usual = next(iter(formats[sample.format].messages), "") if sample.format in formats else ""
    made = [_files(project, sources, folder, one, usual) for one in table.tables("files")]
    sample.files = {name: data for files in made for name, data in files.items()}
    if not made:
        table.complain('a sample needs "files"')
    elif len(sample.files) < sum(map(len, made)):
        table.complain("two of its files have the same name", "files")
    if sample.format in formats and made and all(made) and project.can_open_files:
        _check_opens(project, sample, table)
    return sample


def _files(
    project: Project, sources: Sources, folder: Path, table: settings.Table, usual: str
) -> dict[str, bytes]:
    """What one entry of `files` makes; nothing if it has a mistake."""
    name, source = table.required_text("name"), table.required_text("source")
    message, wrappers = table.text("message", usual), table.texts("layers")
    is_copy = table.flag("copy")
    if not _RELATIVE_PATH.fullmatch(name):
        table.complain('"name" must be a file name, or a path that goes only downwards', "name")
        return {}
    if not message and not is_copy:
        if project.can_open_files:  # Or else its format's message may be the mistake.
            table.complain('give this file a "message", or its sample a "format"')
        return {}
    try:
        if is_copy:
            return {name: sources.content(source)}
        made = layers.write(sources.read(source), project.schema, message, wrappers)
        return {name + suffix: data for suffix, data in made.items()}
    except BuildError as error:
        project.diagnostics += error.diagnostics
    except ContentError as error:
        for mistake in error.each():
            if mistake.line:
                project.complain(str(mistake), mistake.file or folder / source, mistake.line)
            else:
                table.complain(f"{source}: {mistake}")
    return {}


def _check_opens(project: Project, sample: Sample, table: settings.Table) -> None:
    """A sample that the explorer would misname, or call damaged, is a mistake."""
    files = [BytesSource(data, name) for name, data in sample.files.items()]
    document = open_sources(project.schema, files)
    finish(document.analyse())
    errors = [problem for problem in document.problems if problem.severity == "error"]
    file = document.file
    if sample.format != file.format_id:
        verdict = f'it opens as "{file.format_id}", not "{sample.format}".'
        table.complain(" ".join([verdict, *file.reasons]), "format")
    elif errors:
        table.complain(f"it opens with an error: {errors[0].message}")
