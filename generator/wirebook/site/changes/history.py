"""The changes from an earlier version of a site's schemas, arranged for its pages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from wirebook.schema.diff import Change, compare
from wirebook.schema.diff.changes import File
from wirebook.schema.diff.pairing import counterparts, scope_of, survivors
from wirebook.schema.diff.renames import new_names
from wirebook.schema.diff.versions import Version
from wirebook.site.hiding import without_hidden
from wirebook.site.page import Link
from wirebook.site.project import Project
from wirebook.site.reference.places import Places, is_map_entry
from wirebook_explorer.linker.nodes import outwards
from wirebook_explorer.schema.model import Definition, Method, Schema

CHANGES = Link("Changes", "changes/")


class History:
    def __init__(self, earlier: Version, project: Project, unhidden: Schema) -> None:
        """`unhidden` is the project's schema as it was before `hide` took anything out of it."""
        new = self._new = project.schema
        self.label = earlier.label
        self.old = _public_part(earlier, project, unhidden)
        self.new_names = new_names(self.old, new)
        self.changes = list(_with_renames_joined(compare(self.old, new), self.new_names))
        self._by_name: dict[str, list[Change]] = defaultdict(list)
        self._removed: dict[str, list[Change]] = defaultdict(list)
        """By the name today of the definition in whose section, or after which, they stood."""
        old_places = Places(self.old, ())
        for change in self.changes:
            subject = change.subject
            if change.new and not isinstance(subject, File):
                self._by_name[subject.full_name].append(change)
            elif not change.new and not new.find(subject.full_name):
                self._removed[self._host_of(subject, old_places)].append(change)

    def changes_to(self, full_name: str) -> list[Change]:
        return self._by_name.get(full_name, [])

    def removed_at(self, full_name: str) -> list[Change]:
        """The members that this definition has lost, and the definitions that followed it."""
        return self._removed.get(full_name, [])

    def removed_addresses(self, places: Places) -> dict[str, str]:
        """Where each removed definition is still shown: where it stood, or else in the list."""
        addresses = {}
        for host, changes in self._removed.items():
            page = places.addresses.get(host, CHANGES.address).partition("#")[0]
            for removed in (change.subject for change in changes):
                # A service's list of methods has no anchors.
                shown_on = CHANGES.address if isinstance(removed, Method) else page
                addresses[removed.full_name] = f"{shown_on}#{removed.full_name}"
        return addresses

    def is_in_new_scope(self, full_name: str) -> bool:
        """Whether it, or something around it, was added."""
        changes = (change for scope in outwards(full_name) for change in self.changes_to(scope))
        return any(change.change == "added" for change in changes)

    def _host_of(self, removed: Definition, old_places: Places) -> str:
        """A member's owner, or else the nearest section of its file that is still there, if any."""
        if removed.full_name not in old_places.placeable:
            return self._name_today(scope_of(removed.full_name))
        sections = old_places.in_file(removed.file)
        position = sections.index(removed)
        nearest_first = (*reversed(sections[:position]), *sections[position:])
        names = (self._name_today(one.full_name) for one in nearest_first if _has_own_section(one))
        return next((name for name in names if self._new.find(name)), "")

    def _name_today(self, full_name: str) -> str:
        return self.new_names.get(full_name, full_name)


def _has_own_section(definition: Definition) -> bool:
    return not is_map_entry(definition) and not getattr(definition, "extendee", None)


def _public_part(earlier: Version, project: Project, unhidden: Schema) -> Schema:
    """The earlier schema without what the site hid then or hides now, under whichever name."""
    patterns = [*earlier.hidden, *(entry.pattern for entry in project.config.hide)]
    if not patterns:
        return earlier.schema
    kept = survivors(earlier.schema, unhidden, counterparts(earlier.schema, unhidden))
    names = {was.full_name for was, now in kept.items() if not project.schema.find(now.full_name)}
    return without_hidden(earlier.schema, patterns, names)


def _with_renames_joined(changes: list[Change], names: Mapping[str, str]) -> Iterator[Change]:
    """A renamed service or method is a removal and an addition to a client, but one to a reader."""
    added = {change.subject.full_name: change for change in changes if not change.old}
    joined = set()
    for change in changes:  # Removals come first, since they do more harm.
        was = change.subject.full_name
        if not change.new and (addition := added.get(names.get(was, ""))):
            joined.add(addition)
            detail = f"was {was}; {change.detail}"
            yield replace(change, change="renamed", new=addition.new, detail=detail)
        elif change not in joined:
            yield change
