"""The MessageSet wire format, against the official library."""

import json

import pytest
from google.protobuf import json_format, message_factory, text_format

from support.command_line import run
from support.protos import protoc, write
from support.wire import sized

SCHEMA = """syntax = "proto2"; package s;
    message Set { option message_set_wire_format = true; extensions 4 to max; }
    message Item { extend Set { optional Item item = 5; } optional int32 i = 1; }
    extend Set { optional Item loose = 6; }"""
BODY = sized(3, b"\x08\x63")


def item(*members):
    return b"\x0b" + b"".join(members) + b"\x0c"


@pytest.fixture
def schemas(tmp_path):
    return write(tmp_path / "protos", {"s.proto": SCHEMA})


def decode(schemas, data, to):
    return run("decode", "-", "--schemas", schemas, "--as", "s.Set", "--to", to, input=data)


@pytest.mark.parametrize(
    "data", [item(b"\x10\x05", BODY), item(BODY, b"\x10\x05") + item(b"\x10\x06", BODY)]
)
def test_items_print_as_extensions_and_read_back(schemas, tmp_path, data):
    files = protoc(tmp_path / "set.binpb", [schemas], ["s.proto"]).file
    official = message_factory.GetMessages(files)["s.Set"].FromString(data)
    as_json, text = decode(schemas, data, "json"), decode(schemas, data, "text").stdout
    assert (json.loads(as_json.stdout), as_json.stderr) == (json_format.MessageToDict(official), "")
    assert text.startswith("[s.Item] {\n  i: 99\n}\n")
    assert text_format.Parse(text, type(official)()) == official
    again = decode(schemas, text, "bytes").stdout_bytes
    assert again.startswith(item(b"\x10\x05", BODY))
    assert type(official).FromString(again) == official


def test_an_item_of_an_unknown_extension_stays_unknown(schemas):
    result = decode(schemas, item(b"\x10\x07", BODY), "json")
    assert json.loads(result.stdout) == {}
    assert "unknown fields" in result.stderr


def test_damage_inside_an_item_is_found(schemas):
    assert decode(schemas, item(b"\x10\x05", sized(3, b"\x08\x80")), "json").exit_code == 1
