"""One row of the tree. The runs of all the items cover every byte of a file exactly once."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self, TypeAlias

from wirebook_explorer.core.source import Place, Source
from wirebook_explorer.lenses.base import Lens
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.views.base import View
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.declared.scope import Target
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.preview import Preview

Run: TypeAlias = tuple[str, int, int]
"""`(role, start, end)`, where the role is tag, length, value, end-tag or damaged."""

_CHILDREN_KEPT = 4096


@dataclass(eq=False)
class Context:
    """What the items of one tree share."""

    lens: Lens | None = None
    choices: Choices = field(default_factory=Choices)
    editor_of: Callable[[TreeItem], View | None] = lambda _: None
    """Gives nothing unless the file is the one that its document can change."""


class Children:
    """Items in file order, each made when it is asked for."""

    def __init__(
        self,
        count: int | Callable[[], int],
        make: Callable[[int], TreeItem],
        index_at: Callable[[int], int],
    ) -> None:
        self._count, self._make, self._index_at = count, make, index_at
        self._made: dict[int, TreeItem] = {}

    @classmethod
    def starting(cls, starts: Sequence[int], make: Callable[[int], TreeItem]) -> Self:
        return cls(len(starts), make, lambda offset: bisect_right(starts, offset) - 1)

    def __len__(self) -> int:
        return self._count() if callable(self._count) else self._count

    def __getitem__(self, index: int) -> TreeItem:
        if not 0 <= index < len(self):
            raise IndexError(index)
        if index not in self._made:
            if len(self._made) >= _CHILDREN_KEPT:
                self._made.clear()
            self._made[index] = self._make(index)
        return self._made[index]

    def __iter__(self) -> Iterator[TreeItem]:
        return map(self.__getitem__, range(len(self)))

    def index_at(self, offset: int) -> int:
        """The last child that starts at or before the offset; the first if there is none."""
        return max(0, min(self._index_at(offset), len(self) - 1)) if len(self) else 0


NO_CHILDREN: Children = Children.starting((), lambda index: NO_CHILDREN[index])


class TreeItem:
    """By itself, a range of bytes with nothing inside."""

    type = ""
    field: Field | None = None
    message: Message | None = None
    """The type of the message that its children are the fields of."""
    damaged = False
    guess = False
    muted = False
    """A later occurrence overrides it."""
    tint = 0
    closing = ""
    """A bracket that has a row of its own, after those of its children."""

    def __init__(
        self,
        context: Context,
        parent: TreeItem | None,
        source: Source,
        label: str,
        start: int,
        end: int,
    ) -> None:
        self.context, self.parent, self.source = context, parent, source
        self.label, self.start, self._end = label, start, end
        self.depth: int = parent.depth if parent else 0
        """Messages between it and the root message."""

    @property
    def end(self) -> int:
        return self._end

    @property
    def path(self) -> str:
        return self.parent.path if self.parent else ""

    @property
    def place(self) -> Place:
        return self.source.place(self.start, self.end)

    @property
    def value(self) -> str:
        return ""

    @property
    def meaning(self) -> str:
        definition = self.field or self.message
        return definition.doc if definition else ""

    @property
    def content(self) -> tuple[int, int]:
        """Its range without tag and length."""
        return self.start, self.end

    @property
    def is_message(self) -> bool:
        """Whether its children are fields, with or without a schema."""
        return False

    @property
    def has_children(self) -> bool:
        """Cheaper than making them."""
        return len(self.children) > 0

    @cached_property
    def children(self) -> Children:
        return NO_CHILDREN

    @cached_property
    def node(self) -> Node | None:
        return Node.over(self.source, self.message, *self.content) if self.message else None

    @cached_property
    def preview(self) -> Preview:
        """Writes the fields of the message that it is."""
        return Preview.of(self.source, self.context.choices, self.message, *self.content)

    @property
    def target(self) -> Target | None:
        """What it refers to, if it is a reference that leads somewhere."""
        return None

    @property
    def leads_to(self) -> Place | None:
        """Where the inspector offers to go from it."""
        return target.place if (target := self.target) else None

    @property
    def detail(self) -> View | None:
        """The lens's richer view of it, or of the message that it is part of."""
        lens = self.context.lens
        nodes = (near.node for near in (self, self.parent) if near and near.node)
        return next(filter(None, map(lens.detail, nodes)), None) if lens else None

    def runs(self) -> list[Run]:
        """Its own bytes, not its children's."""
        if self.has_children or self.start == self.end:
            return []
        return [("damaged" if self.damaged else "value", self.start, self.end)]


def walk(item: TreeItem, depth: int = 0) -> Iterator[tuple[int, TreeItem]]:
    yield depth, item
    for child in item.children:
        yield from walk(child, depth + 1)


def descend(root: TreeItem, start: int, end: int | None = None) -> tuple[list[int], TreeItem]:
    """The deepest item that holds this byte or range, and the child indexes that lead to it."""
    route, item = [], root
    end = start + 1 if end is None else end
    while item.has_children and len(children := item.children):
        index = children.index_at(start)
        child = children[index]
        if child.source is not root.source or not child.start <= start <= end <= child.end:
            break
        route.append(index)
        item = child
    return route, item
