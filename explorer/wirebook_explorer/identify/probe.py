"""Gathering the evidence for one message type from the first fields of some bytes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from wirebook_explorer.core.limits import MAX_DEPTH, PROBE_FIELDS, PROBE_STRING_BYTES
from wirebook_explorer.core.source import Source
from wirebook_explorer.identify.candidates import Ranges
from wirebook_explorer.identify.evidence import Evidence, Fault
from wirebook_explorer.identify.rules import Check, holds, is_shown
from wirebook_explorer.schema.formats import Format, Rule
from wirebook_explorer.schema.model import LEN, VARINT, WIRE_NAMES, Field, Message
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.quick_check import QuickCheck
from wirebook_explorer.wire.scan import END, NUMBER, Span, scan
from wirebook_explorer.wire.values import FIXED_SIZES, FROM_VARINT, is_utf8

_FIELDS_PER_STEP = 256
_FIELDS_WEIGHED_CLOSELY = 500
"""Oddities only part close rivals, so they are looked for in no more fields than this."""
_SPARE_FAULTS = 6
_KNOWN_FIELDS_PER_FAULT = 8
"""Probing stops when faults outrun both of these, since no criterion could then be met."""


class Probe:
    def __init__(
        self,
        source: Source,
        format: Format | None = None,
        check: Check = lambda name, node: True,
        budget: int = PROBE_FIELDS,
    ) -> None:
        """`budget` is how many fields it may read. A probe is run once."""
        self._source, self._format, self._check, self._budget = source, format, check, budget
        rules = format.rules if format else []
        self._rules, self._signs = _by_message(rules), _by_message(format.signs if format else [])
        self._quick = QuickCheck(source, rules)
        self._evidence = Evidence(has_sign=not self._signs)
        self._roots_read = 0

    def run(self, type: Message, ranges: Ranges) -> Evidence:
        """For one message, or the first few of a stream."""
        for start, end in ranges:
            if self._budget > 0:
                self._message(type, start, end, 0, cut=False)
                self._roots_read += 1
        return self._evidence

    def _message(self, type: Message, start: int, end: int, depth: int, *, cut: bool) -> None:
        """A message is judged some fields at a time, each step before the children it holds."""
        evidence, position = self._evidence, start
        numbers: set[int] = set()
        # A field that holds a message is counted as sound with that message, not with its parent.
        known, is_sound = int(depth > 0), True
        while True:
            spans, damage = scan(self._source, position, end, _FIELDS_PER_STEP)
            is_first, position = position == start, spans[-1][END] if spans else end
            children, count, faults = self._fields(type, spans)
            if depth == 0 and is_first and not faults:
                self._check_first_elements(type, start, end)
            if depth == 0:
                numbers.update(span[NUMBER] for span in spans)
            if depth == 0 and (damage or position >= end):
                self._check_root(type, start, numbers, is_cut=bool(damage))
            # Rules may need a lens to be loaded, which is wasted on what already does not fit.
            if is_first and not faults and not evidence.lack:
                is_whole = position == end and not damage and not cut
                faults += self._apply_rules(type, spans, start, depth, whole=is_whole)
            if damage and depth == 0:
                evidence.damage = damage
            elif damage and not (cut and damage.code == "truncated"):
                faults.append(Fault(damage.offset, f"a field of {type.name} is malformed"))
            known, is_sound = known + count - len(children), is_sound and not faults
            if faults:
                self._add_faults(faults)
            for child, span in children:
                if self._budget > 0 and depth < MAX_DEPTH:
                    self._child(child, span, depth + 1)
            if damage or position >= end or self._budget <= 0:
                evidence.sound += known if is_sound else 0
                return

    def _child(self, type: Message, span: Span, depth: int) -> None:
        evidence, (_, _, _, body, end, size) = self._evidence, span
        has_seen_enough = evidence.known > _FIELDS_WEIGHED_CLOSELY and evidence.has_sign
        is_quick = has_seen_enough and body + size == end
        count = self._quick.count(type, body, end, depth) if is_quick else None
        if count is None:
            self._message(type, body, min(body + size, end), depth, cut=body + size > end)
        else:
            evidence.known += count
            evidence.sound += count + 1
            self._budget -= count

    def _add_faults(self, faults: list[Fault]) -> None:
        evidence = self._evidence
        evidence.faults += faults
        if len(evidence.faults) > _SPARE_FAULTS + evidence.sound // _KNOWN_FIELDS_PER_FAULT:
            self._budget = 0

    def _fields(
        self, type: Message, spans: list[Span]
    ) -> tuple[list[tuple[Message, Span]], int, list[Fault]]:
        """Count these fields. Returns those that hold messages, how many are known, and faults."""
        evidence, children, known, faults = self._evidence, [], 0, []
        taken: set[object] = set()
        self._budget -= len(spans)
        for span in spans:
            number, wire_type, start = span[:3]
            member = type.by_number.get(number)
            if member is None:
                evidence.unknown += 1
                evidence.unknown_kinds.add(f"{number} in {type.name}")
                continue
            if not (member.accepted | member.untyped) >> wire_type & 1:
                wanted, found = WIRE_NAMES[member.wire_type], WIRE_NAMES[wire_type]
                reason = f"{type.name}.{member.name} should be {wanted}, but arrives as {found}"
                faults.append(Fault(start, reason))
                continue
            known += 1
            if not member.repeated:
                evidence.oddities += (member.oneof or number) in taken
                taken.add(member.oneof or number)
            if member.untyped:
                continue
            if member.message:
                children.append((member.message, span))
            elif flaw := self._flaw(member, span):
                faults.append(Fault(start, f"{type.name}.{member.name} {flaw}"))
        evidence.known += known
        return children, known, faults

    def _flaw(self, member: Field, span: Span) -> str | None:
        _, wire_type, _, body, end, value = span
        is_odd = wire_type != member.wire_type or _is_odd(member, wire_type, value)
        self._evidence.oddities += is_odd
        if wire_type != LEN or body + value > end or member.kind == "bytes":
            return None
        if member.kind == "string":
            head = self._source.read(body, min(value, PROBE_STRING_BYTES))
            self._evidence.oddities += b"" < head[:1] < b" " and head[:1] not in b"\t\r"
            return None if is_utf8(head, whole=len(head) == value) else "is not valid UTF-8"
        if size := FIXED_SIZES.get(member.element_wire_type):
            is_whole = value % size == 0
        else:
            is_whole = not value or self._source.read(end - 1, 1) < b"\x80"
        return None if is_whole else "is not a whole number of values"

    def _apply_rules(
        self, type: Message, spans: list[Span], start: int, depth: int, *, whole: bool
    ) -> list[Fault]:
        """Look for signs among a message's first fields. Returns the first rule that they break."""
        rules = self._rules.get(type.full_name, ())
        signs = () if self._evidence.has_sign and depth else self._signs.get(type.full_name, ())
        if not rules and not signs:
            return []
        node = Node.of_spans(self._source, type, spans, depth)
        if any(is_shown(sign, node, spans, self._check) for sign in signs):
            self._evidence.has_sign = True
            self._evidence.has_sign_at_the_top |= depth == 0
        for rule in rules:
            if depth == 0 and rule.kind in ("required", "first"):
                continue  # These are checked against all of the root's fields.
            # Writers go in order of number, so a field that is passed over will not come later.
            last = max(type.by_key[name].number for name in rule.names)
            is_passed = bool(spans) and spans[-1][NUMBER] > last and rule.kind == "pattern"
            if not holds(rule, node, self._check, whole=whole or is_passed):
                return [Fault(start, _breaks(rule), is_rule=True)]
        return []

    def _check_first_elements(self, type: Message, start: int, end: int) -> None:
        """The root's list may begin anywhere: pprof's strings come after all of its samples."""
        evidence, name = self._evidence, type.full_name
        signs = [sign for sign in self._signs.get(name, ()) if sign.kind == "first"]
        rules = [rule for rule in self._rules.get(name, ()) if rule.kind == "first"]
        if not signs and not rules:
            return
        spans, damage = scan(self._source, start, end)
        node = Node.of_spans(self._source, type, spans)
        if any(is_shown(sign, node, spans, self._check) for sign in signs):
            evidence.has_sign = evidence.has_sign_at_the_top = True
        for rule in rules:
            if not holds(rule, node, self._check, whole=not damage):
                self._disqualify(rule, start)
                return

    def _check_root(self, type: Message, start: int, numbers: set[int], *, is_cut: bool) -> None:
        """A file that is named as its format may be cut before a field that the format requires."""
        may_be_lost = is_cut and self._format and self._format.is_named_by(self._source.name)
        for rule in self._rules.get(type.full_name, ()):
            wanted = {type.by_key[name].number for name in rule.names}
            is_lost = may_be_lost and max(wanted) > max(numbers, default=0)
            if rule.kind == "required" and not wanted & numbers and not is_lost:
                self._disqualify(rule, start)
                return

    def _disqualify(self, rule: Rule, start: int) -> None:
        """The root breaks a rule that decides whether the file is this format at all."""
        if self._roots_read:  # The stream's first record obeys it, so this one is damaged.
            self._add_faults([Fault(start, _breaks(rule), is_rule=True)])
        else:
            self._evidence.lack, self._budget = _breaks(rule), 0


def _by_message(rules: Iterable[Rule]) -> dict[str, list[Rule]]:
    found = defaultdict(list)
    for rule in rules:
        found[rule.message].append(rule)
    return dict(found)


def _breaks(rule: Rule) -> str:
    return f"it breaks the rule that {rule.subject} {rule.sentence}".replace("`", "")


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
