"""The hyperparameters that each run declared, beside how its metrics ended."""

from __future__ import annotations

import json
import math
import posixpath
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple

from wirebook_explorer.core.limits import MAX_HYPERPARAMETERS
from wirebook_explorer.core.source import Place
from wirebook_explorer.core.wording import counted, shortened
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.tensorflow.events.log import Kind, Log, Run
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact, Facts, Group, Text
from wirebook_explorer.views.table import Cell, Column, Row, Table
from wirebook_explorer.views.timeline import number_text
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.protojson import to_json

if TYPE_CHECKING:
    from wirebook_explorer.views.tracks import Track

PLUGIN_DATA = "tensorboard.hparams.HParamsPluginData"
NEEDS = (
    *fields_of(PLUGIN_DATA, "experiment session_start_info"),
    "tensorboard.hparams.SessionStartInfo.hparams",
    "tensorboard.hparams.Experiment.metric_infos",
    "tensorboard.hparams.MetricInfo.name",
    *fields_of("tensorboard.hparams.MetricName", "group tag"),
    *fields_of("google.protobuf.Value", "kind number_value string_value bool_value"),
)


class Metric(NamedTuple):
    group: str
    """The folder of the run that logs it, relative to its session's own."""
    tag: str


@dataclass(slots=True)
class Session:
    run: Run
    place: Place
    entries: dict[str, Node]
    """By name, the map entries that hold the values."""


def sessions_of(log: Log) -> list[Session]:
    """A run that declares its hyperparameters twice has the first ones, as in TensorBoard."""
    sessions = []
    for run in log.runs.values():
        if start := next(_declarations(run, "session_start_info"), None):
            sessions.append(Session(run, start.place, start.entries("hparams")))
    return sessions


def session_name(run: str, sessions: Container[str]) -> str | None:
    """As in TensorBoard, a run belongs to the nearest session at or above its folder."""
    path = PurePosixPath(run)
    return next((name for name in map(str, (path, *path.parents)) if name in sessions), None)


def json_value(entry: Node) -> Any:
    """A JSON value. Whole numbers, which are stored as doubles, read as integers."""
    value = entry["value"]
    field = value.which("kind")
    if field is None:
        return None
    if field in ("string_value", "bool_value"):
        return value[field]
    if field != "number_value":
        return to_json(value)
    number = value[field]
    if not math.isfinite(number):
        return str(number)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def hyperparameters_view(log: Log) -> View:
    sessions = sessions_of(log)
    metrics = _metrics(log, sessions)
    if len(sessions) == 1:
        return _one_session(log, sessions[0], metrics)
    all_names = sorted({name for session in sessions for name in session.entries})
    names, shown = all_names[:MAX_HYPERPARAMETERS], list(metrics)[:MAX_HYPERPARAMETERS]
    columns = [
        Column("Run", names=True, width=20),
        *(Column(name, width=max(10, min(len(name), 24))) for name in names),
        *(
            Column(label, note="last value", numeric=True, width=max(12, min(len(label), 24)))
            for label in map(metrics.__getitem__, shown)
        ),
    ]

    def row(index: int) -> Row:
        session = sessions[index]
        settings = [setting_cell(session.entries.get(name)) for name in names]
        results = [_result_cell(_metric_track(log, session, metric)) for metric in shown]
        return Row([session.run.name, *settings, *results], session.place)

    table = Table(
        "",
        columns,
        len(sessions),
        row,
        detail=lambda index: _one_session(log, sessions[index], metrics),
        when_empty="No run declares its hyperparameters.",
    )
    if left_out := len(all_names) - len(names) + len(metrics) - len(shown):
        note = f"{counted(left_out, 'more column')} would not fit. Choose a run to see them all."
        return Group([Text(note, "warning"), table], "fill")
    return table


def _one_session(log: Log, session: Session, metrics: dict[Metric, str]) -> View:
    settings = [
        Fact(name, shortened(_setting_text(entry), 10_000), entry.place, code=True)
        for name, entry in sorted(session.entries.items())
    ]
    tracks = {label: _metric_track(log, session, metric) for metric, label in metrics.items()}
    cells = {label: _result_cell(track) for label, track in tracks.items() if track}
    results = [Fact(label, cell.text, cell.place, code=True) for label, cell in cells.items()]
    parts = [Facts("Hyperparameters", settings), Facts("Metrics, as last logged", results)]
    title = "" if session.run.name == "." else session.run.name
    return Group(parts if results else parts[:1], title=title)


def _declarations(run: Run, field: str) -> Iterator[Node]:
    """The plugin's messages of one kind in a run. As in TensorBoard, only a tag's first counts."""
    for track in run.of_kind(Kind.HYPERPARAMETERS):
        content = run.value(track, 0)["metadata"]["plugin_data"].held("content", PLUGIN_DATA)
        if content.has(field):
            yield content[field]


def _metrics(log: Log, sessions: list[Session]) -> dict[Metric, str]:
    """The metrics that the experiment declares, or else every logged scalar, with their labels."""
    declared = [
        Metric(info["name"]["group"], info["name"]["tag"])
        for run in log.runs.values()
        for experiment in _declarations(run, "experiment")
        for info in experiment.each("metric_infos")
    ]
    labels = {
        metric: "/".join(part for part in metric if part not in ("", "."))
        for metric in declared or _logged_metrics(log, sessions)
    }
    # The tag `train/loss` and the tag `loss` in the folder `train` must not look alike.
    uses = Counter(labels.values())
    return {
        metric: f"{metric.tag} in {metric.group}" if uses[label] > 1 and metric.group else label
        for metric, label in labels.items()
    }


def _logged_metrics(log: Log, sessions: list[Session]) -> list[Metric]:
    """Tags without a slash come first, so that `loss` is not lost among `layer_1/norm` and such."""
    owners = {session.run.name for session in sessions}
    logged: set[Metric] = set()
    for run in log.runs.values():
        if owner := session_name(run.name, owners):
            group = "" if owner == run.name else str(PurePosixPath(run.name).relative_to(owner))
            logged.update(Metric(group, track.tag) for track in run.of_kind(Kind.SCALARS))
    return sorted(logged, key=lambda metric: (metric.tag.count("/"), metric.tag, metric.group))


def _metric_track(log: Log, session: Session, metric: Metric) -> Track | None:
    group, tag = metric
    run = log.runs.get(posixpath.normpath(posixpath.join(session.run.name, group)))
    return run.tracks.get((Kind.SCALARS, tag)) if run else None


def _setting_text(entry: Node) -> str:
    value = json_value(entry)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else str(value)


def setting_cell(entry: Node | None) -> Cell:
    return (
        Cell("") if entry is None else Cell(shortened(_setting_text(entry), 200), place=entry.place)
    )


def _result_cell(track: Track | None) -> Cell:
    if track is None:
        return Cell("")
    value = track.point(len(track) - 1).value
    return Cell(number_text(value), place=track.place(len(track) - 1), order=value)
