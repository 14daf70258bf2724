"""A graph as it runs, which is what its cost is counted over."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.models.body import Body, Shapes
from wirebook_explorer.lenses.models.weights import Usage
from wirebook_explorer.tensors.tensor import Tensor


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
