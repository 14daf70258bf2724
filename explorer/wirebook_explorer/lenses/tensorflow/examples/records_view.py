"""How Examples look in a table of rows, and how each deviates from the feature spec."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from wirebook_explorer.lenses.tensorflow.examples.detail import record_view
from wirebook_explorer.lenses.tensorflow.examples.features import (
    Feature,
    FeatureList,
    Key,
    features_of,
)
from wirebook_explorer.lenses.tensorflow.examples.pictures import declared_size
from wirebook_explorer.lenses.tensorflow.examples.preview import feature_cell
from wirebook_explorer.lenses.tensorflow.examples.reader import ExampleReader
from wirebook_explorer.lenses.tensorflow.examples.spec import MISSING, UNEXPECTED, FeatureSpec
from wirebook_explorer.lenses.tensorflow.examples.tally import Shape
from wirebook_explorer.rows.indexes import Found
from wirebook_explorer.rows.numbering import Shards
from wirebook_explorer.rows.shapes import Column
from wirebook_explorer.views.base import View
from wirebook_explorer.views.rows.cells import ABSENT, Cells
from wirebook_explorer.views.table import Cell
from wirebook_explorer.wire.node import Node


class FeatureCells(Cells):
    """Once there is a spec, a cell that deviates from it is marked."""

    has_detail = True

    def __init__(self, shards: Shards, reader: ExampleReader) -> None:
        self._shards, self._reader = shards, reader
        self._specs: dict[Key, FeatureSpec] = {}

    def learn(self, specs: Sequence[FeatureSpec]) -> None:
        self._specs = {spec.key: spec for spec in specs}
        for spec in specs:
            self._reader.learn(spec.key, spec.kinds, bool(spec.kind) and spec.lengths != (1, 1))

    def of(self, found: Found, columns: Sequence[Column]) -> list[Cell]:
        _, source, type, start, end, _ = found.row
        assert type
        features = features_of(Node.over(source, type, start, end))
        size, cells = declared_size(features), []
        for key in (self._reader.key_of(column.path[0]) for column in columns):
            value, spec = features.get(key), self._specs.get(key)
            warning = bool(spec and _problem(spec, value))
            if value is None:
                cells.append(Cell(MISSING if warning else ABSENT, warning=warning))
            else:
                as_list = self._reader.is_list(key)
                cells.append(feature_cell(key.name, value, size, as_list=as_list, warning=warning))
        return cells

    def detail(self, index: int) -> View:
        title = f"Record {index:,}"
        file, within = self._shards.locate(index)
        if len(self._shards.files) > 1:
            title += f" ({within:,} in {file.name})"
        notes = [f"{label}: {problem}." for label, problem, _ in self.deviations(index)]
        return record_view(title, self._shards.node(index), notes)

    def deviations(self, record: int) -> Iterator[tuple[str, str, Feature | FeatureList | None]]:
        """Each deviating feature's label, what is wrong, and the feature if it is there."""
        features = features_of(self._shards.node(record))
        for key, spec in self._specs.items():
            if problem := _problem(spec, features.get(key)):
                yield spec.label, problem, features.get(key)


def _problem(spec: FeatureSpec, value: Feature | FeatureList | None) -> str | None:
    if value is None:
        return MISSING if spec.is_expected else None
    if spec.is_unexpected:
        return UNEXPECTED
    if isinstance(value, Feature):
        return spec.problem_with(Shape(value.kind, value.length))
    if any(map(spec.problem_with, spec.tally.shapes)):
        for step, feature in enumerate(value):
            if problem := spec.problem_with(Shape(feature.kind, feature.length)):
                return f"{problem} at step {step:,}"
    return None
