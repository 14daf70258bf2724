"""What machine-learning models have in common, whatever their format."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, TypeAlias

from wirebook_explorer.core.jobs import Job, Progress, Shared, instant
from wirebook_explorer.core.problems import InputError, Problem
from wirebook_explorer.core.source import Place
from wirebook_explorer.core.wording import listed_briefly, nearest, shortened
from wirebook_explorer.lenses.models.weights import Usage, Weights
from wirebook_explorer.schema.model import LEN
from wirebook_explorer.tensors.tensor import Tensor, shape_text
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Live
from wirebook_explorer.views.graph.model import Entry
from wirebook_explorer.views.table import Column
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import START

Shape: TypeAlias = list[int | str | None] | None
"""Each dimension is a size, a name or a formula of names, or None if it is unknown.

A shape of unknown rank is None.
"""

_MOST_LISTED = 24
_LONGEST_TEXT = 400
_LARGEST_SIZE = 2**63 - 1


class ValueType(NamedTuple):
    """What is known of a value. By default, nothing."""

    type: str | None = None
    shape: Shape = None

    @property
    def label(self) -> str:
        return typed_shape(self.type, self.shape)

    @property
    def sizes(self) -> list[int] | None:
        """The shape, if every dimension of it is a number."""
        sizes = [size for size in self.shape or () if isinstance(size, int)]
        return sizes if sizes == self.shape else None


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


class Holding(NamedTuple):
    """A stored tensor or a variable. `place` is what `Visit.weights` knows it by."""

    place: Place
    tensor: Tensor
    usage: Usage


class Visit(ABC):
    """A graph, subgraph or function as it runs at one place in a model."""

    body: Body
    shapes: Shapes
    is_layer = False
    """Whether the node that calls it gives its name to a layer."""

    def nodes(self) -> Iterable[int]:
        """The indexes of the nodes that run."""
        return range(len(self.body))

    def entered(self, index: int) -> Sequence[tuple[Visit, int | None]]:
        """What a node runs, each with how many times, or None if that depends on the data."""
        return ()

    @abstractmethod
    def macs(self, index: int) -> int:
        """A node's own multiply-accumulates. Raises UncountableError if they are unknown."""

    @abstractmethod
    def weights(self, index: int) -> Iterable[Place]:
        """The holdings that a node uses. One that only passes a weight on does not use it."""

    def variables(self) -> Iterator[Holding]:
        """The model's weights that are not among its stored tensors."""
        return iter(())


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
        self.dims: dict[str, int] = {}
        """The sizes that have been chosen for some of `open_dims`."""
        self.shapes = Shared(self._infer_chosen)
        """For the chosen sizes. Choosing others replaces it."""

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

    def open_dims(self) -> list[str]:
        """The names of its inputs' dimensions whose sizes the file leaves open."""
        return []

    def infer(self, dims: Mapping[str, int]) -> Job[Shapes]:
        """Check the graph and work out its shapes, given sizes for some of `open_dims`."""
        return instant(Shapes())

    def checked_dims(self, dims: Mapping[str, int]) -> dict[str, int]:
        """A user's sizes, as plain integers. Raises InputError for a bad name or size."""
        names = self.open_dims()
        for name, size in dims.items():
            if name not in names:
                raise InputError(_no_such_dimension(name, names))
            if isinstance(size, bool) or not isinstance(size, Integral) or size < 0:
                raise InputError(_not_a_size(name, size))
            if size > _LARGEST_SIZE:
                raise InputError(f"The size of {name} is more than 64 bits can hold.")
        return {name: int(size) for name, size in dims.items()}

    def choose_dims(self, dims: Mapping[str, int]) -> None:
        """Make these the sizes that `shapes` is for. Raises InputError for a bad name or size."""
        if (checked := self.checked_dims(dims)) != self.dims:
            self.dims, self.shapes = checked, Shared(self._infer_chosen)

    def by_name(self, shapes: Shapes) -> dict[str, ValueType]:
        """Every value. One whose name an earlier body has is known as `body/name`."""
        found: dict[str, ValueType] = {}
        for body in (self.main, *self.others):
            for name, value in shapes.values.get(body, {}).items():
                found[f"{body.title}/{name}" if name in found else name] = value
        return found

    def _infer_chosen(self) -> Job[Shapes]:
        dims = self.dims
        shapes = yield from self.infer(dims)
        if dims == self.dims:  # Others may have been chosen meanwhile.
            for body in (self.main, *self.others):
                body.types = shapes.values.get(body)
        return shapes

    def detail_of(self, node: Node) -> View | None:
        """The detail of a node, with its links, if it is one of this model's."""
        for body in (self.main, *self.others):
            index = body.index_of(node)
            if index is not None:
                return body.current_detail(index)
        return None

    def notes(self) -> list[View]:
        """Whatever else it says of itself, which comes last."""
        return []

    @abstractmethod
    def stored(self) -> Iterator[Stored]:
        """Its tensors. Where two have the same name, the earlier one will keep it."""

    @abstractmethod
    def visit(self, shapes: Shapes) -> Visit:
        """Its main graph as it runs with these shapes, for counting its cost."""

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
        all_ops = Counter(op for body in (self.main, *self.others) for op in body.ops)
        return {
            "nodes": len(self.main),
            "ops": dict(Counter(self.main.ops).most_common()),
            "all_ops": dict(all_ops.most_common()),
            "inputs": [port.summary() for port in self.inputs],
            "outputs": [port.summary() for port in self.outputs],
        }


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


def typed_size(name: str, text: str) -> int:
    """The size that a user has typed for a dimension. Raises InputError unless it is one."""
    if not re.fullmatch("[0-9]{1,100}", text.strip()):
        raise InputError(_not_a_size(name, text))
    return int(text)


def _not_a_size(name: str, size: object) -> str:
    return f"The size of {name} must be a whole number from 0 up, not {shortened(repr(size))}."


def _no_such_dimension(name: str, names: Sequence[str]) -> str:
    start = f"The model's inputs have no open dimension named {shortened(str(name))!r}."
    if not names:
        return f"{start} Their sizes are all fixed."
    guess = nearest(str(name), names)
    hint = f" Did you mean {guess!r}?" if guess else ""
    return f"{start}{hint} They have {listed_briefly(map(repr, names), _MOST_LISTED)}."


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
