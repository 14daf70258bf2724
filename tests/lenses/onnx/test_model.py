import random
from dataclasses import asdict

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.helper import make_node

from support.documents import analysed, opened, tab
from support.models import (
    arrows,
    facts,
    first_scene,
    followed,
    look_everywhere,
    onnx_model,
    table_rows,
    titles,
    value,
)
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import CachedSource
from wirebook_explorer.document.contents import open_sources


def weight(name, *values):
    return numpy_helper.from_array(np.array(values, np.float32), name)


def constant(output, **attribute):
    return make_node("Constant", [], [output], **attribute)


@pytest.fixture(scope="module")
def nested():
    """Each of the graph, two subgraphs and a function has something called `w`."""

    def branch(number):
        nodes = [make_node("Add", ["r", "w"], ["s"]), make_node("Mul", ["s", "outer"], ["b"])]
        return helper.make_graph(nodes, "branch", [], [value("b")], [weight("w", number)])

    body = [constant("w", value=weight("", 4)), make_node("Mul", ["a", "w"], ["b"])]
    function = helper.make_function("mine", "Scale", ["a"], ["b"], body, [])
    indices = numpy_helper.from_array(np.array([2]))
    nodes = [
        make_node("Relu", ["x"], ["r"]),
        make_node("If", ["c"], ["i"], "choose", then_branch=branch(2), else_branch=branch(3)),
        make_node("Scale", ["i"], ["scaled"], domain="mine"),
        make_node("Sum", ["scaled", "", "w", "sparse"], ["y"]),
    ]
    return onnx_model(
        nodes,
        [weight("w", 1), weight("outer", 5, 6)],
        inputs=("x", "c", "w"),
        functions=[function],
        sparse_initializer=[helper.make_sparse_tensor(weight("sparse", 7), indices, [3])],
        value_info=[value("scaled", ["batch", None, 3])],
    ).SerializeToString()


def test_tensors_come_from_everywhere_under_names_of_their_own(nested):
    assert {t.name: t.array().tolist() for t in analysed(nested).lens.tensors()} == {
        "w": [1],
        "outer": [5, 6],
        "sparse": [0, 0, 7],
        "choose/else_branch/w": [3],
        "choose/then_branch/w": [2],
        "Scale/w": [4],
    }


def test_summary_counts_the_main_graph_and_leaves_initializers_out_of_the_inputs(nested):
    summary = analysed(nested).summary()
    assert summary["ops"] == {"Relu": 1, "If": 1, "Scale": 1, "Sum": 1}
    assert [port["name"] for port in summary["inputs"]] == ["x", "c"]
    assert (summary["parameters"], summary["weight_bytes"]) == (9, 36)


def test_overview_counts_ops_in_subgraphs_and_functions_too(nested):
    assert ["Mul", "", "3"] in table_rows(finish(opened(nested).lens.overview()), "Ops")


def test_a_subgraph_captures_outer_values_and_can_be_entered_like_a_function(nested):
    view = tab(opened(nested), "Graph")
    scene = first_scene(view)
    assert arrows(scene) == {"x>Relu", "Relu>If", "c>If", "If>Scale", "Scale>Sum", "Sum>y"}
    assert [edge["label"] for edge in scene["edges"] if edge["label"]] == ["[batch×?×3]"]
    entries = {e["title"]: e["graph"] for card in scene["cards"] for e in card["entries"]}
    branch = finish(view.scene(entries["choose/then_branch"]))
    assert arrows(branch) == {"r>Add", "Add>Mul", "Mul>b"}
    assert branch["cards"][1]["rows"] == [["outer", "= [5, 6]"]]
    assert arrows(finish(view.scene(entries["Scale"]))) == {"a>Mul", "Mul>b"}


def test_constant_nodes_in_every_form():
    forms = {
        "value_float": 0.5,
        "value_floats": [1.0, 2.0],
        "value_int": -3,
        "value_ints": [4, -5],
        "value_string": "six",
        "value_strings": ["a", ""],
    }
    model = onnx_model([constant(name, **{name: given}) for name, given in forms.items()])
    tensors = analysed(model.SerializeToString()).lens.tensors()
    assert {tensor.name: tensor.array().tolist() for tensor in tensors} == forms


def test_equal_names_are_numbered_without_taking_another():
    nodes = [constant(f"o{i}", name=name, value_int=i) for i, name in enumerate(["k", "k_2", "k"])]
    tensors = analysed(onnx_model(nodes).SerializeToString()).lens.tensors()
    assert [tensor.name for tensor in tensors] == ["k", "k_2", "k_3"]


def test_a_node_shows_its_attributes_and_is_found_by_what_it_takes():
    node = make_node("Conv", ["x", "w"], ["y"], "c1", pads=range(99), alpha=0.1, mode="same")
    document = opened(onnx_model([node], [weight("w", 1.5)]).SerializeToString())
    table = tab(document, "Nodes")
    shown = facts(finish(table.detail(0)))
    assert (shown["alpha"], shown["mode"], shown["W"]) == ("0.1", "'same'", "[1.5]")
    assert shown["pads"].endswith("22, 23, …]")
    assert table_rows(table, query="conv w") == [["c1", "Conv", "x, w", "y"]]
    assert table_rows(table, query="relu") == []


