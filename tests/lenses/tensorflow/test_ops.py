"""Ops' signatures on nodes, the faults of graphs, and the shapes that they store."""

import json

import pytest

from support.command_line import run
from support.documents import analysed, encode
from support.models import first_scene, noted_facts
from wirebook_explorer.core.jobs import finish


def node(name, op, *inputs, **attributes):
    given = "".join(f' attr {{ key: "{k}" value {{ {v} }} }}' for k, v in attributes.items())
    return f'{{ name: "{name}" op: "{op}" input: {json.dumps(inputs)}{given} }}'


def dims(*sizes):
    return "shape { " + " ".join(f"dim {{ size: {size} }}" for size in sizes) + " }"


def function(name, *nodes, returns="a"):
    arguments = 'input_arg { name: "a" type: DT_FLOAT } output_arg { name: "b" type: DT_FLOAT }'
    return (
        f'function {{ signature {{ name: "{name}" {arguments} }} node_def: [{", ".join(nodes)}]'
        f' ret {{ key: "b" value: "{returns}" }} }}'
    )


def graph_text(*nodes, library=""):
    return f"node: [{', '.join(nodes)}] library {{ {library} }} versions {{ producer: 1882 }}"


def graph(*nodes, library=""):
    return analysed(encode("tensorflow.GraphDef", graph_text(*nodes, library=library)))


def warnings(document):
    assert {(p.code, p.severity) for p in document.problems} <= {("invalid-graph", "warning")}
    return [problem.message for problem in document.problems]


def labels(document, **chosen):
    model = document.lens.model
    model.choose_dims(chosen)
    return {name: value.label for name, value in model.by_name(finish(model.shapes.wait())).items()}


FLOAT = "type: DT_FLOAT"
X = node("x", "Placeholder", dtype=FLOAT, shape=dims(-1, 4))
AXIS = node("axis", "Const", dtype="type: DT_INT32", value="tensor { dtype: DT_INT32 int_val: 1 }")
HALVES = node("halves", "Split", "axis", "x", T=FLOAT, num_split="i: 2")
CALL = {"Tin": f"list {{ {FLOAT} }}", "Tout": f"list {{ {FLOAT} }}", "f": 'func { name: "f" }'}


def test_a_node_has_named_arguments_defaults_and_output_types():
    join = node("join", "ConcatV2", "halves:1", "halves", "axis", "^x", N="i: 2", T=FLOAT)
    main = graph(X, AXIS, HALVES, join).lens.model.main
    view = main.detail(3)
    assert noted_facts(view, "Attributes") == {
        "N": ("2", "int"),
        "T": ("float32", "type"),
        "Tidx": ("int32", "type, by default"),
    }
    inputs = noted_facts(view, "Inputs")
    assert list(inputs) == ["values[0]", "values[1]", "axis", "from", "after"]
    assert inputs["values[0]"] == ("halves:1", "float32[?, 2]")
    assert noted_facts(view, "Outputs") == {"output": ("float32[?, 4]", "")}
    assert list(noted_facts(main.detail(2), "Outputs")) == ["output[0]", "output[1]"]


def test_an_output_type_may_be_fixed_a_default_or_not_known():
    nodes = [node("same", "Equal", "x", "x", T=FLOAT), node("size", "Size", "x", T=FLOAT)]
    outputs = graph(X, *nodes, node("own", "Custom", "x", T=FLOAT)).summary()["outputs"]
    assert [(port["type"], port["shape"]) for port in outputs] == [
        ("bool", [None, 4]),
        ("int32", []),
        (None, None),
    ]


def test_the_files_own_op_list_comes_first():
    op_list = """op { name: "Custom" input_arg { name: "signal" type: DT_FLOAT }
      output_arg { name: "peaks" type: DT_INT64 }
      attr { name: "width" type: "int" default_value { i: 3 } } }
    op { name: "Relu" input_arg { name: "old" type: DT_FLOAT }
      output_arg { name: "y" type: DT_FLOAT } }"""
    body = graph_text(X, node("own", "Custom", "x"), node("r", "Relu", "own:1"))
    text = f"meta_info_def {{ stripped_op_list {{ {op_list} }} }} graph_def {{ {body} }}"
    document = analysed(encode("tensorflow.MetaGraphDef", text))
    view = document.lens.model.main.detail(1)
    assert noted_facts(view, "Attributes") == {"width": ("3", "int, by default")}
    assert list(noted_facts(view, "Inputs")) == ["signal"]
    assert noted_facts(view, "Outputs") == {"peaks": ("int64", "")}
    assert list(noted_facts(document.lens.model.main.detail(2), "Inputs")) == ["old"]
    assert warnings(document) == [
        "The node 'r' (Relu) takes 'own:1', but 'own' (Custom) has 1 output."
    ]


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([node("y", "Relu", "lost:1")], "takes 'lost:1', but there is no node named 'lost'."),
        (
            [node("y", "Relu", "x", "^lost")],
            "waits for '^lost', but there is no node named 'lost'.",
        ),
        ([node("y", "Relu", "x:y")], "takes 'x:y', but there is no node named 'x:y'."),
        ([node("y", "Relu", "halves:2")], "takes 'halves:2', but 'halves' (Split) has 2 outputs."),
        ([node("y", "Relu", "n"), node("n", "NoOp")], "takes 'n', but 'n' (NoOp) has 0 outputs."),
        ([node("y", "Relu", "y")], "depends on itself. Only a while loop may form a cycle."),
        (
            [node("y", "Relu", "z"), node("z", "Tanh", "x", "^y")],
            "depends on itself, by way of 'z'. Only a while loop may form a cycle.",
        ),
    ],
)
def test_a_fault_is_a_warning_at_its_node(nodes, message):
    document = graph(X, AXIS, HALVES, *nodes)
    assert warnings(document) == [f"The node 'y' (Relu) {message}"]
    assert document.problems[0].offset == document.lens.model.main.node(3).place.start


