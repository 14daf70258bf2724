"""The rows that `--where` keeps, and the values that `--select` takes from them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import NamedTuple, TypeVar

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.framing.extents import Extent
from wirebook_explorer.identify.files import File
from wirebook_explorer.rows.expressions.evaluation import Evaluator, Mishaps
from wirebook_explorer.rows.expressions.names import parse_column
from wirebook_explorer.rows.expressions.syntax import Expression, ExpressionError, parse
from wirebook_explorer.rows.queries.filters import Filter
from wirebook_explorer.rows.queries.kept import (
    UNLIMITED,
    Kept,
    Question,
    Quota,
    Writer,
    Written,
    written_ahead,
)
from wirebook_explorer.rows.queries.masks import Mask
from wirebook_explorer.rows.queries.passes import Passes
from wirebook_explorer.rows.row_set import Layout, RowSet
from wirebook_explorer.rows.shards import Order, Partition, Plan, ShardRunner
from wirebook_explorer.wire.validate import Validator

T = TypeVar("T")


class _Masked(NamedTuple):
    """A partition, and which of its rows are kept."""

    file: File
    extent: Extent | None
    mask: Mask


class Query(Passes):
    """Call `prepare`, and then go through `written`."""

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
        self._where, self._limit = where, UNLIMITED if limit is None else limit
        self._quota = Quota(self._limit)
        self.row_count = 0
        """The rows that have been looked at."""
        self._masked: list[_Masked] | None = None
        self._filters: list[Expression] = []
        self._columns: list[Expression] = []

    @property
    def count(self) -> int:
        """The rows that `written` has found to be kept, so far."""
        return self._limit - self._quota.to_count

    def prepare(self) -> Job[None]:
        """Raises ExpressionError. Where no schema fixes the names, this reads the rows once."""
        yield from self.look_ahead()
        Filter(self._where, self.rows.shape, Mishaps())
        self._filters = [] if self._where is None else [parse(self._where)]
        self._columns = [parse_column(text, self.rows.shape) for text in self.select.values()]
        if self.rows.layout.reader.learns:
            yield from self.masks()
        for column in self._columns:
            Evaluator(column, self.rows.shape, Mishaps())

    def masks(self) -> Job[list[Mask]]:
        """Which rows are kept, part by part. No more is read of them than the filter needs."""
        if self._masked is None:
            self._masked = yield from self.settled(self._filters, self._find)
            self.row_count = sum(each.mask.rows for each in self._masked)
            self.check_names([*self._filters, *self._columns])
        return [each.mask for each in self._masked]

    def write_no_more_than(self, rows: int) -> None:
        """After so many more, or a few beyond, rows are only checked and counted."""
        self._quota.to_write = rows

    def written(self, write: Writer[T]) -> Iterator[T | Progress | Problem]:
        """What the writer makes of the rows that are kept. Its problems come last, each once."""
        texts = dict(zip(self.select, (column.text for column in self._columns), strict=True))
        question = Question(self.rows.layout, self._where, texts, self._quota)
        masks = {(each.file, each.extent): each.mask for each in self._masked or ()}
        if self._masked is None:
            plan = self._plan([*self._filters, *self._columns])
            orders = [
                Order(file, partial(written_ahead, write, question, None))
                for file in self.rows.files
            ]
        else:
            plan = self._plan([])._replace(checks=False)
            orders = [
                Order(file, partial(written_ahead, write, question, mask), extent)
                for file, extent, mask in self._masked
                if mask.kept
            ]
        said: dict[str, Problem] = {}
        plan = plan._replace(label="")
        with closing(self._runner.partitions(orders if self._limit else [], plan)) as parts:
            for part in parts:
                if isinstance(part, Progress):
                    yield part
                    continue
                mask = masks.get((part.order.file, part.order.extent))
                for piece in self._pieces(part, write, question, mask):
                    if isinstance(piece, Problem):
                        said.setdefault(piece.message, piece)
                    else:
                        yield part.progress(piece) if isinstance(piece, Progress) else piece
                if not self._quota.to_count:
                    break
        yield from said.values()

    def _pieces(
        self, part: Partition[Written], write: Writer[T], question: Question, mask: Mask | None
    ) -> Iterator[T | Progress | Problem]:
        """An offer is no good if the limit falls within it: more was read than should be."""
        is_written = self._quota.to_write > 0
        if part.offer and self._quota.is_unchanged_by(part.offer.tally.kept):
            tally = part.take(part.offer).tally
            self._quota.spend(tally.kept)
            yield from part.offer.pieces() if is_written else ()
        else:
            kept = Kept(question, mask, part.file, part.validator)
            yield from write(kept)
            tally = kept.tally
        self.row_count += tally.seen
        self.mishaps.absorb(tally.of_filter)
        if is_written:
            self.mishaps.absorb(tally.of_columns)

    def _plan(self, expressions: Sequence[Expression]) -> Plan:
        may_stop = self._limit < UNLIMITED
        return self.plan_for(expressions)._replace(keeps_rows=True, may_stop=may_stop)

    def _find(self) -> Job[list[_Masked]]:
        found: list[_Masked] = []
        quota = Quota(self._limit)
        work = partial(_mask_of, self._where, self.keys_in(self._columns))
        is_filled = partial(_is_filled, quota)

        def is_done(mask: Mask) -> bool:
            return is_filled(mask) and self._are_names_known()

        with closing(self.partitions(partial(work, is_filled), self._plan(self._filters))) as parts:
            for part in parts:
                if isinstance(part, Progress):
                    yield part
                    continue
                if part.offer and not is_filled(part.offer.value):
                    mask = self.absorb(part.take(part.offer))
                else:
                    job = work(is_done, self.rows.layout, self.mishaps, part.file, part.validator)
                    mask = (yield from part.run(job)) or Mask()
                found.append(_Masked(part.order.file, part.order.extent, mask))
                if is_done(mask):
                    break
                quota.spend(mask.kept)
        return found

    def _are_names_known(self) -> bool:
        with suppress(ExpressionError):
            self.check_names([*self._filters, *self._columns])
            return True
        return False


def _is_filled(quota: Quota, mask: Mask) -> bool:
    return mask.kept >= quota.to_count


def _mask_of(
    where: str | None,
    selected_keys: Sequence[str],
    is_done: Callable[[Mask], bool],
    layout: Layout,
    mishaps: Mishaps,
    file: File,
    validator: Validator | None,
) -> Job[Mask]:
    mask, progress = Mask(), Progress("Reading rows")
    filter = Filter(where, layout.shape_in(file), mishaps)
    for item in layout.blocks(file, validator):
        if isinstance(item, Progress):
            yield (progress := item)
            continue
        item.learn(selected_keys)
        mask.add(len(item), (yield from filter.kept(item, progress)))
        if is_done(mask):
            break
    return mask
