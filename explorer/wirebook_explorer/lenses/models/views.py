"""The facts and tables of a model."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate, groupby, islice

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.source import Place
from wirebook_explorer.core.wording import byte_size, counted, shortened
from wirebook_explorer.lenses.models.body import Body, Target
from wirebook_explorer.lenses.models.model import Model, Port
from wirebook_explorer.lenses.models.value_types import dimensions
from wirebook_explorer.lenses.models.weights import CONSTANTS, Weights
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Fact, Facts, Group, Later, Text
from wirebook_explorer.views.graph.view import GraphView
from wirebook_explorer.views.table import Cell, Column, Row, Table
from wirebook_explorer.views.tensor import TensorView
from wirebook_explorer.wire.node import Node

_MOST_FACTS = 200
_MOST_PORTS = 12
_LONGEST_LABEL = 22
_BRIEF_VALUES = 4
_BRIEF_TEXT = 18
_LONGEST_VALUE = 2000


def ports_view(title: str, ports: Sequence[Port], body: Body) -> View:
    """A list, or a table when they are many or long. Each leads to its node in `body`."""
    if not ports:
        return Text("None.", "note", title)

    def target(port: Port) -> Target:
        found = body.source(port.tensor or port.name)
        return found or Target(port.place, partial(port_detail, "Name", port))

    def fact(port: Port) -> Fact:
        found = target(port)
        shown = link(port.label or "unknown", found)
        return Fact(port.name, shown, found.place, note=port.tensor, code=True)

    def row(index: int) -> Row:
        port = ports[index]
        return Row([port.name, port.label or "unknown"], target(port).place)

    if len(ports) <= _MOST_PORTS and all(len(port.name) <= _LONGEST_LABEL for port in ports):
        return Facts(title, [fact(port) for port in ports])
    columns = [Column("Name", code=True, width=26), Column("Type", code=True, width=16)]
    return Table(
        title, columns, len(ports), row, detail=lambda index: target(ports[index]).detail()
    )


def port_detail(role: str, port: Port) -> View:
    facts = [Fact(role, port.name, port.place), Fact("Type", port.label or "unknown", code=True)]
    if port.tensor:
        facts.append(Fact("Tensor", port.tensor, code=True))
    return Facts(port.name, facts)


def field_facts(node: Node, **labels: str) -> list[Fact]:
    """A fact for each of these fields that is set. `labels` maps fields' names to labels."""
    return [
        Fact(label, shortened(str(node[name]), _LONGEST_VALUE), node.place_of(name))
        for name, label in labels.items()
        if node[name]
    ]


def sections(**facts: Iterable[Fact]) -> list[View]:
    """A list for each title that has any facts, cut short if it is very long."""
    views: list[View] = []
    for title, found in facts.items():
        shown = list(islice(found, _MOST_FACTS + 1))
        if len(shown) > _MOST_FACTS:
            shown[-1] = Fact("…", "The field tree has the rest.")
        if shown:
            views.append(Facts(title.replace("_", " "), shown))
    return views


def brief(tensor: Tensor) -> str:
    """A tensor in a few characters: its values if they fit, or else its shape."""
    if tensor.count <= _BRIEF_VALUES and len(tensor.shape) <= 1 and tensor.is_complete:
        values = tensor.preview()
        if len(values) <= _BRIEF_TEXT and values != tensor.label:
            return f"= {values}"
    return dimensions(list(tensor.shape))


def tensor_link(tensor: Tensor) -> View:
    return Later(tensor.preview(), partial(TensorView, tensor), "opened")


def link(name: str, target: Target | None) -> str | View:
    """A name that selects its target and shows its detail. Plain text if it leads nowhere."""
    return Later(name, target.detail, "opened", target.place) if target else name


def weights_fact(label: str, tensor: Tensor, place: Place | None) -> Fact:
    """A node's input, shown as the first of the stored values that it stands for."""
    note = f"{tensor.variable or tensor.name}: {tensor.label}"
    return Fact(label, tensor_link(tensor), place, note=note, code=True)


def graph_link(body: Body, title: str = "") -> View:
    return Later(title or body.title, partial(GraphView, body.title, [body.entry]), "opened")


def count_facts(weights: Weights) -> list[Fact]:
    """The number of parameters, and of the values that were counted apart from them."""
    note = ""
    if weights.uncounted:
        note = f"and {counted(weights.uncounted, 'variable')} of unknown size"
    apart = [Fact(purpose.value, count) for purpose, count in weights.apart.items()]
    return [Fact("Parameters", weights.parameters, note=note), *apart]


