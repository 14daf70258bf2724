"""Two models' main graphs drawn as one, with the changes marked."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from wirebook_explorer.comparing.results import Comparison, NodeChange
from wirebook_explorer.core.jobs import Job, instant
from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.models.body import Body
from wirebook_explorer.views.base import View, action
from wirebook_explorer.views.graph.model import Entry, Graph
from wirebook_explorer.views.graph.view import GraphView

_SIGNS = {"added": "+ ", "removed": "− ", "changed": "Δ "}
_KINDS = {sign: kind for kind, sign in _SIGNS.items()}

Describe = Callable[[NodeChange], View]


class MarkedGraph(Graph):
    """The new graph's vertices, and then those that were removed from the old."""

    def __init__(
        self, old: Graph, new: Graph, result: Comparison, describe: Describe, whole: Place
    ) -> None:
        """`whole` is the place of the new graph, which stands for that of a removed vertex."""
        super().__init__()
        self._new, self._describe, self._whole = new, describe, whole
        self.names, self.ops, self.roles = list(new.names), list(new.ops), list(new.roles)
        self.measures, self.picks_sizes = new.measures, new.picks_sizes
        self.combines_sizes = new.combines_sizes
        self.sources, self.controls = list(map(list, new.sources)), new.controls
        self.changes: dict[int, NodeChange] = {}
        self._old = old
        olds, news = ({g.place(v): v for v in reversed(range(len(g)))} for g in (old, new))
        removed = self._removed = dict[int, int]()
        """For each vertex that only the old graph has, its number in this one."""
        for change in result.nodes:
            before, after = change.places
            if after in news:
                self._mark(news[after], change)
            elif before in olds and not after:
                vertex = olds[before]
                removed[vertex] = self.add(old.names[vertex], old.ops[vertex], "operation")
                self._mark(removed[vertex], change)
        by_name = {name: vertex for vertex, name in reversed(list(enumerate(new.names)))}
        ours = [
            removed.get(vertex, by_name.get(result.new_names.get(name, name)))
            for vertex, name in enumerate(old.names)
        ]
        for target, sources in enumerate(old.sources):
            for source in sources:
                start, end = ours[source], ours[target]
                is_gone = source in removed or target in removed
                if is_gone and start is not None and end is not None:
                    self.sources[end].append(start)

    def _mark(self, vertex: int, change: NodeChange) -> None:
        self.changes[vertex], self.roles[vertex] = change, "operation"
        self.ops[vertex] = _SIGNS[change.change] + self.ops[vertex]

    def find_scopes(self) -> Job[list[str]]:
        paths, olds = (yield from self._new.find_scopes()), (yield from self._old.find_scopes())
        self.separator = self._new.separator
        by_number = {number: olds[vertex] for vertex, number in self._removed.items()}
        return paths + [by_number.get(number, "") for number in range(len(paths), len(self))]

    def likeness(self, vertex: int) -> Hashable:
        """A block that holds a change is never folded among others."""
        is_marked = vertex in self.changes or vertex >= len(self._new)
        return None if is_marked else self._new.likeness(vertex)

    def results_taken(self, vertex: int) -> Sequence[Hashable]:
        return self._new.results_taken(vertex) if vertex < len(self._new) else ()

    def is_landmark(self, vertex: int) -> bool:
        return vertex in self.changes

    def place(self, vertex: int) -> Place:
        return self._new.place(vertex) if vertex < len(self._new) else self._whole

    def value_label(self, vertex: int) -> str:
        return self._new.value_label(vertex) if vertex < len(self._new) else ""

    def edge_label(self, source: int, target: int) -> str:
        return self._new.edge_label(source, target) if max(source, target) < len(self._new) else ""

    def detail(self, vertex: int) -> View:
        change = self.changes.get(vertex)
        return self._describe(change) if change else self._new.detail(vertex)

    def value_names(self, vertex: int) -> Sequence[str]:
        return self._new.value_names(vertex) if vertex < len(self._new) else ()

    def family_of(self, op: str) -> str:
        return _KINDS.get(op[:2], "other")

    def family_of_scope(self, name: str, ops: Iterable[str]) -> str:
        families = set(map(self.family_of, ops))
        return families.pop() if len(families) == 1 else "changed" if families else "other"


class ChangesView(GraphView):
    def __init__(self, graph: MarkedGraph) -> None:
        self._entry, self._marked = Entry("Changes", lambda: instant(graph)), list(graph.changes)
        super().__init__("Graph", [self._entry])

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"changes": len(self._marked)}

    @action
    def change(self, index: int) -> Job[dict[str, Any]]:
        """Where one of the marked vertices is."""
        return self._described_vertex(self._entry, self._marked[index])


def changes_view(old: Body, new: Body, result: Comparison, describe: Describe) -> Job[View]:
    before, after = (yield from old.entry.graph.wait()), (yield from new.entry.graph.wait())
    return ChangesView(MarkedGraph(before, after, result, describe, new.owner.place))
