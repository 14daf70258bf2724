"""Definitions of the site's own schemas that have no comment."""

from __future__ import annotations

from wirebook.site.project import Project
from wirebook.site.reference.places import Places, is_map_entry, kind_of, members
from wirebook_explorer.schema.model import Oneof


def count_missing_meanings(project: Project, places: Places) -> int:
    """Each one is also a mistake where the site sets `require_meanings`."""
    missing = [
        one
        for definition in places.placeable.values()
        if not project.schema.files[definition.file].is_dependency and not is_map_entry(definition)
        for one in (definition, *members(definition))
        if not one.doc.strip() and not isinstance(one, Oneof)
    ]
    if project.config.require_meanings:
        for one in missing:
            message = f"{kind_of(one)} `{one.full_name}` has no meaning: write a comment above it"
            project.complain(message, project.proto_files.get(one.file, one.file), one.line)
    return len(missing)
