"""Schemas that protoc takes are taken, and nothing that they say is lost."""

import json
from pathlib import Path

import pytest
from google.protobuf import descriptor_pool, json_format, message_factory

import wirebook
from support import protos
from support.cases import CASES, needs_cases
from support.command_line import run
from support.protos import mistakes
from wirebook.schema import load
from wirebook_explorer.schema.official import message_class

PROTO2 = b'syntax = "proto2";\n'
ODD = {
    "a JSON name that is a field's name": b'message M { optional int32 a = 1 [json_name = "b"];'
    b' optional int32 b = 2 [json_name = "c"]; }',
    "two default JSON names alike": b"message M { optional int32 a_b = 1; optional int32 aB = 2; }",
    "the same in a nested message": b"message M { message N { optional int32 a_b = 1;"
    b" optional int32 aB = 2; } }",
    "a comment in an import": b'import // Why.\n"google/protobuf/empty.proto"; message M {}',
    "an import in two strings": b'import "google/protobuf/"\n"empty.proto"; message M {'
    b" optional google.protobuf.Empty e = 1; }",
    "an escape in an import": b'import "google/protobuf/\\x65mpty.proto"; message M {}',
    "a stray byte in a block comment": b"/* \xff\n \xfe */ message M {}",
    "a stray byte in an option": b'option java_package = "caf\xe9"; message M {}',
    "a stray byte in a default": b'message M { optional string s = 1 [default = "caf\xe9"]; }',
    "a stray byte in a JSON name": b'message M { optional int32 a = 1 [json_name = "\xe9"]; }',
    "subnormal defaults": b"message M { optional float f = 1 [default = 1e-40];"
    b" optional double d = 2 [default = 4.9e-324]; }",
    "infinite and octal defaults": b"message M { optional float f = 1 [default = -inf];"
    b" optional int32 i = 2 [default = 017]; optional double d = 3 [default = 1e999]; }",
}


@pytest.mark.parametrize("oddity", ODD)
def test_it_loads_here_and_in_the_official_library(write, oddity):
    root = write({"p/a.proto": PROTO2 + ODD[oddity]})
    protos.protoc(root / "set", [root / "p"], ["a.proto"])
    assert message_class(load(Path("p")), "M")().SerializeToString() == b""


def test_json_names_that_cross_keep_their_values(write):
    write(
        {"a.proto": 'message M { int32 a = 1 [json_name = "b"]; int32 b = 2 [json_name = "a"]; }'}
    )
    decode = "decode", "-", "--schemas", "a.proto", "--as", "M"
    assert json.loads(run(*decode, input=b"\x08\x01\x10\x02").stdout) == {"b": 1, "a": 2}
    assert (
        run(*decode, "--to", "bytes", input='{"b": 1, "a": 2}').stdout_bytes == b"\x08\x01\x10\x02"
    )
    assert not load(Path("a.proto")).messages["M"].options


def test_stray_bytes_are_marked_in_a_comment_and_kept_in_a_string(write):
    text = b'message M {\n  // Caf\xe9.\n  optional bytes b = 1 [default = "\xe9\xff1"];\n}'
    write({"a.proto": PROTO2 + text})
    assert load(Path("a.proto")).fields["M.b"].doc == "Caf\ufffd."
    assert wirebook.open(b"", "a.proto", "M").get("b") == b"\xe9\xff1"
    result = run("check", "a.proto")
    assert result.exit_code == 0 and "warning: a.proto:3:9: byte 0xE9" in result.stderr


def test_a_stray_byte_in_code_is_an_error(write):
    write({"a.proto": PROTO2 + b"message Caf\xe9 {}"})
    assert mistakes(load, Path("a.proto")) == [
        "a.proto:2:12: byte 0xE9 is not valid UTF-8; save the file as UTF-8"
    ]


def test_an_empty_file_is_named_as_empty(write):
    write({"p/empty.proto": b""})
    assert "warning: p/empty.proto: this file is empty" in run("check", "p").stderr
    write({"p/a.proto": 'import "empty.proto"; message A { B b = 1; }'})
    [mistake] = mistakes(load, Path("p"))
    assert mistake.endswith('"B" is not defined. The imported file p/empty.proto is empty.')


def test_a_comment_beside_a_closing_brace_is_a_meaning(write):
    text = """message Note {}  // A note.
        message Long {
          int32 x = 1;
        }  // Long ends here.
        message Outer { message Inner {} }  /* The outer one. */
        \t/* é */ enum Kind { A = 0; };  // Kinds.
        service Notes {
          // Above.
          rpc Get(Note) returns (Note) {}  // Beside.
          rpc Put(Note) returns (Note) {
            option deprecated = true;
          }  // Stores one.
          rpc Drop(Note) returns (Note) {
          }  // end of Drop
          rpc Hide(Note) returns (Note) {}  // Public. (-- Private. --)
        }"""
    schema = load(write({"a.proto": text}))
    meanings = {
        "Note": "A note.",
        "Long": "",
        "Outer": "The outer one.",
        "Outer.Inner": "",
        "Notes.Get": "Above.\n\nBeside.",
        "Notes.Put": "Stores one.",
        "Notes.Drop": "",
        "Notes.Hide": "Public.",
    }
    assert {name: schema.find(name).doc for name in meanings} == meanings
    assert schema.enums["Kind"].doc.endswith("Kinds.")


def test_a_block_comment_that_points_back_loses_its_marker(write):
    fields = "int32 a = 1; /**< In metres. */\nint32 b = 2; /*!< In feet. */\n"
    schema = load(write({"a.proto": f"message M {{\n{fields}}}"}))
    assert [field.doc for field in schema.messages["M"].fields] == ["In metres.", "In feet."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_json_set_keeps_its_custom_options_and_bufs_marks(write, encoding):
    files = {
        "api/unit.proto": 'import "google/protobuf/descriptor.proto";'
        "message Unit { string name = 1; }"
        "extend google.protobuf.FieldOptions { Unit unit = 5000; }",
        "api/a.proto": 'import "unit.proto"; message A { int32 x = 1 [(unit).name = "metres"]; }',
    }
    root, pool = write(files), descriptor_pool.DescriptorPool()
    compiled = protos.protoc(root / "set.binpb", [root / "api"], ["a.proto"], "--include_imports")
    for file in compiled.file:
        pool.Add(file)
    with_options = message_factory.GetMessageClass(
        pool.FindMessageTypeByName(compiled.DESCRIPTOR.full_name)
    )
    image = json_format.MessageToDict(with_options.FromString(compiled.SerializeToString()))
    for file in image["file"]:
        file["bufExtension"] = {"isImport": file["name"] != "a.proto"}
    write({"set.json": f"\n{json.dumps(image)}".encode(encoding)})
    schema = load(Path("set.json"))
    assert schema.fields["A.x"].options == load(Path("set.binpb")).fields["A.x"].options
    assert "metres" in str(schema.fields["A.x"].options)
    assert schema.files["unit.proto"].is_dependency


@needs_cases
@pytest.mark.parametrize(
    ("case", "name", "meaning"),
    [
        ("comment-encoding.proto", "notes.Note", ""),
        ("json-name.proto", "M.one", ""),
        ("comment-after-braces.proto", "notes.Notes.Get", "Fetches one note."),
        ("buf-excludes", "notes.Note.text", "The current wording."),
    ],
)
def test_the_shared_cases(case, name, meaning):
    assert run("check", CASES / case).exit_code == 0
    assert load(CASES / case).find(name).doc == meaning
