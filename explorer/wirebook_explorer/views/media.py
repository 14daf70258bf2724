"""Pictures, sound and text over steps, shown one step at a time."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal

from wirebook_explorer.core.images import image_format
from wirebook_explorer.core.wording import byte_size, counted, shortened
from wirebook_explorer.views.base import View, action
from wirebook_explorer.views.table import Column, Row, Table, cell_text
from wirebook_explorer.views.timeline import STEP_COLUMN, TIME_COLUMN, clock_time
from wirebook_explorer.views.tracks import Track

_AUDIO_SIGNATURES = {
    "wav": rb"RIFF....WAVE",
    "ogg": rb"OggS",
    "flac": rb"fLaC",
    "mpeg": rb"ID3|\xff[\xe2-\xfb]",
}


@dataclass(frozen=True, slots=True)
class Exhibit:
    """One of the things that were logged at a step."""

    kind: Literal["image", "audio", "text", "table", "note"]
    text: str = ""
    """The text or note itself, or else a caption."""
    data: bytes = b""
    mime: str = ""
    rows: Sequence[Sequence[str]] = ()

    @classmethod
    def encoded(cls, kind: Literal["image", "audio"], data: bytes, caption: str = "") -> Exhibit:
        """A picture or a clip, typed by its bytes alone: a declared type could be SVG's markup."""
        format = image_format(data) if kind == "image" else _audio_format(data)
        if format:
            return cls(kind, caption, data, f"{kind}/{format}")
        return cls("note", f"{byte_size(len(data))} in no {kind} format that a browser knows.")

    @property
    def label(self) -> str:
        if self.kind == "table":
            return f"a table of {counted(len(self.rows), 'row')}"
        if self.data:
            encoding = self.mime.partition("/")[2].upper()
            return ", ".join(filter(None, (encoding, byte_size(len(self.data)), self.text)))
        return shortened(" ".join(self.text[:1000].split()), 200)


class MediaView(View):
    kind = "media"

    def __init__(self, track: Track, exhibits: Callable[[int], list[Exhibit]]) -> None:
        self.title, self._track, self._exhibits = track.tag, track, exhibits

    def describe(self) -> dict[str, Any]:
        return {"run": self._track.run}

    @action
    def at(self, point: int | None = None) -> dict[str, Any]:
        """One step's exhibits; by default, the latest."""
        count = len(self._track)
        point = count - 1 if point is None else point
        step, time, _, _ = self._track.point(point)
        place, exhibits = self._track.place(point), self._exhibits(point)
        where = {"count": count, "point": point, "step": step, "time": time, "place": place}
        return where | {"exhibits": exhibits}

    @action
    def table(self) -> View:
        columns = [STEP_COLUMN, Column("Content", width=30), TIME_COLUMN]
        return Table(
            self.title, columns, self._track.__len__, self._row, search_text=self._all_text
        )

    def _all_text(self, index: int) -> str:
        """What a search looks in, since a cell shows only the start of a text."""
        texts = list(map(cell_text, self._row(index).cells))
        for exhibit in self._exhibits(index):
            texts += [exhibit.text, *chain.from_iterable(exhibit.rows)]
        return "\n".join(texts)

    def _row(self, index: int) -> Row:
        point = self._track.point(index)
        content = shortened("; ".join(exhibit.label for exhibit in self._exhibits(index)), 400)
        return Row([point.step, content, clock_time(point.time)], self._track.place(index))


def _audio_format(head: bytes) -> str | None:
    signatures = _AUDIO_SIGNATURES.items()
    return next((name for name, start in signatures if re.match(start, head, re.DOTALL)), None)
