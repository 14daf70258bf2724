"""`wirebook diff` beside the real `buf breaking`, on every rule of its WIRE and WIRE_JSON sets.

Each tool's verdict on a change is `wire`, `json` (binary data is unharmed) or `safe`. The two
agree, or the row says why not.
"""

import json
import subprocess
from dataclasses import dataclass

import pytest

from support import protos
from support.command_line import run
from support.programs import named_program

pytestmark = pytest.mark.heavy

WIRE, JSON, SAFE = VERDICTS = "wire", "json", "safe"
PROTO3, PROTO2, EDITION = 'syntax = "proto3";', 'syntax = "proto2";', 'edition = "2023";'


@dataclass
class Row:
    rule: str
    """A rule of buf's that the change breaks. Empty where buf accepts the change."""
    old: str
    new: str
    ours: str
    bufs: str = ""
    """buf's verdict, where it is another."""
    why: str = ""
    syntax: str = PROTO3


def message(rule, old, new, *verdicts, **more):
    return Row(rule, f"message M {{ {old} }}", f"message M {{ {new} }}", *verdicts, **more)


def enum(rule, old, new, *verdicts, **more):
    return Row(rule, f"enum E {{ A = 0; {old} }}", f"enum E {{ A = 0; {new} }}", *verdicts, **more)


def method(rule, old, new, *verdicts):
    types = "message P { int32 x = 1; } message Twin { int32 x = 1; } message Q { string x = 1; }"
    return Row(rule, *(f"{types} service S {{ rpc Call{side} }}" for side in (old, new)), *verdicts)


def retyped(old, new, *verdicts):
    rule = {WIRE: "FIELD_WIRE_COMPATIBLE_TYPE", JSON: "FIELD_WIRE_JSON_COMPATIBLE_TYPE", SAFE: ""}
    types = "message P { int32 x = 1; } message Twin { int32 x = 1; } enum E { A = 0; }"
    return message(
        rule[verdicts[:2][-1]], f"{types} {old} a = 1;", f"{types} {new} a = 1;", *verdicts
    )


CALL = "(P) returns (P);"
BEST_EFFORT = "option features.json_format = LEGACY_BEST_EFFORT;"
OWN_JSON_NAME = 'B = 1 [(pb.enumvalue.json).string = "bee"];'
# protoc is older than this option, so the test declares it.
JSON_OPTION = """syntax = "proto2"; package pb.enumvalue; import "google/protobuf/descriptor.proto";
message JsonEnumValueOptions { optional string string = 1; }
extend google.protobuf.EnumValueOptions { optional JsonEnumValueOptions json = 998; }"""

NAMES_NOT_SENT = "buf is stricter: a type's name is never sent, and the two have the same fields"
NAME_ONLY = "buf is stricter: names are not on the wire, so only JSON can misread a reused one"
ONLY_A_CHECK = "buf is stricter: the feature only relaxes a compiler check; the JSON is the same"
ONEOF_NOT_SENT = (
    "buf is stricter: a oneof is not on the wire, and the same fields exclude each other"
)
ONE_OF_A_LIST = "buf is stricter: one string is on the wire exactly as a list of one string is"
SAME_VARINT = "buf is stricter: an open enum is an int32 on the wire, and keeps any number"
SAME_BYTES = "buf is stricter: bytes keep whatever a message encoded to"
HINT_ONLY = "buf is stricter: the option is a hint for retries and caching, and changes no message"
NO_PACKAGE_SENT = "buf is stricter: messages name no package, except inside an Any"
LOSES_VALUES = "buf is laxer: the bytes parse, but some old values read as other numbers"

