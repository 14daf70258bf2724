"""Declarations, and the user's own readings, in the tree and the other tabs."""

import json
import struct

from support import declared
from support.declared import PROFILE, encoded, packet
from support.sessions import Page
from support.wire import sized, varint


def selected(page, start, end):
    return page.call(page.document, "inspect", place={"file": "file", "start": start, "end": end})


def select(page, data, part):
    return selected(page, data.index(part), data.index(part) + len(part))


def values(page):
    return {row["label"]: row["value"] for row in page.rows(page.tree)}


def cells(page, view):
    [table] = [each for each in page.visit(view, depth=0) if each["kind"] == "table"]
    return [row["cells"] for row in page.rows(table)]


def test_rows_read_as_what_they_stand_for():
    position = packet("POSITION", encoded("latitude: 515074000", "prof.Position"))
    shown = values(Page(encoded(PROFILE + position), schema=declared.schema()))
    assert (
        shown["samples[0]"]
        == "stack: [work (app.go), main (app.go)], thread: {name: ui}, spent: 1.5 ms"
    )
    assert shown["functions[1]"] == "work (app.go)"
    assert shown["started"] == "2021-09-22T12:32:48.845909Z (1632313968845909000)"
    assert shown["packets[0]"] == "port: POSITION, payload: {latitude: 51.5074°}"


def test_a_reference_leads_to_its_target_which_lists_it():
    data = encoded()
    page = Page(data, schema=declared.schema())
    name = select(page, data, varint(2, 2))
    assert (name["path"], name["value"]) == ("functions[1].name", '2 → "work"')
    assert selected(page, name["target"]["start"], name["target"]["end"])["path"] == "strings[2]"
    second = data.index(b"\x07\x09") + 1
    frame = selected(page, second, second + 1)
    assert (frame["path"], frame["value"]) == ("samples[0].stack[1]", "9 → main (app.go)")
    function = selected(page, frame["target"]["start"], frame["target"]["end"])
    referrers = cells(page, page.call(function["referrers"], "make"))
    assert [path for path, _ in referrers] == [
        "samples[0].stack",
        "samples[1].stack",
        "functions[1].caller",
    ]
    assert (name["referrers"], function["target"]) == (None, None)


def test_a_chosen_reading_holds_for_every_occurrence_in_every_tab_and_save():
    points = [sized(1, varint(1, n), sized(2, struct.pack("<2f", n, 0.5))) for n in (3, 5)]
    data = b"".join(points) + varint(2, 3)
    page = Page(data, "protobuf")
    for part, reading in ((varint(1, 3), "sint64"), (points[0][4:], "packed floats")):
        place = select(page, data, part)["place"]
        page.call(page.tree, "read_as", place=place, interpretation=reading)
    assert values(page)["#1[1]"] == "1: -3, 2: [5.0, 0.5]"
    saves = {each["title"]: each for each in selected(page, 0, len(data))["saves"]}
    assert json.loads(page.saved(saves["JSON"])) == {
        "1": [{"1": -2, "2": [3.0, 0.5]}, {"1": -3, "2": [5.0, 0.5]}],
        "2": 3,
    }
    assert b"1: -3\n  2: [5.0, 0.5]" in page.saved(saves["Text format"])
    assert cells(page, page.call(page.document["tabs"][0], "make"))[0][-1] == "1: -2, 2: [3.0, 0.5]"
    found = page.call(page.document, "search", file="file", query="0.5")
    assert [row[0] for row in cells(page, found)] == ["#1[0].#2", "#1[1].#2"]


def test_a_chosen_reading_divides_the_size_map_and_loses_no_bytes():
    data = sized(1, "hi") + sized(1, b"\xff\xfe")
    page = Page(data, "protobuf")
    assert len(cells(page, page.call(page.document, "size_map", file="file"))) == 1
    page.call(
        page.tree, "read_as", place={"file": "file", "start": 0, "end": 4}, interpretation="message"
    )
    assert "#1.#13" in str(cells(page, page.call(page.document, "size_map", file="file")))
    [save] = [each for each in selected(page, 0, len(data))["saves"] if each["title"] == "JSON"]
    assert json.loads(page.saved(save)) == {"1": [{"13": 105}, "//4="]}


def test_the_records_table_searches_all_of_a_record():
    records = [sized(1, "x" * 100) + sized(2, "y" * 300 + word) for word in ("ant", "bee", "cat")]
    page = Page(
        b"".join(sized(1, record)[1:] for record in records), "protobuf", layers="delimited"
    )
    table = page.call(page.document["tabs"][0], "make")
    assert [row["index"] for row in page.rows(table, query="bee")] == [1]
