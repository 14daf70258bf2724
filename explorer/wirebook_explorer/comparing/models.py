"""How two models differ in their interfaces and in their nodes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any

from wirebook_explorer.comparing.alignment import unique_pairs
from wirebook_explorer.comparing.graphs import Graph, Input, onnx_nodes, settings
from wirebook_explorer.comparing.matching import Matching
from wirebook_explorer.comparing.results import Change, NodeChange, kind_of
from wirebook_explorer.comparing.values import Fields, key_step, shown
from wirebook_explorer.core.json_text import json_text
from wirebook_explorer.core.wording import shortened
from wirebook_explorer.lenses.models.body import Body
from wirebook_explorer.lenses.models.model import Model
from wirebook_explorer.wire.node import Node


class Structure:
    """The changes to the nodes of one or more graphs."""

    def __init__(self) -> None:
        self.changes: list[NodeChange] = []
        self.renamed = 0
        self.names: dict[str, str] = {}
        """What the new model calls each of the old one's values and nodes."""
        self.stand_ins: dict[str, str] = {}
        """What a node takes in the new model where it took this stored value in the old."""
        self.trusts_names = True
        """False if the same name stands for different things in the two."""

    def absorb(self, other: Structure) -> None:
        self.changes += other.changes
        self.renamed += other.renamed
        self.names = other.names | self.names
        self.stand_ins = other.stand_ins | self.stand_ins
        self.trusts_names &= other.trusts_names


def model_facts(old: Model, new: Model) -> Iterator[Change]:
    facts = [
        {
            "inputs": {port.name: port.label for port in model.inputs},
            "outputs": {port.name: port.label for port in model.outputs},
            "opsets": model.summary().get("opsets", {}),
            "ops": Counter(op for body in (model.main, *model.others) for op in body.ops),
        }
        for model in (old, new)
    ]
    for name in facts[0]:
        yield from changed_facts(name, facts[0][name], facts[1][name])


