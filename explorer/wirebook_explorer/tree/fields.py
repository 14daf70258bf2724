"""The items inside a message: its fields, the numbers in a packed run, and what is damaged."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from wirebook_explorer.core.limits import MAX_DEPTH, MAX_VARINT_RUN_BYTES
from wirebook_explorer.core.varint import read_varint
from wirebook_explorer.core.wording import byte_size, counted
from wirebook_explorer.schema.model import I32, I64, LEN, VARINT, WIRE_NAMES, Field
from wirebook_explorer.tree.holds import held_message
from wirebook_explorer.tree.item import NO_CHILDREN, Children, Run, TreeItem
from wirebook_explorer.wire import guess, message_set, paths
from wirebook_explorer.wire.declared.scope import Target
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.preview import Preview
from wirebook_explorer.wire.recovery.salvage import scan_past_damage
from wirebook_explorer.wire.scan import END, NUMBER, START, Span, is_cut, payload
from wirebook_explorer.wire.values import FIXED_SIZES, field_of, untyped_field_of

TINTS = 8
_VARINT = re.compile(rb"[\x80-\xff]{0,9}[\x00-\x7f]")
_WIRE_TYPE_OF_RUN = {
    "int64": VARINT,
    "sint64": VARINT,
    "float": I32,
    "fixed32": I32,
    "double": I64,
    "fixed64": I64,
}


class Fields(Children):
    """A message's children, with the spans that they are made from."""

    spans: Sequence[Span] = ()
    lost: Sequence[int] = ()
    """Where each stretch of unreadable bytes starts."""


def fields_in(parent: TreeItem) -> Children:
    """The children of an item that is a message."""
    start, end = parent.content
    if parent.depth > MAX_DEPTH:
        why = f"nested more than {MAX_DEPTH} deep"
        fields = Fields.starting([start], lambda _: DamagedItem(parent, start, end, why))
        fields.lost = [start]
        return fields
    spans, damage, gaps = scan_past_damage(parent.source, parent.message, start, end)
    if parent.message and parent.message.message_set:
        spans = [message_set.unwrapped(parent.source, parent.message, span) for span in spans]
    starts, occurrences, seen = array("q"), array("i"), dict[int, int]()
    for span in spans:
        starts.append(span[START])
        occurrences.append(count := seen.get(span[NUMBER], 0))
        seen[span[NUMBER]] = count + 1
    lost = [(gap.start, gap.end, gap.damage.reason) for gap in gaps]
    if (read_to := spans[-1][END] if spans else start) < end:
        lost.append((read_to, end, damage.reason if damage else "too many fields"))
    for first, _, _ in lost:
        starts.insert(bisect_left(starts, first), first)

    def make(index: int) -> TreeItem:
        passed = bisect_left(lost, (starts[index],))
        if passed < len(lost) and lost[passed][0] == starts[index]:
            return DamagedItem(parent, *lost[passed])
        span = spans[index - passed]
        return FieldItem(parent, span, occurrences[index - passed], repeats=seen[span[NUMBER]] > 1)

    fields = Fields.starting(starts, make)
    fields.spans, fields.lost = spans, [first for first, _, _ in lost]
    return fields


class DamagedItem(TreeItem):
    damaged = True

    def __init__(self, parent: TreeItem, start: int, end: int, reason: str) -> None:
        super().__init__(parent.context, parent, parent.source, "unreadable", start, end)
        self._reason = reason

    @property
    def value(self) -> str:
        return f"{byte_size(self.end - self.start)}: {self._reason}"

    @property
    def meaning(self) -> str:
        return f"These bytes cannot be read as fields: {self._reason}."


