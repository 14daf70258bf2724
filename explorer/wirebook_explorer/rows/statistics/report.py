"""Statistics as the JSON values that `stats --json` prints."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from wirebook_explorer.core.json_text import json_scalar
from wirebook_explorer.core.limits import MAX_COLUMNS
from wirebook_explorer.rows.shapes import Column, Path, Shape, column_at
from wirebook_explorer.rows.statistics.bars import histogram_of
from wirebook_explorer.rows.statistics.counts import Long, order_of
from wirebook_explorer.rows.statistics.distribution import Distribution
from wirebook_explorer.rows.statistics.duplicates import Duplicates
from wirebook_explorer.rows.statistics.summary import Summary
from wirebook_explorer.rows.statistics.tables import Group, Statistics

QUANTILES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
MOST_COMMON = 20
_MOST_DUPLICATES = 10


def report(statistics: Statistics, row: Shape, by: str | None) -> dict[str, Any]:
    columns = columns_of(statistics, row)
    facts = _group(statistics.whole, columns) | {
        "duplicates": duplicates_report(statistics.duplicates)
    }
    if by is None:
        return facts
    keys = sorted(statistics.groups, key=order_of)
    groups = [{"value": _json(key), **_group(statistics.groups[key], columns)} for key in keys]
    return facts | {"by": by, "groups": groups}


def duplicates_report(duplicates: Duplicates) -> dict[str, Any]:
    return {
        "count": duplicates.count,
        "estimated": not duplicates.is_exact,
        "examples": duplicates.examples(_MOST_DUPLICATES),
    }


def columns_of(statistics: Statistics, row: Shape) -> list[Column]:
    """Those that any row has, and every top-level one, in the order of the shape."""
    paths = set(statistics.whole.columns)
    tops = {path[0] for path in paths}
    paths.update([(key,) for key in row.members if key not in tops][: MAX_COLUMNS - len(paths)])
    positions: dict[Path, dict[str, int]] = {}

    def order(column: Column) -> list[tuple[int, str]]:
        for depth, owner in enumerate((row, *column.steps[:-1])):
            if column.path[:depth] not in positions:
                positions[column.path[:depth]] = {key: n for n, key in enumerate(owner.members)}
        return [(positions[column.path[:n]].get(key, 0), key) for n, key in enumerate(column.path)]

    return sorted((column_at(row, path) for path in paths), key=order)


def column_report(column: Column, summary: Summary, rows: int) -> dict[str, Any]:
    numbers, values = summary.numbers, summary.values
    histogram = histogram_of(column, summary)
    has_lengths = summary.rows and (column.is_list or summary.lengths.greatest != 1)
    estimates = {
        "quantiles": not numbers.is_exact,
        "histogram": not histogram.is_exact,
        "distinct": not values.is_exact,
        "top": not values.is_exact,
    }
    quantiles = (
        zip(map(str, QUANTILES), numbers.quantiles(QUANTILES), strict=True) if numbers.count else ()
    )
    return {
        "type": column.shape.label.removeprefix("repeated ") or None,
        "count": summary.count,
        "missing": rows - summary.rows,
        "non_finite": summary.non_finite,
        **_range(numbers),
        "quantiles": dict(quantiles) or None,
        "distinct": min(values.distinct, summary.count),
        "top": [[_json(value), count] for value, count in values.top(MOST_COMMON)],
        "lengths": _range(summary.lengths) if has_lengths else None,
        "sizes": _range(summary.sizes) if summary.sizes.count and not column.shape.enum else None,
        "histogram": {"of": histogram.what, "bars": [list(bar) for bar in histogram.bars]},
        "estimated": [name for name, is_estimate in estimates.items() if is_estimate],
    }


def _group(group: Group, columns: list[Column]) -> dict[str, Any]:
    reports = {
        column.name: column_report(column, group.columns.get(column.path) or Summary(), group.rows)
        for column in columns
    }
    return {"rows": group.rows, "columns": reports}


def _range(numbers: Distribution) -> dict[str, Any]:
    return {"min": numbers.least, "max": numbers.greatest, "mean": numbers.mean}


def _json(value: Hashable) -> Any:
    if isinstance(value, Long):
        return {"start": _json(value.start), "length": value.size}
    if isinstance(value, tuple):
        return list(map(_json, value))
    return {"base64": json_scalar(value)} if isinstance(value, bytes) else json_scalar(value)
