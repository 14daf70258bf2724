"""The rows that a query keeps of one file, or of part of one, for a writer to go through."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.identify.files import File
from wirebook_explorer.rows.blocks.base import Block
from wirebook_explorer.rows.blocks.ranges import kept_ranges
from wirebook_explorer.rows.expressions.evaluation import Evaluator, Mishaps
from wirebook_explorer.rows.expressions.syntax import parse
from wirebook_explorer.rows.queries.filters import Filter
from wirebook_explorer.rows.queries.masks import Mask
from wirebook_explorer.rows.row_set import Layout
from wirebook_explorer.wire.validate import Validator

T = TypeVar("T")

Writer: TypeAlias = Callable[["Kept"], Iterator[T | Progress | Problem]]
"""Goes through all of the blocks, and gives pieces of the answer. It and those must pickle."""

UNLIMITED = 2**63
_MOST_HELD_BYTES = 2**25


@dataclass
class Quota:
    """How many more rows are wanted. Rows past `to_write` are only counted."""

    to_count: int = UNLIMITED
    to_write: int = UNLIMITED

    def spend(self, rows: int) -> None:
        self.to_count -= rows
        self.to_write -= rows

    def is_unchanged_by(self, rows: int) -> bool:
        """Whether all of so many further rows, and the one after them, are treated alike."""
        return rows < self.to_count and not 0 < self.to_write <= rows


@dataclass
class Tally:
    """What going through some rows has shown."""

    seen: int = 0
    kept: int = 0
    of_filter: Mishaps = field(default_factory=Mishaps)
    of_columns: Mishaps = field(default_factory=Mishaps)


class Question(NamedTuple):
    layout: Layout
    where: str | None
    select: Mapping[str, str]
    """Each expression, by its title."""
    quota: Quota


class Kept:
    def __init__(
        self, question: Question, mask: Mask | None, file: File, validator: Validator | None
    ) -> None:
        """With a `mask`, an earlier pass has applied the filter."""
        self._question, self._mask, self._file, self._validator = question, mask, file, validator
        self.select, self.tally = question.select, Tally()
        self._row = question.layout.shape_in(file)
        self._evaluators = [
            Evaluator(parse(text), self._row, self.tally.of_columns)
            for text in self.select.values()
        ]

    def blocks(self) -> Iterator[Block | Progress]:
        """Those that are to be written. The others are counted, up to the limit."""
        quota = self._question.quota
        for item in self._filtered() if self._mask is None else self._masked(self._mask):
            if isinstance(item, Progress):
                yield item
                continue
            count, is_written = min(len(item), quota.to_count), quota.to_write > 0
            self.tally.kept += count
            quota.spend(count)
            if is_written:
                yield item.take(np.arange(count))
            if not quota.to_count:
                return

    def selected(self, block: Block) -> Job[list[list[Any]]]:
        """For each of `select`, its value in each row."""
        columns = []
        for evaluator in self._evaluators:
            columns.append((yield from evaluator.values(block, Progress("Writing rows"))))
        return columns

    def _masked(self, mask: Mask) -> Iterator[Block | Progress]:
        layout = self._question.layout
        for item in kept_ranges(self._file, layout.steps, layout.choices, mask.cursor()):
            yield item if isinstance(item, Progress) else layout.reader.block(item)

    def _filtered(self) -> Iterator[Block | Progress]:
        filter = Filter(self._question.where, self._row, self.tally.of_filter)
        progress = Progress("Reading rows")
        for item in self._question.layout.blocks(self._file, self._validator):
            if isinstance(item, Progress):
                yield (progress := item)
                continue
            self.tally.seen += len(item)
            if len(kept := (yield from filter.kept(item, progress))):
                yield item.take(kept)


class Written(NamedTuple):
    """A part of the answer, made ahead of its turn."""

    pickled_pieces: list[bytes]
    tally: Tally

    def pieces(self) -> Iterator[Any]:
        return map(pickle.loads, self.pickled_pieces)


def written_ahead(
    write: Writer[Any],
    question: Question,
    mask: Mask | None,
    file: File,
    validator: Validator | None,
) -> Job[Written | None]:
    """None if that is too much to hold. The part is then written in its turn, as it is read."""
    kept, pieces, size = Kept(question, mask, file, validator), [], 0
    for piece in write(kept):
        if isinstance(piece, Progress):
            yield piece
            continue
        pieces.append(pickle.dumps(piece))
        if (size := size + len(pieces[-1])) > _MOST_HELD_BYTES:
            return None
    return Written(pieces, kept.tally)
