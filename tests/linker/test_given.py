"""Schemas linked without protoc, as the explorer links those that a visitor gives it."""

import gzip
import re

import pytest
from google.protobuf import json_format
from google.protobuf.descriptor_pb2 import FileDescriptorSet

import wirebook.schema
from support import protos
from support.given import facts, linked, parsed, texts_in
from support.protos import AWKWARD_TEXT, EVERYTHING, PROTO3
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.linker.given import link_given
from wirebook_explorer.schema.official import message_class

GROUP_IN_ONEOF = re.compile(r"(\n +)group \w+ = \d+ \{[^}]*\}")
ORDER = (
    PROTO3 + 'package shop;\nimport "acme/money/money.proto";\nmessage Order { money.Sum sum = 1; }'
)
MONEY = PROTO3 + "package money; message Sum { int64 cents = 1; }"


def found(result):
    return [(one.file, one.line, one.is_error) for one in result.problems]


@pytest.mark.parametrize("tree", [EVERYTHING, AWKWARD_TEXT], ids=["everything", "awkward"])
def test_the_model_is_the_one_made_through_protoc(tree, tmp_path):
    texts = {name: GROUP_IN_ONEOF.sub(r"\1", text) for name, text in texts_in(tree).items()}
    ours, expected = linked(texts), wirebook.schema.load(protos.write(tmp_path, texts))
    assert ours.problems == []
    assert facts(ours.schema, expected) == facts(expected, expected)


def test_windows_line_ends_and_a_byte_order_mark_change_nothing():
    clean = texts_in(AWKWARD_TEXT)
    saved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in clean.items()}
    assert linked(saved).schema.digest == linked(clean).schema.digest


@pytest.mark.parametrize(
    "path", ["drop/protos/acme/money/money.proto", "money.proto", "elsewhere/money.proto"]
)
def test_an_import_is_found_whatever_its_folder(path):
    result = linked({"order.proto": ORDER, path: MONEY})
    assert result.problems == []
    assert list(result.schema.files) == ["acme/money/money.proto", "order.proto"]
    order = message_class(result.schema, "shop.Order").FromString(b"\x0a\x02\x08\x07")
    assert order.sum.cents == 7


def test_a_namesake_does_not_pass_for_a_missing_or_well_known_import():
    imports = 'import "google/protobuf/empty.proto"; import "empty.proto"; import "x/money.proto";'
    user = "message A { google.protobuf.Empty a = 1; Empty b = 2; x.Sum c = 3; }"
    texts = {"a.proto": PROTO3 + imports + user, "empty.proto": "message Empty {}"}
    schema = linked(texts | {"money.proto": MONEY}).schema
    homes = [field.message.file for field in schema.messages["A"].fields]
    assert homes == ["google/protobuf/empty.proto", "empty.proto", "x/money.proto"]
    assert [name for name, file in schema.files.items() if file.is_missing] == ["x/money.proto"]


def test_a_missing_import_is_named_and_the_rest_works():
    text = ORDER.replace("1; }", "1 [(acme.rule).min = 1]; string id = 2; }")
    result = linked({"order.proto": text})
    assert found(result) == [("order.proto", 3, False)]
    assert "acme/money/money.proto" in result.problems[0].message
    assert result.schema.fields["shop.Order.sum"].untyped
    assert message_class(result.schema, "shop.Order").FromString(b"\x12\x01a").id == "a"


def test_the_types_of_an_import_pasted_under_another_name_are_used():
    schema = linked({"pasted 1": ORDER, "pasted 2": MONEY}).schema
    assert schema.fields["shop.Order.sum"].message.fields[0].name == "cents"


