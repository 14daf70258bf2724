"""Every layer is recognised from what its real writer makes, and can be asked for."""

import base64
import gzip
import json
import struct
from urllib.parse import quote

import cramjam
import pytest
from google.protobuf import json_format

import wirebook.schema
from support.command_line import run
from support.documents import analysed, encode, official
from support.protos import write
from support.wire import sized, varint
from wirebook_explorer.core.problems import ChoiceError
from wirebook_explorer.framing.base import Framing
from wirebook_explorer.identify.registry import LAYERS

SHOP = """package shop;
message Order { string id = 1; int32 count = 2; repeated Item items = 3; }
message Item { string name = 1; int64 cents = 2; }"""
ORDERS = [
    sized(1, f"order-{n}") + varint(2, n + 1) + sized(3, sized(1, "tea"), varint(2, 450)) * n
    for n in range(12)
]
ONE = ORDERS[2]


def each(frame):
    return b"".join(map(frame, ORDERS))


def call(flag, payload):
    return struct.pack(">BI", flag, len(payload)) + payload


STREAMS = {
    "fixed32be": each(lambda data: struct.pack(">I", len(data)) + data),
    "fixed32le": each(lambda data: struct.pack("<I", len(data)) + data),
    "fixed64le": each(lambda data: struct.pack("<Q", len(data)) + data),
    "newline": each(lambda data: data + b"\n"),
    "grpc": each(lambda data: call(0, data)) + call(2, b"{}"),
    "lines,base64": each(lambda data: base64.b64encode(data) + b"\r\n"),
    "lines,hex": each(lambda data: data.hex().encode() + b"\n"),
    "zstd,delimited": bytes(cramjam.zstd.compress(each(lambda data: bytes([len(data)]) + data))),
}
MESSAGES = [
    ("zstd", bytes(cramjam.zstd.compress(ONE))),
    ("snappy", bytes(cramjam.snappy.compress(ONE))),
    ("snappy", bytes(cramjam.snappy.compress_raw(ONE))),
    ("confluent", b"\0" + struct.pack(">I", 7) + b"\0" + ONE),
    ("confluent", b"\0" + struct.pack(">I", 100_042) + b"\x04\x02\x06" + ONE),
    ("kubernetes", b"k8s\0" + sized(1, sized(1, "v1"), sized(2, "Order")) + sized(2, ONE)),
    ("base64,gzip", quote(base64.b64encode(gzip.compress(ONE, mtime=0)), safe="").encode()),
    ("decimal", str(list(ONE)).encode()),
    ("decimal", f"[{' '.join(map(str, ONE))}]".encode()),
    ("decimal", f"new byte[] {{{', '.join(str(b - 256 * (b > 127)) for b in ONE)}}}".encode()),
    ("decimal", f"<<{','.join(map(str, ONE))}>>".encode()),
    ("hex", f"[]byte{{{', '.join(map(hex, ONE))}}}".encode()),
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return wirebook.schema.load(write(tmp_path_factory.mktemp("shop"), {"shop.proto": SHOP}))


def payloads(document):
    found = (each for each in document.file.messages() if hasattr(each, "start"))
    return [each.source.read(each.start, each.end - each.start) for each in found]


@pytest.mark.parametrize("how", ["no schema", "named message", "named layers"])
@pytest.mark.parametrize(
    ("layers", "data"), [*STREAMS.items(), *MESSAGES], ids=lambda v: str(v)[:14]
)
def test_a_layer_gives_back_what_was_wrapped(shop, layers, data, how):
    choices = {
        "no schema": {},
        "named message": {"as_": "shop.Order", "schema": shop},
        "named layers": {"layers": layers},
    }
    document = analysed(data, **choices[how])
    assert (",".join(document.file.layers), document.file.rivals) == (layers, [])
    assert (payloads(document), document.problems) == (ORDERS if layers in STREAMS else [ONE], [])


@pytest.mark.parametrize(
    "name",
    [name for name, one in LAYERS.items() if isinstance(one, Framing) and one.is_written],
)
def test_a_framing_reads_what_it_writes(name):
    assert payloads(analysed(LAYERS[name].write(ORDERS), layers=name)) == ORDERS


def test_a_prefix_gives_its_facts():
    facts = [analysed(data).summary() for layers, data in MESSAGES[4:6]]
    assert (facts[0]["schema_id"], facts[0]["message_indexes"]) == (100_042, [1, 3])
    assert (facts[1]["kind"], facts[1]["api_version"]) == ("Order", "v1")


@pytest.mark.parametrize(
    ("end", "status"),
    [
        (call(0x80, b"x-note: grpc-status: 5\r\ngrpc-status: 0\r\n"), 0),
        (call(0x80, b"Grpc-Status:14\r\ngrpc-message:no%20route\r\n"), 14),
        (call(2, b'{"error": {"code": "not_found"}}'), "not_found"),
    ],
)
def test_a_calls_last_frame_is_parsed(end, status):
    document = analysed(call(0, ONE) + end)
    assert (document.summary()["call_status"], payloads(document)) == (status, [ONE])
    assert [problem.code for problem in document.problems] == ["call-failed"] * (status != 0)


def test_a_sound_framing_beats_the_repair_of_line_endings():
    data = b"".join(b"\x0d\x0a\x04EGLL\x12\x02\x08%c\x3a\x01\x01" % hour for hour in range(1, 8))
    document = analysed(data)
    assert (document.file.layers, document.record_count, document.problems) == (
        ["delimited"],
        7,
        [],
    )


def test_a_dump_may_start_anywhere_and_swap_its_pairs():
    assert payloads(analysed(b"000001f0: 0810 1820 2801  ... (.\n")) == [
        b"\x08\x10\x18\x20\x28\x01"
    ]
    assert payloads(analysed(b"0000000 1008 9618 0001\n0000005\n")) == [b"\x08\x10\x18\x96\x01"]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("keeps_names", [False, True])
def test_protojson_opens_as_the_official_library_prints_it(indent, keeps_names):
    data = encode("onnx.ModelProto", 'ir_version: 8 graph { node { op_type: "Relu" } name: "g" }')
    message = official("onnx.ModelProto").FromString(data)
    text = json_format.MessageToJson(message, keeps_names, indent=indent)
    document = analysed(text.encode())
    assert (document.file.format_id, document.file.layers) == ("onnx-model", ["json"])
    assert payloads(document) == [data]


def test_what_decode_prints_of_a_stream_opens_again(shop):
    order = official("shop.Order", shop)
    lines = [json.dumps(json_format.MessageToDict(order.FromString(data))) for data in ORDERS]
    document = analysed("\n".join(lines).encode(), "shop.Order", shop)
    assert (document.file.layers, payloads(document)) == (["lines", "json"], ORDERS)


def test_none_leaves_the_bytes_bare():
    assert payloads(analysed(b"0801", layers="none")) == [b"0801"]


@pytest.mark.parametrize("layers", ["gzp", "delimited,gzip", "base64,lines"])
def test_impossible_layers_are_wrong_usage(layers):
    with pytest.raises(ChoiceError):
        analysed(ONE, layers=layers)
    assert run("decode", "-", "--layers", layers, input=ONE).exit_code == 2


def test_a_mistake_in_json_is_located():
    [problem] = analysed(b'{"node": [\n  {"name": "a", "op": "Const",}\n]}').problems
    assert (problem.code, problem.line) == ("bad-json", 2)
