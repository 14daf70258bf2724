"""Each problem code, with its severity, from an input that provokes it.

Most inputs name their format, so that nothing here depends on how a damaged file is identified.
"""

import base64
import gzip
import json
import re
import zlib
from functools import reduce

import pytest

import wirebook
from release.public import GRAPH, graph, grpc_frame, run, sized, write

SCHEMA = """
syntax = "proto2";
import "google/protobuf/any.proto";
import "google/protobuf/timestamp.proto";
message Box {
  optional Box inner = 1;
  optional string label = 2;
  repeated fixed32 sizes = 3 [packed = true];
  optional Colour colour = 4;
  optional Lid lid = 5;
  optional google.protobuf.Any load = 6;
  optional google.protobuf.Timestamp packed_at = 7;
}
message Lid { required int32 width = 1; }
enum Colour { BROWN = 0; }
"""
LABEL = sized(2, b"fragile")
TEXT = b'node { name: "w" op: "NoOp" }\n' * 9
PACKED = gzip.compress(GRAPH, mtime=0)


def onnx_tensor(*fields):
    """Two float32 values named w."""
    return b"\x08\x02\x10\x01" + sized(8, b"w") + b"".join(fields)


def onnx_model(location):
    """Its one initializer is kept in another file."""
    external = sized(13, sized(1, b"location"), sized(2, location)) + b"\x70\x01"
    node = sized(1, sized(1, b"w"), sized(2, b"y"), sized(4, b"Relu"))
    body = sized(7, node, sized(2, b"main"), sized(5, onnx_tensor(external)))
    return b"\x08\x0a" + body + sized(8, b"\x10\x15")


def found_in(source, **options):
    return {(one.severity, one.code) for one in wirebook.open(source, **options).problems}


def cases(*rows):
    return pytest.mark.parametrize(("severity", "code", "data"), rows, ids=[r[1] for r in rows])


@pytest.fixture(scope="module")
def schemas(tmp_path_factory):
    return write(tmp_path_factory.mktemp("schemas"), {"box.proto": SCHEMA})


@cases(
    ("error", "empty", b""),
    ("error", "not-protobuf", b"\x89HDF\r\n\x1a\n" + bytes(99)),
    ("error", "unrecognised", b"\xff\xfd\xfb\xf7" * 99),
    ("error", "limit", reduce(lambda data, _: gzip.compress(data, mtime=0), range(12), GRAPH)),
    ("error", "breaks-rule", GRAPH + graph(b"two words")),
)
def test_of_the_file(severity, code, data):
    assert (severity, code) in found_in(data)


@cases(
    ("error", "truncated", GRAPH[:-2]),
    ("error", "checksum", PACKED[:-8] + bytes(4) + PACKED[-4:]),
    ("error", "zero-filled", GRAPH + bytes(512)),
    ("error", "trailing-bytes", GRAPH + b"\r\n"),
    ("error", "line-endings", GRAPH.replace(b"\n", b"\r\n")),
    ("error", "bad-text", TEXT + b"node { ! }\n"),
    ("error", "bad-hex", GRAPH.hex()[:-1].encode()),
    ("error", "bad-base64", base64.b64encode(GRAPH)[:400] + "…".encode()),
    ("error", "bad-decimal", f"{str(list(GRAPH))[:-1]}, 256]".encode()),
    ("error", "bad-escaped", repr(GRAPH)[:-1].encode() + b"\\x0"),
    ("error", "bad-compression", PACKED + PACKED[:10] + b"\x07" * 99),
    ("warning", "joined-streams", zlib.compress(GRAPH) * 2),
    ("warning", "call-failed", grpc_frame(GRAPH) + grpc_frame(b"grpc-status:14\r\n", flag=128)),
    ("error", "bad-utf8", GRAPH + graph(b"\xff")),
)
def test_of_damage_and_layers(severity, code, data):
    assert (severity, code) in found_in(data, as_="tf-graphdef")


def test_of_a_stray_byte_in_text():
    found = found_in(TEXT + b'node { name: "\xee" op: "NoOp" }\n', as_="tf-graphdef")
    assert "bad-encoding" in {code for _, code in found}


@cases(
    ("error", "bad-tag", b"\x0f\x01"),
    ("error", "bad-varint", b"\x20" + b"\xff" * 11),
    ("error", "bad-group", b"\xa3\x01\xac\x01"),
    ("error", "bad-length", sized(1, b"\x12\x05a") + b"\x20\x00"),
    ("error", "bad-packed", sized(3, b"\x01\x02\x03")),
    ("warning", "bad-utf8", sized(2, b"\xff")),
    ("error", "too-deep", reduce(lambda data, _: sized(1, data), range(120), b"")),
    ("warning", "unknown-field", b"\x78\x01"),
    ("warning", "wrong-wire-type", b"\x10\x01"),
    ("warning", "unknown-enum-value", b"\x20\x09"),
    ("warning", "missing-required", sized(5)),
)
def test_of_fields(severity, code, data, schemas):
    assert (severity, code) in found_in(LABEL + data, schemas=schemas, as_="Box")


def test_of_what_json_cannot_hold(schemas):
    """`left-out`, `unknown-any` and `out-of-range` come only from `decode`, in words."""
    load = sized(6, sized(1, b"example.com/Absent"), sized(2, b"\x08\x01"))
    too_late = sized(7, b"\x08" + b"\xff" * 8 + b"\x01")
    data = load + too_late + b"\x78\x01"
    done = run("decode", "-", "--schemas", schemas, "--as", "Box", input=data)
    assert json.loads(done.stdout)["load"] == {"@type": "example.com/Absent", "value": "CAE="}
    for subject in ("unknown fields", "example.com/Absent", "out of range"):
        assert re.search(f"warning.*{subject}", done.stderr.decode())


@cases(
    ("error", "bad-tensor", onnx_tensor(sized(9, bytes(4)))),
    ("warning", "unsupported", onnx_tensor(sized(3, b"\x08\x00\x10\x01"), sized(9, bytes(4)))),
)
def test_of_tensors(severity, code, data):
    assert (severity, code) in found_in(data, as_="onnx-tensor")


@cases(
    ("error", "missing-file", onnx_model(b"gone.bin")),
    ("error", "unsafe-path", onnx_model(b"../outside.bin")),
)
def test_of_companions(severity, code, data, tmp_path):
    write(tmp_path, {"model/model.onnx": data, "outside.bin": bytes(8)})
    assert (severity, code) in found_in(tmp_path / "model/model.onnx")


def test_of_an_index(samples):
    index = (samples / "checkpoint/model.ckpt.index").read_bytes()
    without_handles = index[:-48] + b"\xff" * 40 + index[-8:]
    assert ("error", "bad-table") in found_in(without_handles, as_="tf-checkpoint")


def test_a_cut_event_log_is_only_a_warning(samples):
    [log] = (samples / "training-logs/logs/train").iterdir()
    assert found_in(log.read_bytes()[:-3]) == {("warning", "truncated")}


@pytest.mark.parametrize(("size", "expected"), [(2**31 - 1, False), (2**31, True)])
def test_of_a_model_that_the_official_libraries_refuse(size, expected, tmp_path):
    """The file is sparse: all but its start is one unknown field of zeros."""
    length = size - len(GRAPH) - 6
    varint = bytes(length >> shift & 127 | (128 if shift < 28 else 0) for shift in range(0, 35, 7))
    with (tmp_path / "large.pb").open("wb") as file:
        file.write(GRAPH + b"\x7a" + varint)
        file.truncate(size)
    found = found_in(tmp_path / "large.pb", as_="tf-graphdef")
    assert (("warning", "too-large") in found) == expected
