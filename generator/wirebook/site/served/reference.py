"""The site that `wirebook open` serves: the explorer, and the reference pages that it links to."""

from __future__ import annotations

from pathlib import Path

from wirebook.assets import write_explorer
from wirebook.site.building import Report
from wirebook.site.config import Config
from wirebook.site.content import make_content
from wirebook.site.layout import lay_out
from wirebook.site.project import Project
from wirebook.site.templates import Templates
from wirebook_explorer.schema.model import Schema


def write_reference(schema: Schema, folder: Path, report: Report) -> None:
    """Only the schemas count, as for any command that reads a file.

    So a site folder's pages, samples and settings can neither fail it nor hide a field.
    """
    for format in schema.formats.values():
        format.page = None  # The explorer would link to it.
    project = Project(
        source=folder,
        includes=(),
        config=Config(title="Wirebook"),
        schema=schema,
        proto_files={},
        templates=Templates({}),
    )
    explorer = write_explorer(schema, folder, report)
    for name, content in lay_out(project, make_content(project), explorer, offline=False).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
