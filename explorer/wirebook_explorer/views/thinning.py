"""From any number of points to the few thousand that draw the same line.

Each pixel column keeps its first, last, lowest and highest point, so no spike is lost.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.views.tracks import Points, Track
from wirebook_explorer.wire.columns.numbers import Array

Axis = Literal["step", "relative", "clock"]

_MOST_PER_COLUMN = 24
"""A line that doubles back on itself more than this allows is drawn as its envelope."""
_NEGLIGIBLE_WEIGHT = 1e-40


class Trace(NamedTuple):
    """Some of a track's points, ready to draw."""

    point: Array
    """Their indexes in the track."""
    x: Array
    y: Array
    smoothed: Array
    step: Array
    time: Array
    restarts: Array
    """How often the step had gone backwards by then. The line breaks where this changes."""

    def take(self, rows: Array) -> Trace:
        return Trace(*(column[rows] for column in self))

    def where(self, keep: Array) -> Trace:
        return self if keep.all() else self.take(np.flatnonzero(keep))

    def joined(self, other: Trace) -> Trace:
        return Trace(*map(np.concatenate, zip(self, other, strict=True)))


_NOTHING = Trace(*[np.zeros(0)] * len(Trace._fields))


@dataclass(frozen=True, slots=True)
class Frame:
    """What a chart shows: `low..high` of an axis across `width` pixels."""

    axis: Axis
    low: float
    high: float
    width: int
    smoothing: float = 0
    log: bool = False

    def columns(self, x: Array) -> Array:
        """The pixel column of each x. All that is off the chart on one side shares a column."""
        scale = self.width / (self.high - self.low) if self.high > self.low else 1
        with np.errstate(all="ignore"):
            pixels = (x - self.low) * scale + 1
            return np.clip(pixels, 0, self.width + 2, out=pixels).astype(np.int32)


@dataclass(slots=True)
class Thinned:
    line: Trace
    not_finite: Trace
    """NaNs and infinities, which are marked rather than joined."""
    not_finite_count: int = 0
    not_positive_count: int = 0
    """Finite points that a log scale has no room for."""
    restart_count: int = 0
    is_envelope: bool = False
    """Whether `line` is ordered by x, not as written."""


def x_values(track: Track, points: Points, axis: Axis) -> Array:
    if axis == "step":
        return points.step.astype(np.float64)
    with np.errstate(all="ignore"):
        return points.time - track.point(0).time if axis == "relative" else points.time


def extent(tracks: list[Track], axis: Axis) -> Job[tuple[float, float, bool]]:
    """The lowest and highest x, and whether any value is above zero."""
    low, high, has_positive = math.inf, -math.inf, False
    for track in tracks:
        for points in track.windows():
            x = x_values(track, points, axis)
            x = x if axis == "step" else x[np.isfinite(x)]
            low, high = min(low, x.min(initial=low)), max(high, x.max(initial=high))
            has_positive = has_positive or bool((points.value > 0).any())
            yield Progress("Drawing")
    return (float(low), float(high), has_positive) if low <= high else (0, 0, has_positive)


def thin(track: Track, frame: Frame) -> Job[Thinned]:
    result = Thinned(_NOTHING, _NOTHING)
    smoother = Smoother(frame.smoothing)
    is_short = len(track) <= 2 * frame.width
    for trace in _traces(track, frame.axis):
        done, result.restart_count = int(trace.point[-1]) + 1, int(trace.restarts[-1])
        trace = _without_non_finite(trace.where(np.isfinite(trace.x)), frame, result)
        if frame.smoothing:
            trace = trace._replace(smoothed=smoother.feed(trace.y, trace.restarts))
        if frame.log:
            result.not_positive_count += int(np.count_nonzero(trace.y <= 0))
            trace = trace.where(trace.y > 0)
        result.line = result.line.joined(trace if is_short else _extremes(trace, frame))
        if result.is_envelope or len(result.line.x) > _MOST_PER_COLUMN * frame.width:
            result.line, result.is_envelope = _envelope(result.line, frame), True
        yield Progress("Drawing", done, len(track))
    return result


