"""The names that `import wirebook` gives."""

import pytest

import wirebook
from release.public import GRAPH, STORED_SITE, assert_holds, run_json, write


def test_the_exported_names():
    assert set(wirebook.__all__) >= {"open", "Document", "Problem", "InputError", "BuildError"}


def test_open_takes_bytes_a_string_or_a_path_by_its_documented_parameters(tmp_path):
    path = write(tmp_path, {"graph.pb": GRAPH}) / "graph.pb"
    for source in (GRAPH, path, str(path)):
        document = wirebook.open(path_or_bytes=source, schemas=None, as_=None)
        assert isinstance(document, wirebook.Document)
        assert document.get(path="node[3].name") == "layer_3/weights"


def test_problems_and_the_summary_are_those_of_inspect():
    printed = run_json("inspect", "-", input=GRAPH[:-2], status=1)
    document = wirebook.open(GRAPH[:-2])
    [problem] = document.problems
    assert isinstance(problem, wirebook.Problem)
    keys = ("severity", "code", "message", "layer", "offset", "path", "line", "column")
    assert_holds(printed["problems"], [{key: getattr(problem, key) for key in keys}])
    assert (problem.file, document.summary) == (None, printed["summary"])


def test_get_follows_paths(samples):
    graph = wirebook.open(samples / "text-graph/line.pbtxt")
    assert graph.get('node[0].attr["dtype"]') == {"type": "DT_FLOAT"}
    assert graph.get("node[0].attr")["dtype"] == {"type": "DT_FLOAT"}
    assert graph.get("node[0].device") == ""
    records = wirebook.open(samples / "digits/digits.tfrecord")
    assert records.get("[12].features") == list(records.records())[12]["features"]


def test_get_reaches_an_extension():
    header = wirebook.open(b"\xa2\x06\x03Ann", STORED_SITE, "weather.archive.Header")
    assert header.get("(weather.archive.keeper)") == "Ann"


def test_records_gives_the_one_message_of_a_file():
    [message] = wirebook.open(GRAPH).records()
    assert message["node"][0] == {"name": "layer_0/weights", "op": "NoOp"}


def test_tensors_and_scalars_are_arrays_by_name(samples):
    bias = wirebook.open(samples / "onnx-model/resnet.onnx").tensors()["head/dense.bias"]
    assert (bias.dtype, bias.shape) == ("float32", (10,))
    columns = wirebook.open(samples / "training-logs/logs").scalars()
    shapes = {name: column.shape for name, column in columns.items()}
    assert shapes == dict.fromkeys(("run", "tag", "step", "wall_time", "value"), (200,))


def test_the_two_errors(tmp_path):
    with pytest.raises(wirebook.InputError):
        wirebook.open(GRAPH).get("nowhere")
    with pytest.raises(wirebook.BuildError):
        wirebook.open(GRAPH, schemas=write(tmp_path, {"broken.proto": "message {"}))
