"""The tree and the hex dump, as rows and painted bytes. The page only scrolls them."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import Any

from wirebook_explorer.core.problems import InputError
from wirebook_explorer.tree.fields import FieldItem
from wirebook_explorer.tree.folding import Row, Unfolded
from wirebook_explorer.tree.item import TreeItem, descend
from wirebook_explorer.tree.selection import selection, shown_value
from wirebook_explorer.views.base import View, action

_ROLES = {"tag": 1, "end-tag": 1, "length": 2, "value": 3, "damaged": 4}


class FoldingView(View):
    """A tree as a flat list of rows, of which the page asks for those in sight."""

    def __init__(self, root: TreeItem) -> None:
        self.root = root
        self._top = Unfolded(root)

    def describe(self) -> dict[str, Any]:
        return {"file": self.root.source.name, "size": self.root.end, "rowCount": self._total}

    @action
    def rows(self, start: int, count: int) -> dict[str, Any]:
        rows = [self._described(row) for row in islice(self._top.rows(start), count)]
        return {"total": self._total, "rows": rows}

    @action
    def expand(self, index: int, open: bool) -> int:
        row = self._row(index)
        if row.owner and not open:
            row.owner.below.pop(row.position, None)
        elif row.owner and row.item.has_children:
            row.owner.open(row.position)
        return self._total

    @action
    def select(self, index: int) -> dict[str, Any]:
        return self._selection(self._row(index).item)

    @action
    def reveal(self, start: int, end: int | None = None) -> dict[str, int]:
        route, _ = descend(self.root, start, end)
        level, row = self._top, 0
        for step, index in enumerate(route, 1):
            row += 1 + level.row_of(index)
            if step < len(route):
                level = level.open(index)
        return {"total": self._total, "index": row}

    @abstractmethod
    def _cells(self, row: Row) -> dict[str, Any]:
        """What a row shows."""

    def _selection(self, item: TreeItem) -> dict[str, Any]:
        return selection(item)

    @property
    def _total(self) -> int:
        return 1 + self._top.height

    def _row(self, number: int) -> Row:
        """The last one, if rows have gone since the page learnt the number."""
        return next(self._top.rows(min(number, self._total - 1)))

    def _described(self, row: Row) -> dict[str, Any]:
        item = row.item
        return self._cells(row) | {
            "index": row.number,
            "depth": row.depth,
            "position": row.position + 1,
            "siblings": len(row.owner.item.children) if row.owner else 1,
            "parent": row.owner_number,
            "place": item.place,
            "expanded": row.is_open if item.has_children and not row.is_closing else None,
        }


class TreeView(FoldingView):
    kind = "tree"

    @action
    def hex(self, offset: int, length: int) -> dict[str, bytes]:
        data = self.root.source.read(offset, length)
        roles, tints = bytearray(len(data)), bytearray(len(data))
        for item in _overlapping(self.root, offset, offset + len(data)):
            for role, start, end in item.runs():
                low, high = max(start - offset, 0), min(end - offset, len(data))
                if low < high and item is not self.root:
                    # Of a cut field, it is the length that promises more than there is.
                    role = "damaged" if item.damaged and role == "length" else role
                    roles[low:high] = bytes([_ROLES[role]]) * (high - low)
                    tints[low:high] = bytes([item.tint]) * (high - low)
        return {"bytes": data, "roles": bytes(roles), "tints": bytes(tints)}

    @action
    def read_as(self, place: dict[str, Any], interpretation: str) -> int:
        route, item = descend(self.root, place["start"], place["end"])
        if isinstance(item, FieldItem) and interpretation in item.interpretations:
            item.parent.preview.choices.choose(item.span, interpretation)
            self._top.remake()
            level = self._top
            for index in route:
                if level.item.children[index].has_children:
                    level = level.open(index)
        return self._total

    @action
    def rename(self, place: dict[str, Any], name: str) -> int:
        """Name a field that no schema describes. An empty name takes the name away."""
        _, item = descend(self.root, place["start"], place["end"])
        if isinstance(item, FieldItem) and not item.declared:
            owner, name = item.parent, name.strip()
            if owner.message and name in owner.message.by_key:
                raise InputError(f"{owner.message.name} already has a field {name}.")
            owner.preview.choices.rename(item.number, name)
            self._top.remake()
        return self._total

    def _cells(self, row: Row) -> dict[str, Any]:
        item = row.item
        return {
            "label": item.label,
            "type": item.type,
            "value": shown_value(item),
            "start": item.place.start,
            "end": item.place.end,
            "tint": item.tint,
            "guess": item.guess,
            "damaged": item.damaged,
            "muted": item.muted,
        }


def _overlapping(item: TreeItem, start: int, end: int) -> Iterator[TreeItem]:
    yield item
    low, high = item.content
    if item.has_children and low < end and start < high:
        children = item.children
        for index in range(children.index_at(start), len(children)):
            child = children[index]
            if child.start >= end or child.source is not item.source:
                break
            yield from _overlapping(child, start, end)
