"""Whole records as Python values, quickly enough to export, search and sort millions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np

from wirebook_explorer.core.jobs import Progress, finish
from wirebook_explorer.framing.records import MAX_BATCHED_RECORD_BYTES, Batch, padded
from wirebook_explorer.identify.files import File, StreamFile
from wirebook_explorer.lenses.tensorflow.examples.bulk import Lists, Section, sections_of
from wirebook_explorer.lenses.tensorflow.examples.features import (
    BYTES,
    FLOAT,
    UNSET,
    Feature,
    FeatureList,
    Key,
    features_of,
)
from wirebook_explorer.rows.batches import rows_of
from wirebook_explorer.wire.columns.decimals import shortest_doubles
from wirebook_explorer.wire.node import Node

Values: TypeAlias = list[Any] | None
"""Bytes, integers, or floats with the fewest digits that name them. None where no kind is set."""
Record: TypeAlias = dict[Key, Any]
"""`Values` for a feature, and a list of them for a feature list."""

_BLOCK_RECORDS = 1024
_BLOCK_BYTES = 2**17


def read_block(file: File, first: int) -> list[Record]:
    """Indexed records from `first` on: at least one, and few enough to be quick."""
    assert file.message, file.name
    if not isinstance(file, StreamFile):
        return [record_values(file.root)]
    base, end = file.stream.payload(first)
    if end - base > MAX_BATCHED_RECORD_BYTES:
        return [record_values(file.record(first))]
    ranges = [(base, end)]
    for index in range(first + 1, min(first + _BLOCK_RECORDS, file.stream.count)):
        if (payload := file.stream.payload(index))[1] - base > _BLOCK_BYTES:
            break
        ranges.append(payload)
    data = file.source.read(base, ranges[-1][1] - base)
    starts, ends = (np.array(ranges, np.int64) - base).T.astype(np.intp, order="C")
    batch = Batch(padded(data), base, first, starts, ends)
    rows = finish(rows_of(batch, file.message, Progress("Reading records")))
    records: list[Record] = [{} for _ in ranges]
    for section in sections_of(rows.columns):
        for record, key, value in entries_of(section, data):
            records[record][key] = value
    for index in rows.left_out:
        records[index] = record_values(file.record(first + index))
    return records


def record_values(node: Node) -> Record:
    return {key: values_of(value) for key, value in features_of(node).items()}


def values_of(value: Feature | FeatureList) -> Values:
    """A feature's values, or a list of them for each step of a feature list."""
    if isinstance(value, FeatureList):
        return list(map(_feature_values, value))
    return _feature_values(value)


def _feature_values(feature: Feature) -> Values:
    if feature.kind == BYTES:
        return [run.read(0, run.size) for run in feature.runs]
    if feature.kind == FLOAT:
        return shortest_doubles(np.array(feature.numbers(), np.float32))
    return None if feature.kind == UNSET else feature.numbers()


def entries_of(section: Section, data: bytes) -> Iterator[tuple[int, Key, Any]]:
    """Each one's record, key and values. `data` is the batch's."""
    features: list[Values] = [None] * len(section.entry)
    for lists in section.lists:
        for feature, values in zip(lists.feature.tolist(), listed_values(lists, data), strict=True):
            features[feature] = values
    entries: list[Any] = [[] if section.is_sequence else None for _ in range(len(section.name))]
    for entry, held in zip(section.entry.tolist(), features, strict=True):
        if section.is_sequence:
            entries[entry].append(held)
        else:
            entries[entry] = held
    keys = [Key(section.is_sequence, name.decode()) for name in section.names]
    named = map(keys.__getitem__, section.name.tolist())
    return zip(section.record.tolist(), named, entries, strict=True)


def listed_values(lists: Lists, data: bytes) -> list[list[Any]]:
    values = _joined_values(lists, data)
    bounds = pairwise(accumulate(lists.lengths.tolist(), initial=0))
    return [values[start:end] for start, end in bounds]


def _joined_values(lists: Lists, data: bytes) -> list[Any]:
    column = lists.values
    if lists.kind == BYTES:
        ranges = zip(column.body.tolist(), column.end.tolist(), strict=True)
        return [data[start:end] for start, end in ranges]
    return shortest_doubles(column.values) if lists.kind == FLOAT else list(column.values.tolist())
