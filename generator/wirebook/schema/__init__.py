"""From a SOURCE to the linked schema model: find the files, compile, link, cache."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from wirebook.disk.inputs import recording
from wirebook.schema import cache
from wirebook.schema.imports import is_proto
from wirebook.schema.lens_needs import check_lenses
from wirebook.schema.sources import find_sources, locate
from wirebook_explorer.schema.model import Schema

__all__ = ["check_lenses", "load", "locate", "source_files"]


def load(source: Path | None = None, includes: Sequence[Path] = ()) -> Schema:
    """The schemas of a site folder, a folder of `.proto` files, one such file or a descriptor set.

    None is the built-in site. Raises BuildError with every mistake found.
    """
    sources = find_sources(source, includes)
    key = cache.key_of(sources)
    if (schema := cache.read(key)) is None:
        # Imported here so that a cache hit loads neither protobuf nor the compiler.
        from wirebook.schema.build import build_schema

        with recording() as inputs:
            schema = build_schema(sources)
        # What a descriptor set lacks is found only once it is parsed, so the key cannot cover it.
        is_covered = not any(is_proto(path.name) for path in inputs.files_read())
        schema.digest = cache.write(key if is_covered else None, schema)
    return schema


def source_files(source: Path | None = None, includes: Sequence[Path] = ()) -> dict[str, Path]:
    """Import path to file on disk, for the source's own `.proto` files and their dependencies."""
    return {name: file.path for name, file in find_sources(source, includes).files.items()}
