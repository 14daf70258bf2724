import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import wirebook
from support.documents import encode
from support.graphs import GRAPH_NODES, graph_bytes
from support.wire import sized, varint
from wirebook_explorer.framing import tfrecord


@pytest.fixture
def log():
    text = 'wall_time: {0}.5 step: {0} summary {{ value {{ tag: "loss" simple_value: {0} }} }}'
    events = (encode("tensorflow.Event", text.format(step)) for step in (1, 2, 3))
    return wirebook.open(b"".join(map(tfrecord.frame, events)))


def test_a_graph(tmp_path):
    path = tmp_path / "Gráf model.PB"
    path.write_bytes(graph_bytes())
    graph = wirebook.open(str(path))
    assert (graph.format, graph.problems, graph.summary["nodes"]) == (
        "tf-graphdef",
        [],
        GRAPH_NODES,
    )
    assert graph.get("node[-1].input") == ["w", "w"]
    assert graph.get('node[0].attr["dtype"]') == {"type": "DT_FLOAT"}
    assert graph.get("versions.min_consumer") == 0
    np.testing.assert_array_equal(graph.tensors()["w"], np.array([1, 2], np.float32), strict=True)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("nodes", "Did you mean node"),
        ("node[99]", r"no \[99\] among its 9"),
        ("node.name", "needs an index"),
        ("node[0].name.x", "not a message"),
        ("node[0", "column 5"),
    ],
)
def test_a_wrong_path_says_why(path, message):
    with pytest.raises(wirebook.InputError, match=message):
        wirebook.open(graph_bytes()).get(path)


def test_a_stream(log):
    assert [event["step"] for event in log.records()] == [1, 2, 3]
    assert (log.get("[1].summary.value[0].tag"), log.get("[-1].step")) == ("loss", 3)
    with pytest.raises(wirebook.InputError, match="no record 3"):
        log.get("[3]")


def test_scalars_make_a_data_frame(log):
    frame = pd.DataFrame(log.scalars())
    assert list(frame.columns) == ["run", "tag", "step", "wall_time", "value"]
    assert frame.iloc[2].tolist() == [".", "loss", 3, 3.5, 3.0]


def test_your_own_schemas(tmp_path):
    (tmp_path / "pet.proto").write_text('syntax = "proto3"; message Pet { string name = 1; }')
    assert wirebook.open(sized(1, "Rex"), schemas=tmp_path, as_="Pet").get() == {"name": "Rex"}


def test_without_a_schema():
    assert list(wirebook.open(varint(1, 150) + sized(9, "hi")).records()) == [{"1": 150, "9": "hi"}]


def test_opening_a_graph_imports_nothing_heavy(schema, tmp_path):
    (tmp_path / "graph.pb").write_bytes(graph_bytes())
    program = "import sys, wirebook; wirebook.open('graph.pb').summary; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert not {"numpy", "grpc_tools", "google.protobuf", "jinja2"} & set(modules.split())
