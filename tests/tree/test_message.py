"""The lines of the Message tab, which the official parsers must read as the same message."""

import json
from functools import cache
from random import Random

import pytest
from google.protobuf import json_format, text_format

import wirebook.schema
from support import checkpoints, declared, protos
from support.documents import official, opened
from support.examples import example, picture, tfrecord
from support.random_messages import fill
from support.shell import GRAPH, chain
from support.wire import sized, varint
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.tree import root_item
from wirebook_explorer.tree.message.view import MessageView
from wirebook_explorer.tree.search import search
from wirebook_explorer.tree.sizes import measure

PARTS = ("label", "value", "summary", "after")


@cache
def everything():
    return wirebook.schema.load(protos.EVERYTHING)


def view_of(data, syntax, as_=None, schema=None):
    document = opened(data, as_, schema, layers="none" if as_ else None)
    finish(document.analyse())
    return MessageView(root_item(document.file, document.lens), syntax)


def rows_of(view):
    return view.rows(0, 10**6)["rows"]


def unfolded(view):
    index = 0
    while rows := view.rows(index, 1)["rows"]:
        if rows[0]["expanded"] is False:
            view.expand(index, True)
        index += 1
    return view


def lines(view, notes=True):
    parts = (*PARTS, "note") if notes else PARTS
    return [" ".join(filter(None, (row[p].strip() for p in parts))) for row in rows_of(view)]


def is_shortened(view):
    return any(row["value"].endswith('…"') for row in rows_of(view))


@pytest.mark.parametrize(
    "name", ["acme.shop.v1.Order", "acme.shop.v1.Scalars", "acme.modern.Reading"]
)
def test_both_syntaxes_give_the_official_library_the_same_message(name):
    make, random, compared = official(name, everything()), Random(3), 0
    for _ in range(6):
        # Two messages end to end merge, so fields repeat, override each other and come in pieces.
        first, second = (fill(make(), random, 0.3, 2).SerializeToString() for _ in range(2))
        for syntax, data in (("json", first + second), ("text", first)):
            view = unfolded(view_of(data, syntax, name, everything()))
            if is_shortened(view):
                continue
            text, expected = "\n".join(lines(view, notes=False)), make.FromString(data)
            pool = make.DESCRIPTOR.file.pool
            if syntax == "json":
                assert json.loads(text) is not None
                read = json_format.ParseDict(json.loads(text), make(), descriptor_pool=pool)
            else:
                read = text_format.Parse(text, make(), descriptor_pool=pool)
            assert str(read) == str(expected)
            compared += 1
    assert compared >= 4


def test_any_window_of_rows_is_part_of_the_whole():
    view = view_of(GRAPH, "json")
    whole = rows_of(view)
    assert [row["index"] for row in whole] == list(range(view.describe()["rowCount"]))
    for start in range(len(whole) + 1):
        assert view.rows(start, 3)["rows"] == whole[start : start + 3]


@pytest.mark.parametrize(("syntax", "line"), [("json", '"op": "Add" ,'), ("text", 'op: "Add"')])
def test_a_byte_reveals_its_line_and_that_selects_its_field(syntax, line):
    view = view_of(GRAPH, syntax)
    view.unfold_all(False)
    index = view.reveal(GRAPH.index(b"Add"))["index"]
    assert lines(view)[index] == line
    assert view.select(index)["path"] == "node[1].op"


def test_a_long_list_is_folded_and_only_what_is_in_sight_is_made():
    view = view_of(chain(3) * 2000 + sized(4, varint(1, 7)), "json", "tensorflow.GraphDef")
    assert lines(view)[:3] == ["{", '"node": [ 6,000 values ],', '"versions": {']
    assert view.expand(1, True) == 6007
    assert view.rows(6001, 1)["rows"][0]["summary"].startswith("n2")
    assert len(view.root.item.children._made) < 10


def test_times_durations_and_any_read_naturally(tmp_path):
    imports = "".join(
        f'import "google/protobuf/{name}.proto";'
        for name in ("any", "duration", "struct", "timestamp")
    )
    proto = """message M {
      google.protobuf.Timestamp at = 1; google.protobuf.Duration took = 2;
      google.protobuf.Any more = 3; google.protobuf.Struct tags = 4; string name = 5;
    }"""
    schema = wirebook.schema.load(protos.write(tmp_path, {"m.proto": imports + proto}))
    data = sized(1, varint(1, 86_400)) + sized(2, varint(1, 3))
    data += sized(3, sized(1, "type.googleapis.com/M"), sized(2, sized(5, "in")))
    data += sized(4, sized(1, sized(1, "ok"), sized(2, varint(4, 1))))
    assert json.loads("".join(lines(view_of(data, "json", "M", schema)))) == {
        "at": "1970-01-02T00:00:00Z",
        "took": "3s",
        "more": {"@type": "type.googleapis.com/M", "name": "in"},
        "tags": {"ok": True},
    }
    text = lines(view_of(data, "text", "M", schema))
    assert {"at { # 1970-01-02T00:00:00Z", "[type.googleapis.com/M] {", 'name: "in"'} <= set(text)


def test_references_and_declared_times_are_explained_in_comments():
    text = lines(view_of(declared.encoded(), "text", "prof.Profile", declared.schema()))
    assert 'name: 1 # "main"' in text
    assert "started: 1632313968845909000 # 2021-09-22T12:32:48.845909Z" in text


def test_a_stream_is_a_list_of_records_with_its_images_and_text():
    png = picture()
    view = view_of(tfrecord([example(image=[png]), example(word=[b"cat"])]), "json")
    [image] = [row["image"] for row in rows_of(view) if row["image"]]
    assert (image.data, image.mime) == (png, "image/png")
    assert lines(view)[0].endswith("2 records")
    assert {"{ // [1]", '"Y2F0" // "cat"'} <= set(lines(view))
    assert len(json.loads("".join(lines(view, notes=False)))) == 2


def test_a_checkpoint_index_goes_by_its_keys():
    index = checkpoints.index_of({b"w": checkpoints.entry("DT_FLOAT", [2], bytes(8))})
    read = json.loads("".join(lines(view_of({"a.index": index}, "json"), notes=False)))
    assert (read["(header)"]["numShards"], read["w"]["dtype"]) == (1, "DT_FLOAT")


@pytest.mark.parametrize("syntax", ["json", "text"])
def test_every_truncation_is_shown_as_damage(syntax):
    for size in range(1, 56):
        view = unfolded(view_of(GRAPH[:size], syntax, "tensorflow.GraphDef"))
        assert any(row["damaged"] or "unreadable" in row["note"] for row in rows_of(view)), size


def test_without_a_schema_fields_go_by_number():
    data = varint(1, 150) + sized(2, "hi") + sized(3, varint(1, 1)) + sized(2, "there")
    read = json.loads("".join(lines(view_of(data, "json", "protobuf"))))
    assert read == {"1": 150, "2": ["hi", "there"], "3": {"1": 1}}


def test_a_field_of_a_missing_import_has_its_name_in_search_and_sizes(tmp_path):
    proto = 'import "gone.proto"; message M { gone.Money price = 1; }'
    schema = wirebook.schema.load(protos.write(tmp_path, {"m.proto": proto}), allow_missing=True)
    document = opened(sized(1, varint(2, 5)), "M", schema)
    file = document.file
    assert list(finish(measure(file)).parts) == ["price"]
    assert finish(search(file, root_item(file), "pric")).row(0).cells[0] == "price"
