"""Cutting what is too large to decode at once into pieces that are not."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from wirebook_explorer.core.limits import MAX_DEPTH, MAX_FIELDS_PER_MESSAGE
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.varint import CONTINUATION_BYTES, OVERLONG_VARINT
from wirebook_explorer.schema.model import LEN, VARINT, Field
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import NUMBER, START, Span, payload
from wirebook_explorer.wire.stretches import Stretch, stretches
from wirebook_explorer.wire.values import field_of

READ_AT_ONCE = 2**16
"""Bytes of a message, or of a packed run. It is a whole count of numbers of any fixed size."""


def set_apart(
    node: Node, is_wanted: Callable[[Field], bool]
) -> tuple[Node, dict[Field, list[Stretch]]]:
    """A large message without its wanted repeated fields, and the stretches of each of those.

    A message that is small, or whose own fields are not whole, is given back as it is.
    """
    ranges = [payload(piece) for piece in node.pieces]
    if sum(end - start for start, end in ranges) <= READ_AT_ONCE or node.depth >= MAX_DEPTH:
        return node, {}
    apart: dict[Field, list[Stretch]] = {}
    others: list[Span] = []
    for start, end in ranges:
        reached = start
        for count, stretch in enumerate(stretches(node.source, start, end)):
            field = field_of(node.type, stretch.first)
            if field and field.repeated and is_wanted(field):
                apart.setdefault(field, []).append(stretch)
            else:
                others += stretch.spans(node.source)
            if max(count, len(others)) >= MAX_FIELDS_PER_MESSAGE:
                return node, {}  # Which refuses them, and says why.
            reached = stretch.end
        if reached < end:
            return node, {}
    return node.with_only(others), apart


def packed_pieces(source: Source, field: Field, run: Span) -> Iterator[Span]:
    """A packed run as shorter runs, cut between numbers. They end at any overlong varint."""
    start, end = payload(run)
    while start < end:
        stop, is_last = min(start + READ_AT_ONCE, end), False
        if field.element_wire_type == VARINT and stop < end:
            data = source.read(start, stop - start)
            is_last = OVERLONG_VARINT.search(data) is not None
            stop = start + len(data.rstrip(CONTINUATION_BYTES))
        yield run[NUMBER], LEN, run[START], start, stop, stop - start
        start = end if is_last else stop