def test_a_wrong_file_is_left_out_with_its_line_and_is_missing_to_its_importers():
    wrong = {
        "message Sum {\n int64 cents = 1\n}": (5, "';' expected"),
        "message Sum {\n int64 cents = 1;": (4, "end of file"),
        "message Sum {\n int64 a = 1;\n int64 b = 1;\n}": (5, "duplicate id 1"),
        "message Sum {\n strng a = 1;\n}": (4, "`strng` is not defined"),
        "message Sum {\n int64 a = 0;\n}": (4, "needs a number"),
        "message Sum {\n int64 a = 1 [pakced = true];\n}": (4, "pakced"),
        "message Sum {\n int32 a = 1 [default = 3000000000];\n}": (4, "out of range"),
        "message Sum {}\nextend Sum {\n int32 a = 1;\n}": (5, "no extension range"),
        "enum E { A = 0; }\nservice S {\n rpc Get(E) returns (E);\n}": (5, "is an enum"),
        "message Sum { oneof o {\n group G = 1 {}\n} }": (4, "group inside a oneof"),
    }
    texts = {str(line): f"{PROTO3}package money;\n{line}" for line in wrong}
    order, *files = parsed({"order.proto": ORDER} | texts)
    for file, (line, reason) in zip(files, wrong.values(), strict=True):
        result = finish(link_given([order, file | {"name": "money.proto"}]))
        assert found(result) == [("money.proto", line, True), ("order.proto", 3, False)]
        assert reason in result.problems[0].message
        assert "descriptor set" in result.problems[0].message
        assert result.schema.fields["shop.Order.sum"].untyped


def test_a_second_copy_and_a_circle_of_imports_cost_one_file_each():
    circle = {"a.proto": 'import "b.proto";', "b.proto": 'import "a.proto";'}
    copies = {"old/sum.proto": MONEY, "money.proto": MONEY, "order.proto": ORDER}
    result = linked(copies | circle)
    assert found(result) == [
        ("old/sum.proto", 2, True),
        ("a.proto", 0, True),
        ("b.proto", 1, False),
    ]
    assert not result.schema.fields["shop.Order.sum"].untyped


def test_an_unknown_option_is_reported_and_the_file_is_kept():
    result = linked({"a.proto": PROTO3 + "message A { option (nowhere) = 1; }"})
    assert found(result) == [("a.proto", 2, False)] and "A" in result.schema.messages


def test_a_descriptor_set_in_any_form_gives_the_model_of_its_source(tmp_path):
    flags = ("--include_imports", "--include_source_info", "--retain_options")
    whole = protos.protoc(
        tmp_path / "set.binpb", [AWKWARD_TEXT], list(texts_in(AWKWARD_TEXT)), *flags
    )
    expected, data = wirebook.schema.load(tmp_path / "set.binpb"), whole.SerializeToString()
    with_options = message_class(expected, "google.protobuf.FileDescriptorSet").FromString(data)
    as_json = json_format.MessageToJson(with_options).encode()
    for sets in ({"a": data}, {"a": gzip.compress(as_json)}, {"a": data, "b": data}):
        result = linked(sets=sets)
        assert result.problems == []
        assert facts(result.schema, expected) == facts(expected, expected)


def test_sets_and_texts_supply_each_others_imports(tmp_path):
    protos.write(tmp_path, {"order.proto": ORDER, "acme/money/money.proto": MONEY})
    order = protos.protoc(tmp_path / "o", [tmp_path], ["order.proto"]).SerializeToString()
    assert found(linked(sets={"o.pb": order, "bad.pb": b"\xff"})) == [
        ("bad.pb", 0, True),
        ("o.pb", 0, False),
    ]
    result = linked({"money.proto": MONEY}, {"o.pb": order})
    assert result.problems == [] and not result.schema.fields["shop.Order.sum"].untyped


def test_a_wrong_file_in_a_set_is_named_and_the_others_are_kept():
    field = {"name": "f", "number": 1, "type": "TYPE_FLOAT", "default_value": "one"}
    wrong = {"name": "wrong.proto", "message_type": [{"name": "A", "field": [field]}]}
    data = FileDescriptorSet(file=[wrong, {"name": "right.proto"}]).SerializeToString()
    result = linked(sets={"set.pb": data})
    assert found(result) == [("set.pb", 0, True)] and "wrong.proto" in result.problems[0].message
    assert list(result.schema.files) == ["right.proto"]
