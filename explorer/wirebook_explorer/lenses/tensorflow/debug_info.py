"""From a node to the lines of Python that made it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.views.basic import Fact
from wirebook_explorer.wire.declared.scope import Scope
from wirebook_explorer.wire.node import Node

NEEDS = (
    *fields_of("tensorflow.GraphDebugInfo", "files frames_by_id traces_by_id traces"),
    *fields_of("tensorflow.GraphDebugInfo", "name_to_trace_id"),
    *fields_of("tensorflow.GraphDebugInfo.FileLineCol", "file_index line func code"),
    *fields_of("tensorflow.GraphDebugInfo.StackTrace", "file_line_cols frame_id"),
)

_LIBRARY_FOLDERS = ("site-packages", "dist-packages", "tensorflow/python", "<frozen ")


@dataclass(frozen=True, slots=True)
class Frame:
    file: str
    line: int
    function: str
    code: str
    place: Place

    @property
    def location(self) -> str:
        return f"{self.file}:{self.line}"

    def fact(self, label: str = "") -> Fact:
        label = label or self.function or "Frame"
        return Fact(label, self.location, self.place, note=self.code, code=True)


class DebugInfo:
    """A GraphDebugInfo, in either of its layouts: traces by name, or shared frames by id."""

    def __init__(self, root: Node) -> None:
        self.root, self._scope = root, Scope(root)

    @cached_property
    def files(self) -> list[str]:
        return list(self.root["files"])

    @cached_property
    def traces(self) -> dict[str, Node]:
        """By `node@function`, where the main graph is the function without a name."""
        entries = self.root.entries("name_to_trace_id").items()
        shared = {
            key: trace for key, entry in entries for trace in self._scope.followed(entry, "value")
        }
        return {**self.root["traces"], **shared}

    def frames_of(self, node: str, function: str) -> list[Frame]:
        keys = [f"{node}@{function}"] if function else [f"{node}@", node]
        return next((self.frames(key) for key in keys if key in self.traces), [])

    def frames(self, key: str) -> list[Frame]:
        """A trace's frames, innermost first. The newer layout stores them the other way round."""
        trace = self.traces[key]
        shared = self._scope.followed(trace, "frame_id")
        return [self._frame(frame) for frame in shared[::-1] or trace.each("file_line_cols")]

    def _frame(self, frame: Node) -> Frame:
        [file] = self._scope.followed(frame, "file_index") or ["unknown file"]
        return Frame(file, frame["line"], frame["func"], frame["code"], frame.place)


def own_frame(frames: list[Frame]) -> Frame:
    """The innermost frame outside any library, which is the one the model's author wrote."""
    paths = ((frame, frame.file.replace("\\", "/")) for frame in frames)
    own = (frame for frame, path in paths if not any(part in path for part in _LIBRARY_FOLDERS))
    return next(own, frames[0])
