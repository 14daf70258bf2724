"""What machine-learning models have in common, whatever their format."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from wirebook_explorer.core.jobs import Job, Progress, Shared, instant
from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.models.body import Body, Shapes
from wirebook_explorer.lenses.models.chosen_sizes import checked_sizes
from wirebook_explorer.lenses.models.value_types import Shape, ValueType, typed_shape
from wirebook_explorer.lenses.models.visit import Visit
from wirebook_explorer.lenses.models.weights import Usage, Weights
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.wire.node import Node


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
        return checked_sizes(dims, self.open_dims())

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


def _unused_name(stored: Stored, uses: Counter[str]) -> str:
    name = wanted = stored.name or "unnamed"
    if name in uses and stored.owner:
        name = wanted = f"{stored.owner}/{name}"
    while name in uses:
        uses[wanted] += 1
        name = f"{wanted}_{uses[wanted]}"
    uses[name] = 1
    return name
