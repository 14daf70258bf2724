"""The nodes that one run of a model goes through, inside its calls, branches and loops too."""

from __future__ import annotations

from dataclasses import dataclass, field

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.limits import MAX_COSTED_DEPTH, MAX_COSTED_NODES
from wirebook_explorer.lenses.models.cost.products import UncountableError
from wirebook_explorer.lenses.models.value_types import ValueType
from wirebook_explorer.lenses.models.visit import Visit
from wirebook_explorer.tensors.fields import is_whole

OPEN_SIZES = "its shapes depend on sizes that the inputs leave open"
UNKNOWN_OP = "the cost of its op is not known"
ON_A_CONDITION = "whether or how often it runs depends on the data"


@dataclass(slots=True, eq=False)
class Step:
    visit: Visit
    index: int
    caller: Step | None
    macs: int = 0
    doubt: str = ""
    """Why its multiply-accumulates are not known; empty if they are."""

    @property
    def op(self) -> str:
        return self.visit.body.ops[self.index]


@dataclass(eq=False)
class Run:
    """Every step, with those inside a call before the call itself."""

    root: Visit
    steps: list[Step] = field(default_factory=list)
    doubt: str = ""
    """Why the steps cannot be trusted to be the whole model; empty if they can."""
    _called: int = 0
    """How many nodes have been met inside functions and subgraphs."""

    @property
    def macs(self) -> int | None:
        if self.doubt or any(step.doubt for step in self.steps):
            return None
        return sum(step.macs for step in self.steps)

    def follow(self, visit: Visit, caller: Step | None, times: int | None, depth: int) -> Job[None]:
        if not is_whole(visit.body.owner):
            self.doubt = "the file is damaged"
        for index in visit.nodes():
            self._called += bool(depth)
            if depth > MAX_COSTED_DEPTH or (depth and self._called > MAX_COSTED_NODES):
                self.doubt, self._called = "its calls are too many or too deep", MAX_COSTED_NODES
                return
            if len(self.steps) % 256 == 255:
                yield Progress("Counting the cost", len(self.steps))
            step = Step(visit, index, caller)
            for inner, turns in visit.entered(index):
                inner_times = 0 if 0 in (times, turns) else times and turns and times * turns
                yield from self.follow(inner, step, inner_times, depth + 1)
            _count(step, times)
            self.steps.append(step)


def run_of(root: Visit) -> Job[Run]:
    run = Run(root)
    if root.shapes.problems:
        run.doubt = "the graph is not valid"
    yield from run.follow(run.root, None, 1, 0)
    return run


def sizes_of(value: ValueType) -> list[int]:
    """A value's shape. Raises UncountableError unless every dimension of it is a number."""
    sizes = value.sizes
    if sizes is not None and min(sizes, default=0) >= 0:
        return sizes
    is_open = value.shape is not None and None not in value.shape
    raise UncountableError(OPEN_SIZES if is_open else "the shapes of its values are not known")


def _count(step: Step, times: int | None) -> None:
    try:
        macs = step.visit.macs(step.index) if times != 0 else 0
    except UncountableError as error:
        step.doubt = str(error)
    except (LookupError, ValueError, ZeroDivisionError):
        step.doubt = "its inputs or attributes do not fit its op"
    else:
        step.macs, step.doubt = macs * (times or 0), ON_A_CONDITION if macs and not times else ""
