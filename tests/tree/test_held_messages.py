"""Search and the size map see every message that the tree does."""

import pytest

import wirebook.schema
from support.protos import write
from support.sessions import Page
from support.wire import sized, varint

SCHEMA = """import "google/protobuf/any.proto";
message Box { google.protobuf.Any content = 1; }
message Cat { string name = 1; int32 lives = 2; repeated Cat kittens = 3; }"""
CAT = sized(1, "Whiskers") + varint(2, 777) + sized(3, sized(1, "Tip")) + sized(3, sized(1, "Top"))


@pytest.fixture
def page(tmp_path):
    schema = wirebook.schema.load(write(tmp_path, {"box.proto": SCHEMA}))
    return Page(sized(1, sized(1, "type.googleapis.com/Cat"), sized(2, CAT)), "Box", schema)


def rows_of_tables(page, view):
    tables = [each for each in page.visit(view, depth=0) if each["kind"] == "table"]
    return str([page.rows(table) for table in tables])


@pytest.mark.parametrize("query", ["lives", "777"])
def test_search_finds_a_field_inside_any(page, query):
    found = page.call(page.document, "search", file="file", query=query)
    assert "lives" in rows_of_tables(page, found)


def test_the_size_map_divides_any(page):
    assert "content.value.name" in rows_of_tables(
        page, page.call(page.document, "size_map", file="file")
    )


def test_a_list_inside_any_is_shown_as_a_table(page):
    end = page.document["size"]
    place = {"file": "file", "start": end - 7, "end": end}
    table = page.call(page.call(page.document, "inspect", place=place)["table"], "make")
    assert [row["cells"][1]["text"] for row in page.rows(table)] == ["Tip", "Top"]
