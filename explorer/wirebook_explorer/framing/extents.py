"""A stream that is read one range at a time: each range, and how far reading has come."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from wirebook_explorer.core.problems import Problem, Problems


class Extent(NamedTuple):
    """The records, and the damage, that begin within a range. The last may end beyond it."""

    start: int = 0
    stop: int | None = None
    """None for the end of the stream."""
    first_record: int = 0
    """How many intact records come before it."""
    gaps_before: int = 0

    @property
    def is_whole(self) -> bool:
        return not self.start and self.stop is None


class Headway(NamedTuple):
    """What the framing has shown, from where reading began to `position`."""

    position: int = 0
    records: int = 0
    gaps: int = 0
    problems: Iterable[Problem] = ()
    facts: Mapping[str, object] = MappingProxyType({})

    def followed_by(self, later: Headway) -> Headway:
        problems = Problems()
        problems.absorb([*self.problems, *later.problems])
        totals = self.records + later.records, self.gaps + later.gaps
        return Headway(later.position, *totals, list(problems), {**self.facts, **later.facts})

    def next_extent(self, stop: int | None) -> Extent:
        return Extent(self.position, stop, self.records, self.gaps)
