"""Folding constants into the operations that use them."""

from __future__ import annotations

from dataclasses import dataclass

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.views.graph.model import Graph, batches


@dataclass(eq=False)
class Folded:
    graph: Graph
    hidden: list[bool]
    """Whether each vertex is listed inside its consumers instead of being drawn."""
    visible: list[int]
    consumers: list[list[int]]
    """For each vertex, those that take its value or run after it. A visible one's are visible."""

    def before(self, vertex: int) -> list[int]:
        """The visible vertices with an edge to this one, values before control."""
        sources = self.graph.sources[vertex] + self.graph.controls.get(vertex, [])
        return [source for source in dict.fromkeys(sources) if not self.hidden[source]]

    def constants(self, vertex: int) -> list[int]:
        return [source for source in self.graph.sources[vertex] if self.hidden[source]]

    def host(self, vertex: int) -> int:
        """The vertex itself, or the first visible one that it is folded into."""
        while self.hidden[vertex]:
            vertex = self.consumers[vertex][0]
        return vertex


def fold(graph: Graph) -> Job[Folded]:
    """Hide each constant, unless nothing uses it or hiding it would lose an edge."""
    count = len(graph)
    consumers: list[list[int]] = [[] for _ in range(count)]
    pinned = set(graph.controls)
    for batch in batches(count):
        yield Progress("Connecting the graph", batch.start, count)
        for vertex in batch:
            for source in graph.sources[vertex]:
                consumers[source].append(vertex)
            if graph.roles[vertex] == "output":
                pinned.update(graph.sources[vertex])
    for vertex, sources in graph.controls.items():
        pinned.update(sources)
        for source in sources:
            consumers[source].append(vertex)
    hidden = yield from _hide(graph, consumers, pinned)
    return Folded(graph, hidden, [v for v in range(count) if not hidden[v]], consumers)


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
