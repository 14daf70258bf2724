"""Naming fields and changing them, as the page asks for that."""

import gzip
import struct
from random import Random

import pytest

import wirebook.schema
from support import protos
from support.documents import encode, official
from support.examples import example, tfrecord
from support.random_messages import fill
from support.sessions import Page
from support.shell import GRAPH
from support.wire import group, sized, tag, varint
from wirebook_explorer.core.problems import InputError


class Editing(Page):
    def at(self, start, end=None):
        index = self.call(self.tree, "reveal", start=start, end=end)["index"]
        return self.call(self.tree, "select", index=index)

    def change(self, view, action, **args):
        self.document = self.call(view, action, **args)
        self.tree = self.document["tree"]
        return self.data

    def set(self, start, text, **new):
        editor = self.document["edits"]["editor"] if start is None else self.at(start)["editor"]
        return self.change(editor, "set", text=text, **new)

    def remove(self, start):
        return self.change(self.at(start)["editor"], "remove")

    def step(self, action):
        return self.change(self.document["edits"], action)

    def choose(self, start, action, **args):
        self.call(self.tree, action, place=self.at(start)["place"], **args)

    @property
    def data(self):
        return self.saved(self.document["edits"]["file"])


def test_set_undo_and_redo_follow_what_is_saved():
    page, edited = Editing(GRAPH), GRAPH.replace(b"Add", b"Mul")
    assert page.set(GRAPH.index(b"Add"), '"Mul"') == edited
    place = page.document["edits"]["place"]
    assert page.call(page.document, "inspect", place=place)["path"] == "node[1].op"
    assert page.document["isUnsaved"]
    assert (page.step("undo"), page.document["isUnsaved"]) == (GRAPH, False)
    assert page.step("redo") == edited
    page.call(page.document["edits"], "mark_saved")
    assert (page.step("undo"), page.document["isUnsaved"]) == (GRAPH, True)


@pytest.mark.parametrize("name", ["acme.shop.v1.Order", "acme.modern.Reading"])
def test_setting_any_field_to_the_text_it_opens_with_keeps_the_message(name):
    schema, random = wirebook.schema.load(protos.EVERYTHING), Random(7)
    make = official(name, schema)
    data = b"".join(fill(make(), random, 0.4, 2).SerializeToString() for _ in range(2))
    page, expected, seen, kept = Editing(data, name, schema), str(make.FromString(data)), [], 0
    for offset in range(len(data)):
        selection = page.at(offset)
        if selection["place"] in seen:
            continue
        seen.append(selection["place"])
        try:
            text = page.call(selection["editor"], "value")["text"]
        except InputError as refusal:
            assert "overrides" in str(refusal) or "map's values" in str(refusal)
            continue
        after = page.call(selection["editor"], "set", text=text)
        assert str(make.FromString(page.saved(after["edits"]["file"]))) == expected
        kept += 1
    assert kept > 10


def test_a_number_is_found_across_packed_runs_and_loose_values():
    data = sized(7, b"\1\2") + varint(7, 3) + sized(7, b"\4\5")
    page = Editing(data, "tensorflow.TensorProto")
    assert page.set(len(data) - 1, "9") == data[:-1] + b"\x09"
    assert page.remove(5) == sized(7, b"\1\2") + sized(7, b"\4\x09")


def test_fields_elements_and_entries_are_added():
    page = Editing(b"", "tensorflow.NodeDef", layers="none")
    page.set(None, '"a"', field="input")
    page.set(None, '"b"', field="input")
    page.set(None, '"n"', field="name")
    assert page.set(None, "i: 3", field="attr", key='k"') == encode(
        "tensorflow.NodeDef", 'name: "n" input: ["a", "b"] attr { key: "k\\"" value { i: 3 } }'
    )
    offered = [f["id"] for f in page.call(page.document["edits"]["editor"], "additions")["fields"]]
    assert "input" in offered and "name" not in offered
    with pytest.raises(InputError, match="already has that key"):
        page.set(None, "i: 4", field="attr", key='k"')


