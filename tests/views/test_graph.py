import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.models import arrows, first_scene, titles
from wirebook_explorer.core.jobs import finish, instant
from wirebook_explorer.core.source import Place
from wirebook_explorer.lenses.models.families import OpGraph, family_of
from wirebook_explorer.views.basic import Text
from wirebook_explorer.views.graph import plans
from wirebook_explorer.views.graph.chains import arrange
from wirebook_explorer.views.graph.model import Entry
from wirebook_explorer.views.graph.view import GraphView


class Toy(OpGraph):
    """From lines of `name Op source ^control ...`."""

    passes_constants = frozenset({"Identity"})

    def __init__(self, lines):
        super().__init__()
        rows = [line.split() for line in lines]
        roles = {"Const": "constant", "In": "input", "Out": "output"}
        index = {name: self.add(name, op, roles.get(op, "operation")) for name, op, *_ in rows}
        for vertex, (_, _, *sources) in enumerate(rows):
            self.sources[vertex] = [index[s] for s in sources if s[0] != "^"]
            if controls := [index[s[1:]] for s in sources if s[0] == "^"]:
                self.controls[vertex] = controls

    def place(self, vertex):
        return Place("toy", vertex, vertex + 1)

    def value_label(self, vertex):
        return ""

    def edge_label(self, source, target):
        return ""

    def detail(self, vertex):
        return Text(self.names[vertex])


def view_of(lines):
    view = GraphView("Toy", [Entry("Toy", lambda: instant(Toy(lines)))])
    view.describe()
    return view


def scene_of(lines, **request):
    return first_scene(view_of(lines), **request)


def ladder(count, name="n{}".format):
    """Each node takes the two before it, so nothing can be contracted."""
    rest = (f"{name(i)} Add {name(i - 1)} {name(max(0, i - 2))}" for i in range(1, count))
    return [f"{name(0)} In", *rest]


def test_constants_and_what_restates_them_fold_into_every_consumer():
    scene = scene_of(["x In", "w Const", "read Identity w", "a Mul x read", "b Add a read"])
    assert arrows(scene) == {"x>Mul", "Mul>Add"}
    assert [[name for name, _ in card["rows"]] for card in scene["cards"]] == [[], ["w"], ["w"]]


@pytest.mark.parametrize(
    ("lines", "edges"),
    [
        (["w Const"], set()),
        (["w Const", "y Out w"], {"w>y"}),
        (["w Const", "a NoOp ^w"], {"w^NoOp"}),
        (["a NoOp", "w Const ^a", "b Neg w"], {"NoOp^w", "w>Neg"}),
    ],
)
def test_a_constant_stays_when_folding_would_lose_it_or_an_edge(lines, edges):
    scene = scene_of(lines)
    assert "w" in titles(scene)
    assert arrows(scene) == edges


def test_a_cycle_has_one_edge_turned_round_and_a_self_loop_is_harmless():
    scene = scene_of(["x In", "m Merge x n", "a Add m a", "n Next a"])
    back = [edge for edge in scene["edges"] if edge["back"]]
    assert arrows(scene | {"edges": back}) == {"Next>Merge"}


def test_a_deep_chain_is_drawn_whole_as_one_block():
    scene = scene_of(["n0 In", *(f"n{i} Relu n{i - 1}" for i in range(1, 2000))])
    assert (scene["mode"], scene["chains"]) == ("whole", [list(range(2000))])


def test_more_layers_than_the_layout_can_take_are_never_offered_whole():
    scene = scene_of(ladder(1000), mode="whole")
    assert (scene["mode"], scene["modes"]) == ("nearby", ["nearby"])
    assert scene["cards"][scene["start"]]["title"] == "n0"


def test_a_neighbourhood_counts_the_neighbours_that_it_leaves_out():
    lines = ["hub In", *(f"n{i} Relu hub" for i in range(5000))]
    hub, *rest = scene_of(lines)["cards"]
    assert hub["moreBelow"] == 5000 - len(rest)


