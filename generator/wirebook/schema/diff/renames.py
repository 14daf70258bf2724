"""Old names and what they are now, so that meanings, pages and links can follow a rename."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

from wirebook.schema.diff.changes import Change
from wirebook.schema.diff.files import successors
from wirebook.schema.diff.pairing import counterparts, survivors
from wirebook_explorer.schema.model import Schema


def new_names(old: Schema, new: Schema, changes: Iterable[Change] = ()) -> dict[str, str]:
    """The new name of each definition, file and package of `old` that has another one in `new`.

    Given the `changes` between the two, a field with both a new name and a new type is left out:
    it is a new field, which nothing written about the old one would fit.
    """
    kept = survivors(old, new, counterparts(old, new))
    retyped = {change.old for change in changes if change.change == "retyped"}
    names = successors(old, new, kept)
    packages: dict[str, set[str]] = defaultdict(set)
    for before, after in kept.items():
        packages[old.files[before.file].package].add(new.files[after.file].package)
        if before not in retyped or before.name == after.name:
            names[before.full_name] = after.full_name
    names |= {was: min(now) for was, now in packages.items() if was and len(now) == 1 and min(now)}
    return out_of_use(names, new)


def out_of_use(names: Mapping[str, str], schema: Schema) -> dict[str, str]:
    """The renames from a name that the schema lacks to one that it has."""
    places = {*schema.files, *(file.package for file in schema.files.values())}

    def exists(name: str) -> bool:
        return name in places or schema.find(name) is not None

    return {
        was: now for was, now in names.items() if was != now and exists(now) and not exists(was)
    }
