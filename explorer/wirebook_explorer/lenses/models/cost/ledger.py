"""A run's cost by node, by op and by layer. Each weight is charged once, to its first user."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.models.cost.steps import Run, Step
from wirebook_explorer.lenses.models.model import Model
from wirebook_explorer.lenses.models.visit import Holding
from wirebook_explorer.lenses.models.weights import Purpose
from wirebook_explorer.views.graph import scopes
from wirebook_explorer.views.graph.model import Graph

UNUSED = "(used by no node)"


@dataclass(slots=True, eq=False)
class Cost:
    """What a node, an op or a layer costs, with all of its parts."""

    name: str
    place: Place | None = None
    """That of its first node that costs anything."""
    nodes: int = 0
    parameters: int = 0
    nbytes: int = 0
    """The size of the parameters."""
    stored_bytes: int = 0
    """The size of all its tensors, parameters or not."""
    macs: int = 0
    uncounted: int = 0
    """How many of its nodes have multiply-accumulates that are not known, and so not in `macs`."""
    parts: dict[object, Cost] = field(default_factory=dict)
    step: Step | None = None
    """If it is one node."""

    @property
    def is_free(self) -> bool:
        return not (self.parameters or self.macs or self.uncounted)

    def hold(self, holding: Holding) -> None:
        tensor, usage = holding.tensor, holding.usage
        self.stored_bytes += tensor.nbytes
        if usage.purpose is Purpose.PARAMETERS and tensor.type.is_numeric:
            self.parameters += usage.unpacked or tensor.count
            self.nbytes += tensor.nbytes

    def add(self, other: Cost) -> None:
        self.place = self.place or other.place
        self.nodes += other.nodes
        self.parameters += other.parameters
        self.nbytes += other.nbytes
        self.stored_bytes += other.stored_bytes
        self.macs += other.macs
        self.uncounted += other.uncounted


class Ledger:
    def __init__(self) -> None:
        self.whole = Cost("")
        """Its parts are the outermost layers and the nodes in none, and so on inwards."""
        self.ops: dict[str, Cost] = {}
        self.nodes: list[tuple[Cost, str]] = []
        """The nodes that cost anything, each with the name of its layer."""

    def enter(self, node: Cost, op: str, path: str, separator: str) -> None:
        layer = self.whole
        layer.add(node)
        levels = path.split("/")[: scopes.DEEPEST] if path else []
        for depth, level in enumerate(levels, 1):
            if level not in layer.parts:
                layer.parts[level] = Cost(scopes.title("/".join(levels[:depth]), "", separator))
            layer = layer.parts[level]
            layer.add(node)
        if node.stored_bytes or not node.is_free:
            layer.parts[node] = node
        if not node.is_free:
            self.nodes.append((node, layer.name))
        (self.ops.get(op) or self.ops.setdefault(op, Cost(op))).add(node)

    def layers(self, is_wanted: Callable[[Cost], bool]) -> Iterator[Cost]:
        """Those that are wanted, each before its own. A node in no layer counts as one."""
        waiting = list(reversed(self.whole.parts.values()))
        while waiting:
            layer = waiting.pop()
            if is_wanted(layer):
                yield layer
                waiting += (part for part in reversed(layer.parts.values()) if part.parts)


def ledger_of(model: Model, run: Run) -> Job[Ledger]:
    uncharged = yield from _holdings(model, run)
    ledger, paths = Ledger(), dict[Step, str]()
    for count, step in enumerate(run.steps):
        if count % 64 == 63:
            yield Progress("Adding up by layer", count, len(run.steps))
        graph = yield from _drawing(step)
        is_operation = graph.roles[step.index] == "operation"
        node = Cost(graph.names[step.index] or step.op, None, int(is_operation), step=step)
        node.macs, node.uncounted = step.macs, int(bool(step.doubt))
        for place in step.visit.weights(step.index) if uncharged else ():
            if holding := uncharged.pop(place, None):
                node.hold(holding)
        if node.stored_bytes or not node.is_free:
            node.place = step.visit.body.node(step.index).place
        ledger.enter(node, step.op, (yield from _path(step, paths)), graph.separator)
    unused = Cost(UNUSED, next(iter(uncharged), None))
    for holding in uncharged.values():
        unused.hold(holding)
    ledger.enter(unused, UNUSED, "", "")
    return ledger


def _holdings(model: Model, run: Run) -> Job[dict[Place, Holding]]:
    found = {holding.place: holding for holding in run.root.variables()}
    for count, stored in enumerate(model.stored()):
        if count % 64 == 63:
            yield Progress("Adding up weights", count)
        tensor = stored.make(stored.name)
        found[tensor.place] = Holding(tensor.place, tensor, stored.usage(tensor))
    return found


def _drawing(step: Step) -> Job[Graph]:
    """The drawing of a step's body, whose first vertices are its nodes, with its scopes known."""
    graph = yield from step.visit.body.entry.graph.wait()
    yield from graph.scopes.wait()
    return graph


def _path(step: Step, callers: dict[Step, str]) -> Job[str]:
    """A step's scope, inside that of the node that calls it. `callers` remembers the latter."""
    graph = yield from _drawing(step)
    own, caller = (yield from graph.scopes.wait())[step.index], step.caller
    if caller is None:
        return own
    if caller not in callers:
        outer = yield from _drawing(caller)
        is_named = step.visit.is_layer and not (yield from outer.scopes.wait())[caller.index]
        level = outer.names[caller.index].rpartition("/")[2] if is_named else ""
        callers[caller] = f"{(yield from _path(caller, callers))}/{level}".strip("/")
    # The nodes of a subgraph often have their full paths already.
    is_full = not step.visit.is_layer and scopes.common([own, callers[caller]])
    return own if is_full else f"{callers[caller]}/{own}".strip("/")