TABLE = [
    message("", "", "int32 a = 1;", SAFE),
    message("", "int32 a = 1;", 'reserved 1; reserved "a";', SAFE),
    message("", "int32 a = 1;", "optional int32 a = 1;", SAFE),
    message("", "repeated int32 a = 1;", "repeated int32 a = 1 [packed = false];", SAFE),
    message("", "message Unused {}", "", SAFE),
    enum("", "", "B = 1;", SAFE),
    enum("", "B = 1;", 'reserved 1; reserved "B";', SAFE),
    message("FIELD_NO_DELETE_UNLESS_NUMBER_RESERVED", "int32 a = 1;", 'reserved "a";', WIRE),
    message("FIELD_NO_DELETE_UNLESS_NUMBER_RESERVED", "int32 a = 1;", "int32 a = 2;", WIRE),
    message("FIELD_NO_DELETE_UNLESS_NAME_RESERVED", "int32 a = 1;", "reserved 1;", JSON),
    enum("ENUM_VALUE_NO_DELETE_UNLESS_NUMBER_RESERVED", "B = 1;", 'reserved "B";', WIRE),
    enum("ENUM_VALUE_NO_DELETE_UNLESS_NAME_RESERVED", "B = 1;", "reserved 1;", JSON),
    message("FIELD_SAME_NAME", "int32 a = 1;", "int32 b = 1;", JSON),
    message("FIELD_SAME_JSON_NAME", "int32 a = 1;", 'int32 a = 1 [json_name = "b"];', JSON),
    enum("ENUM_VALUE_SAME_NAME", "B = 1;", "C = 1;", JSON),
    enum("ENUM_VALUE_SAME_JSON_NAME", "B = 1;", OWN_JSON_NAME, JSON),
    message("MESSAGE_SAME_JSON_FORMAT", "", BEST_EFFORT, SAFE, JSON, ONLY_A_CHECK, EDITION),
    enum("ENUM_SAME_JSON_FORMAT", "", BEST_EFFORT, SAFE, JSON, ONLY_A_CHECK, EDITION),
    message("RESERVED_MESSAGE_NO_DELETE", "reserved 1 to 9;", "reserved 1 to 8;", WIRE),
    message("RESERVED_MESSAGE_NO_DELETE", 'reserved "a";', "", JSON, WIRE, NAME_ONLY),
    enum("RESERVED_ENUM_NO_DELETE", "reserved 1;", "B = 1;", WIRE),
    enum("RESERVED_ENUM_NO_DELETE", 'reserved "B";', "", JSON, WIRE, NAME_ONLY),
    message(
        "FIELD_SAME_DEFAULT",
        "optional int32 a = 1 [default = 1];",
        "optional int32 a = 1 [default = 2];",
        WIRE,
        syntax=PROTO2,
    ),
    message("MESSAGE_SAME_REQUIRED_FIELDS", "", "required int32 a = 1;", WIRE, syntax=PROTO2),
    message(
        "MESSAGE_SAME_REQUIRED_FIELDS",
        "required int32 a = 1;",
        "optional int32 a = 1;",
        WIRE,
        syntax=PROTO2,
    ),
    message("FIELD_SAME_ONEOF", "M a = 1; M b = 2;", "oneof o { M a = 1; M b = 2; }", WIRE),
    message("FIELD_SAME_ONEOF", "M a = 1;", "oneof o { M a = 1; }", SAFE, WIRE, ONEOF_NOT_SENT),
    message("FIELD_WIRE_COMPATIBLE_CARDINALITY", "repeated int32 a = 1;", "int32 a = 1;", WIRE),
    message("FIELD_WIRE_COMPATIBLE_CARDINALITY", "int32 a = 1;", "repeated int32 a = 1;", WIRE),
    message(
        "FIELD_WIRE_COMPATIBLE_CARDINALITY",
        "string a = 1;",
        "repeated string a = 1;",
        *(JSON, WIRE, ONE_OF_A_LIST),
    ),
    message(
        "FIELD_WIRE_JSON_COMPATIBLE_CARDINALITY",
        "map<string, int32> a = 1;",
        "message AEntry { string key = 1; int32 value = 2; } repeated AEntry a = 1;",
        JSON,
    ),
    retyped("int32", "string", WIRE),
    retyped("int32", "sint32", WIRE),
    retyped("float", "double", WIRE),
    retyped("bytes", "string", WIRE),
    retyped("string", "bytes", JSON),
    retyped("int32", "int64", JSON),
    retyped("bool", "int32", JSON),
    retyped("P", "Twin", SAFE, WIRE, NAMES_NOT_SENT),
    retyped("E", "int32", JSON, WIRE, SAME_VARINT),
    retyped("P", "bytes", JSON, WIRE, SAME_BYTES),
    retyped("int64", "int32", WIRE, JSON, LOSES_VALUES),
    retyped("int32", "uint32", WIRE, SAFE, LOSES_VALUES),
    method("RPC_SAME_REQUEST_TYPE", CALL, "(Q) returns (P);", WIRE),
    method("RPC_SAME_REQUEST_TYPE", CALL, "(Twin) returns (P);", SAFE, WIRE, NAMES_NOT_SENT),
    method("RPC_SAME_RESPONSE_TYPE", CALL, "(P) returns (Q);", WIRE),
    method("RPC_SAME_CLIENT_STREAMING", CALL, "(stream P) returns (P);", WIRE),
    method("RPC_SAME_SERVER_STREAMING", CALL, "(P) returns (stream P);", WIRE),
    method(
        "RPC_SAME_IDEMPOTENCY_LEVEL",
        CALL,
        "(P) returns (P) { option idempotency_level = IDEMPOTENT; }",
        *(SAFE, WIRE, HINT_ONLY),
    ),
    method("", CALL, f"Again{CALL}", WIRE, SAFE, "buf is laxer: old clients' calls fail"),
    Row(
        "FILE_SAME_PACKAGE",
        "package one; service S {}",
        "package two; service S {}",
        WIRE,
    ),
    Row(
        "FILE_SAME_PACKAGE",
        "package three; message Moved { bool moved = 1; }",
        "package four; message Moved { bool moved = 1; }",
        *(SAFE, WIRE, NO_PACKAGE_SENT),
    ),
]


