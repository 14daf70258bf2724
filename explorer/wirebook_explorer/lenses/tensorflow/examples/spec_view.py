"""The feature spec, the records that deviate from it, and the shards, as tables."""

from __future__ import annotations

import re
from collections.abc import Sequence

from wirebook_explorer.core.source import Place
from wirebook_explorer.core.wording import byte_size, counted, shortened
from wirebook_explorer.identify.files import File, StreamFile
from wirebook_explorer.lenses.tensorflow.examples.features import BYTES, UNSET, features_of
from wirebook_explorer.lenses.tensorflow.examples.records_view import FeatureCells
from wirebook_explorer.lenses.tensorflow.examples.spec import FeatureSpec
from wirebook_explorer.rows.numbering import Shards, record_count
from wirebook_explorer.views.base import View
from wirebook_explorer.views.table import Cell, CellValue, Column, Row, Table


def spec_table(specs: Sequence[FeatureSpec], shards: Shards) -> View:
    has_steps = any(spec.key.is_sequence for spec in specs)

    def row(index: int) -> Row:
        spec = specs[index]
        steps = [_between(*spec.steps) if spec.key.is_sequence else ""] if has_steps else []
        kind = Cell(" or ".join(spec.kinds) or UNSET, warning=len(spec.kinds) > 1)
        length = Cell(_between(*spec.lengths), order=spec.lengths[1])
        cells: list[CellValue] = [spec.label, kind, *steps, length, _presence(spec), _range(spec)]
        return Row(cells, _place(shards, spec, spec.first_record))

    columns = [
        Column("Feature", code=True, width=24),
        Column("Kind", code=True, width=10),
        *([Column("Steps", numeric=True, width=9)] if has_steps else []),
        Column("Length", numeric=True, width=9),
        Column("Present in", numeric=True, width=18),
        Column("Range", code=True, width=44),
    ]
    return Table("Features", columns, len(specs), row, when_empty="The records have no features.")


def deviations_table(specs: Sequence[FeatureSpec], shards: Shards, records: FeatureCells) -> View:
    """A row for each way in which a feature deviates, leading to the first record that does."""
    found = [(spec, deviation) for spec in specs for deviation in spec.deviations()]

    def row(index: int) -> Row:
        spec, (problem, times, first) = found[index]
        return Row([spec.label, problem, times, first], _place(shards, spec, first))

    columns = [
        Column("Feature", code=True, width=24),
        Column("Deviation", width=32),
        Column("Times", numeric=True, width=8),
        Column("First record", numeric=True, width=12),
    ]
    return Table(
        "Deviations",
        columns,
        len(found),
        row,
        detail=lambda index: records.detail(found[index][1].first_record),
        when_empty="None: every intact record fits this spec.",
    )


def deviating_table(numbers: Sequence[int], shards: Shards, records: FeatureCells) -> View:
    def row(index: int) -> Row:
        record = numbers[index]
        found = list(records.deviations(record))
        text = shortened("; ".join(f"{label}: {problem}" for label, problem, _ in found), 400)
        place = next((value.place for _, _, value in found if value is not None), None)
        return Row([record, Cell(text, place=place)], shards.place(record))

    return Table(
        "",
        [Column("Record", numeric=True, width=7), Column("How it deviates", width=90)],
        len(numbers),
        row,
        detail=lambda index: records.detail(numbers[index]),
        when_empty="No record deviates from the feature spec.",
    )


def shards_table(files: Sequence[File]) -> View:
    rows, first = [], 0
    most = max(1, *map(record_count, files))
    for file in files:
        count, size = record_count(file), file.source.size
        problems = sum(problem.file == file.name for problem in file.problems)
        cells: list[CellValue] = [
            file.name,
            Cell(f"{count:,}", order=count, share=count / most),
            first if count else "",
            Cell(byte_size(size), order=size),
            " in ".join(reversed(file.layers)),
            Cell(counted(problems, "problem") if problems else "", warning=bool(problems)),
        ]
        place = (
            file.stream.place(0)
            if isinstance(file, StreamFile) and count
            else file.source.place(0, size)
        )
        rows.append(Row(cells, place))
        first += count
    columns = [
        Column("File", code=True, width=44),
        Column("Records", numeric=True, width=12),
        Column("First record", numeric=True, width=12),
        Column("Size", numeric=True, width=9, note="uncompressed"),
        Column("Stored as", width=16),
        Column("Problems", width=12),
    ]
    return Table.of("", columns, rows)


def _place(shards: Shards, spec: FeatureSpec, record: int) -> Place:
    value = features_of(shards.node(record)).get(spec.key)
    return shards.place(record) if value is None else value.place


def _between(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def _presence(spec: FeatureSpec) -> Cell:
    present, total = spec.tally.records, spec.tally.records + spec.missing
    text = f"{present:,} of {total:,}" if spec.missing else f"all {total:,}"
    is_odd = spec.is_unexpected or bool(spec.is_expected and spec.missing)
    return Cell(text, order=present, share=present / total, warning=is_odd)


def _range(spec: FeatureSpec) -> Cell:
    ends = [byte_size(end) if spec.kind == BYTES else str(end) for end in spec.span or ()]
    parts = [" to ".join(dict.fromkeys(ends))]
    if spec.kind == BYTES:
        parts = [re.sub(r" (\w+?)s? (to .* \1s?)$", r" \2", parts[0])]  # One unit for both ends.
    if odd := spec.tally.non_finite:
        parts.append(f"{odd:,} NaN or infinite")
    return Cell(", and ".join(filter(None, parts)), warning=bool(odd))
