"""Every field of a file, far more cheaply than through the tree: for searching and for sizing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from wirebook_explorer.core.jobs import Progress
from wirebook_explorer.core.limits import MAX_DEPTH
from wirebook_explorer.core.source import Place, Source
from wirebook_explorer.identify.files import File
from wirebook_explorer.lenses.base import Lens
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.tree.holds import held_message
from wirebook_explorer.wire import paths
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.recovery.salvage import scan_past_damage
from wirebook_explorer.wire.scan import END, NUMBER, START, Span, payload
from wirebook_explorer.wire.values import field_of, untyped_field_of

_FIELDS_PER_STEP = 1024


class Found(NamedTuple):
    """One field. If it is a message, its own fields follow it, one deeper."""

    depth: int
    source: Source
    field: Field | None
    span: Span
    kind: str
    """`message`, the field's own kind, or the interpretation of a field without a schema."""
    name: str
    """The schema's name for it, or else the user's, or else its number, as in `#3`."""

    @property
    def place(self) -> Place:
        return self.source.place(self.span[START], self.span[END])


def sweep(file: File, lens: Lens | None, label: str) -> Iterator[Found | Progress]:
    count, choices = 0, lens.choices if lens else Choices()
    for message in file.messages():
        if isinstance(message, Progress):
            yield message
        elif message.is_protobuf:
            fields = _Sweep(message.source, lens).fields
            for found in fields(
                message.type, message.start, message.end, choices.inside(None, message.type)
            ):
                yield found
                count += 1
                if count % _FIELDS_PER_STEP == 0:
                    yield Progress(label, found.place.start, file.source.likely_size)


class _Sweep:
    def __init__(self, source: Source, lens: Lens | None) -> None:
        self._source, self._lens = source, lens
        self._trail: list[tuple[Message | None, int, int]] = []
        """The type and range of each message that the sweep is inside, outermost first."""

    def fields(
        self, type: Message | None, start: int, end: int, choices: Choices
    ) -> Iterator[Found]:
        source, depth = self._source, len(self._trail)
        self._trail.append((type, start, end))
        while start < end:
            spans, damage, _ = scan_past_damage(source, type, start, end, _FIELDS_PER_STEP)
            for span in spans:
                field = field_of(type, span)
                inner = held_message(field, self._ancestors, self._lens) if field else None
                kind = (
                    "message"
                    if inner
                    else field.kind
                    if field
                    else choices.interpretation(source, span)
                )
                named = field or untyped_field_of(type, span)
                name = paths.name_of(named) if named else choices.label_of(span[NUMBER])
                yield Found(depth, source, field, span, kind, name)
                if kind == "message" and depth < MAX_DEPTH:
                    yield from self.fields(inner, *payload(span), choices.inside(span, inner))
            start = end if damage else spans[-1][END]
        self._trail.pop()

    def _ancestors(self) -> list[Node]:
        return [
            Node.over(self._source, type, start, end) for type, start, end in self._trail if type
        ]
