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
)
from wirebook.schema.diff.pairing import Type, counterparts, paired, paired_members, types_of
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
_WELL_KNOWN = "google.protobuf."


def compare(old: Schema, new: Schema) -> list[Change]:
    """Changes to the schemas' own files, the most harmful first. Comments do not count."""
    changes = [
        change
        for change in _Comparison(old, new).changes()
        if (change.old and not old.files[change.old.file].is_dependency)
        or (change.new and not new.files[change.new.file].is_dependency)
    ]
    return sorted(changes, key=lambda change: (-change.impact, change.subject.full_name))


class _Comparison:
    def __init__(self, old: Schema, new: Schema) -> None:
        self._old, self._new = old, new
        self._new_name = counterparts(old, new)
        self._being_compared: set[tuple[Type, Type]] = set()

    def changes(self) -> Iterator[Change]:
        old_types, new_types = types_of(self._old), types_of(self._new)
        for name, before in old_types.items():
            if name in self._new_name:
                yield from self._same_type(before, new_types[self._new_name[name]])
            elif _scope(name) in self._new_name or _scope(name) not in old_types:
                yield Change(Impact.SAFE, "removed", before, None, "nothing refers to it any more")
        survivors = set(self._new_name.values())
        for name, after in new_types.items():
            if name not in survivors and (
                _scope(name) in survivors or _scope(name) not in new_types
            ):
                yield Change(Impact.SAFE, "added", None, after)
        yield from self._extensions()
        services = self._old.services.values(), self._new.services.values()
        for old_service, new_service in paired(*services, lambda service: service.full_name):
            yield from self._service(old_service, new_service)

    def _same_type(self, old: Type, new: Type) -> Iterator[Change]:
        follows_parent = self._new_name.get(_scope(old.full_name)) == _scope(new.full_name)
        if old.name != new.name or not (follows_parent or old.full_name == new.full_name):
            caveat = "; this breaks it only inside an Any" if isinstance(old, Message) else ""
            yield Change(Impact.SAFE, "renamed", old, new, f"was {old.full_name}{caveat}")
        if isinstance(old, Enum) and isinstance(new, Enum) and old.closed != new.closed:
            detail = "now closed: unlisted numbers are set aside" if new.closed else "now open"
            yield Change(Impact.SAFE, "changed", old, new, detail)
        yield from deprecation_changes(old, new)
        yield from self._members(old, new)

    def _members(self, old: Type, new: Type) -> Iterator[Change]:
        if isinstance(old, Enum) and isinstance(new, Enum):
            for values in paired_members(old.values, new.values):
                yield from member_changes(*values, old, new)
        elif isinstance(old, Message) and isinstance(new, Message):
            for before, after in paired_members(old.fields, new.fields):
                yield from member_changes(before, after, old, new)
                if before and after:
                    yield from self._field(before, after)
                    yield from oneof_changes(before, after, old, new)

    def _extensions(self) -> Iterator[Change]:
        def slot(field: Field) -> tuple[str, int]:
            return self._new_name.get(field.extendee or "", field.extendee or ""), field.number

        extensions = self._old.extensions.values(), self._new.extensions.values()
        for old, new in paired(*extensions, lambda field: (field.full_name, slot(field)[0]), slot):
            nobody = Message(full_name="")
            yield from member_changes(old, new, nobody, nobody)
            if old and new:
                yield from self._field(old, new)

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
        if old.required != new.required:
            detail = f"{now(new.required)} required: one side refuses messages that lack it"
            yield change(Impact.WIRE, "changed", detail=detail)
        if old.name == new.name and old.json_name != new.json_name:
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
        if old.message and new.message and old.is_map and new.is_map:
            parts = map(self._element, old.message.fields, new.message.fields)
            return max(filter(None, parts), default=None)
        if old.kind == new.kind:
            before, after = old.message or old.enum, new.message or new.enum
            return self._substituted(before, after) if before and after else None
        if new.kind in _WIDER.get(old.kind, ()):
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
        if old.full_name.startswith(_WELL_KNOWN) or new.full_name.startswith(_WELL_KNOWN):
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


def _scope(full_name: str) -> str:
    return full_name.rpartition(".")[0]
