"""The tree, the hex dump and the inspector, as the page asks for them."""

import json
import struct

import pytest
from google.protobuf import text_format

import wirebook.schema
from support import protos
from support.documents import encode, official
from support.graphs import WEIGHT, graph_bytes
from support.sessions import Page
from support.wire import sized, tag, varint
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.framing import tfrecord

REFERENCE_CASE = bytes.fromhex(
    "0A36 0A0177 1205436F6E7374 2A0B0A05647479706512023001"
    "2A1D0A0576616C756512144212080112041202080222080000803F00000040"
)


def selected(page, start, end=None):
    index = page.call(page.tree, "reveal", start=start, end=end)["index"]
    return page.call(page.tree, "select", index=index)


def test_a_byte_selects_its_field():
    assert encode("tensorflow.GraphDef", WEIGHT) == REFERENCE_CASE
    selection = selected(Page(REFERENCE_CASE), 50)
    assert selection["path"] == 'node[0].attr["value"].value.tensor.tensor_content'
    assert selection["reference"] == "tensorflow.TensorProto.tensor_content"
    assert [tuple(run.values()) for run in selection["runs"]] == [
        ("tag", 46, 47),
        ("length", 47, 48),
        ("value", 48, 56),
    ]


def test_every_byte_reveals_a_row_that_holds_it_whatever_is_already_open():
    data = graph_bytes()
    page = Page(data)
    for offset in [*range(len(data) - 1, 0, -7), *range(0, len(data), 5)]:
        index = page.call(page.tree, "reveal", start=offset)["index"]
        [row] = page.call(page.tree, "rows", start=index, count=1)["rows"]
        assert row["start"] <= offset < row["end"]
    rows = page.rows(page.tree)
    assert [row["start"] for row in rows] == sorted(row["start"] for row in rows)
    assert all(rows[row["parent"]]["depth"] == row["depth"] - 1 for row in rows[1:])


def test_the_inspector_keeps_a_comments_characters_and_layout(tmp_path):
    comment = "// Like cells[i][j] of [a note][p.Note]:\n//   {\n//     a: 1\n//   }\n"
    protos.write(tmp_path, {"a.proto": f"package p;\nmessage Note {{\n{comment}int32 a = 1; }}"})
    page = Page(b"\x08\x01", "p.Note", wirebook.schema.load(tmp_path))
    assert selected(page, 0)["meaning"] == "Like cells[i][j] of a note:\n  {\n    a: 1\n  }"


def test_expanding_and_collapsing():
    page = Page(REFERENCE_CASE)
    assert page.call(page.tree, "expand", index=1, open=True) == 6
    assert [(row["label"], row["value"]) for row in page.rows(page.tree)[2:4]] == [
        ("name", '"w"'),
        ("op", '"Const"'),
    ]
    assert page.call(page.tree, "expand", index=1, open=False) == 2


def test_hex_paints_tags_lengths_values_and_damage():
    page = Page(REFERENCE_CASE + b"\x0f\x0f")
    assert list(page.call(page.tree, "hex", offset=0, length=6)["roles"]) == [1, 2, 1, 2, 3, 1]
    tail = page.call(page.tree, "hex", offset=54, length=100)
    assert (tail["bytes"], list(tail["roles"])) == (b"\0\x40\x0f\x0f", [3, 3, 4, 4])


def test_an_overridden_field_is_muted():
    page = Page(varint(3, 1) + varint(3, 2), "tensorflow.GraphDef")
    assert [row["muted"] for row in page.rows(page.tree)[1:]] == [True, False]


def test_a_field_without_a_schema_switches_between_readings():
    page = Page(sized(1, b"\x08\x03\x10\x04") + varint(2, 3) + tag(3, 5) + struct.pack("<f", 1.5))
    selection = selected(page, 0)
    assert selection["guess"]
    assert [(r["id"], r["value"]) for r in selection["interpretations"]][:3] == [
        ("message", "1: 3, 2: 4"),
        ("string", r'"\010\003\020\004"'),
        ("packed varints", "[8, 3, 16, 4]"),
    ]
    page.call(page.tree, "read_as", place=selection["place"], interpretation="packed varints")
    assert [row["value"] for row in page.rows(page.tree)[2:]] == ["8", "3", "16", "4", "3", "1.5"]
    assert {r["label"]: r["value"] for r in selected(page, 6)["interpretations"]}["zigzag"] == "-2"


def test_bytes_that_hold_a_message_open_as_it():
    event = encode("tensorflow.Event", "wall_time: 1") + sized(4, REFERENCE_CASE)
    data = tfrecord.frame(event)
    assert selected(Page(data), data.index(b"Const"))["path"] == "[0].graph_def.node[0].op"


def test_a_subtree_saves_as_json_text_and_bytes():
    page = Page(REFERENCE_CASE)
    as_json, as_text, as_bytes = map(page.saved, selected(page, 0, 56)["saves"])
    node = official("tensorflow.NodeDef")
    assert as_bytes == REFERENCE_CASE[2:]
    assert text_format.Parse(as_text, node()) == node.FromString(as_bytes)
    assert json.loads(as_json)["attr"]["dtype"] == {"type": "DT_FLOAT"}


@pytest.mark.parametrize(
    ("query", "paths"),
    [
        ("LAYER_3", ["node[4].name"]),
        ("producer", ["versions.producer"]),
        ("1882", ["versions.producer"]),
        ("nothing here", []),
    ],
)
def test_search_by_name_or_value(query, paths):
    page = Page(graph_bytes())
    table = page.call(page.document, "search", file="file", query=query)
    assert [row["cells"][0] for row in page.rows(table)] == paths


def test_the_size_map_accounts_for_every_byte():
    data = graph_bytes()
    page = Page(data)
    treemap, table = page.call(page.document, "size_map", file="file")["views"]
    own = {row["cells"][0]: row["cells"][1]["order"] for row in page.rows(table)}
    assert sum(own.values()) == len(data)
    assert own['node.attr["value"].value.tensor.tensor_content'] == 10
    boxes = page.call(treemap, "level", path=["node"])["tiles"]
    total = sum(box["bytes"] for box in boxes)
    for box in boxes:
        assert box["w"] * box["h"] == pytest.approx(box["bytes"] / total)
        assert box["x"] + box["w"] <= 1.0001
        assert box["y"] + box["h"] <= 1.0001


def test_a_closed_file_answers_no_more():
    page = Page(REFERENCE_CASE)
    page.session.close(page.document["handle"])
    with pytest.raises(InputError, match="no longer open"):
        page.rows(page.tree)


def test_an_enums_number_is_beside_its_name():
    page = Page(b"\x08\x09", "tensorflow.TensorProto")
    assert page.rows(page.tree)[1]["value"] == "DT_INT64 (9)"


def test_a_run_can_be_read_as_zigzag_or_fixed_width_numbers():
    page = Page(b"\x0a\x04\x01\x02\x03\x00", "protobuf")
    place = page.rows(page.tree)[1]["place"]
    for interpretation, value in [
        ("packed zigzag", "[-1, 1, -2, 0]"),
        ("packed fixed32", "[197121]"),
    ]:
        page.call(page.tree, "read_as", place=place, interpretation=interpretation)
        assert page.rows(page.tree)[1]["value"] == value
