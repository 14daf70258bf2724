"""A comparison on one screen, with what matters most at the top."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from wirebook.cli.console import out
from wirebook.cli.tables import print_table
from wirebook_explorer.comparing.results import Change, ColumnChange, Comparison
from wirebook_explorer.comparing.tolerance import Tolerance
from wirebook_explorer.core.json_text import json_text
from wirebook_explorer.core.wording import byte_size, counted, shortened

_LINES = 30
"""For all the tables together."""
_LINES_AROUND_A_TABLE = 3
_BLOCKS = " ▁▂▃▄▅▆▇█"


class _Table(NamedTuple):
    titles: Sequence[str]
    rows: list[list[str]]
    numeric: Sequence[int] = ()
    """The indexes of the columns that hold numbers."""


def print_comparison(result: Comparison, tolerance: Tolerance) -> None:
    out.print(_verdict(result, tolerance), style="bold", soft_wrap=True)
    for line in (*_remarks(result), *result.notes):
        out.print(line, markup=False, soft_wrap=True)
    tables = [table for table in _tables(result) if table.rows]
    room = _LINES - _LINES_AROUND_A_TABLE * len(tables)
    most = room
    while most > 1 and sum(min(most, len(table.rows)) for table in tables) > room:
        most -= 1
    for titles, rows, numeric in tables:
        out.print()
        print_table(titles, rows[:most], [n in numeric for n in range(len(titles))])
        if len(rows) > most:
            out.print(f"… and {len(rows) - most:,} more, which --json lists", style="dim")


def _verdict(result: Comparison, tolerance: Tolerance) -> str:
    if result.same:
        if result.only_encoding:
            return "The same: only the encoding differs."
        return "The same, within the tolerance." if tolerance else "The same, byte for byte."
    lists: dict[str, Sequence[object]] = {
        "tensor": result.tensors,
        "node": result.nodes,
        "column": result.columns,
        "scalar": result.series,
        "field": result.changes,
    }
    parts = [counted(len(each), noun) for noun, each in lists.items() if each]
    if result.has_more_changes:
        parts[-1] = f"over {parts[-1]}"
    found = f"Different: {', '.join(parts)}." if parts else "Different."
    if result.is_whole:
        return found
    return "Not the same: an input is damaged or cannot be read in full. " + found * bool(parts)


def _remarks(result: Comparison) -> Iterator[str]:
    kinds = Counter(node.change for node in result.nodes)
    if result.nodes or result.renamed_nodes:
        parts = [f"{count:,} {kind}" for kind, count in kinds.items()] or ["no change in structure"]
        renamed = [f"{result.renamed_nodes:,} renamed"] * bool(result.renamed_nodes)
        yield f"Nodes: {', '.join(parts + renamed)}."
    if records := result.records:
        shared = f"{'about ' * records.estimated}{records.shared:,}"
        yield f"Records: {records.old:,} → {records.new:,}, with {shared} in both."
    if any(change.path == "@type" for change in result.changes):
        yield "Their types differ, so their fields are not compared. --as reads both as one type."


def _tables(result: Comparison) -> Iterator[_Table]:
    ops = [each for each in result.facts if each.path.startswith("ops[")]
    facts = [_change(each) for each in result.facts if not each.path.startswith("ops[")]
    yield _Table(("Fact", "Change", "Old", "New"), facts)
    tensors = [
        [
            each.name,
            _from_to(each.old, each.new),
            _figure(each.max_abs_error),
            "" if each.snr_db is None else f"{each.snr_db:.1f}",
            "" if each.differing is None else f"{each.differing:,}",
        ]
        for each in result.tensors
    ]
    yield _Table(("Tensor", "Type", "Max error", "SNR, dB", "Differing"), tensors, (2, 3, 4))
    nodes = [[each.name, each.change, shortened(each.detail, 100)] for each in result.nodes]
    yield _Table(("Node", "Change", "Detail"), nodes)
    counts = [[each.path[5:-2], f"{each.old or 0:,}", f"{each.new or 0:,}"] for each in ops]
    yield _Table(("Op", "Old", "New"), counts, (1, 2))
    columns = [
        [each.name, _from_to(each.old, each.new), f"{each.drift:.3f}", *_histograms(each)]
        for each in result.columns
    ]
    yield _Table(("Column", "Type", "Drift", "Old", "New"), columns, (2,))
    series = [
        [each.tag, each.run, each.change, *map(_figure, (each.old, each.new, each.max_abs_error))]
        for each in result.series
    ]
    titles = ("Scalar", "Run", "Change", "Old last", "New last", "Max error")
    yield _Table(titles, series, (3, 4, 5))
    yield _Table(("Field", "Change", "Old", "New"), list(map(_change, result.changes)))


def _change(change: Change) -> list[str]:
    old = "" if change.change == "added" else _value(change.old)
    new = "" if change.change == "removed" else _value(change.new)
    return [change.path, change.change, old, new]


def _value(value: Any) -> str:
    if isinstance(value, dict) and "@bytes" in value:
        return byte_size(value["@bytes"])
    return shortened(json_text(value), 40)


def _from_to(old: str | None, new: str | None) -> str:
    if old is None or new is None:
        return f"added {new}" if old is None else f"removed {old}"
    return old if old == new else f"{old} → {new}"


def _figure(number: float | None) -> str:
    return "" if number is None else f"{number:.4g}"


def _histograms(column: ColumnChange) -> list[str]:
    """Both on one scale."""
    sides = [old for _, old, _ in column.histogram], [new for _, _, new in column.histogram]
    tallest = max([*sides[0], *sides[1]], default=0) or 1
    return [
        "".join(_BLOCKS[math.ceil(share / tallest * (len(_BLOCKS) - 1))] for share in side)
        for side in sides
    ]
