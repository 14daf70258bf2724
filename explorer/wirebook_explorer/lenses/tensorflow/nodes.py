"""One NodeDef: what it is known to produce, and everything about it for the detail pane."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.models.attributes import Attribute, attribute_facts
from wirebook_explorer.lenses.models.body import Body
from wirebook_explorer.lenses.models.value_types import Shape
from wirebook_explorer.lenses.models.views import field_facts, graph_link, sections, tensor_link
from wirebook_explorer.lenses.tensorflow import notation
from wirebook_explorer.lenses.tensorflow.debug_info import Frame, own_frame
from wirebook_explorer.lenses.tensorflow.tensor import tensor_from
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact, Group
from wirebook_explorer.wire.node import Node

NEEDS = fields_of("tensorflow.NodeDef", "name op input device attr experimental_type")

PLACEHOLDERS = frozenset({"Placeholder", "PlaceholderV2", "PlaceholderWithDefault", "_Arg"})
CONSTANT_OPS = frozenset({"Const", "HostConst"})
VARIABLES = frozenset({"Variable", "VariableV2", "VarHandleOp"})


def output_type(op: str, attributes: Mapping[str, Node]) -> str | None:
    """The data type of a placeholder or a constant. Any other node's needs its op's signature."""
    is_declared = op in PLACEHOLDERS or op in CONSTANT_OPS
    value = attributes.get("T" if op == "_Arg" else "dtype") if is_declared else None
    return notation.dtype_of(value, "type") if value and value.has("type") else None


def output_shape(op: str, attributes: Mapping[str, Node], port: int = 0) -> Shape:
    declared = attributes.get("shape") if op in PLACEHOLDERS or op in VARIABLES else None
    if declared is not None and declared.has("shape"):
        return notation.shape_of(declared["shape"])
    if "_output_shapes" in attributes:
        shapes = attributes["_output_shapes"]["list"]
        if port < len(shapes.spans("shape")):
            return notation.shape_of(shapes.element("shape", port))
    return None


def output_count(attributes: Mapping[str, Node]) -> int:
    """How many outputs a node has, or 0 if it does not record their shapes."""
    shapes = attributes.get("_output_shapes")
    return len(shapes["list"].spans("shape")) if shapes else 0


def called_functions(attributes: Mapping[str, Node]) -> Iterator[str]:
    for value in attributes.values():
        if value.has("func"):
            yield value["func"]["name"]
        elif value.has("list"):
            yield from (function["name"] for function in value["list"].each("func"))


def node_detail(
    node: Node,
    functions: Mapping[str, Body],
    frames: Sequence[Frame] = (),
    edges: Sequence[View] = (),
    declared: Mapping[str, Attribute] | None = None,
) -> View:
    """`edges` list its inputs and users as links. Without them its inputs are plain names.

    `declared` has the attributes of its op, if that is known.
    """
    facts = field_facts(node, op="Op", name="Name", device="Device")
    if node["op"] in functions:
        facts.append(Fact("Function", graph_link(functions[node["op"]]), node.place_of("op")))
    if node.has("experimental_type"):
        full_type = node["experimental_type"]
        facts.append(Fact("Full type", notation.full_type(full_type), full_type.place, code=True))
    if frames:
        facts.append(own_frame(list(frames)).fact("Source"))
    entries = node.entries("attr")
    names = sorted(entries, key=lambda name: (name.startswith("_"), name))
    given = (_attribute(node, entries[name], functions) for name in names)
    views = sections(Node=facts, Attributes=attribute_facts(given, declared or {}))
    views += edges or sections(
        Inputs=(
            Fact(input_label(index, name), name, node.place_of("input", index), code=True)
            for index, name in enumerate(node["input"])
        )
    )
    views += sections(Stack=(frame.fact() for frame in frames))
    return Group(views, title=node["name"])


def input_label(index: int, name: str) -> str:
    """An input's position, or `after` for a control dependency."""
    return "after" if name.startswith("^") else str(index)


def _attribute(node: Node, entry: Node, functions: Mapping[str, Body]) -> Fact:
    value = entry["value"]
    shown: str | View
    if value.has("tensor"):
        shown = tensor_link(tensor_from(value["tensor"], node["name"]))
    elif value.has("func") and value["func"]["name"] in functions:
        shown = graph_link(functions[value["func"]["name"]])
    else:
        shown = notation.attribute(value)
    return Fact(entry["key"], shown, entry.place, code=True)