@pytest.mark.parametrize(
    ("start", "text", "reason"),
    [(GRAPH.index(b"Add"), "Mul", "Text needs quotes"), (None, "\nnod {}", r"Line 2.*nod")],
)
def test_a_wrong_value_is_refused_with_the_reason(start, text, reason):
    page = Editing(GRAPH)
    with pytest.raises(InputError, match=reason):
        page.set(start, text)
    assert (page.data, page.document["edits"]["canUndo"]) == (GRAPH, False)


def test_a_damaged_message_is_not_offered_as_text():
    page = Editing(GRAPH[:-2], "tensorflow.GraphDef")
    with pytest.raises(InputError, match="damaged"):
        page.call(page.document["edits"]["editor"], "value")


@pytest.mark.parametrize(
    ("before", "reading", "text", "after"),
    [
        (varint(1, 3), "sint64", "-3", varint(1, 5)),
        (tag(1, 5) + bytes(4), "float", "2", tag(1, 5) + struct.pack("<f", 2)),
        (tag(1, 1) + bytes(8), "sfixed64", "-1", tag(1, 1) + b"\xff" * 8),
        (sized(1, b"\1\2"), "packed zigzag", "[-1, 2]", sized(1, b"\1\4")),
        (sized(1, "old"), "string", '"né"', sized(1, "né")),
        (sized(1, varint(1, 1)), "message", '2: "x"', sized(1, sized(2, "x"))),
        (group(1, varint(1, 1)), "message", "2: 7", group(1, varint(2, 7))),
    ],
)
def test_without_a_schema_a_value_is_typed_as_it_is_read(before, reading, text, after):
    page = Editing(before + varint(9, 1), "protobuf", layers="none")
    page.choose(0, "read_as", interpretation=reading)
    assert page.set(0, text) == after + varint(9, 1)
    assert page.at(0)["type"] == reading


def test_without_a_schema_fields_are_added_by_number_and_removed():
    page = Editing(varint(1, 1), "protobuf", layers="none")
    page.set(None, "2", field="1")
    assert page.set(None, '{ 1: "x" }', field="4") == b"\x08\1\x08\2" + sized(4, sized(1, "x"))
    assert page.remove(0) == b"\x08\2" + sized(4, sized(1, "x"))


def test_records_keep_their_layers_and_are_counted_as_they_now_are():
    records = [example(label=[label]) for label in (1, 2, 3)]
    page, size = Editing(gzip.compress(tfrecord(records))), len(tfrecord(records[:1]))

    def record(index):
        return page.at(index * size, (index + 1) * size)["editor"]

    page.call(page.document, "analyse")
    page.change(record(0), "remove")
    page.call(page.document, "analyse")
    saved = page.set(2 * size - 5, "7")
    assert gzip.decompress(saved) == tfrecord([records[1], example(label=[7])])


def test_names_show_in_every_tab_outlast_an_edit_and_are_saved_as_a_schema(tmp_path):
    page = Editing(varint(1, 3) + sized(2, varint(1, 150)), "protobuf", layers="none")
    message = page.call(page.document, "message", file="file", syntax="json")
    page.choose(0, "read_as", interpretation="sint64")
    for start, name in ((0, "delta"), (2, "user"), (4, "user_id")):
        page.choose(start, "rename", name=name)
    with pytest.raises(InputError, match="already called delta"):
        page.choose(2, "rename", name="delta")
    page.call(message, "describe")
    labels = [row["label"] for row in page.rows(message) if row["label"]]
    assert labels == ['"delta": ', '"user": ', '"user_id": ']

    data = page.set(4, "9")
    assert page.at(4)["path"] == "user.user_id"
    overview = page.call(page.document["tabs"][0], "make")["views"][-1]
    assert page.rows(overview)[1]["cells"][::4] == ["user", "user_id: 9"]
    sizes = page.call(page.document, "size_map", file="file")["views"][-1]
    assert "user.user_id" in [row["cells"][0] for row in page.rows(sizes)]
    assert page.call(page.document, "search", file="file", query="user_")["count"] == 1

    download = page.call(page.document, "message", file="file", syntax="text")["schema"]
    schema = wirebook.schema.load(protos.write(tmp_path, {"a.proto": page.saved(download)}))
    read = official("inferred.Root", schema).FromString(data)
    assert (read.delta, read.user.user_id) == (-2, 9)
