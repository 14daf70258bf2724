"""What a lens must say about a graph for it to be drawn."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal

from wirebook_explorer.core.jobs import Job, Shared, instant
from wirebook_explorer.core.source import Place
from wirebook_explorer.views.base import View
from wirebook_explorer.views.graph import scopes

Role = Literal["operation", "input", "output", "constant"]

LONGEST_RESTATEMENT = 8
"""How far a value is followed through nodes that only pass it on, since they may form a cycle."""

HUB_EDGES = 16
"""A vertex or box with more edges than this on one side is a hub, and may be drawn without them."""

_BATCH = 2048


class Graph(ABC):
    """Vertices are numbered from 0. Edges may form cycles, and names may repeat or be empty.

    The lists are filled for every vertex, so they hold only what is cheap to read. The methods are
    called only for what is looked at.
    """

    passes_constants: frozenset[str] = frozenset()
    """Operations that merely restate a constant, and so are folded away with it."""
    fills_constants: frozenset[str] = frozenset()
    """Operations that make a new constant from a constant shape, and are folded too."""
    measures: frozenset[str] = frozenset()
    """Operations that give their input's sizes, and so begin shape arithmetic."""
    picks_sizes: frozenset[str] = frozenset()
    """Operations that continue shape arithmetic if their first input is part of it."""
    combines_sizes: frozenset[str] = frozenset()
    """Operations that continue shape arithmetic if any input is part of it."""
    separator = "/"
    """What joins the levels of a scope in its name. It is known once `scopes` is."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.ops: list[str] = []
        self.roles: list[Role] = []
        self.sources: list[list[int]] = []
        """For each vertex, those whose values it takes, in order."""
        self.controls: dict[int, list[int]] = {}
        """For some vertices, those that must merely run first."""

    def __len__(self) -> int:
        return len(self.names)

    def add(self, name: str, op: str, role: Role) -> int:
        self.names.append(name)
        self.ops.append(op)
        self.roles.append(role)
        self.sources.append([])
        return len(self.names) - 1

    @abstractmethod
    def place(self, vertex: int) -> Place: ...

    @abstractmethod
    def value_label(self, vertex: int) -> str:
        """What an input, output or constant holds, in a few characters; empty when unknown."""

    @abstractmethod
    def edge_label(self, source: int, target: int) -> str:
        """The shape of what passes between two vertices; empty when unknown."""

    @abstractmethod
    def detail(self, vertex: int) -> View: ...

    def value_names(self, vertex: int) -> Sequence[str]:
        """What a vertex's results are called, for searching."""
        return ()

    @cached_property
    def scopes(self) -> Shared[list[str]]:
        """The path of each vertex's scope; empty for those that lie in none."""

        def find() -> Job[list[str]]:
            return scopes.nested((yield from self.find_scopes()))

        return Shared(find)

    def find_scopes(self) -> Job[list[str]]:
        """The scopes as the file gives them: by default, each name up to its last `/`."""
        return instant([scopes.parent(name) if "/" in name else "" for name in self.names])

    def likeness(self, vertex: int) -> Hashable:
        """A key that is equal for vertices of one op that differ only in names and learnt values.

        It covers attributes, and a constant's type and shape. None is like nothing else.
        """
        return None

    def results_taken(self, vertex: int) -> Sequence[Hashable]:
        """For each of a vertex's sources, which of its results is taken."""
        return ()

    def is_landmark(self, vertex: int) -> bool:
        """Whether an operation tells enough about its scope to be listed on the closed box."""
        return False

    def family_of(self, op: str) -> str:
        """The kind of work that an operation does, such as `layer`, which decides its colour."""
        return "other"

    def family_of_scope(self, name: str, ops: Iterable[str]) -> str:
        """The same, for a box of this name that stands for all of these operations."""
        return "other"

    def inner(self, vertex: int) -> list[Entry]:
        """The functions that a vertex calls, or the subgraphs that it holds."""
        return []


class Entry:
    """A graph that can be entered, and is read when it first is.

    `place` holds all its vertices. Without one, it does not follow the selection.
    """

    def __init__(
        self,
        title: str,
        read: Callable[[], Job[Graph]],
        group: str = "",
        place: Place | None = None,
    ) -> None:
        self.title, self.group, self.place, self._read = title, group, place, read
        self.whole = self
        """The graph that this one draws a part of, or itself."""

    def part(self, title: str, read: Callable[[], Job[Graph]], group: str) -> Entry:
        """An entry that draws some of this one's vertices again."""
        part = Entry(title, read, group, self.place)
        part.whole = self
        return part

    @cached_property
    def graph(self) -> Shared[Graph]:
        return Shared(self._read)


def batches(count: int, size: int = _BATCH) -> Iterator[range]:
    """`range(count)` in pieces, between which a job can report progress."""
    return (range(start, min(start + size, count)) for start in range(0, count, size))
