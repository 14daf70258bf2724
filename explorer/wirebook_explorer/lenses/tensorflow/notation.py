"""TensorFlow's small messages as its users write them: shapes, types, attributes, structures."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from itertools import accumulate, islice
from typing import Any

from wirebook_explorer.core.limits import MAX_DEPTH
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.models.quoting import listing, quoted, quoted_field
from wirebook_explorer.lenses.models.value_types import Shape
from wirebook_explorer.lenses.tensorflow import tensor
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.values import shortest_float32

NEEDS = (
    *tensor.NEEDS,
    *fields_of("tensorflow.FullTypeDef", "type_id args attr s i"),
    *fields_of("tensorflow.AttrValue", "value s i f b type shape tensor list func placeholder"),
    *fields_of("tensorflow.AttrValue.ListValue", "s i f b type shape tensor func"),
    *fields_of("tensorflow.NameAttrList", "name"),
    *fields_of("tensorflow.NodeDef", "name op input"),
    *fields_of("tensorflow.FunctionDef", "signature"),
    *fields_of("tensorflow.OpDef", "name"),
    *fields_of(
        "tensorflow.StructuredValue",
        "none_value float64_value int64_value string_value bool_value tensor_shape_value "
        "tensor_dtype_value tensor_spec_value type_spec_value bounded_tensor_spec_value list_value "
        "tuple_value dict_value named_tuple_value tensor_value numpy_value kind",
    ),
    *fields_of("tensorflow.TensorSpecProto", "name shape dtype"),
    *fields_of("tensorflow.BoundedTensorSpecProto", "name shape dtype minimum maximum"),
    *fields_of("tensorflow.TypeSpecProto", "type_spec_class type_state type_spec_class_name"),
    *fields_of("tensorflow", "ListValue.values TupleValue.values DictValue.fields"),
    *fields_of("tensorflow", "NamedTupleValue.name NamedTupleValue.values"),
    *fields_of("tensorflow.PairValue", "key value"),
)

_MOST_JOINED = 100
_DEEPEST = 24
_NOT_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*+"?|[^\[\]{}"]+', re.DOTALL)


def one_line(node: Node) -> str | None:
    write = _ONE_LINE_WRITERS.get(node.type.full_name)
    return write(node) if write else None


def shape_of(shape: Node) -> Shape:
    if shape["unknown_rank"]:
        return None
    return [None if size < 0 else size for size in tensor.sizes_of(shape)]


def dtype_of(node: Node, name: str = "dtype") -> str:
    return tensor.dtype_label(node.type.schema, node[name])


def full_type(node: Node, depth: int = 0) -> str:
    """`TENSOR[FLOAT]`."""
    if depth > _DEEPEST:
        return "…"
    name = node.enum_name("type_id").removeprefix("TFT_")
    kind = node.which("attr")
    literal = repr(node[kind]) if kind else ""
    arguments = _joined(full_type(argument, depth + 1) for argument in node.each("args"))
    inside = ", ".join(filter(None, [literal, arguments]))
    return f"{name}[{inside}]" if inside else name


def attribute(value: Node) -> str:
    """An AttrValue."""
    kind = value.which("value")
    if kind is None:
        return "unset"
    if kind == "s":
        return quoted_field(value, kind)
    if kind == "placeholder":
        return f"${value[kind]}"
    if kind != "list":
        return _attribute_writer(value, kind)(value[kind])
    values = value["list"]
    kinds = [field.key for field in values.present()]
    return " ".join(listing(values, k, _attribute_writer(value, k)) for k in kinds) or "[]"


def _attribute_writer(value: Node, kind: str) -> Callable[..., str]:
    writers: dict[str, Callable[..., str]] = {
        "s": quoted,
        "f": lambda number: str(shortest_float32(number)),
        "b": lambda flag: str(flag).lower(),
        "type": lambda number: tensor.dtype_label(value.type.schema, number),
        "shape": tensor.shape_label,
        "tensor": _tensor,
        "func": lambda function: function["name"],
    }
    return writers.get(kind, str)


def structure(value: Node, depth: int = 0) -> str:
    """A StructuredValue as Python."""
    kind = value.which("kind")
    if kind in (None, "none_value"):
        return "None"
    if kind == "tensor_dtype_value":
        return dtype_of(value, kind)
    inner = value[kind]
    if not isinstance(inner, Node):
        return repr(inner)
    if kind == "tensor_shape_value":
        sizes = shape_of(inner)
        return f"TensorShape({sizes})"
    if kind in ("tensor_value", "numpy_value"):
        return f"{'Tensor' if kind == 'tensor_value' else 'array'}({_tensor(inner)})"
    if depth > _DEEPEST or inner.type.full_name not in _CONTAINERS:
        return "…"
    return _CONTAINERS[inner.type.full_name](inner, depth + 1)


def json_object(text: str) -> dict[str, Any]:
    """Parse a Keras configuration. Empty if it is no JSON object, or too deep for a browser."""
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in _NOT_BRACKETS.sub("", text))
    try:
        value = json.loads(text) if max(depths, default=0) <= MAX_DEPTH else None
    except ValueError:
        value = None
    return value if isinstance(value, dict) else {}


def _tensor(node: Node) -> str:
    return tensor.tensor_from(node, "").preview()


def _joined(texts: Iterable[str]) -> str:
    shown = list(islice(texts, _MOST_JOINED + 1))
    if len(shown) > _MOST_JOINED:
        shown[-1] = "…"
    return ", ".join(shown)


def _values(node: Node, depth: int) -> str:
    return _joined(structure(value, depth) for value in node.each("values"))


def _list(node: Node, depth: int = 0) -> str:
    return f"[{_values(node, depth)}]"


def _tuple(node: Node, depth: int = 0) -> str:
    comma = "," if len(node.spans("values")) == 1 else ""
    return f"({_values(node, depth)}{comma})"


def _dict(node: Node, depth: int = 0) -> str:
    fields = node["fields"]
    pairs = (f"{key!r}: {structure(fields[key], depth)}" for key in sorted(fields))
    return "{" + _joined(pairs) + "}"


def _named_tuple(node: Node, depth: int = 0) -> str:
    pairs = (f"{pair['key']}={structure(pair['value'], depth)}" for pair in node.each("values"))
    return f"{node['name']}({_joined(pairs)})"


def _spec_arguments(node: Node) -> str:
    shape = shape_of(node["shape"])
    sizes = "<unknown>" if shape is None else tuple(shape)
    return f"shape={sizes}, dtype={dtype_of(node)}, name={node['name'] or None!r}"


def _tensor_spec(node: Node, depth: int = 0) -> str:
    return f"TensorSpec({_spec_arguments(node)})"


def _bounded_spec(node: Node, depth: int = 0) -> str:
    bounds = f"minimum={_tensor(node['minimum'])}, maximum={_tensor(node['maximum'])}"
    return f"BoundedTensorSpec({_spec_arguments(node)}, {bounds})"


def _type_spec(node: Node, depth: int = 0) -> str:
    built_in_name = node.enum_name("type_spec_class").title().replace("_", "")
    name = node["type_spec_class_name"] or built_in_name
    state = node["type_state"]
    if state.which("kind") == "tuple_value":
        return f"{name}({_values(state['tuple_value'], depth)})"
    return f"{name}({structure(state, depth)})"


def _node(node: Node) -> str:
    return f"{node['name']} = {node['op']}({listing(node, 'input')[1:-1]})"


_CONTAINERS: dict[str, Callable[..., str]] = {
    "tensorflow.ListValue": _list,
    "tensorflow.TupleValue": _tuple,
    "tensorflow.DictValue": _dict,
    "tensorflow.NamedTupleValue": _named_tuple,
    "tensorflow.TensorSpecProto": _tensor_spec,
    "tensorflow.BoundedTensorSpecProto": _bounded_spec,
    "tensorflow.TypeSpecProto": _type_spec,
}
_ONE_LINE_WRITERS: dict[str, Callable[[Node], str]] = {
    **_CONTAINERS,
    "tensorflow.StructuredValue": structure,
    "tensorflow.TensorShapeProto": tensor.shape_label,
    "tensorflow.TensorProto": _tensor,
    "tensorflow.FullTypeDef": full_type,
    "tensorflow.AttrValue": attribute,
    "tensorflow.NodeDef": _node,
    "tensorflow.FunctionDef": lambda function: function["signature"]["name"],
    "tensorflow.OpDef": lambda op: op["name"],
}
