import json
from pathlib import Path

import pytest

from support import protos
from support.command_line import run
from wirebook.schema import load
from wirebook.schema.diff import compare

SHARED = """
message P { int32 x = 1; P next = 2; }
message Same { int32 x = 1; Same next = 2; }
message Other { string x = 1; }
enum Colour { RED = 0; BLUE = 1; }
"""
# The body of a message before and after, and the changes as "impact change name".
PROTO3 = [
    ("int32 a = 1;", "// Said.\nint32 a = 1;", []),
    ("", "int32 a = 1;", ["safe added a"]),
    ("reserved 1;", "int32 a = 1;", ["wire added a"]),
    ('reserved "a";', "int32 a = 1;", ["json added a"]),
    ("int32 a = 1;", "", ["wire removed a"]),
    ("int32 a = 1;", "reserved 1;", ["json removed a"]),
    ("int32 a = 1;", 'reserved 1; reserved "a";', ["safe removed a"]),
    ("reserved 1 to 9;", "reserved 1 to 4, 5 to 20;", []),
    ("reserved 1 to 9;", "reserved 1 to 4, 6 to 9;", ["wire changed SELF"]),
    ('reserved "a";', "", ["json changed SELF"]),
    ("enum E { A = 0; reserved -3; }", "enum E { A = 0; }", ["wire changed E"]),
    ("int32 a = 1;", "int32 b = 1;", ["json renamed b"]),
    (
        "int32 a = 1; bool b = 2;",
        "int32 a = 2; bool b = 1;",
        [f"wire renumbered {n}" for n in "ab"],
    ),
    ("int32 a = 1;", 'int32 a = 1 [json_name = "b"];', ["json changed a"]),
    ("int32 a = 1;", "int32 a = 1 [deprecated = true];", ["safe changed a"]),
    ("int32 a = 1;", "optional int32 a = 1;", ["safe changed a"]),
    ("int32 a = 1;", "int64 a = 1;", ["json retyped a"]),
    ("int64 a = 1;", "int32 a = 1;", ["wire retyped a"]),
    ("int32 a = 1;", "sint32 a = 1;", ["wire retyped a"]),
    ("float a = 1;", "double a = 1;", ["wire retyped a"]),
    ("string a = 1;", "bytes a = 1;", ["json retyped a"]),
    ("bytes a = 1;", "string a = 1;", ["wire retyped a"]),
    ("Colour a = 1;", "int32 a = 1;", ["json retyped a"]),
    ("P a = 1;", "Same a = 1;", ["safe retyped a"]),
    ("P a = 1;", "Other a = 1;", ["wire retyped a"]),
    ("string a = 1;", "repeated string a = 1;", ["json retyped a"]),
    ("int32 a = 1;", "repeated int32 a = 1;", ["wire retyped a"]),
    ("repeated string a = 1;", "string a = 1;", ["wire retyped a"]),
    ("repeated int32 a = 1;", "repeated int32 a = 1 [packed = false];", ["safe changed a"]),
    ("map<string, P> a = 1;", "map<string, P> b = 1;", ["json renamed b"]),
    ("map<string, P> a = 1;", "map<int32, P> a = 1;", ["wire retyped a"]),
    ("P a = 1;", "oneof o { P a = 1; P b = 2; }", ["safe changed a", "safe added b"]),
    ("P a = 1; P b = 2;", "oneof o { P a = 1; P b = 2; }", ["wire changed a", "wire changed b"]),
    ("enum E { A = 0; }", "enum E { A = 0; B = 1; }", ["safe added B"]),
    ("enum E { A = 0; B = 1; }", "enum E { A = 0; }", ["wire removed B"]),
    ("enum E { A = 0; B = 1; }", "enum E { A = 0; C = 1; }", ["json renamed C"]),
    (
        "enum E { option allow_alias = true; A = 0; B = 0; }",
        "enum E { A = 0; }",
        ["json removed B"],
    ),
    ("message Gone { message Inner {} }", "", ["safe removed Gone"]),
    (
        "message Was { int32 w = 1; enum In { Z = 0; } } Was a = 1;",
        "message Is { int32 w = 2; enum In { Z = 0; } } Is a = 1;",
        ["wire renumbered w", "safe renamed Is"],
    ),
]
EXTENDED = "extensions 1; extend SELF { optional int32 a = 1; }"
RETIRED = "extensions 1 [declaration = { number: 1, reserved: true }];"
PROTO2 = [
    ("", "required int32 a = 1;", ["wire added a"]),
    ("required int32 a = 1;", 'reserved 1; reserved "a";', ["wire removed a"]),
    ("required int32 a = 1;", "optional int32 a = 1;", ["wire changed a"]),
    ("optional int32 a = 1;", "optional int32 a = 1 [default = 5];", ["wire changed a"]),
    ("optional int32 a = 1;", "optional int32 a = 1 [default = 0];", []),
    ("optional group G = 1 {}", "message G {} optional G g = 1;", ["wire retyped g"]),
    (
        "extensions 1 to 9; extend SELF { optional int32 e = 1; }",
        "extensions 1 to 9; extend SELF { optional int32 e = 2; }",
        ["wire renumbered e"],
    ),
    ("reserved 1;", "extensions 1;", ["wire changed SELF"]),
    ("reserved 1;", EXTENDED, ["wire added a"]),
    (EXTENDED, "reserved 1;", ["json removed a"]),
    (EXTENDED, "extensions 1;", ["wire removed a"]),
    (EXTENDED, RETIRED, ["json removed a"]),
    (RETIRED, EXTENDED, ["wire added a"]),
    ("extensions 1 to 9;", "extensions 1 to 5;", ["safe changed SELF"]),
    ("optional string a = 1;", EXTENDED, ["wire retyped a", "json renamed a"]),
    (
        "extensions 1;",
        "option message_set_wire_format = true; extensions 1;",
        ["wire changed SELF"],
    ),
]
CASES = PROTO3 + PROTO2


