"""The indexes that pages fetch on demand: to search, and to find a definition by its name."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from wirebook.site.page import Page
from wirebook.site.reference import comments
from wirebook.site.reference.places import Places, is_map_entry, kind_of, members
from wirebook.site.reference.rows import own_json_name
from wirebook.site.reference.versions import Version, package_version
from wirebook_explorer.linker.nodes import scoped
from wirebook_explorer.schema.model import Definition, Enum, Field, Schema

_Entry = tuple[str, str, str, int, str | None, str, int]


def search_index(pages: Sequence[Page], schema: Schema, places: Places) -> bytes:
    """Plain text only. An entry is `[title, kind, scope, page number, anchor, text, is minor]`.

    A definition's anchor is its full name, so it is left as null to save repeating it. A minor
    entry ranks lower: it is imported or deprecated, or a newer version has one of the same name.
    """
    numbers = {page.address: number for number, page in enumerate(pages)}
    entries: list[_Entry] = []
    superseded = _superseded(schema, places)
    older_packages = {schema.files[one.file].package for one in superseded}
    for number, page in enumerate(pages):
        if page.kind == "reference" and page.trail:
            is_file, scope = len(page.trail) > 1, page.trail[-1].text
            minor = int((scope if is_file else page.title) in older_packages)
            kind, scope = ("file", scope) if is_file else ("package", "")
            entries.append((page.title, kind, scope, number, "", page.summary, minor))
        elif page.kind == "operator":
            text = f"{page.summary} {page.opening}".strip()
            entries.append((page.title, page.kind, page.trail[-1].text, number, "", text, 0))
        elif page.kind in ("article", "home", "reference"):
            scope = page.trail[-1].text if page.trail else ""
            entries.append((page.title, "page", scope, number, "", page.opening or page.summary, 0))
            prose = (heading for heading in page.headings if not heading.kind)
            entries += [
                (h.text, "section", page.title, number, h.anchor, h.prose, 0) for h in prose
            ]
    for definition in places.placeable.values():
        if is_map_entry(definition):
            continue
        is_minor = schema.files[definition.file].is_dependency or definition in superseded
        for one in (definition, *members(definition)):
            scope, _, name = one.full_name.rpartition(".")
            text = comments.words(one.doc, partial(places.resolve, scope=one.full_name))
            if isinstance(one, Field) and (json_name := own_json_name(one)):
                text += f" In JSON: {json_name}."
            number, minor = numbers[places.page_of(one)], int(is_minor or one.deprecated)
            entries.append((name, kind_of(one), scope, number, None, text, minor))
    return compact_json({"pages": list(numbers), "entries": entries})


def _superseded(schema: Schema, places: Places) -> set[Definition]:
    """Those with a namesake in a newer version. It may be in another package of the same owner."""
    namesakes: dict[tuple[str, str], dict[Definition, Version]] = defaultdict(dict)
    for definition in places.placeable.values():
        package = schema.files[definition.file].package
        if version := package_version(package):
            namesakes[package.partition(".")[0], places.title(definition)][definition] = version
    found = set()
    for versions in namesakes.values():
        newest = max(versions.values())
        found |= {one for one, version in versions.items() if version < newest}
    return found


def reference_index(places: Places) -> bytes:
    """For each definition: its page, then the names of its members on that page."""
    index = {}
    for name, definition in places.placeable.items():
        index[name] = [page := places.page_of(definition)]
        for member in members(definition):
            if (own_page := places.page_of(member)) == page:
                index[name].append(member.name)
            else:
                index[member.full_name] = [own_page]
    return compact_json(index)


def protobuf_names(places: Places) -> dict[str, str]:
    """The address of each enum value, by the name that protobuf gives it.

    That is `pkg.RED`, beside its enum, where ours is `pkg.Colour.RED`, inside it.
    """
    return {
        scoped(name.rpartition(".")[0], value.name): places.addresses[value.full_name]
        for name, definition in places.placeable.items()
        if isinstance(definition, Enum)
        for value in definition.values
    }


def compact_json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()
