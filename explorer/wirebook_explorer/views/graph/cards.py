"""The words and colours of each box and edge in a plan."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any

from wirebook_explorer.core.wording import counted, shortened
from wirebook_explorer.views.graph.folding import Folded
from wirebook_explorer.views.graph.model import LONGEST_RESTATEMENT, Entry, Graph
from wirebook_explorer.views.graph.plans import Box, EdgeGroup, Plan

_MOST_ROWS = 5
_MOST_ENTRIES = 8
_TITLE = 34
_SUBTITLE = 30
_ONE_LINE = 24
"""An op and a name that are this short together share the header."""


def printable(text: str, limit: int) -> str:
    """One short line, free of the characters that XML forbids or that reorder their neighbours."""
    text = shortened(text, limit)
    return text if text.isprintable() else "".join(c if c.isprintable() else "�" for c in text)


def ending(name: str, limit: int) -> str:
    """The end of a name, which is what tells it from its neighbours."""
    return printable(name if len(name) <= limit else "…" + name[1 - limit :], limit)


def card(folded: Folded, plan: Plan, box: Box, number: Callable[[Entry], int]) -> dict[str, Any]:
    """What the page draws for one box. `number` gives the id by which it can ask for a graph."""
    graph, vertex = folded.graph, box.vertices[0]
    inner = graph.inner(vertex)[:_MOST_ENTRIES] if box.kind == "vertex" else []
    common = {
        "vertex": vertex,
        "kind": box.kind,
        "name": printable(box.path or graph.names[vertex], 400),
        "family": "other",
        "tag": "",
        "subtitle": "",
        "rows": [],
        "entries": [{"graph": number(e), "title": printable(e.title, 200)} for e in inner],
    }
    if box.kind == "outside":
        return common | {"title": ending(box.path or graph.ops[vertex], _SUBTITLE)}
    if box.kind == "scope":
        return common | _scope_card(graph, plan, box)
    return common | _vertex_card(folded, plan, vertex)


def edge_label(graph: Graph, edge_group: EdgeGroup) -> str:
    if edge_group.control or edge_group.count > 1:
        return ""
    return printable(graph.edge_label(edge_group.source, edge_group.target), _SUBTITLE)


def _within(name: str, scope: str) -> str:
    return name.lstrip("/").removeprefix(f"{scope}/")


def _scope_card(graph: Graph, plan: Plan, box: Box) -> dict[str, Any]:
    ops = Counter(graph.ops[v] for v in box.vertices if graph.roles[v] == "operation")
    # A layer says more about a scope than the arithmetic around it does.
    telling = sorted(ops, key=lambda op: (graph.family_of(op) != "layer", -ops[op]))[:3]
    size = counted(ops.total(), "operation") if ops else counted(len(box.vertices), "value")
    return {
        "scope": box.path,
        "family": graph.family_of_scope(ops),
        "title": ending(_within(box.path, plan.scope), _TITLE),
        "subtitle": size,
        "rows": [[printable(op, 24), f"×{ops[op]:,}"] for op in telling],
    }


def _vertex_card(folded: Folded, plan: Plan, vertex: int) -> dict[str, Any]:
    graph = folded.graph
    name, op, role = graph.names[vertex], graph.ops[vertex], graph.roles[vertex]
    constants = folded.constants(vertex)
    listed = constants if len(constants) <= _MOST_ROWS else constants[: _MOST_ROWS - 1]
    rows = [[_short_name(graph, c), _constant_label(graph, c)] for c in listed]
    if len(listed) < len(constants):
        rows.append([f"{len(constants) - len(listed):,} more", ""])
    if role != "operation":
        label = printable(graph.value_label(vertex), _TITLE)
        title = ending(_within(name, plan.scope) or op, _TITLE)
        return {"kind": role, "title": title, "subtitle": label, "rows": rows}
    name = _within(name, plan.scope)
    if name == op:
        name = ""
    line_for_name = "tag" if len(name) + len(op) <= _ONE_LINE else "subtitle"
    return {
        "kind": role,
        "family": graph.family_of(op),
        "title": printable(op or "(no op)", _TITLE),
        line_for_name: ending(name, _SUBTITLE),
        "rows": rows,
    }


def _origin(graph: Graph, vertex: int) -> int:
    """The constant that a folded vertex restates."""
    for _ in range(LONGEST_RESTATEMENT):
        if graph.ops[vertex] in graph.passes_constants and graph.sources[vertex]:
            vertex = graph.sources[vertex][0]
    return vertex


def _short_name(graph: Graph, vertex: int) -> str:
    name = graph.names[_origin(graph, vertex)]
    return ending(name.rpartition("/")[2] or graph.ops[vertex], 18)


def _constant_label(graph: Graph, vertex: int) -> str:
    return printable(graph.value_label(vertex) or graph.ops[vertex], 22)
