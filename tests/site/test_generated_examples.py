"""Each message's example is one message in three forms, by the official library."""

import json
from urllib.parse import parse_qs

import pytest
from google.protobuf import json_format, text_format

from support import protos
from support.command_line import inspect
from support.sites import Built
from wirebook.schema import load
from wirebook.schema.imports.gathering import well_known_folder
from wirebook.site.reference.usage.example import Examples
from wirebook_explorer.schema.official import descriptor_pool, message_class

AWKWARD = """
syntax = "proto2";
import "google/protobuf/any.proto";
import "google/protobuf/duration.proto";
import "google/protobuf/struct.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
import "google/api/resource.proto";
import "validate/validate.proto";

message Endless { required Endless again = 1; }
message Tree { repeated Tree children = 1; optional Endless never = 2; required Deep deep = 3; }
message Deep {
  required google.protobuf.Any any = 1;
  required group Part = 2 { required sint64 n = 1; }
}
message Known {
  optional google.protobuf.Struct struct = 1;
  optional google.protobuf.ListValue list = 2;
  optional google.protobuf.NullValue null = 3;
  map<bool, google.protobuf.Timestamp> times = 4;
  optional google.protobuf.BytesValue data = 5;
  optional bytes misruled = 6 [(validate.rules).string.const = "text"];
  optional string also = 7 [(validate.rules).int32.const = 5];
}
message Ruled {
  option (google.api.resource) = { type: "a.example/Ruled" pattern: "rules/{rule}" };
  optional string name = 1;
  optional string code = 2 [(validate.rules).string = {pattern: "^[A-Z]{3}$" len: 3}];
  optional string owner = 3 [(validate.rules).string.email = true];
  optional string tag = 4 [(validate.rules).string = {prefix: "t-" min_len: 12}];
  optional uint32 port = 5 [(validate.rules).uint32 = {gt: 1023 lte: 65535}];
  optional double share = 6 [(validate.rules).double = {gt: 0 lt: 1}];
  repeated int32 pair = 7 [(validate.rules).repeated = {min_items: 2 unique: true}];
  optional google.protobuf.Duration wait = 8 [(validate.rules).duration.lte = {nanos: 500000000}];
  optional google.protobuf.Int64Value low = 9 [(validate.rules).int64.lt = -5];
  optional uint32 impossible = 10 [(validate.rules).uint32.lt = 0];
  optional int32 old = 11 [deprecated = true];
  oneof choice { bool first = 12; bool second = 13; }
}
"""


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    return protos.write(tmp_path_factory.mktemp("awkward"), {"a.proto": AWKWARD})


@pytest.mark.parametrize("tree", ["awkward", "everything", "protobuf", "googleapis", "built in"])
def test_the_official_library_reads_all_three_forms_as_one_message(tree, awkward):
    schema = load(
        {
            "awkward": awkward,
            "everything": protos.EVERYTHING,
            "protobuf": well_known_folder() / "google" / "protobuf",
            "googleapis": protos.googleapis(),
            "built in": None,
        }[tree]
    )
    examples, pool = Examples(schema), descriptor_pool(schema)
    for name, message in schema.messages.items():
        if message.map_entry or name == "Endless":
            continue
        official = message_class(schema, name)
        for example in (examples.of(message), examples.request(message, {})):
            parsed = [
                official.FromString(example.data),
                json_format.Parse(example.json, official(), descriptor_pool=pool),
                text_format.Parse(example.text, official(), descriptor_pool=pool),
            ]
            assert (name, parsed[1:]) == (name, parsed[:2])
            assert parsed[0].IsInitialized()
            assert parsed[0].ByteSize() == len(example.data)


def test_an_example_keeps_to_the_rules_and_opens_as_its_message(awkward, tmp_path):
    site = Built(awkward)
    example = site["Ruled"].one("details", "example")
    as_json, _, as_bytes = (pre.raw_text for pre in example.all("pre"))
    assert json.loads(as_json) == {
        "name": "rules/my-rule",
        "code": "ABC",
        "owner": "user@example.com",
        "tag": "t-my-tagxxxx",
        "port": 1024,
        "share": 0.5,
        "pair": [1, 2],
        "wait": "0.500s",
        "low": "-6",
        "first": True,
    }
    link = parse_qs(example.links["Open in explorer"].partition("#")[2])
    assert bytes.fromhex(link["hex"][0]) == bytes.fromhex(as_bytes)
    (tmp_path / "example").write_bytes(bytes.fromhex(as_bytes))
    choices = ("--as", *link["as"], "--layers", *link["layers"])
    status, report = inspect(tmp_path / "example", "--schemas", awkward, *choices)
    assert (status, report["message"], report["problems"]) == (0, "Ruled", [])
    assert not site["Endless"].all("details")
