"""Pages that come from the schemas alone."""

import json

import pytest

from support.sites import Built, mistakes, parse, shop, write
from wirebook.site import check
from wirebook.site.reference import generated

OLD = """\
syntax = "proto2";
package old;
import "google/protobuf/descriptor.proto";
import "google/protobuf/timestamp.proto";

extend google.protobuf.FieldOptions { optional string unit = 50000; }

message Part {
  required sint32 weight = 1 [default = -5, (unit) = "<g>"];
  repeated double marks = 2;
  repeated fixed32 codes = 300 [packed = true];
  optional group Box = 4 { optional bool open = 1; }
  oneof origin {
    string maker = 5 [deprecated = true];
    google.protobuf.Timestamp found = 6;
  }
  reserved 7, 9 to 11;
  reserved "colour";
  extensions 1000 to max;
}
extend Part { optional Grade grade = 1000; }

enum Grade {
  option allow_alias = true;
  GOOD = 1;
  FINE = 1;
  POOR = -1;
}

service Parts { rpc Watch(Part) returns (stream Part.Box); }
"""


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    return Built(shop(tmp_path_factory.mktemp("shop")))


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    return Built(write(tmp_path_factory.mktemp("old"), {"old.proto": OLD}))


def test_a_message_is_a_table_of_five_cells(orders):
    header, *rows = orders["shop.Order"].all("tr")
    assert header.cells == ["Field", "Name", "Type", "Wire type", "Meaning"]
    assert [row.cells[:4] for row in rows] == [
        ["1", "id", "string", "LEN"],
        ["2", "lines", "repeated Line", "LEN, one per entry"],
        ["3", "notes", "map<string, Line>", "LEN, one per entry"],
        ["4", "state", "State", "VARINT"],
    ]
    assert rows[1].cells[4].startswith("In the order they were added.")
    assert rows[2].children[2].links == {"Line": "#shop.Order.Line"}


def test_a_map_entry_has_its_own_table(orders):
    rows = orders["shop.Order.NotesEntry"].all("tr")[1:]
    assert [row.cells[:4] for row in rows] == [
        ["1", "key", "string", "LEN"],
        ["2", "value", "Line", "LEN"],
    ]


def test_an_enum_lists_its_values(orders):
    assert [row.cells for row in orders["shop.State"].all("tr")] == [
        ["Value", "Name", "Meaning"],
        ["0", "OPEN", "Not yet paid for."],
        ["1", "SHIPPED", "Handed to the carrier."],
    ]


def test_used_by_counts_a_map_for_its_values(orders):
    assert list(orders["shop.Order.Line"].one("dl").links) == ["Order.lines", "Order.notes"]


def test_a_row_shows_the_rule_that_the_parser_runs(orders):
    assert orders["shop.Order.id"].one("li").text == "rule id matches [A-Z][0-9]+ (Order file)"


@pytest.mark.parametrize(
    ("name", "cells", "tag"),
    [
        ("Part.weight", ["1", "weight", "required sint32", "VARINT"], "08"),
        ("Part.marks", ["2", "marks", "repeated double", "I64, one per entry"], "11"),
        ("Part.codes", ["300", "codes", "repeated fixed32, packed", "LEN"], "E2 12"),
        ("Part.box", ["4", "box", "Box", "SGROUP"], "23"),
        ("grade", ["1000", "grade", "Grade", "VARINT"], "C0 3E"),
    ],
)
def test_types_wire_types_and_tag_bytes(parts, name, cells, tag):
    row = parts[f"old.{name}"]
    assert (row.cells[:4], row.one(css_class="tag").text) == (cells, f"tag {tag}")


@pytest.mark.parametrize(
    ("name", "notes"),
    [
        ("Part.weight", ["default -5", 'option (old.unit) = "<g>"']),
        ("Part.maker", ["deprecated", "oneof origin"]),
        ("Grade.FINE", ["alias of GOOD"]),
    ],
)
def test_notes_on_a_row(parts, name, notes):
    assert [note.text for note in parts[f"old.{name}"].all("li")] == notes


def test_facts_beneath_a_table(parts):
    texts = parts["old.Part"].one("dl").cells
    assert dict(zip(texts[::2], texts[1::2], strict=True)) == {
        "Oneof": "origin holds at most one of maker, found.",
        "Reserved": "7, 9 to 11, colour",
        "Unused": "3, 8, 12 to 299",
        "For extensions": "1000 to max",
        "Extended by": "old.grade",
        "Used by": "Parts.Watch",
    }


def test_a_method_shows_streaming(parts):
    assert [h.text for h in parts["old.Parts.Watch"].all("h4")][:2] == [
        *("Request Part", "Response stream Box")
    ]


def test_dependencies_are_linked_but_not_in_the_navigation(parts):
    link = parts["old.Part.found"].links["Timestamp"]
    assert link == "../../../reference/google.protobuf/timestamp/#google.protobuf.Timestamp"
    assert list(parts.page("").one("nav", "site-nav").links) == [
        *("Home", "All packages", "old", "old.proto")
    ]


