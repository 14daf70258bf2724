"""A TensorBoard log, or a folder of runs. Nothing on the way to the first screen imports NumPy."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from wirebook_explorer.core.jobs import Job, Progress, Shared
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import ReadError
from wirebook_explorer.identify.files import File, StreamFile
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.lenses.base import GrowingLens, fields_of
from wirebook_explorer.lenses.tensorflow import notation, tensor
from wirebook_explorer.lenses.tensorflow.conventions import Runs
from wirebook_explorer.lenses.tensorflow.events import graphs, hyperparameters, ranking
from wirebook_explorer.lenses.tensorflow.events.boards import SECTIONS, Cards
from wirebook_explorer.lenses.tensorflow.events.listing import event_text, events_table, value_text
from wirebook_explorer.lenses.tensorflow.events.log import EVENT, VALUE, Kind, Log, Run
from wirebook_explorer.rows.shards import Findings, ShardRunner, check_messages, run_here
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Export, Later
from wirebook_explorer.wire.node import Node

if TYPE_CHECKING:
    from wirebook_explorer.lenses.tensorflow.events.collector import Collector

_PLUGIN_DATA = "tensorflow.SummaryMetadata.PluginData"
_CONTENT_OF_PLUGIN = {
    "scalars": "tensorboard.ScalarPluginData",
    "histograms": "tensorboard.HistogramPluginData",
    "images": "tensorboard.ImagePluginData",
    "audio": "tensorboard.AudioPluginData",
    "text": "tensorboard.TextPluginData",
    "hparams": hyperparameters.PLUGIN_DATA,
}


class EventsLens(GrowingLens):
    needs = (
        *tensor.NEEDS,
        *graphs.NEEDS,
        *hyperparameters.NEEDS,
        *fields_of(EVENT, "wall_time step file_version summary graph_def meta_graph_def"),
        *fields_of(EVENT, "session_log log_message tagged_run_metadata what"),
        *fields_of("tensorflow.SessionLog", "status checkpoint_path msg SessionStatus.START"),
        "tensorflow.LogMessage.message",
        "tensorflow.TaggedRunMetadata.tag",
        "tensorflow.Summary.value",
        *fields_of(VALUE, "tag node_name metadata value simple_value histo image audio tensor"),
        *fields_of("tensorflow.Summary.Image", "width height encoded_image_string"),
        *fields_of("tensorflow.Summary.Audio", "length_frames encoded_audio_string"),
        *fields_of("tensorflow.HistogramProto", "min max num bucket_limit bucket"),
        "tensorflow.SummaryMetadata.plugin_data",
        *fields_of(_PLUGIN_DATA, "plugin_name content"),
    )
    conventions = Runs()

    def __init__(
        self, files: Sequence[File], folder: Folder, run_shards: ShardRunner = run_here
    ) -> None:
        super().__init__(files, folder, run_shards)
        self._reading = Shared(self._read)
        self._forget()

    def _forget(self) -> None:
        """Start with an empty log, and a board with no charts."""
        streams = [file for file in self.files if isinstance(file, StreamFile)]
        self.log = Log(list(filter(_holds_events, streams)))
        save = Export("Save CSV", "scalars.csv", self._write_scalars)
        self._cards = Cards(self.log, save, self.analyse)
        self._collectors: dict[File, Collector] = {}
        self._findings: dict[File, Findings] = {}
        """Of each file that has been read to its end."""

    def overview(self) -> Job[View | None]:
        yield from ()
        return self._cards.board if self.log.runs else None

    def tabs(self) -> list[Later]:
        """Once the log is read there may be more."""
        log = self.log
        tabs = [Later("Events", partial(events_table, log))] if log.runs else []
        if self._reading.done and ranking.can_be_ranked(log):
            tabs.append(Later("Runs", partial(ranking.ranking_view, log)))
        if self._reading.done and graphs.has_graphs(log):
            tabs.append(Later("Graph", partial(graphs.graphs_view, log)))
        if self._reading.done and hyperparameters.sessions_of(log):
            view = partial(hyperparameters.hyperparameters_view, log)
            tabs.append(Later("Hyperparameters", view))
        return tabs

    def analyse(self) -> Job[Findings]:
        return self._reading.wait()

    def read_on(self, more: Sequence[StreamFile]) -> None:
        for file in self.files:
            if isinstance(file, StreamFile) and not file.stream.complete:
                self._findings.pop(file, None)
        self.files = [*self.files, *more]
        self.log.add(list(more))
        self._reading = Shared(self._read)

    def summary(self) -> dict[str, Any]:
        log = self.log
        tags = {kind: sorted({track.tag for track in log.of_kind(kind)}) for kind in SECTIONS}
        return {
            "runs": list(log.runs),
            "tags": {kind.name.lower(): names for kind, names in tags.items() if names},
            "uncharted_tags": log.uncharted_tags(),
            "points": log.points,
            "non_finite": log.not_finite,
            "restarts": log.restarts,
            "has_graph": graphs.has_graphs(log),
            "hyperparameters": {
                session.run.name: {
                    name: hyperparameters.json_value(entry)
                    for name, entry in sorted(session.entries.items())
                }
                for session in hyperparameters.sessions_of(log)
            },
        }

    def one_line(self, node: Node) -> str | None:
        if node.type.full_name == EVENT:
            step = f"step {node['step']:,}" if node.has("summary") else node.which("what")
            return f"{step}: {event_text(node)}" if step else None
        return value_text(node) if node.type.full_name == VALUE else notation.one_line(node)

    def held(self, ancestors: Sequence[Node], field: Field) -> Message | None:
        if field.full_name != f"{_PLUGIN_DATA}.content":
            return None
        name = _CONTENT_OF_PLUGIN.get(ancestors[-1]["plugin_name"], "")
        return self.folder.schema.messages.get(name)

    def detail(self, node: Node) -> View | None:
        if node.type.full_name == tensor.TENSOR:
            from wirebook_explorer.views.tensor import TensorView

            return TensorView(tensor.tensor_from(node, ""))
        if node.type.full_name == VALUE and node.has("histo"):
            from wirebook_explorer.lenses.tensorflow.events.contents import buckets_of
            from wirebook_explorer.views.histograms import buckets_table

            return buckets_table(node["tag"], buckets_of(node), node.place)
        return None

    def scalars(self) -> dict[str, Any]:
        from wirebook_explorer.views.series import as_arrays

        return as_arrays(self.log.of_kind(Kind.SCALARS))

    def export(self, what: Literal["scalars", "records"], suffix: str) -> Iterator[Piece] | None:
        return self._write_scalars() if (what, suffix) == ("scalars", ".csv") else None

    def _write_scalars(
        self, hidden_tags: Sequence[str] = (), hidden_runs: Sequence[str] = ()
    ) -> Iterator[Piece]:
        from wirebook_explorer.views.series import write_csv

        yield from self.analyse()
        yield from write_csv(self.log.of_kind(Kind.SCALARS), hidden_tags, hidden_runs)

    def _read(self) -> Job[Findings]:
        """A run's points are kept in order, so its files are read here, one after another."""
        if any(collector.is_torn for collector in self._collectors.values()):
            self._forget()
        run_of = {file: run for run in self.log.runs.values() for file in run.files}
        files = [*run_of, *(file for file in self.files if file not in run_of)]
        unread = [file for file in files if file not in self._findings]
        done, total = 0, sum(file.stored.size for file in unread)
        for file in unread:
            with suppress(ReadError):  # Its source keeps the reason.
                for progress in self._read_file(file, run_of):
                    share = progress.done / progress.total if progress.total else 0
                    yield Progress("Reading events", done + int(file.stored.size * share), total)
            self._findings[file] = Findings(file.record_count, file.problems)
            done += file.stored.size
            if len(files) > 1:
                file.source.release()
        self._cards.board.complete = True
        return Findings.merged(map(self._findings.__getitem__, files)).with_problems(
            self.log.problems
        )

    def _read_file(self, file: File, run_of: Mapping[StreamFile, Run]) -> Job[None]:
        from wirebook_explorer.lenses.tensorflow.events.collector import Collector

        if isinstance(file, StreamFile) and file in run_of:
            if file not in self._collectors:
                self._collectors[file] = Collector(self.log, run_of[file], file, self._cards.add)
            yield from self._collectors[file].read()
        else:
            yield from check_messages(file, file.start_checking())
        yield from file.check_layers()


def _holds_events(file: File) -> bool:
    return file.message is not None and file.message.full_name == EVENT
