"""A TensorProto in a file of its own, as `tf.io.serialize_tensor` writes it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from wirebook_explorer.core.jobs import Job, Progress, Shared, finish
from wirebook_explorer.identify.files import StreamFile
from wirebook_explorer.items.item import HoldsTensors
from wirebook_explorer.lenses.base import Lens
from wirebook_explorer.lenses.tensorflow import notation, tensor
from wirebook_explorer.rows.shards import Findings
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.views.tensor import TensorView
from wirebook_explorer.views.tensor.table import tensor_list
from wirebook_explorer.wire.node import Node

_NAME = "tensor"


class TensorLens(Lens):
    needs = tensor.NEEDS
    checks = {"tensor-data": tensor.data_agrees}  # noqa: RUF012
    conventions = HoldsTensors()

    def overview(self) -> Job[View | None]:
        tensors = yield from self._listing.wait()
        return TensorView(tensors[0]) if len(tensors) == 1 else tensor_list(tensors)

    def analyse(self) -> Job[Findings]:
        tensors = yield from self._listing.wait()
        for each in tensors:
            yield from each.prepare()
        return (yield from super().analyse()).with_problems(t.problem for t in tensors if t.problem)

    def summary(self) -> dict[str, Any]:
        first = tensor.tensor_from(self.file.root, _NAME)
        return {"dtype": first.dtype, "shape": list(first.shape)}

    def one_line(self, node: Node) -> str | None:
        return notation.one_line(node)

    def tensors(self) -> Iterator[Tensor]:
        return iter(finish(self._listing.wait()))

    @cached_property
    def _listing(self) -> Shared[list[Tensor]]:
        return Shared(self._list)

    def _list(self) -> Job[list[Tensor]]:
        file = self.file
        if not isinstance(file, StreamFile):
            return [tensor.tensor_from(file.root, _NAME)]
        yield from file.stream.index()
        tensors = []
        for index in range(file.stream.count):
            tensors.append(tensor.tensor_from(file.record(index), f"{_NAME}[{index}]"))
            yield Progress("Listing tensors", index, file.stream.count)
        return tensors
