"""Whether bytes that fit no schema are protobuf at all."""

from __future__ import annotations

from wirebook_explorer.core.limits import PROBE_FIELDS
from wirebook_explorer.core.source import Source
from wirebook_explorer.schema.model import LEN
from wirebook_explorer.wire import guess
from wirebook_explorer.wire.scan import NUMBER, WIRE_TYPE, is_cut, payload, scan

_LARGEST_USUAL_NUMBER = 2000
_EVIDENCE_NEEDED = 5


def parses(source: Source, start: int, end: int) -> bool:
    return scan(source, start, end, PROBE_FIELDS)[1] is None


def is_damaged_protobuf(source: Source) -> bool:
    """Random bytes often parse for a field or two, so this asks for structure before the damage."""
    return _evidence(source, 0, source.size, depth=0) >= _EVIDENCE_NEEDED


def _evidence(source: Source, start: int, end: int, depth: int) -> float:
    """Fields in ascending order count a little; whole text and messages inside them, more."""
    total, previous = 0.0, 0
    for span in scan(source, start, end, 64)[0]:
        if not previous <= span[NUMBER] <= _LARGEST_USUAL_NUMBER:
            break
        total += 0.5 * (span[NUMBER] > previous)
        previous, (body, stop) = span[NUMBER], payload(span)
        if span[WIRE_TYPE] == LEN and stop - body >= 3 and total < _EVIDENCE_NEEDED:
            interpretation = guess.interpretations(source, span)[0]
            total += 2 * (interpretation != "bytes" and not is_cut(span))
            if interpretation == "message" and depth < 8:
                total += _evidence(source, body, stop, depth + 1)
    return total
