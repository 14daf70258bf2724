"""The verdict, above a choice of tables and drawings."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from wirebook_explorer.comparing import report
from wirebook_explorer.comparing.documents import compare, model_of, weights_of
from wirebook_explorer.comparing.results import (
    Change,
    ColumnChange,
    Comparison,
    NodeChange,
    TensorChange,
)
from wirebook_explorer.comparing.tolerance import Tolerance
from wirebook_explorer.comparing.views.graph import changes_view
from wirebook_explorer.comparing.views.sides import Sides
from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.json_text import json_text
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact, Facts, Group, Later, Text
from wirebook_explorer.views.table import Column, Row, Table
from wirebook_explorer.views.tensor import TensorView

_MOST_PROBLEMS = 2


def changes_tab(sides: Sides) -> Job[View]:
    tolerance = Tolerance()
    result = yield from compare(sides.old, sides.new, tolerance, whole_folders=False)
    direction = f"From {sides.old.file.name} (old) to {sides.new.file.name} (new)."
    lines = [
        Text(
            " ".join([direction, *report.remarks(result), *result.notes]),
            "note",
            report.verdict(result, tolerance),
        ),
        *(
            Text(f"{side}: {problem.message}", "warning")
            for side, problems in zip(("Old", "New"), result.problems, strict=True)
            for problem in problems[:_MOST_PROBLEMS]
            if not result.is_whole
        ),
    ]
    sections = list(_sections(sides, result))
    return Group([*lines, Group(sections, "choice")], "fill") if sections else Group(lines)


def _sections(sides: Sides, result: Comparison) -> Iterator[View]:
    if result.series:
        from wirebook_explorer.comparing.views.charts import overlaid_runs

        yield Later("Runs", partial(overlaid_runs, sides))
    for table in report.tables(result):
        if table.rows:
            old, new = model_of(sides.old), model_of(sides.new)
            if table.entries is result.nodes and old and new:
                yield Later(
                    "Graph",
                    partial(changes_view, old.main, new.main, result, partial(_node, sides)),
                )
            yield _table(sides, table)


def _table(sides: Sides, table: report.Table) -> View:
    columns = [
        Column(
            title,
            numeric=n in table.numeric,
            code=not n,
            names=not n,
            width=10 if n in table.numeric else 30,
        )
        for n, title in enumerate(table.titles)
    ]
    rows = [
        Row(cells, getattr(entry, "places", (None, None))[1])
        for cells, entry in zip(table.rows, table.entries, strict=True)
    ]
    return Table.of(f"{table.titles[0]}s", columns, rows, detail=lambda n: _detail(sides, table, n))


def _detail(sides: Sides, table: report.Table, index: int) -> Job[View]:
    entry, (title, *cells) = table.entries[index], table.rows[index]
    facts = [Fact(label, cell) for label, cell in zip(table.titles[1:], cells, strict=True) if cell]
    more: list[View] = []
    if isinstance(entry, NodeChange):
        return _node(sides, entry)
    if isinstance(entry, Change):
        values = ("Old", entry.old), ("New", entry.new)
        facts = [Fact(side, json_text(v), code=True) for side, v in values if v is not None]
        facts += sides.links(entry.places)
    if isinstance(entry, TensorChange):
        facts += sides.links(entry.places)
        if entry.new_name is not None and entry.max_abs_error is not None:
            from wirebook_explorer.comparing.views.difference import difference

            weights = weights_of(sides.old), weights_of(sides.new)
            more = [TensorView((yield from difference(*weights, entry.name, entry.new_name)))]
    if isinstance(entry, ColumnChange) and entry.histogram:
        from wirebook_explorer.comparing.views.charts import OverlayView

        more = [OverlayView(entry)]
    return Group([Facts(items=facts), *more], title=title)


def _node(sides: Sides, node: NodeChange) -> View:
    return Facts(
        node.name, [Fact(node.change.capitalize(), node.detail), *sides.links(node.places)]
    )
