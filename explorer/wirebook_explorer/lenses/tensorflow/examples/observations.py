"""Where each feature occurs in a batch of records, with what kind, length and range.

All is in flat arrays, so the work grows with the values present and not with the features named.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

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
    features_of,
)
from wirebook_explorer.lenses.tensorflow.examples.tally import STEPS
from wirebook_explorer.rows.batches import Rows, read_rows
from wirebook_explorer.rows.shards import check_messages
from wirebook_explorer.wire.columns.numbers import Array
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.validate import Validator

_LISTS_PER_STEP = 128


class Extremes(NamedTuple):
    """Values that could be a feature's least and greatest finite ones; for bytes, sizes."""

    name: Array
    least: Array
    greatest: Array
    non_finite: Array
    """The name of each value that is NaN or infinite."""


class Observation(NamedTuple):
    """Lists of one kind. A record recurs for each of its features, and each step of a sequence."""

    kind: str
    name: Array
    """Each list's index among the `names` of its `Sighting`."""
    records: Array
    """Counted within the batch. They never fall."""
    lengths: Array
    extremes: Extremes | None = None


class Sighting(NamedTuple):
    """The plain features, or the feature lists, of some of a batch's records."""

    is_sequence: bool
    names: list[bytes]
    observations: list[Observation]

    def shows_presence(self, observation: Observation) -> bool:
        """Whether it is among those that name each record with a feature just once."""
        return observation.kind == STEPS or not self.is_sequence


class Observations(NamedTuple):
    record_count: int
    found: list[Sighting]


def observe_file(file: File, validator: Validator | None) -> Iterator[Observations | Progress]:
    """Every intact record, in order. A lone message is one record."""
    if isinstance(file, StreamFile):
        for rows in read_rows(file, validator):
            yield (yield from observe_rows(file, rows)) if isinstance(rows, Rows) else rows
        return
    if validator:
        yield from check_messages(file, validator)
    observer = _RecordObserver()
    yield from (Progress("Reading features") for _ in observer.add(0, file.root))
    yield Observations(1, observer.sightings())


def observe_rows(file: StreamFile, rows: Rows) -> Job[Observations]:
    observer = _RecordObserver()
    for record in rows.left_out:
        yield from (
            rows.progress for _ in observer.add(record, file.record(rows.batch.first + record))
        )
    found = observer.sightings()
    for section in sections_of(rows.columns):
        found.append(Sighting(section.is_sequence, section.names, []))
        for observation in _observe_section(section):
            found[-1].observations.append(observation)
            yield rows.progress
    return Observations(len(rows.batch.starts), found)


def _observe_section(section: Section) -> Iterator[Observation]:
    for lists in section.lists:
        entry = section.entries_of(lists)
        name = section.name[entry]
        extremes = _extremes(lists, name)
        yield Observation(lists.kind, name, section.record[entry], lists.lengths, extremes)
    if len(unset := _entries_without_a_list(section)):
        yield Observation(UNSET, section.name[unset], section.record[unset], np.zeros_like(unset))
    if section.is_sequence:
        steps = np.bincount(section.entry, minlength=len(section.name))
        yield Observation(STEPS, section.name, section.record, steps)


def _entries_without_a_list(section: Section) -> Array:
    """In a sequence, an entry is there once for each step that has none."""
    count = len(section.entry if section.is_sequence else section.name)
    if sum(len(lists.feature) for lists in section.lists) == count:
        return section.entry[:0]
    lacks = np.ones(count, np.bool_)
    for lists in section.lists:
        lacks[lists.feature if section.is_sequence else section.entry[lists.feature]] = False
    return section.entry[lacks] if section.is_sequence else np.flatnonzero(lacks)


def _extremes(lists: Lists, name: Array) -> Extremes:
    column, lengths = lists.values, lists.lengths
    values = column.end - column.body if lists.kind == BYTES else column.values
    if lists.kind == FLOAT and not (finite := np.isfinite(values)).all():
        name, values = np.repeat(name, lengths), values[finite]
        return Extremes(name[finite], values, values, name[~finite])
    if not lengths.all():
        name, lengths = name[lengths > 0], lengths[lengths > 0]
    if len(values) == len(lengths):
        return Extremes(name, values, values, name[:0])
    starts = np.cumsum(lengths, dtype=np.intp) - lengths
    least, greatest = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    return Extremes(name, least, greatest, name[:0])


class _Notes:
    """An observation in the making."""

    def __init__(self) -> None:
        self.lists: list[tuple[int, int, int]] = []
        """The name, record and length of each."""
        self._extremes: dict[int, list[Any]] = {}
        self._non_finite: list[int] = []

    def add_values(self, name: int, values: list[Any]) -> None:
        finite = list(filter(math.isfinite, values))
        self._non_finite += [name] * (len(values) - len(finite))
        if finite := finite + self._extremes.get(name, []):
            self._extremes[name] = [min(finite), max(finite)]

    def observation(self, kind: str) -> Observation:
        name, records, lengths = np.array(self.lists, np.intp).T
        if kind in (UNSET, STEPS):
            return Observation(kind, name, records, lengths)
        pairs = np.array(list(self._extremes.values()), "f4" if kind == FLOAT else "i8")
        least, greatest = pairs.reshape(-1, 2).T
        named, non_finite = (np.array(list(n), np.intp) for n in (self._extremes, self._non_finite))
        return Observation(
            kind, name, records, lengths, Extremes(named, least, greatest, non_finite)
        )


class _RecordObserver:
    """The same as `_observe_section` finds, from one record at a time."""

    def __init__(self) -> None:
        self._names: dict[bool, dict[str, int]] = defaultdict(dict)
        self._notes: dict[bool, dict[str, _Notes]] = defaultdict(lambda: defaultdict(_Notes))
        """By whether they are of sequences, as `_names` are, and then by kind."""
        self._lists = 0

    def add(self, record: int, node: Node) -> Iterator[None]:
        for key, value in features_of(node).items():
            names, notes = self._names[key.is_sequence], self._notes[key.is_sequence]
            name = names.setdefault(key.name, len(names))
            if isinstance(value, FeatureList):
                notes[STEPS].lists.append((name, record, len(value)))
            for feature in value if isinstance(value, FeatureList) else [value]:
                notes[feature.kind].lists.append((name, record, feature.length))
                yield from self._add_values(notes[feature.kind], name, feature)
        if not self._notes:
            yield None

    def sightings(self) -> list[Sighting]:
        return [
            Sighting(
                is_sequence,
                [name.encode() for name in self._names[is_sequence]],
                [notes.observation(kind) for kind, notes in by_kind.items()],
            )
            for is_sequence, by_kind in self._notes.items()
        ]

    def _add_values(self, notes: _Notes, name: int, feature: Feature) -> Iterator[None]:
        sizes = [[run.size for run in feature.runs]]
        for values in sizes if feature.kind == BYTES else feature.number_chunks():
            notes.add_values(name, values)
            self._lists += 1
            if len(values) > _LISTS_PER_STEP or self._lists % _LISTS_PER_STEP == 0:
                yield None
