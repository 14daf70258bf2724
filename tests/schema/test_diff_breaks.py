"""What `wirebook diff` says each change breaks, when it fails, and how it reports to CI."""

import json
import subprocess
from pathlib import Path

import pytest

from support import protos
from support.command_line import run


def routed(rule, method="A", fields="string id = 1; string key = 2;"):
    option = f"option (google.api.http) = {{ {rule} }};" if rule else ""
    service = f"service S {{ rpc {method}(M) returns (M) {{ {option} }} }}" if method else ""
    return f'import "google/api/annotations.proto"; message M {{ {fields} }} {service}'


GET = 'get: "/CASE/{id}"'
# A file before and after, and its changes as "change name: what it breaks".
CASES = [
    ("message M { int32 a = 1; }", "message M { int32 a = 2; }", ["renumbered a: wire"]),
    ("message M { int32 a = 1; }", "message M { int32 b = 1; }", ["renamed b: json source"]),
    ("message M { int32 a = 1; }", "message M {}", ["removed a: wire json source"]),
    ("message M { int32 a = 1; }", 'message M { reserved "a"; }', ["removed a: wire source"]),
    (
        "message M { int32 a = 1; }",
        'message M { reserved 1; reserved "a"; }',
        ["removed a: source"],
    ),
    ("message M {}", "message M { int32 a = 1; }", ["added a:"]),
    ("message M { int32 a = 1; }", "message M { sint32 a = 1; }", ["retyped a: wire"]),
    ("message M { int32 a = 1; }", "message M { int64 a = 1; }", ["retyped a: json source"]),
    ("message M { int32 a = 1; }", "message M { string a = 1; }", ["retyped a: wire json source"]),
    ("message M { optional int32 a = 1; }", "message M { int32 a = 1; }", ["changed a: source"]),
    (
        "message M { oneof o { M a = 1; } }",
        "message M { oneof p { M a = 1; } }",
        ["changed a: source"],
    ),
    (
        "message M { int64 a = 1; }",
        "message M { int64 a = 1 [jstype = JS_STRING]; }",
        ["changed a: source"],
    ),
    ("message M { int64 a = 1; }", "message M { int64 a = 1 [jstype = JS_NORMAL]; }", []),
    ("message Was { bool was = 1; }", "message Is { bool was = 1; }", ["renamed Is: source"]),
    ("enum Gone { GONE = 0; }", "", ["removed Gone: source"]),
    ('option go_package = "a";', 'option go_package = "b";', ["changed proto: source"]),
    ("", "option java_multiple_files = false;", []),
    (
        "message M {} service S { rpc A(M) returns (M); }",
        "message M {} service S {}",
        ["removed A: wire source"],
    ),
    (
        "message M {} service S { rpc A(M) returns (M) {"
        "option idempotency_level = NO_SIDE_EFFECTS; } }",
        "message M {} service S { rpc A(M) returns (M); }",
        ["changed A: http"],
    ),
    (routed(GET), routed('get: "/CASE/all/{id}"'), ["changed A: http", "changed A:"]),
    (routed(GET), routed('post: "/CASE/{id}"'), ["changed A: http", "changed A:"]),
    (routed(GET), routed('get: "/CASE/{key}"'), ["changed A: http"]),
    (routed(GET), routed('get: "/CASE/{id=*}"'), []),
    (routed(GET), routed('get: "/{id=CASE/*}"'), ["changed A: http"]),
    (routed(GET), routed(""), ["changed A: http"]),
    (routed(""), routed(GET), ["changed A:"]),
    (routed(GET), routed(f'{GET} response_body: "key"'), ["changed A: http"]),
    (routed('put: "/CASE" body: "*"'), routed('put: "/CASE" body: "id"'), ["changed A: http"]),
    (routed(GET), routed(f'get: "/CASE" additional_bindings {{ {GET} }}'), ["changed A:"]),
    (routed(f'get: "/CASE" additional_bindings {{ {GET} }}'), routed(GET), ["changed A: http"]),
    (routed(GET), routed("", "B"), ["removed A: wire http source", "added B:"]),
    (routed(GET), routed(GET, "B"), ["removed A: wire source", "added B:"]),
    (routed(GET), routed("", ""), ["removed S: wire http source"]),
    (
        routed(GET),
        routed('get: "/CASE/{name}"', fields="string name = 1; string key = 2;"),
        ["renamed name: json source"],
    ),
]


def described(changes):
    return [
        " ".join([f"{one['change']} {one['name'].rpartition('.')[2]}:", *one["breaks"]])
        for one in changes
    ]


def changes_between(old, new, *options):
    return json.loads(run("diff", old, new, "--format", "json", *options).stdout)["changes"]


@pytest.fixture(scope="module")
def changes(tmp_path_factory):
    root = tmp_path_factory.mktemp("versions")
    for side, name in enumerate(("old", "new")):
        files = {
            f"c{n}.proto": f"package c{n}; {case[side]}".replace("CASE", f"c{n}")
            for n, case in enumerate(CASES)
        }
        protos.write(root / name, files)
    return changes_between(root / "old", root / "new", "-I", protos.googleapis().parent)


@pytest.mark.parametrize("number", range(len(CASES)))
def test_what_each_change_breaks(changes, number):
    own = [change for change in changes if change["file"] == f"c{number}.proto"]
    assert described(own) == CASES[number][2]


