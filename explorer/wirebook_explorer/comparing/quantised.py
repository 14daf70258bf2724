"""Finding an ONNX model's quantised weights, with the scale and zero point of each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from wirebook_explorer.comparing.graphs import onnx_nodes
from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.models.model import Model
from wirebook_explorer.tensors.tensor import Tensor

if TYPE_CHECKING:
    from wirebook_explorer.lenses.onnx.nodes import Nodes

_SUFFIX = "_quantized"
"""ONNX Runtime turns `w` into `w_quantized`, `w_scale` and `w_zero_point`."""
_WEIGHT_AXES = {"QLinearConv": 0, "QLinearMatMul": -1}
"""Ops whose inputs 3 to 5 are a weight, its scale and its zero point, and the scale's axis."""


class Quantisation(NamedTuple):
    scale: Tensor
    zero_point: Tensor | None
    axis: int
    block_size: int
    names: list[str]
    """What the float that it came from may be called."""

    def fits(self, tensor: Tensor) -> bool:
        """Whether there is one scale, one for each index of the axis, or one for each block."""
        scale, shape = self.scale, list(tensor.shape)
        if self.zero_point and self.zero_point.count != scale.count:
            return False
        if scale.count == 1 or not -len(shape) <= self.axis < len(shape):
            return scale.count == 1
        if self.block_size <= 0:
            return scale.shape == (shape[self.axis],)
        shape[self.axis] = -(-shape[self.axis] // self.block_size)
        return scale.shape == tuple(shape)


def quantisations(model: Model) -> dict[Place, Quantisation]:
    """By the place of each quantised tensor."""
    found: dict[Place, Quantisation] = {}
    for body in (model.main, *model.others):
        if (nodes := onnx_nodes(body)) is not None:
            for name, quantisation in (*_declared(nodes), *_named(nodes)):
                tensor = _stored(nodes, name)
                if tensor and tensor.type.is_numeric and quantisation.fits(tensor):
                    found.setdefault(tensor.place, quantisation)
    return found


def _declared(nodes: Nodes) -> Iterator[tuple[str, Quantisation]]:
    """Those that a node takes together with their scale."""
    for index, (op, inputs) in enumerate(zip(nodes.ops, nodes.inputs, strict=True)):
        if op == "DequantizeLinear":
            attributes, results = nodes.integer_attributes(index), nodes.outputs[index]
            axis, block_size = attributes.get("axis", 1), attributes.get("block_size", 0)
        elif op in _WEIGHT_AXES:
            inputs, results, axis, block_size = inputs[3:], [], _WEIGHT_AXES[op], 0
        else:
            continue
        name, scale_name, zero_name = [*inputs, "", "", ""][:3]
        scale, zero_point = _stored(nodes, scale_name), _stored(nodes, zero_name)
        if scale and (zero_point or not zero_name):
            names = [name.removesuffix(_SUFFIX), *results]
            yield name, Quantisation(scale, zero_point, axis, block_size, names)


def _named(nodes: Nodes) -> Iterator[tuple[str, Quantisation]]:
    """Those that are scaled only after a node has used them, so that only names connect them."""
    for name in nodes.initializers:
        stem = name.removesuffix(_SUFFIX)
        if stem != name and (scale := _stored(nodes, f"{stem}_scale")):
            is_kernel = any("Conv" in nodes.ops[user] for user in nodes.users.get(name, ()))
            zero_point = _stored(nodes, f"{stem}_zero_point")
            yield name, Quantisation(scale, zero_point, 0 if is_kernel else -1, 0, [stem])


def _stored(nodes: Nodes, name: str) -> Tensor | None:
    index = nodes.makers.get(name)
    if index is not None and nodes.ops[index] == "Constant":
        return nodes.constant(index, name)
    return nodes.initializer(name) if name else None
