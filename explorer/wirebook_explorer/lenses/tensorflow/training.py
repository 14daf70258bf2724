"""Telling a model's own variables from those that only its training needs."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from wirebook_explorer.lenses.models.weights import Purpose, Usage, Weights
from wirebook_explorer.tensors.tensor import Tensor

VARIABLES = "Variables"

_OPTIMISER_PARTS = (
    # What an optimiser, or its slots, are called.
    r"\.OPTIMIZER_SLOT|(\w+_)?optimi[sz]ers?|opt/_variables",
    "N?Adam(W|ax)?|(Proximal)?Adagrad(DA)?|Adadelta|Adafactor|(LARS)?Momentum|RMSProp|SGD|Ftrl",
    "ExponentialMovingAverage|adam_[mv]|beta[12]_power",
    # What it keeps, whatever it is called.
    "_iterations|(_current)?_?learning_rate|_momentums|_velocities",
    r"(iter|beta_[12]|decay|rho)/\.ATTRIBUTES",
)
_OPTIMISER = re.compile(rf"(^|/)({'|'.join(_OPTIMISER_PARTS)})(_\d+)?(/|$)", re.IGNORECASE)
_COUNTER = re.compile(r"(^|/)(global_step|save_counter|_?metrics|seed_generator)(/|$)")
_OPTIMISED = "/_trainable_variables/"
"""Keras 3's optimisers list the model's variables here, and a checkpoint may name them so."""


def variable_usage(name: str) -> Usage:
    """What a variable is for, by its name in a graph, its path among objects or its saved key.

    A checkpoint marks only TensorFlow 2's slots. The rest is known by the names that TensorFlow and
    Keras give to what they make, such as `dense/kernel/Adam_1` and `optimizer/_iterations`.
    """
    if _OPTIMISER.search(name) and _OPTIMISED not in name:
        return Usage(Purpose.OPTIMISER_STATE)
    return Usage(Purpose.COUNTERS if _COUNTER.search(name) else Purpose.PARAMETERS)


def variables_summary(tensors: Iterable[Tensor]) -> dict[str, Any]:
    """The saved variables that have names beside their keys, if any do. Parameters come first."""
    named = [tensor for tensor in tensors if tensor.variable]
    named.sort(key=lambda tensor: variable_usage(tensor.name).purpose is not Purpose.PARAMETERS)
    variables = [
        {"name": each.variable, "key": each.name, "type": each.dtype, "shape": list(each.shape)}
        for each in named
    ]
    return {"variables": variables} if variables else {}


def checkpoint_weights(tensors: Iterable[Tensor]) -> Weights:
    weights = Weights()
    for tensor in tensors:
        weights.add(VARIABLES, tensor, variable_usage(tensor.name))
    return weights
