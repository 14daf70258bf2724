"""Checking a whole message: everything an official parser would reject, and what it would hide."""

from __future__ import annotations

import codecs
from itertools import pairwise

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_DEPTH
from wirebook_explorer.core.problems import Problem, Problems, Severity
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.varint import OVERLONG_VARINT
from wirebook_explorer.schema.model import LEN, SGROUP, VARINT, WIRE_NAMES, Field, Message
from wirebook_explorer.wire import message_set, paths
from wirebook_explorer.wire.declared.references import dangling, may_refer
from wirebook_explorer.wire.node import ANY, Node, is_unlisted
from wirebook_explorer.wire.quick_check import QuickCheck
from wirebook_explorer.wire.recovery.causes import explain, explain_gap
from wirebook_explorer.wire.recovery.resumption import ZERO_RUN
from wirebook_explorer.wire.recovery.salvage import Gap, scan_past_damage
from wirebook_explorer.wire.scan import (
    END,
    START,
    Damage,
    Span,
    is_cut,
    nests_too_deep,
    payload,
)
from wirebook_explorer.wire.stretches import STRETCH_BYTES, sound_stretches, stretches
from wirebook_explorer.wire.values import FIXED_SIZES, as_int32, unpack, untyped_field_of

_FIELDS_PER_STEP = 256
_TOO_DEEP = f"Messages nest more than {MAX_DEPTH} deep here, which no parser accepts."


