"""Reading a set of rows to its statistics."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from typing import Any

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.json_text import json_scalar, json_text
from wirebook_explorer.core.limits import MAX_COLUMNS
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.identify.files import File
from wirebook_explorer.rows.blocks.base import Wanted
from wirebook_explorer.rows.expressions.evaluation import Evaluator, Mishaps
from wirebook_explorer.rows.expressions.names import parse_column
from wirebook_explorer.rows.expressions.records import Absent, Record
from wirebook_explorer.rows.expressions.syntax import parse
from wirebook_explorer.rows.queries.filters import Filter
from wirebook_explorer.rows.queries.passes import Passes
from wirebook_explorer.rows.row_set import Layout
from wirebook_explorer.rows.statistics.counts import kept
from wirebook_explorer.rows.statistics.tables import Statistics
from wirebook_explorer.wire.protojson import to_json
from wirebook_explorer.wire.validate import Validator

_COUNTING = Progress("Counting values")


def gather(
    passes: Passes, where: str | None = None, by: str | None = None, wanted: Wanted = None
) -> Job[Statistics]:
    """Of the rows that `where` keeps, grouped by a column or an expression. Raises InputError."""
    yield from passes.look_ahead()
    expressions = [] if where is None else [parse(where)]
    if by is not None:
        expressions.append(parse_column(by, passes.rows.shape))
        by = expressions[-1].text

    def run() -> Job[Statistics]:
        whole, work = None, partial(statistics_of, where, by, wanted)
        for part in passes.partitions(work, passes.plan_for(expressions)):
            if isinstance(part, Progress):
                yield part
            elif learnt := (yield from part.result()):
                found = passes.absorb(learnt)
                found.duplicates.renumber(part.file.first_record)
                if whole is None:
                    whole = found
                else:
                    whole.absorb(found)
        return whole or Statistics()

    statistics = yield from passes.settled(expressions, run)
    passes.check_names(expressions)
    return statistics


def limits_met(statistics: Statistics) -> list[Problem]:
    text = f"There are more than {MAX_COLUMNS:,} columns. The later ones have no statistics."
    return [Problem("warning", "limit", text)] if statistics.has_too_many_columns else []


def statistics_of(
    where: str | None,
    by: str | None,
    wanted: Wanted,
    layout: Layout,
    mishaps: Mishaps,
    file: File,
    validator: Validator | None,
) -> Job[Statistics]:
    """Those of one file, or of part of one."""
    statistics, progress, row = Statistics(), _COUNTING, layout.shape_in(file)
    filter = Filter(where, row, mishaps)
    grouping = None if by is None else Evaluator(parse(by), row, mishaps)
    for item in layout.blocks(file, validator):
        if isinstance(item, Progress):
            yield (progress := item)
        elif len(rows := (yield from filter.kept(item, progress))):
            block, keys = item.take(rows), None
            if grouping:
                keys = kept(list(map(_key, (yield from grouping.values(block, progress)))))
            yield from statistics.add(block, keys, wanted, progress)
    yield from statistics.settle(progress)
    return statistics


def _key(value: Any) -> Hashable:
    """A value as something that groups can go by. All that are NaN make one."""
    if isinstance(value, list):
        return tuple(map(_key, value))
    if isinstance(value, dict):
        return tuple((key, _key(value[key])) for key in sorted(value))
    if isinstance(value, Record):
        form = None if isinstance(value, Absent) else to_json(value.node)
        return json_text(form) if isinstance(form, dict | list) else form
    key: Hashable = json_scalar(value) if isinstance(value, float) else value
    return key