def test_the_later_of_two_namesakes_is_at_fault():
    document = graph(X, node("x", "Relu", "x"))
    assert warnings(document) == ["The node 'x' (Relu) has the same name as an earlier node."]


def test_a_while_loop_and_an_unknown_ops_outputs_are_no_faults():
    loop = [
        node("merge", "Merge", "x", "next", N="i: 2"),
        node("next", "NextIteration", "merge"),
        node("own", "Custom", "merge"),
        node("y", "Relu", "own:7"),
    ]
    assert warnings(graph(X, *loop)) == []


@pytest.mark.parametrize(
    ("taken", "reason"),
    [
        ("lost:y:0", "there is no node or argument named 'lost'"),
        (
            "top:value:0",
            "'top' (TopKV2) has no output named 'value': it has 'values' and 'indices'",
        ),
        ("top:values:1", "'top' (TopKV2) has 1 tensor in 'values'"),
        ("a:y:0", "'a' is an argument, and has no outputs"),
    ],
)
def test_faults_in_a_function_and_in_what_it_returns(taken, reason):
    nodes = [node("top", "TopKV2", "a", "a"), node("y", "Relu", taken)]
    assert warnings(graph(X, library=function("f", *nodes, returns=taken))) == [
        f"The node 'y' (Relu) in the function 'f' takes '{taken}', but {reason}.",
        f"The function 'f' returns '{taken}', but {reason}.",
    ]


def test_a_cut_file_is_not_blamed_for_the_nodes_that_it_lost():
    data = encode("tensorflow.GraphDef", graph_text(node("y", "Relu", "x"), AXIS, HALVES, X))
    assert {problem.code for problem in analysed(data[:-30]).problems} == {"truncated"}


def test_stored_shapes_reach_their_values_and_edges():
    stored = {"_output_shapes": f"list {{ {dims(5)} {dims(6, -1)} }}"}
    document = graph(
        X,
        node("own", "Custom", "x", **stored),
        node("v", "VarHandleOp", dtype=FLOAT, shape=dims(4, 3)),
        node("read", "ReadVariableOp", "v", dtype=FLOAT),
        node("product", "MatMul", "own:1", "read", T=FLOAT),
        node("y", "Relu", "product", T=FLOAT),
    )
    assert labels(document) == {
        "x:0": "float32[?, 4]",
        "own:0": "[5]",
        "own:1": "[6, ?]",
        "v:0": "resource[]",
        "read:0": "float32[4, 3]",
        "product:0": "float32[6, 3]",
        "y:0": "float32[6, 3]",
    }
    view = finish(document.lens.model.graph_view())
    assert {"[6×?]", "[6×3]"} <= {edge["label"] for edge in first_scene(view)["edges"]}


def test_chosen_sizes_pass_through_calls_and_a_function_has_what_its_calls_agree_on():
    library = function("f", node("r", "Relu", "a", T=FLOAT), returns="r:activations:0")
    calls = [node("one", "PartitionedCall", "x", **CALL), node("two", "f", "halves")]
    document = graph(X, AXIS, HALVES, *calls, library=library)
    assert document.summary()["open_dims"] == ["x[0]"]
    found = labels(document, **{"x[0]": 7})
    assert (found["one:0"], found["two:0"]) == ("float32[7, 4]", "float32[7, 2]")
    assert (found["a:0"], found["r:0"]) == ("float32[7, ?]", "float32[7, ?]")
    assert document.summary()["all_ops"]["Relu"] == 1
    assert "Relu" not in document.summary()["ops"]


def test_a_function_that_a_loop_also_uses_keeps_no_one_callers_shapes():
    library = function("f", node("r", "Relu", "a", T=FLOAT), returns="r:activations:0")
    loop = node("loop", "While", "x", T=f"list {{ {FLOAT} }}", body='func { name: "f" }')
    found = labels(graph(X, node("one", "f", "x"), loop, library=library))
    assert (found["one:0"], found["r:0"]) == ("float32[?, 4]", "float32")


def test_recursion_and_absurd_attributes_leave_shapes_unknown():
    library = function("f", node("again", "f", "a"), returns="again:b:0")
    many = node("many", "Unpack", "x", T=FLOAT, num=f"i: {2**60}", axis="i: 9")
    pool = node("pool", "MaxPool", "x", T=FLOAT, ksize='s: "wide"', strides="list { i: 0 }")
    document = graph(
        X, node("y", "f", "x"), many, node("z", "Relu", "many:99"), pool, library=library
    )
    found = labels(document)
    assert [found[name] for name in ("y:0", "many:99", "pool:0")] == ["float32"] * 3
    assert warnings(document) == []
    assert len(noted_facts(document.lens.model.main.detail(2), "Outputs")) < 300


def test_inspect_counts_the_ops_in_functions_and_strict_fails_on_a_fault(tmp_path):
    library = function("f", node("r", "Relu", "a"), node("s", "Relu", "lost:y:0"))
    (tmp_path / "graph.pbtxt").write_text(graph_text(X, library=library))
    printed = run("inspect", tmp_path / "graph.pbtxt", "--strict")
    assert "All ops Relu 2, Placeholder 1" in " ".join(printed.stdout.split())
    assert (printed.exit_code, "takes 'lost:y:0'" in printed.stdout) == (1, True)
    (tmp_path / "plain.pbtxt").write_text(graph_text(X))
    assert "All ops" not in run("inspect", tmp_path / "plain.pbtxt").stdout