class Validator:
    """Adds problems as it finds them. Payloads that cannot be wrong, such as bytes, stay unread."""

    def __init__(self, source: Source, problems: Problems) -> None:
        self.source, self.problems = source, problems
        self._warned: set[tuple[str, int]] = set()
        self._end = self._errors = 0
        self._quick = QuickCheck(source)

    def check(self, type: Message | None, start: int, end: int, path: str = "") -> Job[None]:
        """Check the message in `start..end`. Without a type, only its own fields' framing."""
        self._end, errors_before = end, self._errors
        if not (type and self._quick.count(type, start, end, 0) is not None):
            yield from self._message(type, start, end, path, 0, cut=False)
        # In a damaged message, a reference to what was lost is only a consequence.
        if type and may_refer(type) and self._errors == errors_before:
            for found in dangling(Node.over(self.source, type, start, end), path):
                if isinstance(found, Progress):
                    yield found
                else:
                    self.problems.add(found)

    def _message(
        self, type: Message | None, start: int, end: int, path: str, depth: int, *, cut: bool
    ) -> Job[None]:
        if depth > MAX_DEPTH:
            self._report(start, "too-deep", _TOO_DEEP, path)
            return
        seen: dict[int, int] = {}
        position, damage, is_whole = start, None, not cut
        while position < end and not damage:
            position = yield from self._pass_stretches(type, position, end, depth, seen)
            spans, damage, gaps = scan_past_damage(
                self.source, type, position, end, _FIELDS_PER_STEP
            )
            for gap in gaps:
                self._report_gap(gap, path)
                is_whole = False
            if damage and not self._is_reported_outside(damage, end, cut=cut):
                self._report_damage(type, damage, spans, seen, path, end)
            for span in spans:
                index = seen[span[0]] = seen.get(span[0], -1) + 1
                if type and not self._passes_quickly(type, span, depth):
                    yield from self._field(type, span, index, path, depth)
                position = span[END]
            if len(spans) >= _FIELDS_PER_STEP:
                yield Progress("Checking fields", position, self._end)
        if type and is_whole and not damage:
            self._check_required(type, seen, start, path)
            if type.full_name == ANY:
                yield from self._any(Node.over(self.source, type, start, end), path, depth)

    def _pass_stretches(
        self, type: Message | None, start: int, end: int, depth: int, seen: dict[int, int]
    ) -> Job[int]:
        """Go quickly over a long list of small sound fields, and return where the rest starts.

        Its last stretch is left, since resuming after damage goes by the fields just before it.
        """
        if end - start <= STRETCH_BYTES:
            return start
        decoded = sound_stretches(self.source)
        for stretch, following in pairwise(stretches(self.source, start, end)):
            if stretch.occurrences == 1 or following.number != stretch.number:
                break
            is_decoded = decoded.get(stretch.start) == (type, stretch)
            if type and not is_decoded and not self._quick.passes(type, stretch, depth):
                break
            seen[stretch.number] = seen.get(stretch.number, -1) + stretch.occurrences
            start = stretch.end
            yield Progress("Checking fields", start, self._end)
        return start

    def _passes_quickly(self, owner: Message, span: Span, depth: int) -> bool:
        number, wire_type, _, body, end, size = span
        field = owner.by_number.get(number)
        if not field or not wire_type == field.element_wire_type == LEN or body + size > end:
            return False
        inner = field.message or field.held_message
        return inner is not None and self._quick.count(inner, body, end, depth + 1) is not None

    def _any(self, node: Node, path: str, depth: int) -> Job[None]:
        if (inner := node.unpacked()) and inner.pieces:
            start, end = payload(inner.pieces[0])
            path = paths.join(path, "value")
            yield from self._message(inner.type, start, end, path, depth + 1, cut=False)

    def _field(self, owner: Message, span: Span, index: int, path: str, depth: int) -> Job[None]:
        if owner.message_set:
            span = message_set.unwrapped(self.source, owner, span)
        number, wire_type, start, _, _, value = span
        field = owner.by_number.get(number)
        if field is None or not field.accepted >> wire_type & 1:
            if not untyped_field_of(owner, span):
                self._warn_unknown(owner, field, span, path)
            is_group = wire_type == SGROUP and not is_cut(span)
            if is_group and nests_too_deep(self.source, span, depth):
                self._report(start, "too-deep", _TOO_DEEP, path)
            return
        body, end = payload(span)
        message = field.message or field.held_message
        path = paths.join(path, paths.step(self.source, field, span, index))
        if message:
            yield from self._message(message, body, end, path, depth + 1, cut=is_cut(span))
        elif is_cut(span):
            pass
        elif field.kind == "string":
            self._check_text(field, span, path)
        elif wire_type == LEN and field.packable:
            yield from self._check_run(field, span, path)
        elif wire_type == VARINT and is_unlisted(field, value):
            self._warn_unlisted(field, as_int32(value), start, path)

    def _check_text(self, field: Field, span: Span, path: str) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")()
        try:
            for chunk in self.source.chunks(*payload(span)):
                decoder.decode(chunk)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError:
            text = f"The string {path} is not valid UTF-8. Its stray bytes are shown as \\xNN."
            severity: Severity = "error" if field.checks_utf8 else "warning"
            self._report(span[START], "bad-utf8", text, path, severity)

    def _check_run(self, field: Field, span: Span, path: str) -> Job[None]:
        body, end = payload(span)
        if size := FIXED_SIZES.get(field.element_wire_type):
            whole = (end - body) % size == 0
        else:
            whole = body == end or self.source.read(end - 1, 1) < b"\x80"
            for offset in range(body, end, 2**18):
                chunk = self.source.read(offset, min(2**18 + 9, end - offset))
                whole = whole and not OVERLONG_VARINT.search(chunk)
                if offset > body:
                    yield Progress("Checking fields", offset, self._end)
        if not whole:
            text = f"The packed run {path} does not divide into whole {field.kind} values."
            self._report(span[START], "bad-packed", text, path)
        elif field.enum and field.enum.closed:
            for number in set(unpack("enum", self.source.read(body, end - body))):
                if number not in field.enum.names:
                    self._warn_unlisted(field, number, span[START], path)

    def _check_required(self, type: Message, seen: dict[int, int], start: int, path: str) -> None:
        for field in type.fields:
            if field.required and field.number not in seen and self._is_first(type, field.number):
                text = f"{type.name} lacks its required field {field.name}."
                self._report(start, "missing-required", text, path, "warning")

    def _warn_unknown(self, owner: Message, field: Field | None, span: Span, path: str) -> None:
        number, wire_type, start = span[:3]
        path = paths.join(path, paths.unknown_step(number))
        if wire_type == SGROUP or not is_cut(span):
            self._quick.overlook(owner, number, wire_type)
            if not self._is_first(owner, number):
                return
            if field:
                code, expected = "wrong-wire-type", WIRE_NAMES[field.wire_type]
                why = f"arrives as {WIRE_NAMES[wire_type]}, but {field.name} is {expected}"
            elif any(low <= number <= high for low, high in owner.extension_ranges):
                code, why = "unknown-field", "is an extension that these schemas do not declare"
            elif any(low <= number <= high for low, high in owner.reserved_ranges):
                code, why = "unknown-field", "has been removed from the schema: the file is older"
            else:
                code, why = "unknown-field", "is not in these schemas: the file may be newer"
            text = f"Field {number} of {owner.name} {why}. It is shown by number."
            self._report(start, code, text, path, "warning")

    def _warn_unlisted(self, field: Field, number: int, start: int, path: str) -> None:
        if (field.full_name, number) not in self._warned:
            self._warned.add((field.full_name, number))
            text = f"{field.element_label} has no value {number}, so parsers ignore it in {path}."
            self._report(start, "unknown-enum-value", text, path, "warning")

    def _is_first(self, owner: Message, number: int) -> bool:
        first = (owner.full_name, number) not in self._warned
        self._warned.add((owner.full_name, number))
        return first

    def _is_reported_outside(self, damage: Damage, end: int, *, cut: bool) -> bool:
        """A cut, or a hole that goes on past this message, is one problem: the outer message's."""
        if damage.code == "truncated":
            return cut
        beyond = end + ZERO_RUN
        return beyond <= self._end and self.source.end_of_zeros(damage.offset, beyond) == beyond

    def _report_gap(self, gap: Gap, path: str) -> None:
        self._report(gap.start, *explain_gap(self.source, gap, path), path)

    def _report_damage(
        self,
        type: Message | None,
        damage: Damage,
        spans: list[Span],
        seen: dict[int, int],
        path: str,
        end: int,
    ) -> None:
        field = type.by_number.get(damage.number) if type and damage.number else None
        if field:
            earlier = sum(s[0] == field.number and s[START] < damage.offset for s in spans)
            index = seen.get(field.number, -1) + 1 + earlier
            where = paths.join(path, paths.step(self.source, field, None, index))
        else:
            where = paths.join(path, paths.unknown_step(damage.number)) if damage.number else path
        code, text = explain(self.source, damage, end, where, at_top=not path)
        self._report(damage.offset, code, text, path if code == "trailing-bytes" else where)

    def _report(
        self, offset: int, code: str, text: str, path: str, severity: Severity = "error"
    ) -> None:
        self._errors += severity == "error"
        self.problems.add(Problem.at(self.source, offset, code, text, severity=severity, path=path))
