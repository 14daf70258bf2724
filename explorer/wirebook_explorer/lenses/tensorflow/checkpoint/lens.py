"""What a checkpoint holds: its tensors, its shards, and the objects that they belong to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from wirebook_explorer.core.jobs import Job, finish
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.lenses.base import Lens
from wirebook_explorer.lenses.models.body import kept_current
from wirebook_explorer.lenses.models.views import count_facts
from wirebook_explorer.lenses.tensorflow.checkpoint import objects, reader
from wirebook_explorer.lenses.tensorflow.checkpoint.reader import (
    OBJECT_GRAPH_KEY,
    Checkpoint,
    Shard,
)
from wirebook_explorer.lenses.tensorflow.conventions import Checkpoints
from wirebook_explorer.lenses.tensorflow.tensor import shape_label
from wirebook_explorer.lenses.tensorflow.training import checkpoint_weights, variables_summary
from wirebook_explorer.rows.shards import Findings
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact, Facts, Group, Later, Text
from wirebook_explorer.views.table import Cell, Column, Row, Table
from wirebook_explorer.views.tensor import TensorView, tensors_tab
from wirebook_explorer.views.tensor.table import tensor_table, totals_by_type
from wirebook_explorer.wire.node import Node

_LARGEST_SHOWN = 8


class CheckpointLens(Lens):
    needs = (*reader.NEEDS, *objects.NEEDS)
    conventions = Checkpoints()

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        return Checkpoint(self.file, self.folder)

    def overview(self) -> Job[View | None]:
        tensors = yield from self._checkpoint.read()
        if not tensors:
            return (
                Text("This checkpoint holds no tensors.", "note")
                if self._checkpoint.header
                else None
            )
        largest = sorted(tensors, key=lambda tensor: -tensor.nbytes)[:_LARGEST_SHOWN]
        is_all = len(largest) == len(tensors)
        shown, title = (tensors, "Tensors") if is_all else (largest, "Largest tensors")
        # The variables' names lie in a data shard, which the first view does not wait for.
        listing = kept_current(
            lambda: self._checkpoint.named.done, lambda: tensor_table(shown, title)
        )
        return Group([self._figures(tensors), listing, totals_by_type(tensors), self._shards()])

    def tabs(self) -> list[Later]:
        tensors = self._checkpoint.tensors()
        tabs = [tensors_tab(self.tensors)] if tensors else []
        if any(tensor.name == OBJECT_GRAPH_KEY and tensor.elements for tensor in tensors):
            tabs.append(Later("Objects", lambda: objects.objects_view(self._checkpoint)))
        return tabs

    def analyse(self) -> Job[Findings]:
        problems = yield from self._checkpoint.verify()
        return Findings.merged([(yield from super().analyse()), Findings(None, problems)])

    def problems_so_far(self) -> list[Problem]:
        return self._checkpoint.problems

    def summary(self) -> dict[str, Any]:
        tensors, header = self._checkpoint.tensors(), self._checkpoint.header
        if header is None and not tensors:
            return {}
        return {
            "tensors": len(tensors),
            **checkpoint_weights(tensors).summary(),
            "bytes": sum(tensor.nbytes for tensor in tensors),
            "shards": header["num_shards"] if header else None,
            **variables_summary(self.tensors()),
        }

    def one_line(self, node: Node) -> str | None:
        if (tensor := self._declared_by(node)) and tensor.variable:
            return f"{tensor.variable}: {tensor.label}"
        return shape_label(node) if node.type.full_name == "tensorflow.TensorShapeProto" else None

    def detail(self, node: Node) -> View | None:
        tensor = self._declared_by(node)
        return TensorView(tensor) if tensor else None

    def tensors(self) -> Iterator[Tensor]:
        return iter(finish(self._checkpoint.named.wait()))

    def _declared_by(self, node: Node) -> Tensor | None:
        return self._checkpoint.tensor_of(node) if node.type.full_name == reader.ENTRY else None

    def _figures(self, tensors: Sequence[Tensor]) -> Facts:
        header = self._checkpoint.header
        facts = [
            Fact("Tensors", len(tensors)),
            *count_facts(checkpoint_weights(tensors)),
            Fact("Size", byte_size(sum(tensor.nbytes for tensor in tensors))),
        ]
        if header:
            facts.append(Fact("Shards", header["num_shards"], header.place_of("num_shards")))
        if header and self._checkpoint.byte_order == "big":
            facts.append(Fact("Byte order", "big-endian", header.place_of("endianness")))
        return Facts(items=facts, tiles=True)

    def _shards(self) -> Table:
        shards = [shard for _, shard in sorted(self._checkpoint.shards.items())]
        figures = [Column(title, numeric=True, width=10) for title in ("Tensors", "Size")]
        columns = [Column("File", code=True, width=40), *figures]
        return Table("Data shards", columns, len(shards), lambda index: _shard_row(shards[index]))


def _shard_row(shard: Shard) -> Row:
    name, source, tensors, _ = shard
    if source is None:
        return Row([name, len(tensors), Cell("missing", warning=True)], tensors[0].place)
    size = Cell(byte_size(source.size), order=source.size)
    return Row([name, len(tensors), size], source.place(0, source.size))
