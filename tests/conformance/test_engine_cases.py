"""The `engine` rows of the shared cases, each run as its row says."""

import json

import numpy as np
import pytest

from support.cases import CASES, commands, needs_cases
from support.command_line import run

pytestmark = needs_cases
COMMANDS = commands("engine")


def orders(count):
    return [{"id": f"order-000{n}", "count": n + 1, "items": [TEA]} for n in range(count)]


def numbered(n):
    return {"1": f"order-000{n}", "2": n + 1, "3": {"1": "tea", "2": 450}}


TEA = {"name": "tea", "cents": "450"}
PRINTED = {
    "message-per-line.txt": orders(4),
    "fixed-prefix.bin": orders(4),
    "newline-separated.bin": [{"id": f"order-{n}", "count": n + 1} for n in range(4)],
    "confluent.bin": orders(2)[1:],
    "order.zst": orders(2)[1:],
    "proto-json.json": [{"id": "order-0001", "count": 2}],
    "web-reply.bin": [{"count": 7}],
    "one-delimited.bin": [numbered(1)],
    "snappy.bin": [numbered(1)],
    "connect-stream.bin": [numbered(0), numbered(1)],
    "kubernetes.bin": [{"1": {"1": "demo"}}],
    "paste-words.txt": [{"1": 16, "3": 32}],
    "paste-list.txt": [{"1": 16, "3": 32}],
    "text-records.tfrecord": ["aGVsbG8gdGhlcmU=", "aW1hZ2UucG5n", "SGk=", "YSB0aGlyZCBsaW5l"],
}
BYTES = {"numbered-text.txt": b"\x08\x08\x10\x03", "headed.txtpb": b"\x22\x03Rex"}
TENSORS = {
    "latest-checkpoint": ([3, 3], "ckpt-3"),
    "model-versions": ([10, 10], "highest version"),
    "training-folder": ([700, 700], "model.ckpt-700"),
    "archive.zip": ([5, 5], "model"),
    "tf-tensor.pb": ([[0, 1, 2], [3, 4, 5]], ""),
}
LINES = {"side-file": 4, "logs-and-projector": 4, "unchecked-records.bin": 3, "mixed-shards": 5}
INSPECTED = {
    "two-models": (0, ["decoder.onnx (onnx-model)", "encoder.onnx (onnx-model)", "Item decoder"]),
    "paddle.pdmodel": (0, ["Format protobuf", "No problems"]),
    "string-map.bin": (0, ["Format protobuf", "No problems"]),
    "item-list.bin": (0, ["Format protobuf", "No problems"]),
    "bare-graph.onnx": (0, ["onnx-graph (onnx.GraphProto)", "Nodes 1"]),
    "debug-string.txt": (0, ["tf-graphdef", "Nodes 2"]),
    "web-failure.bin": (0, ["warning", "status 5"]),
    "web-proxy.bin": (0, ["Call status 0", "No problems"]),
    "map.osm.pbf": (1, ["OpenStreetMap PBF"]),
    "re-encoded.onnx": (1, ["re-encoded as text"]),
    "foreign-text.pbtxt": (1, ["text format of another schema"]),
    "cut-shard": (1, ["Records 10", "error: train.tfrecord-00000-of-00003"]),
    "splits": (2, ["birds-test", "birds-train", "--item"]),
    "tie.bin": (2, ["pets.Cat and pets.Fish", "--as"]),
}


@pytest.fixture
def ran(monkeypatch, tmp_path):
    """Runs a case's command. Gives the result, and the file that it may have saved."""
    monkeypatch.chdir(CASES)

    def run_case(name):
        words = [tmp_path / w if w.startswith("out.") else w for w in COMMANDS[name]]
        return run(*words), next(tmp_path.iterdir(), None)

    return run_case


def test_every_row_has_an_expectation():
    assert set(COMMANDS) == {*PRINTED, *BYTES, *TENSORS, *LINES, *INSPECTED}


@pytest.mark.parametrize("name", PRINTED)
def test_printed_messages(ran, name):
    result, _ = ran(name)
    assert (result.exit_code, [*map(json.loads, result.stdout.splitlines())]) == (0, PRINTED[name])
    assert "warning" not in result.stderr


@pytest.mark.parametrize("name", BYTES)
def test_printed_bytes(ran, name):
    result, _ = ran(name)
    assert (result.exit_code, result.stdout_bytes) == (0, BYTES[name])


@pytest.mark.parametrize("name", TENSORS)
def test_saved_tensors(ran, name):
    (result, saved), (values, said) = ran(name), TENSORS[name]
    assert (result.exit_code, said in result.stderr) == (0, True)
    assert values in [array.tolist() for array in np.load(saved).values()]


@pytest.mark.parametrize("name", LINES)
def test_no_row_is_lost(ran, name):
    result, saved = ran(name)
    text = saved.read_text() if saved else result.stdout
    assert (result.exit_code, len(text.splitlines())) == (0, LINES[name])


@pytest.mark.parametrize("name", INSPECTED)
def test_what_is_said(ran, name):
    (result, saved), (status, phrases) = ran(name), INSPECTED[name]
    said = " ".join(result.output.split())
    assert (result.exit_code, saved) == (status, None)
    assert [phrase for phrase in phrases if phrase not in said] == []
