"""The overview, tabs and summary that every model format shares."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import islice
from typing import Any, ClassVar, Generic, TypeVar

from wirebook_explorer.core.jobs import Job, Shared, finish
from wirebook_explorer.core.problems import InputError, Problem, ReadError
from wirebook_explorer.items.item import Conventions, HoldsTensors
from wirebook_explorer.lenses.base import Lens
from wirebook_explorer.lenses.models import views as model_views
from wirebook_explorer.lenses.models.body import Shapes
from wirebook_explorer.lenses.models.dimensions import dimension_boxes
from wirebook_explorer.lenses.models.model import Model
from wirebook_explorer.rows.shards import Findings
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Choice, Chosen, Group, Later
from wirebook_explorer.views.tensor import tensors_tab

M = TypeVar("M", bound=Model)

_LARGEST_MESSAGE = 2**31 - 1
_QUICK_TENSORS = 200
"""Up to this many are added up for the first screen; more follow behind it."""


class BaseModelLens(Lens, ABC, Generic[M]):
    """The chosen one of a file's models, initially the first, gives its summary and tensors."""

    conventions: ClassVar[Conventions] = HoldsTensors()

    @abstractmethod
    def find_models(self) -> list[M]:
        """At least one, unread."""

    @cached_property
    def models(self) -> Shared[list[M]]:
        def read() -> Job[list[M]]:
            models = self.find_models()
            for model in models:
                yield from model.read()
            return models

        return Shared(read)

    @cached_property
    def _chosen(self) -> Chosen:
        return Chosen()

    @property
    def model(self) -> M:
        return finish(self.models.wait())[self._chosen.index]

    def choose(self, index: int) -> None:
        """Make another of `models` the one whose summary and tensors are given."""
        self._chosen.index = index

    def overview(self) -> Job[View]:
        return self.for_each_model(_overview)

    def tabs(self) -> list[Later]:
        return [
            Later("Graph", partial(self.for_each_model, _graph)),
            Later("Nodes", partial(self.for_each_model, model_views.node_tables)),
            Later("Tensors", partial(self.for_each_model, _tensors)),
            Later("Cost", partial(self.for_each_model, _cost)),
        ]

    def size_maps(self) -> Job[list[Later]]:
        """By layer, unless the weights are a small part of the file."""
        model = (yield from self.models.wait())[self._chosen.index]
        is_heavy = 4 * (yield from model.weights.wait()).nbytes > self.file.source.size
        return [Later("By layer", partial(_size_map, model))] if is_heavy else []

    def analyse(self) -> Job[Findings]:
        problems = list(self._size_problems())
        models = yield from self.models.wait()
        inferences = [model.shapes for model in models]  # Whatever sizes are chosen meanwhile.
        for model in models:
            problems += (yield from model.weights.wait()).problems
            for tensor in model.unchecked:
                yield from tensor.prepare()
            problems += [tensor.problem for tensor in model.unchecked if tensor.problem]
        findings = yield from super().analyse()
        # A damaged file has lost nodes, and what the rest then lack is no fault of the graph.
        is_whole = all(
            each.severity != "error" for each in (*findings.problems, *self.problems_so_far())
        )
        for inference in inferences:
            shapes = yield from self._shapes_from(inference)
            problems += shapes.problems if is_whole else ()
        return findings.with_problems(problems)

    def _shapes_from(self, inference: Shared[Shapes]) -> Job[Shapes]:
        """Its result or, if it cannot run, no shapes and a warning that says why."""
        try:
            return (yield from inference.wait())
        except ReadError:
            raise
        except InputError as refusal:  # As when the browser cannot download the checker.
            message = f"The graph was not checked, and has only its stored shapes. {refusal}"
            warning = Problem.at(self.file.source, None, "limit", message, severity="warning")
            return Shapes(problems=[warning])

    def _size_problems(self) -> Iterator[Problem]:
        source = self.file.root.source
        if source.size > _LARGEST_MESSAGE:
            message = (
                f"The model takes {source.size:,} bytes, and the official libraries refuse a "
                "message of 2 GiB or more. Save its weights outside it, as external data or "
                "as variables."
            )
            yield Problem.at(source, None, "too-large", message, severity="warning")

    def summary(self) -> dict[str, Any]:
        from wirebook_explorer.lenses.models.cost.steps import run_of

        model = self.model
        weights = finish(model.weights.wait())
        run = finish(run_of(model.visit(finish(self._shapes_from(model.shapes)))))
        costs = {"weight_bytes": weights.nbytes, "macs": run.macs}
        return model.summary() | weights.summary() | costs

    def tensors(self) -> Iterator[Tensor]:
        return self.model.tensors()

    def for_each_model(self, make: Callable[[M], View | Job[View]]) -> Job[View]:
        """The view of the only model, or a choice between those of several."""
        views = [Later(m.title, partial(make, m)) for m in (yield from self.models.wait())]
        return Choice(views, self._chosen) if len(views) > 1 else (yield from views[0].make())


def _graph(model: Model) -> Job[View]:
    graph, boxes = (yield from model.graph_view()), dimension_boxes(model)
    return Group([*boxes, graph], "fill") if boxes else graph


def _tensors(model: Model) -> Job[View]:
    return tensors_tab(model.tensors).make()


def _cost(model: Model) -> View:
    from wirebook_explorer.lenses.models.cost.views import cost_tab

    return cost_tab(model)


def _size_map(model: Model) -> Job[View]:
    from wirebook_explorer.lenses.models.cost.views import size_map

    return size_map(model)


def _overview(model: Model) -> Job[View]:
    weights = Later("Weights", partial(model_views.weights_view, model))
    is_quick = next(islice(model.stored(), _QUICK_TENSORS, None), None) is None
    facts = [
        *dimension_boxes(model),
        *model.interface(),
        *model.origin(),
        (yield from weights.make()) if is_quick else weights,
        model_views.ops_table(model),
        *model_views.others_table(model),
        *model.notes(),
    ]
    return Group([Group(facts), (yield from model.graph_view())], "beside")
