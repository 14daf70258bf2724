"""The fields that some messages have, each with a type that reads all of its values."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from wirebook_explorer.core.images import image_format
from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.schema.model import I32, I64, LEN, SGROUP, VARINT, WIRE_NAMES
from wirebook_explorer.wire import guess
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.scan import (
    NUMBER,
    VALUE,
    WIRE_TYPE,
    Span,
    each_span,
    is_cut,
    payload,
)
from wirebook_explorer.wire.values import is_utf8

_DEEPEST = 64
"""Below this, a message is left as bytes."""
_RESERVED_NUMBERS = range(19_000, 20_000)
_VALUES_WEIGHED = 200
"""Which type is likeliest is judged from so many. That it reads them is checked for all."""
_MESSAGES_PER_STEP = 1024
_PACKED_AS = {VARINT: "packed varints", I32: "packed fixed32", I64: "packed fixed64"}


class Sample(NamedTuple):
    """Where one message lies."""

    source: Source
    start: int
    end: int


class Value(NamedTuple):
    """One occurrence of a field, and which of the samples it is in."""

    source: Source
    span: Span
    sample: int

    @property
    def data(self) -> bytes:
        start, end = payload(self.span)
        return self.source.read(start, end - start)


@dataclass(kw_only=True)
class Member:
    number: int
    name: str
    kind: str
    """A scalar type's name, `message` or `group`."""
    inner: Shape | None = None
    is_repeated: bool
    is_packed: bool = False
    is_map: bool = False
    is_chosen: bool = False
    """Whether the user chose its type."""
    values: list[Value]
    samples: int
    """How many of the messages have it."""


@dataclass
class Shape:
    samples: int
    members: list[Member] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    """A sentence for each field that no one declaration can read everywhere."""


def shape_of(samples: list[Sample], choices: Choices, depth: int = 0) -> Job[Shape]:
    shape, by_number = Shape(len(samples)), defaultdict[int, list[Value]](list)
    for index, (source, start, end) in enumerate(samples):
        for span in each_span(source, start, end):
            if not is_cut(span):
                by_number[span[NUMBER]].append(Value(source, span, index))
        if index % _MESSAGES_PER_STEP == _MESSAGES_PER_STEP - 1:
            yield Progress("Inferring fields", index, len(samples))
    for number, values in sorted(by_number.items()):
        if number in _RESERVED_NUMBERS:
            shape.conflicts.append(f"Field {number} has a number that no schema may use.")
        else:
            values = _of_one_type(number, values, shape.conflicts)
            shape.members.append((yield from _member(number, values, choices, depth)))
            inner = shape.members[-1].inner
            shape.conflicts += (
                [f"Inside field {number}: {c}" for c in inner.conflicts] if inner else []
            )
    return shape


def _of_one_type(number: int, values: list[Value], conflicts: list[str]) -> list[Value]:
    """All of them, if one declaration can read them. Numbers may be both packed and not."""
    counts = Counter(value.span[WIRE_TYPE] for value in values)
    [first, *others] = sorted(counts, key=lambda wire_type: wire_type == LEN)
    runs = (value for value in values if value.span[WIRE_TYPE] == LEN)
    is_mixed_packing = (
        others == [LEN] and first in _PACKED_AS and all(_reads(v, _PACKED_AS[first]) for v in runs)
    )
    if not others or is_mixed_packing:
        return values
    [(commonest, _)] = counts.most_common(1)
    names = " and ".join(WIRE_NAMES[wire_type] for wire_type in counts)
    conflicts.append(
        f"Field {number} arrives as {names}, so it is declared as {WIRE_NAMES[commonest]} only."
    )
    return [value for value in values if value.span[WIRE_TYPE] == commonest]


