"""The theme's own files. Their addresses change with their content, so no cache goes stale."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass

from wirebook.disk.files import read_bytes
from wirebook.site.config import Config
from wirebook.site.palette import palette_css
from wirebook.site.project import files_under
from wirebook.site.templates import THEME

_STYLES = (
    *("base", "frame", "widths", "search"),
    *("prose", "cards", "code", "reference", "narrow-tables", "examples", "calls", "changes"),
)
_COMMENTS_AND_INDENTS = re.compile(r"/\*.*?\*/|^\s+", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Theme:
    folder: str
    logo: str
    files: dict[str, bytes]


def theme_assets(config: Config) -> Theme:
    styles = "".join((THEME / "styles" / f"{name}.css").read_text("utf-8") for name in _STYLES)
    css = palette_css(config.accent) + _COMMENTS_AND_INDENTS.sub("", styles)
    files = {name: path.read_bytes() for name, path in files_under(THEME / "scripts").items()}
    files["site.css"] = css.encode()
    logo = "logo" + (config.logo.suffix.lower() if config.logo else ".svg")
    drawn = (THEME / "logo.svg").read_bytes().replace(b"currentColor", config.accent.encode())
    files[logo] = read_bytes(config.logo) if config.logo else drawn
    folder = f"assets/theme-{_digest(b''.join(files.values()))}/"
    return Theme(folder, folder + logo, {folder + name: data for name, data in files.items()})


def index_address(name: str, content: bytes) -> str:
    return f"assets/{name}-{_digest(content)}.json"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
