import json
import random
import shutil

import pytest

from support.documents import analysed, builtin_schema, encode, opened, tab
from support.graphs import WEIGHT
from support.models import arrows, facts, first_scene, followed, look_everywhere, table_rows, titles
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.lenses.tensorflow.notation import one_line
from wirebook_explorer.tree import root_item, walk
from wirebook_explorer.wire.node import Node

GRAPH = (
    WEIGHT
    + """
node { name: "x" op: "Placeholder" device: "/cpu:0"
  attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "shape" value { shape { dim { size: -1 } dim { size: 2 } } } } }
node { name: "parts" op: "Split" input: "x"
  attr { key: "_output_shapes" value { list {
    shape { dim { size: 7 } } shape { dim { size: 9 } } } } } }
node { name: "ready" op: "NoOp" }
node { name: "call" op: "PartitionedCall" input: ["parts:1", "w", "^ready"]
  attr { key: "f" value { func { name: "double" } } } }
node { name: "same" op: "Equal" input: ["call", "lost:0"]
  attr { key: "T" value { type: DT_FLOAT } } }
library { function {
  signature { name: "double" input_arg { name: "a" type: DT_FLOAT }
    output_arg { name: "b" type: DT_FLOAT } }
  node_def { name: "w" op: "Const"
    attr { key: "value" value { tensor { dtype: DT_INT32 int_val: 2 } } } }
  node_def { name: "m" op: "Mul" input: ["a", "w:output:0"] }
  ret { key: "b" value: "m:z:0" } } }
versions { producer: 1882 }
"""
)
DEBUG_INFO = """
files: ["/usr/lib/site-packages/library.py", "train.py"]
traces { key: "parts@" value {
  file_line_cols { file_index: 0 line: 9 } file_line_cols { file_index: 1 line: 12 } } }
frames_by_id { key: 5 value { file_index: 1 line: 30 func: "double" } }
traces_by_id { key: 8 value { frame_id: [5, 6] } }
name_to_trace_id { key: "m@double" value: 8 }
"""
OBJECTS = """object_graph_def {
  nodes { children { node_id: 0 local_name: "me" } children { node_id: 9 local_name: "lost" }
          children { node_id: 1 local_name: "v" } }
  nodes { variable { name: "v" dtype: DT_FLOAT shape { dim { size: 3 } } } } }"""
SAVED_MODEL = f"""saved_model_schema_version: 1 meta_graphs {{
  meta_info_def {{ tags: "serve" }} graph_def {{ {GRAPH} }} {OBJECTS}
  signature_def {{ key: "a" value {{
    inputs {{ key: "in" value {{ name: "x:0" }} }}
    outputs {{ key: "out" value {{ name: "parts:1" }} }} }} }} }}"""


@pytest.fixture(scope="module")
def graph():
    return analysed(encode("tensorflow.GraphDef", f"{GRAPH} debug_info {{ {DEBUG_INFO} }}"))


def test_summary_of_a_graph(graph):
    assert graph.summary() == {
        "macs": None,
        "nodes": 6,
        "ops": dict.fromkeys(
            ["Const", "Placeholder", "Split", "NoOp", "PartitionedCall", "Equal"], 1
        ),
        "all_ops": {"Const": 2}
        | dict.fromkeys(["Placeholder", "Split", "NoOp", "PartitionedCall", "Equal", "Mul"], 1),
        "inputs": [{"name": "x", "type": "float32", "shape": [None, 2]}],
        "outputs": [{"name": "same", "type": "bool", "shape": None}],
        "open_dims": ["x[0]"],
        "parameters": 2,
        "not_parameters": {"other": 1},
        "weight_bytes": 8,
    }


def test_overview_of_a_graph(graph):
    overview = finish(graph.lens.overview())
    shown = facts(overview)
    assert (shown["GraphDef version"], shown["Constants"]) == ("1882", "12 bytes in 2 Const nodes")
    assert table_rows(overview, "Functions") == [["double", "2"]]
    assert table_rows(overview, "Ops")[0] == ["Const", "1", "1"]


def test_nodes_are_searched_in_the_graph_and_in_functions(graph):
    tables = tab(graph, "Nodes")
    assert table_rows(tables, "Main", query="cpu") == [["x", "Placeholder", "", "/cpu:0"]]
    assert table_rows(tables, "Functions", query="mul") == [
        ["double", "m", "Mul", "a, w:output:0", ""]
    ]


def test_drawing_follows_ports_control_edges_missing_nodes_and_calls(graph):
    view = tab(graph, "Graph").views[-1]
    scene = first_scene(view)
    call = "PartitionedCall"
    assert arrows(scene) == {
        "x>Split",
        f"Split>{call}",
        f"NoOp^{call}",
        f"{call}>Equal",
        "lost>Equal",
    }
    assert [edge["label"] for edge in scene["edges"] if edge["label"]] == ["[9]"]
    (entry,) = scene["cards"][titles(scene).index(call)]["entries"]
    function = finish(view.scene(entry["graph"]))
    assert (arrows(function), function["cards"][0]["rows"]) == ({"a>Mul", "Mul>b"}, [["w", "= 2"]])


