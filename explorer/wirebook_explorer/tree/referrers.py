"""The table of what refers to one entry of a list or a map."""

from __future__ import annotations

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.tree.fields import FieldItem
from wirebook_explorer.tree.item import TreeItem
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Later
from wirebook_explorer.views.table import Column, Row, Table
from wirebook_explorer.wire import paths
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.declared.references import is_referred_to, referrers
from wirebook_explorer.wire.preview import Preview
from wirebook_explorer.wire.scan import START, payload


def referrers_of(item: TreeItem) -> Later | None:
    """None unless `formats.toml` lets something refer to the item."""
    if not isinstance(item, FieldItem) or not (owner := item.parent.preview.scope):
        return None
    field, span = item.field, item.span
    if not field or not is_referred_to(field, owner.node.type.schema):
        return None

    def make() -> Job[View]:
        found = yield from referrers(owner, field, span)
        found.sort(key=lambda each: each.span[START])

        def row(index: int) -> Row:
            scope = found[index].scope
            within = Preview(item.source, Choices(), scope).message(*payload(scope.node.pieces[0]))
            path = paths.join(item.parent.path, found[index].path_from(owner))
            return Row([path, within], found[index].place)

        columns = [Column("Path", code=True, width=36), Column("In", code=True, width=44)]
        return Table("", columns, len(found), row, when_empty="Nothing refers to it.")

    return Later(f"What refers to {item.label}", make, "opened")
