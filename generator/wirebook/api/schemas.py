"""Which schemas a file is read with."""

from __future__ import annotations

import os
from pathlib import Path

from wirebook.schema import load
from wirebook_explorer.schema.model import Schema

DEFAULT_VARIABLE = "WIREBOOK_SCHEMAS"
"""The environment variable that names a source, and then any import folders, as PATH does."""


def load_schemas(source: str | os.PathLike[str] | None) -> Schema:
    """Those named; by default, those of `DEFAULT_VARIABLE`, or else the built-in ones."""
    if source is not None:
        return load(Path(source))
    places = [Path(each) for each in os.environ.get(DEFAULT_VARIABLE, "").split(os.pathsep) if each]
    return load(places[0], places[1:]) if places else load()