def test_a_constant_in_a_function_gives_way_to_one_in_the_graph(graph):
    assert {t.name: t.array().tolist() for t in graph.lens.tensors()} == {
        "w": [1, 2],
        "double/w": 2,
    }


def test_debug_info_leads_to_the_authors_own_line(graph):
    main, functions = tab(graph, "Nodes").views
    assert facts(finish(main.detail(2)))["Source"] == "train.py:12"
    assert facts(finish(functions.detail(1)))["Source"] == "train.py:30"


def test_debug_info_on_its_own():
    document = analysed(encode("tensorflow.GraphDebugInfo", DEBUG_INFO), "tf-debug-info")
    rows = table_rows(finish(document.lens.overview()))
    assert rows == [["m", "double", "train.py:30"], ["parts", "", "train.py:12"]]


@pytest.mark.parametrize(
    ("message", "text", "expected"),
    [
        ("FullTypeDef", "type_id: TFT_TENSOR args { type_id: TFT_FLOAT }", "TENSOR[FLOAT]"),
        ("FullTypeDef", 'type_id: TFT_VAR s: "T"', "VAR['T']"),
        ("AttrValue", r'list { s: ["a", "\377"] }', r"['a', b'\xff']"),
        ("AttrValue", "list { f: [0.1, 2] }", "[0.1, 2.0]"),
        ("AttrValue", "list { type: [DT_HALF] }", "[float16]"),
        ("AttrValue", "list { }", "[]"),
        ("StructuredValue", "tensor_shape_value { dim { size: -1 } }", "TensorShape([None])"),
        (
            "StructuredValue",
            "list_value { values { none_value {} } values { bool_value: true } }",
            "[None, True]",
        ),
        (
            "StructuredValue",
            'named_tuple_value { name: "P" values { key: "x" value { int64_value: -1 } } }',
            "P(x=-1)",
        ),
        (
            "TensorSpecProto",
            "dtype: DT_BOOL shape { unknown_rank: true }",
            "TensorSpec(shape=<unknown>, dtype=bool, name=None)",
        ),
    ],
)
def test_readings(message, text, expected):
    name = f"tensorflow.{message}"
    assert (
        one_line(Node.over(BytesSource(encode(name, text)), builtin_schema().messages[name]))
        == expected
    )


def test_a_signature_is_drawn_with_only_what_it_needs():
    document = opened(encode("tensorflow.SavedModel", SAVED_MODEL))
    assert arrows(first_scene(tab(document, "Graph"))) == {"in>Split", "Split>out"}


def test_objects_survive_cycles_and_dangling_references():
    outline = tab(opened(encode("tensorflow.SavedModel", SAVED_MODEL)), "Objects")
    rows = {row["label"]: row["value"] for row in outline.rows(0, 100)}
    assert (rows["lost"], rows["v"]) == ("There is no object 9.", "float32[3]")


def test_several_meta_graphs_are_a_choice():
    text = SAVED_MODEL + 'meta_graphs { meta_info_def { tags: ["train", "gpu"] } }'
    overview = finish(
        opened(encode("tensorflow.SavedModel", text), "tf-savedmodel").lens.overview()
    )
    assert [view.title for view in overview.views] == ["serve", "train, gpu"]


def test_a_saved_model_opens_on_serve_and_a_choice_holds_in_every_tab():
    text = "".join(
        f"meta_graphs {{ meta_info_def {{ tags: {tags} }} "
        f"graph_def {{ {WEIGHT.replace('w', name, 1)} }} }}"
        for name, tags in {"t": '"train"', "g": '["serve", "gpu"]', "s": '"serve"'}.items()
    )
    document = analysed(encode("tensorflow.SavedModel", text), "tf-savedmodel")
    assert document.summary()["tags"] == ["serve"]
    assert [tensor.name for tensor in document.lens.tensors()] == ["s"]
    tab(document, "Nodes").choose(2)
    tensors = tab(document, "Tensors")
    assert table_rows(tensors.views[tensors.describe()["chosen"]])[0][0] == "t"
    assert [tensor.name for tensor in document.lens.tensors()] == ["t"]


def test_weights_are_followed_through_identity_and_into_a_function():
    text = (
        WEIGHT
        + """node { name: "w/read" op: "Identity" input: "w" }
        node { name: "call" op: "f" input: "w/read" }
        library { function { signature { name: "f" input_arg { name: "a" } }
          node_def { name: "m" op: "MatMul" input: "a" } } }"""
    )
    main, functions = tab(opened(encode("tensorflow.GraphDef", text), "tf-graphdef"), "Nodes").views
    call, product = finish(main.detail(2)), finish(functions.detail(0))
    for detail in (call, product):
        assert followed(detail, "[1, 2]").tensor.array().tolist() == [1, 2]
    assert followed(followed(call, "w/read"), "call").title == "call"


def test_a_node_selected_in_the_bytes_has_its_links_too(graph):
    detail = graph.lens.detail(graph.file.root["node"][4])
    assert followed(detail, "parts:1").title == "parts"


