"""The tree of a file of bare values, such as a data shard, by the tensors that lie in it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from wirebook_explorer.core.source import Place, Source
from wirebook_explorer.core.wording import byte_size, counted
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.tree.fields import TINTS
from wirebook_explorer.tree.item import Children, Context, TreeItem
from wirebook_explorer.views.base import View
from wirebook_explorer.views.tensor import TensorView


def data_file_item(source: Source, tensors: Iterable[Tensor]) -> TreeItem | None:
    """None unless some of the tensors have their values in this file."""
    stored = [
        (place, tensor)
        for tensor in tensors
        for place in tensor.external
        if place.file == source.name and place.start < place.end
    ]
    return _DataFileItem(source, stored) if stored else None


class _DataFileItem(TreeItem):
    def __init__(self, source: Source, stored: list[tuple[Place, Tensor]]) -> None:
        super().__init__(Context(), None, source, source.name, 0, source.size)
        self._stored = sorted(stored, key=lambda each: each[0].start)

    @property
    def value(self) -> str:
        return f"{byte_size(self.end)}, {counted(len(self._stored), 'tensor')}"

    @cached_property
    def children(self) -> Children:
        """Bytes that two tensors share go to the one that starts first."""
        items: list[TreeItem] = []
        covered = 0
        for index, (place, tensor) in enumerate(self._stored):
            if covered < place.start:
                items.append(self._unused(covered, place.start))
            if covered < place.end:
                items.append(_TensorItem(self, tensor, max(covered, place.start), place.end, index))
                covered = place.end
        if covered < self.end:
            items.append(self._unused(covered, self.end))
        return Children.starting([item.start for item in items], items.__getitem__)

    def _unused(self, start: int, end: int) -> TreeItem:
        return TreeItem(self.context, self, self.source, "(in no tensor)", start, end)


class _TensorItem(TreeItem):
    def __init__(self, parent: TreeItem, tensor: Tensor, start: int, end: int, index: int) -> None:
        super().__init__(parent.context, parent, parent.source, tensor.name, start, end)
        self._tensor, self.type, self.tint = tensor, tensor.label, index % TINTS

    @property
    def value(self) -> str:
        return self._tensor.preview()

    @property
    def meaning(self) -> str:
        return f"The values of a tensor that {self._tensor.place.file} declares."

    @property
    def leads_to(self) -> Place:
        return self._tensor.place

    @property
    def detail(self) -> View:
        return TensorView(self._tensor)
