"""Where each feature occurs in a file, with what kind, length and range, a batch at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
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
from wirebook_explorer.lenses.tensorflow.examples.tally import (
    STEPS,
    Observation,
    Observations,
    Span,
)
from wirebook_explorer.rows.batches import Rows, read_rows
from wirebook_explorer.rows.shards import check_messages
from wirebook_explorer.wire.columns.numbers import Array
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.validate import Validator

_LISTS_PER_STEP = 128


def observe_file(file: File, validator: Validator | None) -> Iterator[Observations | Progress]:
    """Every intact record, in order. A lone message is one record."""
    if isinstance(file, StreamFile):
        for rows in read_rows(file, validator):
            yield (yield from _observe_rows(file, rows)) if isinstance(rows, Rows) else rows
        return
    if validator:
        yield from check_messages(file, validator)
    observer = _RecordObserver()
    yield from (Progress("Reading features") for _ in observer.add(0, file.root))
    yield Observations(1, observer.observations())


def _observe_rows(file: StreamFile, rows: Rows) -> Job[Observations]:
    observer = _RecordObserver()
    for record in rows.left_out:
        yield from (
            rows.progress for _ in observer.add(record, file.record(rows.batch.first + record))
        )
    found = []
    for observation in chain.from_iterable(map(_observe_section, sections_of(rows.columns))):
        found.append(observation)
        yield rows.progress
    return Observations(len(rows.batch.starts), found + observer.observations())


def _observe_section(section: Section) -> Iterator[Observation]:
    for lists in section.lists:
        is_one_to_one = not section.is_sequence and len(section.entry) == len(section.key)
        entry = lists.feature if is_one_to_one else section.entry[lists.feature]
        key, records = section.key[entry], section.record[entry]
        spans = _spans(lists, key, len(section.keys))
        for index, rows in _groups(key):
            lengths = lists.lengths[rows]
            yield Observation(
                section.keys[index], lists.kind, records[rows], lengths, *spans[index]
            )
    unset = _entries_without_a_list(section)
    for index, rows in _groups(section.key[unset]):
        records = section.record[unset[rows]]
        yield Observation(section.keys[index], UNSET, records, np.zeros_like(records))
    if section.is_sequence:
        steps = np.bincount(section.entry, minlength=len(section.key))
        for index, rows in _groups(section.key):
            yield Observation(section.keys[index], STEPS, section.record[rows], steps[rows])


def _entries_without_a_list(section: Section) -> Array:
    """In a sequence, an entry is there once for each step that has none."""
    count = len(section.entry if section.is_sequence else section.key)
    if sum(len(lists.feature) for lists in section.lists) == count:
        return section.entry[:0]
    lacks = np.ones(count, np.bool_)
    for lists in section.lists:
        lacks[lists.feature if section.is_sequence else section.entry[lists.feature]] = False
    return section.entry[lacks] if section.is_sequence else np.flatnonzero(lacks)


def _groups(labels: Array) -> Iterator[tuple[int, Array]]:
    """Each label that occurs, and where, in order. Narrow labels get NumPy's radix sort."""
    sizes = np.bincount(labels).tolist()
    order = np.argsort(labels.astype(np.min_scalar_type(len(sizes))), kind="stable")
    start = 0
    for label, size in enumerate(sizes):
        if size:
            yield label, order[start : start + size]
            start += size


def _spans(lists: Lists, key: Array, key_count: int) -> list[tuple[Span | None, int]]:
    """For each key, the range of its finite values and how many are not finite."""
    column = lists.values
    values = column.end - column.body if lists.kind == BYTES else column.values
    non_finite = [0] * key_count
    if lists.kind == FLOAT and not (finite := np.isfinite(values)).all():
        owners = np.repeat(key, lists.lengths)
        non_finite = np.bincount(owners[~finite], minlength=key_count).tolist()
        owners = owners[finite]
        least = greatest = values[finite]
    else:
        owners, least, greatest = _candidates(key, lists.lengths, values)
    limits: Any = (np.finfo if lists.kind == FLOAT else np.iinfo)(values.dtype)
    lows, highs = (np.full(key_count, end, values.dtype) for end in (limits.max, limits.min))
    np.minimum.at(lows, owners, least)
    np.maximum.at(highs, owners, greatest)
    return [
        ((low, high) if low <= high else None, count)
        for low, high, count in zip(lows.tolist(), highs.tolist(), non_finite, strict=True)
    ]


def _candidates(key: Array, lengths: Array, values: Array) -> tuple[Array, Array, Array]:
    """Keys, with values that could be their least and greatest: one pair for each list."""
    if (lengths == 1).all():
        return key, values, values
    if not lengths.all():
        key, lengths = key[lengths > 0], lengths[lengths > 0]
    starts = np.cumsum(lengths, dtype=np.intp) - lengths
    return key, np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)


class _Notes:
    """An observation in the making."""

    def __init__(self) -> None:
        self.records: list[int] = []
        self.lengths: list[int] = []
        self.extremes: list[float] = []
        self.non_finite = 0

    def add_values(self, values: list[Any]) -> None:
        finite = list(filter(math.isfinite, values))
        self.non_finite += len(values) - len(finite)
        if finite := finite + self.extremes:
            self.extremes = [min(finite), max(finite)]


class _RecordObserver:
    """The same as `_observe_section` finds, from one record at a time."""

    def __init__(self) -> None:
        self._notes: dict[tuple[Key, str], _Notes] = {}
        self._lists = 0

    def add(self, record: int, node: Node) -> Iterator[None]:
        for key, value in features_of(node).items():
            if isinstance(value, FeatureList):
                self._note(key, STEPS, record, len(value))
            for feature in value if isinstance(value, FeatureList) else [value]:
                yield from self._add_feature(key, record, feature)
        if not self._notes:
            yield None

    def observations(self) -> list[Observation]:
        return [
            Observation(
                key,
                kind,
                np.array(notes.records, np.intp),
                np.array(notes.lengths, np.intp),
                (notes.extremes[0], notes.extremes[1]) if notes.extremes else None,
                notes.non_finite,
            )
            for (key, kind), notes in self._notes.items()
        ]

    def _add_feature(self, key: Key, record: int, feature: Feature) -> Iterator[None]:
        notes = self._note(key, feature.kind, record, feature.length)
        sizes = [[run.size for run in feature.runs]]
        for values in sizes if feature.kind == BYTES else feature.number_chunks():
            notes.add_values(values)
            self._lists += 1
            if len(values) > _LISTS_PER_STEP or self._lists % _LISTS_PER_STEP == 0:
                yield None

    def _note(self, key: Key, kind: str, record: int, length: int) -> _Notes:
        notes = self._notes.get((key, kind)) or self._notes.setdefault((key, kind), _Notes())
        notes.records.append(record)
        notes.lengths.append(length)
        return notes
