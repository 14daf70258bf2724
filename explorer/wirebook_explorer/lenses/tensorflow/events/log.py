"""What is known so far about a folder of runs. `collector` fills it in."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING

from wirebook_explorer.core.problems import Problems
from wirebook_explorer.core.source import Place
from wirebook_explorer.identify.files import StreamFile
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import scan

if TYPE_CHECKING:
    from wirebook_explorer.views.tracks import Track

EVENT = "tensorflow.Event"
VALUE = "tensorflow.Summary.Value"

_NO_END = 2**62


class Kind(IntEnum):
    """What a summary value holds, however it is encoded."""

    SCALARS = 0
    HISTOGRAMS = 1
    IMAGES = 2
    AUDIO = 3
    TEXT = 4
    HYPERPARAMETERS = 5
    KERAS_MODEL = 6
    TRACE = 7
    OTHER = 8


KIND_OF_FIELD = {
    "simple_value": Kind.SCALARS,
    "histo": Kind.HISTOGRAMS,
    "image": Kind.IMAGES,
    "audio": Kind.AUDIO,
}
"""TensorFlow 1 and PyTorch have a field for each kind. In any other value, the plugin decides."""

KIND_OF_PLUGIN = {
    "scalars": Kind.SCALARS,
    "histograms": Kind.HISTOGRAMS,
    "images": Kind.IMAGES,
    "audio": Kind.AUDIO,
    "text": Kind.TEXT,
    "hparams": Kind.HYPERPARAMETERS,
    "graph_keras_model": Kind.KERAS_MODEL,
    "graph_run_metadata": Kind.TRACE,
    "graph_run_metadata_graph": Kind.TRACE,
}


@dataclass(eq=False)
class Run:
    """The logs in one folder, which are read as one."""

    name: str
    files: list[StreamFile] = field(default_factory=list)
    tracks: dict[tuple[Kind, str], Track] = field(default_factory=dict)
    plugins: dict[str, Kind] = field(default_factory=dict)
    """By tag, what its first metadata declared. TensorFlow 1 writes none after that."""
    graphs: list[tuple[StreamFile, int]] = field(default_factory=list)
    """The records that hold a graph."""
    steps: tuple[int, int] | None = None
    times: tuple[float, float] | None = None
    """The lowest and highest among what is charted or shown, as is `steps`."""
    has_started: bool = False
    declared_restarts: list[tuple[int, float]] = field(default_factory=list)
    """The step and time of each session start after the first."""
    falls: dict[tuple[Kind, str], int] = field(default_factory=lambda: defaultdict(int))
    """How often each track's step went backwards."""

    @property
    def restarts(self) -> int:
        """One restart sets back many tags, so the tag that was set back most often counts."""
        return max([len(self.declared_restarts), *self.falls.values()])

    def of_kind(self, kind: Kind) -> list[Track]:
        return [track for (other, _), track in self.tracks.items() if other == kind]

    def value(self, track: Track, index: int) -> Node:
        """The summary value behind a point."""
        return value_in(self.files[track.file_of(index)], track.point(index).offset)

    def place(self, file: int, offset: int) -> Place:
        return value_in(self.files[file], offset).place


class Log:
    def __init__(self, files: list[StreamFile]) -> None:
        self.runs: dict[str, Run] = {}
        self.points = self.not_finite = 0
        """Scalars, and those of them that are NaN or infinite."""
        self.problems = Problems()
        self.add(files)

    def add(self, files: list[StreamFile]) -> None:
        """Put each file at the end of its run, which may be a new one."""
        # The profiler leaves an empty log in its folder, only so that the folder is noticed.
        wanted = [file for file in files if not file.name.endswith(".profile-empty")]
        for file in sorted(wanted if wanted or self.runs else files, key=_by_run):
            self.runs.setdefault(run_name(file), Run(run_name(file))).files.append(file)

    @property
    def restarts(self) -> int:
        return sum(run.restarts for run in self.runs.values())

    def uncharted_tags(self) -> dict[str, list[str]]:
        """The tags that no card or tab shows, by the name of the plug-in that they are for."""
        found: dict[str, set[str]] = {}
        for run in self.runs.values():
            for track in run.of_kind(Kind.OTHER):
                plugin = run.value(track, 0)["metadata"]["plugin_data"]["plugin_name"]
                found.setdefault(plugin or "no plug-in", set()).add(track.tag)
        return {plugin: sorted(found[plugin]) for plugin in sorted(found)}

    def of_kind(self, kind: Kind) -> list[Track]:
        """By run, then by tag."""
        return [
            track
            for run in self.runs.values()
            for track in sorted(run.of_kind(kind), key=lambda track: track.tag)
        ]


def run_name(file: StreamFile) -> str:
    return file.name.rpartition("/")[0] or "."


def _by_run(file: StreamFile) -> tuple[str, str]:
    return run_name(file), file.name


def value_in(file: StreamFile, offset: int) -> Node:
    """The summary value that starts at `offset`."""
    assert file.message
    value = file.message.schema.messages[VALUE]
    return Node(file.source, value, scan(file.source, offset, _NO_END, 1)[0], depth=2)
