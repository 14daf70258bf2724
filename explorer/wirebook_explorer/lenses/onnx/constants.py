"""Constant nodes, in any of the forms that the operator allows, and initializers."""

from __future__ import annotations

from collections.abc import Hashable

from wirebook_explorer.items.folder import Folder
from wirebook_explorer.lenses.onnx.notation import any_tensor
from wirebook_explorer.lenses.onnx.tensor import TENSOR, element_type
from wirebook_explorer.schema.model import LEN, VARINT
from wirebook_explorer.tensors.fields import listed_elements, payload_bytes
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import WIRE_TYPE, is_cut, payload, scan

_MOST_FIELDS = 16
_LITERAL_TYPES = {
    "f": "FLOAT",
    "floats": "FLOAT",
    "i": "INT64",
    "ints": "INT64",
    "s": "STRING",
    "strings": "STRING",
}
"""The attribute fields that hold bare numbers or strings, and the data type of each."""


def constant_of(node: Node, name: str, folder: Folder) -> Tensor | None:
    """A Constant node's tensor. None if it has none, as when a function's caller supplies it."""
    tensors = (tensor_in(attribute, name, folder) for attribute in node.each("attribute"))
    return next(filter(None, tensors), None)


def tensor_in(attribute: Node, name: str, folder: Folder) -> Tensor | None:
    """An attribute's tensor, or its bare numbers or strings as one."""
    for field in attribute.present():
        if field.key in ("t", "sparse_tensor"):
            return any_tensor(attribute[field.key], name, folder)
        if field.key in _LITERAL_TYPES:
            return _literal_tensor(attribute, field.key, name)
    return None


def likeness(initializer: Node) -> Hashable:
    """A key that is equal for initializers that differ only in their names and raw values.

    It is made of the tensor's varint fields and the size of its raw data. A tensor that is damaged,
    or has any other field, gets None. A large model has thousands of initializers in a few shapes,
    and making this key is far cheaper than reading each.
    """
    by_key, (piece,) = initializer.type.by_key, initializer.pieces
    if initializer.type.full_name != TENSOR or is_cut(piece):
        return None
    name, raw_data = by_key["name"].number, by_key["raw_data"].number
    spans, damage = scan(initializer.source, *payload(piece), limit=_MOST_FIELDS)
    key = []
    for number, wire_type, _, _, _, value in spans:
        if wire_type == VARINT or number == raw_data:
            key.append((number, wire_type, value))
        elif number != name:
            return None
    return None if damage or len(spans) == _MOST_FIELDS else tuple(key)


def _literal_tensor(attribute: Node, key: str, name: str) -> Tensor:
    schema, field = attribute.type.schema, attribute.type.by_key[key]
    type = element_type(schema, schema.enums[f"{TENSOR}.DataType"].numbers[_LITERAL_TYPES[key]])
    spans = attribute.spans(key)
    is_packed = field.packable and any(span[WIRE_TYPE] == LEN for span in spans)
    count = len(attribute[key]) if is_packed else len(spans)
    shape = [count] if field.repeated else []
    elements = listed_elements(attribute, key, type.width)
    return Tensor(name, type, shape, attribute).store(elements, key, payload_bytes(attribute, key))
