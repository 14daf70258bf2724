"""What a format means, as generic views.

Each subpackage is a family that ships as a wheel of its own. Its `LENSES` table maps the name
after the slash in `lens = "family/name"` to `module:Class`, so that only the lens in use is loaded.
"""

from __future__ import annotations

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from wirebook_explorer.lenses.base import Lens
from wirebook_explorer.lenses.generic import GenericLens
from wirebook_explorer.schema.formats import Format


def lens_of(format: Format | None) -> type[Lens]:
    return load_lens(format.lens) if format and format.lens else GenericLens


@cache
def load_lens(name: str) -> type[Lens]:
    family, _, member = name.partition("/")
    package = f"{__name__}.{family}"
    exists = family.isidentifier() and find_spec(package)
    lenses: dict[str, str] = getattr(import_module(package), "LENSES", {}) if exists else {}
    if member not in lenses:
        known = ", ".join(f"{family}/{other}" for other in lenses)
        raise LookupError(f"there is no lens {name!r}" + (f"; there are {known}" if known else ""))
    module, _, class_name = lenses[member].partition(":")
    lens: type[Lens] = getattr(import_module(f"{package}.{module}"), class_name)
    return lens
