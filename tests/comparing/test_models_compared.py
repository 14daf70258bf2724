"""Nodes and weights, with figures held against NumPy's and ONNX's own."""

from random import Random

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

import wirebook
from support import checkpoints
from support.documents import encode
from support.samples import builtin_samples

WEIGHTS = np.random.default_rng(0).normal(size=(6, 8)).astype(np.float32)


def model(nodes, opset=21, **weights):
    ports = ([helper.make_tensor_value_info(name, 1, [None, 6])] for name in "xy")
    tensors = [numpy_helper.from_array(array, name) for name, array in weights.items()]
    graph = helper.make_graph(nodes, "main", *ports, tensors)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])


def dense(weights=WEIGHTS):
    return model([helper.make_node("MatMul", ["x", "w"], ["y"], "dense")], w=weights)


def compare(old, new, **options):
    return wirebook.compare(old.SerializeToString(), new.SerializeToString(), **options)


def resnet():
    return onnx.load_from_string(builtin_samples()["onnx-model"].files["resnet.onnx"])


def rename(graph, name):
    for each in (*graph.input, *graph.output, *graph.value_info, *graph.initializer, *graph.node):
        each.name = name(each.name)
    for node in graph.node:
        node.input[:], node.output[:] = map(name, node.input), map(name, node.output)
        for attribute in node.attribute:
            if attribute.HasField("g"):
                rename(attribute.g, name)


def figures(old, new):
    old, error = old.astype(np.float64), old.astype(np.float64) - new
    return pytest.approx([np.abs(error).max(), 10 * np.log10((old**2).sum() / (error**2).sum())])


def branching():
    def branch(op):
        result = helper.make_tensor_value_info(op, 1, None)
        return helper.make_graph([helper.make_node(op, ["x", "w"], [op])], op, [], [result])

    node = helper.make_node(
        "If", ["c"], ["y"], then_branch=branch("Add"), else_branch=branch("Mul")
    )
    return model([node], w=WEIGHTS, c=np.array(True))


@pytest.mark.parametrize("make", [resnet, branching])
def test_renaming_everything_changes_no_structure_and_no_weight(make):
    old, new = make(), make()
    rename(new.graph, lambda name: name and f"renamed_{name[::-1]}")
    result = compare(old, new)
    assert (result["nodes"], result["tensors"], result["same"]) == ([], [], False)
    assert result["renamed_nodes"] >= len(old.graph.node)


def test_names_that_are_dealt_out_afresh_do_not_mislead():
    old, new = resnet(), resnet()
    names = [each.name for each in (*old.graph.node, *old.graph.initializer)]
    dealt = dict(zip(names, Random(0).sample(names, len(names)), strict=True))
    rename(new.graph, lambda name: dealt.get(name, name))
    result = compare(old, new)
    assert (result["nodes"], result["tensors"]) == ([], [])


def test_nodes_and_facts_that_change():
    node = helper.make_node
    old = model([node("Elu", ["x"], ["a"], "first", alpha=1.0), node("Relu", ["a"], ["y"], "last")])
    nodes = [node("Elu", ["x"], ["a"], "first", alpha=0.5), node("Neg", ["a"], ["b"], "new")]
    result = compare(old, model([*nodes, node("Relu", ["b"], ["y"], "last")], opset=22))
    assert [(each["name"], each["change"], each["detail"]) for each in result["nodes"]] == [
        ("first", "changed", "alpha 1.0 → 0.5"),
        ("last", "changed", "input 0 a → b"),
        ("new", "added", "Neg"),
    ]
    assert [(each["old"], each["new"]) for each in result["facts"]] == [(21, 22), (None, 1)]


def test_tensorflow_nodes_go_by_structure_too():
    text = 'node {{ name: "{0}" op: "Placeholder" }} node {{ name: "{1}" op: "{2}" input: "{0}" }}'
    old, renamed, changed = (
        encode("tensorflow.GraphDef", text.format(*each)) for each in ("abA", "cdA", "abB")
    )
    assert wirebook.compare(old, renamed, as_="tf-graphdef")["nodes"] == []
    [node] = wirebook.compare(old, changed, as_="tf-graphdef")["nodes"]
    assert (node["name"], node["detail"]) == ("b", "op A → B")


def test_one_changed_number_and_tolerances():
    changed = WEIGHTS.copy()
    changed[4, 5] += 0.01
    [tensor] = compare(dense(), dense(changed))["tensors"]
    assert [tensor["max_abs_error"], tensor["snr_db"]] == figures(WEIGHTS, changed)
    assert (tensor["name"], tensor["differing"], tensor["worst_at"]) == ("w", 1, [4, 5])
    assert compare(dense(), dense(changed), atol=0.02)["same"]
    assert not compare(dense(), dense(changed), atol=0.005)["same"]


def test_nan_equals_only_nan():
    nan = np.where(WEIGHTS > 1, np.nan, WEIGHTS)
    assert compare(dense(nan), dense(np.where(WEIGHTS > 1, -np.nan, WEIGHTS)))["same"]
    [tensor] = compare(dense(), dense(nan), atol=1e30)["tensors"]
    assert tensor["max_abs_error"] == "Infinity"


