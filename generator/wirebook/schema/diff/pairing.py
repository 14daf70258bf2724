"""Deciding which definition of the new schemas is which of the old."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from wirebook_explorer.schema.model import Enum, EnumValue, Field, Message, Schema

Type = Message | Enum
_Item = TypeVar("_Item")
_Member = TypeVar("_Member", Field, EnumValue)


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
    return paired(old, new, lambda member: member.name, lambda member: member.number)


def types_of(schema: Schema) -> dict[str, Type]:
    """Map entries are left out: they are compared as part of their field."""
    messages = {name: message for name, message in schema.messages.items() if not message.map_entry}
    return {**messages, **schema.enums}


def element_of(field: Field) -> Field:
    """A map's value field, or else the field itself."""
    return field.message.fields[1] if field.message and field.is_map else field


def counterparts(old: Schema, new: Schema) -> dict[str, str]:
    """Old name to new name, for every message and enum that survives."""
    return _Renames(types_of(old), types_of(new)).found


class _Renames:
    def __init__(self, old: dict[str, Type], new: dict[str, Type]) -> None:
        self.found: dict[str, str] = {}
        self._gone = dict(old)
        self._fresh = dict(new)
        self._unvisited: list[tuple[Type, Type]] = []
        for name in old:
            self._pair(name, name)
        for key in (_name_and_shape, _shape, _short_name):
            self._follow_pairs()
            for before, after in paired(self._gone.values(), self._fresh.values(), key):
                if before and after:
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
            if old.full_name != new.full_name:
                for name in [name for name in self._gone if name.startswith(f"{old.full_name}.")]:
                    self._pair(name, new.full_name + name.removeprefix(old.full_name))
            for before, after in paired_members(old.fields, new.fields):
                if before and after:
                    self._pair(
                        element_of(before).type_name or "", element_of(after).type_name or ""
                    )


def _shape(definition: Type) -> Hashable:
    """An empty message looks like any other, so its shape is its own."""
    if isinstance(definition, Enum):
        return frozenset((value.name, value.number) for value in definition.values)
    return frozenset((f.name, f.number, f.kind) for f in definition.fields) or definition


def _short_name(definition: Type) -> Hashable:
    return definition.name


def _name_and_shape(definition: Type) -> Hashable:
    return definition.name, _shape(definition)
