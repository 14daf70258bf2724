"""One quantity over steps or time, as a line for each run."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress, instant
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Place
from wirebook_explorer.core.spreadsheet import CsvWriter
from wirebook_explorer.views.base import View, action
from wirebook_explorer.views.basic import Export, Group
from wirebook_explorer.views.table import Cell, Column, Row, Table
from wirebook_explorer.views.thinning import Axis, Frame, Trace, extent, point_at, thin, x_values
from wirebook_explorer.views.timeline import STEP_COLUMN, TIME_COLUMN, clock_time, number_text
from wirebook_explorer.views.tracks import Points, Track
from wirebook_explorer.wire.columns.numbers import Array

COLUMNS = ("run", "tag", "step", "wall_time", "value")

_ROWS_PER_STEP = 4096
_MOST_RESTARTS = 24
"""More than this are a step counter that cycles, and marking them would hide the line."""


class SeriesView(View):
    kind = "series"

    def __init__(
        self,
        title: str,
        tracks: Mapping[str, Track],
        declared_restarts: Callable[[str], Sequence[tuple[int, float]]] = lambda _: (),
        read_all: Callable[[], Job[object]] = lambda: instant(None),
    ) -> None:
        """`tracks` is by run, and may grow until `read_all` has ended.

        A run can declare restarts, each a step and a time.
        """
        self._read_all = read_all
        self.title, self._tracks, self._declared_restarts = title, tracks, declared_restarts

    def describe(self) -> dict[str, Any]:
        return {}

    @action
    def chart(
        self,
        width: int,
        axis: Axis = "step",
        smoothing: float = 0,
        log: bool = False,
        hidden: Sequence[str] = (),
        zoom: Sequence[float] | None = None,
    ) -> Job[dict[str, Any]]:
        """What to draw across `width` pixels. A chart with nothing above zero ignores `log`."""
        tracks = [track for run, track in self._tracks.items() if run not in hidden]
        low, high, has_positive = yield from extent(tracks, axis)
        low, high = zoom or (low, high)
        frame = Frame(axis, low, high, max(width, 1), smoothing, log and has_positive)
        lines = []
        for track in tracks:
            lines.append((yield from self._line(track, frame)))
        return {"low": low, "high": high, "log": frame.log, "lines": lines}

    @action
    def at_step(
        self, step: int, runs: Sequence[str], axis: Axis = "step", smoothing: float = 0
    ) -> Job[list[dict[str, Array]]]:
        """For each of the runs, a trace of its point at this step, or of none."""
        traces = []
        for run in runs:
            trace = yield from point_at(self._tracks[run], step, axis, smoothing)
            traces.append(_for_page(trace))
        return traces

    @action
    def place(self, run: str, point: int) -> Place:
        return self._tracks[run].place(int(point))

    @action
    def table(self, hidden: Sequence[str] = ()) -> View:
        """Every point of the runs that are shown, for those who would rather not read a chart."""
        columns = [STEP_COLUMN, Column("Value", numeric=True, width=13), TIME_COLUMN]
        tracks = [track for run, track in self._tracks.items() if run not in hidden]
        tables = [Table(track.run, columns, track.__len__, _rows_of(track)) for track in tracks]
        name = re.sub(r"[^\w.-]+", "_", self.title).strip("._") or "scalars"
        save = Export("Save as CSV", f"{name}.csv", lambda: self._write(hidden))
        if len(tables) == 1:
            tables[0].title = ""
        shown = tables[0] if len(tables) == 1 else Group(tables, "choice")
        return Group([Group([save], "row"), shown], "fill", self.title)

    def _write(self, hidden: Sequence[str]) -> Iterator[Piece]:
        yield from self._read_all()
        yield from write_csv(track for run, track in self._tracks.items() if run not in hidden)

    def _line(self, track: Track, frame: Frame) -> Job[dict[str, Any]]:
        count = len(track)
        thinned = yield from thin(track, frame)
        line = thinned.line
        breaks = np.flatnonzero(np.diff(line.restarts)) + 1
        marks = {*line.x[breaks].tolist(), *self._declared_marks(track, frame.axis)}
        return {
            "run": track.run,
            "count": count,
            "last": np.array([track.point(count - 1).value]),
            "points": _for_page(line),
            "notFinite": _for_page(thinned.not_finite),
            "notFiniteCount": thinned.not_finite_count,
            "notPositiveCount": thinned.not_positive_count,
            "restartCount": max(thinned.restart_count, len(self._declared_restarts(track.run))),
            "restarts": sorted(marks) if len(marks) <= _MOST_RESTARTS else [],
        }

    def _declared_marks(self, track: Track, axis: Axis) -> list[float]:
        declared = self._declared_restarts(track.run)
        steps = np.array([step for step, _ in declared], np.int64)
        times = np.array([time for _, time in declared], np.float64)
        x = x_values(track, Points(steps, times, times, steps), axis)
        return list(x[np.isfinite(x)].tolist())


def write_csv(
    tracks: Iterable[Track], hidden_tags: Iterable[str] = (), hidden_runs: Iterable[str] = ()
) -> Iterator[Piece]:
    """Every point, except those of the tags and runs that the user has hidden."""
    every, tags, runs = list(tracks), set(hidden_tags), set(hidden_runs)
    tracks = [track for track in every if track.tag not in tags and track.run not in runs]
    if len(tracks) < len(every):
        note = f"Saved the {len(tracks):,} of {len(every):,} series that are shown."
        yield Problem("warning", "filtered", note)
    done, total = 0, sum(map(len, tracks))
    writer = CsvWriter()
    yield writer.lines([COLUMNS])
    for track in tracks:
        names = writer.lines([(track.run, track.tag, "")]).decode().removesuffix("\r\n")
        for points in track.windows():
            for first in range(0, len(points.step), _ROWS_PER_STEP):
                rows = slice(first, first + _ROWS_PER_STEP)
                columns = (each[rows].tolist() for each in (points.step, points.time, points.value))
                lines = [f"{names}{s},{t!r},{v!r}\r\n" for s, t, v in zip(*columns, strict=True)]
                done += len(lines)
                yield "".join(lines).encode()
                yield Progress("Writing points", done, total)
    yield from writer.warnings()


def as_arrays(tracks: Sequence[Track]) -> dict[str, Array]:
    """The same table that `write_csv` writes, by column."""
    counts = [len(track) for track in tracks]
    names = [
        np.repeat(np.array([track.run for track in tracks], object), counts),
        np.repeat(np.array([track.tag for track in tracks], object), counts),
    ]
    numbers = [np.empty(sum(counts), dtype) for dtype in (np.int64, np.float64, np.float64)]
    done = 0
    for points in (points for track in tracks for points in track.windows()):
        for whole, part in zip(numbers, (points.step, points.time, points.value), strict=True):
            whole[done : done + len(part)] = part
        done += len(points.step)
    return dict(zip(COLUMNS, names + numbers, strict=True))


def _rows_of(track: Track) -> Callable[[int], Row]:
    def row(index: int) -> Row:
        step, time, value, _ = track.point(index)
        shown = Cell(number_text(value), warning=not math.isfinite(value))
        return Row([step, shown, clock_time(time)], track.place(index))

    return row


def _for_page(trace: Trace) -> dict[str, Array]:
    return {name: column.astype(np.float64) for name, column in trace._asdict().items()}
