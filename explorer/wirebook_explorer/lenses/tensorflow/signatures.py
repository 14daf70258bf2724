"""A MetaGraphDef's signatures: the ways in which it is meant to be called."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.models.body import Body
from wirebook_explorer.lenses.models.model import Port
from wirebook_explorer.lenses.models.views import field_facts, ports_view
from wirebook_explorer.lenses.tensorflow import notation
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact, Facts, Group, Later
from wirebook_explorer.wire.node import Node

NEEDS = (
    "tensorflow.MetaGraphDef.signature_def",
    *fields_of("tensorflow.SignatureDef", "inputs outputs method_name"),
    *fields_of("tensorflow.TensorInfo", "name coo_sparse composite_tensor dtype tensor_shape"),
    *fields_of(
        "tensorflow.TensorInfo.CooSparse",
        "values_tensor_name indices_tensor_name dense_shape_tensor_name",
    ),
    *fields_of("tensorflow.TensorInfo.CompositeTensor", "type_spec components"),
)

_SERVING = "serving_default"
_PLUMBING = ("__saved_model_init_op", "__saved_model_train_op")


class Signature:
    def __init__(self, name: str, node: Node) -> None:
        self.name, self.node = name, node

    @cached_property
    def inputs(self) -> list[Port]:
        return [_port(name, info) for name, info in sorted(self.node["inputs"].items())]

    @cached_property
    def outputs(self) -> list[Port]:
        return [_port(name, info) for name, info in sorted(self.node["outputs"].items())]

    def tensors(self, side: str) -> list[Port]:
        """The `inputs` or `outputs`, with a port for each part of a sparse or composite one."""
        infos = sorted(self.node[side].items())
        return [part for name, info in infos for part in _parts(name, info)]

    def summary(self) -> dict[str, Any]:
        return {
            "method": self.node["method_name"],
            "inputs": [port.summary() | {"tensor": port.tensor or None} for port in self.inputs],
            "outputs": [port.summary() | {"tensor": port.tensor or None} for port in self.outputs],
        }

    def fact(self, body: Body) -> Fact:
        """Its name and method, as a link to the rest."""
        link = Later(self.name, lambda: Group(self.views(body)), "opened")
        return Fact(
            self.node["method_name"].rpartition("/")[2] or "no method", link, self.node.place
        )

    def views(self, body: Body) -> list[View]:
        return [
            Facts(f"Signature {self.name}", field_facts(self.node, method_name="Method")),
            ports_view("Inputs", self.inputs, body),
            ports_view("Outputs", self.outputs, body),
        ]


def signatures_of(meta_graph: Node) -> list[Signature]:
    """The serving one first, without those that only tell the loader what to run."""
    nodes = meta_graph["signature_def"]
    names = sorted(nodes, key=lambda name: (name != _SERVING, name))
    return [Signature(name, nodes[name]) for name in names if name not in _PLUMBING]


def _port(name: str, info: Node) -> Port:
    if info.has("composite_tensor"):
        return Port(
            name, notation.one_line(info["composite_tensor"]["type_spec"]), None, info.place
        )
    dtype = notation.dtype_of(info) if info["dtype"] else None
    if info.has("coo_sparse"):
        dtype = f"sparse {dtype or 'tensor'}"
    shape = notation.shape_of(info["tensor_shape"]) if info.has("tensor_shape") else None
    return Port(name, dtype, shape, info.place, info["name"])


def _parts(name: str, info: Node) -> Iterator[Port]:
    if info.has("composite_tensor"):
        for index, component in enumerate(info["composite_tensor"].each("components")):
            yield _port(f"{name}[{index}]", component)
    elif info.has("coo_sparse"):
        for part in ("values", "indices", "dense_shape"):
            dtype = notation.dtype_of(info) if part == "values" else "int64"
            tensor = info["coo_sparse"][f"{part}_tensor_name"]
            yield Port(f"{name}.{part}", dtype, None, info.place, tensor)
    else:
        yield _port(name, info)