def test_a_section_links_to_its_line_of_the_source(parts):
    assert parts["old.Part"].links["old.proto"] == "../../../source/old.proto/#L8"
    source = parts.page("source/old.proto/")
    assert source["L8"].text == "message Part {"
    assert source.one("pre").raw_text == OLD
    assert [word.text for word in source["L10"].all("span")] == ["repeated", "double", "2"]


def test_names_that_differ_only_in_case_get_places_of_their_own(tmp_path):
    proto = 'syntax = "proto3"; package {}; message Item {{}} message ITEM {{}}'
    files = {"a/x.proto": proto.format("Pack"), "b/x.proto": proto.format("pack")}
    site = Built(write(tmp_path, files | {"c/X.proto": 'syntax = "proto3"; package pack;'}))
    assert len({path.lower() for path in site.files}) == len(site.files)
    for name in ("Pack.Item", "Pack.ITEM", "pack.Item", "pack.ITEM"):
        assert site[name].one("h2").text == name[5:]


def test_a_file_without_a_package_keeps_ids_unique(tmp_path):
    site = Built(write(tmp_path, {"a.proto": 'syntax = "proto3"; message main { int32 x = 1; }'}))
    page = site.page("reference/no-package/a/")
    ids = [each.attributes["id"] for each in page.all() if "id" in each.attributes]
    assert {"main", "main.x"} <= set(ids)
    assert len(ids) == len(set(ids))


def test_a_huge_file_is_split_over_pages(tmp_path, monkeypatch):
    monkeypatch.setattr(generated, "_PAGE_WEIGHT", 2000)
    monkeypatch.setattr(generated, "_MOST_LISTED", 2)
    site = Built(shop(tmp_path))
    assert [row.cells for row in site.page("reference/shop/").one("tbody").children] == [
        ["shop.proto", "1 message"],
        ["shop.proto, part 2", "1 message"],
        ["shop.proto, part 3", "1 enum"],
    ]
    assert site.addresses["shop.Order.NotesEntry"].startswith("reference/shop/shop/#")


def test_the_sidebar_of_a_large_tree_stays_short(tmp_path):
    files = {f"f{n:03}.proto": f'syntax = "proto3"; message M{n} {{}}' for n in range(100)}
    page = Built(write(tmp_path, files)).page("reference/no-package/f070/")
    links = page.one("nav", "site-nav").links
    assert len(links) < 50
    assert {"f069.proto", "f070.proto", "f071.proto", "60 more…"} <= set(links)


def test_missing_meanings_are_counted_or_on_request_located(tmp_path):
    proto = 'syntax = "proto3";\n// Fine.\nmessage A {\n  map<int32, int32> x = 1;\n}\n'
    write(tmp_path, {"schemas/a.proto": proto, "wirebook.toml": ""})
    assert check(tmp_path).missing_meanings == 1
    write(tmp_path, {"wirebook.toml": "require_meanings = true"})
    assert mistakes(tmp_path) == [
        "schemas/a.proto:4: field `A.x` has no meaning: write a comment above it"
    ]


def test_a_comment_is_text_in_tables_source_and_search(tmp_path):
    hostile = '</td><script>alert(1)</script> <img src=x onerror="alert(1)"> <a href="gone">'
    proto = f'syntax = "proto3";\n// {hostile}\nmessage A {{\n// {hostile}\nint32 x = 1; }}'
    site = Built(write(tmp_path, {"a.proto": proto}))
    assert hostile in site["A.x"].text
    for path, content in site.files.items():
        if path.endswith(".html"):
            main = parse(content).one("main")
            assert not main.all("script") + main.all("img")
    [index] = [
        json.loads(data)
        for path, data in site.files.items()
        if "/search-" in path and path.endswith(".json")
    ]
    assert [entry[5] for entry in index["entries"] if entry[0] == "x"] == [hostile]


def test_a_table_notes_the_numbers_that_nothing_uses(tmp_path):
    message = "message M { int32 a = 2; reserved 3, 20; int32 b = 7; } message N { int32 a = 1; }"
    built = Built(write(tmp_path, {"m.proto": f'syntax = "proto3"; {message}'}))
    assert "1, 4 to 6" in [fact.text for fact in built["M"].all("dd")]
    assert "Unused" not in built["N"].text


def test_a_source_page_links_to_its_upstream(tmp_path):
    settings = '[upstream]\n"shop" = "{}"\n'
    built = Built(shop(tmp_path, {"wirebook.toml": settings.format("https://example.org/v1/")}))
    links = [link.attributes["href"] for link in built.page("source/shop.proto/").all("a")]
    assert "https://example.org/v1/shop.proto" in links
    [mistake] = mistakes(shop(tmp_path, {"wirebook.toml": settings.format("javascript:x")}))
    assert "must be an address" in mistake
