"""From a SOURCE to the linked schema model: find the files, compile, link, cache."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from wirebook.disk.inputs import recording
from wirebook.errors import BuildError, Diagnostic, FormatsError
from wirebook.schema import cache
from wirebook.schema.formats.lens_needs import lens_mistakes
from wirebook.schema.imports.gathering import MissingImport, is_proto
from wirebook.schema.sources import Sources, find_sources, locate
from wirebook_explorer.schema.model import Schema

__all__ = ["load", "load_for_site", "locate", "source_files"]


def load(
    source: Path | None = None, includes: Sequence[Path] = (), allow_missing: bool = False
) -> Schema:
    """The schemas of a site folder, a folder of `.proto` files, one such file or a descriptor set.

    None is the built-in site. Raises BuildError with every mistake found.
    """
    with _hinting_at_allow_missing():
        return _linked(find_sources(source, includes, allow_missing=allow_missing))


def load_for_site(
    source: Path | None,
    includes: Sequence[Path],
    allow_missing: bool,
    report: Callable[[str], None] = lambda _: None,
) -> tuple[Schema, Sources, list[Diagnostic]]:
    """As `load`, and also the files that were read, and the mistakes in `formats.toml`.

    Those are not raised, so that one build can report the mistakes in its pages too.
    """
    with _hinting_at_allow_missing():
        sources = find_sources(source, includes, allow_missing=allow_missing, report=report)
        try:
            schema, mistakes = _linked(sources), []
        except FormatsError as error:
            schema, mistakes = error.schema, error.diagnostics
    return schema, sources, mistakes + lens_mistakes(schema)


@contextmanager
def _hinting_at_allow_missing() -> Iterator[None]:
    try:
        yield
    except BuildError as error:
        raise BuildError(
            replace(mistake, message=f"{mistake.message} (--allow-missing goes on without it)")
            if isinstance(mistake, MissingImport)
            else mistake
            for mistake in error.diagnostics
        ) from None


def source_files(source: Path | None = None, includes: Sequence[Path] = ()) -> dict[str, Path]:
    """Import path to file on disk, for the source's own `.proto` files and their dependencies."""
    return find_sources(source, includes).paths()


def _linked(sources: Sources) -> Schema:
    key = cache.key_of(sources)
    if (schema := cache.read(key)) is None:
        # Imported here so that a cache hit loads neither protobuf nor the compiler.
        from wirebook.schema.build import build_schema

        with recording() as inputs:
            schema = build_schema(sources)
        # What a descriptor set lacks is found only once it is parsed, so the key cannot cover it.
        is_covered = not any(map(is_proto, (path.name for path in inputs.paths())))
        schema.digest = cache.write(key if is_covered else None, schema)
    return schema
