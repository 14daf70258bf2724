"""A site's settings, from its `wirebook.toml`. Schemas on their own get the defaults."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from wirebook.disk import settings
from wirebook.disk.files import is_file, is_folder
from wirebook.errors import Diagnostic
from wirebook.schema.sources import SITE_SETTINGS
from wirebook.site.palette import DEFAULT_ACCENT

# A title taken from the folder's name would make the output depend on where it was built.
_UNTITLED = "Schema reference"
LOGO_SUFFIXES = (".svg", ".png", ".jpg", ".jpeg", ".webp", ".gif", ".ico")


@dataclass(frozen=True, slots=True)
class NavigationGroup:
    title: str
    pages: list[str]
    """Paths within the pages folder, or patterns for them."""
    mistake_at: Callable[[str, int], Diagnostic]
    """Places a message at one of `pages`, by its index."""


@dataclass(frozen=True, slots=True)
class Servers:
    """The web addresses that the commands on the pages call. Each is empty if it is not set."""

    grpc: str = ""
    http: str = ""


@dataclass(frozen=True, slots=True)
class Hidden:
    """One entry of `hide`."""

    pattern: str
    mistake: Callable[[str], Diagnostic]
    """Places a message at this entry."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Config:
    title: str
    folder: Path | None = None
    description: str = ""
    logo: Path | None = None
    accent: str = DEFAULT_ACCENT
    require_meanings: bool = False
    run_python: bool = False
    navigation: list[NavigationGroup] = field(default_factory=list)
    releases: dict[str, str] = field(default_factory=dict)
    """The start of an import path, and the upstream release that such files describe."""
    upstream: dict[str, str] = field(default_factory=dict)
    """The start of an import path, and the address under which such files are published."""
    repository: str = ""
    """The address of a line in the team's repository, with `{path}` and perhaps `{line}` in it."""
    servers: Servers = Servers()
    hide: list[Hidden] = field(default_factory=list)

    def subfolder(self, name: str) -> Path | None:
        folder = self.folder / name if self.folder else None
        return folder if folder and is_folder(folder) else None


def read_config(source: Path) -> Config:
    folder = source.parent if source.name == SITE_SETTINGS else source
    if not is_file(folder / SITE_SETTINGS):
        return Config(title=_UNTITLED)
    top = settings.read(folder / SITE_SETTINGS)
    # `wirebook.schema` uses these. They are asked for so as not to be reported as unknown.
    top.text("schemas", "")
    top.texts("include")
    top.flag("allow_missing")
    releases, upstream = top.table("releases"), top.table("upstream")
    config = Config(
        folder=folder,
        title=top.text("title", "") or _UNTITLED,
        description=top.text("description", ""),
        logo=_logo(top, folder),
        accent=_accent(top),
        require_meanings=top.flag("require_meanings"),
        run_python=top.flag("run_python"),
        navigation=[_group(table) for table in top.tables("navigation")],
        releases={start: releases.required_text(start) for start in releases},
        upstream={start: _web_address(upstream, start) for start in upstream},
        repository=_repository(top),
        servers=_servers(top.table("servers")),
        hide=[_hidden(top, index, pattern) for index, pattern in enumerate(top.texts("hide"))],
    )
    top.finish()
    return config


def _group(table: settings.Table) -> NavigationGroup:
    def mistake_at(message: str, index: int) -> Diagnostic:
        return table.diagnostic(message, "pages", index)

    return NavigationGroup(table.text("title", ""), table.texts("pages"), mistake_at)


def _hidden(top: settings.Table, index: int, pattern: str) -> Hidden:
    return Hidden(pattern, lambda message: top.diagnostic(message, "hide", index))


def _repository(top: settings.Table) -> str:
    if "repository" not in top:
        return ""
    address = _web_address(top, "repository")
    return address if "{path}" in address else address.rstrip("/") + "/{path}#L{line}"


def _servers(table: settings.Table) -> Servers:
    return Servers(**{key: _web_address(table, key) for key in ("grpc", "http") if key in table})


def _accent(top: settings.Table) -> str:
    accent = top.text("accent", DEFAULT_ACCENT)
    if re.fullmatch(r"#[0-9a-fA-F]{3}", accent):
        return "#" + "".join(digit * 2 for digit in accent[1:])
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", accent):
        top.complain(f'"accent" must be a colour like "{DEFAULT_ACCENT}", not "{accent}"', "accent")
    return accent


def _logo(top: settings.Table, folder: Path) -> Path | None:
    if (name := top.text("logo", None)) is None:
        return None
    if not name.lower().endswith(LOGO_SUFFIXES):
        top.complain(f'"logo" must be an image: {", ".join(LOGO_SUFFIXES)}', "logo")
    elif not is_file(folder / name):
        top.complain(f'the logo "{name}" is not in the folder of {SITE_SETTINGS}', "logo")
    return folder / name


def _web_address(table: settings.Table, key: str) -> str:
    address = table.required_text(key)
    if not re.match(r"https?://(?:\w|\[[\da-fA-F:]+\])", address):
        table.complain(f'"{key}" must be an address that starts with https:// or http://', key)
    return address
