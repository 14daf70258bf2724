"""The nodes of one graph or function, and the shapes and faults that are found in them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar, NamedTuple

from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.models.value_types import ValueType
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Live
from wirebook_explorer.views.graph.model import Entry
from wirebook_explorer.views.table import Column
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import START


class Target(NamedTuple):
    """Where a name leads: the bytes to select, and the view for the detail pane."""

    place: Place
    detail: Callable[[], View]


class Body(ABC):
    """The nodes of a graph or function, as columns. They are empty until it has been read."""

    columns: ClassVar[Sequence[Column]]
    """The columns of the table that lists its nodes."""

    def __init__(self, owner: Node, field: str, title: str) -> None:
        self.owner, self.field, self.title = owner, field, title
        self.names: list[str] = []
        self.ops: list[str] = []
        self.inputs: list[list[str]] = []
        self.types: Mapping[str, ValueType] | None = None
        """Its own values in the model's latest `Shapes`. None until there are any."""

    def __len__(self) -> int:
        return len(self.ops)

    def node(self, index: int) -> Node:
        return self.owner.element(self.field, index)

    def index_of(self, node: Node) -> int | None:
        """The index of a node, if it is one of these."""
        place = node.place
        index = bisect_left(range(len(self)), place.start, key=lambda at: self.node(at).place.start)
        return index if index < len(self) and self.node(index).place == place else None

    def target(self, index: int) -> Target:
        return Target(self.node(index).place, partial(self.current_detail, index))

    def current_detail(self, index: int) -> View:
        """A node's `detail`, made again whenever the types of the values change."""
        return kept_current(lambda: [self.types], partial(self.detail, index))

    def home_of(self, name: str) -> Body:
        """The body that defines the value which goes by this name here."""
        return self

    @abstractmethod
    def source(self, name: str) -> Target | None:
        """What makes the value of this name: a node, a stored tensor or an input."""

    @abstractmethod
    def cells(self, index: int) -> list[str]: ...

    @abstractmethod
    def detail(self, index: int) -> View: ...

    @property
    @abstractmethod
    def entry(self) -> Entry:
        """Its drawing."""


@dataclass(slots=True)
class Shapes:
    """The types and shapes of a model's values, for one choice of its inputs' dimensions."""

    values: dict[Body, dict[str, ValueType]] = field(default_factory=dict)
    """By the body that defines each value. For a function, what all of its calls agree on."""
    calls: dict[tuple[Body, int], Shapes] = field(default_factory=dict)
    """By a node that calls a function, the values inside the function during that call."""
    problems: list[Problem] = field(default_factory=list)
    """Why the model would not load, or could not run with these dimensions."""

    def of(self, body: Body, name: str) -> ValueType:
        """The value that goes by this name in a body, which may be one of a graph around it."""
        return self.values.get(body.home_of(name), {}).get(name) or ValueType()


def invalid_graph(node: Node, message: str) -> Problem:
    """A warning that this part of a graph keeps the model from loading or running."""
    offset = node.pieces[0][START] if node.pieces else None
    return Problem.at(node.source, offset, "invalid-graph", message, severity="warning")


def kept_current(key: Callable[[], object], make: Callable[[], View]) -> View:
    """A view that the page replaces with a new one from `make` once `key` gives something else."""
    made_for, view = key(), make()

    def current() -> View:
        nonlocal made_for, view
        if (latest := key()) != made_for:
            made_for, view = latest, make()
        return view

    live = Live(current)
    live.title = view.title
    return live
