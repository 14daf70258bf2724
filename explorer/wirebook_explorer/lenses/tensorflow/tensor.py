"""TensorFlow's data types, shapes and TensorProto."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from wirebook_explorer.core.limits import MAX_RANK
from wirebook_explorer.core.source import Source
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.schema.model import Schema
from wirebook_explorer.tensors.elements import Filled
from wirebook_explorer.tensors.fields import cut_payload, listed_elements, payload_bytes
from wirebook_explorer.tensors.numbers import Fixed
from wirebook_explorer.tensors.strings import LengthsFirst
from wirebook_explorer.tensors.tensor import Tensor, shape_text
from wirebook_explorer.tensors.types import NUMERIC_TYPES, ElementType
from wirebook_explorer.wire.node import Node

TENSOR = "tensorflow.TensorProto"
_DATA_TYPE = "tensorflow.DataType"

_TYPES_OF_FIELD = {
    "float_val": "FLOAT",
    "double_val": "DOUBLE",
    "int_val": "INT2 INT4 INT8 INT16 INT32 UINT2 UINT4 UINT8 UINT16 QINT8 QINT16 QINT32 QUINT8 "
    "QUINT16",
    "int64_val": "INT64",
    "uint32_val": "UINT32",
    "uint64_val": "UINT64",
    "bool_val": "BOOL",
    "half_val": "HALF BFLOAT16",
    "scomplex_val": "COMPLEX64",
    "dcomplex_val": "COMPLEX128",
    "float8_val": "FLOAT8_E5M2 FLOAT8_E4M3FN FLOAT8_E4M3FNUZ FLOAT8_E4M3B11FNUZ FLOAT8_E5M2FNUZ "
    "FLOAT4_E2M1FN",
    "string_val": "STRING",
    "resource_handle_val": "RESOURCE",
    "variant_val": "VARIANT",
}
_FIELDS = {
    f"DT_{name}": field for field, names in _TYPES_OF_FIELD.items() for name in names.split()
}
_UNLIKE_THEIR_NAMES = {
    "DT_FLOAT": NUMERIC_TYPES["float32"],
    "DT_DOUBLE": NUMERIC_TYPES["float64"],
    "DT_HALF": NUMERIC_TYPES["float16"],
    "DT_STRING": ElementType("string", "bytes"),
    "DT_RESOURCE": ElementType("resource", "opaque"),
    "DT_VARIANT": ElementType("variant", "opaque"),
}
_TYPES = {
    name: _UNLIKE_THEIR_NAMES.get(name) or NUMERIC_TYPES[name.removeprefix("DT_").lower()]
    for name in _FIELDS
}

SHAPE_NEEDS = (
    *fields_of("tensorflow.TensorShapeProto", "dim unknown_rank"),
    "tensorflow.TensorShapeProto.Dim.size",
    *fields_of(_DATA_TYPE, " ".join(_FIELDS)),
)
NEEDS = (
    *SHAPE_NEEDS,
    *fields_of(TENSOR, "dtype tensor_shape tensor_content " + " ".join(_TYPES_OF_FIELD)),
)


def element_type(schema: Schema, number: int) -> ElementType:
    """A reference type reads as the type it refers to. An unknown one has only a label."""
    name = schema.enums[_DATA_TYPE].names.get(number, f"type {number}")
    if found := _TYPES.get(name):
        return found
    if found := _TYPES.get(name.removesuffix("_REF")):
        return replace(found, label=f"{found.label}_ref")
    return ElementType(name.removeprefix("DT_").lower(), "opaque")


def dtype_label(schema: Schema, number: int) -> str:
    return element_type(schema, number).label


def shape_label(node: Node) -> str:
    """A TensorShapeProto as `[?, 3]`."""
    if node["unknown_rank"]:
        return "[…]"
    return shape_text("?" if size < 0 else size for size in sizes_of(node))


def sizes_of(shape: Node) -> list[int]:
    """A TensorShapeProto's sizes; of an impossibly long one, enough to show that it is."""
    return [dim["size"] for dim in islice(shape.each("dim"), MAX_RANK + 1)]


def declared_tensor(node: Node, name: str, shape: Node) -> Tensor:
    """The type and shape that a message with a `dtype` gives, as yet without values."""
    type = element_type(node.type.schema, node["dtype"])
    tensor = Tensor(name, type, sizes_of(shape), node)
    if not node["dtype"]:
        return tensor.fail("it has no data type")
    return tensor if _typed_field(node) else tensor.fail_for_unknown_type()


def tensor_from(node: Node, name: str) -> Tensor:
    """A TensorProto, unread."""
    tensor = declared_tensor(node, name, node["tensor_shape"])
    field = _typed_field(node)
    content = (
        node.blob("tensor_content") if tensor.is_intact else cut_payload(node, "tensor_content")
    )
    if field is None:
        tensor.stored_bytes = content.size
        return tensor
    if content.size:
        return _with_content(tensor, content)
    listed = listed_elements(node, field, tensor.type.width)
    size = payload_bytes(node, field)
    if not tensor.is_intact:
        # Filling would invent the values that the damage took.
        return tensor.store(listed, field, size)
    return tensor.store(Filled(listed, tensor.count), field, size, allows_surplus=True)


def data_agrees(node: Node) -> bool:
    """Whether a TensorProto's values fit its type and shape, and lie where that type puts them."""
    elsewhere = (field for field in _TYPES_OF_FIELD if field != _typed_field(node))
    return not any(map(node.has, elsewhere)) and tensor_from(node, "").problem is None


def _typed_field(node: Node) -> str | None:
    return _FIELDS.get(node.enum_name("dtype").removesuffix("_REF"))


def _with_content(tensor: Tensor, content: Source) -> Tensor:
    width = tensor.type.width
    if not width:
        return tensor.store(LengthsFirst(content, tensor.count), "tensor_content", content.size)
    tensor.check_size(content.size, tensor.count * width)
    return tensor.store(Fixed(content, width), "tensor_content", content.size)
