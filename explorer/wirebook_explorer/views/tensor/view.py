"""One tensor's values, statistics and histogram."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from wirebook_explorer.core.jobs import Job, Shared
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.wording import byte_size, counted
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.tensors.types import ElementType
from wirebook_explorer.views.base import View, action
from wirebook_explorer.views.basic import Download

if TYPE_CHECKING:
    from wirebook_explorer.tensors.statistics import Statistics


class TensorView(View):
    """Making and describing it needs no NumPy; its actions do.

    A `plane` is the keyword arguments of `plane.Plane`: the two-dimensional slice on show.
    """

    kind = "tensor"

    def __init__(self, tensor: Tensor) -> None:
        self.tensor, self.title = tensor, tensor.variable or tensor.name
        self._statistics = Shared(self._measure)
        self._histogram = Shared(self._bin)

    def describe(self) -> dict[str, Any]:
        tensor = self.tensor
        file_name = re.sub(r"\W+", "_", tensor.name).strip("_")[:100] or "tensor"
        suffix = ".npy" if tensor.type.is_numeric else ".npz"
        return {
            "label": tensor.label,
            "shape": list(tensor.shape),
            "isNumeric": tensor.type.is_numeric,
            "characters": _characters(tensor.type),
            "size": f"{counted(tensor.count, 'value')}, {byte_size(tensor.nbytes)}",
            "place": tensor.place,
            "save": Download(f"Save {suffix}", file_name + suffix, self._write),
        }

    @action
    def prepare(self) -> Job[dict[str, Any]]:
        """What is known once the values have been found. It comes before the other actions."""
        tensor = self.tensor
        yield from tensor.verify()
        return {
            "hasValues": tensor.available > 0,
            "isComplete": tensor.is_complete,
            "storage": _storage_text(tensor),
            "problem": tensor.problem and tensor.problem.message,
        }

    @action
    def statistics(self) -> Job[list[dict[str, Any]]]:
        from wirebook_explorer.views.tensor.figures import figures

        return figures(self.tensor, (yield from self._statistics.wait()))

    @action
    def histogram(self) -> Job[dict[str, Any]]:
        return self._histogram.wait()

    @action
    def cells(
        self, plane: dict[str, Any], rows: Sequence[int], columns: Sequence[int]
    ) -> Job[list[list[str | None]]]:
        """The text of a window, given as two `[start, stop]`. None where there is no value."""
        from wirebook_explorer.views.tensor.plane import Plane

        return Plane(self.tensor, **plane).cells(range(*rows), range(*columns))

    @action
    def cell(self, plane: dict[str, Any], row: int, column: int) -> Job[dict[str, Any] | None]:
        """One element in full, with the place of its bytes."""
        from wirebook_explorer.views.tensor.plane import Plane

        return Plane(self.tensor, **plane).cell(row, column)

    @action
    def heat_map(self, plane: dict[str, Any]) -> Job[dict[str, Any]]:
        from wirebook_explorer.views.tensor.heat_map import heat_map
        from wirebook_explorer.views.tensor.plane import Plane

        return heat_map(Plane(self.tensor, **plane))

    def _measure(self) -> Job[Statistics]:
        from wirebook_explorer.tensors.statistics import measure

        return measure(self.tensor)

    def _bin(self) -> Job[dict[str, Any]]:
        from wirebook_explorer.views.tensor.figures import bars

        return (yield from bars(self.tensor, (yield from self._statistics.wait())))

    def _write(self) -> Iterator[Piece]:
        """Strings may need two arrays to be saved whole and unpadded, which only a .npz holds."""
        from wirebook_explorer.tensors.export import write_npy, write_npz

        tensor = self.tensor
        yield from tensor.complete_elements()  # An empty .npz would be no use, so this refuses.
        yield from write_npy(tensor) if tensor.type.is_numeric else write_npz([tensor])


def _characters(type: ElementType) -> int:
    """About how long a value is when spelt."""
    if type.kind in ("int", "uint", "bool"):
        return min(type.bits // 3 + 3, 8)
    return {"float": 22 if type.bits == 64 else 13, "complex": 28}.get(type.kind, 200)


def _storage_text(tensor: Tensor) -> str:
    elements = tensor.elements
    if elements is None or not tensor.available:
        return ""
    if not tensor.stored_bytes and elements.locate(0) is None:
        return "implied, with none stored"
    if elements.varying < tensor.available:
        repeated = "repeated" if elements.varying == 1 else "the last repeated"
        return f"from {elements.varying:,} in {tensor.storage}, {repeated}"
    return tensor.storage if " " in tensor.storage else f"in {tensor.storage}"
