"""Choosing what to draw: the whole graph, one name scope, or the neighbourhood of a vertex."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Literal

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_DRAWN_NODES
from wirebook_explorer.views.graph.chains import Arrangement, Pair, arrange
from wirebook_explorer.views.graph.folding import Folded
from wirebook_explorer.views.graph.model import batches

Mode = Literal["whole", "scopes", "nearby"]
_Crossings = dict[tuple[bool, str], list[tuple[int, int, int]]]
"""The edges that cross a scope's border.

The key is whether they lead in, and the name of their outer end. Each edge is the index of its box
inside the scope, its source vertex and its target vertex.
"""

QUICK_COST = 700
"""The `Arrangement.cost` that is laid out in a few tenths of a second."""
MAX_COST = 4000
"""The `Arrangement.cost` that is laid out in a few seconds."""

_NEARBY_BOXES = 64
_FEW_BOXES = 8
_MANY_BOXES = 40
_MOST_DISSOLVED = 32
_MOST_SHARING = 4
_MOST_IN_A_SCOPE = 750


@dataclass(slots=True)
class Box:
    """One box: a vertex, a closed scope, or a stand-in for what lies outside the open scope."""

    kind: Literal["vertex", "scope", "outside"]
    vertices: list[int]
    path: str = ""


@dataclass(slots=True)
class EdgeGroup:
    """The edges between two boxes, and the first of them that carries a value, if any does."""

    source: int
    target: int
    control: bool
    count: int = 1


@dataclass(eq=False)
class Plan:
    mode: Mode
    boxes: list[Box]
    scope: str = ""
    edge_groups: dict[Pair, EdgeGroup] = field(default_factory=dict)

    @cached_property
    def arrangement(self) -> Arrangement:
        return arrange(len(self.boxes), self.edge_groups)

    def costs_under(self, budget: int) -> bool:
        small = len(self.boxes) <= MAX_DRAWN_NODES and len(self.edge_groups) <= MAX_COST
        return small and self.arrangement.cost <= budget

    @property
    def is_tidy(self) -> bool:
        """Quick to lay out, and not so full of long edges that it would be hard to follow."""
        return self.costs_under(min(QUICK_COST, 100 + 2 * len(self.boxes)))

    def join(self, pair: Pair, source: int, target: int, control: bool) -> None:
        edge_group = self.edge_groups.get(pair)
        if edge_group is None:
            self.edge_groups[pair] = EdgeGroup(source, target, control)
            return
        edge_group.count += 1
        if edge_group.control and not control:
            edge_group.source, edge_group.target, edge_group.control = source, target, False


def whole(folded: Folded) -> Job[Plan | None]:
    """None when the graph is too large or too tangled to lay out."""
    if len(folded.visible) > MAX_DRAWN_NODES:
        return None
    plan = Plan("whole", [Box("vertex", [vertex]) for vertex in folded.visible])
    yield from _connect(folded, plan)
    return plan if plan.costs_under(MAX_COST) else None


def nearby(folded: Folded, centre: int) -> Job[Plan]:
    """As many of the closest vertices as can be laid out quickly: at least the centre."""
    closest = _closest(folded, centre)
    while True:
        plan = Plan("nearby", [Box("vertex", [vertex]) for vertex in sorted(closest)])
        yield from _connect(folded, plan)
        if plan.costs_under(QUICK_COST):
            return plan
        closest = closest[: len(closest) * 2 // 3]


def by_scope(folded: Folded, scope: str) -> Job[Plan | None]:
    """What lies in a scope, with the scopes inside it closed. None when that is too much."""
    names = folded.graph.names
    prefix = f"{scope}/" if scope else ""
    members = [v for v in folded.visible if names[v].lstrip("/").startswith(prefix)]
    boxes = yield from _divide(names, Box("scope", members, scope))
    # A few closed scopes say little, so the largest is opened for as long as its parts fit.
    for _ in range(_MOST_DISSOLVED):
        largest = max(boxes, key=lambda box: len(box.vertices), default=None)
        if len(boxes) >= _FEW_BOXES or largest is None or largest.kind != "scope":
            break
        parts = yield from _divide(names, largest)
        holds_nearly_all = len(members) - len(largest.vertices) < _FEW_BOXES
        if len(parts) > (_MANY_BOXES * 4 if holds_nearly_all else _MANY_BOXES):
            break
        boxes.remove(largest)
        boxes += parts
    if not 0 < len(boxes) <= _MOST_IN_A_SCOPE:
        return None
    plan = Plan("scopes", boxes, scope)
    yield from _connect(folded, plan)
    if scope:
        yield from _add_outside(folded, plan)
    return plan if plan.costs_under(MAX_COST) else None


def scope_of(name: str) -> str:
    return name.lstrip("/").rpartition("/")[0]


def _divide(names: list[str], scope: Box) -> Job[list[Box]]:
    """A scope's own vertices and the scopes directly inside it. A scope of one is its vertex.

    It stops early, with only some of the vertices, once there are too many parts to draw.
    """
    skip = len(scope.path) + 1 if scope.path else 0
    groups: dict[str | int, list[int]] = {}
    for batch in batches(len(scope.vertices)):
        if len(groups) > _MOST_IN_A_SCOPE:
            break
        yield Progress("Grouping by scope", batch.start, len(scope.vertices))
        for vertex in scope.vertices[batch.start : batch.stop]:
            name = names[vertex].lstrip("/")
            end = name.find("/", skip)
            groups.setdefault(name[:end] if end >= 0 else vertex, []).append(vertex)
    return [
        Box("scope", vertices, str(path)) if len(vertices) > 1 else Box("vertex", vertices)
        for path, vertices in groups.items()
    ]


def _connect(folded: Folded, plan: Plan) -> Job[None]:
    """Group the edges between the plan's boxes, giving up once there are too many to draw."""
    graph = folded.graph
    box_of = {v: index for index, box in enumerate(plan.boxes) for v in box.vertices}
    for step, (target, index) in enumerate(box_of.items()):
        if step % 2048 == 2047:
            yield Progress("Connecting the graph", step, len(box_of))
        values, controls = graph.sources[target], graph.controls.get(target, ())
        for is_control, sources in ((False, values), (True, controls)):
            for source in sources:
                other = box_of.get(source, index)
                if other != index:
                    plan.join((other, index), source, target, is_control)
        if len(plan.edge_groups) > MAX_COST:
            return