def test_a_tangle_is_cut_down_until_it_is_quick_to_lay_out():
    pick = random.Random(0).sample
    lines = [f"n{i} Add " + " ".join(f"n{j}" for j in pick(range(400), 60)) for i in range(400)]
    scene = scene_of(lines)
    pairs = {(edge["from"], edge["to"]) for edge in scene["edges"]}
    assert scene["mode"] == "nearby"
    assert pairs
    assert arrange(len(scene["cards"]), pairs).cost <= plans.QUICK_COST


def test_a_large_graph_collapses_by_scope_and_a_scope_shows_what_lies_around_it():
    view = view_of(ladder(1000, lambda i: f"/model/block{i // 100}/n{i}"))
    top = first_scene(view)
    assert titles(top) == [f"model/block{n}" for n in range(10)]
    assert [edge["count"] for edge in top["edges"]] == [3] * 9
    inside = first_scene(view, mode="scopes", scope="model/block4")
    outside = [card["title"] for card in inside["cards"] if card["kind"] == "outside"]
    assert (outside, inside["note"]) == (["model/block3", "model/block5"], "100 of 999 operations")


def test_what_feeds_much_of_a_scope_gets_a_stand_in_beside_each_use():
    lines = ["x In", *(f"cell/n{i} Add x" for i in range(6)), "cell/end NoOp ^x"]
    scene = scene_of(lines, mode="scopes", scope="cell")
    assert (titles(scene).count("x"), arrows(scene)) == (7, {"x>Add", "x^NoOp"})


@pytest.mark.parametrize("name", ["n{}".format, lambda i: f"block{i // 50}/n{i}"])
@pytest.mark.parametrize("mode", [None, "whole", "scopes", "nearby"])
def test_a_scene_always_holds_the_vertex_asked_for(name, mode):
    scene = scene_of(ladder(1000, name), mode=mode, focus=777)
    assert scene["cards"][scene["start"]]["name"] == name(777)


def test_search_puts_exact_names_first_and_finds_a_constant_in_its_consumer():
    view = view_of(["bias_add Add x bias", "x In", "bias Const"])
    matches = finish(view.search(0, "BIAS"))["matches"]
    assert [(match["name"], match["host"]) for match in matches] == [("bias", 0), ("bias_add", 0)]


def test_labels_hold_nothing_that_xml_forbids():
    (card,) = scene_of(["a\x00\x1b\u202e\ufffe In"])["cards"]
    assert card["title"] == card["name"] == "a����"


def test_an_empty_graph_has_an_empty_scene():
    assert scene_of([], mode="nearby")["cards"] == []


@given(st.sets(st.tuples(st.integers(0, 11), st.integers(0, 11)).filter(lambda e: e[0] != e[1])))
def test_chains_hold_every_item_once_and_edges_leave_only_their_ends(edges):
    arrangement = arrange(12, edges)
    chains = arrangement.chains
    forward = {(b, a) if (a, b) in arrangement.back else (a, b) for a, b in edges}
    within = {pair for chain in chains for pair in pairwise(chain)}
    firsts, lasts = ({chain[end]: n for n, chain in enumerate(chains)} for end in (0, -1))
    assert sorted(item for chain in chains for item in chain) == list(range(12))
    assert within <= forward
    assert all(lasts[a] < firsts[b] for a, b in forward - within)


@pytest.mark.parametrize(
    ("family", "ops"),
    [
        ("layer", "Conv Conv2D DepthwiseConv2dNative Gemm BatchMatMulV2 LSTM"),
        ("activation", "Relu Relu6 LeakyRelu Gelu Sigmoid LogSoftmax"),
        ("normalisation", "FusedBatchNormV3 LayerNormalization"),
        ("pooling", "MaxPool GlobalAveragePool ReduceMean"),
        ("shape", "Reshape ConcatV2 StridedSlice Transpose"),
        ("arithmetic", "AddV2 Mul RealDiv Rsqrt"),
        ("control", "If StatelessWhile Merge StatefulPartitionedCall"),
        ("state", "AssignVariableOp SaveV2 MergeV2Checkpoints"),
        ("other", "Frobnicate"),
    ],
)
def test_families(family, ops):
    assert {family_of(op) for op in ops.split()} == {family}
