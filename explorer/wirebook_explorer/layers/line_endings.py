"""Undoing a text-mode transfer of a binary file."""

from __future__ import annotations

from wirebook_explorer.core.limits import MAX_TEXT_BYTES
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import BytesSource, Source
from wirebook_explorer.layers.base import Likelihood, Unwrapped, Wrapper
from wirebook_explorer.wire.values import is_text

_WHY = (
    "A line-ending conversion has damaged this file: every 0A byte became 0D 0A, as in a "
    "text-mode checkout or transfer. It is shown with that undone, which may not restore "
    "it exactly. Mark it as binary (`-text` in .gitattributes) and fetch it again."
)


class LineEndings(Wrapper):
    name = "crlf"
    reason = "Its line endings were converted, and it was read with that undone."
    is_repair = True
    is_written = False

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        if source.layer == self.name or not _is_converted(head) or is_text(head, whole=False):
            return None
        is_small = source.available(MAX_TEXT_BYTES + 1) <= MAX_TEXT_BYTES
        is_converted = is_small and _is_converted(source.read(0, source.size))
        return Likelihood.POSSIBLE if is_converted else None

    def unwrap(self, source: Source) -> Unwrapped:
        data = source.read(0, source.size)
        first = data.find(b"\r\n")
        problems = [Problem.at(source, first, "line-endings", _WHY)] if first >= 0 else []
        undone = BytesSource(data.replace(b"\r\n", b"\n"), source.name, self.name)
        return Unwrapped(self, undone, problems)


def _is_converted(data: bytes) -> bool:
    return 0 < data.count(b"\r\n") == data.count(b"\n")
