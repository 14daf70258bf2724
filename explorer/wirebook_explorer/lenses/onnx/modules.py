"""Which module of the original model each node came from, as far as its exporter tells."""

from __future__ import annotations

import re
from collections.abc import Iterable

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.lenses.base import fields_of
from wirebook_explorer.lenses.onnx.scope import Scope
from wirebook_explorer.views.graph import scopes
from wirebook_explorer.views.graph.model import batches
from wirebook_explorer.wire.node import Node

NEEDS = fields_of("onnx", "NodeProto.metadata_props")

_NAME_SCOPES, _NAMESPACE = "pkg.torch.onnx.name_scopes", "namespace"
_NO_MODULE = "_empty_nn_module_stack_from_metadata_hook"
"""What PyTorch records for a node that one of its own passes has added."""
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_DOT_BEFORE_A_WORD = re.compile(r"\.(?!\d+(?:\.|$))")
_WEIGHT = re.compile(r"([A-Za-z_][\w.]*)\.(?:weight|bias|gamma|beta|running_mean|running_var)\w*")
_SAMPLE = 16
_SERVE_THEIR_USERS = frozenset({"DynamicQuantizeLinear"})
"""A quantiser names these after the value that they take, which another layer made."""
_ROUND_THEIR_INPUT = frozenset({"QuantizeLinear", "DequantizeLinear"})
"""These are named after a value too, and so have no scope if that is one of the model's outputs."""


def module_paths(body: Scope) -> Job[tuple[list[str], str]]:
    """Each node's scope, and what joins the levels of one in its name.

    The evidence is, in order: a node's metadata, its name, its first output's name, its weights'
    names, such as `encoder.layer.3.output.dense.bias`, and the nodes around it.
    """
    known = yield from _from_metadata(body)
    is_dotted = any(known)
    for index, name in enumerate(body.names):
        outputs = body.outputs[index]
        if "/" not in name and outputs:
            name = outputs[0]
        if "/" in name and known[index] is None:
            known[index] = scopes.parent(name)
            is_dotted |= name[0] == "/"  # As PyTorch begins its names.
    is_dotted |= not any(known)
    known = _with_weights(body, known)
    if not any(known):
        return [""] * len(body), "/"
    yield Progress("Grouping by scope")
    makers = body.makers
    sources = [[makers[name] for name in names if name in makers] for names in body.inputs]
    found = scopes.inferred(known, sources)
    for index, op in enumerate(body.ops):
        if op in _SERVE_THEIR_USERS and (users := _users(body, index)):
            found[index] = scopes.common(found[user] for user in users)
        elif op in _ROUND_THEIR_INPUT and known[index] is None and sources[index]:
            found[index] = found[index] or found[sources[index][0]]
    return found, "." if is_dotted else "/"


def _from_metadata(body: Scope) -> Job[list[str | None]]:
    """Nodes are read only if one of a sample has metadata, since most models have none."""
    count = len(body)
    sample = range(0, count, count // _SAMPLE + 1)
    if not any(body.node(index).has("metadata_props") for index in sample):
        return [None] * count
    found: list[str | None] = []
    for batch in batches(count, 128):
        yield Progress("Reading nodes' metadata", batch.start, count)
        found += (_recorded_path(body.node(index)) for index in batch)
    return found


def _recorded_path(node: Node) -> str | None:
    """Both of PyTorch's keys list the modules from the outermost, and then the operation.

    `name_scopes` reads `['', 'layer1', 'layer1.0', 'relu']`, and `namespace` reads
    `: Net/layer1: Sequential/layer1.0: Block/relu: aten.relu.default`. A plain `namespace`, with
    no classes in it, is a path as it stands.
    """
    for entry in node.each("metadata_props"):
        key = entry["key"]
        if key == _NAME_SCOPES:
            modules = [single or double for single, double in _QUOTED.findall(entry["value"])][:-1]
        elif key == _NAMESPACE:
            levels = entry["value"].split("/")
            modules = [level.partition(": ")[0] for level in levels]
            modules = modules[:-1] if ": " in levels[-1] else modules
        else:
            continue
        return None if _NO_MODULE in modules else _path_of(modules)
    return None


def _path_of(modules: Iterable[str]) -> str:
    """`encoder/layer.3` for modules that each have their full name, as `encoder.layer.3`."""
    levels: list[str] = []
    outer = ""
    for module in filter(None, modules):
        own = module.removeprefix(f"{outer}.")
        if levels and own != module and own[:1].isdecimal():
            own = f"{levels.pop()}.{own}"
        levels += _DOT_BEFORE_A_WORD.split(own)
        outer = module
    return "/".join(filter(None, levels))


def _with_weights(body: Scope, known: list[str | None]) -> list[str | None]:
    """`known`, with gaps filled from the names of the weights that one node alone takes."""
    named = {
        name: _path_of([match[1]])
        for name in body.initializers
        if (match := _WEIGHT.fullmatch(name))
    }
    if not named:
        return known
    for index, inputs in enumerate(body.inputs):
        # Equal weights are stored once, and restated under the names that the others had.
        restated = _WEIGHT.fullmatch(body.outputs[index][0]) if body.outputs[index] else None
        if restated and body.ops[index] == "Identity":
            named[restated[0]] = _path_of([restated[1]])
        if known[index] is None:
            own = (name for name in inputs if name in named and len(body.users[name]) == 1)
            known[index] = next((named[name] for name in own), None)
    # A linear layer's matrix loses its name when it is transposed, but its bias keeps one.
    for index, inputs in enumerate(body.inputs):
        if body.ops[index] == "MatMul" and not body.initializers.keys().isdisjoint(inputs):
            users = _users(body, index)
            if known[index] is None and [body.ops[user] for user in users] == ["Add"]:
                known[index] = known[users[0]]
    return known


def _users(body: Scope, index: int) -> list[int]:
    return [user for name in body.outputs[index] for user in body.users.get(name, ())]
