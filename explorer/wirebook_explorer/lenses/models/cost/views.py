"""The Cost tab, and the size map by layer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter

from wirebook_explorer.core.jobs import Job, Shared
from wirebook_explorer.core.wording import byte_size, counted, listed_briefly, shortened
from wirebook_explorer.lenses.models.body import Shapes, kept_current
from wirebook_explorer.lenses.models.cost.ledger import Cost, Ledger, ledger_of
from wirebook_explorer.lenses.models.cost.steps import OPEN_SIZES, Run, run_of
from wirebook_explorer.lenses.models.dimensions import dimension_boxes
from wirebook_explorer.lenses.models.model import Model
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Choice, Chosen, Fact, Facts, Group, Later, Text
from wirebook_explorer.views.table import Cell, Column, Row, Table
from wirebook_explorer.views.treemap import Share, Treemap

_MACS = "Multiply-accumulates"
_LONGEST_NAME = 400
_MOST_DOUBTS = 3


def cost_tab(model: Model) -> View:
    """It is made again whenever other sizes are chosen for the model's inputs."""
    chosen = Chosen()
    cost = kept_current(
        lambda: model.shapes, lambda: Later("", partial(_cost, model, model.shapes, chosen))
    )
    return Group([*dimension_boxes(model), cost], "fill")


def size_map(model: Model) -> Job[View]:
    ledger = yield from ledger_of(model, (yield from run_of(model.visit(Shapes()))))
    whole = _share(ledger.whole, attrgetter("stored_bytes"))
    columns = [_name_column("Layer"), Column("Size", numeric=True), Column("Share", numeric=True)]
    rows = []
    layers = ledger.layers(lambda layer: layer.stored_bytes > 0)
    for layer in sorted(layers, key=lambda layer: -layer.stored_bytes):
        size, share = layer.stored_bytes, layer.stored_bytes / whole.size
        figures = Cell(byte_size(size), order=size, share=share), Cell(f"{share:.1%}", order=size)
        rows.append(Row([shortened(layer.name, _LONGEST_NAME), *figures], layer.place))
    table = Table.of("Layers", columns, rows)
    return Group([Treemap("Where the tensors' bytes go", whole), table], "fill")


def _cost(model: Model, shapes: Shared[Shapes], chosen: Chosen) -> Job[View]:
    run = yield from run_of(model.visit((yield from shapes.wait())))
    ledger = yield from ledger_of(model, run)
    whole, macs = ledger.whole, run.macs
    facts = [
        Fact("Parameters", whole.parameters),
        Fact("Size", byte_size(whole.nbytes)),
        Fact(_MACS, "unknown" if macs is None else macs),
    ]
    notes = [Text(doubt, "note") for doubt in _doubts(model, run, ledger)]
    measure = "macs" if macs else "parameters"
    tiles = _share(whole, attrgetter(measure))
    treemap = Treemap(_MACS if macs else "Parameters", tiles, _in_short)
    tables = Choice(_tables(ledger), chosen)
    above = [Facts("", facts, tiles=True), *notes, *([treemap] if tiles.size else [])]
    return Group([*above, tables], "fill")


def _doubts(model: Model, run: Run, ledger: Ledger) -> list[str]:
    """Sentences that say why the multiply-accumulates are unknown, the commonest cause first."""
    if run.doubt:
        return [f"{_MACS} are unknown, because {run.doubt}."]
    by_cause: dict[str, list[str]] = {}
    for node, _ in ledger.nodes:
        if node.step and node.step.doubt:
            label = f"{shortened(node.name)} ({shortened(node.step.op)})"
            by_cause.setdefault(node.step.doubt, []).append(label)
    unchosen = listed_briefly((name for name in model.open_dims() if name not in model.dims), 4)
    sentences = []
    for cause, labels in sorted(by_cause.items(), key=lambda pair: -len(pair[1]))[:_MOST_DOUBTS]:
        if cause == OPEN_SIZES and unchosen:
            sentences.append(f"Give {unchosen} a size to count {_MACS.lower()}.")
            continue
        others = f" So it is for {counted(len(labels) - 1, 'other node')}." if labels[1:] else ""
        sentences.append(f"{labels[0]} is not counted: {cause}.{others}")
    return sentences


def _tables(ledger: Ledger) -> list[View]:
    whole = ledger.whole
    layers = list(ledger.layers(lambda layer: not layer.is_free))
    ops = [op for op in ledger.ops.values() if not op.is_free]
    ops.sort(key=lambda op: (-op.macs, -op.parameters))
    figures = [
        Column("Parameters", numeric=True, width=13),
        Column("Size", numeric=True, width=10),
        Column(_MACS, numeric=True, width=22),
    ]

    def totals(title: str, column: Column, costs: Sequence[Cost]) -> Table:
        def row(index: int) -> Row:
            cost = costs[index]
            name = shortened(cost.name, _LONGEST_NAME)
            return Row([name, cost.nodes, *_figures(cost, whole)], cost.place)

        columns = [column, Column("Nodes", numeric=True, width=7), *figures]
        return Table(title, columns, len(costs), row)

    def node_row(index: int) -> Row:
        node, layer = ledger.nodes[index]
        names = (node.name, node.step.op if node.step else "", layer)
        cells = [shortened(name, _LONGEST_NAME) for name in names]
        return Row([*cells, *_figures(node, whole)], node.place)

    def node_detail(index: int) -> View:
        step = ledger.nodes[index][0].step
        if step is None:
            return Text("No node that runs takes these tensors.")
        return step.visit.body.current_detail(step.index)

    names = [_name_column("Node"), Column("Op", code=True), _name_column("Layer")]
    return [
        totals("By layer", _name_column("Layer"), layers),
        totals("By op", Column("Op", code=True, width=30), ops),
        Table("By node", [*names, *figures], len(ledger.nodes), node_row, detail=node_detail),
    ]


def _name_column(title: str) -> Column:
    return Column(title, code=True, names=True, width=44)


def _figures(cost: Cost, whole: Cost) -> list[Cell]:
    def cell(text: str, amount: int, total: int) -> Cell:
        share = amount / total if amount and total else None
        return Cell(text if amount else "", order=amount, share=share)

    macs = cell(f"{cost.macs:,}", cost.macs, 0 if whole.uncounted else whole.macs)
    if cost.uncounted:
        macs = Cell(f"at least {cost.macs:,}" if cost.macs else "unknown", order=cost.macs)
    return [
        cell(f"{cost.parameters:,}", cost.parameters, whole.parameters),
        cell(byte_size(cost.nbytes), cost.nbytes, whole.nbytes),
        macs,
    ]


def _share(cost: Cost, measure: Callable[[Cost], int]) -> Share:
    """A layer's tiles. One that has a single node inside is not divided further."""
    share = Share(shortened(cost.name, _LONGEST_NAME), measure(cost), 1, cost.place)
    parts = [part for part in cost.parts.values() if measure(part)]
    if len(parts) == 1 and not parts[0].parts and cost.name:
        return share
    uses: Counter[str] = Counter()
    for part in (_share(part, measure) for part in parts):
        uses[part.label] += 1
        part.label += f" ({uses[part.label]})" if uses[part.label] > 1 else ""
        share.parts[part.label] = part
    return share


def _in_short(number: int) -> str:
    """`384`, `147 k`, `1.36 G`."""
    return byte_size(number).removesuffix("B") if number >= 1000 else str(number)
