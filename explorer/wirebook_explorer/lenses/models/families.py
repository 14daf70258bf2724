"""Sorting operations into a few families, by name, so that each can have a colour."""

from __future__ import annotations

import re
from functools import lru_cache

from wirebook_explorer.views.graph.model import Graph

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
_LONGEST_NAME = 64


@lru_cache(maxsize=1024)
def family_of(op: str) -> str:
    """The first family that fits, or `other`."""
    name = op[:_LONGEST_NAME].lower()
    return next((family for family, words in _PATTERNS.items() if re.search(words, name)), "other")


class OpGraph(Graph):
    """A graph whose operations have the names that are usual in machine learning."""

    def family_of(self, op: str) -> str:
        return family_of(op)
