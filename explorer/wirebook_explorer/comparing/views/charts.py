"""Two logs' scalars, and two columns' histograms, each drawn over the other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from wirebook_explorer.comparing.results import ColumnChange
from wirebook_explorer.comparing.views.sides import Sides
from wirebook_explorer.core.source import Place
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Download
from wirebook_explorer.views.board import Board, Card
from wirebook_explorer.views.series import SeriesView, write_csv
from wirebook_explorer.views.tracks import Track


class OverlayView(View):
    kind = "overlay"

    def __init__(self, column: ColumnChange) -> None:
        self._bars = column.histogram

    def describe(self) -> dict[str, Any]:
        return {"bars": self._bars}


class _SideTrack(Track):
    """Another track's points, under a run that says which log they are from."""

    def __init__(self, track: Track, side: str, convert: Callable[[Place], Place]) -> None:
        vars(self).update(vars(track))
        self.run, self._convert = f"{side}/{track.run}".removesuffix("/."), convert

    def place(self, index: int) -> Place:
        return self._convert(super().place(index))


def overlaid_runs(sides: Sides) -> View:
    from wirebook_explorer.lenses.tensorflow.events.lens import EventsLens
    from wirebook_explorer.lenses.tensorflow.events.log import Kind

    both = ("old", sides.old, sides.old_place), ("new", sides.new, lambda place: place)
    tracks = [
        _SideTrack(track, side, convert)
        for side, document, convert in both
        for track in cast(EventsLens, document.lens).log.of_kind(Kind.SCALARS)
    ]
    by_tag: defaultdict[str, dict[str, Track]] = defaultdict(dict)
    for track in tracks:
        by_tag[track.tag][track.run] = track
    save = Download("Save scalars as CSV", "scalars.csv", partial(write_csv, tracks))
    board = Board(["Scalars"], list, save, "Neither log has scalars.")
    for tag, by_run in by_tag.items():
        card = board.add(Card("Scalars", "series", tag), partial(SeriesView, tag, by_run))
        for run in by_run:
            board.add_run(card, run)
    board.complete = True
    return board
