"""Where each definition is in the team's own repository, by the setting `repository`."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import quote

from wirebook.schema import locate
from wirebook.site.project import Project


class Repository:
    def __init__(self, project: Project) -> None:
        self._template = project.config.repository
        self._paths: dict[str, str] = {}
        if not self._template:
            return
        top = locate(project.source, project.includes).schemas.absolute()
        for name, file in project.schema.files.items():
            if not file.is_dependency:
                self._paths[name] = _path_within(top, project.proto_files.get(name)) or name

    def address(self, file: str, line: int = 0) -> str | None:
        """None without the setting, and for a file that is not the team's own."""
        if file not in self._paths:
            return None
        address = self._template.replace("{path}", quote(self._paths[file]))
        if line:
            return address.replace("{line}", str(line))
        page, _, anchor = address.partition("#")
        return (page if "{line}" in anchor else address).replace("{line}", "1")


def _path_within(folder: Path, file: Path | None) -> str | None:
    """It differs from the import path where the import root is deeper, as in a buf workspace."""
    if file is None or folder not in file.absolute().parents:
        return None
    return file.absolute().relative_to(folder).as_posix()
