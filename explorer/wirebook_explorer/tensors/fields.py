"""Elements that lie in the fields of a message."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from wirebook_explorer.core.source import Place, Slice, Source
from wirebook_explorer.schema.model import LEN, VARINT
from wirebook_explorer.tensors.elements import Elements
from wirebook_explorer.tensors.numbers import Fixed, Varints
from wirebook_explorer.tensors.strings import Listed
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import BODY, END, NUMBER, WIRE_TYPE, Span, is_cut, payload, scan


class _Joined(Source):
    """The payloads of several fields as one run: numbers may come packed, unpacked or mixed."""

    def __init__(self, parent: Source, spans: Sequence[Span]) -> None:
        self.name, self.layer = parent.name, parent.layer
        self._parent, self._spans = parent, spans
        self._offsets = array("q", accumulate((s[END] - s[BODY] for s in spans), initial=0))

    @property
    def size(self) -> int:
        return self._offsets[-1]

    def read(self, offset: int, length: int) -> bytes:
        end, pieces = min(offset + length, self.size), []
        index = bisect_right(self._offsets, offset) - 1
        while offset < end:
            stop = min(end, self._offsets[index + 1])
            start = self._spans[index][BODY] + offset - self._offsets[index]
            pieces.append(self._parent.read(start, stop - offset))
            offset, index = stop, index + 1
        return b"".join(pieces)

    def place(self, start: int, end: int) -> Place:
        return self._parent.place(self._in_parent(start), self._in_parent(max(start, end - 1)) + 1)

    def _in_parent(self, offset: int) -> int:
        index = min(bisect_right(self._offsets, offset), len(self._spans)) - 1
        return self._spans[index][BODY] + offset - self._offsets[index]


def listed_elements(node: Node, name: str, width: int) -> Elements:
    """The values of a field as words of `width` bytes or, if that is zero, as strings."""
    field, spans = node.type.by_key[name], node.spans(name)
    if not width:
        return Listed(node.source, spans)
    run = _Joined(node.source, spans) if field.repeated and len(spans) > 1 else node.blob(name)
    if field.element_wire_type == VARINT:
        return Varints(run, width, truths=field.kind == "bool")
    return Fixed(run, width)


def payload_bytes(node: Node, name: str) -> int:
    return sum(span[END] - span[BODY] for span in node.spans(name))


def is_whole(node: Node) -> bool:
    """Whether all of a message could be read. If not, an absent field may only be lost."""
    if not node.pieces:
        return True
    last = _last_span(node)
    reached = max(last[END] if last else 0, node.pieces[-1][BODY])
    was_cut = any(map(is_cut, node.pieces)) or (last is not None and is_cut(last))
    return reached == payload(node.pieces[-1])[1] and not was_cut


def cut_payload(node: Node, name: str) -> Slice:
    """A bytes field of a message that is not whole, even if the cut goes through it."""
    if node.has(name) or not node.pieces:
        return node.blob(name)
    last = _last_span(node)
    start, end = payload(node.pieces[-1])
    for span in scan(node.source, max(start, last[END] if last else 0), end, limit=1)[0]:
        if (span[NUMBER], span[WIRE_TYPE]) == (node.type.by_key[name].number, LEN):
            return Slice(node.source, *payload(span))
    return node.blob(name)


def _last_span(node: Node) -> Span | None:
    """The field that ends last, whether the schema knows it or not."""
    lasts = [node.spans(field.key)[-1] for field in node.present()] + node.unknown()[-1:]
    return max(lasts, key=lambda span: span[END], default=None)