def test_weights_are_followed_to_their_constant_and_names_lead_to_nodes():
    nodes = [
        constant("q", value=weight("", 7, 8)),
        make_node("DequantizeLinear", ["q", "s"], ["d"]),
        make_node("Identity", ["d"], ["w"], "copy"),
        make_node("MatMul", ["x", "w"], ["m"], "product"),
        make_node("Relu", ["m"], ["y"], "last"),
    ]
    document = opened(onnx_model(nodes, [weight("s", 1)]).SerializeToString())
    detail = finish(tab(document, "Nodes").detail(3))
    assert followed(detail, "[7, 8]").tensor.array().tolist() == [7, 8]
    assert [followed(detail, name).title for name in "wm"] == ["copy", "last"]
    assert followed(followed(detail, "x"), "product").title == "product"


def test_search_finds_values_in_subgraphs_and_functions(nested):
    view = tab(opened(nested), "Graph")
    view.describe()
    found = finish(view.search(0, "mul b"))["matches"]
    assert [m["title"] for m in found] == ["choose/else_branch", "choose/then_branch", "Scale"]
    first = finish(view.search(0, "i"))["matches"][0]
    assert (first["name"], first["op"]) == ("i", "If")


def test_a_selection_is_located_in_the_innermost_graph(nested):
    document = opened(nested)
    view, node = tab(document, "Graph"), document.file.root["graph"]["node"][1]
    view.describe()
    inner = node["attribute"][0]["g"]["node"][1].place_of("op_type")
    found = [finish(view.locate(0, asdict(place))) for place in (node.place, inner)]
    assert [(m["title"], m["op"]) for m in found] == [
        ("Main graph", "If"),
        ("choose/else_branch", "Mul"),
    ]
    assert finish(view.locate(0, asdict(document.file.root.place_of("ir_version")))) is None


def test_a_short_initializer_is_reported_though_its_like_is_sound():
    sound, short = weight("sound", 1, 2), weight("short", 1, 2)
    short.raw_data = short.raw_data[:4]
    data = onnx_model([make_node("Add", ["sound", "short"], ["y"])], [sound, short])
    (problem,) = analysed(data.SerializeToString(), "onnx-model").problems
    assert (problem.code, "'short'" in problem.message) == ("bad-tensor", True)


@pytest.mark.parametrize(
    ("location", "codes"),
    [("w.bin", []), ("gone.bin", ["missing-file"]), ("../w.bin", ["unsafe-path"])],
)
def test_external_data(tmp_path, location, codes):
    tensor = TensorProto(name="w", data_type=1, dims=[2], data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value=location)
    data = onnx_model([make_node("Add", ["x", "w"], ["y"])], [tensor]).SerializeToString()
    (folder := tmp_path / "model").mkdir()
    (folder / "m.onnx").write_bytes(data)
    for place in (folder, tmp_path):
        (place / "w.bin").write_bytes(weight("", 1, 2).raw_data)
    document = analysed(folder / "m.onnx")
    start = data.index(tensor.SerializeToString()) - 2
    assert [(p.code, p.offset) for p in document.problems] == [(code, start) for code in codes]
    assert document.summary()["weight_bytes"] == 8
    if not codes:
        assert next(document.lens.tensors()).array().tolist() == [1, 2]


class Counting(CachedSource):
    def __init__(self, data):
        super().__init__("m.onnx", len(data))
        self.data, self.fetched = data, 0

    def fetch(self, offset, length):
        self.fetched += length
        return self.data[offset : offset + length]


def test_weights_are_not_read_for_the_overview_the_graph_or_the_analysis(schema):
    weights = [numpy_helper.from_array(np.zeros((1000, 1000), "f"), f"w{i}") for i in range(10)]
    nodes = [make_node("MatMul", [f"t{i}", f"w{i}"], [f"t{i + 1}"]) for i in range(10)]
    source = Counting(onnx_model(nodes, weights, ["t0"]).SerializeToString())
    document = open_sources(schema, [source])
    scene = first_scene(finish(document.lens.overview()).views[1])
    finish(document.analyse())
    assert scene["cards"][0]["rows"] == [["w0", "[1000×1000]"]]
    assert document.summary()["parameters"] == 10**7
    assert source.fetched < 0.03 * source.size


def test_densenet_is_drawn_whole(corpus):
    path = corpus / "onnx-model/light_densenet121.onnx"
    scene = first_scene(tab(opened(path), "Graph"))
    convolutions = sum(node.op_type == "Conv" for node in onnx.load(path).graph.node)
    assert (scene["mode"], scene["note"]) == ("whole", "668 operations")
    assert titles(scene).count("Conv") == convolutions
    assert titles(scene)[scene["start"]] == "data_0"


def test_a_cut_or_corrupt_model_shows_what_survives(nested):
    chance, counts = random.Random(1), []
    for end in range(1, len(nested), 5):
        document = analysed(nested[:end], "onnx-model")
        look_everywhere(document)
        counts.append(document.summary()["nodes"])
    assert (counts == sorted(counts), set(counts)) == (True, {0, 1, 2, 3, 4})
    for _ in range(100):
        corrupt = bytearray(nested)
        for _ in range(3):
            corrupt[chance.randrange(len(corrupt))] = chance.randrange(256)
        look_everywhere(analysed(corrupt, "onnx-model"))
