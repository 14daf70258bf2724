import gzip
import io
import pickle
import struct
import zipfile
from random import Random

import numpy as np
import pytest
from onnx import helper, numpy_helper

from support.documents import analysed, encode, opened
from support.graphs import GRAPH_NODES, graph_bytes
from support.wire import sized, varint
from wirebook_explorer.framing import delimited, grpc, tfrecord
from wirebook_explorer.identify.description import describe_rules


def node(name="a", op="Add"):
    return sized(1, sized(1, name), sized(2, op))


def zipped():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("config.json", "{}")
    return archive.getvalue()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (node(name="two words"), "NodeDef.name"),
        (node(name=""), "NodeDef.name"),
        (node(op="Add!"), "NodeDef.op"),
        (sized(1, sized(1, "a")), "NodeDef.op"),
        (node(name=b"\xff\xfe"), "UTF-8"),
        (node() + varint(4, 1), "should be LEN"),
        (sized(1, sized(1, "a"), sized(2, "Add"), varint(5, 1)), "should be LEN"),
        (sized(4, varint(1, 27)), "has node or library"),
        (node() + varint(30, 1) + varint(31, 1), "unknown"),
    ],
)
def test_each_graph_rule_is_enforced_and_given_as_a_reason(tmp_path, data, reason):
    (tmp_path / "graph.pb").write_bytes(data)
    file = opened(tmp_path / "graph.pb").file
    assert file.format_id == "protobuf"
    assert any(r.startswith("Not GraphDef") and reason in r for r in file.reasons), file.reasons


def test_a_library_alone_is_a_graph():
    data = encode("tensorflow.GraphDef", 'library { function { signature { name: "f" } } }')
    assert opened(data).file.format_id == "tf-graphdef"


def test_a_later_field_is_a_warning():
    document = analysed(node() + varint(41, 7))
    assert document.file.format_id == "tf-graphdef"
    assert [(p.severity, p.path, p.offset) for p in document.problems] == [("warning", "#41", 10)]


def test_every_rule_is_printed(schema):
    for format in schema.formats.values():
        sentences = [sentence for _, sentence in describe_rules(schema, format)]
        assert all(rule.sentence in sentences for rule in format.rules)
    assert describe_rules(schema, schema.formats["tf-graphdef"])[:2] == [
        ("Usual names", "are `*.pb`, `*.pbtxt` or `*.graphdef`, but the content decides"),
        ("Top level", "fields 1 to 5 arrive with the right wire type"),
    ]


def test_identical_formats_are_both_listed_and_the_name_breaks_the_tie(tmp_path):
    sequence = numpy_helper.from_list([np.ones(2, np.float32)], "x").SerializeToString()
    assert sequence == numpy_helper.from_optional(np.ones(2, np.float32), "x").SerializeToString()
    for name, format, other in [
        ("opt.pb", "onnx-optional", "onnx-sequence"),
        ("seq.pb", "onnx-sequence", "onnx-optional"),
    ]:
        (tmp_path / name).write_bytes(sequence)
        file = opened(tmp_path / name).file
        assert (file.format_id, file.alternatives) == (format, [other])
        assert any("identical" in reason for reason in file.reasons)


def test_onnx_values_written_by_onnx():
    pair = numpy_helper.from_list([np.ones(2), np.ones(3)])
    mapping = numpy_helper.from_dict({1: np.ones(2), 2: np.ones(2)})
    model = helper.make_model(helper.make_graph([], "empty", [], []))
    tensor = numpy_helper.from_array(np.zeros((0, 3), np.float32))
    formats = [opened(m.SerializeToString()).file.format_id for m in (pair, mapping, model, tensor)]
    assert formats == ["onnx-sequence", "onnx-map", "onnx-model", "onnx-tensor"]


@pytest.mark.parametrize(
    "data",
    [
        varint(1, 150),
        sized(1, "Alice") + varint(2, 1),
        varint(1, 3) + varint(2, 1) + sized(8, "not a tensor"),
        varint(1, 1) + varint(2, 2) + varint(3, 3) + varint(4, 4) + varint(5, 5),
        sized(1, "one") + sized(1, "two"),
    ],
)
def test_foreign_protobuf_is_given_no_name(data):
    document = analysed(data)
    assert (document.file.format_id, document.file.message) == ("protobuf", None)
    assert document.problems == []


def test_random_bytes_are_given_no_name():
    random = Random(0)
    formats = [opened(random.randbytes(200)).file.format_id for _ in range(500)]
    assert set(formats) <= {"unknown", "protobuf"}
    assert formats.count("protobuf") < 10


@pytest.mark.parametrize("framing", [delimited, grpc])
@pytest.mark.parametrize("count", [1, 3])
def test_a_stream_is_a_layer(framing, count):
    document = analysed(gzip.compress(framing.frame(graph_bytes()) * count))
    name = framing.__name__.rpartition(".")[2]
    assert (document.file.format_id, document.file.layers) == ("tf-graphdef", ["gzip", name])
    assert (document.record_count, document.summary()["nodes"]) == (count, GRAPH_NODES)


def test_a_record_stream_takes_any_message_that_the_user_picks():
    data = tfrecord.frame(graph_bytes()) * 2
    assert (opened(data).file.format_id, opened(data).file.message) == ("tfrecord", None)
    document = analysed(data, "tensorflow.GraphDef")
    assert (document.file.format_id, document.record_count) == ("tfrecord", 2)
    assert document.file.record(1)["versions"]["producer"] == 1882


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"version https://git-lfs.github.com/spec/v1\r\noid sha256:0\r\nsize 12345\r\n", "12,345"),
        (b"\n\n<!DOCTYPE html><html><body>model.onnx</body></html>", "HTML"),
        (b'<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>', "error reply in XML"),
        (b'{"error": "Repository not found"}', "error reply in JSON"),
        (b"404: Not Found", "error reply"),
        (b'\xef\xbb\xbf{"class_name": "Sequential"}', "JSON"),
        (b"", "empty"),
        (b" \n", "empty"),
        (bytes(100), "zeros"),
        (b"\x89HDF\r\n\x1a\n" + bytes(50), "HDF5"),
        (zipped(), "zip"),
        *[(pickle.dumps({"a": [1.5]}, protocol), "pickle") for protocol in (0, 2, 3, 4, 5)],
        (b"\x1c\0\0\0TFL3" + bytes(20), "TFLite"),
        (struct.pack("<Q", 9) + b'{"w":{}} ', "safetensors"),
        (b"GGUF\3\0\0\0" + bytes(16), "GGUF"),
        (gzip.compress(b"GGUF\3\0\0\0" + bytes(16)), "GGUF"),
        (b"name: build\non: push\n", "YAML"),
        (b"hello world", "plain text"),
        (b"Just some notes about the model.\n", "plain text"),
        (graph_bytes().decode("utf-8", "replace").encode("utf-16"), "re-encoded"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_protobuf_is_named(data, name):
    document = analysed(data)
    assert document.file.format_id == "unknown"
    assert name in document.problems[0].message
