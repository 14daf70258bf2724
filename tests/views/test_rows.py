"""The table of rows, as the page uses it."""

import json
import subprocess
import sys

import pytest

from support.documents import encode
from support.examples import picture
from support.sessions import Page
from support.wire import sized, varint
from wirebook_explorer.framing.delimited import frame

NODES = [
    'name: "w" op: "Const" attr { key: "T" value { i: 3 } }',
    'name: "sum" op: "Add" input: ["w", "w"] experimental_type { type_id: TFT_ANY }',
    'name: "out" op: "Abs" input: "sum"',
]
STREAM = b"".join(frame(encode("tensorflow.NodeDef", node)) for node in NODES)


def table_of(page):
    return page.call(page.document["tabs"][0], "make")


def shown(page, table, **arrangement):
    titles = [column["title"] for column in page.call(table, "describe")["columns"]]
    rows = page.call(table, "rows", start=0, count=9, **arrangement)["rows"]
    return [dict(zip(titles[1:], row["cells"][1:], strict=True)) for row in rows]


def texts(page, table, title, **arrangement):
    return [row[title]["text"] for row in shown(page, table, **arrangement)]


@pytest.fixture
def nodes():
    page = Page(STREAM, "tensorflow.NodeDef", layers="delimited")
    return page, table_of(page)


def test_fields_are_typed_columns_that_lead_to_their_bytes(nodes):
    page, table = nodes
    assert [column["note"] for column in table["columns"][1:4]] == [
        "string",
        "string",
        "repeated string",
    ]
    assert table["references"][2] == "tensorflow.NodeDef.op"
    assert texts(page, table, "input") == ["–", '["w", "w"]', '["sum"]']
    assert texts(page, table, "attr")[0] == '{"T": {i: 3}}'
    place = shown(page, table)[1]["op"]["place"]
    assert STREAM[place["start"] + 2 : place["end"]] == b"Add"


def test_chosen_columns_are_shown_and_saved_with_the_search(nodes):
    page, table = nodes
    paths = {each["name"]: each["path"] for each in page.call(table, "choices")}
    page.call(table, "choose", paths=[paths[n] for n in ("name", "attr.values().i", "_record")])
    assert texts(page, table, "attr.values().i") == ["[3]", "–", "–"]
    csv, lines, records = table["saves"]
    assert page.saved(csv, query="len(input) < 2").split() == [
        b"name,attr.values().i,_record",
        b"w,[3],0",
        b"out,[],2",
    ]
    assert json.loads(page.saved(lines, query="abs"))["name"] == "out"
    assert page.saved(records, query='op != "Abs"') + page.saved(records, query="abs") == STREAM


def test_searching_sorting_and_narrowing(nodes):
    page, table = nodes
    assert texts(page, table, "name", query="len(input) > 0", sort=2) == ["out", "sum"]
    assert texts(page, table, "name", sort=3, descending=True) == ["sum", "out", "w"]
    bars = page.call(table, "statistics", query="")["columns"]["op"]["bars"]
    query = page.call(table, "narrow", query="SUM", filter=bars[0]["filter"])
    assert (query, texts(page, table, "name", query=query)) == ('"SUM" and op == "Abs"', ["out"])
    wrong = page.call(table, "rows", start=0, count=9, query='"😀" < nam')
    assert (wrong["total"], wrong["mistake"]["before"], wrong["mistake"]["wrong"]) == (
        1,
        '"😀" < ',
        "nam",
    )


def test_without_a_schema_columns_follow_names_and_readings():
    data = b"".join(frame(varint(1, n) + sized(2, picture())) for n in (1, 4))
    page = Page(data, "protobuf", layers="delimited")
    table, place = table_of(page), {"start": 2, "end": 3}
    assert table["hasImages"] and texts(page, table, "field_1", query="field_1 > 0") == ["1", "4"]
    page.call(page.document["tree"], "rename", place=place, name="delta")
    page.call(page.document["tree"], "read_as", place=place, interpretation="sint64")
    assert texts(page, table, "delta", query="delta < 0") == ["-1"]


@pytest.mark.parametrize("as_", ["tf-graphdef", "protobuf"])
def test_a_repeated_field_at_any_depth_is_a_table(as_):
    dims = "dim {{ size: {} }} dim {{ size: 7 }}"
    attr = 'attr {{ key: "a" value {{ list {{ shape {{ ' + dims + " }} }} }} }}"
    data = encode("tensorflow.GraphDef", " ".join(f"node {{ {attr.format(n)} }}" for n in (5, 6)))
    page, start = Page(data, as_), data.index(b"\x12\x02\x08\x05")
    place = {"file": "file", "start": start, "end": start + 4}
    table = page.call(page.call(page.document, "inspect", place=place)["table"], "make")
    name = "field_1" if as_ == "protobuf" else "size"
    assert texts(page, table, name) == ["5", "7", "6", "7"]
    assert texts(page, table, name, query=f"{name} < 7") == ["5", "6"]
    assert page.call(page.document, "inspect", place=place | {"start": start + 2})["table"] is None


def test_the_first_rows_need_neither_numpy_nor_expressions(tmp_path):
    (tmp_path / "nodes").write_bytes(STREAM)
    program = (
        "import sys, wirebook; from wirebook_explorer.core.jobs import finish\n"
        "opened = wirebook.open(sys.argv[1], as_='tensorflow.NodeDef', layers='delimited')\n"
        "print(finish(finish(opened._document.lens.overview()).rows(0, 9))['total'])\n"
        "print([name for name in sys.modules if name == 'numpy' or 'rows.expressions' in name])"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", program, tmp_path / "nodes"], text=True
    )
    assert printed.split() == ["3", "[]"]
