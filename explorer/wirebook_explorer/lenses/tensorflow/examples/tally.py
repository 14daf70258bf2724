"""What is known of every feature after some records. Surveys of consecutive shards add up."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from wirebook_explorer.core.limits import MAX_FEATURES
from wirebook_explorer.lenses.tensorflow.examples.features import Key

STEPS = "steps"
"""Stands for a kind where the length is a feature list's number of steps."""

Span: TypeAlias = tuple[float, float]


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
