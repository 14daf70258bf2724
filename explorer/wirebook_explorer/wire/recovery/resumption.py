"""Finding the next field after damage. Nothing marks its start, so the schema is the only guide.

A message resumes at a message field that agrees with the schema some way down, if declared fields
follow it in the order writers use all the way to the message's end, or to the next run of zeros.
The order is what tells a message's own fields from those of a nested one of the same type.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

from wirebook_explorer.core.limits import HOLE_PER_REACH, MAX_FIELDS_PER_MESSAGE
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.schema.model import LEN, Field, Message
from wirebook_explorer.wire.scan import END, NUMBER, START, Span, is_cut, payload, scan
from wirebook_explorer.wire.values import field_of, is_text

_FIELDS_AS_EVIDENCE = 12
"""How many fields, nested ones included, must agree with the schema for a place to be believed."""
ZERO_RUN = 8
"""This many zero bytes where a field should start are taken for a hole in the file."""

_BYTES_PER_STEP = 2**16
_LONGEST_OPENING = 11
"""A tag, a length, and the first byte after them."""
_FIELDS_PER_STEP = 256
_FIELDS_IN_THE_FIRST = 4
"""How many of those must be the first field, or lie inside it."""
_TEXT_CHECKED = 256

Wanted: TypeAlias = list[tuple[Field, Field | None]]
"""Fields to look for. Each comes with the field that holds it, or None for the message's own."""


def fields_wanted(type: Message, seen: set[int]) -> Wanted:
    """The fields at which a message could resume, when those numbered `seen` came before.

    They are its message fields that may still occur, and the message fields inside those. An inner
    one reveals a field whose own tag was lost, provided that no other field has the same type.
    """
    types = [field.message for field in _message_fields(type)]
    fields = [f for f in _message_fields(type) if f.repeated or f.number not in seen]
    holders = [f for f in fields if not f.is_map and types.count(f.message) == 1]
    inside: Wanted = [(f, holder) for holder in holders for f in _message_fields(_held(holder))]
    return [*((field, None) for field in fields), *inside]


