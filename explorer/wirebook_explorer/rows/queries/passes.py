"""Going through every row of a set, for an answer that may depend on what is learnt on the way."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeAlias, TypeVar

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.identify.files import File
from wirebook_explorer.rows.expressions.evaluation import Mishaps
from wirebook_explorer.rows.expressions.names import Names
from wirebook_explorer.rows.expressions.syntax import Expression
from wirebook_explorer.rows.readers import Reader
from wirebook_explorer.rows.row_set import Layout, RowSet
from wirebook_explorer.rows.shapes import RECORD
from wirebook_explorer.rows.shards import Findings, Order, Partition, Plan, ShardRunner, run_here
from wirebook_explorer.wire.validate import Validator

T = TypeVar("T")

Work: TypeAlias = Callable[[Layout, Mishaps, File, Validator | None], Job[T]]
"""What is done with the rows of a file, or of part of one. It and its result must pickle."""


@dataclass
class Learnt(Generic[T]):
    """One part's result, with all else that reading it has shown."""

    value: T
    reader: Reader
    mishaps: Mishaps


class Passes:
    """With a `runner`, files are checked as they are read. Without one, that is left to others."""

    def __init__(self, rows: RowSet, runner: ShardRunner | None) -> None:
        self.rows, self.mishaps = rows, Mishaps()
        self._runner, self._checks = runner or run_here, runner is not None

    @property
    def problems(self) -> list[Problem]:
        return [
            *Findings.of(self.rows.files if self._checks else ()).problems,
            *self.mishaps.warnings(),
        ]

    def look_ahead(self) -> Job[None]:
        """Learn from the first rows, so that a second pass is seldom needed."""
        layout = self.rows.layout
        for item in layout.blocks(self.rows.files[0], None) if layout.reader.learns else ():
            if not isinstance(item, Progress):
                return
            yield item

    def settled(self, expressions: Sequence[Expression], run: Callable[[], Job[T]]) -> Job[T]:
        """What `run` gives, run again if the expressions' names proved to mean something else."""
        if self.rows.layout.reader.knows_every_name:
            self.check_names(expressions)
        while True:
            before, self.mishaps = self._readings(expressions), Mishaps()
            result = yield from run()
            if self._readings(expressions) == before:
                return result

    def check_names(self, expressions: Sequence[Expression]) -> None:
        """Once every row has been seen. Raises ExpressionError for a name that none has."""
        for expression in expressions if self.rows.shape.members else ():
            Names(expression, self.rows.shape, is_complete=True)

    def keys_in(self, expressions: Sequence[Expression]) -> list[str]:
        """The row's own names that they use."""
        row = self.rows.shape
        uses = [Names(expression, row, is_complete=False) for expression in expressions]
        if any(names.uses_whole_row for names in uses):
            return list(row.members)
        return [key for names in uses for key in names.columns.values()]

    def plan_for(self, expressions: Sequence[Expression]) -> Plan:
        uses = [Names(each, self.rows.shape, is_complete=False) for each in expressions]
        needs_numbers = any(RECORD in names.origins.values() for names in uses)
        return Plan(self._checks, needs_numbers=needs_numbers, label="Reading rows")

    def partitions(
        self, work: Work[T], plan: Plan
    ) -> Generator[Partition[Learnt[T]] | Progress, None, None]:
        """Those of every file, in order."""
        task = partial(learning_from, work, self.rows.layout)
        return self._runner.partitions([Order(file, task) for file in self.rows.files], plan)

    def absorb(self, learnt: Learnt[T]) -> T:
        """Keep what a part has shown, and give its result."""
        self.rows.layout.reader.absorb(learnt.reader)
        self.mishaps.absorb(learnt.mishaps)
        return learnt.value

    def _readings(self, expressions: Sequence[Expression]) -> list[object]:
        reader = self.rows.layout.reader
        return [reader.reading_of(key) for key in self.keys_in(expressions)]


def learning_from(
    work: Work[T], layout: Layout, file: File, validator: Validator | None
) -> Job[Learnt[T]]:
    mishaps = Mishaps()
    return Learnt((yield from work(layout, mishaps, file, validator)), layout.reader, mishaps)
