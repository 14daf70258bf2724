"""Splitting a byte range into fields. No schema is involved, and payloads are skipped unread."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from wirebook_explorer.core.limits import MAX_DEPTH, MAX_FIELDS_PER_MESSAGE
from wirebook_explorer.core.source import WINDOW_MARGIN, Source
from wirebook_explorer.core.varint import VarintTooLongError, read_varint
from wirebook_explorer.core.wording import counted
from wirebook_explorer.schema.model import EGROUP, I32, I64, LEN, SGROUP, VARINT

Span: TypeAlias = tuple[int, int, int, int, int, int]
"""One field as it lies in the bytes: `(number, wire_type, start, body, end, value)`.

The tag and any length lie in `start..body` and the payload from `body`; a group's end tag is the
last thing before `end`. `value` is the number in a VARINT, and the declared payload size of the
rest. A plain tuple, because a graph has millions of them.
"""

NUMBER, WIRE_TYPE, START, BODY, END, VALUE = range(6)
_LONGEST_PREFIX = 5
"""Bytes in a tag or a length."""


class Damage(NamedTuple):
    """Why a scan could go no further than the field that starts at `offset`."""

    offset: int
    code: str
    reason: str
    """A lower-case clause."""
    number: int | None = None


class _DamageError(Exception):
    pass


_LONG_GROUP_BYTES = 2**14
_long_groups: WeakKeyDictionary[Source, dict[tuple[int, int], tuple[Span, Damage | None]]]
_long_groups = WeakKeyDictionary()


def payload(span: Span) -> tuple[int, int]:
    """The payload's range, as far as it is present."""
    _, wire_type, _, body, end, value = span
    return body, end if wire_type == VARINT else min(body + value, end)


def is_cut(span: Span) -> bool:
    """Whether the field is longer than the bytes there are for it."""
    _, wire_type, _, body, end, value = span
    return body + value > end if wire_type == LEN else wire_type == SGROUP and body + value == end


def scan(
    source: Source,
    start: int,
    end: int,
    limit: int = MAX_FIELDS_PER_MESSAGE,
    *,
    group_bytes: int | None = None,
) -> tuple[list[Span], Damage | None]:
    """The fields in `start..end`, up to the first damage or to `limit` of them.

    A LEN field or group that runs past `end` is both listed, cut short, and reported. Finding a
    group's end means reading all of it, and a stray byte can start one that runs to the file's end.
    So a caller that is only guessing gives `group_bytes`: a longer group then counts as damage.
    """
    spans: list[Span] = []
    position = start
    data, base, refill = b"", 0, -1
    while position < end and len(spans) < limit:
        if position > refill:
            data, base = source.window(position)
            top = base + len(data)
            refill = end if top >= end else top - WINDOW_MARGIN
        # Most fields have a one-byte tag and a number or length of one or two bytes.
        index = position - base
        if position + 2 <= end and 8 <= (tag := data[index]) < 0x80:
            value, body = data[index + 1], position + 2
            is_short = value < 0x80
            if not is_short and body < end and (is_short := data[index + 2] < 0x80):
                value, body = value - 0x80 + (data[index + 2] << 7), body + 1
            if is_short and tag & 7 == LEN and body + value <= end:
                spans.append((tag >> 3, LEN, position, body, body + value, value))
                position = body + value
                continue
            if is_short and tag & 7 == VARINT:
                spans.append((tag >> 3, VARINT, position, position + 1, body, value))
                position = body
                continue
        if group_bytes is None or data[index] & 7 != SGROUP:
            span, damage = _read_field(source, data, base, position, end)
        else:
            span, damage = _read_field(
                source, data, base, position, min(end, position + group_bytes)
            )
            if damage:
                return spans, Damage(position, "bad-group", "no group belongs here")
        if span:
            spans.append(span)
            position = span[END]
        if damage:
            return spans, damage
    return spans, None


def each_span(source: Source, start: int, end: int) -> Iterator[Span]:
    """The fields in `start..end` up to the first damage, however many there are."""
    while start < end:
        spans, damage = scan(source, start, end, 4096)
        yield from spans
        start = end if damage else spans[-1][END]