class Search:
    def __init__(self, source: Source, type: Message, end: int, budget: int) -> None:
        self._source, self._type, self._end = source, type, end
        self.budget = budget
        """How many more fields it may look at in vain."""
        self._dead_ends: set[tuple[Message, int]] = set()

    def after(self, damage: int, reach: int, wanted: Wanted) -> Span | None:
        """The field at which the message resumes, within `reach` bytes of any zeros at `damage`.

        If a field's tag and length were lost, its span covers just what is left of its payload.
        """
        longest_hole = min(damage + HOLE_PER_REACH * reach, self._end)
        first = max(damage + 1, self._source.end_of_zeros(damage, longest_hole))
        last = min(first + reach, self._end)
        for step in range(first, last, _BYTES_PER_STEP):
            data = self._source.read(step, min(_BYTES_PER_STEP + _LONGEST_OPENING, last - step))
            candidates = sorted(
                (step + match.start(), index)
                for index, (field, _) in enumerate(wanted)
                for match in _openings(field, data)
                if match.start() < _BYTES_PER_STEP
            )
            for start, index in candidates:
                if self.budget <= 0:
                    return None
                _, holder = wanted[index]
                if span := self._resumes_at(start, holder):
                    return span
        return None

    def _resumes_at(self, start: int, holder: Field | None) -> Span | None:
        type = _held(holder) if holder else self._type
        if (type, start) in self._dead_ends or not self._has_enough_evidence(type, start):
            return None
        followed = [span[START] for span in self._run(type, start, 0)]
        stop = reached = self._field_at(followed[-1])[END]
        if holder:
            for span in self._run(self._type, stop, _lowest_number_after(holder)):
                reached = span[END]
        # Without its tag, only a field that is the bulk of what remains is worth the risk.
        if self._is_an_end(reached) and stop - start >= reached - stop:
            if holder:
                return holder.number, LEN, start, start, stop, stop - start
            return self._field_at(start)
        self.budget -= len(followed)
        self._dead_ends.update((type, offset) for offset in followed)
        return None

    def _run(self, type: Message, start: int, least: int) -> Iterator[Span]:
        """Fields in order, for as long as the first of each number agrees with the schema."""
        previous = 0
        for span in self._in_order(type, start, self._end, least):
            if span[NUMBER] != previous and not self._agreeing(type, [span]):
                return
            previous = span[NUMBER]
            yield span

    def _has_enough_evidence(self, type: Message, start: int) -> bool:
        """Whether enough fields from `start` on agree with the schema.

        The last bytes of a lost field can pass for a short field that ends just where a real one
        starts. So the first field must hold evidence of its own, and not rely on those after it.
        """
        run = list(self._in_order(type, start, self._end, most=_FIELDS_AS_EVIDENCE))
        self.budget -= 1 + len(run)
        inside_first = self._inside(type, run[0]) if run else None
        return (
            inside_first is not None
            and len(inside_first) > 1
            and self._agreeing(type, run[:1]) >= _FIELDS_IN_THE_FIRST
            and self._agreeing(type, run) >= _FIELDS_AS_EVIDENCE
        )

    def _agreeing(self, type: Message, spans: list[Span]) -> int:
        """Counts fields, nested ones included, until there are enough; 0 if one is amiss."""
        count, waiting = 0, [(type, span) for span in reversed(spans)]
        while waiting and count < _FIELDS_AS_EVIDENCE:
            inside = self._inside(*waiting.pop())
            if inside is None:
                return 0
            self.budget -= len(inside)
            waiting += reversed(inside)
            count += 1
        return count

    def _inside(self, owner: Message, span: Span) -> list[tuple[Message, Span]] | None:
        """A field's first few fields; None if it is not what a writer would make."""
        field, (start, end) = owner.by_number[span[NUMBER]], payload(span)
        if field.message:
            spans = list(self._in_order(field.message, start, end, most=_FIELDS_AS_EVIDENCE))
            is_whole = (
                len(spans) == _FIELDS_AS_EVIDENCE or (spans[-1][END] if spans else start) == end
            )
            return [(field.message, span) for span in spans] if is_whole else None
        if field.kind != "string":
            return []
        text = self._source.read(start, min(end - start, _TEXT_CHECKED))
        return [] if is_text(text, whole=len(text) == end - start) else None

    def _in_order(
        self,
        type: Message,
        start: int,
        end: int,
        least: int = 0,
        most: int = MAX_FIELDS_PER_MESSAGE,
    ) -> Iterator[Span]:
        """Up to `most` whole, declared fields, for as long as their numbers rise from `least`."""
        step, has_groups = min(most, _FIELDS_PER_STEP), _has_groups(type)
        for _ in range(0, most, _FIELDS_PER_STEP):
            spans, damage = scan(
                self._source, start, end, step, group_bytes=None if has_groups else 0
            )
            for span in spans:
                field = field_of(type, span)
                if not field or span[NUMBER] < least or is_cut(span):
                    return
                least, start = _lowest_number_after(field), span[END]
                yield span
            if damage or start == end:
                return

    def _is_an_end(self, position: int) -> bool:
        return position == self._end or self._source.read(position, ZERO_RUN) == bytes(ZERO_RUN)

    def _field_at(self, start: int) -> Span:
        spans, _ = scan(self._source, start, self._end, 1)
        return spans[0]


def _lowest_number_after(field: Field) -> int:
    """Writers emit fields in the order of their numbers, and only a repeated one twice."""
    return field.number if field.repeated else field.number + 1


@lru_cache(maxsize=1024)
def _has_groups(type: Message) -> bool:
    return any(field.kind == "group" for field in type.by_number.values())


def _held(field: Field) -> Message:
    assert field.message, field.full_name
    return field.message


def _message_fields(type: Message) -> list[Field]:
    return [f for f in type.by_number.values() if f.message and f.wire_type == LEN]


def _openings(field: Field, data: bytes) -> Iterator[re.Match[bytes]]:
    """Wherever the field's tag and a length are followed by one of its message's tags."""
    tag = encode_varint(field.tag)
    if firsts := bytes({encode_varint(f.tag)[0] for f in _held(field).by_number.values()}):
        pattern = rb"%b(?=[\x80-\xff]{0,4}[\x01-\x7f][%b])" % (re.escape(tag), re.escape(firsts))
        yield from re.finditer(pattern, data)
