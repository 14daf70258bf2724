"""Parameters, bytes and multiply-accumulates, against counts made by formula."""

import numpy as np
import onnx.defs
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.helper import make_node

from support.command_line import inspect, run
from support.documents import analysed, encode, tab
from support.models import facts, parts, table_rows, value
from support.transformers import INNER, WIDTH, transformer
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.lenses.onnx.cost.formulas import FORMULAS
from wirebook_explorer.tree.sizes import size_map

MICROSOFT = {"domain": "com.microsoft"}
U8, I8, SCALE = np.uint8, np.int8, np.float32(1)


def ones(*shape, dtype="f"):
    return np.ones(shape, dtype)


def model_of(nodes, functions=(), opset=23, **given):
    """A list among `given` is the shape of a float input, and anything else is stored."""
    inputs = [value(name, each) for name, each in given.items() if isinstance(each, list)]
    stored = [numpy_helper.from_array(v, k) for k, v in given.items() if not isinstance(v, list)]
    graph = helper.make_graph(nodes, "g", inputs, [], stored)
    opsets = {"": opset, "com.microsoft": 1, "ai.onnx.ml": 3, "mine": 1}
    imports = [helper.make_opsetid(*each) for each in opsets.items()]
    return helper.make_model(graph, functions=functions, opset_imports=imports).SerializeToString()


def macs(data):
    document = analysed(data)
    assert not document.problems
    return document.summary()["macs"]


def cost_tab(data, **dims):
    document = analysed(data)
    document.model().choose_dims(dims)
    return tab(document, "Cost")


def notes(view):
    return [part.text for part in parts(view) if part.kind == "text"]


def test_a_small_cnn_equals_its_formula():
    nodes = [
        make_node("Conv", ["x", "w1", "b1"], ["c1"], pads=[1, 1, 1, 1]),
        make_node("Relu", ["c1"], ["r"]),
        make_node("MaxPool", ["r"], ["p"], kernel_shape=[2, 2], strides=[2, 2]),
        make_node("Conv", ["p", "w2"], ["c2"], group=4, strides=[2, 2]),
        make_node("Flatten", ["c2"], ["f"]),
        make_node("Gemm", ["f", "w3"], ["y"], transB=1),
    ]
    weights = {"w1": ones(8, 3, 3, 3), "b1": ones(8), "w2": ones(16, 2, 3, 3), "w3": ones(10, 784)}
    data = model_of(nodes, x=["n", 3, 32, 32], **weights)
    one = 32 * 32 * 8 * 3 * 3 * 3 + 7 * 7 * 16 * 2 * 3 * 3 + 784 * 10
    assert inspect("-", "--dim", "n=5", input=data)[1]["summary"]["macs"] == 5 * one
    assert f"{one:,}" in run("inspect", "-", "--dim", "n=1", input=data).output
    assert inspect("-", input=data)[1]["summary"]["macs"] is None
    assert "unknown without a size for n" in run("inspect", "-", input=data).output


def quantised(first, second):
    dtypes = (first.dtype.type, second.dtype.type, U8)
    scales = [(SCALE, dtype(0)) for dtype in dtypes]
    return [first, *scales[0], second, *scales[1], *scales[2]]


