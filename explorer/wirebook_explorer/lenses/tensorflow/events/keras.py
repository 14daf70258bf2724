"""A Keras model's configuration, which the TensorBoard callback logs as JSON, drawn as a graph."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any

from wirebook_explorer.core.jobs import Job, instant
from wirebook_explorer.core.limits import MAX_MODEL_DESCRIPTION_BYTES
from wirebook_explorer.core.source import Place
from wirebook_explorer.core.wording import shortened
from wirebook_explorer.lenses.models.families import OpGraph
from wirebook_explorer.lenses.tensorflow.notation import json_object
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact, Facts, Text
from wirebook_explorer.views.graph.model import Entry
from wirebook_explorer.views.graph.view import GraphView
from wirebook_explorer.wire.node import Node


class Layers(OpGraph):
    """A model's layers as a graph. All have the same place, since the JSON is one string."""

    def __init__(self, model: object, place: Place) -> None:
        super().__init__()
        self._place, self._layers = place, _layers_of(model)
        for layer in self._layers:
            op = str(layer.get("class_name", ""))
            name = layer.get("name") or _config_of(layer).get("name", "")
            self.add(str(name), op, "input" if op == "InputLayer" else "operation")
        vertices = {name: vertex for vertex, name in enumerate(self.names)}
        for vertex, layer in enumerate(self._layers):
            if "inbound_nodes" in layer:
                named = _references(layer["inbound_nodes"])
                self.sources[vertex] = [vertices[name] for name in named if name in vertices]
            elif vertex:
                self.sources[vertex] = [vertex - 1]

    def find_scopes(self) -> Job[list[str]]:
        """Each layer is a scope of its own, so that those named for one block are grouped."""
        return instant([name.strip("/") for name in self.names])

    def likeness(self, vertex: int) -> Hashable:
        return repr(_config_of(self._layers[vertex]) | {"name": ""})

    def place(self, vertex: int) -> Place:
        return self._place

    def value_label(self, vertex: int) -> str:
        config = _config_of(self._layers[vertex])
        shape = config.get("batch_shape") or config.get("batch_input_shape")
        if not isinstance(shape, list):
            return ""
        return shortened(f"[{', '.join('?' if size is None else str(size) for size in shape)}]")

    def edge_label(self, source: int, target: int) -> str:
        return ""

    def detail(self, vertex: int) -> View:
        config = {"class": self.ops[vertex]} | _config_of(self._layers[vertex])
        facts = [
            Fact(key, shortened(_setting_text(value), 400), self._place, code=True)
            for key, value in config.items()
            if key not in ("name", "layers") and value is not None
        ]
        return Facts(self.names[vertex], facts)

    def inner(self, vertex: int) -> list[Entry]:
        layer = self._layers[vertex]
        return [_entry(layer, self._place)] if _layers_of(layer) else []


def keras_view(value: Node) -> View:
    blobs = value["tensor"].blobs("string_val")
    text = blobs[0].read(0, MAX_MODEL_DESCRIPTION_BYTES).decode(errors="replace") if blobs else ""
    model = json_object(text)
    if not _layers_of(model):
        note = "This model lists no layers, as a subclassed one does not. Its configuration"
        return Text(shortened(text, 100_000), "code", note, value.place)
    return GraphView("Graph", [_entry(model, value.place)])


def _entry(model: object, place: Place) -> Entry:
    name = str(_config_of(model).get("name", "Model"))
    return Entry(name, lambda: instant(Layers(model, place)))


def _config_of(layer: object) -> dict[str, Any]:
    config = layer.get("config") if isinstance(layer, dict) else None
    return config if isinstance(config, dict) else {}


def _layers_of(model: object) -> list[dict[str, Any]]:
    layers = _config_of(model).get("layers")
    if not isinstance(layers, list):
        return []
    return [layer for layer in layers if isinstance(layer, dict)]


def _references(value: object) -> Iterator[str]:
    """The layers that feed one. Keras 2 and 3 bury `[layer, call, output]` at different depths."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        if len(value) >= 3 and isinstance(value[0], str) and isinstance(value[1], int):
            yield value[0]
        for part in value:
            yield from _references(part)


def _setting_text(value: object) -> str:
    """An initialiser or a policy reads as a call, such as `GlorotUniform(seed=1)`."""
    if isinstance(value, dict) and "class_name" in value:
        arguments = (f"{key}={part}" for key, part in _config_of(value).items() if part is not None)
        return f"{value['class_name']}({', '.join(arguments)})"
    return str(value)
