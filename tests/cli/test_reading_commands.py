"""`inspect`, `decode` and `export`."""

import csv
import json

import numpy as np
import pytest

from support.command_line import inspect, run
from support.documents import encode
from support.graphs import GRAPH_TEXT, graph_bytes
from support.wire import sized, varint
from wirebook.cli.commands import export
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.framing import tfrecord


@pytest.fixture
def graph(tmp_path):
    (tmp_path / "graph.pb").write_bytes(graph_bytes())
    return tmp_path / "graph.pb"


def test_inspect_json_has_the_documented_keys(graph):
    graph.write_bytes(graph_bytes() + b"\n")
    status, found = inspect(graph)
    assert status == 1
    assert (
        " ".join(found)
        == "format message layers alternatives reasons records problems summary path items"
    )
    assert (
        " ".join(found["problems"][0]) == "severity code message file layer offset path line column"
    )
    assert found["summary"]["ops"] == {"Mul": 8, "Const": 1}


def test_inspect_for_people(graph):
    result = run("inspect", graph)
    for words in ("GraphDef", "Mul 8, Const 1", "No problems found."):
        assert words in result.stdout


def test_empty_input_is_unknown_unless_named():
    assert inspect("-", input=b"")[1]["format"] == "unknown"
    status, found = inspect("-", "--as", "tfrecord", input=b"")
    assert (status, found["format"], found["records"]) == (0, "tfrecord", 0)
    assert run("decode", "-", "--as", "GraphDef", input=b"").stdout == "{}\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["inspect", "no-such-file"], "does not exist"),
        (["inspect", "GRAPH", "--as", "tf-grafdef"], "Did you mean tf-graphdef"),
        (["inspect", "GRAPH", "--as", "TensorProto"], "onnx.TensorProto"),
        (["export", "GRAPH", "tensors", "-o", "out.csv"], ".npz"),
    ],
)
def test_wrong_usage(graph, arguments, words):
    result = run(*(graph if word == "GRAPH" else word for word in arguments))
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_text_and_bytes_convert_both_ways(graph):
    assert run("decode", "-", "--to", "bytes", input=GRAPH_TEXT).stdout_bytes == graph_bytes()
    assert (
        encode("tensorflow.GraphDef", run("decode", graph, "--to", "text").stdout) == graph_bytes()
    )


def test_decode_prints_what_survives():
    result = run("decode", "-", input=graph_bytes()[:-2])
    assert (result.exit_code, len(json.loads(result.stdout)["node"])) == (1, 9)
    assert "truncated" in result.stderr


def test_what_json_cannot_hold_is_a_warning():
    unknown_any = sized(1, sized(3, sized(1, "example.com/Foo"), sized(2, b"\1\2")))
    result = run("decode", "-", "--as", "tf-metagraph", input=unknown_any + varint(41, 7))
    assert json.loads(result.stdout) == {
        "metaInfoDef": {"anyInfo": {"@type": "example.com/Foo", "value": "AQI="}}
    }
    assert result.exit_code == 0
    assert "Any holds example.com/Foo" in result.stderr
    assert "leaves out the unknown fields" in result.stderr


def test_text_keeps_unknown_fields_as_comments():
    text = run("decode", "-", "--to", "text", input=graph_bytes() + varint(41, 7)).stdout
    assert text.endswith("# 41: 7\n")


def test_records_that_are_not_protobuf_print_as_base64():
    assert run("decode", "-", input=tfrecord.frame(b"\xff\xff")).stdout == '"//8="\n'


@pytest.mark.parametrize("command", [["inspect"], ["decode"], ["decode", "--to", "text"]])
def test_names_cannot_steer_the_terminal(command):
    hostile = "\x1b]0;title\x07[red]\x9b31m"
    data = sized(1, sized(1, hostile), sized(2, hostile), sized(5, sized(1, hostile), b"\x0f"))
    result = run(*command, "-", "--as", "tf-graphdef", input=data)
    assert "[red]" in result.output
    assert not {"\x1b", "\x07", "\x9b"} & set(result.output)


def test_export_tensors(graph):
    assert run("export", graph, "tensors", "-o", graph.parent / "w.NPZ").exit_code == 0
    assert np.load(graph.parent / "w.NPZ")["w"].tolist() == [1, 2]


def test_export_any_message_as_csv_without_formulas(tmp_path):
    records = [
        encode("tensorflow.NodeDef", f'name: "{name}" input: "a"') for name in ("=1+1", "-5")
    ]
    data, output = b"".join(map(tfrecord.frame, records)), tmp_path / "nodes.csv"
    run("export", "-", "records", "--as", "NodeDef", "-o", output, input=data)
    rows = list(csv.DictReader(output.read_text().splitlines()))
    assert [(row["name"], row["input"]) for row in rows] == [("'=1+1", '["a"]'), ("-5", '["a"]')]


def test_a_failed_export_leaves_the_earlier_file(graph, monkeypatch):
    def failing(*_):
        yield b"half"
        raise InputError("The disk went away.")

    output = graph.parent / "out.csv"
    output.write_text("earlier")
    assert "no scalars" in run("export", graph, "scalars", "-o", output).stderr
    monkeypatch.setattr(export, "_pieces", failing)
    assert run("export", graph, "records", "-o", output).exit_code == 1
    assert output.read_text() == "earlier"
    assert sorted(path.name for path in graph.parent.iterdir()) == ["graph.pb", "out.csv"]
