"""Deciding which definition of the new schemas is which of the old."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import TypeVar

from wirebook_explorer.schema.model import (
    Definition,
    Enum,
    EnumValue,
    Field,
    Message,
    Method,
    Oneof,
    Schema,
    Service,
)

Type = Message | Enum
_Item = TypeVar("_Item")
_Member = TypeVar("_Member", Field, EnumValue)

_SPECIAL_IN_JSON = {
    f"google.protobuf.{name}"
    for name in (
        *("Any", "Duration", "FieldMask", "Timestamp", "Struct", "Value", "ListValue", "NullValue"),
        *("BoolValue", "BytesValue", "StringValue", "DoubleValue", "FloatValue"),
        *("Int32Value", "Int64Value", "UInt32Value", "UInt64Value"),
    )
}


def is_own(definition: Definition, schema: Schema) -> bool:
    return not schema.files[definition.file].is_dependency


def has_own_json_form(definition: Type) -> bool:
    """Whether it is a well-known type that JSON spells by its name rather than by its fields."""
    return definition.full_name in _SPECIAL_IN_JSON


def key_of(member: Field | EnumValue) -> str:
    """What text format calls it: its name, or `[full.name]` for an extension."""
    return member.key if isinstance(member, Field) else member.name


def scope_of(full_name: str) -> str:
    return full_name.rpartition(".")[0]


def paired(
    old: Iterable[_Item], new: Iterable[_Item], *keys: Callable[[_Item], Hashable]
) -> Iterator[tuple[_Item | None, _Item | None]]:
    """Every item once: with its counterpart if some key singles one out, else with None."""
    old, new = list(old), list(new)
    for key in keys:
        groups: dict[Hashable, tuple[list[_Item], list[_Item]]] = defaultdict(lambda: ([], []))
        for side, items in enumerate((old, new)):
            for item in items:
                groups[key(item)][side].append(item)
        old, new = [], []
        for before, after in groups.values():
            if len(before) == len(after) == 1:
                yield before[0], after[0]
            else:
                old += before
                new += after
    yield from ((item, None) for item in old)
    yield from ((None, item) for item in new)


def paired_members(
    old: Iterable[_Member], new: Iterable[_Member]
) -> Iterator[tuple[_Member | None, _Member | None]]:
    """By name first, so that two fields that swap numbers are not taken for two renames."""
    return paired(old, new, key_of, lambda member: member.number)


def types_of(schema: Schema) -> dict[str, Type]:
    """Map entries are left out: they are compared as part of their field."""
    messages = {name: message for name, message in schema.messages.items() if not message.map_entry}
    return {**messages, **schema.enums}


def parts_of(field: Field) -> list[Field]:
    """A map's key and value fields, or else the field itself."""
    return field.message.fields if field.message and field.is_map else [field]


def counterparts(old: Schema, new: Schema) -> dict[str, str]:
    """Old name to new name, for every message and enum that survives.

    Only a schema's own types can have been renamed. A dependency's type that is missing from one
    side is merely not imported there.
    """
    before, after = types_of(old), types_of(new)

    def renamable(types: dict[str, Type], schema: Schema) -> dict[str, Type]:
        return {
            name: definition
            for name, definition in types.items()
            if (name in before and name in after)
            or (is_own(definition, schema) and not has_own_json_form(definition))
        }

    return _Renames(renamable(before, old), renamable(after, new)).found


def survivors(
    old: Schema, new: Schema, new_names: Mapping[str, str]
) -> dict[Definition, Definition]:
    """Each of the old schema's own definitions that the new one still has, with its new version.

    `new_names` is what `counterparts` gives. Unlike a comparison, for which a renamed service or
    method is one that old clients can no longer call, this follows those too.
    """
    before, after = types_of(old), types_of(new)
    pairs: list[tuple[Definition | None, Definition | None]] = []
    for name, new_name in new_names.items():
        was, now = before[name], after[new_name]
        pairs.append((was, now))
        if isinstance(was, Enum) and isinstance(now, Enum):
            pairs += paired_members(was.values, now.values)
        elif isinstance(was, Message) and isinstance(now, Message):
            pairs += _paired_fields(was, now)
            pairs += _paired_oneofs(was, now)
    pairs += _paired_endpoints(old, new, new_names)
    return {was: now for was, now in pairs if was and now and is_own(was, old)}


