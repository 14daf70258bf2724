"""The setting `hide`: packages, files and definitions that are in no file of the site."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from wirebook.errors import BuildError, Diagnostic, FormatsError, unknown
from wirebook.schema import cache, locate
from wirebook.schema.diff.pairing import types_of
from wirebook.schema.formats.reading import apply_formats
from wirebook.schema.pruning import definitions_of, prune, with_dependants
from wirebook.site.config import Hidden
from wirebook.site.project import Project
from wirebook_explorer.schema.model import Schema


def hide_definitions(project: Project) -> None:
    """Give the project a schema without them. Pages, search and the explorer all come from it.

    A file whose text names something hidden loses its source page.
    """
    if not project.config.hide:
        return
    names, files = _matches([entry.pattern for entry in project.config.hide], project.schema)
    project.diagnostics += _unmatched(project.config.hide, project.schema)
    gone = with_dependants(project.schema, names)
    _refuse_broken_enums(project.schema, gone, project.config.hide[0])
    pruned = prune(project.schema, gone, files)
    if formats := locate(project.source, project.includes).formats:
        try:
            apply_formats(formats, pruned.schema)
        except FormatsError as error:
            reported = {(one.file, one.line) for one in project.diagnostics}
            why = "; `hide` has taken it out of the site"
            fresh = (one for one in error.diagnostics if (one.file, one.line) not in reported)
            project.diagnostics += [replace(one, message=one.message + why) for one in fresh]
            project.can_open_files = False
    project.schema = replace(pruned.schema)  # Constructing it again links the declarations.
    project.schema.digest = cache.write(None, project.schema)
    with_source = project.schema.files.keys() - pruned.changed_files
    project.proto_files = {n: path for n, path in project.proto_files.items() if n in with_source}


def without_hidden(schema: Schema, patterns: Sequence[str], names: Iterable[str]) -> Schema:
    """Another version of the site's schemas, without what these patterns and full names hide."""
    matched, files = _matches(patterns, schema)
    gone = {*matched, *names}
    # An enum cannot go without its first value, so a version that began with a hidden one loses it.
    gone |= {name for name, enum in schema.enums.items() if enum.values[0].full_name in gone}
    pruned = prune(schema, with_dependants(schema, gone), files).schema
    # Pruning reserves a hidden member's number, which a comparison would take for the author's act.
    types = types_of(schema)
    for name, definition in types_of(pruned).items():
        definition.reserved_ranges = types[name].reserved_ranges
    return replace(pruned)


def _matches(patterns: Sequence[str], schema: Schema) -> tuple[set[str], set[str]]:
    """The full names and the files that are to go."""
    files = {
        file.name
        for file in schema.files.values()
        for pattern in patterns
        if fnmatchcase(file.name, pattern)
        or fnmatchcase(file.package, pattern)
        or fnmatchcase(f"{file.package}.", pattern)
        or fnmatchcase(file.package, f"{pattern}.*")
    }
    names = {
        one.full_name
        for one in definitions_of(schema)
        if one.file in files or any(fnmatchcase(one.full_name, pattern) for pattern in patterns)
    }
    return names, files


def _unmatched(entries: list[Hidden], schema: Schema) -> Iterator[Diagnostic]:
    """An entry that is misspelt, or has an old name, must not publish what it was to hide."""
    for entry in entries:
        if not any(_matches([entry.pattern], schema)):
            choices = {one.full_name for one in definitions_of(schema)}
            choices |= {*schema.files, *(file.package for file in schema.files.values())}
            yield entry.mistake(
                unknown("package, file or definition", entry.pattern, sorted(choices))
            )


def _refuse_broken_enums(schema: Schema, gone: set[str], entry: Hidden) -> None:
    for enum in schema.enums.values():
        if enum.full_name not in gone and (first := enum.values[0].full_name) in gone:
            reason = (
                f"`{first}` is its enum's default, so it can be hidden only with the whole enum"
            )
            raise BuildError([entry.mistake(reason)])
