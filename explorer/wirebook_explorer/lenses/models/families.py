"""What an operation's name says of it, in any format: its family, and its part in a drawing."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from functools import lru_cache

from wirebook_explorer.lenses.models.weights import INDEX_TYPES
from wirebook_explorer.tensors.elements import UnreadableError
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.graph.model import Graph
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import payload

_PATTERNS = {
    "control": r"^(stateless)?(if|while|case)$|^(loop|scan|loopcond|noop|assert|exit|enter)$"
    r"|^(ref)?(switch|merge|nextiteration)$|call$",
    "state": r"variable|^assign|^varhandle|^resource|^apply|^save|^restore|table|queue|iterator"
    r"|dataset|tensorarray|tensorlist|summary$|^random|checkpoint",
    "activation": r"^[a-z]{0,12}elu6?(grad)?$|sigmoid|^tanh|soft(max|plus|sign)|swish|^mish$"
    r"|^hardmax$|^clip",
    "normalisation": r"norm(ali[sz](ation|er))?(grad)?(v\d)?$|^lrn|dropout|^scaler$|quantize",
    "layer": r"conv(?!ert)|matmul|gemm|^einsum$|lstm|^gru|rnn|attention|embed|^biasadd"
    r"|classifier$|regressor$|^treeensemble",
    "pooling": r"pool|^reduce|^(mean|sum|prod|max|min|all|any|argmax|argmin|topk(v2)?)$",
    "shape": r"shape|concat|split|slice|squeeze|transpose|flatten|expand|gather|scatter|pack$"
    r"|^(pad|mirrorpad|tile|cast|identity|resize|upsample|rank|size|fill|range|broadcast|reverse)"
    r"|tospace|todepth|tobatch",
    "arithmetic": r"^(add[nv]?2?|sub|mul|neg|abs|pow|exp|log|log1p|r?sqrt|square.*|reciprocal|erf"
    r"|.*div|.*mod|floor|ceil|round|sign|a?(sin|cos|tan)h?|m(ax|in)imum|(not)?equal|less.*"
    r"|greater.*|logical.*|and|or|xor|not|select(v2)?|where|cumsum)$",
}
_SCOPE_NAMES = {
    r"embed": "layer",
    r"norm|(^|_)(bn|ln)": "normalisation",
    r"(^|_)act(ivation)?(_|$)|elu|silu|swish": "activation",
}
_TELLING = ("layer", "activation", "pooling")
_LOOK_UPS = frozenset({"Gather", "GatherV2", "ResourceGather", "GatherBlockQuantized"})
_LONGEST_NAME = 64
_LONGEST_SETTING = 16


@lru_cache(maxsize=1024)
def family_of(op: str) -> str:
    """The first family that fits, or `other`."""
    name = op[:_LONGEST_NAME].lower()
    return next((family for family, words in _PATTERNS.items() if re.search(words, name)), "other")


def tensor_likeness(tensor: Tensor, is_learnt: bool = False) -> Hashable:
    """A key for a constant: its type and shape, and its values if it is a setting.

    Settings are scalars and short lists of indices, such as an epsilon or a target shape. One whose
    values cannot be read gets None.
    """
    is_short = tensor.count <= _LONGEST_SETTING and tensor.dtype in INDEX_TYPES
    if is_learnt or (tensor.shape and not is_short):
        return tensor.label
    try:
        values = tensor.elements.first(tensor.count) if tensor.elements else None
    except UnreadableError:
        return None
    return None if values is None else (tensor.label, repr(values))


def encoded(message: Node) -> bytes:
    """A small message's bytes, to compare it with another."""
    ranges = map(payload, message.pieces)
    return b"".join(message.source.read(start, end - start) for start, end in ranges)


class OpGraph(Graph):
    """A graph whose operations have the names that are usual in machine learning."""

    measures = frozenset({"Shape", "ShapeN", "Size", "Rank"})
    picks_sizes = frozenset(
        {"Gather", "GatherV2", "Slice", "StridedSlice", "Split", "Unpack", "Identity", "Cast"}
        | {"Reshape", "Squeeze", "Unsqueeze", "ExpandDims", "ReduceProd", "Prod", "CastLike"}
        | {"Sqrt", "Reciprocal", "Floor", "Ceil", "Neg", "Not"}
    )
    combines_sizes = frozenset(
        {"Concat", "ConcatV2", "Pack", "Add", "AddV2", "Sub", "Mul", "Div", "RealDiv", "FloorDiv"}
        | {"Mod", "FloorMod", "Pow", "Min", "Max", "Minimum", "Maximum"}
        | {"Equal", "Less", "Greater", "Where", "Select", "SelectV2"}
    )

    def is_landmark(self, vertex: int) -> bool:
        """Layers, the softmax of attention, and look-ups in a stored table."""
        op, sources = self.ops[vertex], self.sources[vertex]
        if op in _LOOK_UPS:
            return bool(sources) and self.roles[sources[0]] == "constant"
        return op == "Softmax" or (family_of(op) == "layer" and not op.startswith("BiasAdd"))

    def family_of(self, op: str) -> str:
        return family_of(op)

    def family_of_scope(self, name: str, ops: Iterable[str]) -> str:
        """That of its most telling op or, where it only does arithmetic, what its name suggests."""
        families = set(map(family_of, ops))
        for words, family in _SCOPE_NAMES.items():
            if "layer" not in families and re.search(words, name[:_LONGEST_NAME].lower()):
                return family
        return next((family for family in _TELLING if family in families), "other")
