"""Reserved numbers and names, which stop a new member from misreading a removed one's data."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from wirebook.schema.diff.changes import Breaks, Change
from wirebook.schema.diff.pairing import Type
from wirebook_explorer.schema.model import Enum, Message

Range = tuple[int, int]
"""Inclusive at both ends."""


def is_reserved(number: int, owner: Type) -> bool:
    return any(first <= number <= last for first, last in _reserved(owner))


def reservation_changes(old: Type, new: Type) -> Iterator[Change]:
    """What is no longer set aside. A member that takes its place is reported as added instead."""
    numbers, names = (
        (new.names, new.numbers) if isinstance(new, Enum) else (new.by_number, new.by_key)
    )
    taken = [*_reserved(new), *((number, number) for number in numbers)]
    if freed := _spelt(_without(_reserved(old), taken)):
        detail = f"no longer reserves {freed}, so a new member could misread old data"
        yield Change(Breaks.WIRE, "changed", old, new, detail)
    if freed := ", ".join(sorted(set(old.reserved_names) - {*new.reserved_names, *names})):
        detail = f"no longer reserves the name {freed}, so a new member could misread old JSON"
        yield Change(Breaks.JSON, "changed", old, new, detail)
    if isinstance(old, Message) and isinstance(new, Message):
        closed = _spelt(_without(old.extension_ranges, [*new.extension_ranges, *taken]))
        if closed:
            yield Change(Breaks.SOURCE, "changed", old, new, f"no longer takes extensions {closed}")


def _reserved(owner: Type) -> list[Range]:
    extensions = owner.reserved_extensions if isinstance(owner, Message) else []
    return [*owner.reserved_ranges, *((number, number) for number in extensions)]


def _without(ranges: Iterable[Range], holes: Iterable[Range]) -> Iterator[Range]:
    """The parts of `ranges` that none of `holes` covers."""
    holes = sorted(holes)
    for first, last in sorted(ranges):
        for start, end in holes:
            if start <= last and end >= first:
                if start > first:
                    yield first, start - 1
                first = end + 1
        if first <= last:
            yield first, last


def _spelt(ranges: Iterable[Range]) -> str:
    return ", ".join(
        str(first) if first == last else f"{first} to {last}" for first, last in ranges
    )
