"""How well some bytes fit one message type. A clean parse proves little, so evidence is weighed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from wirebook_explorer.core.limits import MAX_DEPTH, PROBE_FIELDS, PROBE_STRING_BYTES
from wirebook_explorer.core.source import Source
from wirebook_explorer.identify.rules import (
    KNOWN_FIELDS_PER_UNKNOWN,
    SOUND_FIELDS_PER_FAULT,
    Check,
    holds,
)
from wirebook_explorer.schema.formats import Rule
from wirebook_explorer.schema.model import LEN, VARINT, WIRE_NAMES, Field, Message
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.quick_check import QuickCheck
from wirebook_explorer.wire.scan import END, NUMBER, Damage, Span, scan
from wirebook_explorer.wire.values import FIXED_SIZES, FROM_VARINT, field_of, is_utf8

_FIELDS_PER_STEP = 256
_FIELDS_WEIGHED_CLOSELY = 500
"""Oddities only part close rivals, so they are looked for in no more fields than this."""
_SPARE_FAULTS = 6
"""How far faults may run ahead of sound fields before the probe gives up."""


class Fault(NamedTuple):
    offset: int
    reason: str
    """A lower-case clause."""
    is_rule: bool = False
    is_malformed: bool = False
    """The bytes are no message of any type, which says nothing against this one."""


@dataclass(eq=False)
class Fit:
    type: Message
    known: int = 0
    sound: int = 0
    """Known fields in messages that have no fault."""
    nested: int = 0
    unknown: int = 0
    unknown_kinds: set[tuple[str, int]] = field(default_factory=set)
    oddities: int = 0
    """Legal things that this type's own writer would hardly do, such as repeating a scalar."""
    faults: list[Fault] = field(default_factory=list)
    """At most one for each message."""
    rooted: bool = True
    """Whether the root has what its `required` rules ask for, however damaged it is."""
    damage: Damage | None = None
    """What stopped the root from being read to its end."""
    opening: int = 0
    """The root's first fields, up to one that is unknown or of the wrong wire type."""

    @property
    def is_clean(self) -> bool:
        return self.qualifies and not self.faults and not self.damage

    @property
    def qualifies(self) -> bool:
        return self.objection is None

    @property
    def objection(self) -> str | None:
        """Why the bytes are not this type, as a lower-case clause."""
        if self.faults and (
            not self.rooted or self.sound < SOUND_FIELDS_PER_FAULT * len(self.faults)
        ):
            return self.faults[0].reason
        kinds = len(self.unknown_kinds)
        if self.known < max(KNOWN_FIELDS_PER_UNKNOWN * kinds, 2 * self.unknown):
            owner, number = min(self.unknown_kinds)
            return f"too many fields are unknown, such as {number} in {owner}"
        if self.damage and self.known < 4 + 4 * kinds + 4 * self.oddities:
            return f"at offset {self.damage.offset:,}, {self.damage.reason}"
        return None if self.known else "it has none of its fields"

    @property
    def starts_right(self) -> bool:
        """Whether it could be this type, too damaged to prove it: only a name can then decide."""
        if self.damage:
            against = [fault for fault in self.faults if self.rooted and not fault.is_malformed]
            return self.opening >= (2 if against else 1)
        is_only_malformed = all(fault.is_malformed for fault in self.faults)
        return self.opening >= 2 and is_only_malformed and bool(self.faults) and not self.unknown

    @property
    def is_near_miss(self) -> bool:
        """Whether a few flipped bits could be all that is wrong with so small a message."""
        flaws = len(self.faults) + self.unknown
        return bool(self.faults) and not self.damage and self.known >= 4 * flaws

    @property
    def rank(self) -> tuple[float, ...]:
        """Lower is better. Equal ranks tie."""
        return len(self.faults) / (self.sound + 1), self.unknown, self.oddities, -self.known


