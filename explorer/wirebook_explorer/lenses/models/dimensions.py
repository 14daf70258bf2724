"""The boxes in which a reader gives sizes to the open dimensions of a model's inputs."""

from __future__ import annotations

from typing import Any

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.problems import InputError, group_repeats
from wirebook_explorer.lenses.models.chosen_sizes import typed_size
from wirebook_explorer.lenses.models.model import Model
from wirebook_explorer.views.base import View, action

_MOST_BOXES = 64
_MOST_WARNINGS = 2


class DimensionsView(View):
    """A model may have several of these, which all show its one choice."""

    kind = "dimensions"
    title = "Input sizes"

    def __init__(self, model: Model) -> None:
        self._model = model

    def describe(self) -> dict[str, Any]:
        dims, shapes = self._model.dims, self._model.shapes.result
        faults = group_repeats(shapes.problems) if dims and shapes else []
        names = self._model.open_dims()[:_MOST_BOXES]
        return {
            "sizes": [(name, str(dims.get(name, ""))) for name in names],
            "warnings": [fault.message for fault in faults[:_MOST_WARNINGS]],
        }

    @action
    def choose(self, name: str, text: str) -> Job[str]:
        """Set one size, or with no text open it again. Gives any mistake in the text."""
        dims = {key: size for key, size in self._model.dims.items() if key != name}
        try:
            self._model.choose_dims(dims | {name: typed_size(name, text)} if text.strip() else dims)
        except InputError as mistake:
            return str(mistake)
        yield from self._model.shapes.wait()
        return ""


def dimension_boxes(model: Model) -> list[View]:
    """Nothing if the sizes of its inputs are all fixed."""
    return [DimensionsView(model)] if model.open_dims() else []
