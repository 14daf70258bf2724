"""Comparing two schemas, type by type."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from wirebook.schema.diff.changes import Change, Impact
from wirebook.schema.diff.members import (
    default_of,
    deprecation_changes,
    endpoint_change,
    member_changes,
    now,
    oneof_changes,
    type_label,
    utf8_changes,
)
from wirebook.schema.diff.pairing import (
    Type,
    counterparts,
    has_own_json_form,
    is_own,
    paired,
    paired_members,
    parts_of,
    scope_of,
    types_of,
)
from wirebook.schema.diff.reservations import reservation_changes
from wirebook.schema.diff.scope import types_in_use
from wirebook_explorer.schema.model import (
    WIRE_NAMES,
    Enum,
    Field,
    Message,
    Method,
    Schema,
    Service,
)

# The types that read every value of the first unchanged.
_WIDER = {
    "bool": ("int32", "int64", "uint32", "uint64"),
    "enum": ("int32", "int64"),
    "int32": ("int64", "enum"),
    "uint32": ("int64", "uint64"),
    "sint32": ("sint64",),
    "string": ("bytes",),
    "message": ("bytes",),
}
_CLOSED = "a closed enum reads a number that it does not list as absent"


def compare(old: Schema, new: Schema) -> list[Change]:
    """Changes to the schemas' own definitions and to all that those reach, the most harmful first.

    Comments do not count.
    """
    changes = _Comparison(old, new).changes()
    return sorted(changes, key=lambda change: (-change.impact, change.subject.full_name))


class _Comparison:
    def __init__(self, old: Schema, new: Schema) -> None:
        self._old, self._new = old, new
        self._new_name = counterparts(old, new)
        self._being_compared: set[tuple[Type, Type]] = set()
        self._required_by = {
            field.enum: field
            for schema in (old, new)
            for field in schema.fields.values()
            if field.required and field.enum and field.enum.closed
        }
        """For a closed enum of either side, a required field that has it as its type."""

    def changes(self) -> Iterator[Change]:
        old_types, new_types = types_of(self._old), types_of(self._new)
        in_use = types_in_use(self._old) | types_in_use(self._new)
        for name, new_name in self._new_name.items():
            old, new = old_types.pop(name), new_types.pop(new_name)
            changes = self._same_type(old, new)
            yield from changes if {old, new} <= in_use else filter(self._concerns_own, changes)
        yield from filter(self._concerns_own, self._unpaired(old_types, new_types))
        services = self._old.services.values(), self._new.services.values()
        for old_service, new_service in paired(*services, lambda service: service.full_name):
            yield from filter(self._concerns_own, self._service(old_service, new_service))

    def _concerns_own(self, change: Change) -> bool:
        sides = (change.old, self._old), (change.new, self._new)
        return any(is_own(definition, schema) for definition, schema in sides if definition)

    def _unpaired(self, gone: dict[str, Type], fresh: dict[str, Type]) -> Iterator[Change]:
        """Types that one side lacks. A dependency's matters only for the extensions that it has."""
        not_imported = Message(full_name="")
        for name, old in gone.items():
            if not is_own(old, self._old):
                yield from self._members(old, not_imported)
            elif scope_of(name) not in gone:
                yield Change(Impact.SAFE, "removed", old, None, "nothing refers to it any more")
        for name, new in fresh.items():
            if not is_own(new, self._new):
                yield from self._members(not_imported, new)
            elif scope_of(name) not in fresh:
                yield Change(Impact.SAFE, "added", None, new)

    def _same_type(self, old: Type, new: Type) -> Iterator[Change]:
        follows_parent = self._new_name.get(scope_of(old.full_name)) == scope_of(new.full_name)
        if old.name != new.name or not (follows_parent or old.full_name == new.full_name):
            caveat = "; this breaks it only inside an Any" if isinstance(old, Message) else ""
            yield Change(Impact.SAFE, "renamed", old, new, f"was {old.full_name}{caveat}")
        yield from deprecation_changes(old, new)
        yield from reservation_changes(old, new)
        yield from self._members(old, new)

    def _members(self, old: Type, new: Type) -> Iterator[Change]:
        """The differences in what two types hold, whether or not they are versions of one type."""
        if isinstance(old, Enum) and isinstance(new, Enum):
            yield from self._values(old, new)
        elif isinstance(old, Message) and isinstance(new, Message):
            if old.message_set != new.message_set:
                detail = (
                    f"{now(new.message_set)} a message set, which frames extensions differently"
                )
                yield Change(Impact.WIRE, "changed", old, new, detail)
            for before, after in paired_members(old.by_number.values(), new.by_number.values()):
                yield from member_changes(before, after, old, new)
                if before and after:
                    yield from self._field(before, after)
                    yield from oneof_changes(before, after, old, new)

    def _values(self, old: Enum, new: Enum) -> Iterator[Change]:
        if new.closed and not old.closed:
            yield Change(Impact.WIRE, "changed", old, new, f"now closed: {_CLOSED}")
        elif old.closed and not new.closed:
            yield Change(Impact.SAFE, "changed", old, new, "now open")
        for before, after in paired_members(old.values, new.values):
            value, reader = (before, new) if before else (after, old)
            field = self._required_by.get(reader)
            if field and value and not (before and after) and value.number not in reader.names:
                change, side = ("removed", "new") if before else ("added", "old")
                detail = f"{side} readers refuse it, since {field.full_name} is required"
                yield Change(Impact.WIRE, change, before, after, detail)
            else:
                yield from member_changes(before, after, old, new)

    def _field(self, old: Field, new: Field) -> Iterator[Change]:
        change = partial(Change, old=old, new=new)
        if retyped := self._retyped(old, new):
            detail = f"{type_label(old)} to {type_label(new)}: {retyped[1]}"
            yield change(retyped[0], "retyped", detail=detail)
        elif old.packed != new.packed:
            detail = f"{now(new.packed)} packed; readers take both forms"
            yield change(Impact.SAFE, "changed", detail=detail)
        elif old.has_presence != new.has_presence and old.oneof == new.oneof:
            yield change(Impact.SAFE, "changed", detail=f"{now(new.has_presence)} tracks presence")
        yield from utf8_changes(old, new)
        if old.required != new.required:
            detail = f"{now(new.required)} required: one side refuses messages that lack it"
            yield change(Impact.WIRE, "changed", detail=detail)
        if old.key == new.key and old.json_name != new.json_name:
            detail = f'JSON name "{old.json_name}" to "{new.json_name}"'
            yield change(Impact.JSON, "changed", detail=detail)
        if not (old.repeated or new.repeated) and default_of(old) != default_of(new):
            detail = f"default {default_of(old) or 'zero'} to {default_of(new) or 'zero'}"
            yield change(Impact.WIRE, "changed", detail=f"{detail}: absence reads differently")

    def _retyped(self, old: Field, new: Field) -> tuple[Impact, str] | None:
        findings = [self._element(old, new)]
        if old.repeated and not new.repeated:
            findings.append((Impact.WIRE, "a reader keeps one value at most"))
        elif new.packed and not old.repeated:
            findings.append((Impact.WIRE, "old readers do not take packed values"))
        elif new.is_map and not old.is_map:
            findings.append((Impact.JSON, "an object in JSON, and repeated keys collapse"))
        elif (old.repeated, old.is_map) != (new.repeated, new.is_map):
            findings.append((Impact.JSON, "a list in JSON"))
        return max(filter(None, findings), default=None)

    def _element(self, old: Field, new: Field) -> tuple[Impact, str] | None:
        if old.is_map and new.is_map:
            parts = map(self._element, parts_of(old), parts_of(new))
            return max(filter(None, parts), default=None)
        if old.kind == new.kind:
            before, after = old.message or old.enum, new.message or new.enum
            return self._substituted(before, after) if before and after else None
        if new.kind in _WIDER.get(old.kind, ()):
            if new.enum and new.enum.closed:
                return Impact.WIRE, _CLOSED
            return Impact.JSON, "old values read the same, but are spelt differently in JSON"
        if old.element_wire_type == new.element_wire_type:
            return Impact.WIRE, "some old values are misread or refused"
        before_name, after_name = (WIRE_NAMES[field.element_wire_type] for field in (old, new))
        return Impact.WIRE, f"the wire type changes from {before_name} to {after_name}"

    def _substituted(self, old: Type, new: Type) -> tuple[Impact, str] | None:
        """The harm in using one type where another was. None if they are the same type."""
        if self._new_name.get(old.full_name) == new.full_name or (old, new) in self._being_compared:
            return None
        # Each pair is visited once per question, since the worst finding rises to the top anyway.
        is_outermost = not self._being_compared
        self._being_compared.add((old, new))
        worst = max(self._members(old, new), key=lambda change: change.impact, default=None)
        if is_outermost:
            self._being_compared.clear()
        if worst and worst.impact:
            return worst.impact, f"in effect, {worst.subject.name} is {worst.change}"
        if has_own_json_form(old) or has_own_json_form(new):
            return Impact.JSON, "well-known types have JSON forms of their own"
        return Impact.SAFE, "the two types are compatible"

    def _service(self, old: Service | None, new: Service | None) -> Iterator[Change]:
        if not (old and new):
            yield endpoint_change(old, new)
            return
        yield from deprecation_changes(old, new)
        for before, after in paired(old.methods, new.methods, lambda method: method.name):
            yield from (
                self._method(before, after)
                if before and after
                else [endpoint_change(before, after)]
            )

    def _method(self, old: Method, new: Method) -> Iterator[Change]:
        for side, streaming in (("request", "client_streaming"), ("response", "server_streaming")):
            before, after = getattr(old, side), getattr(new, side)
            if found := self._substituted(self._old.messages[before], self._new.messages[after]):
                detail = f"{side} {before} to {after}: {found[1]}"
                yield Change(found[0], "retyped", old, new, detail)
            if getattr(old, streaming) != getattr(new, streaming):
                detail = f"the {side} is {now(getattr(new, streaming))} a stream"
                yield Change(Impact.WIRE, "changed", old, new, detail)
        yield from deprecation_changes(old, new)
