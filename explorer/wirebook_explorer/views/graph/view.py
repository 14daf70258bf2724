"""The graph as the page asks for it: one scene at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from wirebook_explorer.core.jobs import Job, Progress, Shared
from wirebook_explorer.core.source import Place
from wirebook_explorer.core.wording import counted
from wirebook_explorer.views.base import View, action
from wirebook_explorer.views.graph import cards, finding, plans, scopes
from wirebook_explorer.views.graph.folding import Folded, fold, without_arithmetic
from wirebook_explorer.views.graph.grouping import Grouping, hides_nearly_all
from wirebook_explorer.views.graph.model import Entry, Graph
from wirebook_explorer.views.graph.plans import Mode, Plan

_MOST_MATCHES = 50
_FEW_VERTICES = 48
"""A graph of up to this many opens whole, with its shape arithmetic."""
_CLUTTER = 0.05
"""The share of a graph that its shape arithmetic must take to be hidden at first."""


class GraphView(View):
    """`entries` are the graphs on offer. `trail` leads from one of them to the one shown first."""

    kind = "graph"

    def __init__(self, title: str, entries: Sequence[Entry], trail: Sequence[Entry] = ()) -> None:
        self.title = title
        self._offered, self._trail = entries, trail or entries[:1]
        self._numbers: dict[Entry, int] = {}
        self._entries: list[Entry] = []
        self._folded: dict[int, Shared[Folded]] = {}
        self._grouped: dict[int, Shared[tuple[Grouping, Grouping]]] = {}

    def describe(self) -> dict[str, Any]:
        return {
            "graphs": [self._link(entry) | {"group": entry.group} for entry in self._offered],
            "trail": [self._link(entry) for entry in self._trail],
        }

    @action
    def scene(
        self,
        graph: int,
        mode: Mode | None = None,
        scope: str = "",
        focus: int | None = None,
        unfold: bool = False,
        arithmetic: bool | None = None,
    ) -> Job[dict[str, Any]]:
        """What to draw, in `mode` where that is possible. The vertex `focus` will be in it.

        `unfold` draws every instance of a repeated block. `arithmetic` says whether to draw what
        only computes shapes; by default it is drawn unless that would clutter the picture.
        """
        full, brief = yield from self._groupings(graph)
        focus = None if focus is None else full.folded.host(focus)
        if arithmetic is None:
            size = len(full.folded.visible)
            arithmetic = size <= _FEW_VERTICES or len(brief.folded.arithmetic) < size * _CLUTTER
        arithmetic = arithmetic or focus in brief.folded.arithmetic
        grouping = full if arithmetic else brief
        folded = grouping.folded
        if focus is not None:
            scope = grouping.scope_showing(focus)
        whole = yield from plans.whole(folded)
        plan = yield from _choose(grouping, whole, mode, scope, focus, unfold)
        described = yield from self._described(grouping, plan)
        centre = _entrance(folded) if focus is None and plan.boxes and not plan.scope else focus
        has_scopes = plan.mode == "scopes" or (yield from _has_scopes(grouping))
        offered = {"whole": whole is not None, "scopes": has_scopes, "nearby": bool(plan.boxes)}
        instances = [
            {"title": cards.ending(path.rpartition("/")[2], 60), "scope": inner}
            for path, inner in (yield from grouping.instances(plan.scope))
        ]
        return described | {
            "mode": plan.mode,
            "modes": [name for name, possible in offered.items() if possible],
            "scope": plan.scope,
            "instances": instances,
            "unfold": unfold if plan.has_repeats else None,
            "arithmetic": arithmetic if brief is not full else None,
            "note": _note(folded, plan, mode) + _hidden_note(folded),
            "start": next((i for i, box in enumerate(plan.boxes) if centre in box.vertices), None),
        }

    @action
    def search(self, graph: int, query: str) -> Job[dict[str, Any]]:
        """The best matches in every graph on offer, those in `graph` before their equals."""
        found = yield from finding.by_words(self._starting_with(graph), query)
        matches = []
        for match in found[:_MOST_MATCHES]:
            matches.append((yield from self._described_match(match)))
        return {"total": len(found), "matches": matches}

    @action
    def locate(self, graph: int, place: dict[str, Any]) -> Job[dict[str, Any] | None]:
        """The vertex that a selection lies in, if there is one; in `graph` where possible."""
        match = yield from finding.by_place(self._starting_with(graph), Place(**place))
        return (yield from self._described_match(match)) if match else None

    @action
    def inspect(self, graph: int, vertex: int) -> Job[dict[str, Any]]:
        read = yield from self._entries[graph].graph.wait()
        return {"place": read.place(vertex), "detail": read.detail(vertex)}

    def _starting_with(self, graph: int) -> list[Entry]:
        return list(dict.fromkeys([self._entries[graph], *self._offered]))

    def _described_match(self, match: finding.Match) -> Job[dict[str, Any]]:
        folded = yield from self._fold(self._number(match.entry))
        return (yield from self._described_vertex(match.entry, match.vertex)) | {
            "name": cards.ending(match.name, 60),
            "op": cards.printable(folded.graph.ops[match.vertex], 40),
        }

    def _described_vertex(self, entry: Entry, vertex: int) -> Job[dict[str, Any]]:
        folded = yield from self._fold(self._number(entry))
        return self._link(entry) | {"vertex": vertex, "host": folded.host(vertex)}

    def _number(self, entry: Entry) -> int:
        if entry not in self._numbers:
            self._numbers[entry] = len(self._entries)
            self._entries.append(entry)
        return self._numbers[entry]

    def _link(self, entry: Entry) -> dict[str, Any]:
        return {"graph": self._number(entry), "title": cards.printable(entry.title, 200)}

    def _fold(self, number: int) -> Job[Folded]:
        def read() -> Job[Folded]:
            graph: Graph = yield from self._entries[number].graph.wait()
            return (yield from fold(graph))

        return self._folded.setdefault(number, Shared(read)).wait()

    def _groupings(self, number: int) -> Job[tuple[Grouping, Grouping]]:
        """A graph with its shape arithmetic and without it: one object twice, if it has none."""

        def group() -> Job[tuple[Grouping, Grouping]]:
            folded = yield from self._fold(number)
            paths, brief = (yield from folded.graph.scopes.wait()), without_arithmetic(folded)
            full = Grouping(folded, paths, brief)
            return full, full if brief is folded else Grouping(brief, paths, brief)

        return self._grouped.setdefault(number, Shared(group)).wait()

    def _described(self, grouping: Grouping, plan: Plan) -> Job[dict[str, Any]]:
        folded, described = grouping.folded, []
        for index in range(len(plan.boxes)):
            if index % 32 == 31:
                yield Progress("Labelling the graph", index, len(plan.boxes))
            described.append(cards.card(folded, grouping.paths, plan, index, self._number))
        if plan.mode == "nearby":
            shown = {box.vertices[0] for box in plan.boxes}
            for card in described:
                card["moreAbove"] = len(set(folded.before(card["vertex"])) - shown)
                card["moreBelow"] = len(set(folded.after(card["vertex"])) - shown)
        edges = []
        for index, (pair, edge_group) in enumerate(plan.edge_groups.items()):
            if index % 64 == 63:
                yield Progress("Labelling the graph", index, len(plan.edge_groups))
            source, target = pair
            edge = {"from": source, "to": target, "back": pair in plan.arrangement.back}
            label = cards.edge_label(folded.graph, edge_group)
            edges.append(
                edge | {"control": edge_group.control, "count": edge_group.count, "label": label}
            )
        return {"cards": described, "edges": edges, "chains": plan.arrangement.chains}


def _choose(
    grouping: Grouping,
    whole: Plan | None,
    mode: Mode | None,
    scope: str,
    focus: int | None,
    unfold: bool,
) -> Job[Plan]:
    """The plan for `mode`, or the nearby vertices if that is too much to lay out.

    With no mode, the order of preference is: the whole graph if it is small, its scopes if they
    at least halve it, the whole graph if it is tidy, its scopes if they simplify it at all, the
    whole graph if its cost is bearable, and the nearby vertices.
    """
    folded = grouping.folded
    if whole and (mode == "whole" or not whole.boxes):
        return whole
    tidy = whole if whole and mode is None and whole.is_tidy else None
    if tidy and len(tidy.boxes) <= _FEW_VERTICES:
        return tidy
    if mode != "nearby":
        scoped = yield from grouping.plan(scope, unfold)
        most = len(folded.visible) // 2 if tidy else len(folded.visible) - 1
        if scoped and mode == "scopes":
            return scoped
        if scoped and tidy and hides_nearly_all(scoped):
            return tidy
        if scoped and len(scoped.boxes) <= most and scoped.costs_under(plans.MAX_COST // 2):
            return scoped
        if whole and mode is None and whole.costs_under(plans.MAX_COST // 2):
            return whole
    if focus is None:
        inside = (v for v in folded.visible if scopes.holds(scope, grouping.paths[v]))
        focus = next(inside, _entrance(folded)) if scope else _entrance(folded)
    return (yield from plans.nearby(folded, focus))


def _has_scopes(grouping: Grouping) -> Job[bool]:
    """Whether grouping by scope can be drawn, and leaves fewer boxes than there are vertices."""
    top = yield from grouping.plan("")
    return top is not None and len(top.boxes) < len(grouping.folded.visible)


def _entrance(folded: Folded) -> int:
    """Where a reader starts: the first input that is used, or else the first vertex that is."""
    roles, consumers = folded.graph.roles, folded.consumers
    used = (vertex for vertex in folded.visible if consumers[vertex])
    first = next(used, folded.visible[0])
    if roles[first] == "input":
        return first
    return next((vertex for vertex in used if roles[vertex] == "input"), first)


def _note(folded: Folded, plan: Plan, asked: Mode | None) -> str:
    roles = folded.graph.roles
    total = counted(sum(roles[vertex] == "operation" for vertex in folded.visible), "operation")
    if plan.mode == "whole":
        return total
    shown = sum(
        roles[vertex] == "operation"
        for box in plan.boxes
        if box.kind != "outside"
        for vertex in box.vertices
    )
    if plan.mode == "scopes":
        return f"{shown:,} of {total}" if plan.scope else f"{total}, by scope"
    return f"Nearest {shown:,} of {total}" + ("" if asked == "nearby" else ": too many to draw")


def _hidden_note(folded: Folded) -> str:
    hidden = len(folded.arithmetic)
    return f"; {hidden:,} more only compute shapes" if hidden else ""
