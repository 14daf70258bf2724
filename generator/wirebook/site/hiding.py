"""The setting `hide`: packages, files and definitions that are in no file of the site."""

from __future__ import annotations

from dataclasses import replace
from fnmatch import fnmatchcase

from wirebook.errors import BuildError, unknown
from wirebook.schema import cache, locate
from wirebook.schema.formats_file import apply_formats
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
    names, files = _matches(project.config.hide, project.schema)
    gone = with_dependants(project.schema, names)
    _refuse_broken_enums(project.schema, gone, project.config.hide[0])
    pruned = prune(project.schema, gone, files)
    if formats := locate(project.source, project.includes).formats:
        try:
            apply_formats(formats, pruned.schema)
        except BuildError as error:
            why = "; `hide` has taken it out of the site"
            raise BuildError(
                [replace(d, message=d.message + why) for d in error.diagnostics]
            ) from None
    project.schema = replace(pruned.schema)  # Constructing it again links the declarations.
    project.schema.digest = cache.write(None, project.schema)
    with_source = project.schema.files.keys() - pruned.changed_files
    project.proto_files = {n: path for n, path in project.proto_files.items() if n in with_source}


def _matches(entries: list[Hidden], schema: Schema) -> tuple[set[str], set[str]]:
    """The full names and the files that are to go. A misspelt entry must not publish them."""
    known = [one.full_name for one in definitions_of(schema)]
    names, files, mistakes = set[str](), set[str](), []
    for entry in entries:
        named = [name for name in known if fnmatchcase(name, entry.pattern)]
        whole = [
            file.name
            for file in schema.files.values()
            if fnmatchcase(file.name, entry.pattern)
            or fnmatchcase(file.package, entry.pattern)
            or fnmatchcase(f"{file.package}.", entry.pattern)
            or fnmatchcase(file.package, f"{entry.pattern}.*")
        ]
        if not (named or whole):
            choices = {*known, *schema.files, *(file.package for file in schema.files.values())}
            what = "package, file or definition"
            mistakes.append(entry.mistake(unknown(what, entry.pattern, sorted(choices))))
        names.update(named)
        files.update(whole)
    if mistakes:
        raise BuildError(mistakes)
    return names | {one.full_name for one in definitions_of(schema) if one.file in files}, files


def _refuse_broken_enums(schema: Schema, gone: set[str], entry: Hidden) -> None:
    for enum in schema.enums.values():
        if enum.full_name not in gone and (first := enum.values[0].full_name) in gone:
            reason = (
                f"`{first}` is its enum's default, so it can be hidden only with the whole enum"
            )
            raise BuildError([entry.mistake(reason)])