def described(changes):
    return [f"{c.impact.name.lower()} {c.change} {c.subject.name}" for c in changes]


@pytest.fixture(scope="module")
def changes(tmp_path_factory):
    """Every case is a message of its own in one pair of trees, which are compiled once."""

    def side(index):
        messages = [
            f"message Case{n} {{\n{case[index].replace('SELF', f'Case{n}')} }}\n"
            for n, case in enumerate(CASES)
        ]
        files = {
            "three.proto": SHARED + "".join(messages[: len(PROTO3)]),
            "two.proto": 'syntax = "proto2";' + "".join(messages[len(PROTO3) :]),
        }
        return load(protos.write(tmp_path_factory.mktemp("side"), files))

    return compare(side(0), side(1))


@pytest.mark.parametrize("number", range(len(CASES)), ids=[f"{a} > {b}" for a, b, _ in CASES])
def test_what_each_change_breaks(changes, number):
    name = f"Case{number}"
    own = [change for change in changes if change.subject.full_name.partition(".")[0] == name]
    assert described(own) == [line.replace("SELF", name) for line in CASES[number][2]]


def test_a_moved_package_breaks_only_its_services(write):
    text = "package {}; message A {{ A a = 1; }} service S {{ rpc Call(A) returns (A); }}"
    write({"old/a.proto": text.format("v1"), "new/b.proto": text.format("v2")})
    found = compare(load(Path("old")), load(Path("new")))
    assert described(found) == ["wire removed S", "safe renamed A", "safe added S"]


def test_switching_to_a_tangled_twin_type_is_judged_without_trying_every_path(write):
    def twin(prefix):
        fields = "".join(f"{prefix}{n} f{n} = {n};" for n in range(1, 21))
        return "".join(f"message {prefix}{n} {{ {fields} }}" for n in range(1, 21))

    both = twin("A") + twin("B")
    write({f"{side}/a.proto": f"{both} message Top {{ {side}1 t = 1; }}" for side in "AB"})
    assert described(compare(load(Path("A")), load(Path("B")))) == ["safe retyped t"]


def test_what_own_definitions_reach_is_compared_and_nothing_else(write):
    own = """import "acme/vendor/v1/party.proto";
    message Order { map<string, Party> parties = 1; }
    service S { rpc Get(Query) returns (Order); }"""
    vendor = """message Party { Account account = 1; } message Account { string iban = N; }
    message Query { int32 page = N; } message Unused { int32 x = N; } message OnlyN {}"""
    for side in "12":
        write(
            {
                f"{side}/order.proto": own,
                f"{side}/acme/vendor/v1/party.proto": vendor.replace("N", side),
            }
        )
    assert described(compare(load(Path("1")), load(Path("2")))) == [
        "wire renumbered iban",
        "wire renumbered page",
    ]


def test_a_custom_option_is_compared_though_only_one_side_imports_what_it_extends(write):
    option = """import "google/protobuf/descriptor.proto";
    extend google.protobuf.FieldOptions { string unit = 5000; }"""
    write({"with/a.proto": option, "without/a.proto": ""})
    assert described(compare(load(Path("with")), load(Path("without")))) == ["wire removed unit"]
    assert described(compare(load(Path("without")), load(Path("with")))) == ["safe added unit"]


def test_methods(write):
    text = "service S {{ rpc A({}) returns (P); rpc B(P) returns ({}); rpc {}(P) returns (P); }}"
    write(
        {
            "old/a.proto": SHARED + text.format("P", "P", "C"),
            "new/a.proto": SHARED + text.format("Other", "stream P", "D"),
        }
    )
    found = compare(load(Path("old")), load(Path("new")))
    assert described(found) == [
        "wire retyped A",
        "wire changed B",
        "wire removed C",
        "safe added D",
    ]


OLD = "message A {\n  int32 a = 1;\n  int32 b = 2;\n}"
NEW = "message A {\n  string a = 1;\n  int32 c = 2;\n}"


def test_the_report_for_people_and_for_programs(write):
    write({"old/a.proto": OLD, "new/a.proto": NEW})
    result = run("diff", "old", "new")
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "Wire-breaking",
        "  retyped     field A.a  a.proto:3",
        "              int32 to string: the wire type changes from VARINT to LEN",
        "",
        "JSON-breaking",
        "  renamed     field A.c  a.proto:4",
        "              was b; JSON and text use the name",
        "",
        "1 wire-breaking, 1 JSON-breaking, 0 safe.",
    ]
    report = json.loads(run("diff", "old", "new", "--json").stdout)
    assert report["summary"] == {"wire-breaking": 1, "json-breaking": 1, "safe": 0}
    assert report["changes"][1] == {
        "impact": "json-breaking",
        "breaks": ["json", "source"],
        "change": "renamed",
        "kind": "field",
        "name": "A.c",
        "old_name": "A.b",
        "detail": "was b; JSON and text use the name",
        "file": "a.proto",
        "line": 4,
    }


def test_only_a_wire_breaking_change_fails(write):
    root = write({"old/a.proto": OLD, "new/a.proto": OLD.replace("b =", "c =")})
    protos.protoc(root / "old.binpb", [root / "old"], ["a.proto"])
    result = run("diff", "old.binpb", "new")
    assert (result.exit_code, "renamed" in result.stdout) == (0, True)
