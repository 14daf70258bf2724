"""A missing import is one error, and with `allow_missing` its types get stand-ins."""

import json
from pathlib import Path

import pytest

import wirebook
from support import protos
from support.command_line import run
from support.protos import mistakes
from wirebook.schema import load
from wirebook_explorer.schema.official import descriptor_pool

TREE = {
    "own.proto": """syntax = "proto2"; package acme.shop;
        import "google/protobuf/descriptor.proto"; import public "lib/money/v1/money.proto";
        message Hint { optional string text = 1; optional lib.money.v1.Money cost = 2; }
        extend google.protobuf.FieldOptions {
          optional Hint hint = 5001; optional lib.money.v1.Money price = 5002; }""",
    "order.proto": """syntax = "proto2"; package acme.shop;
        import "own.proto"; import "lib/marks.proto"; import "acme/core/v1/id.proto";
        import "lib/money/v1/rate.proto"; import "colour.proto";
        option (lib.status) = { stage: ACTIVE, notes: ["};", "b"] };
        // One purchase.
        message Order {
          // Or a refund.

          // About the option.
          option (lib.renamed).to = "Sale";  // Also about the option.
          // What it cost.
          optional lib.money.v1.Money total = 1 [(lib.secret) = true, json_name = "sum",
            (lib.list) = { a: [1, 2] }, deprecated = true, (lib.last) = 1];
          optional core.v1.Id id = 2 [(lib.secret) = true];
          optional Colour colour = 3 [default = RED];
          repeated Colour palette = 4 [packed = true];
          map<string, .lib.money.v1.Rate.Kind> rates = 5;
          oneof way {
            option (lib.required) = true;
            lib.money.v1
              .Money cash = 6;
          }
          optional string kept = 7 [(hint).text = "kept"];
          optional string lost = 8 [(hint).cost.units = 1, (price) = { units: 1 }];
          optional group Line = 9 [(lib.secret) = true] { optional Order again = 1; }
          extensions 100 to 200 [(lib.range) = 1];
        }
        enum State { option (lib.open) = true; NEW = 0 [(lib.since) = "1"]; }
        extend lib.money.v1.Money { optional int32 tip = 100; }
        service Till {
          rpc Pay(stream lib.money.v1.Money) returns (Order) { option (lib.route) = "/pay"; }
        }""",
    "other.proto": """import "lib/everything.proto";
        message Other { lib.money.v1.Money money = 1; x.First first = 2; y.Second second = 3; }""",
}


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    return load(protos.write(tmp_path_factory.mktemp("incomplete"), TREE), allow_missing=True)


def test_an_import_is_one_error_however_many_files_want_it(write):
    body = 'import "lib/b.proto"; message M{} {{ lib.B b = 1; }}'
    write({f"p/{name}.proto": body.format(name) for name in "abc"})
    assert mistakes(load, Path("p")) == [
        'p/a.proto:2:1: the import "lib/b.proto" was not found (it is also wanted by 2 other '
        'files); add the folder that holds "lib" with -I (--allow-missing goes on without it)'
    ]


@pytest.mark.parametrize(
    ("field", "type_name", "file"),
    [
        ("total", "lib.money.v1.Money", "lib/money/v1/money.proto"),
        ("cash", "lib.money.v1.Money", "lib/money/v1/money.proto"),
        ("id", "acme.core.v1.Id", "acme/core/v1/id.proto"),
        ("colour", "acme.shop.Colour", "colour.proto"),
        ("rates", "lib.money.v1.Rate.Kind", "lib/money/v1/rate.proto"),
    ],
)
def test_a_type_gets_its_likeliest_name_and_file(schema, field, type_name, file):
    message = schema.fields[f"acme.shop.Order.{field}"].element.message
    assert (message.full_name, message.file, message.fields) == (type_name, file, [])
    assert schema.files[file].is_missing and schema.files[file].is_dependency


def test_what_does_not_depend_on_the_import_is_kept(schema):
    order = schema.messages["acme.shop.Order"]
    total = order.by_key["total"]
    assert order.doc == "One purchase.\n\nOr a refund."
    assert (total.doc, total.line) == ("What it cost.", 12)
    assert (total.json_name, total.deprecated) == ("sum", True)
    assert "kept" in str(order.by_key["kept"].options) and not order.by_key["lost"].options
    assert schema.fields["acme.shop.Order.Line.again"].message is order
    assert schema.find("acme.shop.Till.Pay").request == "lib.money.v1.Money"
    assert not schema.files["order.proto"].is_missing


def test_one_missing_file_may_supply_several_packages(schema):
    other = descriptor_pool(schema).FindMessageTypeByName("Other")
    names = [field.message_type.full_name for field in other.fields]
    assert names == ["lib.money.v1.Money", "x.First", "y.Second"]


def test_an_import_for_options_alone_is_given_no_type(write):
    text = """edition = "2024"; import "types.proto"; import option "lib/t.proto";
        option features.(lib.language).strict = true;
        message M { lib.T t = 1 [features.field_presence = IMPLICIT, (lib.mark) = 1]; }"""
    schema = load(write({"a.proto": text}), allow_missing=True)
    assert schema.fields["M.t"].message.file == "types.proto"


def test_other_mistakes_are_still_errors(write):
    write(
        {
            "p/a.proto": 'import "gone.proto";\nmessage A { Gone g = 1;\nA.Nope n = 2; }',
            "p/b.proto": "message B { Typo t = 1; }",
        }
    )
    assert mistakes(load, Path("p"), (), True) == [
        'p/a.proto:4:1: "A.Nope" is not defined.',
        'p/b.proto:2:13: "Typo" is not defined.',
    ]


def test_a_descriptor_set_may_lack_imports_until_they_are_found(write):
    files = {
        "api/a.proto": 'import "lib/b.proto"; message A { lib.B b = 1; repeated lib.E e = 2; }',
        "far/lib/b.proto": "package lib; message B { int32 x = 1; } enum E { Z = 0; }",
    }
    root = write(files)
    protos.protoc(root / "a.binpb", [root / "api", root / "far"], ["a.proto"])
    schema = load(Path("a.binpb"), allow_missing=True)
    assert schema.files[schema.fields["A.e"].message.file].is_missing
    assert "lib.B.x" in load(Path("a.binpb"), [Path("far")], allow_missing=True).fields


def test_the_flag_or_the_setting_lets_commands_go_on(write):
    write(
        {
            "site/wirebook.toml": "",
            "site/schemas/a.proto": 'import "b.proto"; message A { string s = 1; B b = 2; }',
            "deps/b.proto": "message B { int32 x = 1; }",
        }
    )
    decode = "decode", "-", "--schemas", "site", "--as", "A"
    assert run("check", "site").exit_code == run(*decode, input=b"\n\x01a").exit_code == 1
    checked = run("check", "site", "--allow-missing")
    assert checked.exit_code == 0 and "1 missing import" in checked.stderr
    assert json.loads(run(*decode, "--allow-missing", input=b"\n\x01a").stdout) == {"s": "a"}
    assert run(*decode, "-I", "deps", input=b"\x12\x02\x08\x05").stdout == '{"b":{"x":5}}\n'
    assert wirebook.open(b"\x12\x02\x08\x05", "site", "A", includes=["deps"]).get("b.x") == 5
    assert wirebook.open(b"\n\x01a", "site", "A", allow_missing=True).get("s") == "a"
    write({"site/wirebook.toml": "allow_missing = true"})
    assert run("check", "site").exit_code == run(*decode, input=b"\n\x01a").exit_code == 0
