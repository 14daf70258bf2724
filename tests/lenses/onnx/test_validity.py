"""The `invalid-graph` warnings of ONNX models, beside the verdict of the official checker."""

from pathlib import Path

import onnx
import pytest
from onnx import helper

import wirebook
from support.models import onnx_model, parsed_model, value
from support.shared import corpus_paths
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.lenses.onnx.analysis import checker, inference

XY = "g (float[2, 3] x, bool c) => (float[?, ?] y)"
FUNCTION = '<domain: "mine", opset_import: ["" : 18, "mine" : 1]>'


def branches(then, otherwise="e = Identity(x)"):
    return (
        f"y = If(c) <then_branch = a () => (t) {{ {then} }},"
        f" else_branch = b () => (e) {{ {otherwise} }}>"
    )


def opened(model):
    return wirebook.open(model.SerializeToString(), as_="onnx-model")


def messages(model):
    problems = opened(model).problems
    assert {(p.code, p.severity) for p in problems} <= {("invalid-graph", "warning")}
    return [problem.message for problem in problems]


def is_accepted(model):
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


FAULTS = {
    "undefined": ("{ y = Add(x, nope) }", "node 'y' (Add) takes 'nope', which is undefined"),
    "duplicate": (
        "{ [one] y = Relu(x) [two] y = Tanh(x) }",
        "node 'two' (Tanh) makes 'y', which the node 'one' (Relu) already defines",
    ),
    "an input made again": ("{ y = Relu(x) c = Not(c) }", "'c', which an input already defines"),
    "cycle": (
        "{ a = Add(x, b) b = Relu(y) y = Tanh(a) }",
        "node 'a' (Add) is in a cycle: it takes its own output, by way of 'y' and 'b'.",
    ),
    "its own input": ("{ y = Add(x, y) }", "node 'y' (Add) is in a cycle"),
    "order": ("{ y = Relu(a) a = Tanh(x) }", "takes 'a' before the node 'a' (Tanh) makes it"),
    "no output": ("{ a = Relu(x) }", "output 'y' is made by none of its nodes"),
    "later op": ("{ y = Gelu(x) }", "opset 18 of ai.onnx lacks. Gelu came in opset 20."),
    "no such op": ("{ y = Frobnicate(x) }", "(Frobnicate) uses an op that opset 18"),
    "deprecated": ("{ y = Upsample(x, x) }", "deprecated"),
    "attribute": ("{ y = Relu <alpha = 1.0> (x) }", "Unrecognized attribute: alpha"),
    "no attribute": ("{ y = Concat(x, x) }", "Required attribute 'axis' is missing"),
    "arity": ("{ y = Add(x) }", "node 'y' (Add) is refused by the ONNX checker: It has input"),
    "no import": ("{ y = other.Thing(x) }", "No opset import for domain 'other'"),
    "types": ("{ y = Add(x, c) }", "cannot take 'x' float32[2, 3] and 'c' bool[]"),
    "shapes": ("{ y = MatMul(x, x) }", "'x' float32[2, 3]: Incompatible dimensions"),
    "declared shape": (
        "<float[2, 4] a> { a = Relu(x) y = Relu(a) }",
        "makes 'a' as float32[2, 3], which does not match its declared float32[2, 4]",
    ),
    "shapes that are only declared": (
        "<float[2, 3] a> { s = Shape(x) a = Reshape(x, s) y = Softmax <axis = 5> (a) }",
        "node 'y' (Softmax) cannot take 'a' float32[2, 3]",
    ),
    "declared type": ("{ y = Cast <to = 7> (x) }", "makes 'y' as int64[2, 3], which does not"),
    "undefined in a branch": (
        f"{{ {branches('t = Relu(nope)')} }}",
        "node 't' (Relu) in the subgraph 'y/then_branch' takes 'nope'",
    ),
    "shapes in a branch": (f"{{ {branches('t = MatMul(x, x)')} }}", "'y/then_branch' cannot take"),
    "shadowed in a branch": (
        f"{{ t = Relu(x) {branches('t = Tanh(x)')} }}",
        "makes 't', which a graph around it already defines",
    ),
    "cycle through a branch": (f"{{ {branches('t = Relu(y)')} }}", "'y' (If) is in a cycle"),
    "branches of two types": (f"{{ {branches('t = Not(c)')} }}", "node 'y' (If) cannot take"),
    "undefined in a function": (
        f"{{ y = mine.F(x) }} {FUNCTION} F (a) => (b) {{ b = Add(a, x) }}",
        "node 'b' (Add) in the function 'F' takes 'x', which is undefined",
    ),
    "shapes in a function": (
        f"{{ y = mine.F(x) }} {FUNCTION} F (a) => (b) {{ b = MatMul(a, a) }}",
        "in the function 'F' cannot take 'a' float32[2, 3]",
    ),
    "recursion": (
        f"{{ y = mine.F(x) }} {FUNCTION} F (a) => (b) {{ t = mine.F(a) b = mine.F(t) }}",
        "function 'F' is in a cycle: it calls itself.",
    ),
    "a function's opset": (
        f"{{ y = mine.F(x) }} {FUNCTION.replace('18', '11')} F (a) => (b) {{ b = Softmax(a) }}",
        "is of opset 11, and the model's opset 18 defines that op differently",
    ),
    "an undeclared reference": (
        f"{{ y = mine.F(x) }} {FUNCTION} F (a) => (b) {{ b = Elu <alpha: float = @k> (a) }}",
        "refers to the attribute 'k', which its function does not declare",
    ),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_gets_one_warning_that_names_it(case):
    text, expected = FAULTS[case]
    model = parsed_model(f"{XY} {text}")
    assert not is_accepted(model)
    [message] = messages(model)
    assert expected in message


def test_every_independent_fault_is_reported_at_its_node_and_none_of_their_consequences():
    model = parsed_model(
        f"""{XY} {{
            custom = mine.Unknown(x)
            a = Add(custom, nope)   a2 = Relu(a)
            b = MatMul(x, x)        b2 = Add(b, x)
            d = Gelu(x)             d2 = MatMul(d, x)
            e = Add(b2, c)
            y = Sum(a2, b2, d2)
        }}"""
    )
    data = model.SerializeToString()
    faulty = [node for node in model.graph.node if node.output[0] in ("a", "b", "d", "e")]
    starts = [data.index(node.SerializeToString()) - 2 for node in faulty]
    assert [problem.offset for problem in opened(model).problems] == starts


def test_faults_of_the_model_and_of_its_declarations():
    model = parsed_model(f"{XY} <float w = {{1}}, float w = {{2}}> {{ y = Add(x, w) }}")
    model.ir_version = 0
    model.graph.input[1].type.tensor_type.ClearField("shape")
    whole, twice, declaration = messages(model)
    assert "ir_version" in whole
    assert twice.startswith("The initializer 'w' is defined twice.")
    assert declaration.startswith("The input 'c' is refused by the ONNX checker: Field 'shape'")


SOUND = {
    "an op of an unknown domain": "{ a = mine.Unknown <k = 1> (x) y = MatMul(a, x) }",
    "a name used again after a branch": f"{{ {branches('t = Relu(x)')} t = Tanh(x) }}",
    "a branch that these sizes never take": (
        "{ s = Shape(x) r = Reshape(x, s) no = Constant <value = bool {0}> () "
        + branches("t = MatMul(r, r)").replace("If(c)", "If(no)")
        + " }"
    ),
    "a signal without its last axis, which runtimes take": (
        '<int64 one = {1}> { a = mine.Unknown(x) f = STFT(x, one, "", one) y = Relu(x) }'
    ),
    "a list of one for a scalar, which runtimes take": (
        "<int64 one = {1}> { s = Shape <end = 1> (x) s1 = Shape(s) n = Reshape(s, s1) "
        "r = Range(one, n, one) y = Relu(x) }"
    ),
}


@pytest.mark.parametrize("case", SOUND)
def test_what_the_checker_accepts_has_no_warning(case):
    model = parsed_model(f"{XY} {SOUND[case]}")
    assert (is_accepted(model), messages(model)) == (True, [])


@pytest.mark.parametrize(
    ("name", "cause"),
    [("undefined-input", "'nope'"), ("later-op", "opset 13"), ("mismatch", "Incompatible")],
)
def test_the_shared_invalid_models(corpus, name, cause):
    [problem] = wirebook.open(corpus.parent / f"cases/invalid-{name}.onnx").problems
    assert (problem.code, cause in problem.message) == ("invalid-graph", True)


def test_a_clash_behind_shape_arithmetic_is_found_though_the_checker_misses_it():
    model = parsed_model(f"{XY} {{ s = Shape(x) twice = Add(s, s) y = Reshape(x, twice) }}")
    assert is_accepted(model)
    [message] = messages(model)
    assert "node 'y' (Reshape) cannot take 'x' float32[2, 3]" in message


def test_a_cut_file_is_not_blamed_for_the_nodes_that_it_lost():
    data = parsed_model(f"{XY} {{ a = Relu(x) y = Relu(a) }}").SerializeToString()
    problems = wirebook.open(data[:30], as_="onnx-model").problems
    assert [problem.code for problem in problems] == ["truncated"]


def test_a_checker_that_cannot_be_loaded_is_a_warning_and_loses_nothing_else(monkeypatch):
    def offline():
        raise InputError("Could not download it.")

    monkeypatch.setattr(checker, "official", offline)
    document = opened(parsed_model(f"{XY} {{ y = Relu(x) }}"))
    [problem] = document.problems
    assert (problem.severity, document.summary["ops"]) == ("warning", {"Relu": 1})
    assert problem.message.startswith("The graph was not checked")
    assert document.summary["macs"] is None


def test_a_long_chain_in_reverse_is_sorted_without_recursion():
    nodes = [helper.make_node("Relu", [f"t{n}"], [f"t{n + 1}"]) for n in range(3000)]
    document = opened(onnx_model(nodes[::-1], inputs=["t0"]))
    assert document.problems[-1].message == "2,899 more of this kind are not listed."
    assert document.shapes()["t3000"] == (1,)


def test_calls_that_double_at_every_level_end(monkeypatch):
    monkeypatch.setattr(inference, "MAX_REVISITED_VALUES", 500)
    functions = "".join(
        f"{FUNCTION} F{n} (a) => (b) {{ t = mine.F{n + 1}(a) b = mine.F{n + 1}(t) }}"
        for n in range(60)
    )
    document = opened(parsed_model(f"{XY} {{ r = Relu(x) y = mine.F0(r) }} {functions}"))
    assert (document.problems, document.shapes()["r"]) == ([], (2, 3))


def test_a_shape_of_endless_rank_is_not_built():
    text = f"g (float[1] x, int64[{2**62}] to) => (float[?] z) {{ y = Expand(x, to) z = Relu(x) }}"
    assert opened(parsed_model(text, opset=8)).shapes()["y"] is None


def test_a_tensor_in_an_attribute_is_not_read_and_its_file_is_not_looked_for():
    stored = onnx.TensorProto(data_type=1, dims=[2**20, 2**10], data_location="EXTERNAL")
    stored.external_data.add(key="location", value="elsewhere.bin")
    nodes = [helper.make_node("Constant", [], ["y"], value=stored)]
    model = helper.make_model(helper.make_graph(nodes, "g", [], [value("y", [None, None])]))
    assert [problem.code for problem in opened(model).problems] == ["missing-file"]
    assert opened(model).shapes() == {"y": (2**20, 2**10)}


def warnings_despite_the_checker(paths):
    accepted = [path for path in paths if is_accepted(path)]
    assert len(accepted) > 5
    return [problem.message for path in accepted for problem in wirebook.open(path).problems]


@pytest.mark.heavy
def test_the_models_that_come_with_onnx_have_no_warning():
    paths = Path(onnx.__file__).parent.glob("backend/test/data/**/*.onnx")
    assert warnings_despite_the_checker(paths) == []


def test_the_corpus_has_no_warning(corpus):
    assert warnings_despite_the_checker(corpus / path for path in corpus_paths("onnx-model")) == []
