"""Drawing by scope: what lies in one, with those inside it closed and repeated ones folded."""

from __future__ import annotations

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.views.graph import scopes
from wirebook_explorer.views.graph.folding import Folded
from wirebook_explorer.views.graph.model import batches
from wirebook_explorer.views.graph.plans import MAX_COST, MOST_EDGES, Box, Plan, connect
from wirebook_explorer.views.graph.repeats import Repeats

_Crossings = dict[tuple[bool, str], list[tuple[int, int, int]]]
"""The edges that cross a scope's border.

The key is whether they lead in, and the name of their outer end. Each edge is the index of its box
inside the scope, its source vertex and its target vertex.
"""

_FEW_BOXES = 8
_MANY_BOXES = 40
_MOST_OPENED = 32
_LONG_NAME = 12
_MOST_SHARING = 4
_MOST_IN_A_SCOPE = 750


class Grouping:
    """A graph's scopes. Each is divided into its parts once, when it is first looked at."""

    def __init__(self, folded: Folded, paths: list[str], compared: Folded) -> None:
        """`paths` has each vertex's scope. Blocks are compared as `compared` shows them."""
        self.folded, self.paths, self._compared = folded, paths, compared
        self._repeats = Repeats(compared)
        self._parts: dict[str, list[Box]] = {}
        self._with_runs: dict[str, list[Box]] = {}

    def plan(self, scope: str, unfold: bool = False) -> Job[Plan | None]:
        """None when the scope holds too much to draw. `unfold` gives every repeat its own box."""
        if not any(self.paths):
            return None
        whole = self._box(scope)
        if not 0 < len((yield from self._divided(whole))) <= _MOST_IN_A_SCOPE:
            return None
        boxes, stem = list((yield from self._folded_parts(whole))), scope
        for _ in range(_MOST_OPENED):
            opened = yield from self._next_to_open(boxes, whole)
            if opened is None:
                break
            if _is_nearly_all(opened, whole) and len(opened.path) - len(scope) > _LONG_NAME:
                stem = opened.path
            boxes.remove(opened)
            boxes += yield from self._folded_parts(opened)
        has_repeats = any(box.instances for box in boxes)
        if unfold:
            boxes = [each for box in boxes for each in box.instances or [box]]
        plan = Plan("scopes", boxes, scope, has_repeats, stem)
        yield from connect(self.folded, plan)
        if scope:
            yield from self._add_outside(plan)
        plan.thin_hubs()
        return plan if plan.costs_under(MAX_COST) else None

    def scope_showing(self, vertex: int) -> str:
        """The innermost scope that holds a vertex and something else."""
        scope = self.paths[vertex]
        while scope and len(self._box(scope).vertices) < 2:
            scope = scopes.parent(scope)
        return scope

    def instances(self, scope: str) -> Job[list[tuple[str, str]]]:
        """If a scope is in a repeated block: each instance, and the same scope in that one."""
        block = scope
        while block:
            around = self._box(scopes.parent(block))
            is_whole = len((yield from self._divided(around))) <= _MOST_IN_A_SCOPE
            for run in (yield from self._folded_parts(around)) if is_whole else ():
                paths = [instance.path for instance in run.instances]
                if block in paths:
                    inner = {path: path + scope[len(block) :] for path in paths}
                    return [(p, inner[p] if self._box(inner[p]).vertices else p) for p in paths]
            block = around.path
        return []

    def _box(self, scope: str) -> Box:
        inside = {path for path in set(self.paths) if scopes.holds(scope, path)}
        return Box("scope", [v for v in self.folded.visible if self.paths[v] in inside], scope)

    def _next_to_open(self, boxes: list[Box], whole: Box) -> Job[Box | None]:
        """A scope that hides most of the picture or, while that is bare, one of a few parts."""
        closed = [box for box in boxes if box.kind == "scope" and not box.instances]
        largest = max(closed, key=lambda box: len(box.vertices), default=None)
        if largest is None:
            return None
        if 2 * len(largest.vertices) > len(whole.vertices):
            room = _MANY_BOXES * 4 if _is_nearly_all(largest, whole) else _MANY_BOXES
            is_worthwhile = self._opens_into if len(boxes) < _FEW_BOXES else self._breaks_up
            if (yield from is_worthwhile(largest, room)):
                return largest
        if len(boxes) >= _FEW_BOXES or any(box.instances for box in boxes):
            return None
        for box in sorted(closed, key=lambda box: len(box.vertices)):
            if (yield from self._opens_into(box, _FEW_BOXES)):
                return box
        return None

    def _opens_into(self, scope: Box, room: int) -> Job[bool]:
        """Whether it has scopes inside, as a single layer has not, and at most `room` parts."""
        parts = yield from self._divided(scope)
        if len(parts) > _MOST_IN_A_SCOPE or {self.paths[v] for v in scope.vertices} == {scope.path}:
            return False
        fewest = {self._repeats.outline(p.vertices) if p.path else p.vertices[0] for p in parts}
        return len(fewest) <= room and len((yield from self._folded_parts(scope))) <= room

    def _breaks_up(self, scope: Box, room: int) -> Job[bool]:
        """Whether it opens, and so does any one part of it that holds nearly all of it."""
        if not (yield from self._opens_into(scope, room)):
            return False
        for part in (yield from self._folded_parts(scope)):
            is_wrapped = len(part.vertices) > _MANY_BOXES and _is_nearly_all(part, scope)
            if is_wrapped and not part.instances:
                return (yield from self._breaks_up(part, room))
        return True

    def _folded_parts(self, scope: Box) -> Job[list[Box]]:
        """A scope's parts, with one box for each run of blocks that are alike."""
        if scope.path not in self._with_runs:
            parts, hidden = (yield from self._divided(scope)), self._compared.hidden
            blocks = [[v for v in part.vertices if not hidden[v]] for part in parts]
            boxes = dict(enumerate(parts))
            for run in (yield from self._repeats.runs(blocks)):
                instances = [boxes.pop(index) for index in run]
                vertices = [vertex for instance in instances for vertex in instance.vertices]
                boxes[run[0]] = Box("scope", vertices, instances[0].path, instances)
            self._with_runs[scope.path] = [boxes[index] for index in sorted(boxes)]
        return self._with_runs[scope.path]

    def _divided(self, scope: Box) -> Job[list[Box]]:
        """A scope's own vertices and the scopes directly inside it.

        It stops early, with only some of the vertices, once there are too many parts to draw.
        """
        if scope.path in self._parts:
            return self._parts[scope.path]
        skip = len(scope.path) + 1 if scope.path else 0
        groups: dict[str | int, list[int]] = {}
        for batch in batches(len(scope.vertices)):
            if len(groups) > _MOST_IN_A_SCOPE:
                break
            yield Progress("Grouping by scope", batch.start, len(scope.vertices))
            for vertex in scope.vertices[batch.start : batch.stop]:
                path = self.paths[vertex]
                end = path.find("/", skip)
                inner = path[:end] if end >= 0 else path
                groups.setdefault(vertex if inner == scope.path else inner, []).append(vertex)
        parts = self._parts[scope.path] = []
        for inner_path, vertices in groups.items():
            if self._belong_together(vertices):
                parts.append(Box("scope", vertices, str(inner_path)))
            else:
                parts += [Box("vertex", [vertex]) for vertex in vertices]
        return parts

    def _belong_together(self, vertices: list[int]) -> bool:
        """False for one vertex, and for a few uses of one op that do not touch each other.

        A block may call its one `relu` module twice, and a box for both calls would draw a cycle.
        """
        graph = self.folded.graph
        if len(vertices) > _MOST_SHARING or len({graph.ops[v] for v in vertices}) > 1:
            return True
        return any(source in vertices for vertex in vertices for source in graph.sources[vertex])

    def _add_outside(self, plan: Plan) -> Job[None]:
        """Add a stand-in for each place that feeds the scope, and for each that it feeds."""
        graph = self.folded.graph
        controls = {(s, target) for target, sources in graph.controls.items() for s in sources}
        for (feeds, path), crossings in (yield from self._crossings(plan)).items():
            # One stand-in for many boxes would draw a curtain of edges over them.
            is_shared = len({index for index, _, _ in crossings}) <= _MOST_SHARING
            stand_ins: dict[int | None, int] = {}
            for index, source, target in crossings:
                stand_in = stand_ins.setdefault(None if is_shared else index, len(plan.boxes))
                if stand_in == len(plan.boxes):
                    plan.boxes.append(Box("outside", [source if feeds else target], path))
                pair = (stand_in, index) if feeds else (index, stand_in)
                plan.join(pair, source, target, (source, target) in controls)
            if len(plan.edge_groups) > MOST_EDGES:
                return

    def _crossings(self, plan: Plan) -> Job[_Crossings]:
        folded = self.folded
        box_of = {v: index for index, box in enumerate(plan.boxes) for v in box.vertices}
        found: _Crossings = {}
        for step, (vertex, index) in enumerate(box_of.items()):
            if step % 1024 == 1023:
                yield Progress("Connecting the graph", step, len(box_of))
            for feeds, others in ((True, folded.before(vertex)), (False, folded.after(vertex))):
                for other in (other for other in others if other not in box_of):
                    edge = (other, vertex) if feeds else (vertex, other)
                    path = self._branch(other, plan.scope)
                    found.setdefault((feeds, path), []).append((index, *edge))
        return found

    def _branch(self, vertex: int, scope: str) -> str:
        """Where a vertex's path parts from a scope: `a/x` for `a/x/y` and the scope `a/b`."""
        path = self.paths[vertex]
        shared = scopes.common([path, scope])
        rest = path[len(shared) :].lstrip("/") or self.folded.graph.names[vertex].rpartition("/")[2]
        return f"{shared}/{rest.partition('/')[0]}".lstrip("/")


def hides_nearly_all(plan: Plan) -> bool:
    """Whether a drawing is little more than one closed scope, and that no run of repeats."""
    whole = Box("scope", [vertex for box in plan.boxes for vertex in box.vertices])
    is_bare = len(plan.boxes) < _FEW_BOXES and not plan.has_repeats
    return is_bare and any(_is_nearly_all(box, whole) for box in plan.boxes)


def _is_nearly_all(part: Box, whole: Box) -> bool:
    return len(whole.vertices) - len(part.vertices) < max(_FEW_BOXES, len(whole.vertices) // 20)