def point_at(track: Track, step: int, axis: Axis, smoothing: float) -> Job[Trace]:
    """The last point that was logged at a step, if any was."""
    found, smoother = _NOTHING, Smoother(smoothing)
    for trace in _traces(track, axis):
        smoothed, finite = trace.y.astype(np.float64), np.isfinite(trace.y)
        if smoothing:
            smoothed[finite] = smoother.feed(trace.y[finite], trace.restarts[finite])
        if len(rows := np.flatnonzero(trace.step == step)):
            found = trace._replace(smoothed=smoothed).take(rows[-1:])
        yield Progress("Comparing runs")
    return found


class Smoother:
    """TensorBoard's debiased moving average, fed a window at a time. A restart starts it afresh."""

    def __init__(self, weight: float) -> None:
        self._weight = weight
        self._sum, self._age, self._restarts = 0.0, 0, 0

    def feed(self, values: Array, restarts: Array) -> Array:
        if not len(values):
            return values
        weight, count = self._weight, len(values)
        if restarts[0] != self._restarts:
            self._sum, self._age = 0.0, 0
        ages = np.arange(count, dtype=np.intp) + self._age
        restarted = restarts[0] != restarts[-1]
        if restarted:
            is_first = np.diff(restarts, prepend=restarts[0]) != 0
            ages -= np.maximum.accumulate(ages * is_first)
        sums = values.astype(np.float64) * (1 - weight)
        sums[0] += self._sum * weight
        # Each pass doubles how far back every sum reaches.
        reach = 1
        while reach < count and weight**reach > _NEGLIGIBLE_WEIGHT:
            earlier = sums[:-reach] * weight**reach
            sums[reach:] += earlier * (ages[reach:] >= reach) if restarted else earlier
            reach *= 2
        self._sum, self._age, self._restarts = sums[-1], int(ages[-1]) + 1, restarts[-1]
        # Remove the bias towards zero, from the points early enough for it to show in a double.
        young = np.flatnonzero(ages < math.log(1e-17, weight))
        sums[young] /= 1 - weight ** (ages[young] + 1)
        return sums


def _traces(track: Track, axis: Axis) -> Iterator[Trace]:
    """All of a track's points, a window at a time, not yet smoothed."""
    first, last_step, restarts = 0, track.point(0).step, 0
    for points in track.windows():
        step, count = points.step, len(points.step)
        falls = np.empty(count, np.bool_)
        falls[0] = int(step[0]) < last_step
        np.less(step[1:], step[:-1], out=falls[1:])
        so_far = np.cumsum(falls, dtype=np.int32) if falls.any() else np.zeros(count, np.int32)
        indexes = np.arange(first, first + count, dtype=np.int32)
        x = x_values(track, points, axis)
        yield Trace(indexes, x, points.value, points.value, step, points.time, so_far + restarts)
        first, last_step, restarts = first + count, int(step[-1]), restarts + int(so_far[-1])


def _without_non_finite(trace: Trace, frame: Frame, result: Thinned) -> Trace:
    """Move NaNs and infinities to `result`, which keeps the first in each column."""
    finite = np.isfinite(trace.y)
    if finite.all():
        return trace
    others = trace.where(~finite)
    result.not_finite_count += len(others.x)
    others = result.not_finite.joined(others)
    _, first_in_each_column = np.unique(frame.columns(others.x), return_index=True)
    result.not_finite = others.take(first_in_each_column)
    return trace.where(finite)


def _envelope(trace: Trace, frame: Frame) -> Trace:
    trace = trace.take(np.argsort(trace.x, kind="stable"))
    return _extremes(trace._replace(restarts=np.zeros(len(trace.x))), frame)


def _extremes(trace: Trace, frame: Frame) -> Trace:
    """The first, last, lowest and highest of each stretch of points in one pixel column."""
    count = len(trace.x)
    if not count:
        return trace
    columns = frame.columns(trace.x)
    keep = np.ones(count, np.bool_)
    keep[1:] = (columns[1:] != columns[:-1]) | (trace.restarts[1:] != trace.restarts[:-1])
    firsts = np.flatnonzero(keep)
    sizes = np.diff(firsts, append=count)
    keep[firsts - 1] = True
    for values in (trace.y, trace.smoothed) if frame.smoothing else (trace.y,):
        for extreme in (np.minimum, np.maximum):
            ties = np.flatnonzero(values == np.repeat(extreme.reduceat(values, firsts), sizes))
            keep[ties.take(np.searchsorted(ties, firsts), mode="clip")] = True
    return trace.where(keep)
