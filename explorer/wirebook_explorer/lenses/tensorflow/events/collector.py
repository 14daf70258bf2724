"""Reading a run's files, batch by batch, into its tracks."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_TRACKS
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.identify.files import StreamFile
from wirebook_explorer.lenses.tensorflow.events import entries as extract
from wirebook_explorer.lenses.tensorflow.events.contents import scalar_of
from wirebook_explorer.lenses.tensorflow.events.entries import UNDECLARED, Entries, Tags
from wirebook_explorer.lenses.tensorflow.events.log import Kind, Log, Run, value_in
from wirebook_explorer.rows.batches import Rows, read_rows
from wirebook_explorer.views.tracks import Points, Track
from wirebook_explorer.wire.columns.numbers import Array
from wirebook_explorer.wire.node import Node

_NOTICED = ("session_log", "graph_def", "meta_graph_def")
_RECORDS_PER_STEP = 64

Number = TypeVar("Number", int, float)


class Collector:
    """Reads one file of a run, and later what is appended. A run's files must be read in order."""

    def __init__(
        self, log: Log, run: Run, file: StreamFile, on_track: Callable[[Run, Kind, Track], None]
    ) -> None:
        self._log, self._run, self._on_track = log, run, on_track
        self._number, self._file = run.files.index(file), file
        self._tags = Tags()
        self._progress = Progress("Reading records")
        self._validator = file.start_checking()
        self._collected = self._noticed = 0
        """How many of the file's records have been through `_distribute`, and through `_notice`."""
        self.is_torn = False
        """True while only part of a batch is in the tracks. Stopped then, it cannot go on."""

    def read(self) -> Job[None]:
        """Every record that no earlier call has collected."""
        for rows in read_rows(self._file, self._validator, self._collected):
            if isinstance(rows, Progress):
                yield rows
                continue
            self._progress = rows.progress
            entries = yield from self._entries(rows)
            yield self._progress
            if len(entries.tag):
                kinds = self._kinds(entries)
                yield from self._read_unusual_scalars(entries, kinds)
                self.is_torn = True
                yield from self._distribute(entries, kinds)
            self._collected, self.is_torn = rows.batch.first + len(rows.batch.starts), False

    def _entries(self, rows: Rows) -> Job[Entries]:
        batch, events, left_out = rows.batch, rows.columns, set(rows.left_out)
        with np.errstate(invalid="ignore"):
            entries = extract.from_columns(events, batch.data, batch.base, self._tags)
        noticed = {row for name in _NOTICED for row in events.record[events[name].owner].tolist()}
        more: list[tuple[float, ...]] = []
        for count, index in enumerate(sorted(left_out | noticed), 1):
            event = self._file.record(batch.first + index)
            self._notice(batch.first + index, event)
            for row in extract.rows_of_event(event, self._tags) if index in left_out else ():
                more.append(row)
                if len(more) % _RECORDS_PER_STEP == 0:
                    yield self._progress
            if count % _RECORDS_PER_STEP == 0:
                yield self._progress
        return entries.merged(extract.from_rows(more)) if more else entries

    def _notice(self, index: int, event: Node) -> None:
        """What an event says besides its summary."""
        if index < self._noticed:
            return
        run = self._run
        if event.has("session_log") and event["session_log"].enum_name("status") == "START":
            if run.has_started:
                run.declared_restarts.append((event["step"], event["wall_time"]))
            run.has_started = True
        if event.has("graph_def") or event.has("meta_graph_def"):
            run.graphs.append((self._file, index))
        self._noticed = index + 1

    def _kinds(self, entries: Entries) -> Array:
        """A value whose field says nothing is of the kind that its tag's first metadata gave."""
        undeclared = entries.kind == UNDECLARED
        if not undeclared.any() and entries.plugin.min() == UNDECLARED:
            return entries.kind
        plugins, names, count = self._run.plugins, self._tags.names, len(entries.tag)
        known = np.array([plugins.get(name, UNDECLARED) for name in names], np.uint8)
        kinds = known[entries.tag]
        news = np.flatnonzero((kinds == UNDECLARED) & (entries.plugin != UNDECLARED))
        if len(news):
            tags, firsts = np.unique(entries.tag[news], return_index=True)
            since = np.full(len(names), count)
            since[tags], known[tags] = news[firsts], entries.plugin[news[firsts]]
            plugins.update((names[tag], Kind(known[tag])) for tag in tags.tolist())
            is_declared = np.arange(count) >= since[entries.tag]
            kinds = np.where(is_declared, known[entries.tag], kinds)
        kinds[kinds == UNDECLARED] = Kind.OTHER
        return np.where(undeclared, kinds, entries.kind)

    def _read_unusual_scalars(self, entries: Entries, kinds: Array) -> Job[None]:
        unread = np.flatnonzero((kinds == Kind.SCALARS) & ~entries.has_value)
        for count, row in enumerate(unread.tolist(), 1):
            number = scalar_of(value_in(self._file, int(entries.offset[row])))
            if number is None:
                kinds[row] = Kind.OTHER
            else:
                entries.value[row] = number
            if count % _RECORDS_PER_STEP == 0:
                yield self._progress

    def _distribute(self, entries: Entries, kinds: Array) -> Job[None]:
        """Add each value to its track."""
        keys = entries.tag * len(Kind) + kinds
        # NumPy sorts 16-bit keys by radix, in linear time.
        keys = keys.astype(np.min_scalar_type(len(self._tags.names) * len(Kind)))
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        columns = (entries.step, entries.time, entries.value, entries.offset)
        points = Points(*(column[order] for column in columns))
        firsts = np.concatenate([[0], np.flatnonzero(keys[1:] != keys[:-1]) + 1])
        falls = np.flatnonzero(points.step[1:] < points.step[:-1]) + 1
        ends = np.append(firsts[1:], len(keys))
        fall_counts = np.searchsorted(falls, ends) - np.searchsorted(falls, firsts, "right")
        groups = zip(*(a.tolist() for a in (keys[firsts], firsts, ends, fall_counts)), strict=True)
        for count, (key, first, end, fall_count) in enumerate(groups, 1):
            tag, kind = divmod(key, len(Kind))
            part = Points(*(column[first:end] for column in points))
            self._extend(Kind(kind), self._tags.names[tag], part, fall_count)
            if count % (8 * _RECORDS_PER_STEP) == 0:
                yield self._progress
        self._count(entries, kinds)

    def _extend(self, kind: Kind, tag: str, points: Points, falls: int) -> None:
        run = self._run
        if track := run.tracks.get((kind, tag)):
            falls += track.point(len(track) - 1).step > int(points.step[0])
            track.extend(self._number, points)
        elif len(run.tracks) < MAX_TRACKS:
            track = run.tracks[kind, tag] = Track(run.name, tag, run.place)
            track.extend(self._number, points)
            self._on_track(run, kind, track)
        else:
            text = f"The run has more than {MAX_TRACKS:,} tags, so the later ones are not charted."
            self._log.problems.add(Problem.at(self._file.source, None, "limit", text))
            return
        if falls and kind <= Kind.AUDIO:
            run.falls[kind, tag] += falls
        if kind == Kind.SCALARS:
            self._log.points += len(points.step)

    def _count(self, entries: Entries, kinds: Array) -> None:
        run, is_shown = self._run, kinds <= Kind.TEXT
        not_finite = ~np.isfinite(entries.value) & (kinds == Kind.SCALARS)
        self._log.not_finite += int(np.count_nonzero(not_finite))
        steps = _where(is_shown, entries.step)
        times = _where(is_shown & (entries.time > 0) & (entries.time < np.inf), entries.time)
        if len(steps):
            run.steps = _widened(run.steps, int(steps.min()), int(steps.max()))
        if len(times):
            run.times = _widened(run.times, float(times.min()), float(times.max()))


def _where(is_wanted: Array, values: Array) -> Array:
    return values if is_wanted.all() else values[is_wanted]


def _widened(
    known: tuple[Number, Number] | None, low: Number, high: Number
) -> tuple[Number, Number]:
    return (min(known[0], low), max(known[1], high)) if known else (low, high)
