"""Which items of a tree are unfolded, and so which row each item is on."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from wirebook_explorer.tree.item import TreeItem


class Row(NamedTuple):
    """Where one row is in the tree."""

    number: int
    item: TreeItem
    depth: int
    is_open: bool
    owner: Unfolded | None = None
    """The item that it is under; None for the root."""
    owner_number: int | None = None
    position: int = 0
    """Its index among the owner's children."""
    is_closing: bool = False
    """It is the item's last row, which has its closing bracket."""


class Unfolded:
    """An unfolded item, and those of its children that are unfolded too."""

    def __init__(self, item: TreeItem) -> None:
        self.item = item
        self.below: dict[int, Unfolded] = {}

    @property
    def height(self) -> int:
        """Rows under it, not counting its own first one."""
        inner = sum(child.height for child in self.below.values())
        return len(self.item.children) + inner + bool(self.item.closing)

    def row_of(self, index: int) -> int:
        """How many rows under it a child is, from 0."""
        return index + sum(child.height for i, child in self.below.items() if i < index)

    def open(self, index: int) -> Unfolded:
        if index not in self.below:
            self.below[index] = Unfolded(self.item.children[index])
        return self.below[index]

    def rows(self, first: int, own: Row | None = None) -> Iterator[Row]:
        """Its rows, from the one numbered `first` on. Without its `own` row, it is the root."""
        own = own or Row(0, self.item, 0, True)
        if own.number >= first:
            yield own
        children = self.item.children
        start = min(self._child_over(max(first - own.number - 1, 0)), len(children))
        number = own.number + 1 + self.row_of(start)
        for index in range(start, len(children)):
            inner = self.below.get(index)
            item = inner.item if inner else children[index]
            row = Row(number, item, own.depth + 1, bool(inner), self, own.number, index)
            yield from inner.rows(first, row) if inner else [row]
            number += 1 + (inner.height if inner else 0)
        if self.item.closing and number >= first:
            yield own._replace(number=number, owner_number=own.number, is_closing=True)

    def remake(self) -> None:
        """Make the items below it afresh. What was unfolded stays so, if it still reads alike."""
        before, self.below = self.below, {}
        self.item.__dict__.pop("children", None)
        children = self.item.children
        for index, child in before.items():
            if index < len(children) and (item := children[index]).type == child.item.type:
                child.item, self.below[index] = item, child
                child.remake()

    def _child_over(self, row: int) -> int:
        """The child whose own row, or a row beneath it, is so many rows under this item."""
        for index, child in sorted(self.below.items()):
            if row <= index:
                break
            row = max(index, row - child.height)
            if row == index:
                break
        return row