SINGLE_NODES = [
    ("ConvTranspose", [[2, 4, 5, 5], ones(4, 3, 2, 2)], {"group": 2}, 2 * 4 * 25 * 3 * 4),
    ("Conv", [[1, 2, 9], ones(6, 2, 3)], {"dilations": [2]}, 5 * 6 * 2 * 3),
    ("ConvInteger", [ones(1, 2, 4, 4, dtype=U8), ones(3, 2, 2, 2, dtype=U8)], {}, 27 * 8),
    ("QLinearConv", quantised(ones(1, 2, 4, 4, dtype=U8), ones(3, 2, 2, 2, dtype=U8)), {}, 27 * 8),
    ("Gemm", [[3, 2], [3, 5]], {"transA": 1}, 2 * 3 * 5),
    ("MatMul", [[7, 1, 2, 3], [4, 3, 5]], {}, 7 * 4 * 2 * 3 * 5),
    ("MatMul", [[3], [4, 3, 5]], {}, 4 * 3 * 5),
    ("MatMul", [[2, 3], [3]], {}, 6),
    ("MatMulInteger", [ones(2, 3, dtype=U8), ones(3, 5, dtype=I8)], {}, 30),
    ("QLinearMatMul", quantised(ones(2, 3, dtype=U8), ones(3, 5, dtype=U8)), {}, 30),
    ("Einsum", [[2, 3, 4, 5], [2, 3, 6, 5]], {"equation": "...qd, ...kd -> ...qk"}, 6 * 4 * 6 * 5),
    ("Einsum", [[2, 3]], {"equation": "ij->ji"}, 0),
    ("Einsum", [[2, 3], [3, 4], [4, 5]], {"equation": "ij,jk,kl->il"}, None),
    (
        "LSTM",
        [[7, 2, 3], ones(2, 20, 3), ones(2, 20, 5)],
        {"hidden_size": 5, "direction": "bidirectional"},
        7 * 2 * 2 * 4 * 5 * (3 + 5),
    ),
    ("GRU", [[7, 2, 3], ones(1, 15, 3), ones(1, 15, 5)], {"hidden_size": 5}, 14 * 3 * 5 * 8),
    ("Attention", [[2, 4, 5, 8], [2, 2, 7, 8], [2, 2, 7, 6]], {}, 2 * 4 * 5 * 7 * (8 + 6)),
    (
        "Attention",
        [[2, 5, 32], [2, 7, 16], [2, 7, 12]],
        {"q_num_heads": 4, "kv_num_heads": 2},
        2 * 4 * 5 * 7 * (8 + 6),
    ),
    (
        "Attention",
        [[2, 5, 8], ones(8, 24), ones(24)],
        {"num_heads": 2, **MICROSOFT},
        2 * 5 * 8 * 24 + 2 * 2 * 5 * 5 * 8,
    ),
    (
        "GroupQueryAttention",
        [[1, 5, 32], [1, 5, 16], [1, 5, 16], [1, 2, 3, 8], [1, 2, 3, 8]],
        {"num_heads": 4, "kv_num_heads": 2, **MICROSOFT},
        2 * 4 * 5 * (3 + 5) * 8,
    ),
    ("FusedMatMul", [[4, 2, 3], [4, 5, 3]], {"transB": 1, **MICROSOFT}, 4 * 30),
    (
        "MatMulNBits",
        [[2, 32], ones(6, 1, 16, dtype=U8), ones(6)],
        {"K": 32, "N": 6, "block_size": 32, **MICROSOFT},
        2 * 32 * 6,
    ),
    ("LinearRegressor", [[4, 3]], {"coefficients": [1.0] * 3, "domain": "ai.onnx.ml"}, 12),
    ("Relu", [["n"]], {}, 0),
    ("Det", [[3, 3]], {}, None),
    ("Relu", [[3]], {"domain": "mine"}, None),
]


@pytest.mark.parametrize(
    ("op", "inputs", "attributes", "expected"), SINGLE_NODES, ids=[n[0] for n in SINGLE_NODES]
)
def test_one_node(op, inputs, attributes, expected):
    given = {f"in{position}": each for position, each in enumerate(inputs)}
    assert macs(model_of([make_node(op, list(given), ["y"], **attributes)], **given)) == expected


def test_the_standard_ops_without_a_formula_are_those_that_multiply_in_other_ways():
    ops = {schema.name for schema in onnx.defs.get_all_schemas() if not schema.domain}
    assert {"Conv", "Relu"} <= ops & FORMULAS[""].keys()
    assert {"AffineGrid", "DFT", "Det", "STFT"} <= ops - FORMULAS[""].keys()
    assert FORMULAS[""].keys() - ops == {"SimplifiedLayerNormalization"}


