"""A comparison in words and tables, for the terminal and the explorer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from wirebook_explorer.comparing.results import Change, Comparison
from wirebook_explorer.comparing.tolerance import Tolerance
from wirebook_explorer.core.json_text import json_text
from wirebook_explorer.core.wording import byte_size, counted, shortened


class Table(NamedTuple):
    titles: Sequence[str]
    rows: list[list[str]]
    entries: Sequence[object]
    """The difference behind each row."""
    numeric: Sequence[int] = ()
    """The indexes of the columns that hold numbers."""


def verdict(result: Comparison, tolerance: Tolerance) -> str:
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


def remarks(result: Comparison) -> Iterator[str]:
    kinds = Counter(node.change for node in result.nodes)
    if result.nodes or result.renamed_nodes:
        parts = [f"{count:,} {kind}" for kind, count in kinds.items()] or ["no change in structure"]
        renamed = [f"{result.renamed_nodes:,} renamed"] * bool(result.renamed_nodes)
        yield f"Nodes: {', '.join(parts + renamed)}."
    if records := result.records:
        shared = f"{'about ' * records.estimated}{records.shared:,}"
        yield f"Records: {records.old:,} → {records.new:,}, with {shared} in both."
    if any(change.path == "@type" for change in result.changes):
        yield "Their types differ, so their fields are not compared."


def tables(result: Comparison) -> Iterator[Table]:
    ops = [each for each in result.facts if each.path.startswith("ops[")]
    facts = [each for each in result.facts if not each.path.startswith("ops[")]
    yield Table(("Fact", "Change", "Old", "New"), list(map(_change, facts)), facts)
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
    yield Table(
        ("Tensor", "Type", "Max error", "SNR, dB", "Differing"), tensors, result.tensors, (2, 3, 4)
    )
    nodes = [[each.name, each.change, shortened(each.detail, 100)] for each in result.nodes]
    yield Table(("Node", "Change", "Detail"), nodes, result.nodes)
    counts = [[each.path[5:-2], f"{each.old or 0:,}", f"{each.new or 0:,}"] for each in ops]
    yield Table(("Op", "Old", "New"), counts, ops, (1, 2))
    columns = [
        [each.name, _from_to(each.old, each.new), f"{each.drift:.3f}"] for each in result.columns
    ]
    yield Table(("Column", "Type", "Drift"), columns, result.columns, (2,))
    series = [
        [each.tag, each.run, each.change, *map(_figure, (each.old, each.new, each.max_abs_error))]
        for each in result.series
    ]
    titles = ("Scalar", "Run", "Change", "Old last", "New last", "Max error")
    yield Table(titles, series, result.series, (3, 4, 5))
    yield Table(
        ("Field", "Change", "Old", "New"), list(map(_change, result.changes)), result.changes
    )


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
