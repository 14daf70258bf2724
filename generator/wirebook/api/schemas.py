"""Which schemas a file is read with."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wirebook.api.storage.urls import is_url
from wirebook.schema import load
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.schema.model import Schema

DEFAULT_VARIABLE = "WIREBOOK_SCHEMAS"
"""The environment variable that names a source, and then any import folders, as PATH does."""


@dataclass(frozen=True, slots=True)
class SchemaChoice:
    """What the user said about schemas: `--schemas`, `-I` and `--allow-missing`."""

    source: Path | None = None
    includes: tuple[Path, ...] = ()
    allow_missing: bool = False

    @classmethod
    def of(
        cls,
        source: str | os.PathLike[str] | None,
        includes: Sequence[str | os.PathLike[str]],
        allow_missing: bool,
    ) -> SchemaChoice:
        """From the arguments of the Python API."""
        if any(is_url(str(path)) for path in (source, *includes)):
            raise InputError("Schemas are read from this machine, not from a URL: copy them here.")
        return cls(
            None if source is None else Path(source), tuple(map(Path, includes)), allow_missing
        )


def load_schemas(choice: SchemaChoice) -> Schema:
    """Those named; by default, those of `DEFAULT_VARIABLE`, or else the built-in ones."""
    default = [Path(one) for one in os.environ.get(DEFAULT_VARIABLE, "").split(os.pathsep) if one]
    if choice.source or not default:
        return load(choice.source, choice.includes, choice.allow_missing)
    return load(default[0], [*choice.includes, *default[1:]], choice.allow_missing)