class FieldItem(TreeItem):
    """One occurrence of a field."""

    parent: TreeItem

    def __init__(self, parent: TreeItem, span: Span, occurrence: int, *, repeats: bool) -> None:
        self.span, self.field = span, field_of(parent.message, span)
        self.declared = self.field or untyped_field_of(parent.message, span)
        """Unlike `field`, this may be one whose type is in a missing import."""
        self.repeats = self.declared.repeated if self.declared else repeats
        self.name: str | None
        """The schema's name for it, or else the user's."""
        if self.declared:
            self.name = paths.name_of(self.declared)
            label = paths.step(parent.source, self.declared, span, occurrence)
        else:
            self.name = parent.preview.choices.name_of(span[NUMBER])
            label = parent.preview.choices.label_of(span[NUMBER])
            label += f"[{occurrence}]" if repeats else ""
        super().__init__(parent.context, parent, parent.source, label, span[START], span[END])
        self.depth += 1
        self.number, self.wire_type = span[:2]
        self.tint, self.guess, self.damaged = self.number % TINTS, not self.field, is_cut(span)
        self.message = (
            held_message(self.field, self._ancestors, self.context.lens) if self.field else None
        )
        if self.field and not self.field.repeated and (repeats or self.field.oneof) and parent.node:
            counting = parent.node.spans(self.field.key)
            self.muted = span not in (counting if self.field.message else counting[-1:])
        if self.field:
            self.interpretation = "message" if self.message else self.field.kind
            self.type = self._declared_type(self.field)
        else:
            self.interpretation = self.type = parent.preview.choices.interpretation(
                self.source, span
            )

    @cached_property
    def interpretations(self) -> list[str]:
        return [] if self.field else guess.interpretations(self.source, self.span)

    @property
    def path(self) -> str:
        return paths.join(self.parent.path, self.label)

    @property
    def content(self) -> tuple[int, int]:
        return payload(self.span)

    @property
    def is_message(self) -> bool:
        return self.interpretation == "message"

    @property
    def is_run(self) -> bool:
        """Whether it is a packed run of numbers."""
        return self._run_wire_type is not None

    @property
    def value(self) -> str:
        lens, has_label = self.context.lens, self.message and self.message.label
        if self.node and lens and not has_label and (text := lens.one_line(self.node)) is not None:
            return text
        if self.node and self.field and self.field.is_map:
            return next((c.value for c in self.children if c.label == "value"), "")
        if self.message:
            return self.preview.message(*self.content)
        return self.parent.preview.value(self.field, self.span, self.interpretation)

    @cached_property
    def preview(self) -> Preview:
        return self.parent.preview.inside(self.span, self.message)

    @property
    def target(self) -> Target | None:
        is_one_value = not self.damaged and not self.is_run
        return _target_of(self.parent, self.field, self.span) if is_one_value else None

    @property
    def meaning(self) -> str:
        if self.field:
            owner = self.parent.field
            return self.field.doc or (owner.doc if owner and owner.is_map else "")
        if untyped := self.declared:
            why = f"Its type, `{untyped.type_name}`, is in a missing import, so this is a guess."
            return f"{untyped.doc}\n\n{why}".lstrip()
        if self.parent.message and (declared := self.parent.message.by_number.get(self.number)):
            expected = WIRE_NAMES[declared.wire_type]
            return f"It has the number of `{declared.name}`, but not its wire type, {expected}."
        return "No schema describes this field, so its type is a guess."

    @property
    def has_children(self) -> bool:
        start, end = self.content
        if self.is_message or self._run_wire_type in FIXED_SIZES:
            return start < end
        return self._run_wire_type == VARINT and 0 < end - start <= MAX_VARINT_RUN_BYTES

    @cached_property
    def children(self) -> Children:
        if not self.has_children:
            return NO_CHILDREN
        return fields_in(self) if self.is_message else self._numbers()

    @cached_property
    def node(self) -> Node | None:
        return Node(self.source, self.message, [self.span], self.depth) if self.message else None

    def runs(self) -> list[Run]:
        start, end = self.content
        after_tag = start
        if self.wire_type == LEN and self.start < start:  # A salvaged field may have lost both.
            after_tag = self.start + read_varint(self.source.read(self.start, 5), 0)[1]
        runs = [("tag", self.start, after_tag), ("length", after_tag, start)]
        if not self.has_children:
            runs.append(("damaged" if self.damaged else "value", start, end))
        runs.append(("end-tag", end, self.end))  # Of a group, or of a MessageSet's item.
        return [run for run in runs if run[1] < run[2]]

    @property
    def _run_wire_type(self) -> int | None:
        """The wire type of each number, if this is a packed run."""
        if self.field:
            is_run = self.field.packable and self.wire_type == LEN
            return self.field.element_wire_type if is_run else None
        return _WIRE_TYPE_OF_RUN.get(guess.PACKED.get(self.interpretation, ""))

    def _numbers(self) -> Children:
        (start, end), wire_type = self.content, self._run_wire_type or VARINT
        bounds: range | array[int]
        if size := FIXED_SIZES.get(wire_type):
            bounds = range(start, end + 1, size)
        else:
            bounds, data = array("q", [start]), self.source.read(start, end - start)
            while match := _VARINT.match(data, bounds[-1] - start):
                bounds.append(start + match.end())

        def make(index: int) -> TreeItem:
            if index == len(bounds) - 1:
                return DamagedItem(self, bounds[-1], end, "not a whole number")
            return NumberItem(self, index, wire_type, bounds[index], bounds[index + 1])

        return Children.starting(bounds if bounds[-1] < end else bounds[:-1], make)

    def _declared_type(self, field: Field) -> str:
        if field.is_map:
            return "map entry"
        held = self.message or field.held_enum
        name = held.name if held else field.element_label
        return f"{name}, packed" if field.packable and self.wire_type == LEN else name

    def _ancestors(self) -> list[Node]:
        ancestors: list[Node] = []
        item: TreeItem | None = self.parent
        while item:
            if item.node:
                ancestors.append(item.node)
            item = item.parent
        return ancestors[::-1]


