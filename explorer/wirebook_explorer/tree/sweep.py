"""Every field of a file, far more cheaply than through items: for searching and for sizing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from wirebook_explorer.core.jobs import Progress
from wirebook_explorer.core.limits import MAX_DEPTH
from wirebook_explorer.core.source import Source
from wirebook_explorer.identify.files import File
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.wire import guess
from wirebook_explorer.wire.recovery.salvage import scan_past_damage
from wirebook_explorer.wire.scan import END, START, Span, payload
from wirebook_explorer.wire.values import field_of

Found: TypeAlias = tuple[int, Source, Field | None, Span, bool]
"""`(depth, source, field, span, is_message)`. A message's fields follow it, one deeper."""

_FIELDS_PER_STEP = 1024


def sweep(file: File, label: str) -> Iterator[Found | Progress]:
    count = 0
    for message in file.messages():
        if isinstance(message, Progress):
            yield message
            continue
        if (
            message.label
            and not message.type
            and not guess.is_message(message.source, *message[3:])
        ):
            continue
        for found in _fields(*message[1:], 0):
            yield found
            count += 1
            if count % _FIELDS_PER_STEP == 0:
                position = found[1].place(found[3][START], found[3][START]).start
                yield Progress(label, position, file.source.size)


def _fields(
    source: Source, type: Message | None, start: int, end: int, depth: int
) -> Iterator[Found]:
    while start < end:
        spans, damage, _ = scan_past_damage(source, type, start, end, _FIELDS_PER_STEP)
        for span in spans:
            field = field_of(type, span)
            inner = (field.message or field.held_message) if field else None
            is_message = (
                bool(inner) if field else guess.interpretations(source, span)[0] == "message"
            )
            is_message = is_message and depth < MAX_DEPTH
            yield depth, source, field, span, is_message
            if is_message:
                yield from _fields(source, inner, *payload(span), depth + 1)
        if damage:
            return
        start = spans[-1][END]
