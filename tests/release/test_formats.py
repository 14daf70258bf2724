"""Format ids, the keys of each one's summary, and layer names."""

import base64
import gzip
import zlib

import pytest

import wirebook
from release.public import GRAPH, assert_holds, graph, grpc_frame, run_json, varint

OF_A_GRAPH = "nodes ops inputs outputs parameters weight_bytes"
OF_A_META_GRAPH = f"{OF_A_GRAPH} tags tensorflow_version signatures"
OF_EXAMPLES = "features deviations shards"
OF_A_CONTAINER = "name element_type elements"
HASHES = "graph_def_program_hash signature_def_hash saved_object_graph_hash checkpoint_hash"

FORMATS = {
    "tf-graphdef": ("frozen-graph/frozen_graph.pb", OF_A_GRAPH),
    "tf-metagraph": ("metagraph/model.ckpt.meta", OF_A_META_GRAPH),
    "tf-savedmodel": ("saved-model/thermometer", OF_A_META_GRAPH),
    "onnx-model": ("onnx-model/resnet.onnx", f"{OF_A_GRAPH} producer ir_version opsets"),
    "tf-checkpoint": ("checkpoint/model.ckpt.index", "tensors parameters bytes shards"),
    "tfrecord": ("sequences/walks.tfrecord.gz", f"{OF_EXAMPLES} feature_lists"),
    "tf-example": ("example/example.pb", OF_EXAMPLES),
    "tf-events": (
        "training-logs/logs",
        "runs tags points non_finite restarts has_graph hyperparameters",
    ),
    "onnx-tensor": ("onnx-tensor/input_0.pb", "name dtype shape"),
    "onnx-sequence": ("onnx-sequence/sequence.pb", OF_A_CONTAINER),
    "onnx-optional": ("onnx-optional/optional.pb", OF_A_CONTAINER),
    "onnx-map": ("onnx-map/map.pb", f"{OF_A_CONTAINER} key_type"),
    "tf-fingerprint": ("fingerprint/fingerprint.pb", f"{HASHES} saved_model_checksum uuid"),
    "tf-debug-info": ("debug-info/saved_model_debug_info.pb", "traces source_files"),
    "tf-keras-metadata": ("keras-metadata/keras_metadata.pb", "objects"),
}

IMAGE = {"name": "image", "type": "float32", "shape": ["batch", 3, 32, 32]}
LABEL = {"kind": "int64", "records": 39, "length": [1, 1], "range": [0, 9], "non_finite": 0}
LAYERS = [{"path": "root", "class": "Sequential", "name": "classifier"}, {}, {}]
NESTED = {
    "onnx-model/resnet.onnx": {"inputs": [IMAGE], "ops": {"Conv": 5}, "opsets": {"ai.onnx": 21}},
    "saved-model/thermometer": {"signatures": {"serving_default": {}}, "tags": ["serve"]},
    "digits/digits.tfrecord": {"features": {"label": LABEL}, "deviations": [{"feature": "label"}]},
    "training-logs/logs": {"runs": ["train", "validation"], "tags": {"text": ["notes"]}},
    "fingerprint/fingerprint.pb": {"checkpoint_hash": "6402217789534011846"},
    "keras-metadata/keras_metadata.pb": {"objects": LAYERS},
}

WRAPPED = {
    "gzip": gzip.compress(GRAPH),
    "zlib": zlib.compress(GRAPH),
    "base64": base64.b64encode(GRAPH),
    "hex": GRAPH.hex(" ").encode(),
    "decimal": str(list(GRAPH)).encode(),
    "escaped": repr(GRAPH).encode(),
    "text": b'node { name: "w" op: "NoOp" }',
    "delimited": (varint(len(GRAPH)) + GRAPH) * 3,
    "grpc": grpc_frame(GRAPH) * 3,
    "base64 gzip grpc": base64.b64encode(gzip.compress(grpc_frame(GRAPH))),
}


@pytest.mark.parametrize("id", FORMATS)
def test_a_format_keeps_its_id_and_the_keys_of_its_summary(id, samples):
    path, keys = FORMATS[id]
    document = wirebook.open(samples / path, as_=id)
    assert (document.format, document.problems) == (id, [])
    assert document.summary.keys() >= set(keys.split())


# An optional that holds a tensor has the same bytes as a sequence of one.
@pytest.mark.parametrize("id", sorted(FORMATS.keys() - {"onnx-optional"}))
def test_a_format_is_recognised(id, samples):
    assert wirebook.open(samples / FORMATS[id][0]).format == id


@pytest.mark.parametrize("path", NESTED)
def test_a_summary_keeps_its_inner_keys(path, samples):
    assert_holds(wirebook.open(samples / path).summary, NESTED[path])


def test_any_other_message_has_its_fields_counted():
    document = wirebook.open(b"\x0a\x01w\x1a\x01a\x1a\x01b", as_="tensorflow.NodeDef")
    assert_holds(document.summary, {"fields": {"name": 1, "input": 2}})
    assert document.format == wirebook.open(graph(b"w"), as_="protobuf").format == "protobuf"


@pytest.mark.parametrize("layers", WRAPPED)
def test_layers_are_named_outermost_first(layers):
    found = run_json("inspect", "-", input=WRAPPED[layers])
    assert_holds(found, {"format": "tf-graphdef", "layers": layers.split(), "problems": []})


def test_the_layers_of_records_and_of_an_index(samples):
    found = run_json("inspect", samples / "sequences/walks.tfrecord.gz")
    assert_holds(found, {"layers": ["gzip", "tfrecord"], "records": 12})
    assert run_json("inspect", samples / "checkpoint/model.ckpt.index")["layers"] == ["bundle"]


def test_undone_line_ends_are_a_layer():
    found = run_json("inspect", "-", input=GRAPH.replace(b"\n", b"\r\n"), status=1)
    assert_holds(found, {"format": "tf-graphdef", "layers": ["crlf"]})
