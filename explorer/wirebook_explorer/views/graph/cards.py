"""The words and colours of each box and edge in a plan."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from string import digits
from typing import Any

from wirebook_explorer.core.wording import counted, shortened
from wirebook_explorer.views.graph import scopes
from wirebook_explorer.views.graph.folding import Folded
from wirebook_explorer.views.graph.model import LONGEST_RESTATEMENT, Entry, Graph
from wirebook_explorer.views.graph.plans import Box, EdgeGroup, Plan

_DIMENSION = re.compile(r"(?<=[\[× (*+])[A-Za-z]\w*")
_MOST_ROWS = 5
_MOST_LANDMARKS = 12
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


def card(
    folded: Folded, paths: list[str], plan: Plan, index: int, number: Callable[[Entry], int]
) -> dict[str, Any]:
    """What the page draws for one box.

    `paths` has each vertex's scope, and `number` gives the id by which the page asks for a graph.
    """
    graph, box = folded.graph, plan.boxes[index]
    vertex = box.vertices[0]
    inner = graph.inner(vertex)[:_MOST_ENTRIES] if box.kind == "vertex" else []
    described: dict[str, Any] = {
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
        around = scopes.parent(box.path) if len(box.path) > _SUBTITLE else ""
        described["title"] = ending(_box_name(graph, box, around), _SUBTITLE)
    elif box.kind == "scope":
        described |= _scope_card(folded, paths, plan, box)
    else:
        described |= _vertex_card(folded, _own_name(graph, paths, vertex, plan), vertex)
    if index in plan.undrawn:
        described["rows"] += _undrawn_rows(graph, plan, index)
    return described


def edge_label(graph: Graph, edge_group: EdgeGroup) -> str:
    if edge_group.control or not edge_group.is_one_value:
        return ""
    return _shape(graph.edge_label(edge_group.source, edge_group.target), _SUBTITLE)


def _shape(label: str, limit: int) -> str:
    """A shape that is too long loses the ends of its dimensions' names, and none of its numbers."""
    brief = label
    for letters in (8, 5, 3):
        if len(brief) > limit:
            brief = _DIMENSION.sub(partial(_first_word, letters), label)
    return printable(brief, limit + 10)


def _first_word(letters: int, name: re.Match[str]) -> str:
    start = name[0].partition("_")[0][:letters]
    return f"{start}…" if len(start) + 1 < len(name[0]) else name[0]


def _box_name(graph: Graph, box: Box, within: str) -> str:
    vertex = box.vertices[0]
    name = scopes.title(box.path, within, graph.separator)
    return name or graph.names[vertex] or graph.ops[vertex]


def _own_name(graph: Graph, paths: list[str], vertex: int, plan: Plan) -> str:
    """A vertex's name or, in a drawing by scope, as much of it as the open scope leaves unsaid."""
    name = graph.names[vertex].lstrip("/")
    if plan.mode != "scopes" or not paths[vertex]:
        return name
    scope = scopes.title(paths[vertex], plan.stem, graph.separator)
    own = name.rpartition("/")[2]
    says_no_more = not scopes.parent(name) or own.startswith(graph.ops[vertex])
    both = f"{scope}/{own}".lstrip("/")
    return scope if scope and (says_no_more or len(both) > _SUBTITLE) else both


def _undrawn_rows(graph: Graph, plan: Plan, index: int) -> Iterator[list[str]]:
    for leads_in, word in ((True, "also from"), (False, "also to")):
        others = [plan.boxes[other] for side, other in plan.undrawn[index] if side == leads_in]
        if len(others) == 1:
            yield [word, ending(_box_name(graph, others[0], plan.stem), 22)]
        elif others:
            yield [word, f"{len(others):,} others"]


def _scope_card(folded: Folded, paths: list[str], plan: Plan, box: Box) -> dict[str, Any]:
    """A closed scope lists its landmarks or, if they are too many, counts its operations."""
    graph, first = folded.graph, box.instances[0] if box.instances else box
    operations = [vertex for vertex in first.vertices if graph.roles[vertex] == "operation"]
    ops = Counter(graph.ops[vertex] for vertex in operations)
    size = counted(len(operations), "op") if ops else counted(len(first.vertices), "value")
    landmarks = list(islice(filter(graph.is_landmark, operations), _MOST_LANDMARKS + 1))
    if len(landmarks) > _MOST_LANDMARKS:
        # A layer says more about a scope than the arithmetic around it does.
        telling = sorted(ops, key=lambda op: (graph.family_of(op) != "layer", -ops[op]))[:3]
        rows = [[printable(op, 24), f"×{ops[op]:,}"] for op in telling]
    else:
        rows = [_landmark_row(folded, paths, vertex, box.path) for vertex in landmarks]
    name = _box_name(graph, box, plan.stem)
    described = {
        "scope": box.path,
        "family": graph.family_of_scope(box.path.rpartition("/")[2], ops),
        "title": ending(name, _TITLE),
        "tag": size,
        "rows": rows,
    }
    if not box.instances:
        is_one_layer = len(landmarks) == 1 and paths[landmarks[0]] == box.path
        return described | ({"tag": " ".join(rows[0]), "rows": []} if is_one_layer else {})
    first_name, last = (each.path.rpartition("/")[2] for each in (first, box.instances[-1]))
    stem = first_name.rstrip(digits)
    if stem != first_name and last.rstrip(digits) == stem:
        name, extent = f"{name}–{last.removeprefix(stem)}", ""
    else:
        extent = f", up to {ending(last, _SUBTITLE)}"
    return described | {
        "title": ending(name, _TITLE),
        "tag": f"×{len(box.instances):,}",
        "subtitle": f"{size} each{extent}",
        "repeats": len(box.instances),
    }


def _landmark_row(folded: Folded, paths: list[str], vertex: int, scope: str) -> list[str]:
    """Where in the scope an operation is, and its op with the shape of its first weights."""
    graph = folded.graph
    place = ending(scopes.title(paths[vertex], scope, graph.separator), _SUBTITLE)
    op = printable(graph.ops[vertex], 24)
    weights = "".join(_constant_label(graph, each) for each in folded.constants(vertex)[:1])
    weights = weights if weights.startswith("[") else ""
    return [place, f"{op} {weights}".strip()] if place else [op, weights]


def _vertex_card(folded: Folded, name: str, vertex: int) -> dict[str, Any]:
    graph = folded.graph
    op, role = graph.ops[vertex], graph.roles[vertex]
    constants = folded.constants(vertex)
    listed = constants if len(constants) <= _MOST_ROWS else constants[: _MOST_ROWS - 1]
    rows = [[_short_name(graph, c), _constant_label(graph, c)] for c in listed]
    if len(listed) < len(constants):
        rows.append([f"{len(constants) - len(listed):,} more", ""])
    if awaited := sum(folded.hidden[source] for source in graph.controls.get(vertex, ())):
        rows.append(["runs after", counted(awaited, "constant")])
    if role != "operation":
        label = _shape(graph.value_label(vertex), _TITLE + 10)
        title = ending(name or op, _TITLE)
        return {"kind": role, "title": title, "subtitle": label, "rows": rows}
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
