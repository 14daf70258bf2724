"""What has been seen of how some bytes fit one message type, or protobuf in general."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from wirebook_explorer.core.limits import PROBE_FIELDS
from wirebook_explorer.core.source import Source
from wirebook_explorer.identify.candidates import Ranges
from wirebook_explorer.schema.model import LEN, SGROUP
from wirebook_explorer.wire import guess
from wirebook_explorer.wire.scan import NUMBER, WIRE_TYPE, Damage, is_cut, payload, scan

_FIELDS_LOOKED_AT = 64
_LARGEST_USUAL_NUMBER = 2000
_DEEPEST_STRUCTURE = 8


class Fault(NamedTuple):
    """A field or message that no writer of this type would produce."""

    offset: int
    reason: str
    """A lower-case clause."""
    is_rule: bool = False


@dataclass(eq=False)
class Evidence:
    known: int = 0
    """Fields that the type has, at any depth."""
    sound: int = 0
    """Those of them that are in messages without a fault."""
    unknown: int = 0
    unknown_kinds: set[str] = field(default_factory=set)
    """Each different unknown field, such as `41 in GraphDef`."""
    oddities: int = 0
    """Legal things that this type's own writer would hardly do, such as repeating a scalar."""
    faults: list[Fault] = field(default_factory=list)
    lack: str | None = None
    """What the root is required to have and does not, as a lower-case clause."""
    has_sign: bool = False
    """Whether it shows one of its format's signs."""
    has_sign_at_the_top: bool = False
    """Whether the root itself does. Related formats share the signs of the messages within."""
    damage: Damage | None = None
    """What stopped the root from being read to its end."""


def schemaless_evidence(source: Source, ranges: Ranges) -> Evidence:
    damages = (scan(source, start, end, PROBE_FIELDS)[1] for start, end in ranges)
    return Evidence(damage=next(filter(None, damages), None))


def count_disorder(source: Source, ranges: Ranges) -> int:
    """Top-level fields that no writer of any type would put there.

    Writers go in order of number, give a number one wire type, and seldom use groups or very high
    numbers. A wrong guess at the layers turns headers into fields that do all of these.
    """
    count = 0
    for start, end in ranges:
        spans, _ = scan(source, start, end, _FIELDS_LOOKED_AT)
        count += sum(s[WIRE_TYPE] == SGROUP or s[NUMBER] > _LARGEST_USUAL_NUMBER for s in spans)
        for earlier, later in pairwise(spans):
            changes_type = (
                later[NUMBER] == earlier[NUMBER] and later[WIRE_TYPE] != earlier[WIRE_TYPE]
            )
            count += later[NUMBER] < earlier[NUMBER] or changes_type
    return count


def count_structure(source: Source, start: int, end: int, enough: int, depth: int = 0) -> int:
    """Points for what chance seldom gives: one for each field in order, and four for each that
    holds whole text or a message. Counting stops at damage, or when there are `enough`.
    """
    points, previous = 0, 0
    for span in scan(source, start, end, _FIELDS_LOOKED_AT)[0]:
        if points >= enough or not previous <= span[NUMBER] <= _LARGEST_USUAL_NUMBER:
            break
        points += span[NUMBER] > previous
        previous, (body, stop) = span[NUMBER], payload(span)
        if span[WIRE_TYPE] == LEN and stop - body >= 3:
            interpretation = guess.interpretations(source, span)[0]
            if interpretation != "bytes" and not is_cut(span):
                points += 4
            if interpretation == "message" and depth < _DEEPEST_STRUCTURE:
                points += count_structure(source, body, stop, enough, depth + 1)
    return points
