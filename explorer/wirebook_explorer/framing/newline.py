"""Binary messages with a newline after each, as kcat and Kafka's console consumer write them.

A newline is also the tag of a length-delimited field 1, and may occur inside any value. So the
fields are followed one by one, and a newline ends the message only where a field could start.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from wirebook_explorer.core.limits import PROBE_FIELDS
from wirebook_explorer.core.source import Source
from wirebook_explorer.framing.base import Content, Framing
from wirebook_explorer.framing.parts import Part
from wirebook_explorer.framing.records import RecordStream
from wirebook_explorer.layers.base import Likelihood
from wirebook_explorer.wire import guess
from wirebook_explorer.wire.scan import END, NUMBER, START, Span, scan

_NEWLINE = b"\n"
_RECORDS_PER_STEP = 256
_GUESSED_GROUP_BYTES = 2**12
_FIELDS_BEFORE_RECOGNITION = 64
"""A file whose first message has more fields than this is read as a stream only on request."""


class Newline(Framing[RecordStream]):
    name = "newline"
    reason = "It is a stream of binary messages, each followed by a newline."

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        """One message and a newline is far more often a mistake, and is reported as one."""
        stream = NewlineStream(source)
        first_end = stream.message_end(0, _FIELDS_BEFORE_RECOGNITION)
        if not first_end or source.read(source.size - 1, 1) != _NEWLINE:
            return None
        return Likelihood.POSSIBLE if stream.message_end(first_end + 1, PROBE_FIELDS) else None

    def open(self, source: Source, content: Content | None = None) -> RecordStream:
        return NewlineStream(source, content)

    def write(self, records: Iterable[bytes]) -> bytes:
        return b"".join(record + _NEWLINE for record in records)


class NewlineStream(RecordStream):
    _TRAILER_BYTES = len(_NEWLINE)

    def message_end(self, start: int, most_fields: int | None = None) -> int | None:
        """Where the newline after the message at `start` is; None if its fields lead to none."""
        position, previous, count = start, None, 0
        while most_fields is None or count < most_fields:
            span = self._field_at(position, None if most_fields is None else _GUESSED_GROUP_BYTES)
            if self.source.read(position, 1) == _NEWLINE and self._is_separator(span, previous):
                return position
            if span is None:
                return None
            position, previous, count = span[END], span, count + 1
        return None

    def _is_separator(self, as_field: Span | None, previous: Span | None) -> bool:
        """Of a newline where a field could start. `as_field` is the field that it would be."""
        if as_field is None or self.source.available(as_field[END] + 1) == as_field[END]:
            return True
        if previous is None:
            return False
        # Writers go in order of number, so field 1 can follow only itself, and only if repeated.
        type = self._content and self._content.type
        member = type.by_number.get(as_field[NUMBER]) if type else None
        if previous[NUMBER] != as_field[NUMBER] or (member and not member.repeated):
            return True
        if member:
            return not self._is_like(as_field, previous)
        next_message = self._field_at(as_field[START] + 1)
        starts_alike = next_message is not None and self._is_like(next_message, previous)
        return starts_alike or not self._is_like(as_field, previous)

    def _is_like(self, span: Span, other: Span) -> bool:
        """Whether two fields have one number and hold one kind of value, with a field after."""
        kinds = {guess.interpretations(self.source, each)[0] for each in (span, other)}
        goes_on = self.source.read(span[END], 1) == _NEWLINE or self._field_at(span[END])
        return span[:2] == other[:2] and len(kinds) == 1 and bool(goes_on)

    def _field_at(
        self, position: int, group_bytes: int | None = _GUESSED_GROUP_BYTES
    ) -> Span | None:
        spans, damage = scan(self.source, position, self.source.size, 1, group_bytes=group_bytes)
        return spans[0] if spans and not damage else None

    def _read(self) -> Iterator[None]:
        while self._position < self.source.size:
            end = self.message_end(self._position)
            if end is None:
                why = "No newline follows whole fields here, so the rest of the file is not read."
                self._report("truncated", f"{why} It is truncated or corrupt.")
                self._skip(self.source.size, "damaged bytes")
            else:
                self._accept(end + 1)
            if self.count % _RECORDS_PER_STEP == 0:
                yield None

    def _header_size(self, start: int) -> int:
        return 0

    def _frame_parts(self, start: int, payload: Part) -> Sequence[Part]:
        meaning = "It ends the message."
        return [
            payload,
            Part("newline", payload.end, payload.end + 1, type="uint8", meaning=meaning),
        ]