def test_search_finds_a_value_once_though_a_signature_draws_it_too():
    view = tab(opened(encode("tensorflow.SavedModel", SAVED_MODEL)), "Graph")
    view.describe()
    assert [match["op"] for match in finish(view.search(0, "parts:1"))["matches"]] == ["Split"]


@pytest.mark.parametrize("folder", ["half_plus_two/00000123", "half_plus_two_tf2_cpu"])
def test_a_variable_is_followed_to_its_saved_value(corpus, folder):
    view = tab(opened(corpus / "savedmodel" / folder), "Graph")
    scene = first_scene(view)
    vertex = scene["cards"][titles(scene).index("Mul")]["vertex"]
    detail = finish(view.inspect(view.describe()["trail"][-1]["graph"], vertex))["detail"]
    assert followed(detail, "0.5").tensor.array() == 0.5


def test_half_plus_two(corpus):
    document = analysed(corpus / "savedmodel/half_plus_two/00000123")
    summary = document.summary()
    assert (summary["tags"], summary["tensorflow_version"]) == (["serve"], "1.1.0-rc2")
    assert (len(summary["signatures"]), next(iter(summary["signatures"]))) == (6, "serving_default")
    assert (summary["nodes"], summary["ops"]["Const"], summary["ops"]["Assign"]) == (65, 24, 8)
    tensors = {tensor.name: tensor for tensor in document.lens.tensors()}
    for suffix in ("", "/initial_value"):
        assert [tensors[name + suffix].array() for name in "abc"] == [0.5, 2, 3]
    assert (summary["parameters"], document.problems) == (3, [])


def test_variables_in_collections_are_decoded_in_the_tree(corpus):
    document = opened(corpus / "savedmodel/half_plus_two/00000123")
    items = walk(root_item(document.file, document.lens))
    assert any("a/read:0" in item.value for _, item in items if item.label == "snapshot_name")


def test_a_tf2_model_opens_on_its_real_function_and_joins_its_variables(corpus):
    document = analysed(corpus / "savedmodel/half_plus_two_tf2_cpu")
    scene = first_scene(tab(document, "Graph"))
    held = {card["title"]: card["rows"][0][0] for card in scene["cards"] if card["rows"]}
    assert held == {"Mul": "a", "AddV2": "b"}
    rows = {row["label"]: row["value"] for row in tab(document, "Objects").rows(0, 100)}
    assert (rows["a"], rows["asset"]) == ("float32[] = 0.5", "foo.txt")
    assert "__saved_model_init_op" not in document.summary()["signatures"]


@pytest.mark.parametrize(
    ("removed", "expected"),
    [
        ("variables assets fingerprint.pb", []),
        ("assets", [("warning", "foo.txt")]),
        ("variables/variables.index", [("error", "variables.index")]),
        ("variables/variables.data-00000-of-00001", [("error", "variables.data-00000")]),
    ],
)
def test_missing_companions(corpus, tmp_path, removed, expected):
    source = corpus / "savedmodel/half_plus_two_tf2_cpu"
    for path in (path for path in source.rglob("*") if path.is_file()):
        if not (name := path.relative_to(source).as_posix()).startswith(tuple(removed.split())):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(path, tmp_path / name)
    document = analysed(tmp_path / "saved_model.pb")
    for problem, (severity, name) in zip(document.problems, expected, strict=True):
        assert (problem.severity, problem.code) == (severity, "missing-file")
        assert name in problem.message
    assert document.summary()["parameters"] == 3
    look_everywhere(document)


def test_fingerprints_keep_every_digit():
    data = encode("tensorflow.FingerprintDef", f"saved_model_checksum: {2**64 - 1}")
    assert analysed(data, "tf-fingerprint").summary()["saved_model_checksum"] == str(2**64 - 1)


@pytest.mark.parametrize(
    ("metadata", "expected"),
    [
        ('{"class_name": "Dense", "name": "a[\\"["}', ["root.x", "Dense", 'a["[']),
        ("[" * 100_000, ["root.x", "_tf_keras_layer", ""]),
        ("not JSON", ["root.x", "_tf_keras_layer", ""]),
    ],
    ids=["layer", "deep", "garbage"],
)
def test_keras_metadata(metadata, expected):
    fields = f'node_path: "root.x" identifier: "_tf_keras_layer" metadata: {json.dumps(metadata)}'
    text = f"nodes {{ {fields} }}"
    data = encode("third_party.tensorflow.python.keras.protobuf.SavedMetadata", text)
    assert table_rows(finish(opened(data, "tf-keras-metadata").lens.overview())) == [expected]


def test_a_cut_or_corrupt_model_shows_what_survives():
    data, chance, counts = encode("tensorflow.SavedModel", SAVED_MODEL), random.Random(1), []
    for end in range(1, len(data), 5):
        document = analysed(data[:end], "tf-savedmodel")
        look_everywhere(document)
        counts.append(document.summary()["nodes"])
    assert (counts == sorted(counts), set(counts)) == (True, set(range(7)))
    for _ in range(100):
        corrupt = bytearray(data)
        for _ in range(3):
            corrupt[chance.randrange(len(corrupt))] = chance.randrange(256)
        look_everywhere(analysed(corrupt, "tf-savedmodel"))
