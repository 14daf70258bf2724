"""`wirebook init`: a small site that builds, from the templates in `starter/`."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from itertools import takewhile
from pathlib import Path
from urllib.parse import urlsplit

import jinja2

from wirebook import schema as schemas
from wirebook.disk.files import shown, up_to_repository
from wirebook.disk.locations import cache_folder
from wirebook.errors import BuildError, Diagnostic
from wirebook.schema.imports.gathering import is_import_path, proto_files, well_known_folder
from wirebook.schema.sources import Sources
from wirebook.site.writing.documents import as_markdown
from wirebook_explorer.schema.model import Schema

WORKFLOW = ".github/workflows/pages.yml"

_EXAMPLE_FILES = {
    "pages/formats/report.md": "format.md",
    "samples/report.txtpb": "report.txtpb",
    "samples/samples.toml": "samples.toml",
    "schemas/formats.toml": "formats.toml",
    "schemas/weather/report.proto": "report.proto",
}
"""Each file of the example site, and its template."""

_DOMAINS = {"ai", "co", "com", "dev", "io", "net", "org"}
_USUAL_FOLDERS = {"api", "doc", "docs", "proto", "protos", "schema", "schemas", "site", "src"}


@dataclass(frozen=True, slots=True)
class NewSite:
    files: list[str]
    """Paths within its folder."""
    outside: list[Path]
    """The schema files that it reads from beyond its repository, which a workflow would lack."""


def create_site(
    folder: Path, proto: Path | None, includes: Sequence[Path] = (), allow_missing: bool = False
) -> NewSite:
    """Write a site for `proto`, or else the `.proto` files in `folder`, or else an example.

    No file is ever overwritten. Nothing that is written for existing schemas names a definition or
    declares a format, so every message is recognised and the site outlasts any change to them.
    """
    repository = repository_of(folder)
    within = folder.resolve().relative_to(repository).as_posix()
    starters = _Starters(
        install_url=_install_url(),
        build_command=shlex.join(["wirebook", "build", within, "-o", "_site"]),
        has_submodules=(repository / ".gitmodules").exists(),
    )
    files = {WORKFLOW: starters.render("pages.yml")}
    outside = []
    if proto := proto or _schemas_in(folder):
        schema, sources, mistakes = schemas.load_for_site(proto, includes, allow_missing)
        if mistakes:
            raise BuildError(mistakes)
        files |= _site_of(schema, sources, folder, starters)
        outside = _read_from_outside(sources, repository)
    else:
        files |= {path: starters.render(starter) for path, starter in _EXAMPLE_FILES.items()}
        files |= _settings_and_home(
            starters,
            title=_title_from_folders([folder]),
            includes=[_path_from(folder, one) for one in includes],
            allow_missing=allow_missing,
            has_formats=True,
            is_example=True,
        )
    _write(folder, files)
    return NewSite(sorted(files), outside)


class _Starters:
    """The templates in `starter/`, with the values that they all may use."""

    def __init__(self, **values: object) -> None:
        self._environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent / "starter"),
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        self._environment.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
        self._environment.filters["as_markdown"] = as_markdown
        self._environment.globals.update(values)

    def render(self, starter: str, /, **values: object) -> str:
        return self._environment.get_template(f"{starter}.jinja").render(values)


def _schemas_in(folder: Path) -> Path | None:
    """Where `folder` keeps its `.proto` files, if it has any."""
    if not (found := proto_files(folder)):
        return None
    usual = folder / "schemas"
    return usual if all(path.is_relative_to(usual.absolute()) for path in found) else folder


def _site_of(schema: Schema, sources: Sources, folder: Path, starters: _Starters) -> dict[str, str]:
    """Settings and a home page, and any page that the schemas' own formats.toml names."""
    location = sources.location
    pages = {
        f"pages/{one.page.removesuffix('.md')}.md": starters.render("declared.md", format=one)
        for one in schema.formats.values()
        if one.page and is_import_path(one.page)
    }
    return pages | _settings_and_home(
        starters,
        title=_title_from_packages(schema) or _title_from_folders([folder, location.schemas]),
        schemas=_path_from(folder, location.schemas),
        includes=[_path_from(folder, one) for one in location.includes],
        allow_missing=sources.allow_missing,
        has_formats=bool(schema.formats),
        has_services=any(not schema.files[s.file].is_dependency for s in schema.services.values()),
    )


def _settings_and_home(starters: _Starters, **values: object) -> dict[str, str]:
    return {
        "wirebook.toml": starters.render("wirebook.toml", **values),
        "pages/index.md": starters.render("index.md", **values),
    }


def _path_from(folder: Path, target: Path) -> str:
    return Path(os.path.relpath(target.resolve(), folder.resolve())).as_posix()


def _title_from_packages(schema: Schema) -> str:
    """What most packages start with: `temporal.api.enums.v1` and its like give `Temporal API`."""
    own = (file.package for file in schema.files.values() if not file.is_dependency)
    names = [[word for word in one.split(".") if word not in _DOMAINS] for one in own if one]
    if not (starts := Counter(words[0] for words in names if words)):
        return ""
    [(start, count)] = starts.most_common(1)
    if 2 * count <= len(names):
        return ""
    columns = zip(*(words for words in names if words[:1] == [start]), strict=False)
    shared = (column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns))
    return _titled([word for word in shared if not re.match(r"v\d", word)])


def _title_from_folders(folders: list[Path]) -> str:
    """The first name that says more than `docs` does, of these folders and their repository."""
    places = [*folders, repository_of(folders[0])]
    names = (place.resolve().stem for place in places)
    telling = next((name for name in names if name.lower() not in _USUAL_FOLDERS), "")
    return _titled(telling.split()) or "Schema reference"


def _titled(names: list[str]) -> str:
    words = re.findall(r"[^\s_-]+", " ".join(names))
    return " ".join("API" if word == "api" else word[0].upper() + word[1:] for word in words)


def _read_from_outside(sources: Sources, repository: Path) -> list[Path]:
    at_hand = [place.resolve() for place in (repository, well_known_folder(), cache_folder())]
    paths = sources.paths().values() or [sources.location.schemas]
    return [path for path in paths if not any(map(path.resolve().is_relative_to, at_hand))]


def repository_of(folder: Path) -> Path:
    """The root of the Git repository around `folder`, or the folder itself outside one."""
    *_, top = up_to_repository(place := folder.resolve())
    return top if (top / ".git").exists() else place


def _write(folder: Path, files: dict[str, str]) -> None:
    if taken := [folder / path for path in files if os.path.lexists(folder / path)]:
        reason = "already exists, so nothing was written"
        raise BuildError(Diagnostic(reason, shown(path)) for path in taken)
    try:
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())
    except OSError as error:
        raise BuildError(f"could not write {error.filename}: {error.strerror}") from None


def _install_url() -> str | None:
    """Where this Wirebook was installed from, if CI could fetch it too and no secret shows."""
    try:
        origin = json.loads(metadata.distribution("wirebook").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    url = urlsplit(origin.get("url", ""))
    if url.scheme != "https" or url.username or url.query:
        return None
    vcs = origin.get("vcs_info")
    return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else str(origin["url"])
