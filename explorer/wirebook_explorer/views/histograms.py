"""A distribution over steps, as ridges or as bands between its percentiles."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.source import Place
from wirebook_explorer.core.wording import rounded
from wirebook_explorer.views.base import View, action
from wirebook_explorer.views.table import Cell, Column, Row, Table
from wirebook_explorer.views.timeline import STEP_COLUMN, TIME_COLUMN, clock_time, number_text
from wirebook_explorer.views.tracks import Track
from wirebook_explorer.wire.columns.numbers import Array

_BINS = 40
_MOST_DRAWN = 60
_SHARES = (0, 0.0668, 0.1587, 0.3085, 0.5, 0.6915, 0.8413, 0.9332, 1)
"""The extremes, the median, and where a normal distribution is 0.5, 1 and 1.5 deviations out."""
_LARGEST_EDGE = 1e300
"""So that the distance between any two edges is finite."""


class HistogramsView(View):
    kind = "histograms"

    def __init__(self, track: Track, buckets: Callable[[int], Array]) -> None:
        """`buckets` gives one point's rows of left edge, right edge and count."""
        self.title, self._track, self._buckets = track.tag, track, buckets

    def describe(self) -> dict[str, Any]:
        return {"run": self._track.run}

    @action
    def chart(self) -> Job[dict[str, Any]]:
        """Histograms at even intervals, the first and last among them, on the same bins."""
        count = len(self._track)
        chosen = np.linspace(0, count - 1, min(count, _MOST_DRAWN)).round().astype(int).tolist()
        curves = {}
        for index in chosen:
            if curve := _cumulative(self._buckets(index)):
                curves[index] = curve
            yield Progress("Reading histograms", index, count)
        low = min((float(edges[0]) for edges, _ in curves.values()), default=0)
        high = max((float(edges[-1]) for edges, _ in curves.values()), default=0)
        if low == high:
            margin = max(0.5, abs(low) / 2)
            low, high = low - margin, high + margin
        bins = np.linspace(low, high, _BINS + 1)
        slices = [self._slice(index, *curve, bins) for index, curve in curves.items()]
        return {"count": count, "edges": bins, "slices": slices}

    @action
    def place(self, point: int) -> Place:
        return self._track.place(point)

    @action
    def table(self) -> View:
        """Every step, each leading to its buckets as they are stored."""
        names = ("Min", "Median", "Max", "Count")
        figures = [Column(name, numeric=True, width=9) for name in names]
        columns = [STEP_COLUMN, *figures, TIME_COLUMN]
        return Table(self.title, columns, self._track.__len__, self._row, detail=self._detail)

    def _slice(self, index: int, edges: Array, totals: Array, bins: Array) -> dict[str, Any]:
        below = np.interp(bins, edges, totals)
        below[0], below[-1] = 0, totals[-1]
        point = self._track.point(index)
        return {
            "point": index,
            "step": float(point.step),
            "time": point.time,
            "total": float(totals[-1]),
            "counts": np.diff(below),
            "percentiles": _percentiles(edges, totals),
        }

    def _row(self, index: int) -> Row:
        point = self._track.point(index)
        figures = ["", "", "", "0"]
        if curve := _cumulative(self._buckets(index)):
            edges, totals = curve
            minimum_median_maximum = _percentiles(edges, totals)[:: len(_SHARES) // 2]
            figures = rounded(minimum_median_maximum.tolist(), 4)
            figures.append(number_text(float(totals[-1])))
        return Row([point.step, *figures, clock_time(point.time)], self._track.place(index))

    def _detail(self, index: int) -> View:
        title = f"{self.title} at step {self._track.point(index).step:,}"
        return buckets_table(title, self._buckets(index), self._track.place(index))


def buckets_table(title: str, buckets: Array, place: Place) -> Table:
    counts = buckets[:, 2]
    tallest = float(counts[np.isfinite(counts)].max(initial=0))

    def row(index: int) -> Row:
        left, right, count = buckets[index].tolist()
        share = count / tallest if 0 < count <= tallest else 0
        return Row([*rounded([left, right]), Cell(number_text(count), share=share)], place)

    columns = [Column(name, numeric=True, width=12) for name in ("From", "To", "Count")]
    return Table(title, columns, len(buckets), row, when_empty="This histogram has no buckets.")


def _cumulative(buckets: Array) -> tuple[Array, Array] | None:
    """Rising edges and the count below each, taking values to lie evenly within their bucket."""
    counts = buckets[:, 2]
    buckets = buckets[(counts > 0) & (counts < 1e100) & ~np.isnan(buckets).any(axis=1)]
    if not len(buckets):
        return None
    edges = np.maximum.accumulate(buckets[:, :2].ravel().clip(-_LARGEST_EDGE, _LARGEST_EDGE))
    return edges, np.concatenate([[0], np.repeat(np.cumsum(buckets[:, 2]), 2)[:-1]])


def _percentiles(edges: Array, totals: Array) -> Array:
    values: Array = np.interp(_SHARES, totals / totals[-1], edges)
    return values
