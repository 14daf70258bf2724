"""The graphs that a log embeds: op graphs, traced functions and Keras models."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.limits import MAX_GRAPHS_PER_RUN
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.tensorflow import graph
from wirebook_explorer.lenses.tensorflow.events.keras import keras_view
from wirebook_explorer.lenses.tensorflow.events.log import Kind, Log, Run
from wirebook_explorer.views.base import Maker, View
from wirebook_explorer.views.basic import Group, Later, Text
from wirebook_explorer.wire.node import Node

RUN_METADATA = "tensorflow.RunMetadata"
NEEDS = (
    *graph.NEEDS,
    "tensorflow.MetaGraphDef.graph_def",
    *fields_of(RUN_METADATA, "function_graphs FunctionGraphs.pre_optimization_graph"),
)


def has_graphs(log: Log) -> bool:
    return any(
        run.graphs or run.of_kind(Kind.KERAS_MODEL) or run.of_kind(Kind.TRACE)
        for run in log.runs.values()
    )


def graphs_view(log: Log) -> View:
    views = []
    for run in log.runs.values():
        prefix = f"{run.name}: " if len(log.runs) > 1 else ""
        titles: list[str] = []
        for title, make in _graphs_of(run):
            titles.append(title)
            suffix = f" {titles.count(title)}" if titles.count(title) > 1 else ""
            views.append(Later(prefix + title + suffix, make))
    if not views:
        return Text("The traces in this log hold no graph.", "note")
    return views[0] if len(views) == 1 else Group(views, "choice")


def _graphs_of(run: Run) -> Iterator[tuple[str, Maker]]:
    for track in run.of_kind(Kind.KERAS_MODEL)[-MAX_GRAPHS_PER_RUN:]:
        yield "Keras layers", partial(keras_view, run.value(track, len(track) - 1))
    events = [file.record(index) for file, index in run.graphs[-MAX_GRAPHS_PER_RUN:]]
    # TensorFlow 1 writes each graph twice: bare, and then inside a MetaGraphDef.
    graph_defs = [event.held("graph_def") for event in events if event.has("graph_def")]
    for graph_def in graph_defs or [event.held("meta_graph_def")["graph_def"] for event in events]:
        yield "Operations", partial(_drawn, graph_def)
    for track in run.of_kind(Kind.TRACE)[-MAX_GRAPHS_PER_RUN:]:
        metadata = run.value(track, len(track) - 1)["tensor"].held("string_val", RUN_METADATA)
        for function in metadata["function_graphs"][-MAX_GRAPHS_PER_RUN:]:
            yield track.tag, partial(_drawn, function["pre_optimization_graph"])


def _drawn(graph_def: Node) -> Job[View]:
    return graph.graph_view(graph_def, "Graph")