def test_moving_a_definition_or_a_file_breaks_source(write):
    write(
        {
            "old/a.proto": "message Stays {} message Moves { message In {} } message Passed {}",
            "old/was.proto": "message One {} message Two {}",
            "new/a.proto": 'import public "c.proto"; message Stays {}',
            "new/b.proto": "message Moves { message In {} }",
            "new/c.proto": "message Passed {}",
            "new/is.proto": "message One {} message Two {}",
        }
    )
    assert run("diff", "old", "new").stdout.splitlines() == [
        "Source-breaking",
        "  changed     message Moves  b.proto:2",
        "              moved from a.proto",
        "  renamed     file is.proto",
        "              was was.proto",
        "",
        "Safe",
        "  changed     message Passed  c.proto:2",
        "              moved from a.proto, which imports it publicly",
        "",
        "0 wire-breaking, 0 JSON-breaking, 2 source-breaking, 1 safe.",
    ]
    assert run("diff", "old/was.proto", "new/is.proto").stdout == "No changes.\n"


OLD = """package shop.v1;
message Wire { int32 a = 1; }
message Json { int32 a = 1; }
message Source { optional int32 a = 1; }
message Safe {}"""
NEW = """package shop.v1;

message Wire {}
message Json { int32 a = 1 [json_name = "100%"]; }
message Source { int32 a = 1; }
message Safe { int32 a = 1; }"""


@pytest.mark.parametrize(
    ("ignored", "statuses"),
    [
        ([], [1, 1, 1]),
        (["shop.v1.Wire.a"], [0, 1, 1]),
        (["shop.v1.Wire", "*.Json"], [0, 0, 1]),
        (["*.Wire", "*.Json", "*.So*"], [0, 0, 0]),
        (["shop"], [0, 0, 0]),
        (["api/"], [0, 0, 0]),
        (["api/*.proto"], [0, 0, 0]),
        (["sho", "Wire", "ap"], [1, 1, 1]),
    ],
)
def test_each_level_fails_on_itself_and_worse_unless_ignored(write, ignored, statuses):
    write({"old/api/shop.proto": OLD, "new/api/shop.proto": NEW})
    command = ["diff", "old", "new", *(f"--ignore={pattern}" for pattern in ignored)]
    levels = ("wire", "json", "source")
    assert [run(*command, "--fail-on", level).exit_code for level in levels] == statuses


def test_what_is_ignored_is_only_counted(write):
    write({"old/shop.proto": OLD, "new/shop.proto": NEW})
    assert run("diff", "old", "new", "--ignore", "shop").stdout == "No changes; 4 ignored.\n"
    assert changes_between("old", "new", "--ignore", "shop") == []


def test_annotations_name_files_from_the_top_of_the_repository(write, monkeypatch):
    write({"work/a,b/shop.proto": OLD, "work/a,b/gone.proto": "message Gone {}"})
    author = "-c user.name=Test -c user.email=test@example.invalid -c commit.gpgsign=false"
    for command in ("init --template=", "add .", f"{author} commit -m First"):
        subprocess.run(["git", *command.split()], check=True, capture_output=True)
    write({"work/a,b/shop.proto": NEW})
    Path("work/a,b/gone.proto").unlink()
    monkeypatch.chdir("work")
    result = run("diff", "HEAD", "a,b", "--format=github", "--fail-on=json")
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "::error file=work/a%2Cb/shop.proto,line=4,title=Wire-breaking change::"
        "Removed field shop.v1.Wire.a: number 1 is not reserved, so it can be reused",
        "::error file=work/a%2Cb/shop.proto,line=5,title=JSON-breaking change::"
        'Changed field shop.v1.Json.a: JSON name "a" to "100%25"',
        "::warning file=work/a%2Cb/gone.proto,title=Source-breaking change::"
        "Removed message Gone: nothing refers to it any more",
        "::warning file=work/a%2Cb/shop.proto,line=6,title=Source-breaking change::"
        "Changed field shop.v1.Source.a: no longer tracks presence",
        "::notice file=work/a%2Cb/shop.proto,line=7,title=Safe change::"
        "Added field shop.v1.Safe.a: int32, number 1",
        "1 wire-breaking, 1 JSON-breaking, 2 source-breaking, 1 safe.",
    ]


def test_a_changed_route_fails_with_json_and_is_named(write):
    write({"old/a.proto": routed('get: "/v1/{id}"'), "new/a.proto": routed('get: "/v1/{key}"')})
    command = "diff", "old", "new", "-I", protos.googleapis().parent
    result = run(*command, "--fail-on=json")
    assert result.stdout.splitlines() == [
        "HTTP-breaking",
        "  changed     method S.A  a.proto:2",
        "              GET /v1/{id}: the path was /v1/{id}, and is /v1/{key}",
        "",
        "0 wire-breaking, 0 JSON-breaking, 1 HTTP-breaking, 0 safe.",
    ]
    assert (result.exit_code, run(*command).exit_code) == (1, 0)


def test_json_cannot_go_with_another_format():
    result = run("diff", "old", "new", "--json", "--format=github")
    assert (result.exit_code, "--json cannot go with" in result.stderr) == (2, True)


def test_an_include_folder_serves_diff_and_sync(write):
    text = 'import "money.proto"; message A {{ Money price = {}; }}'
    write({"old/a.proto": text.format(1), "new/a.proto": text.format(2)})
    write({"lib/money.proto": "message Money {}"})
    assert described(changes_between("old", "new", "-I", "lib")) == ["renumbered price: wire"]
    assert run("sync", "old", "--from", "new", "-I", "lib").exit_code == 0
    assert "Money price = 2;" in Path("old/a.proto").read_text()
    assert run("sync", "old", "--from", "new", "-I", "lib", "--check").exit_code == 0
