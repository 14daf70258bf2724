"""Whether each value of a graph is defined exactly once, and before it is used."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.wording import listed_briefly
from wirebook_explorer.lenses.models.body import invalid_graph
from wirebook_explorer.lenses.onnx.analysis.faults import named, node_fault, node_name, within
from wirebook_explorer.lenses.onnx.nodes import Nodes
from wirebook_explorer.lenses.onnx.scope import Scope
from wirebook_explorer.views.graph.model import batches

_MOST_NAMED = 6
_ONCE = "Each value must have a name of its own."


class Wiring:
    """`read` fills it in. The checker would stop at the first of the faults that this lists."""

    def __init__(self, body: Nodes) -> None:
        self._body = body
        self._given = {*body.takes, *body.initializers}
        self._makers: dict[str, int] = {}
        """By a value's name, the first node that makes it."""
        self.problems: list[Problem] = []
        self.ambiguous: set[str] = set()
        """The names that more than one value has."""
        self.order: list[int] = []
        """The nodes, each after those whose values it takes as far as cycles allow."""

    def read(self) -> Job[Wiring]:
        body = self._body
        self._check_given()
        for batch in batches(len(body)):
            yield Progress("Checking the graph", batch.start, len(body))
            for index in batch:
                self._check_node(index)
        self._check_outputs()
        self._sort()
        return self

    def _check_given(self) -> None:
        body = self._body
        fields = [] if body.is_function else [["input"], ["initializer", "sparse_initializer"]]
        counts = [len({*body.takes, *body.defaulted}), len(body.initializers)]
        for names, count in zip(fields, counts, strict=False):
            nodes = [node for name in names for node in body.owner.each(name)]
            seen = set()
            for node in nodes if len(nodes) > count else ():
                name = (node if "name" in node.type.by_key else node["values"])["name"]
                if name in seen:
                    self.ambiguous.add(name)
                    message = f"The {names[0]} {named(name)}{within(body)} is defined twice."
                    self.problems.append(invalid_graph(node, f"{message} {_ONCE}"))
                seen.add(name)

    def _check_node(self, index: int) -> None:
        body = self._body
        for name in dict.fromkeys(body.inputs[index]):
            if name and not self._is_defined(name):
                cause = "which is undefined: no node, input or initializer has that name."
                self._report(index, f"takes {named(name)}, {cause}")
        for name in filter(None, body.outputs[index]):
            if name in self._makers:
                other = f"the {node_name(body, self._makers[name])}"
            elif name in self._given:
                other = "an initializer" if name in body.initializers else "an input"
            else:
                other = "a graph around it" if _is_defined_before(body, name) else ""
            if other:
                self.ambiguous.add(name)
                self._report(index, f"makes {named(name)}, which {other} already defines. {_ONCE}")
            self._makers.setdefault(name, index)

    def _check_outputs(self) -> None:
        body = self._body
        for position, name in enumerate(() if body.is_function else body.gives):
            if name not in self._makers and name not in self._given:
                message = f"The output {named(name)}{within(body)} is made by none of its nodes."
                self.problems.append(invalid_graph(body.owner.element("output", position), message))

    def _is_defined(self, name: str) -> bool:
        body = self._body
        if name in self._given or name in body.makers:
            return True
        home = body.home_of(name)
        return name in home.makers or name in home.initializers or name in home.takes

    def _needs(self, index: int) -> Iterator[tuple[str, int]]:
        """Each value that a node or its subgraphs take from another node, with that node."""
        captured = (subgraph.captured for subgraph in self._body.subgraphs.get(index, ()))
        for name in dict.fromkeys(chain(self._body.inputs[index], *captured)):
            if name in self._makers and name not in self._given and name not in self.ambiguous:
                yield name, self._makers[name]

    def _sort(self) -> None:
        """A depth-first search, on a stack of its own since a chain may be very long."""
        done: set[int] = set()
        in_cycles: set[int] = set()
        for first in range(len(self._body)):
            path = [] if first in done else [(first, self._needs(first))]
            depths = {first: 0}
            late: list[tuple[int, str, int]] = []
            while path:
                index, needs = path[-1]
                name, maker = next(((n, m) for n, m in needs if m not in done), ("", None))
                if maker is None:
                    path.pop()
                    done.add(index)
                    self.order.append(index)
                elif maker not in depths:
                    depths[maker] = len(path)
                    path.append((maker, self._needs(maker)))
                    late += [(index, name, maker)] if maker > index else []
                elif in_cycles.isdisjoint((index, maker)):
                    cycle = [node for node, _ in path[depths[maker] :]]
                    in_cycles.update(cycle)
                    self._report_cycle(cycle)
            for index, name, maker in late:
                if maker not in in_cycles or index not in in_cycles:
                    cause = f"before the {node_name(self._body, maker)} makes it"
                    remedy = "Nodes must be listed in topological order."
                    self._report(index, f"takes {named(name)} {cause}. {remedy}")

    def _report_cycle(self, cycle: list[int]) -> None:
        """Each of these nodes takes a value from the next, and the last from the first."""
        others = [named(self._body.label(index)) for index in reversed(cycle[1:])]
        way = f", by way of {listed_briefly(others, _MOST_NAMED)}" if others else ""
        self._report(cycle[0], f"is in a cycle: it takes its own output{way}.")

    def _report(self, index: int, predicate: str) -> None:
        self.problems.append(node_fault(self._body, index, predicate))


def _is_defined_before(body: Scope, name: str) -> bool:
    """Whether a graph around this one has the name by the time that it reaches this one."""
    while body.outer is not None:
        [(body, index)] = body.callers
        if body.makers.get(name, index) < index or name in body.initializers or name in body.takes:
            return True
    return False