def _member(number: int, values: list[Value], choices: Choices, depth: int) -> Job[Member]:
    samples = len({value.sample for value in values})
    single = [value for value in values if value.span[WIRE_TYPE] != LEN]
    span = (single or values)[0].span
    chosen = choices.chosen(span)
    for reading in [*([chosen] if chosen else []), *_likely_readings(single or values)]:
        if not all(_reads(value, reading) for value in single or values):
            continue
        inner = None
        if reading == "message":
            if depth >= _DEEPEST and span[WIRE_TYPE] == LEN:
                continue
            inside = [Sample(value.source, *payload(value.span)) for value in values]
            inner = yield from shape_of(inside, choices.inside(span, None), depth + 1)
            if inner.conflicts and span[WIRE_TYPE] == LEN:
                continue
        is_packed = reading in guess.PACKED or 0 < len(single) < len(values)
        member = Member(
            number=number,
            name=choices.name_of(number) or f"field_{number}",
            kind="group" if span[WIRE_TYPE] == SGROUP else guess.PACKED.get(reading, reading),
            inner=inner,
            is_repeated=is_packed or len(values) > samples,
            is_packed=is_packed,
            is_chosen=reading == chosen,
            values=values,
            samples=samples,
        )
        member.is_map = _is_a_map(member)
        return member
    raise AssertionError("The last of the likely readings fits any value.")


def _likely_readings(values: list[Value]) -> Iterator[str]:
    """For values of one wire type, the best first. The last reads any value."""
    wire_type = values[0].span[WIRE_TYPE]
    if wire_type in (VARINT, SGROUP):
        yield "int64" if wire_type == VARINT else "message"
        return
    weighed = [value for value in values if value.span[VALUE]][:_VALUES_WEIGHED]
    votes = Counter(guess.interpretations(value.source, value.span)[0] for value in weighed)
    if wire_type != LEN:
        real, whole = ("float", "fixed32") if wire_type == I32 else ("double", "fixed64")
        yield real if votes[real] >= 0.9 * len(weighed) else whole
        return
    # Text seldom parses, so one value that is a message and not text outweighs many that are both.
    yield from ["message"] if votes["message"] else []
    yield from ["string"] if votes["string"] + votes["message"] == len(weighed) else []
    yield from (
        each
        for each in ("packed floats", "packed doubles", "packed varints")
        if _suggests(weighed, each)
    )
    yield "bytes"


def _suggests(values: list[Value], reading: str) -> bool:
    """Whether runs of numbers look as people's numbers do, and not as chance bytes would."""
    if not all(_reads(value, reading) and value.span[VALUE] <= 2**20 for value in values):
        return False
    numbers = [n for value in values for n in guess.numbers_as(value.source, value.span, reading)]
    if reading != "packed varints":
        return (
            any(numbers)
            and all(n == 0 or 1e-9 < abs(n) < 1e12 for n in numbers)
            and (reading == "packed doubles" or not _are_round_doubles(values))
        )
    size = sum(len(encode_varint(int(n) % 2**64)) for n in numbers)
    is_as_written = size == sum(value.span[VALUE] for value in values)
    return is_as_written and not any(image_format(value.data) for value in values)


def _are_round_doubles(values: list[Value]) -> bool:
    """The low half of such a double is zero, and its high half passes for a float."""
    halves = (guess.numbers_as(v.source, v.span, "packed fixed32")[::2] for v in values)
    return _suggests(values, "packed doubles") and not any(map(any, halves))


def _reads(value: Value, reading: str) -> bool:
    """Whether an official parser would take all of this value in this way."""
    source, span, _ = value
    if reading == "string":
        return is_utf8(value.data)
    if reading in guess.PACKED or (reading == "message" and span[WIRE_TYPE] == LEN):
        return reading in guess.interpretations(source, span) and guess.explains_every_byte(
            source, span, reading
        )
    return reading != "bool" or span[VALUE] < 2


def _is_a_map(member: Member) -> bool:
    """Pairs whose first field is text that never repeats. Numbers as keys prove too little."""
    inner = member.inner
    if not inner or member.kind != "message" or not member.is_repeated:
        return False
    if [(each.number, each.is_repeated, each.kind == "group") for each in inner.members] != [
        (1, False, False),
        (2, False, False),
    ]:
        return False
    key = inner.members[0]
    keys = {(member.values[value.sample].sample, value.data) for value in key.values}
    return key.kind == "string" and len(keys) == len(member.values)
