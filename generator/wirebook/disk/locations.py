"""Where Wirebook's own files and its per-user cache are."""

from __future__ import annotations

import os
import sys
from importlib import resources
from pathlib import Path


def builtin_site() -> Path:
    return _packaged("site_src", in_checkout="site_src")


def web_sources() -> Path:
    return _packaged("web", in_checkout="explorer/web")


def cache_folder() -> Path:
    """The folder may not exist yet. Everything in it can be deleted at any time."""
    if override := os.environ.get("WIREBOOK_CACHE"):
        return Path(override)
    usual = {"win32": "AppData/Local", "darwin": "Library/Caches"}.get(sys.platform, ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / usual) / "wirebook"


def _packaged(name: str, in_checkout: str) -> Path:
    package = Path(str(resources.files("wirebook")))
    installed = package / "_data" / name
    return installed if installed.is_dir() else package.parents[1] / in_checkout