def weights_view(model: Model) -> Job[View]:
    weights = yield from model.weights.wait()
    if not weights.totals and not weights.uncounted:
        return Text("None.", "note", "Weights")
    totals = sorted(
        weights.totals.values(), key=lambda total: (total.kind == CONSTANTS, -total.nbytes)
    )
    headline = count_facts(weights)
    for kind, group in groupby(totals, lambda total: total.kind):
        parts = list(group)
        noun = f"{model.constant_op} node" if kind == CONSTANTS else kind.lower().removesuffix("s")
        holders = counted(sum(part.tensors for part in parts), noun)
        size = byte_size(sum(part.nbytes for part in parts))
        headline.append(Fact(kind, f"{size} in {holders}", parts[0].place))
    columns = [
        Column("Type", code=True, width=10),
        Column("Parameters", numeric=True, width=12),
        Column("Size", numeric=True, width=10),
    ]
    learnt = weights.learnt
    rows = [
        Row([t.dtype, t.values, Cell(byte_size(t.nbytes), order=t.nbytes)], t.place)
        for t in totals
        if t in learnt
    ]
    by_type = [Table.of("", columns, rows)] if rows else []
    return Group([Facts("", headline), *by_type], title="Weights")


def ops_table(model: Model) -> View:
    main = Counter(model.main.ops)
    others = Counter(op for body in model.others for op in body.ops)
    ops = (main + others).most_common()
    columns = [Column("Op", code=True, width=24), Column("Nodes", numeric=True, width=8)]
    if others:
        columns[1:] = [Column(title, numeric=True, width=6) for title in ("Main", "Other")]
    # Going backwards, each op ends up with the first node that has it.
    first: dict[str, tuple[Body, int]] = {}
    for body in reversed([model.main, *model.others]):
        indices = dict(zip(reversed(body.ops), reversed(range(len(body))), strict=True))
        first |= {op: (body, index) for op, index in indices.items()}

    def row(index: int) -> Row:
        op, _ = ops[index]
        _, most = ops[0]
        body, node = first[op]
        counts = [
            Cell(f"{n:,}" if n else "", order=n, share=n / most) for n in (main[op], others[op])
        ]
        return Row([op, *counts[: len(columns) - 1]], body.node(node).place)

    title = f"Ops in {counted(len(model.main), 'node')}"
    if others:
        title += f", and {others.total():,} in {model.others_title.lower()}"
    return Table(title, columns, len(ops), row)


def others_table(model: Model) -> list[View]:
    bodies = model.others
    if not bodies:
        return []
    table = Table(
        f"{model.others_title} ({len(bodies):,})",
        [Column("Name", code=True, width=32), Column("Nodes", numeric=True, width=6)],
        len(bodies),
        lambda index: Row([bodies[index].title, len(bodies[index])], bodies[index].owner.place),
        detail=lambda index: GraphView(bodies[index].title, [bodies[index].entry]),
    )
    return [table]


def node_tables(model: Model) -> View:
    main = _node_table("Main graph", [model.main], names_owner=False)
    if not model.others:
        return main
    return Group([main, _node_table(model.others_title, model.others, names_owner=True)], "choice")


def _node_table(title: str, bodies: Sequence[Body], *, names_owner: bool) -> Table:
    starts = [0, *accumulate(map(len, bodies))]

    def locate(index: int) -> tuple[Body, int]:
        which = bisect_right(starts, index) - 1
        return bodies[which], index - starts[which]

    def cells(index: int) -> list[str]:
        body, node = locate(index)
        return [body.title, *body.cells(node)] if names_owner else body.cells(node)

    def row(index: int) -> Row:
        body, node = locate(index)
        return Row(
            [shortened(cell, _LONGEST_VALUE) for cell in cells(index)], body.node(node).place
        )

    def detail(index: int) -> View:
        body, node = locate(index)
        return body.current_detail(node)

    columns = list(bodies[0].columns)
    if names_owner:
        columns.insert(0, Column("In", code=True, width=28))
    return Table(
        title,
        columns,
        starts[-1],
        row,
        detail=detail,
        search_text=lambda index: "\n".join(cells(index)),
        when_empty="No nodes.",
    )
