"""What a table of rows does by reading all of them: searching, sorting, counting and saving."""

from __future__ import annotations

import ast
import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from wirebook_explorer.core.jobs import Job, Progress, Shared
from wirebook_explorer.core.limits import MAX_SORTED_ROWS, MAX_TABLE_COLUMNS
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.wording import counted
from wirebook_explorer.rows.expressions.completion import filter_for
from wirebook_explorer.rows.expressions.records import Record, plain
from wirebook_explorer.rows.expressions.syntax import ExpressionError, parse
from wirebook_explorer.rows.indexes import RowIndex
from wirebook_explorer.rows.queries import answers
from wirebook_explorer.rows.queries.passes import Passes
from wirebook_explorer.rows.queries.query import Query
from wirebook_explorer.rows.row_set import RowSet
from wirebook_explorer.rows.shapes import Column
from wirebook_explorer.rows.statistics import wording
from wirebook_explorer.rows.statistics.gathering import gather
from wirebook_explorer.rows.statistics.report import column_report, duplicates_report
from wirebook_explorer.rows.statistics.summary import Summary

T = TypeVar("T")

_SORTED_CHARACTERS = 256
_COMMONEST = 5


class _Matches(NamedTuple):
    rows: Sequence[int]
    warnings: list[str]


class Questions:
    """It keeps the latest answer of each kind. A `query` is what the search box holds."""

    def __init__(self, rows: RowSet, index: RowIndex) -> None:
        self._rows, self._index = rows, index
        self._latest: dict[str, tuple[object, Shared[Any]]] = {}
        self._mistake: tuple[str, ExpressionError] | None = None
        self._last_order: Sequence[int] | None = None

    def matches(self, query: str) -> Job[Sequence[int]]:
        """The numbers of the rows that it keeps. Raises ExpressionError."""
        return (yield from self._matches(query)).rows

    def arranged(
        self, query: str, column: Column | None, descending: bool
    ) -> Job[tuple[Sequence[int], dict[str, Any]]]:
        """Those rows in order, and what to tell the user. After a mistake, the last rows again."""
        try:
            order, warnings = yield from self._matches(query)
        except ExpressionError as error:
            text, start, end = error.text, error.start, error.end
            parts = {"before": text[:start], "wrong": text[start:end], "after": text[end:]}
            last = range(self._index.count) if self._last_order is None else self._last_order
            return last, {"mistake": parts | {"message": str(error)}}
        if column and len(order) <= MAX_SORTED_ROWS:
            request = (query, column.path, descending)
            order = yield from self._once(
                "order", request, lambda: self._sorted(*request[::2], column)
            )
        elif descending and not column:
            order = order[::-1]
        self._last_order = order
        return order, {"warnings": warnings}

    def narrowed(self, query: str, filter: str) -> str:
        try:
            first = self._filter(query)
            tree = parse(first).tree if first else None
        except ExpressionError:
            first = tree = None
        if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.Or):
            first = f"({first})"
        return filter if not first else first if first.endswith(filter) else f"{first} and {filter}"

    def statistics(self, query: str, columns: Sequence[Column]) -> Job[dict[str, Any]]:
        is_wide = len(self._rows.shape.members) > MAX_TABLE_COLUMNS
        wanted = frozenset(column.path[0] for column in columns) if is_wide else None

        def count() -> Job[Any]:
            return gather(Passes(self._rows, None), self._filter(query), wanted=wanted)

        found = yield from self._once("statistics", (query, wanted), count)
        reports = []
        for column in columns:
            summary, rows = found.whole.columns.get(column.path), found.whole.rows
            reports.append(_figures(column, summary, rows) if summary else None)
            yield Progress("Counting values")
        duplicates = duplicates_report(found.duplicates)
        text = "" if is_wide else wording.duplicates_text(duplicates, len(self._rows.files) > 1)
        return {"columns": reports, "duplicates": text}

    def write(self, query: str, columns: dict[str, Column], suffix: str | None) -> Iterator[Piece]:
        """Whole rows, unless there are `columns`, by title."""
        select = {title: column.expression for title, column in columns.items()}
        asked = Query(self._rows, None, self._filter(query), select)
        yield from asked.prepare()
        if suffix is None:
            yield from answers.own_format(asked)
        else:
            yield from (
                answers.csv_lines(asked) if suffix == ".csv" else answers.json_lines(asked, "error")
            )

    def note_on_saving(self, query: str, unit: str) -> Iterator[Piece]:
        kept, total = len((yield from self.matches(query))), self._index.count
        if kept < total:
            note = f"Saved the {kept:,} of {counted(total, unit)} that match the search."
            yield Problem("warning", "filtered", note)

    def _filter(self, query: str) -> str | None:
        return filter_for(query, self._rows.shape) if query.strip() else None

    def _once(self, kind: str, request: object, start: Callable[[], Job[T]]) -> Job[T]:
        if kind not in self._latest or self._latest[kind][0] != request:
            self._latest[kind] = request, Shared(start)
        return self._latest[kind][1].wait()

    def _matches(self, query: str) -> Job[_Matches]:
        """A mistake is remembered too, since it may have taken every row to find."""
        if self._mistake and self._mistake[0] == query:
            raise self._mistake[1]
        try:
            return (yield from self._once("matches", query, lambda: self._find(query)))
        except ExpressionError as error:
            self._mistake = query, error.with_traceback(None)
            raise

    def _find(self, query: str) -> Job[_Matches]:
        if not query.strip() and self._index.is_complete:
            return _Matches(range(self._index.count), [])
        asked, rows, first = Query(self._rows, None, self._filter(query)), array("q"), 0
        yield from asked.prepare()
        for mask in (yield from asked.masks()):
            for indexes in mask.indexes():
                rows.frombytes((indexes + first).tobytes())
            first += mask.rows
        return _Matches(rows, [problem.message for problem in asked.problems])

    def _sorted(self, query: str, descending: bool, column: Column) -> Job[Sequence[int]]:
        """Rows that lack the column come last either way."""
        rows = yield from self.matches(query)
        asked = Query(self._rows, None, self._filter(query), [column.expression])
        yield from asked.prepare()
        keys: list[tuple[int, Any] | None] = []
        for values in asked.written(answers.first_column):
            if isinstance(values, list):
                keys += map(_sort_key, values)
            else:
                yield Progress("Sorting", len(keys), len(rows))
        pairs = [(key, row) for key, row in zip(keys, rows, strict=False) if key]
        pairs.sort(key=lambda pair: pair[0], reverse=descending)
        lacking = [row for key, row in zip(keys, rows, strict=False) if not key]
        return array("q", [row for _, row in pairs] + lacking)