def test_each_call_of_a_function_has_its_own_shapes_attributes_and_weights():
    product = make_node("Gemm", ["a", "w"], ["b"])
    product.attribute.append(helper.make_attribute_ref("transB", onnx.AttributeProto.INT))
    opsets = [helper.make_opsetid("", 23)]
    dense = helper.make_function("mine", "Dense", ["a", "w"], ["b"], [product], opsets, ["transB"])
    nodes = [
        make_node("Dense", ["x", "w1"], ["h"], "first", domain="mine", transB=0),
        make_node("Dense", ["h", "w2"], ["y"], "second", domain="mine", transB=1),
    ]
    view = cost_tab(model_of(nodes, [dense], x=[2, 3], w1=ones(3, 5), w2=ones(7, 5)))
    assert table_rows(view, "By layer") == [
        ["first", "1", "15", "60 bytes", "30"],
        ["second", "1", "35", "140 bytes", "70"],
    ]


def test_functions_that_call_each_other_without_end_are_not_counted():
    opsets = [helper.make_opsetid("mine", 1)]
    calls = [make_node("F", [a], [b], domain="mine") for a, b in ("ab", "bc")]
    function = helper.make_function("mine", "F", ["a"], ["c"], calls, opsets)
    assert analysed(model_of(calls[:1], [function], a=[1])).summary()["macs"] is None


def subgraph(op, inputs=(), outputs=()):
    node = make_node(op, ["x", "x"], ["made"])
    return helper.make_graph([node], "inner", list(inputs), [*outputs, value("made", [3, 3])])


FLAG = helper.make_tensor_value_info("going", TensorProto.BOOL, [])
TURN = helper.make_tensor_value_info("turn", TensorProto.INT64, [])
SCAN = make_node("Scan", ["s"], ["y"], body=subgraph("MatMul", [value("r")]), num_scan_inputs=1)
DECIDE = [make_node("ReduceSum", ["x"], ["s"], keepdims=0), make_node("IsNaN", ["s"], ["c"])]


def branching(op):
    return make_node("If", ["c"], ["y"], then_branch=subgraph(op), else_branch=subgraph("Add"))


def loop(condition):
    return make_node("Loop", ["n", condition], ["y"], body=subgraph("MatMul", [TURN, FLAG], [FLAG]))


@pytest.mark.parametrize(
    ("nodes", "stored", "expected"),
    [
        ([*DECIDE, branching("MatMul")], {}, None),
        ([*DECIDE, branching("Mul")], {}, 0),
        ([branching("MatMul")], {"c": np.True_}, 27),
        ([branching("MatMul")], {"c": np.False_}, 0),
        ([loop("")], {"n": np.int64(4)}, 4 * 27),
        ([*DECIDE, loop("c")], {"n": np.int64(4)}, None),
        ([SCAN], {"s": ones(5, 1)}, 5 * 27),
    ],
)
def test_a_subgraph_counts_only_if_it_is_known_how_often_it_runs(nodes, stored, expected):
    assert macs(model_of(nodes, x=[3, 3], **stored)) == expected


def test_a_cut_file_has_no_total():
    data = model_of([make_node("MatMul", ["x", "x"], [f"y{n}"]) for n in range(9)], x=[3, 3])
    assert macs(data) == 9 * 27
    assert analysed(data[:100], as_="onnx-model").summary()["macs"] is None


@pytest.mark.parametrize("naming", ["names", "name_scopes", "weights"])
def test_a_transformer_by_layer_and_by_op(naming):
    view = cost_tab(transformer(naming).SerializeToString(), batch=2, length=5)
    layers = {name: cells[1:] for name, *cells in table_rows(view, "By layer")}
    attention = 2 * 5 * 3 * WIDTH**2 + 2 * 2 * 5 * 5 * WIDTH
    assert layers["encoder.layer.3.attention.key"] == ["72", "288 bytes", "640"]
    if naming != "weights":  # Then nothing says that the products of attention are part of it.
        assert layers["encoder.layer.3.attention"] == ["216", "864 bytes", f"{attention:,}"]
    total = 6 * (attention + 2 * 5 * 2 * WIDTH * INNER)
    assert facts(view) == {"Parameters": 2976, "Size": "11.9 kB", "Multiply-accumulates": total}
    assert [(op, nodes, weights) for op, nodes, weights, *_ in table_rows(view, "By op")] == [
        ("MatMul", "42", "2,688"),
        ("Add", "30", "288"),
    ]


