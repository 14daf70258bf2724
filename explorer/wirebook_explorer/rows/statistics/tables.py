"""The statistics of many columns, for all the rows and for each group of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import (
    MAX_COLUMNS,
    MAX_COUNTED_VALUES,
    MAX_EXACT_VALUES,
    MAX_GROUP_COLUMNS,
)
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.rows.blocks.base import Block, Wanted
from wirebook_explorer.rows.blocks.values import Values, groups_in
from wirebook_explorer.rows.shapes import Path
from wirebook_explorer.rows.statistics.duplicates import Duplicates
from wirebook_explorer.rows.statistics.summary import Summary
from wirebook_explorer.wire.columns.numbers import Array

_MOST_WAITING = 2**20
"""Numbers, that is. Text counts for several, and so does each array."""
_WEIGHT_OF_TEXT = 8
_WEIGHT_OF_AN_ARRAY = 32
_LEAST_ROOM = 64


class Group:
    """Some rows, and the columns that any of them has."""

    def __init__(self) -> None:
        self.rows = 0
        self.columns: defaultdict[Path, Summary] = defaultdict(Summary)


class Statistics:
    """Call `settle` before reading it."""

    def __init__(self) -> None:
        self.whole = Group()
        self.groups: defaultdict[Hashable, Group] = defaultdict(Group)
        self.duplicates = Duplicates()
        self.has_too_many_columns = False
        self._waiting = 0

    def add(
        self, block: Block, keys: Sequence[Hashable] | None, wanted: Wanted, progress: Progress
    ) -> Job[None]:
        """`keys` has each row's group. Duplicates are found only if every column is wanted."""
        self.whole.rows += len(block)
        groups, group_of = self._groups_for(keys or ())
        parts: defaultdict[Path, list[Values]] = defaultdict(list)
        for path, values in block.columns(wanted):
            if len(values.rows) or values.empty is not None:
                parts[path].append(values)
                yield progress
        for path, column in parts.items():
            if self._admits(path):
                self._add_column(path, column, len(block), groups, group_of)
                yield progress
        if wanted is None:
            self.duplicates.add(block.ranges.file.name, block.ranges.records, block.fingerprints())
        self._limit_groups()
        if self._waiting > _MOST_WAITING:
            yield from self.settle(progress)

    def settle(self, progress: Progress) -> Job[None]:
        for group in (self.whole, *self.groups.values()):
            for summary in group.columns.values():
                summary.settle(self._room(group))
                yield progress
        self._waiting = 0

    def absorb(self, other: Statistics) -> None:
        """The other's rows come after its own."""
        self.has_too_many_columns |= other.has_too_many_columns
        self.duplicates.absorb(other.duplicates)
        pairs = [(self.groups[key], group) for key, group in other.groups.items()]
        for ours, theirs in [(self.whole, other.whole), *pairs]:
            ours.rows += theirs.rows
            for path, summary in theirs.columns.items():
                if self._admits(path):
                    ours.columns[path].absorb(summary, self._room(ours))
        self._limit_groups()

    def _groups_for(self, keys: Sequence[Hashable]) -> tuple[list[Group], Array]:
        indexes: dict[Hashable, int] = {}
        group_of = np.array([indexes.setdefault(key, len(indexes)) for key in keys], np.intp)
        groups = [self.groups[key] for key in indexes]
        self._limit_groups()
        for group, rows in zip(groups, np.bincount(group_of).tolist(), strict=True):
            group.rows += rows
        return groups, group_of

    def _add_column(
        self, path: Path, parts: list[Values], count: int, groups: list[Group], group_of: Array
    ) -> None:
        lengths = np.bincount(np.concatenate([part.rows for part in parts]), minlength=count)
        is_there = lengths > 0
        for part in parts:
            if part.empty is not None:
                is_there[part.empty] = True
        rows = np.flatnonzero(is_there)
        self.whole.columns[path].add_rows(lengths[rows])
        for index, some in groups_in(group_of[rows]) if groups else ():
            groups[index].columns[path].add_rows(lengths[rows[some]])
        for part in parts:
            self.whole.columns[path].add(part)
            for index, some in groups_in(group_of[part.rows]) if groups else ():
                groups[index].columns[path].add(Values(some, part.data[some], part.labels))
            size = len(part.data) if part.labels is None else _WEIGHT_OF_TEXT * len(part.labels)
            self._waiting += (size + len(rows)) * (1 + bool(groups))
            self._waiting += _WEIGHT_OF_AN_ARRAY * (1 + len(groups))

    def _admits(self, path: Path) -> bool:
        has_room = path in self.whole.columns or len(self.whole.columns) < MAX_COLUMNS
        self.has_too_many_columns |= not has_room
        return has_room

    def _room(self, group: Group) -> int:
        """How many different values one of the group's columns may keep."""
        sharing = len(self.whole.columns) * (1 if group is self.whole else len(self.groups))
        return max(_LEAST_ROOM, min(MAX_EXACT_VALUES, MAX_COUNTED_VALUES // max(sharing, 1)))

    def _limit_groups(self) -> None:
        if len(self.groups) * max(len(self.whole.columns), 1) > MAX_GROUP_COLUMNS:
            raise InputError(
                f"That makes more than {MAX_GROUP_COLUMNS:,} groups times columns. Group by "
                "something with fewer values, such as `price // 10`."
            )
