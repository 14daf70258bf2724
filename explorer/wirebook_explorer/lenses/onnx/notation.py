"""ONNX's types and attributes, each on one line."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import Any

from wirebook_explorer.core.limits import MAX_RANK
from wirebook_explorer.core.wording import counted
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.models.model import Port
from wirebook_explorer.lenses.models.quoting import listing, quoted, quoted_field
from wirebook_explorer.lenses.models.value_types import Shape, typed_shape
from wirebook_explorer.lenses.onnx import tensor
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.values import shortest_float32

_VALUE_FIELDS = ("f", "i", "s", "t", "g", "sparse_tensor", "tp")
_LIST_FIELDS = ("floats", "ints", "strings", "tensors", "graphs", "sparse_tensors", "type_protos")
_DEEPEST = 16

NEEDS = (
    *tensor.NEEDS,
    *fields_of("onnx.AttributeProto", "name type ref_attr_name"),
    *fields_of("onnx.AttributeProto", " ".join(_VALUE_FIELDS + _LIST_FIELDS)),
    *fields_of(
        "onnx.TypeProto",
        "tensor_type sequence_type map_type optional_type sparse_tensor_type opaque_type "
        "Tensor.elem_type Tensor.shape SparseTensor.elem_type SparseTensor.shape Opaque.name "
        "Sequence.elem_type Optional.elem_type Map.key_type Map.value_type",
    ),
    "onnx.TypeProto.value",
    *fields_of("onnx.AttributeProto.AttributeType", "UNDEFINED INT FLOAT STRING"),
    *fields_of("onnx.TensorShapeProto", "dim Dimension.dim_value Dimension.dim_param"),
    *fields_of("onnx.ValueInfoProto", "name type"),
    *fields_of("onnx.NodeProto", "input output op_type"),
    *fields_of("onnx.GraphProto", "name node"),
    *fields_of("onnx.OperatorSetIdProto", "domain version"),
)


def one_line(node: Node, folder: Folder) -> str | None:
    match node.type.full_name:
        case tensor.TENSOR | tensor.SPARSE_TENSOR:
            return any_tensor(node, "", folder).preview()
        case "onnx.TypeProto":
            return typed_shape(*type_of(node))
        case "onnx.TensorShapeProto":
            return typed_shape(None, _shape(node))
        case "onnx.ValueInfoProto":
            return f"{node['name']}: {port_of(node).label or 'unknown'}"
        case "onnx.AttributeProto":
            return f"{node['name']} = {attribute(node, folder)}"
        case "onnx.NodeProto":
            outputs, inputs = (listing(node, side)[1:-1] for side in ("output", "input"))
            return f"{outputs} = {node['op_type']}({inputs})"
        case "onnx.GraphProto":
            return f"{node['name'] or 'graph'} with {counted(len(node.spans('node')), 'node')}"
        case "onnx.OperatorSetIdProto":
            return f"{domain_of(node)} {node['version']}"
    return None


def domain_of(opset: Node) -> str:
    return str(opset["domain"] or "ai.onnx")


def any_tensor(node: Node, name: str, folder: Folder) -> Tensor:
    is_sparse = node.type.full_name == tensor.SPARSE_TENSOR
    return (tensor.sparse_tensor_from if is_sparse else tensor.tensor_from)(node, name, folder)


def port_of(value_info: Node) -> Port:
    return Port(value_info["name"], *type_of(value_info["type"]), value_info.place)


def is_dimension_name(text: str) -> bool:
    """Some exporters write `?` or `*` where they mean to give no name."""
    return any(character.isalpha() for character in text)


def open_axes(port: Port) -> dict[int, str]:
    """The name of each dimension that has no size. One without a name of its own is `x[0]`."""
    return {
        axis: size if isinstance(size, str) and is_dimension_name(size) else f"{port.name}[{axis}]"
        for axis, size in enumerate(port.shape or ())
        if not isinstance(size, int) or size < 0
    }


def type_of(type: Node, depth: int = 0) -> tuple[str | None, Shape]:
    """A TypeProto's name, and its shape if it is a tensor's."""
    kind = type.which("value")
    if kind is None or depth > _DEEPEST:
        return None, None
    inner, schema = type[kind], type.type.schema
    if kind in ("tensor_type", "sparse_tensor_type"):
        name = tensor.dtype_label(schema, inner["elem_type"])
        shape = _shape(inner["shape"]) if inner.has("shape") else None
        return (name if kind == "tensor_type" else f"sparse {name}"), shape
    if kind == "opaque_type":
        return f"opaque<{inner['name']}>", None
    if kind == "map_type":
        key = tensor.dtype_label(schema, inner["key_type"])
        return f"map<{key}, {typed_shape(*type_of(inner['value_type'], depth + 1))}>", None
    held = typed_shape(*type_of(inner["elem_type"], depth + 1))
    return f"{kind.removesuffix('_type')}<{held}>", None


def attribute(node: Node, folder: Folder) -> str:
    if node["ref_attr_name"]:
        return f"@{node['ref_attr_name']}"

    def show(value: Any) -> str:
        if isinstance(value, Node):
            return one_line(value, folder) or ""
        return _SCALAR_WRITERS.get(value.__class__, str)(value)

    if name := next(filter(node.has, _LIST_FIELDS), None):
        return listing(node, name, show)
    if name := next(filter(node.has, _VALUE_FIELDS), None):
        return quoted_field(node, name) if name == "s" else show(node[name])
    return _ABSENT.get(node.enum_name("type"), "[]")


def _shape(shape: Node) -> Shape:
    dims = islice(shape.each("dim"), MAX_RANK)
    return [d["dim_value"] if d.has("dim_value") else d["dim_param"] or None for d in dims]


_SCALAR_WRITERS: dict[type, Callable[[Any], str]] = {
    bytes: quoted,
    float: lambda number: str(shortest_float32(number)),
}
_ABSENT = {"INT": "0", "FLOAT": "0.0", "STRING": "''", "UNDEFINED": "unset"}
"""By type, what an attribute with no value field means: writers built on proto3 leave zeros out."""
