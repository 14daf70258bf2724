"""How the columns of two data sets differ, and how many records they share."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from wirebook_explorer.comparing.results import ColumnChange, RecordCounts, kind_of
from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.wording import rounded, shortened
from wirebook_explorer.document.document import Document
from wirebook_explorer.rows.queries.passes import Passes
from wirebook_explorer.rows.statistics.counts import Long, order_of
from wirebook_explorer.rows.statistics.distribution import Distribution
from wirebook_explorer.rows.statistics.duplicates import Duplicates
from wirebook_explorer.rows.statistics.gathering import gather
from wirebook_explorer.rows.statistics.report import columns_of
from wirebook_explorer.rows.statistics.summary import Summary

_BARS = 16
_STANDARD_ERRORS = 3


class _Column(NamedTuple):
    type: str
    summary: Summary
    presence: float
    """The share of rows that have it."""


class DataSet(NamedTuple):
    rows: int
    columns: dict[str, _Column]
    duplicates: Duplicates
    has_too_many_columns: bool


def data_set(document: Document) -> Job[DataSet]:
    passes = Passes(document.rows(), document.lens.run_shards)
    statistics = yield from gather(passes)
    rows, columns = statistics.whole.rows, {}
    for column in columns_of(statistics, passes.rows.shape):
        if (summary := statistics.whole.columns.get(column.path)) and summary.rows:
            type = column.shape.label.removeprefix("repeated ")
            columns[column.name] = _Column(type, summary, summary.rows / rows)
    return DataSet(rows, columns, statistics.duplicates, statistics.has_too_many_columns)


def record_counts(old: DataSet, new: DataSet) -> RecordCounts:
    """A record that one has twice and the other three times is shared twice."""
    zeros = max(each.duplicates.fingerprints()[0] for each in (old, new))
    (_, olds, old_counts), (_, news, new_counts) = (
        each.duplicates.fingerprints(zeros) for each in (old, new)
    )
    _, i, j = np.intersect1d(olds, news, assume_unique=True, return_indices=True)
    shared = int(np.minimum(old_counts[i], new_counts[j]).sum()) << zeros
    return RecordCounts(old.rows, new.rows, min(shared, old.rows, new.rows), zeros > 0)


def column_changes(old: DataSet, new: DataSet) -> list[ColumnChange]:
    """The largest drift first."""
    changes = []
    for name in old.columns | new.columns:
        before, after = old.columns.get(name), new.columns.get(name)
        bars: list[tuple[str, float, float]] = []
        if not before or not after:
            drift = max(each.presence for each in (before, after) if each)
        elif before.type != after.type:
            drift = 1.0
        else:
            drift, bars = max(_distances(before, after)), _bars(before.summary, after.summary)
        if drift:
            types = before.type if before else None, after.type if after else None
            changes.append(ColumnChange(name, kind_of(before, after), drift, *types, bars))
    return sorted(changes, key=lambda change: -change.drift)


def _distances(old: _Column, new: _Column) -> Iterator[float]:
    """Each way in which a column can drift, from 0 to 1."""
    before, after = old.summary, new.summary
    yield abs(old.presence - new.presence)
    yield _largest_gap(before.lengths, after.lengths)
    if before.count and after.count:
        yield abs(before.non_finite / before.count - after.non_finite / after.count)
        if before.numbers.count and after.numbers.count:
            yield _largest_gap(before.numbers, after.numbers)
        else:
            yield _largest_gap(before.sizes, after.sizes)
            differences = [ours - theirs for _, ours, theirs in _categories(before, after)]
            yield min(1, (sum(map(abs, differences)) + abs(sum(differences))) / 2)


def _largest_gap(old: Distribution, new: Distribution) -> float:
    """The Kolmogorov–Smirnov statistic: the largest gap between the cumulative shares."""
    if not old.count or not new.count:
        return 0
    edges = np.union1d(old.numbers(), new.numbers()).tolist()
    return float(np.abs(_shares_below(old, edges) - _shares_below(new, edges)).max())


def _shares_below(numbers: Distribution, edges: list[float]) -> Any:
    return np.array(numbers.counts_below(edges)) / numbers.count


def _categories(old: Summary, new: Summary) -> list[tuple[Any, float, float]]:
    """The commonest values, then any whose share changed by more than chance, with their shares.

    Counting every rare value would give two samples of unique ids the greatest drift.
    """
    olds, news = (dict(each.values.top(each.count)) for each in (old, new))
    totals = {value: olds.get(value, 0) + news.get(value, 0) for value in olds | news}
    found = []
    for rank, value in enumerate(sorted(totals, key=lambda v: (-totals[v], order_of(v)))):
        before, after = olds.get(value, 0) / old.count, news.get(value, 0) / new.count
        variance = totals[value] / (old.count + new.count) * (1 / old.count + 1 / new.count)
        is_common = rank < _BARS and totals[value] > 1
        if is_common or abs(before - after) > _STANDARD_ERRORS * math.sqrt(variance):
            found.append((value, before, after))
    return found


def _bars(old: Summary, new: Summary) -> list[tuple[str, float, float]]:
    """For numbers, ranges of one width, each labelled with its start."""
    if not old.count or not new.count:
        return []
    if not old.numbers.count or not new.numbers.count:
        return [
            (_label(value), ours, theirs) for value, ours, theirs in _categories(old, new)[:_BARS]
        ]
    least = min(float(each.numbers.least or 0) for each in (old, new))
    greatest = max(float(each.numbers.greatest or 0) for each in (old, new))
    width = greatest / _BARS - least / _BARS
    if old.numbers.is_whole and new.numbers.is_whole:
        width = math.ceil(width + 1 / _BARS)
    edges = sorted({least + n * width for n in range(_BARS) if least + n * width <= greatest})
    olds, news = (
        np.diff(_shares_below(each.numbers, edges), append=1).tolist() for each in (old, new)
    )
    return list(zip(rounded(edges), olds, news, strict=True))


def _label(value: Any) -> str:
    return shortened(str(value.start if isinstance(value, Long) else value), 40)