def test_large_integers_are_exact():
    [tensor] = compare(dense(np.array([2**62])), dense(np.array([2**62 + 1])), atol=5)["tensors"]
    assert tensor["max_abs_error"] == 1


def test_where_values_are_stored_makes_no_difference(tmp_path):
    listed = dense()
    listed.graph.initializer[0].CopyFrom(helper.make_tensor("w", 1, WEIGHTS.shape, WEIGHTS.ravel()))
    assert compare(dense(), listed)["only_encoding"]
    path, inline = tmp_path / "model.onnx", dense().SerializeToString()
    onnx.save(dense(), path, save_as_external_data=True, location="data", size_threshold=0)
    assert wirebook.compare(inline, path)["same"]
    (tmp_path / "data").write_bytes((WEIGHTS + 1).tobytes())
    assert wirebook.compare(inline, path)["tensors"][0]["max_abs_error"] == pytest.approx(1)
    (tmp_path / "data").unlink()
    assert not wirebook.compare(path, path)["same"]


@pytest.mark.parametrize(
    ("shape", "attributes"),
    [((), {}), ((8,), {}), ((6,), {"axis": 0}), ((6, 3), {"axis": 1, "block_size": 3})],
)
def test_a_quantised_weight_is_compared_as_onnx_dequantises_it(shape, attributes):
    random = np.random.default_rng(1)
    inputs = {
        "q": (WEIGHTS * 40).astype(np.int8),
        "s": random.uniform(0.02, 0.03, shape).astype(np.float32),
        "z": random.integers(-3, 3, shape).astype(np.int8),
    }
    node = helper.make_node("DequantizeLinear", list(inputs), ["d"], **attributes)
    [expected] = ReferenceEvaluator(model([node], **inputs)).run(["d"], {})
    new = model([node, helper.make_node("MatMul", ["x", "d"], ["y"], "dense")], **inputs)
    [tensor] = compare(dense(), new)["tensors"]
    assert (tensor["name"], tensor["new_name"]) == ("w", "q")
    assert [tensor["max_abs_error"], tensor["snr_db"]] == figures(WEIGHTS, expected)


@pytest.mark.parametrize(
    ("op", "axis", "float_op"), [("QLinearMatMul", 1, "MatMul"), ("QLinearConv", 0, "Conv")]
)
def test_a_weight_of_a_quantised_op_has_a_scale_for_each_output(op, axis, float_op):
    size = WEIGHTS.shape[axis]
    inputs = {
        "w_quantized": (WEIGHTS * 40).astype(np.int8),
        "s": np.linspace(0.02, 0.03, size, dtype=np.float32),
        "z": np.arange(size, dtype=np.int8),
    }
    reference = helper.make_node("DequantizeLinear", list(inputs), ["d"], axis=axis)
    [expected] = ReferenceEvaluator(model([reference], **inputs)).run(["d"], {})
    old = model([helper.make_node(float_op, ["x", "w"], ["y"])], w=WEIGHTS)
    new = model([helper.make_node(op, ["x", "x", "x", *inputs, "x", "x"], ["y"])], **inputs)
    [tensor] = compare(old, new)["tensors"]
    assert [tensor["max_abs_error"], tensor["snr_db"]] == figures(WEIGHTS, expected)


def test_checkpoints_list_the_worst_tensor_first(tmp_path):
    text = "dtype: DT_FLOAT tensor_shape {{ dim {{ size: 2 }} }} float_val: [1, {}]".format
    for name, (a, b) in {"old": (2, 2), "new": (2.001, 3)}.items():
        for suffix, data in checkpoints.written(a=text(a), b=text(b), c=text(5)).items():
            (tmp_path / f"{name}{suffix}").write_bytes(data)
    result = wirebook.compare(tmp_path / "old", tmp_path / "new")
    assert [each["name"] for each in result["tensors"]] == ["b", "a"]
    assert wirebook.compare(tmp_path / "old", tmp_path / "new", atol=1)["same"]


@pytest.mark.heavy
def test_minilm_beside_its_quantised_form():
    from huggingface_hub import hf_hub_download

    names = ("onnx/model.onnx", "onnx/model_quantized.onnx")
    paths = [hf_hub_download("Xenova/all-MiniLM-L6-v2", name) for name in names]
    old, new = (
        {each.name: numpy_helper.to_array(each) for each in onnx.load(path).graph.initializer}
        for path in paths
    )
    tensors = {each["name"]: each for each in wirebook.compare(*paths)["tensors"]}
    stems = [name.removesuffix("_quantized") for name in new if name.endswith("_quantized")]
    assert sorted(tensors) == sorted(stems)
    for name, found in tensors.items():
        whole = new[f"{name}_quantized"].astype(np.float32) - new[f"{name}_zero_point"]
        expected = figures(old[name], whole * new[f"{name}_scale"])
        assert [found["max_abs_error"], found["snr_db"]] == expected
    worst = next(iter(tensors.values()))
    assert (worst["name"], round(worst["snr_db"], 1)) == (
        "embeddings.position_embeddings.weight",
        15.3,
    )
