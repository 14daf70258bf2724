"""The counts and types that `inspect` gives for a model."""

import numpy as np
import pytest
from onnx import numpy_helper
from onnx.helper import make_node

from support.cases import CASES, needs_cases
from support.command_line import inspect
from support.documents import encode
from support.models import onnx_model


def ones(name, shape, dtype="f"):
    return numpy_helper.from_array(np.ones(shape, dtype), name)


def summary_of(data, format="onnx-model"):
    return inspect("-", "--as", format, input=data)[1]["summary"]


def counts(summary):
    return summary["parameters"], summary.get("not_parameters")


def graph_summary(*nodes):
    return summary_of(encode("tensorflow.GraphDef", " ".join(nodes)), "tf-graphdef")


def dims(sizes):
    return " ".join(f"dim {{ size: {size} }}" for size in sizes)


def variable(name, *sizes):
    return f"""node {{ name: "{name}" op: "VariableV2"
      attr {{ key: "dtype" value {{ type: DT_FLOAT }} }}
      attr {{ key: "shape" value {{ shape {{ {dims(sizes)} }} }} }} }}"""


def const(name, *sizes, dtype="DT_FLOAT"):
    return f"""node {{ name: "{name}" op: "Const" attr {{ key: "value" value {{
      tensor {{ dtype: {dtype} tensor_shape {{ {dims(sizes)} }} }} }} }} }}"""


def test_weights_in_constant_nodes_count_and_shapes_do_not():
    nodes = [
        make_node("Constant", [], ["w"], value=ones("", (20, 20))),
        make_node("Constant", [], ["half"], value_float=0.5),
        make_node("Gemm", ["x", "w", "b"], ["z"]),
        make_node("Reshape", ["z", "shape"], ["y"]),
    ]
    model = onnx_model(nodes, [ones("b", 20), ones("shape", 2, "i8")])
    assert counts(summary_of(model.SerializeToString())) == (420, {"other": 3})


@pytest.mark.parametrize(
    "nodes",
    [
        [
            make_node("Identity", ["scale"], ["s"]),
            make_node("DequantizeLinear", ["w", "s", "zero"], ["d"]),
            make_node("MatMul", ["x", "d"], ["y"]),
        ],
        [
            make_node("DynamicQuantizeLinear", ["x"], ["q", "qs", "qz"]),
            make_node("Mul", ["qs", "scale"], ["both"]),
            make_node("MatMulInteger", ["q", "w", "qz", "zero"], ["y"]),
        ],
        [make_node("QLinearMatMul", ["x", *["scale", "zero", "w"], *["scale", "zero"] * 2], ["y"])],
        [make_node("QLinearConcat", ["scale", "zero", "w", "scale", "zero"], ["y"])],
    ],
    ids=["static", "dynamic", "operator", "concat"],
)
def test_quantising_adds_no_parameters(nodes):
    model = onnx_model(nodes, [ones("w", (5, 4), "i1"), ones("scale", 4), ones("zero", 4, "i1")])
    assert counts(summary_of(model.SerializeToString())) == (20, {"quantisation": 8})


def test_a_quantised_bias_is_a_parameter():
    node = make_node("DequantizeLinear", ["b", "scale"], ["y"])
    model = onnx_model([node], [ones("b", 7, "i4"), ones("scale", ())])
    assert counts(summary_of(model.SerializeToString())) == (7, {"quantisation": 1})


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (make_node("MatMulNBits", ["x", "w", "s"], ["y"], K=30, N=8, bits=4, block_size=32), 240),
        (make_node("GatherBlockQuantized", ["w", "x", "s"], ["y"], bits=4), 256),
    ],
    ids=["padded", "table"],
)
def test_packed_weights_are_counted_singly(node, expected):
    model = onnx_model([node], [ones("w", (8, 1, 16), "u1"), ones("s", 8)])
    summary = summary_of(model.SerializeToString())
    assert (*counts(summary), summary["weight_bytes"]) == (expected, {"quantisation": 8}, 128)


def test_a_training_graph_keeps_its_optimiser_apart():
    names = ("w", "w/Adam", "w/Adam_1")
    summary = graph_summary(
        *(variable(name, 10, 10) for name in names),
        variable("beta1_power"),
        variable("global_step"),
        const("w/initial_value", 10, 10),
        const("frozen", 3, 10),
        'node { name: "y" op: "MatMul" input: ["frozen", "w"] }',
    )
    assert counts(summary) == (130, {"optimiser_state": 201, "counters": 1, "other": 100})


def test_a_frozen_graph_keeps_its_ranges_apart():
    summary = graph_summary(
        const("w", 3, 4, dtype="DT_QUINT8"),
        const("low"),
        const("high"),
        'node { name: "y" op: "Dequantize" input: ["w", "low", "high"] }',
    )
    assert counts(summary) == (12, {"quantisation": 2})


def test_a_variable_of_open_shape_without_a_checkpoint_is_said_to_be_uncounted():
    summary = graph_summary(variable("w", -1, 4), variable("b", 4))
    assert (summary["parameters"], summary["uncounted_variables"]) == (4, 1)


@needs_cases
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("constant-weights.onnx", (400, {"other": 2})),
        ("optimiser-state", (100, {"optimiser_state": 202})),
    ],
)
def test_the_shared_cases(name, expected):
    assert counts(inspect(CASES / name)[1]["summary"]) == expected


@pytest.mark.parametrize(
    ("op", "attribute", "expected"),
    [
        ("ResizeBilinear", "T", "float32"),
        ("TensorArrayV3", "dtype", "resource"),
        ("Reshape", "T", "uint8"),
        ("Custom", "T", None),
    ],
)
def test_an_output_has_its_own_type_or_none(op, attribute, expected):
    attr = f'attr {{ key: "{attribute}" value {{ type: DT_UINT8 }} }}'
    summary = graph_summary(f'node {{ name: "y" op: "{op}" {attr} }}')
    assert summary["outputs"][0]["type"] == expected


@pytest.mark.parametrize(("ir_version", "expected"), [(3, []), (4, ["w"])])
def test_an_input_with_a_default_is_listed_as_overridable(ir_version, expected):
    model = onnx_model([make_node("Add", ["x", "w"], ["y"])], [ones("w", 1)], ["x", "w"])
    model.ir_version = ir_version
    summary = summary_of(model.SerializeToString())
    assert [port["name"] for port in summary["overridable_inputs"]] == expected
