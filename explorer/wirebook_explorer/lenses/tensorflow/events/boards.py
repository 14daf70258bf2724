"""The first screen: a few figures, and a card for each tag."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.wording import counted, listed_briefly, shortened
from wirebook_explorer.lenses.tensorflow.events.log import Kind, Log, Run
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Download
from wirebook_explorer.views.board import Board, Card
from wirebook_explorer.views.timeline import clock_time

if TYPE_CHECKING:
    from wirebook_explorer.views.tracks import Track

SECTIONS = {
    kind: kind.name.capitalize()
    for kind in (Kind.SCALARS, Kind.HISTOGRAMS, Kind.IMAGES, Kind.AUDIO, Kind.TEXT)
}

_TO_THE_MINUTE = len("2024-03-01 12:00")
_NOTHING = "No scalars, histograms, images, audio or text. The other tabs show what there is."


class Cards:
    """Adds to a board as tracks are found. Runs share a chart of scalars, and nothing else."""

    def __init__(self, log: Log, download: Download, read_all: Callable[[], Job[object]]) -> None:
        self._log, self._read_all = log, read_all
        self.board = Board(list(SECTIONS.values()), partial(_figures, log), download, _NOTHING)
        self._charts: dict[str, tuple[Card, dict[str, Track]]] = {}

    def add(self, run: Run, kind: Kind, track: Track) -> None:
        if kind not in SECTIONS:
            return
        tag = track.tag
        if kind != Kind.SCALARS:
            card = Card(SECTIONS[kind], "histograms" if kind == Kind.HISTOGRAMS else "media", tag)
            self.board.add(card, partial(_view_of, run, kind, track))
        else:
            if tag not in self._charts:
                card = Card(SECTIONS[kind], "series", tag)
                self._charts[tag] = self.board.add(card, partial(self._series, tag)), {}
            card, tracks = self._charts[tag]
            tracks[run.name] = track
        self.board.add_run(card, run.name)

    def _series(self, tag: str) -> View:
        from wirebook_explorer.views.series import SeriesView

        runs = self._log.runs
        _, tracks = self._charts[tag]
        return SeriesView(tag, tracks, lambda run: runs[run].declared_restarts, self._read_all)


def _figures(log: Log) -> list[str]:
    runs = log.runs.values()
    events = sum(file.record_count or 0 for run in runs for file in run.files)
    parts = [counted(len(runs), "run"), counted(events, "event")]
    if log.points:
        parts.append(counted(log.points, "scalar point"))
    if steps := sorted({step for run in runs for step in run.steps or ()}):
        lowest, highest = steps[0], steps[-1]
        parts.append(f"steps {lowest:,} to {highest:,}" if lowest < highest else f"step {lowest:,}")
    if times := [run.times for run in runs if run.times]:
        start = clock_time(min(first for first, _ in times))
        parts.append(f"started {start[:_TO_THE_MINUTE]} UTC")
        longest = max(last - first for first, last in times)
        if longest >= 1:
            phrase = "longest run" if len(times) > 1 else "ran for"
            parts.append(f"{phrase} {_duration(longest)}")
    if log.not_finite:
        parts.append(f"{log.not_finite:,} NaN or infinite")
    if log.restarts:
        parts.append(counted(log.restarts, "restart"))
    if others := sorted({track.tag for run in runs for track in run.of_kind(Kind.OTHER)}):
        names = listed_briefly((shortened(tag, 40) for tag in others), 3)
        parts.append(f"not charted, but listed under Events: {names}")
    return parts


def _duration(seconds: float) -> str:
    if not 60 <= seconds < 1e12:
        return f"{seconds:.3g} s"
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{days:,} d {hours} h"
    return f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s"


def _view_of(run: Run, kind: Kind, track: Track) -> View:
    from wirebook_explorer.lenses.tensorflow.events.contents import buckets_of, exhibits_of
    from wirebook_explorer.views.histograms import HistogramsView
    from wirebook_explorer.views.media import MediaView

    if kind == Kind.HISTOGRAMS:
        return HistogramsView(track, lambda index: buckets_of(run.value(track, index)))
    return MediaView(track, lambda index: exhibits_of(kind, run.value(track, index)))
