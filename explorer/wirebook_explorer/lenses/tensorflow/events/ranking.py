"""Which run won: each one's last and best value of a tag, beside its hyperparameters."""

from __future__ import annotations

import math
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_HYPERPARAMETERS
from wirebook_explorer.lenses.tensorflow.events.hyperparameters import (
    session_name,
    sessions_of,
    setting_cell,
)
from wirebook_explorer.lenses.tensorflow.events.log import Kind, Log
from wirebook_explorer.views.base import View
from wirebook_explorer.views.ranking import Order, Ranking
from wirebook_explorer.views.table import Cell, CellValue, Column, Row, Table
from wirebook_explorer.views.timeline import number_text

if TYPE_CHECKING:
    from wirebook_explorer.views.tracks import Track


class _Result(NamedTuple):
    track: Track
    best: int | None
    """The index of the first point with the best finite value."""

    @property
    def last(self) -> int:
        return len(self.track) - 1


def can_be_ranked(log: Log) -> bool:
    return sum(bool(run.of_kind(Kind.SCALARS)) for run in log.runs.values()) > 1


def ranking_view(log: Log) -> View:
    """Tags that the most runs have come first, and among those, the ones outside any folder."""
    uses = Counter(track.tag for track in log.of_kind(Kind.SCALARS))
    tags = sorted(
        uses, key=lambda tag: (-uses[tag], tag.count("/"), "loss" not in tag.lower(), tag)
    )
    return Ranking(list(log.runs), tags, partial(_ranked, log))


def _ranked(log: Log, order: Order) -> Job[View]:
    sign, results = 1 if order.lower_is_better else -1, []
    for done, run in enumerate(log.runs.values()):
        track = run.tracks.get((Kind.SCALARS, order.tag))
        if track and run.name not in order.hidden_runs:
            results.append(_Result(track, _best(track, sign)))
            yield Progress("Ranking runs", done, len(log.runs))

    def score(result: _Result) -> float:
        """Lower is better. A run that has diverged comes last."""
        index = result.best if order.by_best else result.last
        value = math.nan if index is None else result.track.point(index).value
        return sign * value if math.isfinite(value) else math.inf

    results.sort(key=score)
    ranks: dict[float, int] = {}
    for position, result in enumerate(results, 1):
        ranks.setdefault(score(result), position)
    sessions = {session.run.name: session.entries for session in sessions_of(log)}
    settings = [sessions.get(session_name(each.track.run, sessions) or "", {}) for each in results]
    texts = [{name: setting_cell(entry).text for name, entry in each.items()} for each in settings]
    # Those that differ between the runs say the most.
    names = sorted(
        {name for each in settings for name in each},
        key=lambda name: (len({each.get(name) for each in texts if each}) == 1, name),
    )[:MAX_HYPERPARAMETERS]

    def row(index: int) -> Row:
        result = results[index]
        track, rank = result.track, ranks[score(result)] if score(result) < math.inf else "–"
        cells: list[CellValue] = [rank, track.run]
        for point in (result.last, result.best):
            cells += (
                ["", ""] if point is None else [_value_cell(track, point), track.point(point).step]
            )
        cells += [setting_cell(settings[index].get(name)) for name in names]
        return Row(cells, track.place(result.last))

    columns = [
        Column("Rank", numeric=True, width=5),
        Column("Run", names=True, width=24),
        Column("Last", numeric=True, width=9),
        Column("Last step", numeric=True, width=9),
        Column("Best", numeric=True, width=9),
        Column("Best step", numeric=True, width=9),
        *(Column(name, width=max(10, min(len(name), 24))) for name in names),
    ]
    return Table("", columns, len(results), row, when_empty="No run that matches has this tag.")


def _best(track: Track, sign: int) -> int | None:
    import numpy as np

    best, least, first = None, math.inf, 0
    for points in track.windows():
        scores = np.where(np.isfinite(points.value), sign * points.value, np.inf)
        if scores[index := int(scores.argmin())] < least:
            best, least = first + index, float(scores[index])
        first += len(scores)
    return best


def _value_cell(track: Track, index: int) -> Cell:
    value = track.point(index).value
    return Cell(
        number_text(value), place=track.place(index), order=value, warning=not math.isfinite(value)
    )
