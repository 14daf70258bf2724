"""No inferred shape may differ from that of the tensor which really comes out."""

import warnings
from collections import defaultdict

import numpy as np
import onnx
import pytest

import wirebook
from support.documents import analysed
from support.shapes import CASES, evaluated
from support.shared import corpus_paths

pytestmark = pytest.mark.heavy


def disagreements(shapes, dims, arrays):
    def agrees(shape, array):
        sizes = evaluated(shape, dims)
        return len(sizes) == array.ndim and all(
            size in (None, real) for size, real in zip(sizes, array.shape, strict=True)
        )

    return [
        (name, shapes[name], array.shape)
        for name, array in arrays.items()
        if isinstance(array, np.ndarray) and shapes[name] is not None
        if not agrees(shapes[name], array)
    ]


def every_value(model, shapes):
    """What ONNX Runtime makes of inputs that are all ones, at every node."""
    import onnxruntime

    declared = {output.name for output in model.graph.output}
    names = [name for node in model.graph.node for name in node.output if name]
    model.graph.output.extend(onnx.ValueInfoProto(name=n) for n in names if n not in declared)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    types = {each.name: each.type.tensor_type.elem_type for each in model.graph.input}
    inputs = {
        each.name: np.ones(
            shapes[each.name], onnx.helper.tensor_dtype_to_np_dtype(types[each.name])
        )
        for each in session.get_inputs()
        if types[each.name]
    }
    return dict(zip(names, session.run(names, inputs), strict=True))


def checked(document, model, dims):
    """The fixed shapes of the nodes' outputs, once they and the symbolic ones are found right."""
    fixed = document.shapes(dims)
    arrays = every_value(model, fixed)
    assert disagreements(fixed, dims, arrays) == []
    assert disagreements(document.shapes(), dims, arrays) == []
    return [fixed[name] for name in arrays]


@pytest.mark.parametrize("name", CASES)
def test_the_expected_shapes_of_the_small_models_are_right(name):
    model = CASES[name].model()
    checked(wirebook.open(model.SerializeToString(), as_="onnx-model"), model, CASES[name].dims)


@pytest.mark.parametrize("file", ["model.onnx", "model_quantized.onnx"])
def test_every_value_of_a_transformer_has_its_true_shape(file):
    from huggingface_hub import hf_hub_download

    path = hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{file}")
    document = wirebook.open(path)
    shapes = checked(document, onnx.load(path), {"batch_size": 3, "sequence_length": 7})
    assert len(shapes) > 600
    assert all(shape is not None and all(isinstance(n, int) for n in shape) for shape in shapes)
    assert document.problems == []


@pytest.mark.parametrize("path", corpus_paths("onnx-model"))
def test_the_corpus(corpus, path):
    from onnxruntime.capi.onnxruntime_pybind11_state import Fail

    document, model = wirebook.open(corpus / path), onnx.load(corpus / path)
    try:
        checked(document, model, dict.fromkeys(document.summary["open_dims"], 2))
    except Fail as refusal:
        if "not a registered function" not in str(refusal):
            raise
        pytest.skip("it has ops that ONNX Runtime lacks")


def opened_up(model, inputs):
    """Name the inputs' sizes, make the small inputs constants, and forget the outputs' shapes."""
    dims, graph = {}, model.graph
    for output in graph.output:
        if output.type.HasField("tensor_type"):
            output.type.tensor_type.ClearField("shape")
    for position, (declared, array) in enumerate(zip(graph.input, inputs, strict=True)):
        if not declared.type.HasField("tensor_type") or not isinstance(array, np.ndarray):
            continue
        if position and array.size <= 16 and array.dtype.kind in "ifb":
            graph.initializer.append(onnx.numpy_helper.from_array(array, declared.name))
            continue
        for dim in declared.type.tensor_type.shape.dim:
            if dim.dim_value > 1:
                dims[f"n{dim.dim_value}"] = dim.dim_value
                dim.dim_param = f"n{dim.dim_value}"
    return dims


def test_the_cases_that_define_each_op():
    from onnx.backend.test.case.node import collect_testcases

    by_op = defaultdict(list)
    with warnings.catch_warnings(action="ignore"):
        for case in collect_testcases():
            if "_expanded" not in case.name:
                by_op[case.model.graph.node[-1].op_type].append(case)
    wrong = []
    for case in (case for cases in by_op.values() for case in cases[:: len(cases) // 3 + 1]):
        inputs, outputs = case.data_sets[0]
        wrong += analysed(case.model.SerializeToString(), "onnx-model").problems
        dims = opened_up(case.model, inputs)
        model = analysed(case.model.SerializeToString(), "onnx-model").model()
        shapes = {name: value.shape for name, value in model.main.types.items()}
        names = [output.name for output in case.model.graph.output]
        found = disagreements(shapes, dims, dict(zip(names, outputs, strict=True)))
        wrong += [(case.name, each) for each in found]
    assert (len(by_op) > 150, wrong) == (True, [])
