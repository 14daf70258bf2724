"""The table of all the messages at one field's path."""

from __future__ import annotations

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.rows.indexes import InnerIndex
from wirebook_explorer.rows.nesting import Step
from wirebook_explorer.tree.fields import FieldItem, RepeatedItem
from wirebook_explorer.tree.item import TreeItem
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Later
from wirebook_explorer.views.rows.table import RowTable
from wirebook_explorer.wire import paths


def table_of(item: TreeItem) -> Later | None:
    """None unless the item is a message field that repeats, or one of its elements."""
    field = item.first if isinstance(item, RepeatedItem) else item
    lens = item.context.lens
    if not lens or not isinstance(field, FieldItem) or not field.is_message or not field.repeats:
        return None
    fields: list[FieldItem] = []
    root: TreeItem = field
    while isinstance(root, FieldItem):
        fields.insert(0, root)
        root = root.parent
    if root.message is not lens.file.message:  # A checkpoint's header is no row.
        return None
    steps = tuple(
        Step(each.number, each.message.full_name if each.message else None) for each in fields
    )

    def make() -> Job[View]:
        rows = lens.rows(steps)
        yield from (index := InnerIndex(rows)).fill()
        return RowTable("", rows, index)

    path = ".".join(each.name or paths.unknown_step(each.number) for each in fields)
    return Later(f"Every {path}", make, "opened")