def _paired_fields(
    old: Message, new: Message
) -> Iterator[tuple[Definition | None, Definition | None]]:
    """Fields and extensions, and with each map its entry message, key and value."""
    for was, now in paired_members(old.by_number.values(), new.by_number.values()):
        yield was, now
        if was and now and was.is_map and now.is_map:
            yield was.message, now.message
            yield from zip(parts_of(was), parts_of(now), strict=True)


def _paired_oneofs(old: Message, new: Message) -> Iterator[tuple[Oneof | None, Oneof | None]]:
    """By name, or else by the lowest number among their fields."""
    lowest = {
        oneof: min(field.number for field in owner.fields if field.oneof == oneof.name)
        for owner in (old, new)
        for oneof in owner.oneofs
    }
    return paired(old.oneofs, new.oneofs, _short_name, lowest.get)


def _paired_endpoints(
    old: Schema, new: Schema, new_names: Mapping[str, str]
) -> Iterator[tuple[Definition | None, Definition | None]]:
    def signature(method: Method) -> Hashable:
        """A method of library types alone, such as `Empty`, looks like any other."""
        types = [new_names.get(name, name) for name in (method.request, method.response)]
        is_telling = any(is_own(new.messages[name], new) for name in types if name in new.messages)
        return (*types, method.client_streaming, method.server_streaming) if is_telling else method

    def method_names(service: Service) -> Hashable:
        return frozenset(method.name for method in service.methods) or service

    keys = attrgetter("full_name"), _short_name, method_names
    for was, now in paired(old.services.values(), new.services.values(), *keys):
        if was and now:
            yield was, now
            yield from paired(was.methods, now.methods, _short_name, signature)


class _Renames:
    def __init__(self, old: dict[str, Type], new: dict[str, Type]) -> None:
        self.found: dict[str, str] = {}
        self._gone = dict(old)
        self._fresh = dict(new)
        self._unvisited: list[tuple[Type, Type]] = []
        self._nested: dict[str, list[Type]] = defaultdict(list)
        for name, definition in old.items():
            self._nested[scope_of(name)].append(definition)
            self._pair(name, name)
        for key in (_name_and_shape, _shape, _short_name):
            self._follow_pairs()
            for before, after in paired(self._gone.values(), self._fresh.values(), key):
                if before and after:
                    self._pair(before.full_name, after.full_name)
        self._follow_pairs()
        for before, after in paired(self._gone.values(), self._fresh.values(), _scope_and_numbers):
            if before and after and _share_most_names(before, after):
                self._pair(before.full_name, after.full_name)
        self._follow_pairs()

    def _pair(self, old: str, new: str) -> None:
        if old in self._gone and type(self._gone[old]) is type(self._fresh.get(new)):
            self.found[old] = new
            self._unvisited.append((self._gone.pop(old), self._fresh.pop(new)))

    def _follow_pairs(self) -> None:
        """A pair's nested types, and the types of its fields, are likely pairs too."""
        while self._unvisited:
            old, new = self._unvisited.pop()
            if not (isinstance(old, Message) and isinstance(new, Message)):
                continue
            for nested in self._nested[old.full_name]:
                self._pair(nested.full_name, f"{new.full_name}.{nested.name}")
            for before, after in paired_members(old.fields, new.fields):
                if before and after:
                    old_value, new_value = parts_of(before)[-1], parts_of(after)[-1]
                    self._pair(old_value.type_name or "", new_value.type_name or "")


def _shape(definition: Type) -> Hashable:
    """An empty message looks like any other, so its shape is its own."""
    if isinstance(definition, Enum):
        return frozenset((value.name, value.number) for value in definition.values)
    return frozenset((f.name, f.number, f.kind) for f in definition.fields) or definition


def _scope_and_numbers(definition: Type) -> Hashable:
    """What a type keeps when it is renamed together with some of its members."""
    numbers = frozenset((one.number, getattr(one, "kind", "")) for one in _members(definition))
    return scope_of(definition.full_name), numbers


def _share_most_names(old: Type, new: Type) -> bool:
    """Two shared names are too few: unrelated requests often both start with `parent` and `id`."""
    before, after = ({(one.name, one.number) for one in _members(side)} for side in (old, new))
    return len(before & after) > max(2, len(before) / 2)


def _members(definition: Type) -> Sequence[Field | EnumValue]:
    return definition.values if isinstance(definition, Enum) else definition.fields


def _short_name(definition: Definition) -> Hashable:
    return definition.name


def _name_and_shape(definition: Type) -> Hashable:
    return definition.name, _shape(definition)