def buf(*arguments, folder=None):
    """Each line of JSON that it prints. It exits with 100 when it has found something."""
    command = [named_program("WIREBOOK_BUF"), *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode in (0, 100), done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture(scope="module")
def bufs_rules():
    """buf's verdict on a change that breaks each rule."""
    return {
        rule["id"]: WIRE if "WIRE" in rule["categories"] else JSON
        for rule in buf("config", "ls-breaking-rules", "--version=v2", "--format=json")
        if {"WIRE", "WIRE_JSON"} & set(rule["categories"])
    }


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """What one run of each tool reports. Every row is a file, in a package of its own."""
    root = tmp_path_factory.mktemp("versions")
    for side in ("old", "new"):
        files = {"json.proto": JSON_OPTION}
        for number, row in enumerate(TABLE):
            text = getattr(row, side)
            package = "" if text.startswith("package") else f"package row{number};"
            files[f"row{number}.proto"] = f'{row.syntax} import "json.proto"; {package} {text}'
        protos.write(root / side, files)
    settings = json.dumps({"version": "v2", "breaking": {"use": ["WIRE", "WIRE_JSON"]}})
    theirs = buf(
        *("breaking", "--against=../old", f"--config={settings}", "--error-format=json"),
        folder=root / "new",
    )
    return json.loads(run("diff", root / "old", root / "new", "--json").stdout)["changes"], theirs


def test_the_table_covers_every_rule_that_buf_lists(bufs_rules):
    assert {row.rule for row in TABLE} - {""} == set(bufs_rules)


@pytest.mark.parametrize("number", range(len(TABLE)), ids=[row.rule or "none" for row in TABLE])
def test_we_agree_with_buf_or_say_why_not(found, bufs_rules, number):
    row, file = TABLE[number], f"row{number}.proto"
    changes, violations = found
    ours = {broken for change in changes if change["file"] == file for broken in change["breaks"]}
    rules = {violation["type"] for violation in violations if violation["path"] == file}
    theirs = {bufs_rules[rule] for rule in rules}
    verdicts = [next(one for one in VERDICTS if one in {*tool, SAFE}) for tool in (ours, theirs)]
    assert verdicts == [row.ours, row.bufs or row.ours]
    assert row.rule in (rules or {""})
    assert bool(row.why) == (verdicts[0] != verdicts[1])