class Probe:
    def __init__(
        self,
        source: Source,
        type: Message,
        rules: Sequence[Rule] = (),
        check: Check = lambda name, node: True,
        budget: int = PROBE_FIELDS,
    ) -> None:
        self._source, self._check, self._budget = source, check, budget
        self._fit, self._quick = Fit(type), QuickCheck(source, rules)
        self._rules: dict[str, list[Rule]] = {}
        for rule in rules:
            self._rules.setdefault(rule.message, []).append(rule)

    def run(self, ranges: Sequence[tuple[int, int]]) -> Fit:
        """Weigh one message, or the first few of a stream."""
        for start, end in ranges:
            if self._budget > 0:
                self._message(self._fit.type, start, end, 0, cut=False)
        return self._fit

    def run_from(self, survivor: Span) -> Fit:
        """Weigh the rest of a source whose start is lost, and with it what the root requires."""
        type, size = self._fit.type, self._source.size
        self._rules.pop(type.full_name, None)
        for child, span in self._weigh(type, [survivor])[0]:
            self._child(child, span, 1)
        return self.run([(survivor[END], size)])

    def _message(self, type: Message, start: int, end: int, depth: int, *, cut: bool) -> None:
        """A message is judged some fields at a time, each step before the children it holds."""
        position = start
        while True:
            spans, damage = scan(self._source, position, end, _FIELDS_PER_STEP)
            is_first, position = position == start, spans[-1][END] if spans else end
            children, known, fault = self._weigh(type, spans)
            if is_first and depth == 0:
                self._fit.opening = len([*takewhile(partial(field_of, type), spans)])
            if is_first and type.full_name in self._rules:
                is_whole = position == end and not damage and not cut
                broken = self._broken_rule(type, spans, start, depth, whole=is_whole)
                fault = fault or broken
            if damage and depth == 0:
                self._fit.damage = damage
            elif damage and not (cut and damage.code == "truncated"):
                reason = f"a field of {type.name} is malformed"
                fault = fault or Fault(damage.offset, reason, is_malformed=True)
            if fault:
                self._add(fault)
            else:
                self._fit.sound += known
            for child, span in children:
                if self._budget > 0 and depth < MAX_DEPTH:
                    self._child(child, span, depth + 1)
            if damage or position >= end or self._budget <= 0:
                return

    def _child(self, type: Message, span: Span, depth: int) -> None:
        fit, (_, _, _, body, end, size) = self._fit, span
        fit.nested += 1
        is_quick = fit.known > _FIELDS_WEIGHED_CLOSELY and body + size == end
        count = self._quick.count(type, body, end, depth) if is_quick else None
        if count is None:
            self._message(type, body, min(body + size, end), depth, cut=body + size > end)
        else:
            fit.known, fit.sound = fit.known + count, fit.sound + count
            self._budget -= count

    def _add(self, fault: Fault) -> None:
        fit = self._fit
        fit.faults.append(fault)
        if not fit.rooted or len(fit.faults) > _SPARE_FAULTS + fit.sound // SOUND_FIELDS_PER_FAULT:
            self._budget = 0

    def _weigh(
        self, type: Message, spans: list[Span]
    ) -> tuple[list[tuple[Message, Span]], int, Fault | None]:
        """Count these fields. Returns those that hold messages, the known, and the first fault."""
        fit, children, known, fault = self._fit, [], 0, None
        taken: set[object] = set()
        self._budget -= len(spans)
        for span in spans:
            number, wire_type, start = span[:3]
            member = type.by_number.get(number)
            if member is None:
                fit.unknown += 1
                fit.unknown_kinds.add((type.name, number))
                continue
            if not member.accepted >> wire_type & 1:
                wanted, found = WIRE_NAMES[member.wire_type], WIRE_NAMES[wire_type]
                reason = f"{type.name}.{member.name} should be {wanted}, but arrives as {found}"
                fault = fault or Fault(start, reason)
                continue
            known += 1
            if not member.repeated:
                fit.oddities += (member.oneof or number) in taken
                taken.add(member.oneof or number)
            if member.message:
                children.append((member.message, span))
            elif flaw := self._flaw(member, span):
                fault = fault or Fault(start, f"{type.name}.{member.name} {flaw}")
        fit.known += known
        return children, known, fault

    def _flaw(self, member: Field, span: Span) -> str | None:
        _, wire_type, _, body, end, value = span
        self._fit.oddities += wire_type != member.wire_type or _is_odd(member, wire_type, value)
        if wire_type != LEN or body + value > end or member.kind == "bytes":
            return None
        if member.kind == "string":
            head = self._source.read(body, min(value, PROBE_STRING_BYTES))
            self._fit.oddities += b"" < head[:1] < b" " and head[:1] not in b"\t\r"
            return None if is_utf8(head, whole=len(head) == value) else "is not valid UTF-8"
        if size := FIXED_SIZES.get(member.element_wire_type):
            is_whole = value % size == 0
        else:
            is_whole = not value or self._source.read(end - 1, 1) < b"\x80"
        return None if is_whole else "is not a whole number of values"

    def _broken_rule(
        self, type: Message, spans: list[Span], start: int, depth: int, *, whole: bool
    ) -> Fault | None:
        node = Node.of_spans(self._source, type, spans, depth)
        for rule in self._rules[type.full_name]:
            is_vital = depth == 0 and rule.kind == "required" and len(spans) < _FIELDS_PER_STEP
            # Writers go in order of number, so a field that is passed over will not come later.
            last = max(type.by_key[name].number for name in rule.names)
            is_passed = bool(spans) and spans[-1][NUMBER] > last and rule.kind == "pattern"
            if not holds(rule, node, self._check, whole=whole or is_vital or is_passed):
                self._fit.rooted &= not is_vital or self._fit.sound > 0
                reason = f"it breaks the rule that {rule.subject} {rule.sentence}"
                return Fault(start, reason.replace("`", ""), is_rule=True)
        return None


def _is_odd(member: Field, wire_type: int, value: int) -> bool:
    """Whether a writer of this field would hardly produce this number, or this length."""
    if value == 0 and not member.has_presence and not member.repeated:
        return not member.full_name.endswith(("Entry.key", "Entry.value"))
    if wire_type != VARINT:
        return False
    number = FROM_VARINT[member.kind](value)
    if member.enum:
        return number not in member.enum.names
    if member.kind.startswith("sint"):
        return member.kind == "sint32" and value >= 2**32
    return number % 2**64 != value