class RepeatedItem(TreeItem):
    """All the occurrences of one field, from its first to its last. The field tree has none."""

    def __init__(self, first: FieldItem, last: FieldItem, count: int) -> None:
        label = first.name or paths.unknown_step(first.number)
        super().__init__(first.context, first.parent, first.source, label, first.start, last.end)
        self.first, self.field, self.guess, self._count = first, first.field, first.guess, count
        self.type = first.field.type_label if first.field else f"repeated {first.type}"

    @property
    def path(self) -> str:
        return paths.join(self.first.parent.path, self.label)

    @property
    def value(self) -> str:
        return counted(self._count, "value")

    def runs(self) -> list[Run]:
        return []


class NumberItem(TreeItem):
    """One number of a packed run."""

    parent: FieldItem

    def __init__(self, run: FieldItem, index: int, wire_type: int, start: int, end: int) -> None:
        super().__init__(run.context, run, run.source, f"[{index}]", start, end)
        self.field, self.guess, self.tint = run.field, run.guess, run.tint
        self.interpretation = guess.PACKED.get(run.interpretation, run.interpretation)
        self.type = run.field.element_label if run.field else self.interpretation
        value = (
            read_varint(run.source.read(start, end - start), 0)[0]
            if wire_type == VARINT
            else end - start
        )
        self._span = (run.number, wire_type, start, start, end, value)

    @property
    def path(self) -> str:
        return self.parent.path + self.label

    @property
    def value(self) -> str:
        return self.parent.parent.preview.value(self.field, self._span, self.interpretation)

    @property
    def target(self) -> Target | None:
        return _target_of(self.parent.parent, self.field, self._span)


def _target_of(owner: TreeItem, field: Field | None, span: Span) -> Target | None:
    scope = owner.preview.scope
    if not scope or not field or not field.refers:
        return None
    return scope.follow(field, scope.node.values_in(field, span)[0])
