"""Weights are followed into functions, loops and branches, and shown in the tree."""

import numpy as np
import pytest
from onnx import helper, numpy_helper
from onnx.helper import make_node

from support.command_line import inspect
from support.documents import analysed, encode
from support.models import facts, followed, onnx_model, value

PRODUCT = make_node("MatMul", ["x", "k"], ["y"], "product")


def numbers(name, values, dtype="f"):
    return numpy_helper.from_array(np.array(values, dtype), name)


def function(name, inputs, *nodes):
    return helper.make_function("own", name, inputs, nodes[-1].output, nodes, [])


def call(name, inputs, output="y"):
    return make_node(name, inputs, [output], domain="own")


def detail_of_product(data, format):
    """What the tree shows for the node named `product`, wherever it is."""
    lens = analysed({"model": data}, format).lens
    body = next(b for b in (lens.model.main, *lens.model.others) if "product" in b.names)
    return lens.detail(body.node(body.names.index("product")))


def onnx_detail(nodes, functions=()):
    weights = [numbers("w", [1, 2]), numbers("v", [3, 4])]
    model = onnx_model(nodes, weights, functions=functions)
    return detail_of_product(model.SerializeToString(), "onnx-model")


def test_an_onnx_node_in_the_tree_shows_its_weights():
    nodes = [make_node("Relu", ["x"], ["r"]), make_node("MatMul", ["r", "w"], ["y"], "product")]
    shown = facts(onnx_detail(nodes))
    assert (shown["Op"], shown["B"]) == ("MatMul", "[1, 2]")


def test_onnx_weights_are_followed_through_two_calls():
    outer = function("Outer", ["a", "b"], make_node("Identity", ["a"], ["c"]), call("F", "bc"))
    functions = [function("F", ["x", "k"], PRODUCT), outer]
    assert facts(onnx_detail([call("Outer", ["v", "x"])], functions))["B"] == "[3, 4]"


def test_an_argument_that_differs_by_call_leads_to_each_of_its_weights():
    nodes = [call("F", ["x", "w"], "h"), call("F", ["h", "v"])]
    detail = onnx_detail(nodes, [function("F", ["x", "k"], PRODUCT)])
    assert facts(detail)["B"] == "k"
    tensors = [followed(followed(detail, "k"), name).tensor for name in "wv"]
    assert [tensor.array().tolist() for tensor in tensors] == [[1, 2], [3, 4]]


def test_a_function_that_calls_itself_is_no_trap():
    functions = [function("F", ["x", "k"], call("F", ["x", "k"], "z"), PRODUCT)]
    assert facts(onnx_detail([call("F", ["x", "w"])], functions))["B"] == "[1, 2]"


@pytest.mark.parametrize(("op", "expected"), [("Identity", "[1, 2]"), ("Transpose", "k")])
@pytest.mark.parametrize("loop", ["Loop", "Scan"])
def test_an_onnx_loop_passes_the_weights_that_it_does_not_change(loop, op, expected):
    takes, gives, given, options = {
        "Loop": (["i", "go", "k"], ["go", "next", "y"], ["", "", "w"], {}),
        "Scan": (["k", "row"], ["next", "y"], ["w", "x"], {"num_scan_inputs": 1}),
    }[loop]
    nodes = [make_node(op, ["k"], ["next"]), PRODUCT]
    body = helper.make_graph(nodes, "b", list(map(value, takes)), list(map(value, gives)))
    detail = onnx_detail([make_node(loop, given, ["last", "all"], body=body, **options)])
    assert facts(detail)["B"] == expected


def test_scales_passed_to_a_function_are_not_parameters():
    dequantise = function("F", ["a", "b"], make_node("DequantizeLinear", ["a", "b"], ["c"]))
    tensors = [numbers("q", [1, 2, 3], "i1"), numbers("s", [1]), numbers("t", [2])]
    model = onnx_model([call("F", "qs", "h"), call("F", "qt")], tensors, functions=[dequantise])
    summary = inspect("-", "--as", "onnx-model", input=model.SerializeToString())[1]["summary"]
    assert (summary["parameters"], summary["not_parameters"]) == (3, {"quantisation": 2})


def tensorflow_weights(node, step="Identity"):
    graph = f"""
    node {{ name: "x" op: "Placeholder" }}
    node {{ name: "w" op: "Const" attr {{ key: "value" value {{ tensor {{
      dtype: DT_FLOAT tensor_shape {{ dim {{ size: 2 }} }} float_val: [1, 2] }} }} }} }}
    node {{ name: "call" {node} }}
    library {{ function {{
      signature {{ name: "f" input_arg {{ name: "a" }} input_arg {{ name: "k" }}
        output_arg {{ name: "b" }} output_arg {{ name: "l" }} }}
      node_def {{ name: "product" op: "MatMul" input: ["a", "k"] }}
      node_def {{ name: "next" op: "{step}" input: "k" }}
      ret {{ key: "b" value: "product:product:0" }} ret {{ key: "l" value: "next:output:0" }} }} }}
    """
    return facts(detail_of_product(encode("tensorflow.GraphDef", graph), "tf-graphdef"))["b"]


@pytest.mark.parametrize(("step", "expected"), [("Identity", "[1, 2]"), ("Transpose", "k")])
@pytest.mark.parametrize("op", ["While", "StatelessWhile"])
def test_a_tensorflow_loop_passes_the_weights_that_it_does_not_change(op, step, expected):
    body = 'attr { key: "body" value { func { name: "f" } } }'
    assert tensorflow_weights(f'op: "{op}" input: ["x", "w"] {body}', step) == expected


@pytest.mark.parametrize(
    "branches",
    [
        'op: "StatelessIf" attr { key: "else_branch" value { func { name: "f" } } }',
        'op: "Case" attr { key: "branches" value { list { func { name: "f" } } } }',
    ],
)
def test_a_tensorflow_branch_takes_the_inputs_after_the_condition(branches):
    assert tensorflow_weights(f'input: ["x", "x", "w"] {branches}') == "[1, 2]"
