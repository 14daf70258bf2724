"""Which file became which. Generated code is imported by file, so a move breaks programs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from google.protobuf.descriptor_pb2 import FileDescriptorSet

from wirebook.schema.diff.changes import Breaks, Change, File
from wirebook.schema.diff.pairing import scope_of
from wirebook_explorer.schema.model import Definition, Schema


def is_namesake(one: str, other: str) -> bool:
    """Whether two import paths can be one file, seen from two import roots."""
    return f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}")


def successors(
    old: Schema, new: Schema, survivors: Mapping[Definition, Definition]
) -> dict[str, str]:
    """The new import path of each of the old schema's own files that is still there.

    A file has been renamed if it is gone and all that survives of it is in one new file.
    """
    homes: dict[str, set[str]] = defaultdict(set)
    for before, after in survivors.items():
        homes[before.file].add(after.file)
    found = {}
    for name, file in old.files.items():
        fresh = sorted(homes[name] - old.files.keys())
        if file.is_dependency:
            continue
        if name in new.files:
            found[name] = name
        elif namesake := next((home for home in fresh if is_namesake(name, home)), None):
            found[name] = namesake
        elif len(homes[name]) == len(fresh) == 1:
            found[name] = fresh[0]
    return found


def as_subject(name: str, schema: Schema) -> File:
    return File(full_name=name, file=name, options=schema.files[name].options)


def move_changes(
    old: Schema,
    new: Schema,
    survivors: Mapping[Definition, Definition],
    new_paths: Mapping[str, str],
) -> Iterator[Change]:
    """Top-level definitions that keep their name in another file; a renamed file counts once."""
    public_imports = {
        file.name: {file.dependency[index] for index in file.public_dependency}
        for file in FileDescriptorSet.FromString(new.descriptors).file
    }
    renamed_files = set()
    for before, after in survivors.items():
        is_top_level = scope_of(before.full_name) == old.files[before.file].package
        has_stayed = is_namesake(before.file, after.file)
        if has_stayed or not is_top_level or before.full_name != after.full_name:
            continue
        if new_paths.get(before.file) == after.file:
            renamed_files.add((before.file, after.file))
        elif after.file in public_imports.get(before.file, ()):
            detail = f"moved from {before.file}, which imports it publicly"
            yield Change(Breaks.NOTHING, "changed", before, after, detail)
        else:
            yield Change(Breaks.SOURCE, "changed", before, after, f"moved from {before.file}")
    for was, now in sorted(renamed_files):
        yield Change(
            Breaks.SOURCE, "renamed", as_subject(was, old), as_subject(now, new), f"was {was}"
        )
