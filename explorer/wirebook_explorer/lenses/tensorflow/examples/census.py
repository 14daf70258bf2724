"""Adding up observations in arrays, which become a `Survey` when one is asked for."""

from __future__ import annotations

from itertools import repeat
from typing import NamedTuple

import numpy as np

from wirebook_explorer.core.limits import MAX_FEATURES
from wirebook_explorer.lenses.tensorflow.examples.features import FLOAT, KINDS, UNSET, Key
from wirebook_explorer.lenses.tensorflow.examples.observations import (
    Extremes,
    Observation,
    Observations,
    Sighting,
)
from wirebook_explorer.lenses.tensorflow.examples.tally import STEPS, Count, Shape, Survey, Tally
from wirebook_explorer.wire.columns.numbers import Array

_KINDS = (*KINDS, UNSET, STEPS)
_LENGTH_BITS = 40
_SLOTS_PER_LIST = 8
"""Names and lengths are counted in a table if it is no larger than this, and otherwise sorted."""
_MOST_UNMERGED = 2**16


class _Shapes(NamedTuple):
    code: Array
    """A feature's number, a kind and a length, in one integer."""
    times: Array
    first_record: Array


class Census:
    """Features are numbered as they are met. All past the limit share a number, and are ignored."""

    def __init__(self) -> None:
        self.records = 0
        self._keys: list[Key] = []
        self._numbers: dict[bool, dict[bytes, int]] = {False: {}, True: {}}
        """By whether it is a sequence, and then by name."""
        self._has_too_many = False
        self._present, self._leading, self._non_finite = np.zeros((3, MAX_FEATURES + 1), np.int64)
        self._spans: dict[str, tuple[Array, Array]] = {}
        """By kind, each feature's least and greatest value."""
        self._shapes = [_Shapes(*np.zeros((3, 0), np.int64))]
        """Only in the first are all the codes different."""

    def add(self, batch: Observations) -> None:
        """Count the next records."""
        before, presences = self._present.copy(), []
        for sighting in batch.found:
            numbers = self._numbers_of(sighting)
            for observation in sighting.observations:
                features, times = self._count_shapes(numbers, observation)
                if observation.extremes:
                    self._widen(numbers, observation.kind, observation.extremes)
                if sighting.shows_presence(observation):
                    np.add.at(self._present, features, times)
                    presences.append((numbers, observation))
        self._count_leading(self._present - before, presences, batch.record_count)
        self.records += batch.record_count
        merged, *later = (len(shapes.code) for shapes in self._shapes)
        if sum(later) > max(merged, _MOST_UNMERGED) or len(later) > _MOST_UNMERGED // 64:
            self._merge_shapes()

    def survey(self) -> Survey:
        count = len(self._keys)
        figures = (a[:count].tolist() for a in (self._present, self._leading, self._non_finite))
        tallies = [
            Tally(present, leading, non_finite=non_finite)
            for present, leading, non_finite in zip(*figures, strict=True)
        ]
        self._merge_shapes()
        for code, times, first in zip(*(a.tolist() for a in self._shapes[0]), strict=True):
            rest, length = divmod(code, 2**_LENGTH_BITS)
            number, kind = divmod(rest, len(_KINDS))
            if number < count:
                tallies[number].shapes[Shape(_KINDS[kind], length)] = Count(times, first)
        for kind, (lows, highs) in self._spans.items():
            for tally, low, high in zip(
                tallies, lows[:count].tolist(), highs[:count].tolist(), strict=True
            ):
                if low <= high:
                    tally.spans[kind] = low, high
        return Survey(self.records, dict(zip(self._keys, tallies, strict=True)), self._has_too_many)

    def _numbers_of(self, sighting: Sighting) -> Array:
        known, names = self._numbers[sighting.is_sequence], sighting.names
        numbers = np.fromiter(map(known.get, names, repeat(MAX_FEATURES)), np.intp, len(names))
        for index in np.flatnonzero(numbers == MAX_FEATURES).tolist():
            if len(self._keys) == MAX_FEATURES:
                self._has_too_many = True
                break
            numbers[index] = known[names[index]] = len(self._keys)
            self._keys.append(Key(sighting.is_sequence, names[index].decode()))
        return numbers

    def _count_shapes(self, numbers: Array, observation: Observation) -> tuple[Array, Array]:
        """Returns the feature of each different shape, and how often it occurs."""
        width, count = int(observation.lengths.max()) + 1, len(observation.lengths)
        if width * len(numbers) <= _SLOTS_PER_LIST * count:
            slots = observation.name * width + observation.lengths
            times = np.bincount(slots)
            firsts = np.empty(len(times), np.intp)
            firsts[slots[::-1]] = np.arange(
                count - 1, -1, -1, dtype=np.intp
            )  # The last to come stays.
            used = np.flatnonzero(times)
            firsts, times = firsts[used], times[used]
        else:
            slots = observation.name.astype(np.int64) * width + observation.lengths
            used, firsts, times = np.unique(slots, return_index=True, return_counts=True)
        features, times = numbers[used // width], times.astype(np.int64)
        kinds = features.astype(np.int64) * len(_KINDS) + _KINDS.index(observation.kind)
        first_records = observation.records[firsts].astype(np.int64) + self.records
        self._shapes.append(_Shapes(kinds << _LENGTH_BITS | used % width, times, first_records))
        return features, times

    def _merge_shapes(self) -> None:
        every = _Shapes(*map(np.concatenate, zip(*self._shapes, strict=True)))
        order = np.argsort(every.code)
        code, times, first_record = (column[order] for column in every)
        starts = np.flatnonzero(np.diff(code, prepend=-1))
        totals = np.add.reduceat(times, starts), np.minimum.reduceat(first_record, starts)
        self._shapes = [_Shapes(code[starts], *totals)]

    def _widen(self, numbers: Array, kind: str, extremes: Extremes) -> None:
        if kind not in self._spans:
            limits = np.finfo(np.float32) if kind == FLOAT else np.iinfo(np.int64)
            ends = (
                np.full(MAX_FEATURES + 1, end, limits.dtype) for end in (limits.max, limits.min)
            )
            self._spans[kind] = next(ends), next(ends)
        (lows, highs), features = self._spans[kind], numbers[extremes.name]
        np.minimum.at(lows, features, extremes.least.astype(lows.dtype, copy=False))
        np.maximum.at(highs, features, extremes.greatest.astype(lows.dtype, copy=False))
        np.add.at(self._non_finite, numbers[extremes.non_finite], 1)

    def _count_leading(
        self, present: Array, presences: list[tuple[Array, Observation]], count: int
    ) -> None:
        """`present` is how many of the next `count` records have each feature."""
        is_unbroken = (self._leading == self.records) & (present > 0)
        self._leading[is_unbroken & (present == count)] += count
        if not (breaks := is_unbroken & (present < count)).any():
            return
        features = np.concatenate([numbers[each.name] for numbers, each in presences])
        records = np.concatenate([each.records for _, each in presences])
        features, records = features[wanted := breaks[features]], records[wanted]
        order = np.lexsort((records, features))
        features, records = features[order], records[order]
        # Until the first record without a feature, the nth record with it is record n.
        ranks = np.arange(len(features)) - np.searchsorted(features, features)
        np.add.at(self._leading, features[ranks == records], 1)