def test_the_tab_says_what_it_could_not_count():
    nodes = [make_node("MatMul", ["x", "x"], ["a"], "/block/MatMul")]
    nodes += [make_node("Odd", ["a"], ["y"], "/block/Odd", domain="mine")]
    view = cost_tab(model_of(nodes, x=[3, 3]))
    assert facts(view)["Multiply-accumulates"] == "unknown"
    assert notes(view) == ["/block/Odd (Odd) is not counted: the cost of its op is not known."]
    assert table_rows(view, "By layer") == [["block", "2", "", "", "at least 27"]]
    view = cost_tab(transformer().SerializeToString(), batch=1)
    assert notes(view) == ["Give length a size to count multiply-accumulates."]


def test_a_shared_weight_counts_once_and_one_that_is_restated_goes_to_its_user():
    nodes = [
        make_node("DequantizeLinear", ["q", "scale"], ["w"], "/elsewhere/Dequantize"),
        make_node("MatMul", ["x", "w"], ["a"], "/first/MatMul"),
        make_node("MatMul", ["a", "w"], ["b"], "/second/MatMul"),
    ]
    data = model_of(nodes, x=[1, 4], q=ones(4, 4, dtype=I8), scale=SCALE, spare=ones(3))
    assert [row[:1] + row[2:] for row in table_rows(cost_tab(data), "By layer")] == [
        ["first", "16", "16 bytes", "16"],
        ["second", "", "", "16"],
        ["(used by no node)", "3", "12 bytes", ""],
    ]


def test_the_size_map_divides_weights_by_layer():
    lens = analysed(transformer().SerializeToString()).lens
    by_layer, by_field = finish(size_map(lens.file, lens)).views
    treemap = next(part for part in parts(by_layer) if part.kind == "treemap")
    tiles = treemap.level(["encoder", "encoder.layer.3"])["tiles"]
    assert {tile["label"]: tile["bytes"] for tile in tiles} == {
        "encoder.layer.3.mlp": 4 * 280,
        "encoder.layer.3.attention": 4 * 216 + 4,
    }
    assert table_rows(by_field)[0][0] == "graph.initializer.raw_data"


def tf_node(name, op, *inputs, shape=None, extra=""):
    dims = " ".join(f"dim {{ size: {size} }}" for size in shape or ())
    attributes = {"dtype" if op == "Placeholder" else "T": "type: DT_FLOAT"}
    if op == "Placeholder":
        attributes["shape"] = f"shape {{ {dims} }}"
    text = " ".join(f'attr {{ key: "{k}" value {{ {v} }} }}' for k, v in attributes.items())
    return f'node {{ name: "{name}" op: "{op}" input: {list(inputs)} {text} {extra} }}'


@pytest.mark.parametrize(("operand", "expected"), [("merge", 27), ("switch:1", None)])
def test_tensorflow_1_counts_a_product_after_a_branch_but_not_inside_one(operand, expected):
    shapes = "shape { dim { size: 3 } dim { size: 3 } } " * 2
    stored = f'attr {{ key: "_output_shapes" value {{ list {{ {shapes} }} }} }}'
    two = ' attr { key: "N" value { i: 2 } }'
    nodes = [
        tf_node("x", "Placeholder", shape=[3, 3]),
        'node { name: "p" op: "Placeholder" attr { key: "dtype" value { type: DT_BOOL } } }',
        tf_node("switch", "Switch", "x", "p", extra=stored),
        tf_node("merge", "Merge", "switch", "switch:1", extra=stored + two),
        tf_node("product", "MatMul", operand, "x"),
    ]
    data = encode("tensorflow.GraphDef", " ".join(nodes) + " versions { producer: 1882 }")
    assert macs(data) == expected
