"""Which message a field holds. The tree, search and the size map all ask here."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from wirebook_explorer.lenses.base import Lens
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.wire.node import Node


def held_message(
    field: Field, find_ancestors: Callable[[], Sequence[Node]], lens: Lens | None
) -> Message | None:
    """By its type, by `formats.toml`, by the URL beside it in an Any, or by what the lens knows.

    The ancestors are the messages around the field, outermost first. Few fields need them.
    """
    if field.kind != "bytes" or field.held_message:
        return field.message or field.held_message
    ancestors = find_ancestors()
    declared = ancestors[-1].held_type(field) if ancestors else None
    return declared or (lens.held(ancestors, field) if lens else None)
