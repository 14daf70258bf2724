"""A table of any length, whose rows are made only when they are looked at."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

from wirebook_explorer.core.jobs import Job, Progress, Shared
from wirebook_explorer.core.limits import MAX_SORTED_ROWS
from wirebook_explorer.core.source import Place
from wirebook_explorer.views.base import Image, View, action, made

_STEP = 256


@dataclass(frozen=True, slots=True)
class Column:
    title: str
    _: KW_ONLY
    note: str = ""
    """Small print under the title, such as a type."""
    numeric: bool = False
    """Aligned right."""
    code: bool = False
    """Set in monospace."""
    names: bool = False
    """It holds names, which are cut where they agree with those around them if room is short."""
    width: int = 16
    """About how many characters it needs. Spare room is shared in proportion."""


@dataclass(frozen=True, slots=True)
class Cell:
    """A cell that is more than its text."""

    text: str
    _: KW_ONLY
    place: Place | None = None
    """Where it comes from, when that is narrower than its row."""
    order: float | None = None
    """What it sorts by, such as the bytes behind `1.5 kB`."""
    share: float | None = None
    """From 0 to 1, drawn as a bar behind the text."""
    image: Image | None = None
    warning: bool = False


CellValue: TypeAlias = str | int | Cell
"""An int is printed with thousands separators."""


@dataclass(frozen=True, slots=True)
class Row:
    cells: Sequence[CellValue]
    place: Place | None = None


class Table(View):
    """The page shows a short table whole, and scrolls, searches and sorts a long one.

    `count` may be a function, for a table that grows while its file is read. `detail` gives a row's
    view for the detail pane. `search_text` and `sort_cell` are quicker than making a whole row.
    `unit` names a row ("record") and offers a box that jumps to one by number, counted from 0.
    """

    kind = "table"

    def __init__(
        self,
        title: str,
        columns: Sequence[Column],
        count: int | Callable[[], int],
        row: Callable[[int], Row],
        *,
        detail: Callable[[int], View | Job[View]] | None = None,
        search_text: Callable[[int], str] | None = None,
        sort_cell: Callable[[int, int], CellValue] | None = None,
        unit: str | None = None,
        has_images: bool = False,
        when_empty: str = "None.",
    ) -> None:
        self.title, self.columns, self.row = title, columns, row
        self._count, self._detail, self._search_text = count, detail, search_text
        self._sort_cell = sort_cell or (lambda index, column: row(index).cells[column])
        self._options: dict[str, Any] = {
            "unit": unit,
            "hasImages": has_images,
            "whenEmpty": when_empty,
        }
        self._request: object = None
        self._order: Shared[Sequence[int]] | None = None
        """The rows' indexes as the last `_request` arranged them."""

    @classmethod
    def of(
        cls, title: str, columns: Sequence[Column], rows: Sequence[Row], **options: Any
    ) -> Table:
        return cls(title, columns, len(rows), rows.__getitem__, **options)

    @property
    def count(self) -> int:
        return self._count() if callable(self._count) else self._count

    def describe(self) -> dict[str, Any]:
        return {
            "columns": list(self.columns),
            "count": self.count,
            "grows": callable(self._count),
            "mostSorted": MAX_SORTED_ROWS,
            "hasDetail": self._detail is not None,
            **self._options,
        }

    @action
    def rows(
        self,
        start: int,
        count: int,
        query: str = "",
        sort: int | None = None,
        descending: bool = False,
    ) -> Job[dict[str, Any]]:
        """Part of the rows that hold every word of `query`, ordered by the column `sort`."""
        request = (query, sort, descending, self.count)
        if self._order is None or self._request != request:
            self._request, self._order = request, Shared(lambda: self._arrange(*request))
        return (yield from self._page((yield from self._order.wait()), start, count))

    def _page(self, order: Sequence[int], start: int, count: int) -> Job[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        for index in order[start : start + count]:
            yield Progress("Reading rows", len(rows), count)
            row = self.row(index)
            rows.append({"index": index, "cells": list(row.cells), "place": row.place})
        return {"total": len(order), "rows": rows}

    @action
    def detail(self, index: int) -> Job[View | None]:
        make = self._detail
        return (yield from made(lambda: make(index))) if make else None

    def _arrange(
        self, query: str, sort: int | None, descending: bool, count: int
    ) -> Job[Sequence[int]]:
        order: Sequence[int] = range(count)
        if words := query.casefold().split():
            matches = array("q")
            for index in order:
                if index % _STEP == _STEP - 1:
                    yield Progress("Searching", index, count)
                text = self._text_of(index).casefold()
                if all(word in text for word in words):
                    matches.append(index)
            order = matches
        if sort is None or len(order) > MAX_SORTED_ROWS:
            return order
        keys: dict[int, tuple[bool, float, str]] = {}
        for index in order:
            if len(keys) % _STEP == _STEP - 1:
                yield Progress("Sorting", len(keys), len(order))
            keys[index] = _sort_key(self._sort_cell(index, sort))
        return sorted(order, key=keys.__getitem__, reverse=descending)

    def _text_of(self, index: int) -> str:
        if self._search_text:
            return self._search_text(index)
        return "\n".join(map(cell_text, self.row(index).cells))


def cell_text(cell: CellValue) -> str:
    return cell.text if isinstance(cell, Cell) else str(cell)


def _sort_key(cell: CellValue) -> tuple[bool, float, str]:
    """Numbers in order, then text in order."""
    text = cell_text(cell)
    number = cell.order if isinstance(cell, Cell) and cell.order is not None else _number_in(text)
    if isinstance(number, float) and math.isnan(number):
        return True, 0, text.casefold()
    return False, number, ""


def _number_in(text: str) -> float:
    """NaN if it is no number. An integer stays one, since a float holds only 53 bits of it."""
    for parse in (int, float):
        with suppress(ValueError):
            return parse(text)
    return math.nan
