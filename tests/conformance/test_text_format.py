"""Text format reads as protoc reads it, and reads back all that `decode` prints."""

import subprocess
import sys
from random import Random

import pytest

import wirebook.schema
from support import protos
from support.command_line import run
from support.documents import official
from support.random_messages import fill
from support.wire import group, sized, tag, varint
from wirebook_explorer.wire.text.parser import parse_text

SCHEMA = """syntax = "proto2";
message M {
  reserved "gone";
  enum E { A = 0; B = 1; }
  optional bytes b = 1; optional string s = 2; repeated int32 n = 3; optional float f = 4;
  optional bool t = 5; optional E e = 6; optional M m = 7; optional uint64 u = 8;
  optional group G = 9 { optional int32 x = 10; }
}"""
TEXTS = [
    r'b: "\a\b\f\n\r\t\v\\\'\"\?"',
    r'b: "\0\18\377\x7\x41f"',
    r's: "\u00e9\U0001F600\ud83d\ude00"',
    r'b: "\q"',
    "s: 'a' \"b\"\n'c'",
    'gone: "x" gone { a: 1 } n: 1',
    "n: [1, 0x10, 010, -2], n: 3; n: []",
    "n: 2147483648",
    "u: -1",
    "f: 1.5f t: t e: 1",
    "f: -inf t: False e: B",
    "f: 1e40",
    "m < m: { n: 1 } > G { x: 2 }",
    "t: true t: false",
    "e: 7",
    "n 1",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return protos.write(tmp_path_factory.mktemp("text"), {"m.proto": SCHEMA})


@pytest.mark.parametrize("text", TEXTS)
def test_it_agrees_with_protoc(folder, text):
    command = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--encode=M", "m.proto"]
    theirs = subprocess.run(command, input=text.encode(), capture_output=True, cwd=folder)
    ours = parse_text(text, wirebook.schema.load(folder).messages["M"])
    assert bool(ours.mistakes) == bool(theirs.returncode)
    assert ours.mistakes or ours.data == theirs.stdout


@pytest.mark.parametrize(
    "mark", ["goo.gle/debugonly  ", "goo.gle/debugstr \n", "goo.gle/debugproto\n"]
)
def test_the_mark_on_a_debug_string_is_passed_over(folder, mark):
    assert there_and_back(f"{mark}n: 1".encode(), "--schemas", folder, "--as", "M") == varint(3, 1)


def there_and_back(data, *options):
    text = run("decode", "-", "--to", "text", *options, input=data).stdout_bytes
    result = run("decode", "-", "--to", "bytes", *options, input=text)
    assert result.exit_code == 0, result.stderr
    return result.stdout_bytes


UNKNOWN = (
    varint(20, 2**63)
    + sized(21, varint(1, 1), sized(2, b"\xff"))
    + tag(22, 5) + b"\0\0\xc0\x3f"
    + tag(23, 1) + bytes(range(8))
    + group(24, varint(1, 1))
    + sized(25, b"\x08\x80\x00")
)  # fmt: skip


def test_unknown_fields_are_read_back(folder):
    data = varint(3, 1) + sized(7, UNKNOWN) + UNKNOWN
    assert there_and_back(data, "--schemas", folder, "--as", "M") == data
    assert there_and_back(data, "--as", "protobuf") == data


def test_random_messages_are_read_back_with_and_without_their_schema():
    schema, random = wirebook.schema.load(protos.EVERYTHING), Random(2)
    for name, type in schema.messages.items():
        if type.map_entry or schema.files[type.file].is_dependency:
            continue
        make = official(name, schema)
        if data := fill(make(), random, depth=2).SerializeToString(deterministic=True):
            again = there_and_back(data, "--schemas", protos.EVERYTHING, "--as", name)
            assert make.FromString(again).SerializeToString(deterministic=True) == data, name
            assert there_and_back(data, "--as", "protobuf") == data, name