def nests_too_deep(source: Source, group: Span, depth: int) -> bool:
    """Whether a whole group, in a message at `depth`, takes the nesting past the limit."""
    return depth >= MAX_DEPTH or _read_group(source, group, group[END], depth)[1] is not None


def _read_field(
    source: Source, data: bytes, base: int, start: int, end: int
) -> tuple[Span | None, Damage | None]:
    try:
        span = _read_header(data, base, start, end)
    except _DamageError as error:
        return None, error.args[0]
    number, wire_type, _, body, stop, size = span
    if wire_type == SGROUP:
        return _read_group_once(source, span, end)
    if wire_type == EGROUP:
        return None, Damage(start, "bad-group", "it ends a group that was never started", number)
    if stop <= end:
        return span, None
    reason = f"it declares {counted(size, 'byte')} where {end - body:,} are available"
    survivor = (number, LEN, start, body, end, size) if wire_type == LEN else None
    return survivor, Damage(start, "truncated", reason, number)


def _read_header(data: bytes, base: int, start: int, end: int) -> Span:
    """A field's tag and its number or length. The span's end is as declared, and unchecked."""
    tag, body = _read_part(data, base, start, end, "tag", start, None)
    number, wire_type = tag >> 3, tag & 7
    if number == 0 or tag >> 32:
        raise _DamageError(Damage(start, "bad-tag", f"no field can have the number {number:,}"))
    if wire_type > I32:
        raise _DamageError(Damage(start, "bad-tag", f"there is no wire type {wire_type}"))
    if wire_type == VARINT:
        value, stop = _read_part(data, base, body, end, "value", start, number)
        return number, VARINT, start, body, stop, value
    if wire_type == LEN:
        size, body = _read_part(data, base, body, end, "length", start, number)
    else:
        size = 8 if wire_type == I64 else 4 if wire_type == I32 else 0
    return number, wire_type, start, body, body + size, size


def _read_part(
    data: bytes, base: int, position: int, end: int, part: str, start: int, number: int | None
) -> tuple[int, int]:
    longest = 10 if part == "value" else _LONGEST_PREFIX
    try:
        value, index = read_varint(data, position - base, longest)
        if base + index <= end:
            return value, base + index
    except VarintTooLongError:
        if position + longest <= end:
            reason = f"its {part} is a varint of more than {longest} bytes"
            raise _DamageError(Damage(start, "bad-varint", reason, number)) from None
    except IndexError:
        pass
    raise _DamageError(Damage(start, "truncated", f"the bytes end inside its {part}", number))


def _read_group_once(source: Source, opening: Span, end: int) -> tuple[Span, Damage | None]:
    """A group has no length to skip it by, and identification alone passes it a dozen times."""
    key = opening[START], end
    if known := _long_groups.get(source, {}).get(key):
        return known
    span, damage = _read_group(source, opening, end)
    reached = damage.offset if damage and damage.offset > span[START] else span[END]
    if reached - span[START] >= _LONG_GROUP_BYTES:
        _long_groups.setdefault(source, {})[key] = span, damage
    return span, damage


def _read_group(
    source: Source, opening: Span, end: int, depth: int = 0
) -> tuple[Span, Damage | None]:
    """Find the end tag that matches `opening`. A group without one takes all the rest."""
    number, _, start, body, _, _ = opening
    unclosed = (number, SGROUP, start, body, end, end - body)
    open_groups, position = [number], body
    while position < end:
        try:
            inner = _read_header(*source.window(position), position, end)
        except _DamageError as error:
            return unclosed, error.args[0]
        if inner[WIRE_TYPE] == SGROUP:
            open_groups.append(inner[NUMBER])
            if depth + len(open_groups) > MAX_DEPTH:
                reason = f"its groups nest more than {MAX_DEPTH} deep"
                return unclosed, Damage(start, "too-deep", reason, number)
        elif inner[WIRE_TYPE] == EGROUP:
            if (expected := open_groups.pop()) != inner[NUMBER]:
                reason = f"group {expected} is closed by the end tag of group {inner[NUMBER]}"
                return unclosed, Damage(start, "bad-group", reason, number)
            if not open_groups:
                return (number, SGROUP, start, body, inner[END], position - body), None
        position = inner[END]
    return unclosed, Damage(start, "truncated", "the bytes end before its group does", number)
