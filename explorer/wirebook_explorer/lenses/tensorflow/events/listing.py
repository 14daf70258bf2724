"""Every event as a row of a table, and as a line in the tree."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice

from wirebook_explorer.core.wording import byte_size, counted, shortened
from wirebook_explorer.lenses.tensorflow.events.log import Log, Run
from wirebook_explorer.lenses.tensorflow.tensor import tensor_from
from wirebook_explorer.views.table import Column, Row, Table, cell_text
from wirebook_explorer.views.timeline import STEP_COLUMN, TIME_COLUMN, clock_time, number_text
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.values import is_utf8

_VALUES_SHOWN = 4


def events_table(log: Log) -> Table:
    runs: list[Run] = [run for run in log.runs.values() for _ in run.files]
    files = [file for run in log.runs.values() for file in run.files]
    has_runs = len(log.runs) > 1
    firsts = [0]

    def count() -> int:
        firsts[1:] = accumulate(file.record_count for file in files)
        return firsts[-1]

    def locate(index: int) -> tuple[int, int]:
        """An event's file, and its number there."""
        number = bisect_right(firsts, index) - 1
        return number, index - firsts[number]

    def search_text(index: int) -> str:
        number, record = locate(index)
        cells = map(cell_text, row(index).cells)
        return "\n".join([*cells, *_whole_texts(files[number].record(record))])

    def row(index: int) -> Row:
        number, record = locate(index)
        file = files[number]
        event = file.record(record)
        cells = [event["step"], clock_time(event["wall_time"]), event.which("what") or ""]
        run_cell = [runs[number].name] if has_runs else []
        return Row([*run_cell, *cells, event_text(event)], file.stream.place(record))

    columns = [
        *([Column("Run", names=True, width=16)] if has_runs else []),
        STEP_COLUMN,
        TIME_COLUMN,
        Column("Kind", code=True, width=16),
        Column("Content", code=True, width=70),
    ]
    return Table(
        "",
        columns,
        count,
        row,
        search_text=search_text,
        unit="event",
        when_empty="No event is intact.",
    )


def _whole_texts(event: Node) -> Iterator[str]:
    """What `event_text` may cut short: a message, every tag, and logged text."""
    yield event["log_message"]["message"]
    for value in event["summary"].each("value"):
        yield value_text(value)
        yield value["tag"]
        for string in value["tensor"].blobs("string_val"):
            if is_utf8(data := string.read(0, string.size)):
                yield data.decode()


def event_text(event: Node) -> str:
    """What an event holds, on one line."""
    match what := event.which("what"):
        case "summary":
            summary = event["summary"]
            shown = [value_text(value) for value in islice(summary.each("value"), _VALUES_SHOWN)]
            more = len(summary.spans("value")) - len(shown)
            return ", ".join([*shown, f"{more:,} more"] if more else shown)
        case "file_version":
            return shortened(event[what])
        case "graph_def" | "meta_graph_def":
            return byte_size(event.blob(what).size)
        case "session_log":
            log = event[what]
            words = (log.enum_name("status"), log["checkpoint_path"], log["msg"])
            return shortened(" ".join(filter(None, words)), 200)
        case "log_message":
            return shortened(event[what]["message"], 200)
        case "tagged_run_metadata":
            return shortened(event[what]["tag"])
    return ""


def value_text(value: Node) -> str:
    """A summary value as `loss = 0.25` or `weights: 30 buckets`."""
    tag = shortened(value["tag"] or value["node_name"])
    match value.which("value"):
        case "simple_value":
            return f"{tag} = {number_text(value['simple_value'])}"
        case "histo":
            return f"{tag}: histogram of {number_text(value['histo']['num'])} values"
        case "image":
            return f"{tag}: image, {value['image']['width']} × {value['image']['height']}"
        case "audio":
            return f"{tag}: audio, {counted(value['audio']['length_frames'], 'frame')}"
        case "tensor":
            tensor = tensor_from(value["tensor"], tag)
            return f"{tag}: {tensor.label}" if tensor.shape else f"{tag} = {tensor.preview()}"
    return tag
