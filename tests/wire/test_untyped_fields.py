"""Fields whose types are in a missing import are read without a schema, and are no problem."""

import json

import pytest
from google.protobuf import descriptor_pool, message_factory, text_format

import wirebook
from support import protos
from support.command_line import inspect, run
from support.sessions import Page
from wirebook.schema import load

FILES = {
    "site/wirebook.toml": "allow_missing = true",
    "site/schemas/order.proto": """package shop; import "lib/types.proto";
        message Order {
          string id = 1;
          // What it cost.
          lib.Money total_price = 2;
          lib.Colour colour = 3;
          repeated lib.Money parts = 4;
          map<string, lib.Money> by_name = 5;
          map<string, lib.Colour> shades = 6;
          repeated lib.Colour palette = 7;
        }""",
    "elsewhere/lib/types.proto": """package lib;
        message Money { string currency = 1; int64 units = 2; }
        enum Colour { RED = 0; GREEN = 1; BLUE = 2; }""",
}
ORDER = """id: "A1" total_price { currency: "EUR" units: 7 } colour: BLUE parts { units: 3 }
    by_name { key: "tip" value { units: 4 } } shades { key: "lid" value: GREEN }
    palette: [BLUE, GREEN, BLUE]"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = protos.write(tmp_path_factory.mktemp("untyped"), FILES)
    roots, pool = [folder / "site/schemas", folder / "elsewhere"], descriptor_pool.DescriptorPool()
    for file in protos.protoc(folder / "set", roots, ["order.proto"], "--include_imports").file:
        pool.Add(file)
    order = message_factory.GetMessageClass(pool.FindMessageTypeByName("shop.Order"))()
    (folder / "order.pb").write_bytes(text_format.Parse(ORDER, order).SerializeToString())
    return folder


def test_the_message_is_recognised_and_has_no_problem(folder):
    status, found = inspect(folder / "order.pb", "--schemas", folder / "site")
    assert (status, found["message"], found["problems"]) == (0, "shop.Order", [])


def test_json_holds_each_value_under_its_fields_name(folder):
    result = run("decode", folder / "order.pb", "--schemas", folder / "site")
    assert (result.exit_code, result.stderr) == (0, "")
    assert json.loads(result.stdout) == {
        "id": "A1",
        "totalPrice": {"1": "EUR", "2": 7},
        "colour": 2,
        "parts": [{"2": 3}],
        "byName": {"tip": {"2": 4}},
        "shades": {"lid": 1},
        "palette": ["AgEC"],
    }


def test_text_format_reads_back_to_the_same_fields(folder):
    schemas = "--schemas", folder / "site", "--as", "shop.Order"
    text = run("decode", folder / "order.pb", *schemas, "--to", "text").stdout
    again = run("decode", "-", *schemas, input=text)
    assert again.stdout == run("decode", folder / "order.pb", *schemas).stdout


def test_python_gets_the_guess(folder):
    document = wirebook.open(folder / "order.pb", folder / "site")
    assert (document.get("total_price"), document.get("colour")) == ({"1": "EUR", "2": 7}, 2)
    assert document.get('by_name["tip"]') == {"2": 4}
    assert next(document.records())["parts"] == [{"2": 3}]


def test_a_wire_type_that_neither_a_message_nor_an_enum_has_is_still_reported(folder):
    arguments = "-", "--schemas", folder / "site", "--as", "shop.Order"
    _, found = inspect(*arguments, input=b"\x15\0\0\0\0")
    assert [problem["code"] for problem in found["problems"]] == ["wrong-wire-type"]


def test_the_tree_names_each_field_and_marks_its_value_as_a_guess(folder):
    page = Page((folder / "order.pb").read_bytes(), "shop.Order", load(folder / "site"))
    rows = {row["label"]: row for row in page.rows(page.tree)}
    assert (rows["total_price"]["value"], rows["colour"]["value"]) == ('1: "EUR", 2: 7', "2")
    assert rows["total_price"]["guess"] and not rows["id"].get("guess")
