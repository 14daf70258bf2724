"""Folding constants, and the arithmetic on shapes, into the operations that use them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.views.graph.model import HUB_EDGES, Graph, batches


@dataclass(eq=False)
class Folded:
    graph: Graph
    hidden: list[bool]
    """Whether each vertex is listed inside its consumers instead of being drawn."""
    consumers: list[list[int]]
    """For each vertex, those that take its value, and then those that run after it."""
    arithmetic: dict[int, int] = field(default_factory=dict)
    """The hidden vertices that compute shapes, each with the nearest visible one that it serves."""
    visible: list[int] = field(init=False)

    def __post_init__(self) -> None:
        self.visible = [vertex for vertex, hidden in enumerate(self.hidden) if not hidden]

    def before(self, vertex: int) -> list[int]:
        """The visible vertices with an edge to this one, values before control."""
        sources = self.graph.sources[vertex] + self.graph.controls.get(vertex, [])
        return [source for source in dict.fromkeys(sources) if not self.hidden[source]]

    def after(self, vertex: int) -> list[int]:
        """The visible vertices that this one has an edge to."""
        return [other for other in dict.fromkeys(self.consumers[vertex]) if not self.hidden[other]]

    def constants(self, vertex: int) -> list[int]:
        sources = self.graph.sources[vertex]
        return [each for each in sources if self.hidden[each] and each not in self.arithmetic]

    def host(self, vertex: int) -> int:
        """The vertex itself, or the first visible one that it is folded into."""
        while self.hidden[vertex] and vertex not in self.arithmetic:
            vertex = self.consumers[vertex][0]
        return self.arithmetic.get(vertex, vertex)


def fold(graph: Graph) -> Job[Folded]:
    """Hide each constant, unless nothing uses it or hiding it would lose an edge."""
    count = len(graph)
    consumers: list[list[int]] = [[] for _ in range(count)]
    for batch in batches(count):
        yield Progress("Connecting the graph", batch.start, count)
        for vertex in batch:
            for source in graph.sources[vertex]:
                consumers[source].append(vertex)
    hidden = yield from _hide(graph, consumers, _pinned(graph))
    for vertex, sources in graph.controls.items():
        for source in sources:
            consumers[source].append(vertex)
    return Folded(graph, hidden, consumers)


def without_arithmetic(folded: Folded) -> Folded:
    """Also hide what only works out sizes, such as Shape, Gather and Concat before a Reshape.

    It gives the same object if there is none.
    """
    graph, measures = folded.graph, folded.graph.measures
    if measures.isdisjoint(graph.ops):
        return folded
    pinned = _pinned(graph)
    found = [v for v in folded.visible if graph.ops[v] in measures and v not in pinned]
    sizes = set(found)
    for vertex in found:  # It grows as it is read.
        for user in folded.after(vertex):
            if user not in sizes and user not in pinned and _computes_sizes(folded, user, sizes):
                sizes.add(user)
                found.append(user)
    # Going back from what stays in sight leaves any arithmetic that serves nothing in sight too.
    hosts: dict[int, int] = {}
    served = [v for v in folded.visible if v not in sizes]
    for vertex in served:  # It grows as it is read.
        for source in graph.sources[vertex]:
            if source in sizes and source not in hosts:
                hosts[source] = hosts.get(vertex, vertex)
                served.append(source)
    hidden = [is_hidden or vertex in hosts for vertex, is_hidden in enumerate(folded.hidden)]
    return Folded(graph, hidden, folded.consumers, hosts) if hosts else folded


def _computes_sizes(folded: Folded, vertex: int, sizes: set[int]) -> bool:
    """Whether a vertex makes a few numbers out of nothing but `sizes` and constants."""
    graph = folded.graph
    op, sources = graph.ops[vertex], graph.sources[vertex]
    if not sources or not all(source in sizes or folded.hidden[source] for source in sources):
        return False
    first = sources[0]
    if op in graph.fills_constants:
        # A tensor that has the shape of a list of sizes is as short as that list.
        measured = graph.sources[first] if graph.ops[first] in graph.measures else []
        return any(each in sizes or folded.hidden[each] for each in measured)
    return op in graph.combines_sizes or (op in graph.picks_sizes and first in sizes)


def _pinned(graph: Graph) -> set[int]:
    """The vertices that an output or a control edge needs in sight.

    A vertex with very many control edges pins nothing: it may wait for every weight in the model.
    """
    outputs = (vertex for vertex, role in enumerate(graph.roles) if role == "output")
    pinned = {source for vertex in outputs for source in graph.sources[vertex]}
    waiting = Counter(source for sources in graph.controls.values() for source in sources)
    for vertex, sources in graph.controls.items():
        for source in sources:
            if len(sources) <= HUB_EDGES:
                pinned.add(source)
            if waiting[source] <= HUB_EDGES:
                pinned.add(vertex)
    return pinned


def _hide(graph: Graph, consumers: list[list[int]], pinned: set[int]) -> Job[list[bool]]:
    hidden = [False] * len(graph)
    folds = graph.passes_constants | graph.fills_constants
    unresolved: dict[int, int] = {}
    ready = [v for v, role in enumerate(graph.roles) if role == "constant" and not graph.sources[v]]
    for step, vertex in enumerate(ready):  # It grows as it is read.
        if step % 4096 == 4095:
            yield Progress("Folding constants", step, len(ready))
        if vertex in pinned or not consumers[vertex]:
            continue
        hidden[vertex] = True
        for consumer in consumers[vertex]:
            if graph.ops[consumer] in folds:
                unresolved[consumer] = unresolved.get(consumer, len(graph.sources[consumer])) - 1
                if not unresolved[consumer]:
                    ready.append(consumer)
    return hidden
