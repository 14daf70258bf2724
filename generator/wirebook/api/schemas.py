"""Which schemas a file is read with."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from wirebook.schema import load
from wirebook_explorer.schema.model import Schema

DEFAULT_VARIABLE = "WIREBOOK_SCHEMAS"
"""The environment variable that names a source, and then any import folders, as PATH does."""


@dataclass(frozen=True, slots=True)
class SchemaChoice:
    """What the user said about schemas: `--schemas`, `-I` and `--allow-missing`."""

    source: Path | None = None
    includes: tuple[Path, ...] = ()
    allow_missing: bool = False


def load_schemas(choice: SchemaChoice) -> Schema:
    """Those named; by default, those of `DEFAULT_VARIABLE`, or else the built-in ones."""
    default = [Path(one) for one in os.environ.get(DEFAULT_VARIABLE, "").split(os.pathsep) if one]
    if choice.source or not default:
        return load(choice.source, choice.includes, choice.allow_missing)
    return load(default[0], [*choice.includes, *default[1:]], choice.allow_missing)
