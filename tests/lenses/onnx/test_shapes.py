"""The shapes of ONNX values, as `Document.shapes` and `inspect --dim` give them."""

import json
import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wirebook
from support.command_line import run
from support.documents import analysed
from support.models import parsed_model
from support.shapes import CASES, evaluated
from wirebook_explorer.lenses.onnx.analysis import sizes


def opened(text, **options):
    return wirebook.open(parsed_model(text, **options).SerializeToString(), as_="onnx-model")


@pytest.mark.parametrize("name", CASES)
def test_a_shape_is_a_formula_of_the_inputs_and_a_number_once_they_are_chosen(name):
    case = CASES[name]
    document = wirebook.open(case.model().SerializeToString(), as_="onnx-model")
    assert (document.problems, document.shapes()["y"]) == ([], case.shape)
    assert document.shapes(case.dims)["y"] == evaluated(case.shape, case.dims)


def test_unknown_stays_unknown():
    shapes = opened(
        """g (float[n, 4] x) => (int64[2, unk__3] found, float[detections] kept) {
            found = NonZero(x)
            custom = mine.Unknown(x)
            after = Relu(custom)
            flags = IsNaN(x)
            picked = Compress(x, flags)
            kept = Relu(picked)
        }"""
    ).shapes({"n": 2})
    assert [shapes[name] for name in ("found", "custom", "after", "picked", "kept")] == [
        (2, None),
        None,
        None,
        (None,),
        ("detections",),
    ]


def test_a_zero_that_the_official_inference_reads_into_a_name_is_not_believed():
    text = """g (float[b, s, d] x) => (float[?, ?, ?] y) {
        y = Attention <q_num_heads = 2, kv_num_heads = 2> (x, x, x) }"""
    assert opened(text, opset=23).shapes()["y"] == ("b", "s", None)


STORED = """g (float[n, 4] x) => (float[?, ?] y) <float[{}, 4] a, float[{}, 9] b> {{
    a = Relu(x)  b = mine.Unknown(a)  y = Relu(b) }}"""


def test_a_stored_shape_carries_inference_past_an_unknown_op():
    document = opened(STORED.format("n", "n"))
    assert (document.shapes()["y"], document.shapes({"n": 5})["y"]) == (("n", 9), (5, 9))


@pytest.mark.parametrize("dims", [{}, {"n": 5}])
def test_stored_shapes_are_no_facts_once_one_is_contradicted(dims):
    shapes = opened(STORED.format(1, 1)).shapes(dims)
    assert (shapes["a"], shapes["b"], shapes["y"]) == ((dims.get("n", "n"), 4), None, None)


def test_dimensions_without_a_name_are_chosen_by_position():
    model = parsed_model("g (float[?, 1, 1, unk__6] x) => (float[?, ?] y) { y = Flatten(x) }")
    _, negative, marked, _ = model.graph.input[0].type.tensor_type.shape.dim
    negative.dim_value, marked.dim_param = -1, "?"
    document = wirebook.open(model.SerializeToString(), as_="onnx-model")
    assert document.summary["open_dims"] == ["x[0]", "x[1]", "x[2]", "unk__6"]
    assert document.shapes() == {"x": (None,) * 4, "y": (None, None)}
    assert document.shapes({"x[0]": 2, "x[1]": 3, "x[2]": 5, "unk__6": np.int64(7)})["y"] == (
        2,
        105,
    )


def test_a_function_has_shapes_for_each_call_and_those_that_all_calls_share():
    model = parsed_model(
        """g (float[2, 3] x, float[5, 3] z) => (float[?, ?] y) {
            a = mine.Twice(x)  y = mine.Twice <along = 0> (z) }
        <domain: "mine", opset_import: ["" : 18]>
        Twice <along: int = 1> (a) => (b) { b = Concat <axis: int = @along> (a, a) }"""
    )
    found = analysed(model.SerializeToString(), "onnx-model").model()
    shapes, [function] = found.shapes.result, found.others
    inside = [shapes.calls[found.main, call].of(function, "b").shape for call in (0, 1)]
    assert inside == [[2, 6], [10, 3]]
    assert found.by_name(shapes)["Twice/a"].shape == [None, 3]


@pytest.mark.parametrize(
    ("dims", "complaint"),
    [
        ({"bacth": 1}, "no open dimension named 'bacth'. Did you mean 'batch'?"),
        ({"batch": -1}, "whole number from 0 up, not -1"),
        ({"batch": 1.5}, "not 1.5"),
        ({"batch": True}, "not True"),
        ({"batch": 2**63}, "64 bits"),
    ],
)
def test_bad_dimensions_are_refused(dims, complaint):
    with pytest.raises(wirebook.InputError) as refusal:
        opened("g (float[batch] x) => (float[?] y) { y = Relu(x) }").shapes(dims)
    assert complaint in str(refusal.value)


@pytest.fixture
def inspect(tmp_path):
    text = "g (float[batch, n] x, float[4, 2] w) => (float[?, ?] y) { y = MatMul(x, w) }"
    (path := tmp_path / "m.onnx").write_bytes(parsed_model(text).SerializeToString())
    return lambda *options: run("inspect", path, *options)


def test_inspect_gives_the_outputs_for_the_chosen_sizes(inspect):
    result = inspect("--dim", "batch=3", "--strict", "--json")
    summary = json.loads(result.stdout)["summary"]
    assert (result.exit_code, summary["outputs"][0]["shape"]) == (0, [3, 2])
    assert summary["open_dims"] == ["n"]


def test_a_size_that_cannot_run_is_a_warning_which_fails_only_a_strict_inspection(inspect):
    lenient, strict = inspect("--dim", "n=5"), inspect("--dim", "n=5", "--strict")
    assert "cannot take 'x' float32[batch, 5] and 'w' float32[4, 2]" in lenient.stdout
    assert (lenient.exit_code, strict.exit_code) == (0, 1)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["batch"], "not a name and a size"),
        (["batch=two"], "not 'two'"),
        (["batch=-1"], "not '-1'"),
        (["size=1"], "They have 'batch' and 'n'."),
        (["n=1", "--dim", "n=2"], "two different sizes"),
    ],
)
def test_inspect_refuses_a_bad_dimension(inspect, options, complaint):
    result = inspect("--dim", *options)
    assert (result.exit_code, complaint in " ".join(result.stderr.split())) == (2, True)


OPERATIONS = {
    "+": (operator.add, operator.add),
    "-": (operator.sub, operator.sub),
    "*": (operator.mul, operator.mul),
    "//": (operator.floordiv, operator.floordiv),
    "min": (sizes.minimum, min),
    "max": (sizes.maximum, max),
}
trees = st.recursive(
    st.sampled_from(["a", "b", 1, 2, 3, 4, 6, -1]),
    lambda inner: st.tuples(st.sampled_from(list(OPERATIONS)), inner, inner),
    max_leaves=7,
)


@given(trees, st.integers(1, 40), st.integers(1, 40))
def test_a_formula_reads_as_the_arithmetic_that_made_it(tree, a, b):
    dims = {"a": a, "b": b}

    def computed(part, way):
        if isinstance(part, tuple):
            return OPERATIONS[part[0]][way](computed(part[1], way), computed(part[2], way))
        if isinstance(part, int):
            return part
        return dims[part] if way else sizes.input_size(part, is_shown=True)

    try:
        number, formula = computed(tree, 1), computed(tree, 0)
    except ZeroDivisionError:
        return
    text = formula if isinstance(formula, int) else formula.text
    assert evaluated((text,), dims) in [(number,), (None,)]
    assert sizes.least(formula) <= number
