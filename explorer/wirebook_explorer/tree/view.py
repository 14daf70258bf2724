"""The tree and the hex dump, as rows and painted bytes. The page only scrolls them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from wirebook_explorer.tree.fields import FieldItem
from wirebook_explorer.tree.item import TreeItem, descend
from wirebook_explorer.tree.selection import selection, shown_value
from wirebook_explorer.views.base import View, action

_ROLES = {"tag": 1, "end-tag": 1, "length": 2, "value": 3, "damaged": 4}


class _Open:
    """An expanded item, and those of its children that are expanded too."""

    def __init__(self, item: TreeItem) -> None:
        self.item = item
        self.below: dict[int, _Open] = {}

    @property
    def height(self) -> int:
        """Rows under it, not counting its own."""
        return len(self.item.children) + sum(child.height for child in self.below.values())

    def row_of(self, index: int) -> int:
        """How many rows under it a child is, from 0."""
        return index + sum(child.height for i, child in self.below.items() if i < index)

    def child_over(self, row: int) -> int:
        """The child whose own row, or a row beneath it, is this one."""
        for index, child in sorted(self.below.items()):
            if row <= index:
                break
            row = max(index, row - child.height)
            if row == index:
                break
        return row

    def open(self, index: int) -> _Open:
        if index not in self.below:
            self.below[index] = _Open(self.item.children[index])
        return self.below[index]

    def remake(self) -> None:
        """Make the items below it afresh. What was expanded stays so, if it still reads alike."""
        before, self.below = self.below, {}
        self.item.__dict__.pop("children", None)
        for index, child in before.items():
            if (item := self.item.children[index]).type == child.item.type:
                child.item, self.below[index] = item, child
                child.remake()


class TreeView(View):
    kind = "tree"

    def __init__(self, root: TreeItem) -> None:
        self.root = root
        self._top = _Open(root)

    def describe(self) -> dict[str, Any]:
        return {"file": self.root.source.name, "size": self.root.end, "rowCount": self._total}

    @action
    def rows(self, start: int, count: int) -> dict[str, Any]:
        total = self._total
        return {"total": total, "rows": [self._row(i) for i in range(start, total)[:count]]}

    @action
    def expand(self, index: int, open: bool) -> int:
        if index:
            parent, child, _, _ = self._find(index)
            if not open:
                parent.below.pop(child, None)
            elif parent.item.children[child].has_children:
                parent.open(child)
        return self._total

    @action
    def select(self, index: int) -> dict[str, Any]:
        if index == 0:
            return selection(self.root)
        parent, child, _, _ = self._find(index)
        return selection(parent.item.children[child])

    @action
    def reveal(self, start: int, end: int | None = None) -> dict[str, int]:
        route, _ = descend(self.root, start, end)
        level, row = self._top, 0
        for step, index in enumerate(route, 1):
            row += 1 + level.row_of(index)
            if step < len(route):
                level = level.open(index)
        return {"total": self._total, "index": row}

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

    @property
    def _total(self) -> int:
        return 1 + self._top.height

    def _find(self, row: int) -> tuple[_Open, int, int, int]:
        """A row's parent, its index there, its depth, and its parent's row."""
        level, depth, parent_row = self._top, 1, 0
        while True:
            index = level.child_over(row - parent_row - 1)
            own_row = parent_row + 1 + level.row_of(index)
            if own_row == row:
                return level, index, depth, parent_row
            level, depth, parent_row = level.below[index], depth + 1, own_row

    def _row(self, row: int) -> dict[str, Any]:
        if row == 0:
            item, is_open = self.root, True
            position = {"depth": 0, "position": 1, "siblings": 1, "parent": None}
        else:
            parent, index, depth, parent_row = self._find(row)
            item, is_open = parent.item.children[index], index in parent.below
            siblings = len(parent.item.children)
            position = {"depth": depth, "position": index + 1, "siblings": siblings}
            position["parent"] = parent_row
        place = item.place
        return position | {
            "index": row,
            "label": item.label,
            "type": item.type,
            "value": shown_value(item),
            "start": place.start,
            "end": place.end,
            "place": place,
            "tint": item.tint,
            "expanded": is_open if item.has_children else None,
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