def _sort_key(value: Any) -> tuple[int, Any] | None:
    """Numbers, then text, then all else by size. A list goes by its first element."""
    while isinstance(value, list):
        value = value[0] if value else None
    value = plain(value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, int | float):
        return 0, value
    if isinstance(value, str):
        return 1, value[:_SORTED_CHARACTERS].casefold()
    if isinstance(value, Record):
        return 2, value.node.place.end - value.node.place.start
    return 2, len(value)


def _figures(column: Column, summary: Summary, rows: int) -> dict[str, Any]:
    facts = column_report(column, summary, rows)
    estimated, figure = facts["estimated"], wording.figure
    quantiles = {
        share: figure(number, "quantiles" in estimated)
        for share, number in (facts["quantiles"] or {}).items()
    }
    commonest = [
        f"{wording.value_text(value, 24)} ({figure(count, 'top' in estimated)})"
        for value, count in facts["top"][:_COMMONEST]
        if count > 1
    ]
    figures = {
        "Values": figure(facts["count"]),
        "Missing": figure(facts["missing"]),
        "NaN or infinite": facts["non_finite"] and figure(facts["non_finite"]),
        "Distinct": figure(facts["distinct"], "distinct" in estimated),
        "Range": quantiles and f"{figure(facts['min'])} to {figure(facts['max'])}",
        "Mean": figure(facts["mean"]),
        "Quartiles": quantiles and " · ".join(quantiles[each] for each in ("0.25", "0.5", "0.75")),
        "1% and 99%": quantiles and f"{quantiles['0.01']} · {quantiles['0.99']}",
        "In a row": facts["lengths"] and wording.lengths_text(facts["lengths"]),
        "Length": facts["sizes"] and wording.lengths_text(facts["sizes"]),
        "Commonest": ", ".join(commonest),
    }
    bars = [
        {
            "label": label,
            "count": count,
            "text": figure(count, "histogram" in estimated),
            "filter": test,
        }
        for label, count, test in facts["histogram"]["bars"]
    ]
    return {
        "figures": [pair for pair in figures.items() if pair[1]],
        "hasEstimates": bool(estimated),
        "barsOf": facts["histogram"]["of"],
        "bars": bars,
    }
