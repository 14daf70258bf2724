"""The fast path for checking: one flat loop that passes a small message beyond reproach.

It only ever says yes. A message that is wrong, or merely unusual, goes to the caller's own slower
code, which can say what the matter is.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from wirebook_explorer.core.limits import MAX_DEPTH
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.varint import OVERLONG_VARINT, VarintTooLongError, read_varint
from wirebook_explorer.schema.formats import Rule
from wirebook_explorer.schema.model import LEN, SGROUP, VARINT, Field, Message
from wirebook_explorer.wire.node import ANY
from wirebook_explorer.wire.stretches import STRETCH_BYTES, Stretch
from wirebook_explorer.wire.values import FIXED_SIZES

# What a field's value needs, with the argument that goes with it in brackets.
_TEXT = 0  # (a pattern's `fullmatch`, or None)
_MESSAGE = 1  # (its plan)
_VARINTS = 2
_FIXED_RUN = 3  # (the size of each number)
_ANYTHING = 4
_NUMBER = 5  # (a closed enum's values, or None)
_FIXED = 6  # (its size)


class _UnusualError(Exception):
    pass


class _Plan:
    """By tag: what the field needs, an argument, and a bit for each demand that it meets."""

    __slots__ = ("demands", "steps")

    def __init__(self) -> None:
        self.steps: dict[int, tuple[int, Any, int]] = {}
        self.demands = -1
        """A bit for each set of fields of which one must be present. No message meets -1."""


class QuickCheck:
    """Checks messages against their schemas and, if given any, against a format's rules."""

    def __init__(self, source: Source, rules: Sequence[Rule] = ()) -> None:
        self._source, self._rules = source, rules
        self._plans: dict[Message, _Plan] = {}

    def count(self, type: Message, start: int, end: int, depth: int) -> int | None:
        """Its fields, nested ones included; None unless it is small and beyond reproach."""
        return self._count(type, start, end, depth, is_whole=True)

    def passes(self, type: Message, stretch: Stretch, depth: int) -> bool:
        """The same question of a part of a message, which need not have its required fields."""
        return self._count(type, stretch.start, stretch.end, depth, is_whole=False) is not None

    def overlook(self, type: Message, number: int, wire_type: int) -> None:
        """From now on, an unknown field that has been reported is no reproach."""
        size = FIXED_SIZES.get(wire_type)
        need = _FIXED if size else _NUMBER if wire_type == VARINT else _ANYTHING
        plan = self._plans.get(type) or self._plan(type)
        if wire_type != SGROUP and number not in type.by_number:
            plan.steps[number << 3 | wire_type] = need, size, 0

    def _count(
        self, type: Message, start: int, end: int, depth: int, *, is_whole: bool
    ) -> int | None:
        if end - start > STRETCH_BYTES:
            return None
        data, base = self._source.window(start)
        if base + len(data) < end:
            data, base = self._source.read(start, end - start), start
        try:
            plan = self._plans.get(type) or self._plan(type)
            return _count(data, start - base, end - base, plan, depth, is_whole)
        except (_UnusualError, LookupError, UnicodeDecodeError, VarintTooLongError):
            return None

    def _plan(self, root: Message) -> _Plan:
        fresh = {type: _Plan() for type in root.reached() if type not in self._plans}
        self._plans |= fresh
        for type, plan in fresh.items():
            self._fill(plan, type)
        return self._plans[root]

    def _fill(self, plan: _Plan, type: Message) -> None:
        rules = [rule for rule in self._rules if rule.message == type.full_name]
        patterns = {r.names[0]: re.compile(r.pattern) for r in rules if r.kind == "pattern"}
        demands = [rule.names for rule in rules if rule.kind == "required"]
        if type.full_name == ANY or len(patterns) + len(demands) < len(rules):
            return
        demands += [[field.name] for field in type.fields if field.required]
        demands += [[name] for name, pattern in patterns.items() if not pattern.fullmatch("")]
        if any(type.by_key[name].oneof for names in demands for name in names):
            return  # Another member could erase it.
        plan.demands = 2 ** len(demands) - 1
        for field in type.by_number.values():
            meets = sum(1 << bit for bit, names in enumerate(demands) if field.key in names)
            for wire_type, need, argument in self._needs(field, patterns.get(field.key)):
                plan.steps[field.number << 3 | wire_type] = need, argument, meets

    def _needs(self, field: Field, pattern: re.Pattern[str] | None) -> list[tuple[int, int, Any]]:
        """For each wire type that is taken here: that, the need, and its argument."""
        wire_type = field.element_wire_type
        if field.kind == "group":
            return []
        if inner := field.message or field.held_message:
            return [(LEN, _MESSAGE, self._plans[inner])]
        if field.kind == "string":
            return [(LEN, _TEXT, pattern.fullmatch if pattern else None)]
        if wire_type == LEN:
            return [] if pattern else [(LEN, _ANYTHING, None)]
        if field.enum and field.enum.closed:
            return [(VARINT, _NUMBER, field.enum.names)]
        size = FIXED_SIZES.get(wire_type)
        single = (wire_type, _FIXED if size else _NUMBER, size)
        return [single, (LEN, _FIXED_RUN if size else _VARINTS, size)][: 1 + field.repeated]


def _count(  # noqa: C901
    data: bytes, position: int, end: int, plan: _Plan, depth: int, is_whole: bool = True
) -> int:
    if depth > MAX_DEPTH:
        raise _UnusualError
    steps, met, count = plan.steps, 0, 0
    while position < end:
        tag = data[position]
        position += 1
        if tag >= 0x80:
            tag, position = read_varint(data, position - 1, 5)
        need, argument, meets = steps[tag]
        met |= meets
        count += 1
        if need == _FIXED:
            position += argument
            continue
        value = data[position]
        position += 1
        if value >= 0x80:
            value, position = read_varint(data, position - 1, 10 if need == _NUMBER else 5)
        if need == _NUMBER:
            if argument and value not in argument:
                raise _UnusualError
            continue
        body, position = position, position + value
        if position > end:
            raise _UnusualError
        if need == _TEXT:
            text = data[body:position].decode()
            if argument and not argument(text):
                raise _UnusualError
        elif need == _MESSAGE:
            count += _count(data, body, position, argument, depth + 1)
        elif need == _VARINTS:
            if data[position - 1] >= 0x80 or OVERLONG_VARINT.search(data, body, position):
                raise _UnusualError
        elif need == _FIXED_RUN and value % argument:
            raise _UnusualError
    if position != end or (met != plan.demands and is_whole):
        raise _UnusualError
    return count
