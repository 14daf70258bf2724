"""The rows that `--where` keeps, and the values that `--select` takes from them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import ReadError
from wirebook_explorer.identify.files import File
from wirebook_explorer.rows.blocks.base import Block
from wirebook_explorer.rows.blocks.ranges import kept_ranges
from wirebook_explorer.rows.expressions.evaluation import Evaluator, Mishaps
from wirebook_explorer.rows.expressions.names import parse_column
from wirebook_explorer.rows.expressions.syntax import Expression, ExpressionError, parse
from wirebook_explorer.rows.queries.filters import Filter
from wirebook_explorer.rows.queries.masks import Mask
from wirebook_explorer.rows.queries.passes import Passes
from wirebook_explorer.rows.row_set import Layout, RowSet
from wirebook_explorer.rows.shards import ShardRunner
from wirebook_explorer.wire.validate import Validator


class Query(Passes):
    """Call `prepare`, and then go through `blocks`."""

    def __init__(
        self,
        rows: RowSet,
        runner: ShardRunner | None,
        where: str | None = None,
        select: Sequence[str] | Mapping[str, str] = (),
        limit: int | None = None,
    ) -> None:
        """`select` may give each expression a title. By default that is its own text."""
        super().__init__(rows, runner)
        self.select = select if isinstance(select, Mapping) else {text: text for text in select}
        self._where, self._limit = where, limit
        self.count = 0
        """The rows that `blocks` has given so far."""
        self.row_count = 0
        """Those that have been looked at."""
        self._masks: dict[File, Mask] | None = None
        self._columns: list[Expression] = []
        self._evaluators: list[Evaluator] = []
        self._blocks = self._limited()

    def prepare(self) -> Job[None]:
        """Raises ExpressionError. Where no schema fixes the names, this reads the rows once."""
        yield from self.look_ahead()
        Filter(self._where, self.rows.shape, Mishaps())
        self._columns = [parse_column(text, self.rows.shape) for text in self.select.values()]
        if self.rows.layout.reader.learns:
            yield from self.masks()
        self._evaluators = [
            Evaluator(each, self.rows.shape, self.mishaps) for each in self._columns
        ]

    def masks(self) -> Job[dict[File, Mask]]:
        """Which rows are kept, without reading any more of them than the filter needs."""
        if self._masks is not None:
            return self._masks
        filters = [] if self._where is None else [parse(self._where)]
        is_enough = partial(self._are_known, [*filters, *self._columns])
        self._masks = yield from self.settled(filters, partial(self._find, is_enough))
        self.row_count = sum(mask.rows for mask in self._masks.values())
        self.check_names([*filters, *self._columns])
        return self._masks

    def blocks(self) -> Iterator[Block | Progress]:
        """The rows that are kept, up to the limit. A later call goes on where this one stops."""
        for item in self._blocks:  # noqa: UP028 (`yield from` would close it)
            yield item

    def _limited(self) -> Iterator[Block | Progress]:
        for item in self._filtered() if self._masks is None else self._found(self._masks):
            if isinstance(item, Progress):
                yield item
                continue
            room = len(item) if self._limit is None else min(len(item), self._limit - self.count)
            if room:
                self.count += room
                yield item.take(np.arange(room))
            if self.count == self._limit:
                return

    def selected(self, block: Block) -> Job[list[list[Any]]]:
        """For each of `select`, its value in each row."""
        columns = []
        for evaluator in self._evaluators:
            columns.append((yield from evaluator.values(block, Progress("Writing rows"))))
        return columns

    def _find(self, is_enough: Callable[[], bool]) -> Job[dict[File, Mask]]:
        masks: dict[File, Mask] = {}
        work = partial(_mask_of, self._where, self.keys_in(self._columns))
        if (limit := self._limit) is None:
            yield from self.each_file(work, masks.__setitem__)
            return masks

        def is_done(mask: Mask) -> bool:
            return mask.kept + sum(each.kept for each in masks.values()) >= limit and is_enough()

        for file in self.rows.files:
            validator = file.start_checking() if self.runner else None
            masks[file] = yield from work(self.rows.layout, self.mishaps, file, validator, is_done)
            if is_done(Mask()):
                break
            yield from _check_layers(file)
        return masks

    def _are_known(self, expressions: Sequence[Expression]) -> bool:
        with suppress(ExpressionError):
            self.check_names(expressions)
            return True
        return False

    def _found(self, masks: dict[File, Mask]) -> Iterator[Block | Progress]:
        layout = self.rows.layout
        for file, mask in masks.items():
            for item in kept_ranges(file, layout.steps, layout.choices, mask.cursor()):
                yield item if isinstance(item, Progress) else layout.reader.block(item)
            file.source.release()

    def _filtered(self) -> Iterator[Block | Progress]:
        filter, progress = (
            Filter(self._where, self.rows.shape, self.mishaps),
            Progress("Reading rows"),
        )
        for file in self.rows.files:
            for item in self.rows.layout.blocks(
                file, file.start_checking() if self.runner else None
            ):
                if isinstance(item, Progress):
                    yield (progress := item)
                    continue
                self.row_count += len(item)
                if len(kept := (yield from filter.kept(item, progress))):
                    yield item.take(kept)
            yield from _check_layers(file)
            file.source.release()


def _check_layers(file: File) -> Job[None]:
    with suppress(ReadError):
        yield from file.check_layers()


def _mask_of(
    where: str | None,
    selected_keys: Sequence[str],
    layout: Layout,
    mishaps: Mishaps,
    file: File,
    validator: Validator | None,
    is_done: Callable[[Mask], bool] | None = None,
) -> Job[Mask]:
    mask, progress = Mask(), Progress("Reading rows")
    filter = Filter(where, layout.shape_in(file), mishaps)
    for item in layout.blocks(file, validator):
        if isinstance(item, Progress):
            yield (progress := item)
            continue
        item.learn(selected_keys)
        mask.add(len(item), (yield from filter.kept(item, progress)))
        if is_done and is_done(mask):
            break
    return mask
