"""Choosing what to draw: boxes and the edges between them, for a whole graph or a part of one."""

from __future__ import annotations

from collections import Counter, deque
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_DRAWN_NODES
from wirebook_explorer.views.graph.chains import Arrangement, Pair, arrange
from wirebook_explorer.views.graph.folding import Folded
from wirebook_explorer.views.graph.model import HUB_EDGES

Mode = Literal["whole", "scopes", "nearby"]

QUICK_COST = 700
"""The `Arrangement.cost` that is laid out in a few tenths of a second."""
MAX_COST = 4000
"""The `Arrangement.cost` that is laid out in a few seconds."""
MOST_EDGES = 2 * MAX_COST
"""With more than this between its boxes, a plan is given up before its hubs are thinned."""

_NEARBY_BOXES = 64


@dataclass(slots=True)
class Box:
    """One box: a vertex, a closed scope, or a stand-in for what lies outside the open scope."""

    kind: Literal["vertex", "scope", "outside"]
    vertices: list[int]
    path: str = ""
    instances: list[Box] = field(default_factory=list)
    """If it stands for a run of scopes that are alike, each of them in order."""


@dataclass(slots=True)
class EdgeGroup:
    """The edges between two boxes, and the first of them that carries a value, if any does."""

    source: int
    target: int
    control: bool
    count: int = 1
    is_one_value: bool = True
    """Whether all that carry a value come from the same vertex."""


@dataclass(eq=False)
class Plan:
    mode: Mode
    boxes: list[Box]
    scope: str = ""
    has_repeats: bool = False
    """Whether some of its scopes are alike, be they folded into one box or not."""
    stem: str = ""
    """The scope that names are shown from: `scope`, or a long one that holds nearly all of it."""
    edge_groups: dict[Pair, EdgeGroup] = field(default_factory=dict)
    undrawn: dict[int, list[tuple[bool, int]]] = field(default_factory=dict)
    """For some boxes, each edge that is left out: whether it leads in, and its other box."""
    _arrangement: Arrangement | None = None

    @property
    def arrangement(self) -> Arrangement:
        self._arrangement = self._arrangement or arrange(len(self.boxes), self.edge_groups)
        return self._arrangement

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
        edge_group.is_one_value &= control or source == edge_group.source

    def thin_hubs(self) -> None:
        """If the plan is untidy, leave out the edges of boxes that have very many.

        A hub keeps its first edge out or its last edge in, and no box is left without an edge.
        """
        if len(self.edge_groups) > MOST_EDGES or self.is_tidy:
            return
        leaving = Counter(source for source, _ in self.edge_groups)
        arriving = Counter(target for _, target in self.edge_groups)
        left = leaving + arriving
        spokes: dict[tuple[bool, int], list[Pair]] = {}
        for source, target in sorted(self.edge_groups):
            fans_out, fans_in = leaving[source] > HUB_EDGES, arriving[target] > HUB_EDGES
            if fans_out != fans_in:
                hub = (fans_in, target if fans_in else source)
                spokes.setdefault(hub, []).append((source, target))
        for (fans_in, _), pairs in spokes.items():
            for source, target in pairs[:-1] if fans_in else pairs[1:]:
                if min(left[source], left[target]) > 1:
                    del self.edge_groups[source, target]
                    left.subtract((source, target))
                    self.undrawn.setdefault(source, []).append((False, target))
                    self.undrawn.setdefault(target, []).append((True, source))
                    self._arrangement = None


def whole(folded: Folded) -> Job[Plan | None]:
    """None when the graph is too large or too tangled to lay out."""
    if len(folded.visible) > MAX_DRAWN_NODES:
        return None
    plan = Plan("whole", [Box("vertex", [vertex]) for vertex in folded.visible])
    yield from connect(folded, plan)
    plan.thin_hubs()
    return plan if plan.costs_under(MAX_COST) else None


def nearby(folded: Folded, centre: int) -> Job[Plan]:
    """As many of the closest vertices as can be laid out quickly: at least the centre."""
    closest = _closest(folded, centre)
    while True:
        plan = Plan("nearby", [Box("vertex", [vertex]) for vertex in sorted(closest)])
        yield from connect(folded, plan)
        if plan.costs_under(QUICK_COST):
            return plan
        closest = closest[: len(closest) * 2 // 3]


def connect(folded: Folded, plan: Plan) -> Job[None]:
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
        if len(plan.edge_groups) > MOST_EDGES:
            return


def _closest(folded: Folded, centre: int) -> list[int]:
    """Breadth first, along edges in either direction."""
    found, queue = {centre: None}, deque([centre])
    while queue:
        vertex = queue.popleft()
        # Half the room goes to each direction, so that a hub shows both of its sides.
        half = _NEARBY_BOXES // 2
        for other in chain(folded.before(vertex)[:half], folded.after(vertex)[:half]):
            if other not in found:
                found[other] = None
                queue.append(other)
                if len(found) == _NEARBY_BOXES:
                    return list(found)
    return list(found)
