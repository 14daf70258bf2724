"""ONNX's data types, TensorProto and SparseTensorProto."""

from __future__ import annotations

import re

from wirebook_explorer.core.limits import MAX_RANK
from wirebook_explorer.core.source import Slice, Source
from wirebook_explorer.core.varint import MAX_VARINT_BYTES
from wirebook_explorer.core.wording import counted, listed, shortened
from wirebook_explorer.items.folder import Folder, is_inside
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.schema.model import VARINT, Schema
from wirebook_explorer.tensors.fields import cut_payload, listed_elements, payload_bytes
from wirebook_explorer.tensors.numbers import Fixed, Packed
from wirebook_explorer.tensors.pointers import pointer_notice
from wirebook_explorer.tensors.scattered import Indexed, Scattered
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.tensors.types import NUMERIC_TYPES, ElementType
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.values import unpack

TENSOR = "onnx.TensorProto"
SPARSE_TENSOR = "onnx.SparseTensorProto"
_DATA_TYPE = f"{TENSOR}.DataType"

_TYPES_OF_FIELD = {
    "float_data": "FLOAT COMPLEX64",
    "double_data": "DOUBLE COMPLEX128",
    "int32_data": "BOOL INT2 INT4 INT8 INT16 INT32 UINT2 UINT4 UINT8 UINT16 FLOAT16 BFLOAT16 "
    "FLOAT8E4M3FN FLOAT8E4M3FNUZ FLOAT8E5M2 FLOAT8E5M2FNUZ FLOAT8E8M0 FLOAT6E2M3 FLOAT6E3M2 "
    "FLOAT4E2M1",
    "int64_data": "INT64",
    "uint64_data": "UINT32 UINT64",
    "string_data": "STRING",
}
_FIELDS = {name: field for field, names in _TYPES_OF_FIELD.items() for name in names.split()}
_LABELS = {
    "FLOAT": "float32",
    "DOUBLE": "float64",
    "FLOAT8E4M3FN": "float8_e4m3fn",
    "FLOAT8E4M3FNUZ": "float8_e4m3fnuz",
    "FLOAT8E5M2": "float8_e5m2",
    "FLOAT8E5M2FNUZ": "float8_e5m2fnuz",
    "FLOAT8E8M0": "float8_e8m0fnu",
    "FLOAT6E2M3": "float6_e2m3fn",
    "FLOAT6E3M2": "float6_e3m2fn",
    "FLOAT4E2M1": "float4_e2m1fn",
}
_STRING = ElementType("string", "text")
_TYPES = {
    name: _STRING if name == "STRING" else NUMERIC_TYPES[_LABELS.get(name, name.lower())]
    for name in _FIELDS
}
_INDEX_TYPES = ("int8", "int16", "int32", "int64")
"""ONNX asks for int64, but ONNX Runtime saves a sparse tensor with the narrowest that fits."""
_VALUE_FIELDS = ("raw_data", *_TYPES_OF_FIELD)

NEEDS = (
    *fields_of(TENSOR, "dims data_type name segment data_location external_data"),
    *fields_of(TENSOR, " ".join(_VALUE_FIELDS)),
    *fields_of(_DATA_TYPE, " ".join(_FIELDS)),
    f"{TENSOR}.DataLocation.EXTERNAL",
    *fields_of(SPARSE_TENSOR, "values indices dims"),
    *fields_of("onnx.StringStringEntryProto", "key value"),
)


def element_type(schema: Schema, number: int) -> ElementType:
    """An unknown type has only a label."""
    name = schema.enums[_DATA_TYPE].names.get(number, f"type {number}")
    return _TYPES.get(name) or ElementType(name.lower(), "opaque")


def dtype_label(schema: Schema, number: int) -> str:
    return element_type(schema, number).label


def tensor_from(node: Node, name: str, folder: Folder) -> Tensor:
    """A TensorProto, unread. External data is looked for beside the node's file."""
    if not _is_external(node):
        return _inline_tensor(node, name)
    tensor = _declared(node, name)
    return tensor if tensor.problem else _with_external_data(tensor, node, folder)


def sparse_tensor_from(node: Node, name: str, folder: Folder) -> Tensor:
    """A SparseTensorProto, unread, as the dense tensor that it stands for."""
    values = tensor_from(node["values"], name, folder)
    indices = tensor_from(node["indices"], name, folder)
    tensor = Tensor(name, values.type, _dims(node), node)
    tensor.stored_bytes = size = values.stored_bytes + indices.stored_bytes
    tensor.external = values.external + indices.external
    is_empty = not values.count and not node.has("indices")
    tensor.problem = tensor.problem or values.problem or (None if is_empty else indices.problem)
    fitting = [(values.count,), (values.count, len(tensor.shape))]
    if not is_empty and (indices.dtype not in _INDEX_TYPES or indices.shape not in fitting):
        tensor.fail(f"its indices are {indices.label} for values that are {values.label}")
    pieces = [Indexed(values, tensor.shape, indices)] if values.count and tensor.count else []
    storage = f"sparse, {counted(values.count, 'value')}"
    return tensor.store(Scattered(pieces, values.type.width, tensor.count), storage, size)


