"""Comparing two schemas, type by type."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from wirebook.schema.diff.changes import DATA, Breaks, Change, Finding, combined
from wirebook.schema.diff.files import as_subject, move_changes, successors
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
from wirebook.schema.diff.options import option_changes
from wirebook.schema.diff.pairing import (
    Type,
    counterparts,
    has_own_json_form,
    is_own,
    paired,
    paired_members,
    parts_of,
    scope_of,
    survivors,
    types_of,
)
from wirebook.schema.diff.reservations import reservation_changes
from wirebook.schema.diff.routes import with_route_changes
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
# Kinds that differ only on the wire: JSON and generated code see one type.
_VALUE_KIND = {
    **dict.fromkeys(("sint32", "sfixed32"), "int32"),
    **dict.fromkeys(("sint64", "sfixed64"), "int64"),
    "fixed32": "uint32",
    "fixed64": "uint64",
    "group": "message",
}
_SPELLING = Breaks.JSON | Breaks.SOURCE
_CLOSED = "a closed enum reads a number that it does not list as absent"


def compare(old: Schema, new: Schema, *, paths_count: bool = True) -> list[Change]:
    """Changes to the schemas' own definitions and to all that those reach, the most harmful first.

    Comments do not count. Nor do the names of files, unless `paths_count`.
    """
    new_names = counterparts(old, new)
    changes = list(_Comparison(old, new, new_names).changes())
    kept = survivors(old, new, new_names)
    new_paths = successors(old, new, kept)
    files = [(as_subject(was, old), as_subject(is_now, new)) for was, is_now in new_paths.items()]
    for before, after in (*files, *kept.items()):
        changes += option_changes(before, after)
    if paths_count:
        changes += move_changes(old, new, kept, new_paths)
    changes = with_route_changes(changes, old, new, kept)
    return sorted(changes, key=lambda change: (-change.breaks.harm, change.subject.full_name))


class _Comparison:
    def __init__(self, old: Schema, new: Schema, new_names: dict[str, str]) -> None:
        self._old, self._new = old, new
        self._new_name = new_names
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
                yield Change(Breaks.SOURCE, "removed", old, None, "nothing refers to it any more")
        for name, new in fresh.items():
            if not is_own(new, self._new):
                yield from self._members(not_imported, new)
            elif scope_of(name) not in fresh:
                yield Change(Breaks.NOTHING, "added", None, new)

    def _same_type(self, old: Type, new: Type) -> Iterator[Change]:
        follows_parent = self._new_name.get(scope_of(old.full_name)) == scope_of(new.full_name)
        if old.name != new.name or not (follows_parent or old.full_name == new.full_name):
            caveat = "; its data breaks only inside an Any" if isinstance(old, Message) else ""
            yield Change(Breaks.SOURCE, "renamed", old, new, f"was {old.full_name}{caveat}")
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
                yield Change(Breaks.WIRE, "changed", old, new, detail)
            for before, after in paired_members(old.by_number.values(), new.by_number.values()):
                yield from member_changes(before, after, old, new)
                if before and after:
                    yield from self._field(before, after)
                    yield from oneof_changes(before, after, old, new)

    def _values(self, old: Enum, new: Enum) -> Iterator[Change]:
        if new.closed and not old.closed:
            yield Change(Breaks.WIRE | Breaks.SOURCE, "changed", old, new, f"now closed: {_CLOSED}")
        elif old.closed and not new.closed:
            yield Change(Breaks.NOTHING, "changed", old, new, "now open")
        for before, after in paired_members(old.values, new.values):
            value, reader = (before, new) if before else (after, old)
            field = self._required_by.get(reader)
            if field and value and not (before and after) and value.number not in reader.names:
                change, side = ("removed", "new") if before else ("added", "old")
                detail = f"{side} readers refuse it, since {field.full_name} is required"
                breaks = DATA | Breaks.SOURCE if before else DATA
                yield Change(breaks, change, before, after, detail)
            else:
                yield from member_changes(before, after, old, new)

    def _field(self, old: Field, new: Field) -> Iterator[Change]:
        change = partial(Change, old=old, new=new)
        if findings := self._retyped(old, new):
            breaks, reason = combined(findings)
            detail = f"{type_label(old)} to {type_label(new)}: {reason}"
            yield change(breaks, "retyped", detail=detail)
        elif old.packed != new.packed:
            detail = f"{now(new.packed)} packed; readers take both forms"
            yield change(Breaks.NOTHING, "changed", detail=detail)
        elif old.has_presence != new.has_presence and old.oneof == new.oneof:
            yield change(
                Breaks.SOURCE, "changed", detail=f"{now(new.has_presence)} tracks presence"
            )
        yield from utf8_changes(old, new)
        if old.required != new.required:
            detail = f"{now(new.required)} required: one side refuses messages that lack it"
            yield change(DATA, "changed", detail=detail)
        if old.key == new.key and old.json_name != new.json_name:
            detail = f'JSON name "{old.json_name}" to "{new.json_name}"'
            yield change(Breaks.JSON, "changed", detail=detail)
        if not (old.repeated or new.repeated) and default_of(old) != default_of(new):
            detail = f"default {default_of(old) or 'zero'} to {default_of(new) or 'zero'}"
            yield change(DATA, "changed", detail=f"{detail}: absence reads differently")

    def _retyped(self, old: Field, new: Field) -> list[Finding]:
        findings = self._element(old, new)
        if old.repeated and not new.repeated:
            findings.append((DATA | Breaks.SOURCE, "a reader keeps one value at most"))
        elif new.packed and not old.repeated:
            findings.append((DATA | Breaks.SOURCE, "old readers do not take packed values"))
        elif new.is_map and not old.is_map:
            findings.append((_SPELLING, "an object in JSON, and repeated keys collapse"))
        elif (old.repeated, old.is_map) != (new.repeated, new.is_map):
            findings.append((_SPELLING, "a list in JSON"))
        return findings

    def _element(self, old: Field, new: Field) -> list[Finding]:
        """The harm in a change to the type of each value. Empty if that has not changed."""
        if old.is_map and new.is_map:
            parts = map(self._element, parts_of(old), parts_of(new))
            return [finding for part in parts for finding in part]
        before, after = old.message or old.enum, new.message or new.enum
        is_same_value = _VALUE_KIND.get(old.kind, old.kind) == _VALUE_KIND.get(new.kind, new.kind)
        findings = self._substituted(before, after) if is_same_value and before and after else []
        if old.kind == new.kind:
            return findings
        if new.kind in _WIDER.get(old.kind, ()):
            if new.enum and new.enum.closed:
                return [(DATA | Breaks.SOURCE, _CLOSED)]
            return [(_SPELLING, "old values read the same, but are spelt differently in JSON")]
        reason = "some old values are misread or refused"
        if old.element_wire_type != new.element_wire_type:
            was, is_now = (WIRE_NAMES[field.element_wire_type] for field in (old, new))
            reason = f"the wire type changes from {was} to {is_now}"
        return [(Breaks.WIRE if is_same_value else DATA | Breaks.SOURCE, reason), *findings]

    def _substituted(self, old: Type, new: Type) -> list[Finding]:
        """The harm in using one type where another was. Empty if they are the same type."""
        if self._new_name.get(old.full_name) == new.full_name or (old, new) in self._being_compared:
            return []
        # Each pair is visited once per question, since every finding rises to the top anyway.
        is_outermost = not self._being_compared
        self._being_compared.add((old, new))
        findings = [
            (change.breaks & DATA, f"in effect, {change.subject.name} is {change.change}")
            for change in self._members(old, new)
        ]
        if is_outermost:
            self._being_compared.clear()
        if has_own_json_form(old) or has_own_json_form(new):
            findings.append((Breaks.JSON, "well-known types have JSON forms of their own"))
        return [*findings, (Breaks.SOURCE, "the two types are compatible")]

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
            if findings := self._substituted(self._old.messages[before], self._new.messages[after]):
                breaks, reason = combined(findings)
                yield Change(breaks, "retyped", old, new, f"{side} {before} to {after}: {reason}")
            if getattr(old, streaming) != getattr(new, streaming):
                detail = f"the {side} is {now(getattr(new, streaming))} a stream"
                yield Change(Breaks.WIRE | Breaks.SOURCE, "changed", old, new, detail)
        yield from deprecation_changes(old, new)