def changed_facts(path: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[Change]:
    for key in {**old, **new}:
        if repr(before := old.get(key)) != repr(after := new.get(key)):
            yield Change(path + key_step(key), kind_of(before, after), before, after)


def compare_structure(old: Model, new: Model) -> Structure:
    """Functions go by name, and then by their ops."""
    structure = _of_bodies(old.main, new.main, {}, "")
    olds, news = _functions(old), _functions(new)
    for key in (lambda body: body.title, lambda body: tuple(sorted(body.ops))):
        pairs = unique_pairs(list(map(key, olds)), list(map(key, news)))
        for i, j in pairs:
            structure.absorb(_of_bodies(olds[i], news[j], {}, f"{olds[i].title}/"))
        paired, taken = {i for i, _ in pairs}, {j for _, j in pairs}
        olds = [body for i, body in enumerate(olds) if i not in paired]
        news = [body for j, body in enumerate(news) if j not in taken]
    structure.changes += [
        *(NodeChange(each.title, "removed", "function", (each.owner.place, None)) for each in olds),
        *(NodeChange(each.title, "added", "function", (None, each.owner.place)) for each in news),
    ]
    return structure


def _functions(model: Model) -> list[Body]:
    """Every body but the main one and the subgraphs of nodes."""
    return [
        body
        for body in model.others
        if (onnx := onnx_nodes(body)) is None or onnx.is_function or not onnx.callers
    ]


def _of_bodies(old: Body, new: Body, outer: Mapping[str, str], prefix: str) -> Structure:
    """`outer` renames the values of the graphs around these."""
    graphs = Graph(old), Graph(new)
    best = _Reading(Matching(*graphs, by_name=True), outer, prefix, trusts_names=True)
    if best.changes:
        # Exporters number their names, so one name may now be another node's.
        blind = _Reading(Matching(*graphs, by_name=False), outer, prefix, trusts_names=False)
        if blind.renamed and len(blind.changes) < len(best.changes):
            best = blind
    for i, j in best.pairs.items():
        for inner in zip(
            graphs[0].subgraphs.get(i, ()), graphs[1].subgraphs.get(j, ()), strict=False
        ):
            best.absorb(_of_bodies(*inner, best.names, f"{inner[0].title}/"))
    return best


class _Reading(Structure):
    """The changes that one matching implies."""

    def __init__(
        self, matching: Matching, outer: Mapping[str, str], prefix: str, *, trusts_names: bool
    ) -> None:
        super().__init__()
        self._old, self._new, self.pairs = old, new, pairs = (
            matching.old,
            matching.new,
            matching.pairs,
        )
        self.trusts_names = trusts_names
        self._name_values(outer)
        for i in range(len(old)):
            name, place = prefix + old.labels[i], old.body.node(i).place
            if (j := pairs.get(i)) is None:
                self.changes.append(NodeChange(name, "removed", old.ops[i], (place, None)))
            elif detail := "; ".join(self._details(i, j)):
                places = place, new.body.node(j).place
                self.changes.append(NodeChange(name, "changed", detail, places))
        self.changes += [
            NodeChange(prefix + new.labels[j], "added", new.ops[j], (None, new.body.node(j).place))
            for j in matching.unpaired()[1]
        ]
        self.renamed = sum(old.labels[i] != new.labels[j] for i, j in pairs.items())
        self.names = {old.labels[i]: new.labels[j] for i, j in pairs.items()} | self.names

    def _name_values(self, outer: Mapping[str, str]) -> None:
        old, new, names = self._old, self._new, {"": ""}
        for i, j in self.pairs.items():
            names.update(
                each for each in zip(old.outputs[i], new.outputs[j], strict=False) if all(each)
            )
        old_leaves, new_leaves = (
            {each.value for inputs in graph.inputs for each in inputs}.union(graph.takes)
            - graph.makers.keys()
            for graph in (old, new)
        )
        candidates = [(name, outer[name]) for name in old_leaves - {*old.takes} if name in outer]
        if self.trusts_names:
            candidates += [(name, name) for name in old_leaves & new_leaves]
        candidates += zip(old.takes, new.takes, strict=False)
        for i, j in sorted(self.pairs.items()):
            for (ours, _), (theirs, _) in zip(old.inputs[i], new.inputs[j], strict=False):
                if ours in old_leaves:
                    self.stand_ins.setdefault(ours, theirs)
                    if theirs in new_leaves and (ours in old.takes) == (theirs in new.takes):
                        candidates.append((ours, theirs))
        taken = set(names.values())
        for ours, theirs in candidates:
            if ours not in names and theirs not in taken:
                names[ours] = theirs
                taken.add(theirs)
        self.names = {**outer, **names}

    def _details(self, i: int, j: int) -> Iterator[str]:
        old, new = self._old, self._new
        if old.ops[i] != new.ops[j]:
            yield f"op {old.ops[i]} → {new.ops[j]}"
        olds, news = old.attributes(i), new.attributes(j)
        for name in olds | news:
            before, after = olds.get(name), news.get(name)
            if not (before and after and list(settings(before)) == list(settings(after))):
                yield f"{name} {_setting(before)} → {_setting(after)}"
        for position, (ours, theirs) in enumerate(zip_longest(old.inputs[i], new.inputs[j])):
            if not (ours and theirs and self._is_same_input(ours, theirs)):
                olds_text, news_text = (
                    _input(old, ours, ours == theirs),
                    _input(new, theirs, ours == theirs),
                )
                yield f"input {position} {olds_text} → {news_text}"
        if len(old.outputs[i]) != len(new.outputs[j]):
            yield f"outputs {len(old.outputs[i])} → {len(new.outputs[j])}"

    def _is_same_input(self, old: Input, new: Input) -> bool:
        name = self.names.get(old.value, old.value if self.trusts_names else None)
        return (name, old.part) == new


def _input(graph: Graph, input: Input | None, by_maker: bool) -> str:
    """`by_maker` is for a value that has kept its name, though another node now makes it."""
    if input and by_maker and input.value in graph.makers:
        return f"from {graph.ops[graph.makers[input.value]]}"
    return ":".join(filter(None, input or ())) or "none"


def _setting(attribute: Node | None) -> str:
    if attribute is None:
        return "none"
    value = shown(Fields.of(attribute))
    parts = [each for key, each in value.items() if key not in ("name", "type")]
    return shortened(json_text(parts[0] if len(parts) == 1 else value).replace('"', ""), 60)
