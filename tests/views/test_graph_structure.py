"""Scopes, repeated blocks, shape arithmetic and hubs, as drawn from real model files."""

import numpy as np
import pytest
from onnx import helper, numpy_helper
from onnx.helper import make_node

from support.documents import encode, opened
from support.models import first_scene, onnx_model, titles
from support.transformers import transformer
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.views.graph import scopes


def view_of(data):
    data = data if isinstance(data, bytes) else data.SerializeToString()
    return finish(opened(data).lens.model.graph_view())


def blocks(scene):
    return [(c["title"], c.get("repeats", 1)) for c in scene["cards"] if c["kind"] == "scope"]


def node_named(model, name):
    return next(node for node in model.graph.node if node.name == name)


@pytest.mark.parametrize("naming", ["names", "outputs", "name_scopes", "namespace", "weights"])
def test_layers_fold_into_one_box_however_the_exporter_records_them(naming):
    scene = first_scene(view_of(transformer(naming)))
    assert blocks(scene) == [("encoder.layer.0–5", 6)]
    assert len(scene["cards"]) == 3
    [card] = [card for card in scene["cards"] if "repeats" in card]
    assert (card["tag"], card["rows"][0]) == ("×6", ["attention.query", "MatMul [8×8]"])
    assert card["rows"][-1] == ["mlp.down", "MatMul [16×8]"]


def other_attribute(model):
    node_named(model, "/encoder/layer.2/attention/Softmax").attribute[0].i = 1


def other_op(model):
    node_named(model, "/encoder/layer.2/mlp/Relu").op_type = "Tanh"


def other_wiring(model):
    node_named(model, "/encoder/layer.2/attention/MatMul_1").input.reverse()


def other_setting(model):
    constant = node_named(model, "/encoder/layer.2/attention/Constant")
    constant.attribute[0].t.CopyFrom(numpy_helper.from_array(np.float32(9)))


def other_weights_shape(model):
    bias = next(t for t in model.graph.initializer if t.name == "encoder.layer.2.mlp.up.bias")
    bias.dims.insert(0, 1)


@pytest.mark.parametrize(
    "change", [other_attribute, other_op, other_wiring, other_setting, other_weights_shape]
)
def test_a_block_that_differs_is_not_folded_with_the_others(change):
    model = transformer()
    change(model)
    expected = [("encoder.layer.0–1", 2), ("encoder.layer.2", 1), ("encoder.layer.3–5", 3)]
    assert blocks(first_scene(view_of(model))) == expected


def test_each_instance_can_be_reached_and_parallel_layers_stay_apart():
    view = view_of(transformer())
    unfolded = first_scene(view, unfold=True)
    assert blocks(unfolded) == [(f"encoder.layer.{n}", 1) for n in range(6)]
    inside = first_scene(view, mode="scopes", scope="encoder/layer.4/attention")
    assert blocks(inside) == [("query", 1), ("key", 1), ("value", 1)]
    assert inside["instances"] == [
        {"title": f"layer.{n}", "scope": f"encoder/layer.{n}/attention"} for n in range(6)
    ]


def test_shape_arithmetic_is_hidden_until_asked_for():
    view, scope = view_of(transformer()), {"mode": "scopes", "scope": "encoder/layer.1/attention"}
    brief, full = first_scene(view, **scope), first_scene(view, **scope, arithmetic=True)
    assert set(titles(full)) - set(titles(brief)) == {"Shape", "Slice", "Concat"}
    assert brief["note"].endswith("; 18 more only compute shapes")
    assert (brief["arithmetic"], full["arithmetic"]) == (False, True)


def test_a_table_that_sizes_index_is_not_shape_arithmetic():
    nodes = [make_node("Size", ["x"], ["unused"]), make_node("Shape", ["x"], ["s"])]
    nodes += [make_node("Gather", ["table", "s"], ["g"]), make_node("Add", ["x", "g"], ["y"])]
    table = numpy_helper.from_array(np.ones((9, 4), "f"), "table")
    scene = first_scene(view_of(onnx_model(nodes, [table])), arithmetic=False)
    assert set(titles(scene)) == {"x", "Gather", "Add", "Size", "y"}


def test_every_node_is_found_and_drawn():
    model = transformer("name_scopes")
    view = view_of(model)
    view.describe()
    for node in model.graph.node:
        match = finish(view.search(0, node.name))["matches"][0]
        scene = first_scene(view, mode="scopes", focus=match["host"])
        card = scene["cards"][scene["start"]]
        assert card["kind"] == "operation"
        assert card["name"] == node.name or node.op_type == "Constant"


def test_a_dynamic_quantiser_belongs_to_the_layer_that_uses_it():
    nodes, last, previous = [], "x", "embeddings"
    for n in range(20):
        layer = f"/layer.{n}"
        nodes += [
            make_node("DynamicQuantizeLinear", [last], [f"q{n}", f"s{n}"], f"/{previous}/Quantize"),
            make_node("Cast", [f"q{n}"], [f"c{n}"], f"{layer}/Cast", to=1),
            make_node("Mul", [f"c{n}", f"s{n}"], [last := f"t{n}"], f"{layer}/Mul"),
        ]
        previous = f"layer.{n}"
    assert blocks(first_scene(view_of(onnx_model(nodes)))) == [("layer.0–19", 20)]