def _add_outside(folded: Folded, plan: Plan) -> Job[None]:
    """Add a stand-in for each place that feeds the scope, and for each that it feeds."""
    controls = {(s, target) for target, sources in folded.graph.controls.items() for s in sources}
    for (feeds, path), crossings in (yield from _crossings(folded, plan)).items():
        # One stand-in for many boxes would draw a curtain of edges over them.
        is_shared = len({index for index, _, _ in crossings}) <= _MOST_SHARING
        stand_ins: dict[int | None, int] = {}
        for index, source, target in crossings:
            stand_in = stand_ins.setdefault(None if is_shared else index, len(plan.boxes))
            if stand_in == len(plan.boxes):
                plan.boxes.append(Box("outside", [source if feeds else target], path))
            control = (source, target) in controls
            plan.join((stand_in, index) if feeds else (index, stand_in), source, target, control)
        if len(plan.edge_groups) > MAX_COST:
            return


def _crossings(folded: Folded, plan: Plan) -> Job[_Crossings]:
    box_of = {v: index for index, box in enumerate(plan.boxes) for v in box.vertices}
    found: _Crossings = {}
    for step, (vertex, index) in enumerate(box_of.items()):
        if step % 1024 == 1023:
            yield Progress("Connecting the graph", step, len(box_of))
        for feeds, others in ((True, folded.before(vertex)), (False, folded.consumers[vertex])):
            for other in (other for other in others if other not in box_of):
                path = _branch(folded.graph.names[other], plan.scope)
                edge = (other, vertex) if feeds else (vertex, other)
                found.setdefault((feeds, path), []).append((index, *edge))
    return found


def _branch(name: str, scope: str) -> str:
    """Where a name parts from a scope: `a/x` for the name `a/x/y` and the scope `a/b`."""
    parts, shared = name.lstrip("/").split("/"), 0
    for ours, theirs in zip(scope.split("/"), parts, strict=False):
        if ours != theirs:
            break
        shared += 1
    return "/".join(parts[: shared + 1])


def _closest(folded: Folded, centre: int) -> list[int]:
    """Breadth first, along edges in either direction."""
    found, queue = {centre: None}, deque([centre])
    while queue:
        vertex = queue.popleft()
        # Half the room goes to each direction, so that a hub shows both of its sides.
        half = _NEARBY_BOXES // 2
        for other in chain(folded.before(vertex)[:half], folded.consumers[vertex][:half]):
            if other not in found:
                found[other] = None
                queue.append(other)
                if len(found) == _NEARBY_BOXES:
                    return list(found)
    return list(found)
