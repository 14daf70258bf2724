"""The two indexes that pages fetch on demand: one to search, and one for `ref/#name`."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import partial

from wirebook.site.page import Page
from wirebook.site.reference import comments
from wirebook.site.reference.places import Places, is_map_entry, kind_of, members
from wirebook_explorer.schema.model import Field, Schema


def search_index(pages: Sequence[Page], schema: Schema, places: Places) -> bytes:
    """Plain text only. An entry is `[title, kind, scope, page number, anchor, text, imported]`.

    A definition's anchor is its full name, so it is left as null to save repeating it.
    """
    numbers = {page.address: number for number, page in enumerate(pages)}
    entries: list[tuple[str, str, str, int, str | None, str, int]] = []
    for number, page in enumerate(pages):
        if page.kind in ("article", "home", "reference"):
            scope = page.trail[-1].text if page.trail else ""
            entries.append((page.title, "page", scope, number, "", page.opening or page.summary, 0))
            prose = (heading for heading in page.headings if not heading.kind)
            entries += [
                (h.text, "section", page.title, number, h.anchor, h.prose, 0) for h in prose
            ]
    for definition in places.placeable.values():
        if is_map_entry(definition):
            continue
        number = numbers[places.addresses[definition.full_name].partition("#")[0]]
        imported = int(schema.files[definition.file].is_dependency)
        for one in (definition, *members(definition)):
            scope, _, name = one.full_name.rpartition(".")
            text = comments.words(one.doc, partial(places.resolve, scope=one.full_name))
            text += _own_json_name(one)
            entries.append((name, kind_of(one), scope, number, None, text, imported))
    return _compact({"pages": list(numbers), "entries": entries})


def _own_json_name(definition: object) -> str:
    """One that is only the field's name in camel case is found by that name."""
    if not isinstance(definition, Field) or definition.extendee:
        return ""
    is_usual = definition.json_name.lower() == definition.name.replace("_", "").lower()
    return "" if is_usual else f" In JSON: {definition.json_name}."


def reference_index(places: Places) -> bytes:
    """For each definition: its page, then the names of its members."""
    return _compact(
        {
            name: [places.addresses[name].partition("#")[0], *(one.name for one in members(found))]
            for name, found in places.placeable.items()
        }
    )


def _compact(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()