def test_the_rounding_of_the_output_belongs_to_the_last_layer():
    nodes, last = [], "x"
    for n in range(20):
        made = f"/layer.{n}/Relu_output_0" if n < 19 else "result"
        nodes += [
            make_node("Relu", [last], [made], f"/layer.{n}/Relu"),
            make_node("QuantizeLinear", [made, f"s{n}"], [f"q{n}"], f"{made}_Quantize"),
            make_node("DequantizeLinear", [f"q{n}", f"s{n}"], [last := f"t{n}"], f"{made}_Back"),
        ]
    scales = [numpy_helper.from_array(np.float32(n + 1), f"s{n}") for n in range(20)]
    assert blocks(first_scene(view_of(onnx_model(nodes, scales)))) == [("layer.0–19", 20)]


def test_a_module_that_is_called_twice_draws_no_cycle():
    ops = {"Conv": "conv", "Relu": "relu", "Neg": "neg"}
    nodes = [
        make_node(op, [f"t{n}"], [f"t{n + 1}"], f"/block/{ops[op]}/{op}_{n}")
        for n, op in enumerate(["Conv", "Relu", "Neg", "Relu"])
    ]
    scene = first_scene(view_of(onnx_model(nodes, inputs=["t0"])), mode="scopes", scope="block")
    assert titles(scene)[:4] == ["Conv", "Relu", "Relu", "Neg"]
    assert not any(edge["back"] for edge in scene["edges"])


def test_a_graph_that_is_all_in_one_scope_opens_whole():
    nodes = [make_node("Relu", [f"t{n}"], [f"t{n + 1}"], f"gpu_0/relu{n}") for n in range(99)]
    assert first_scene(view_of(onnx_model(nodes, inputs=["t0"])))["mode"] == "whole"


def test_a_weight_that_layers_share_does_not_pull_them_into_one():
    model = transformer("name_scopes")
    for node in model.graph.node:
        if node.input and node.input[0].endswith("query.bias"):
            node.input[0] = "encoder.layer.0.attention.query.bias"
            del node.metadata_props[:]
    assert blocks(first_scene(view_of(model))) == [("encoder.layer.0–5", 6)]


def tf_graph(lines):
    """From lines of `name Op input ...`. A constant is a vector of two floats."""
    value = """attr { key: "value" value { tensor {
        dtype: DT_FLOAT tensor_shape { dim { size: 2 } } float_val: 1 } } }"""
    text = "".join(
        f'node {{ name: "{name}" op: "{op}" input: {inputs} {value if op == "Const" else ""} }}'
        for name, op, *inputs in map(str.split, lines)
    )
    return encode("tensorflow.GraphDef", text + "versions { producer: 1882 }")


def test_a_frozen_keras_model_is_drawn_though_one_node_waits_for_every_weight():
    lines, last, reads = ["x Placeholder"], "x", []
    for layer in (f"net/block_{n}_{part}" for n in range(90) for part in ("a", "b", "c")):
        reads.append(f"^{layer}/read")
        lines += [f"{layer}/w Const", f"{layer}/read Identity {layer}/w"]
        lines += [f"{layer}/mul Mul {last} {layer}/read"]
        last = f"{layer}/mul"
    view = view_of(tf_graph([*lines, f"NoOp NoOp {' '.join(reads)}", f"y Identity {last} ^NoOp"]))
    assert blocks(first_scene(view)) == [("net/block_0–89", 90)]
    whole = first_scene(view, mode="whole")
    assert (whole["mode"], len(whole["cards"])) == ("whole", 273)
    assert whole["cards"][-2]["rows"] == [["runs after", "270 constants"]]


@pytest.mark.parametrize("mark", ["", "^"])
@pytest.mark.parametrize("fans_in", [True, False])
def test_a_hub_along_a_long_chain_is_drawn_without_its_edges(fans_in, mark):
    spoke = "" if fans_in else f"{mark}hub"
    chain = ["n0 Placeholder", *(f"n{i} Add n{i - 1} {spoke}" for i in range(1, 601))]
    gathered = " ".join(f"{mark}n{i}" for i in range(1, 601)) if fans_in else ""
    scene = first_scene(view_of(tf_graph([*chain, f"hub AddN {gathered}"])))
    word, other_word = ("also from", "also to") if fans_in else ("also to", "also from")
    assert (scene["mode"], len(scene["cards"]), len(scene["edges"])) == ("whole", 602, 601)
    assert scene["cards"][-1]["rows"] == [[word, "599 others"]]
    assert scene["cards"][300]["rows"] == [[other_word, "hub"]]


def test_a_long_shape_keeps_its_numbers():
    nodes = [make_node("Relu", ["x"], ["a"]), make_node("Relu", ["a"], ["y"])]
    shape = ["batch_size", "sequence_length", 12, 384]
    model = onnx_model(nodes, value_info=[helper.make_tensor_value_info("a", 1, shape)])
    labels = {edge["label"] for edge in first_scene(view_of(model))["edges"]}
    assert labels == {"", "[batch…×sequence…×12×384]"}


@pytest.mark.parametrize(
    ("paths", "nested"),
    [
        (
            "m/block_1_a m/block_1_b m/block_2_a",
            "m/block_1/block_1_a m/block_1/block_1_b m/block_2_a",
        ),
        ("conv2d_transpose conv2d_transpose_1 dense_1_1 dense_1_2", None),
    ],
)
def test_siblings_that_begin_with_one_numbered_word_are_grouped(paths, nested):
    assert scopes.nested(paths.split()) == (nested or paths).split()


def test_a_title_says_each_word_once():
    assert scopes.title("layer1/layer1.0/conv", "", ".") == "layer1.0.conv"
    assert scopes.title("net/block_7/block_7_add", "net/block_7") == "add"
