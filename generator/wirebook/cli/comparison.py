"""A comparison on one screen, with what matters most at the top."""

from __future__ import annotations

import math

from wirebook.cli.console import out
from wirebook.cli.tables import print_table
from wirebook_explorer.comparing import report
from wirebook_explorer.comparing.results import ColumnChange, Comparison
from wirebook_explorer.comparing.tolerance import Tolerance

_LINES = 30
"""For all the tables together."""
_LINES_AROUND_A_TABLE = 3
_BLOCKS = " ▁▂▃▄▅▆▇█"


def print_comparison(result: Comparison, tolerance: Tolerance) -> None:
    out.print(report.verdict(result, tolerance), style="bold", soft_wrap=True)
    for line in (*report.remarks(result), *result.notes):
        out.print(line, markup=False, soft_wrap=True)
    tables = [table for table in report.tables(result) if table.rows]
    room = _LINES - _LINES_AROUND_A_TABLE * len(tables)
    most = room
    while most > 1 and sum(min(most, len(table.rows)) for table in tables) > room:
        most -= 1
    for titles, rows, entries, numeric in tables:
        if entries is result.columns:
            titles = (*titles, "Old", "New")
            rows = [row + _histograms(c) for row, c in zip(rows, result.columns, strict=True)]
        out.print()
        print_table(titles, rows[:most], [n in numeric for n in range(len(titles))])
        if len(rows) > most:
            out.print(f"… and {len(rows) - most:,} more, which --json lists", style="dim")


def _histograms(column: ColumnChange) -> list[str]:
    """Both on one scale."""
    sides = [old for _, old, _ in column.histogram], [new for _, _, new in column.histogram]
    tallest = max([*sides[0], *sides[1]], default=0) or 1
    return [
        "".join(_BLOCKS[math.ceil(share / tallest * (len(_BLOCKS) - 1))] for share in side)
        for side in sides
    ]
