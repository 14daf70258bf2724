"""The small messages that pass to and from the official library."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from wirebook_explorer.core.limits import MAX_RANK
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.lenses.models.value_types import ValueType
from wirebook_explorer.lenses.onnx import notation
from wirebook_explorer.lenses.onnx.analysis.sizes import UNKNOWN, Formula, Size
from wirebook_explorer.lenses.onnx.analysis.values import SPARSE, TENSOR, Type
from wirebook_explorer.lenses.onnx.tensor import dtype_label
from wirebook_explorer.schema.model import LEN, VARINT, Schema
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import payload
from wirebook_explorer.wire.text.fields import encode_field

_Scalar: TypeAlias = int | str | bytes
_DEEPEST = 8
_HOLDERS = {
    "sequence_type": ("Sequence", "elem_type"),
    "optional_type": ("Optional", "elem_type"),
    "map_type": ("Map", "value_type"),
}
"""For each kind of type that holds another, its message and the field with that other type."""


def bytes_of(node: Node) -> bytes:
    """A message's fields, as the file has them."""
    ranges = map(payload, node.pieces)
    return b"".join(node.source.read(start, end - start) for start, end in ranges)


class Messages:
    """Writes ONNX's messages by their fields' names, and converts types both ways."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        numbers = schema.enums["onnx.TensorProto.DataType"].names
        self._element_numbers = {dtype_label(schema, n): n for n in numbers if n}

    def write(self, message: str, /, **fields: _Scalar | Sequence[_Scalar] | None) -> bytes:
        """`message` is its name within ONNX's package. A message in a field is given as bytes."""
        by_key, pieces = self.schema.messages[f"onnx.{message}"].by_key, []
        for name, given in fields.items():
            number = by_key[name].number
            for value in [given] if isinstance(given, int | str | bytes) else given or ():
                if isinstance(value, int):
                    pieces.append(encode_field(number, VARINT, encode_varint(value)))
                else:
                    data = value.encode() if isinstance(value, str) else value
                    pieces.append(encode_field(number, LEN, data))
        return b"".join(pieces)

    def tensor(self, type: Type, numbers: Sequence[float]) -> bytes:
        """A TensorProto with these elements."""
        return self.write(
            "TensorProto",
            dims=[size for size in type.shape or () if isinstance(size, int)],
            data_type=self._element_numbers[type.element],
            raw_data=np.array(numbers, type.element).tobytes(),
        )

    def element_label(self, number: int) -> str:
        """Empty for a number that stands for no element type."""
        label = dtype_label(self.schema, number)
        return label if label in self._element_numbers else ""

    def type_proto(self, type: Type, name_of: Callable[[Formula], str | None]) -> bytes:
        """`name_of` gives the `dim_param` that stands for a formula."""
        element = self._element_numbers.get(type.element)
        if type.inner:
            message, field = _HOLDERS[type.kind]
            held = {field: self.type_proto(type.inner, name_of)}
            key = {"key_type": element} if element else {}
            body = self.write(f"TypeProto.{message}", **held, **key)
        elif type.kind in (TENSOR, SPARSE):
            dims = [
                self.write("TensorShapeProto.Dimension", dim_value=size)
                if isinstance(size, int)
                else self.write("TensorShapeProto.Dimension", dim_param=name_of(size))
                for size in type.shape or ()
            ]
            shape = None if type.shape is None else self.write("TensorShapeProto", dim=dims)
            message = "TypeProto.Tensor" if type.kind == TENSOR else "TypeProto.SparseTensor"
            body = self.write(message, elem_type=element, shape=shape)
        else:
            return b""
        return self.write("TypeProto", **{type.kind: body})

    def read_type(self, data: bytes, size_named: Callable[[str], Size]) -> Type:
        """A TypeProto. `size_named` gives the size that a `dim_param` stands for."""
        return self._type(self._type_node(data), size_named, _DEEPEST)

    def shown(self, type: Type) -> ValueType:
        node = self._type_node(self.type_proto(type, lambda formula: formula.text))
        return ValueType(*notation.type_of(node))

    def _type_node(self, data: bytes) -> Node:
        return Node.over(BytesSource(data), self.schema.messages["onnx.TypeProto"])

    def _type(self, node: Node, size_named: Callable[[str], Size], depth: int) -> Type:
        kind = node.which("value") or ""
        if kind in _HOLDERS and depth:
            inner = self._type(node[kind][_HOLDERS[kind][1]], size_named, depth - 1)
            key = self.element_label(node[kind]["key_type"]) if kind == "map_type" else ""
            is_whole = inner.kind and (key or kind != "map_type")
            return Type(kind, key, None, inner) if is_whole else Type()
        if kind not in (TENSOR, SPARSE):
            return Type()
        tensor = node[kind]
        element, shape = self.element_label(tensor["elem_type"]), tensor["shape"]
        if not element:
            return Type()
        if not tensor.has("shape") or len(shape.spans("dim")) > MAX_RANK:
            return Type(kind, element)
        return Type(kind, element, tuple(_size(dim, size_named) for dim in shape.each("dim")))


def _size(dim: Node, size_named: Callable[[str], Size]) -> Size:
    if dim.has("dim_value"):
        size: int = dim["dim_value"]
        return size if size >= 0 else UNKNOWN
    return size_named(dim["dim_param"]) if dim["dim_param"] else UNKNOWN
