"""What is known of every feature after some records. Surveys of consecutive shards add up."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from wirebook_explorer.core.limits import MAX_FEATURES
from wirebook_explorer.lenses.tensorflow.examples.features import Key

if TYPE_CHECKING:
    from wirebook_explorer.wire.columns.numbers import Array


STEPS = "steps"
"""Stands for a kind where the length is a feature list's number of steps."""

Span: TypeAlias = tuple[float, float]


class Observation(NamedTuple):
    """Lists of one feature and kind, in a batch."""

    key: Key
    kind: str
    records: Array
    """Counted within the batch, in order. A record recurs for each step of a sequence."""
    lengths: Array
    span: Span | None = None
    """The least and greatest finite value; for bytes, size."""
    non_finite: int = 0

    @property
    def shows_presence(self) -> bool:
        """Whether it is among the observations that name each record with the feature just once."""
        return self.kind == STEPS or not self.key.is_sequence


class Observations(NamedTuple):
    record_count: int
    found: list[Observation]


class Shape(NamedTuple):
    kind: str
    length: int


class Count(NamedTuple):
    times: int
    first_record: int


@dataclass(slots=True)
class Tally:
    """One feature."""

    records: int = 0
    """How many have it."""
    leading: int = 0
    """How many have it before the first that does not."""
    shapes: dict[Shape, Count] = field(default_factory=dict)
    spans: dict[str, Span] = field(default_factory=dict)
    """By kind."""
    non_finite: int = 0

    def count_shape(self, shape: Shape, times: int, first_record: int) -> None:
        earlier, first = self.shapes.get(shape, (0, first_record))
        self.shapes[shape] = Count(earlier + times, min(first, first_record))

    def widen(self, kind: str, span: Span) -> None:
        low, high = self.spans.get(kind, span)
        self.spans[kind] = min(low, span[0]), max(high, span[1])


@dataclass(slots=True)
class Survey:
    records: int = 0
    tallies: dict[Key, Tally] = field(default_factory=dict)
    has_too_many: bool = False

    def add(self, batch: Observations) -> None:
        """Count the next records."""
        present: dict[Key, list[Array]] = {}
        for observation in batch.found:
            if tally := self._tally(observation.key):
                for length, times, first in _length_counts(observation):
                    tally.count_shape(Shape(observation.kind, length), times, self.records + first)
                if observation.span:
                    tally.widen(observation.kind, observation.span)
                tally.non_finite += observation.non_finite
                if observation.shows_presence:
                    present.setdefault(observation.key, []).append(observation.records)
        for key, records in present.items():
            tally, count = self.tallies[key], sum(map(len, records))
            tally.records += count
            if tally.leading == self.records:
                is_in_all = count == batch.record_count
                tally.leading += count if is_in_all else int(lacking(records, count + 1)[0])
        self.records += batch.record_count

    def absorb(self, later: Survey) -> None:
        """Count the records of the shard that follows."""
        for key, other in later.tallies.items():
            if tally := self._tally(key):
                for shape, (times, first) in other.shapes.items():
                    tally.count_shape(shape, times, self.records + first)
                for kind, span in other.spans.items():
                    tally.widen(kind, span)
                tally.non_finite += other.non_finite
                tally.records += other.records
                tally.leading += other.leading if tally.leading == self.records else 0
        self.records += later.records
        self.has_too_many |= later.has_too_many

    def _tally(self, key: Key) -> Tally | None:
        if key not in self.tallies:
            if len(self.tallies) == MAX_FEATURES:
                self.has_too_many = True
                return None
            self.tallies[key] = Tally()
        return self.tallies[key]


def lacking(records: list[Array], count: int) -> Array:
    """The records below `count` that are in none of the arrays."""
    import numpy as np

    lacks = np.ones(count, np.bool_)
    for some in records:
        lacks[some[some < count]] = False
    return np.flatnonzero(lacks)


def _length_counts(observation: Observation) -> Iterator[tuple[int, int, int]]:
    """Each length, how often it occurs, and its first record."""
    import numpy as np

    lengths, records = observation.lengths, observation.records
    if (lengths == lengths[0]).all():
        return iter([(int(lengths[0]), len(lengths), int(records[0]))])
    narrow = lengths.astype(np.min_scalar_type(lengths.max()))
    values, firsts, counts = np.unique(narrow, return_index=True, return_counts=True)
    return zip(values.tolist(), counts.tolist(), records[firsts].tolist(), strict=True)
