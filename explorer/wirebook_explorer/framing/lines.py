"""Text that spells several messages, most often one to a line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.framing.parts import Part
from wirebook_explorer.framing.records import RecordStream
from wirebook_explorer.layers.base import Layer, Likelihood, Spelling
from wirebook_explorer.layers.hex_dump import is_dump
from wirebook_explorer.wire.guess import is_message

_WRAPPING_WIDTHS = {"base64": (60, 64, 72, 76, 80), "hex": (32, 47, 48, 60, 64, 80)}
"""Characters to a line, where a tool has wrapped one long message."""


class Lines(Layer):
    """The one framing that comes before its spelling: each line is then read on its own."""

    name = "lines"
    reason = "It has one message on each line."

    def split(self, text: str) -> list[tuple[int, str]]:
        """Each line that is not blank, after the count of lines before it."""
        return [(index, line) for index, line in enumerate(text.split("\n")) if line.strip()]

    def line(self, spelt: str) -> str:
        """One message's text on one line. Raises InputError if that would change it."""
        lines = [line.strip() for line in spelt.split("\n")]
        if not spelt.strip() or any(line.startswith("#") for line in lines):
            raise InputError(
                "An empty message, or text with comments, cannot go on a line. Use JSON."
            )
        return " ".join(lines)

    def recognise(self, lines: Sequence[str], spelling: Spelling) -> Likelihood | None:
        """Whether each of a text's first `lines` is a whole message in this spelling."""
        spelt = [line for line in lines if spelling.recognise(line)]
        if len(spelt) < 2 or spelt[0] != lines[0] or is_dump("\n".join(lines[:2])):
            return None
        if spelling.names_fields:
            # One message in text format may have a field to a line, but JSON Lines is no JSON.
            is_json = lines[0].strip().startswith("{") and lines[0].strip().endswith("}")
            return Likelihood.CERTAIN if is_json else None
        messages = [spelling.read(line, None).data for line in spelt]
        whole = [data for data in messages if is_message(BytesSource(data), 0, len(data))]
        if len(whole) < 2 or 4 * len(whole) < 3 * len(lines):
            return None
        widths = {len(line.strip()) for line in lines[:-1]}
        is_wrapped = len(widths) == 1 and widths <= set(_WRAPPING_WIDTHS.get(spelling.name, ()))
        # Hex is also written a field to a line, and then no two lines start alike.
        is_fields = spelling.name == "hex" and len({data[0] for data in whole}) > 1
        return Likelihood.DOUBTFUL if is_wrapped or is_fields else Likelihood.LIKELY


class SpeltStream(RecordStream):
    """Messages that were spelt one by one. Its source is their bytes, with nothing between."""

    def __init__(self, messages: Sequence[bytes], name: str, layer: str) -> None:
        super().__init__(BytesSource(b"".join(messages), name, layer))
        for start, end in pairwise(accumulate(map(len, messages), initial=0)):
            self._frames.add(start, end)
        self._position, self.complete = self.source.size, True

    def _read(self) -> Iterator[None]:
        return iter(())

    def _header_size(self, start: int) -> int:
        return 0

    def _frame_parts(self, start: int, payload: Part) -> Sequence[Part]:
        return [payload]
