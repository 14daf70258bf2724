"""The data set as a table: a row for each record, a column for each feature."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from wirebook_explorer.core.limits import MAX_FEATURE_COLUMNS
from wirebook_explorer.lenses.tensorflow.examples.detail import record_view
from wirebook_explorer.lenses.tensorflow.examples.features import (
    BYTES,
    UNSET,
    Feature,
    FeatureList,
    Key,
    features_of,
)
from wirebook_explorer.lenses.tensorflow.examples.pictures import Size, declared_size
from wirebook_explorer.lenses.tensorflow.examples.preview import (
    as_text,
    feature_cell,
    feature_text,
    first_picture,
    kind_of,
)
from wirebook_explorer.lenses.tensorflow.examples.shards import Shards
from wirebook_explorer.lenses.tensorflow.examples.spec import (
    MISSING,
    UNEXPECTED,
    FeatureSpec,
    labels,
)
from wirebook_explorer.lenses.tensorflow.examples.tally import Shape
from wirebook_explorer.rows.searching import searchable
from wirebook_explorer.views.base import View
from wirebook_explorer.views.table import Cell, CellValue, Column, Row, Table

if TYPE_CHECKING:
    from wirebook_explorer.lenses.tensorflow.examples.values import Record


_SAMPLED_RECORDS = 32
_SAMPLED_FEATURES = 1000
_READ_BEFORE_ANY_SCROLLING = 50_000
_WIDEST = 44
_THUMBNAIL_WIDTH = 12
_ABSENT = "–"


class _Looks:
    """How a feature's column is set, judging by the first records."""

    def __init__(self, kind: str = UNSET, is_list: bool = False) -> None:
        self.kind, self.is_list = kind, is_list
        self.width, self.has_images = 0, False

    def notice(self, value: Feature | FeatureList, size: Size | None) -> None:
        is_picture = first_picture(value, size) is not None
        self.has_images |= is_picture
        thumbnail_width = _THUMBNAIL_WIDTH if is_picture else 0
        self.width = max(self.width, len(feature_text(value, size)) + thumbnail_width)
        self.kind = kind_of(value) if self.kind == UNSET else self.kind
        self.is_list |= isinstance(value, FeatureList) or value.length > 1


class RecordsTable:
    """Its columns come from the first records, and from the spec once there is one."""

    def __init__(self, shards: Shards) -> None:
        self._shards = shards
        self._specs: dict[Key, FeatureSpec] = {}
        self._looks: dict[Key, _Looks] = {}
        self._keys: list[Key] = []
        self._table: Table | None = None
        self._block: tuple[int, list[Record]] = (0, [])

    @property
    def feature_count(self) -> int:
        return len(self._looks)

    def sample(self) -> None:
        seen = 0
        for record in range(self._shards.head(_SAMPLED_RECORDS)):
            features = features_of(self._shards.node(record))
            size = declared_size(features)
            for key, value in features.items():
                self._looks.setdefault(key, _Looks()).notice(value, size)
            seen += len(features)
            if seen > _SAMPLED_FEATURES:
                break
        self._table = None

    def learn(self, specs: Sequence[FeatureSpec]) -> None:
        """The table is made anew, and loses its scroll position, only if it has more to show."""
        self._specs = {spec.key: spec for spec in specs}
        is_small = self._shards.count <= _READ_BEFORE_ANY_SCROLLING
        for spec in specs:
            kind, looks = spec.kind or UNSET, self._looks.get(spec.key)
            if looks is None:
                _, longest = spec.lengths
                is_list = longest > 1 or spec.key.is_sequence
                self._looks[spec.key], self._table = _Looks(kind, is_list), None
            elif looks.kind != kind or (is_small and spec.deviations()):
                looks.kind, self._table = kind, None

    def view(self) -> Table:
        if self._table is None:
            named = list(labels(self._looks).items())[:MAX_FEATURE_COLUMNS]
            self._keys = [key for key, _ in named]
            columns = [self._column(key, label) for key, label in named]
            self._table = Table(
                "",
                [Column("Record", numeric=True, width=7), *columns],
                lambda: self._shards.count,
                self._row,
                detail=self.detail,
                search_text=self._search_text,
                sort_cell=self._sort_cell,
                unit="record",
                has_images=any(self._looks[key].has_images for key in self._keys),
                when_empty="There are no intact records.",
            )
        return self._table

    def detail(self, record: int) -> View:
        title = f"Record {record:,}"
        file, index = self._shards.locate(record)
        if len(self._shards.files) > 1:
            title += f" ({index:,} in {file.name})"
        notes = [f"{label}: {problem}." for label, problem, _ in self.deviations(record)]
        return record_view(title, self._shards.node(record), notes)

    def deviations(self, record: int) -> Iterator[tuple[str, str, Feature | FeatureList | None]]:
        """Each deviating feature's label, what is wrong, and the feature if it is there."""
        features = features_of(self._shards.node(record))
        for key, spec in self._specs.items():
            if problem := _problem(spec, features.get(key)):
                yield spec.label, problem, features.get(key)

    def _column(self, key: Key, label: str) -> Column:
        looks = self._looks[key]
        note = f"{looks.kind} sequence" if key.is_sequence else looks.kind
        width = min(max(looks.width or 12, len(label) + 1, len(note)), _WIDEST)
        is_number = looks.kind != BYTES and not looks.is_list
        return Column(label, note=note, numeric=is_number, code=True, width=width)

    def _row(self, record: int) -> Row:
        features = features_of(self._shards.node(record))
        size = declared_size(features)
        cells: list[CellValue] = [record]
        for key in self._keys:
            value, spec = features.get(key), self._specs.get(key)
            warning = bool(spec and _problem(spec, value))
            if value is None:
                cells.append(Cell(MISSING if warning else _ABSENT, warning=warning))
            else:
                as_list = self._looks[key].is_list
                cells.append(feature_cell(key.name, value, size, as_list=as_list, warning=warning))
        return Row(cells, self._shards.place(record))

    def _values(self, record: int) -> Record:
        """Searching and sorting go through the records in order, so they are read in blocks."""
        from wirebook_explorer.lenses.tensorflow.examples.values import read_block

        first, block = self._block
        if not first <= record < first + len(block):
            first, block = record, read_block(*self._shards.locate(record))
            self._block = first, block
        return block[record - first]

    def _search_text(self, record: int) -> str:
        return "\n".join(map(searchable, self._values(record).values()))

    def _sort_cell(self, record: int, column: int) -> CellValue:
        if column == 0:
            return record
        first = self._values(record).get(self._keys[column - 1])
        while first and isinstance(first, list):
            first = first[0]
        if isinstance(first, bytes):
            return as_text(first[:256], whole=False) or Cell("", order=len(first))
        return first if isinstance(first, int) else Cell("", order=_or_nan(first))


def _or_nan(value: object) -> float:
    return value if isinstance(value, float) else math.nan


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
