"""How a warning names the node or the graph that it is about."""

from __future__ import annotations

from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.wording import shortened
from wirebook_explorer.lenses.models.body import invalid_graph
from wirebook_explorer.lenses.onnx.nodes import Nodes


def named(name: str) -> str:
    return repr(shortened(name, 200))


def within(body: Nodes) -> str:
    """` in the function 'f'`, or nothing for the main graph."""
    if body.is_function:
        return f" in the function {named(body.title)}"
    return "" if body.outer is None else f" in the subgraph {named(body.title)}"


def node_name(body: Nodes, index: int) -> str:
    """`node 'conv1' (Conv)`. One without a name or an output goes by its position."""
    label = body.label(index)
    return f"node {named(label) if label else index} ({shortened(body.ops[index]) or 'no op'})"


def node_fault(body: Nodes, index: int, predicate: str) -> Problem:
    """`predicate` goes on from the node's name, to the end of the message."""
    message = f"The {node_name(body, index)}{within(body)} {predicate}"
    return invalid_graph(body.node(index), message)