def data_agrees(node: Node) -> bool:
    """Whether a TensorProto's values, wherever they are, fit its type and dims."""
    if _is_external(node):
        has_location = "location" in _external_entries(node)
        return has_location and not _filled_fields(node) and not _declared(node, "").problem
    tensor = _inline_tensor(node, "")
    if tensor.elements is None:
        return False
    if not tensor.is_intact:
        return tensor.stored_bytes > 0
    if tensor.elements.is_ready:
        return tensor.problem is None
    # Too many varints to count here, but their size bounds their number.
    entries = tensor.nbytes if _packs_entries(tensor.type) else tensor.count
    return entries <= tensor.stored_bytes <= entries * MAX_VARINT_BYTES


def _dims(node: Node) -> list[int]:
    """Of an impossibly long list, enough to show that it is."""
    sizes: list[int] = []
    for span in node.spans("dims")[: MAX_RANK + 1]:
        _, wire_type, _, body, end, value = span
        if wire_type == VARINT and value < 2**63:
            sizes.append(value)
        else:
            longest = (MAX_RANK + 1) * MAX_VARINT_BYTES
            sizes += unpack("int64", node.source.read(body, min(end - body, longest)))
    return sizes


def _typed_field(node: Node) -> str | None:
    return _FIELDS.get(node.type.schema.enums[_DATA_TYPE].names.get(node["data_type"], ""))


def _filled_fields(node: Node) -> list[str]:
    """An empty string is a value, but an empty run of numbers is not."""
    present = filter(node.has, _VALUE_FIELDS)
    return [name for name in present if name == "string_data" or payload_bytes(node, name)]


def _is_external(node: Node) -> bool:
    return node.enum_name("data_location") == "EXTERNAL"


def _packs_entries(type: ElementType) -> bool:
    """Whether an entry of `int32_data` holds a byte's worth of elements, and not just one."""
    return type.bits in (2, 4)


def _declared(node: Node, name: str) -> Tensor:
    tensor = Tensor(name, element_type(node.type.schema, node["data_type"]), _dims(node), node)
    if not node["data_type"]:
        return tensor.fail("it has no data type")
    return tensor if _typed_field(node) else tensor.fail_for_unknown_type()


def _inline_tensor(node: Node, name: str) -> Tensor:
    tensor, field, filled = _declared(node, name), _typed_field(node), _filled_fields(node)
    tensor.stored_bytes = size = sum(payload_bytes(node, each) for each in filled)
    if field is None:
        return tensor
    if node.has("segment"):
        return tensor.pass_over("it is one segment of a larger tensor, which ONNX cannot join")
    if len(filled) > 1:
        return tensor.fail(f"it has values in {listed(filled)}, where ONNX allows one field")
    if filled == ["raw_data"]:
        return _with_raw_data(tensor, node.blob("raw_data"), "raw_data")
    if not filled and tensor.count and (cut := cut_payload(node, "raw_data")).size:
        return _with_raw_data(tensor, cut, "raw_data")
    if filled not in ([], [field]):
        return tensor.fail(f"it has values in {filled[0]}, where {tensor.dtype} uses {field}")
    elements = listed_elements(node, field, tensor.type.width)
    if _packs_entries(tensor.type):
        elements = Packed(elements, tensor.type.bits, tensor.count)
    return tensor.store(elements, field, size)


def _with_raw_data(tensor: Tensor, data: Source, storage: str) -> Tensor:
    type = tensor.type
    if not type.is_numeric:
        return tensor.fail("ONNX allows strings only in string_data")
    tensor.check_size(data.size, tensor.nbytes)
    words = Fixed(data, type.width)
    elements = Packed(words, type.bits, tensor.count) if type.bits < 8 else words
    return tensor.store(elements, storage, data.size)


def _external_entries(node: Node) -> dict[str, str]:
    return {entry["key"]: entry["value"] for entry in node.each("external_data")}


def data_file_of(node: Node) -> str | None:
    """The path of a TensorProto's external data, if it has any."""
    return _external_entries(node).get("location") if node.has("external_data") else None


def _with_external_data(tensor: Tensor, node: Node, folder: Folder) -> Tensor:
    entries = _external_entries(node)
    location = entries.get("location", "")
    numbers = entries.get("offset") or "0", entries.get("length") or str(tensor.nbytes)
    if not location or not all(re.fullmatch(r"\s*\d{1,20}\s*", text) for text in numbers):
        return tensor.fail("its external data lacks a location, or a decimal offset and length")
    offset, length = map(int, numbers)
    quoted = repr(shortened(location, 200))
    tensor.storage = location
    if not is_inside(location):
        remedy = "Such a path is never followed. Save the model with its data beside it."
        return tensor.fail(f"its data file {quoted} is outside its folder", "unsafe-path", remedy)
    source = folder.named_in(node.source.name, location)
    notice = pointer_notice(source) if source else None
    if source is None or notice:
        tensor.stored_bytes = min(length, tensor.nbytes)
        remedy = notice or "Keep that file beside this one, and open the two together."
        return tensor.fail(f"its data file {quoted} is missing", "missing-file", remedy)
    # Writers that leave the length at zero mean the tensor's own.
    end = offset + (length or tensor.nbytes)
    data = Slice(source, min(offset, source.size), min(end, source.size))
    tensor.external = [data.place(0, data.size)]
    _with_raw_data(tensor, data, location)
    if end > source.size:
        tensor.report_cut(source, end)
    return tensor
