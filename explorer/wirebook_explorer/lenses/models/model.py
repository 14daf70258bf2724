"""What machine-learning models have in common, whatever their format."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple, TypeAlias

from wirebook_explorer.core.jobs import Job, Progress, Shared
from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.models.weights import Usage, Weights
from wirebook_explorer.schema.model import LEN
from wirebook_explorer.tensors.tensor import Tensor, shape_text
from wirebook_explorer.views.base import View
from wirebook_explorer.views.graph.model import Entry
from wirebook_explorer.views.table import Column
from wirebook_explorer.wire.node import Node

Shape: TypeAlias = list[int | str | None] | None
"""Each dimension is a size, a name, or None if unknown. A shape of unknown rank is None."""

_MOST_LISTED = 24
_LONGEST_TEXT = 400


@dataclass(frozen=True, slots=True)
class Port:
    """An input or output."""

    name: str
    type: str | None
    shape: Shape
    place: Place
    tensor: str = ""
    """What the graph calls it, where that is not its name."""

    @property
    def label(self) -> str:
        return typed_shape(self.type, self.shape)

    def summary(self) -> dict[str, Any]:
        return {"name": self.name, "type": self.type, "shape": self.shape}


class Target(NamedTuple):
    """Where a name leads: the bytes to select, and the view for the detail pane."""

    place: Place
    detail: Callable[[], View]


class Stored(NamedTuple):
    """A tensor in a model, before it has been given a name that no other has."""

    name: str
    owner: str
    """The function or subgraph that holds it; empty for the main graph."""
    kind: str
    """A plural, such as `CONSTANTS`."""
    make: Callable[[str], Tensor]
    usage: Callable[[Tensor], Usage]
    """Says what the tensor is for, given it or one of the same type and shape."""
    likeness: Hashable = None
    """A key that is equal only for tensors of the same type, shape and soundness, or None.

    Adding up weights reads just one of the tensors that share a key.
    """


class Body(ABC):
    """The nodes of a graph or function, as columns. They are empty until it has been read."""

    columns: ClassVar[Sequence[Column]]
    """The columns of the table that lists its nodes."""

    def __init__(self, owner: Node, field: str, title: str) -> None:
        self.owner, self.field, self.title = owner, field, title
        self.names: list[str] = []
        self.ops: list[str] = []
        self.inputs: list[list[str]] = []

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
        return Target(self.node(index).place, partial(self.detail, index))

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


class Model(ABC):
    """`read` must have finished before anything else is asked."""

    main: Body
    others_title: ClassVar[str] = "Functions"
    constant_op: ClassVar[str]

    def __init__(self) -> None:
        self.title = ""
        """What tells it from other models in the same file."""
        self.others: list[Body] = []
        """Functions and subgraphs."""
        self.inputs: list[Port] = []
        self.outputs: list[Port] = []
        self.weights = Shared(self.weigh)
        self.unchecked: list[Tensor] = []
        """The weighed tensors whose faults show only once they are prepared, as sparse ones."""

    @abstractmethod
    def read(self) -> Job[None]: ...

    @abstractmethod
    def graph_view(self) -> Job[View]: ...

    @abstractmethod
    def interface(self) -> list[View]:
        """What goes in and what comes out."""

    @abstractmethod
    def origin(self) -> list[View]:
        """What wrote it, and for which versions."""

    def detail_of(self, node: Node) -> View | None:
        """The detail of a node, with its links, if it is one of this model's."""
        for body in (self.main, *self.others):
            index = body.index_of(node)
            if index is not None:
                return body.detail(index)
        return None

    def notes(self) -> list[View]:
        """Whatever else it says of itself, which comes last."""
        return []

    @abstractmethod
    def stored(self) -> Iterator[Stored]:
        """Its tensors. Where two have the same name, the earlier one will keep it."""

    def tensors(self, taken: Iterable[str] = ()) -> Iterator[Tensor]:
        """Its tensors, renamed where needed so that no name repeats or is among `taken`."""
        uses = Counter(taken)
        return (stored.make(_unused_name(stored, uses)) for stored in self.stored())

    def weigh(self) -> Job[Weights]:
        weights = Weights()
        sound: dict[Hashable, Tensor] = {}
        for count, stored in enumerate(self.stored()):
            if count % 64 == 63:
                yield Progress("Adding up weights", count)
            tensor = sound.get(stored.likeness) or stored.make(stored.name)
            if tensor.elements and not tensor.elements.is_ready:
                self.unchecked.append(tensor)
            if tensor.problem:
                weights.problems.append(tensor.problem)
            elif stored.likeness:
                sound[stored.likeness] = tensor
            weights.add(stored.kind, tensor, stored.usage(tensor))
        return weights

    def summary(self) -> dict[str, Any]:
        return {
            "nodes": len(self.main),
            "ops": dict(Counter(self.main.ops).most_common()),
            "inputs": [port.summary() for port in self.inputs],
            "outputs": [port.summary() for port in self.outputs],
        }


def _unused_name(stored: Stored, uses: Counter[str]) -> str:
    name = wanted = stored.name or "unnamed"
    if name in uses and stored.owner:
        name = wanted = f"{stored.owner}/{name}"
    while name in uses:
        uses[wanted] += 1
        name = f"{wanted}_{uses[wanted]}"
    uses[name] = 1
    return name


def dimensions(shape: Shape) -> str:
    """`[?×224×224×3]`; empty when even the rank is unknown."""
    if shape is None:
        return ""
    sizes = "×".join("?" if size is None else str(size) for size in shape)
    return f"[{sizes}]" if shape else "scalar"


def typed_shape(type: str | None, shape: Shape) -> str:
    """`float32[?, 3]`, with either part left out when it is unknown."""
    sizes = "" if shape is None else shape_text("?" if size is None else size for size in shape)
    return (type or "") + sizes


def listing(node: Node, name: str, show: Callable[[Any], str] = str) -> str:
    """A repeated field as `[1, 2, …]`, reading no more of it than is shown."""
    field, spans = node.type.by_key[name], node.spans(name)
    values: list[Any] = []
    for index, span in enumerate(spans[: _MOST_LISTED + 1]):
        number, wire_type, start, body, end, size = span
        if field.message:
            values.append(node.element(name, index))
        else:
            end = min(end, body + _LONGEST_TEXT) if wire_type == LEN else end
            values += node.values_in(field, (number, wire_type, start, body, end, size))
    more = ["…"] if len(values) > _MOST_LISTED else []
    return f"[{', '.join([*map(show, values[:_MOST_LISTED]), *more])}]"


def quoted(data: bytes) -> str:
    """Text in quotes, or anything else as a bytes literal."""
    try:
        shown = _LONGEST_TEXT
        text = repr(data[:shown].decode())
    except UnicodeDecodeError:
        shown = _LONGEST_TEXT // 4
        text = repr(data[:shown])
    return f"{text}…" if len(data) > shown else text


def quoted_field(node: Node, name: str) -> str:
    return quoted(node.blob(name).read(0, _LONGEST_TEXT + 1))
