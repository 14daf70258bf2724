"""The third-party assets of a built site, as `assets.lock.json` pins them."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

LOCK_FILE = Path(__file__).with_name("assets.lock.json")

PYTHON = (3, 14)
"""The Python inside the locked Pyodide. Bytecode is only valid for the version that made it."""
PLATFORM = "pyemscripten_2026_0_wasm32"


@dataclass(frozen=True, slots=True, kw_only=True)
class Asset:
    name: str
    version: str
    registry: Literal["npm", "pypi"]
    files: dict[str, str]
    """Path inside the npm package, or the wheel's file name, to SHA-256."""
    licence: str = ""
    """Empty for what only the build or the tests use."""
    source: str = ""
    cdn: str = ""
    """Where an npm package's files are found without npm. `{version}` is filled in."""
    platform: str = PLATFORM
    """Which wheel to take. Where only data is read from it, any one serves on every machine."""
    family: str = ""
    """The family of lenses that uses it, if only one does. Sites without that one leave it out."""

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


@cache
def locked() -> dict[str, Asset]:
    entries = json.loads(LOCK_FILE.read_bytes())
    return {name: Asset(name=name, **entry) for name, entry in entries.items()}


def shipped(families: set[str]) -> list[Asset]:
    """The assets of a site that uses these families of lenses."""
    return [each for each in locked().values() if each.licence and each.family in {"", *families}]
