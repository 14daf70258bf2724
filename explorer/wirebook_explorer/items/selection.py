"""Which of a folder's items is meant."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from wirebook_explorer.core.problems import ChoiceError
from wirebook_explorer.core.wording import listed, listed_briefly, nearest
from wirebook_explorer.identify.files import StreamFile
from wirebook_explorer.identify.request import Choice
from wirebook_explorer.items.folder import Folder, is_hidden
from wirebook_explorer.items.item import Export, Item
from wirebook_explorer.items.listing import ConventionsOf, companions_of, item_of

_MOST_NAMED = 20


class Selection(NamedTuple):
    item: Item
    contenders: Sequence[Item] = ()
    """Other items that could as well be meant."""
    why: str = ""
    """Why it is preferred to others of its kind, as a clause that starts with `which`."""


class Selector:
    def __init__(
        self, items: Sequence[Item], folder: Folder, conventions_of: ConventionsOf
    ) -> None:
        self._items, self._folder, self._conventions_of = items, folder, conventions_of

    def select(self, name: str | None, choice: Choice | None, export: Export | None) -> Selection:
        """`name` is an item, a file, a folder or a pattern. Raises ChoiceError if it is none."""
        items = self._all_meant() if name is None else self._called(name)
        if choice:
            items = _narrowed(items, lambda item: _is_chosen(item, choice))
        items = self._worth_opening(items, export)
        why = ""
        for conventions in dict.fromkeys(self._conventions_of(item.format) for item in items):
            for preferred in list(conventions.preferred(items, self._folder)):
                items = [item for item in items if item not in preferred.over]
                why = preferred.why if preferred.item is items[0] else why
        return Selection(items[0], items[1:], why)

    def _all_meant(self) -> Sequence[Item]:
        """What a pattern has chosen is joined, if it is all of one format."""
        readable = [item for item in self._items if item.is_readable]
        if not self._folder.pattern or len({(i.format_id, i.message) for i in readable}) != 1:
            return self._items
        unreadable = [item for item in self._items if not item.is_readable]
        return [_joined(self._folder.pattern, readable), *unreadable]

    def _worth_opening(self, items: Sequence[Item], export: Export | None) -> Sequence[Item]:
        """Side files, hidden files and those that lack what is asked for give way to the rest."""
        readable_formats = [item.format for item in items if item.is_readable]
        # One that is unreadable still counts beside its own kind: it may be the one that is meant.
        items = _narrowed(
            items, lambda i: i.is_readable or bool(i.format and i.format in readable_formats)
        )
        if export and export != "records":
            items = _narrowed(
                items, lambda item: export in self._conventions_of(item.format).exports
            )
        items = _narrowed(items, lambda item: not self._is_hidden(item))
        items = _narrowed(items, lambda item: bool(item.format or item.message))
        if export == "records":
            items = _narrowed(
                items, lambda item: isinstance(self._folder.file(item.members[0]), StreamFile)
            )
        return items if any(item.is_readable for item in items) else items[:1]

    def _is_hidden(self, item: Item) -> bool:
        return self._conventions_of(item.format).joins != "runs" and all(
            map(is_hidden, item.members)
        )

    def _called(self, name: str) -> Sequence[Item]:
        path = name.replace("\\", "/").removeprefix("./").rstrip("/") or "."
        if found := [item for item in self._items if item.path == path]:
            return found
        if path in self._folder.sources:
            return [self._of_file(path)]
        if found := self._parts(lambda member: member.startswith(f"{path}/")):
            return found
        if found := [item for item in self._items if item.split == path.lower()]:
            return found
        found = [item for item in self._items if fnmatchcase(item.path, path)]
        if found := found or self._parts(lambda member: fnmatchcase(member, path)):
            return [_joined(name, _narrowed(found, lambda item: item.is_readable))]
        paths = [item.path for item in self._items]
        hint = (
            f"Did you mean {near}?"
            if (near := nearest(path, paths))
            else f"It holds {describe(self._items)}."
        )
        raise ChoiceError("item", f"The input has no item {name!r}. {hint}")

    def _of_file(self, name: str) -> Item:
        if whole := next((item for item in self._items if item.members == [name]), None):
            return whole
        file = self._folder.file(name)
        conventions = self._conventions_of(file.format)
        item = item_of(
            file, file.format, conventions, companions_of(file, conventions, self._folder)
        )
        return replace(item, path=name)

    def _parts(self, is_wanted: Callable[[str], bool]) -> list[Item]:
        """The items that have such members, each with only those."""
        parts = []
        for item in self._items:
            members = list(filter(is_wanted, item.members))
            if members == item.members:
                parts.append(item)
            elif members:
                problems = [problem for problem in item.problems if is_wanted(problem.file or "")]
                parts.append(replace(item, members=members, companions=[], problems=problems))
        return parts


def describe(items: Iterable[Item]) -> str:
    """Each one's path and format, as a phrase."""
    return listed_briefly((f"{item.path} ({item.format_id})" for item in items), _MOST_NAMED)


def _narrowed(items: Sequence[Item], is_wanted: Callable[[Item], bool]) -> Sequence[Item]:
    """Those that are wanted, unless none is."""
    return list(filter(is_wanted, items)) or items


def _is_chosen(item: Item, choice: Choice) -> bool:
    if choice.format:
        return item.format is choice.format
    return any(type.full_name == item.message for type in choice.types)


def _joined(pattern: str, items: Sequence[Item]) -> Item:
    kinds = list(dict.fromkeys((item.format_id, item.message) for item in items))
    if len(kinds) > 1:
        names = listed(message or format_id for format_id, message in kinds)
        raise ChoiceError(
            "item",
            f"{pattern!r} matches {describe(items)}. "
            f"Only items of one format can be joined, not {names}.",
        )
    if len(items) == 1:
        return items[0]
    return replace(
        items[0],
        path=pattern,
        members=[name for item in items for name in item.members],
        companions=[name for item in items for name in item.companions],
        problems=[problem for item in items for problem in item.problems],
    )
