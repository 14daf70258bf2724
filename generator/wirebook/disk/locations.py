"""Where Wirebook's own files and its per-user cache are."""

from __future__ import annotations

import os
from importlib import resources
from pathlib import Path

import platformdirs


def builtin_site() -> Path:
    return _packaged("site_src", in_checkout="site_src")


def web_sources() -> Path:
    return _packaged("web", in_checkout="explorer/web")


def cache_folder() -> Path:
    """The folder may not exist yet. Everything in it can be deleted at any time."""
    if override := os.environ.get("WIREBOOK_CACHE"):
        return Path(override).absolute()
    return platformdirs.user_cache_path("wirebook", appauthor=False, opinion=False)


def _packaged(name: str, in_checkout: str) -> Path:
    """A folder that the wheel holds under `_data/name`, and a checkout at `in_checkout`."""
    package = Path(str(resources.files("wirebook")))
    installed = package / "_data" / name
    return installed if installed.is_dir() else package.parents[1] / in_checkout


def builtin_formats() -> Path:
    return builtin_site() / "schemas" / "formats.toml"
