"""What `hide` names is in no file of the site. Every hidden name here has `quokka` in it."""

import pytest
from google.protobuf import text_format

from support import protos
from support.command_line import run
from support.leaks import files_holding
from support.sites import Built, mistakes, parse
from wirebook.site.content import make_content
from wirebook.site.project import open_project
from wirebook_explorer.schema.official import message_class

HIDE = """hide = [
  "acme.quokka", "acme/v1/quokka_*.proto", "*.Order.quokka_*", "*.DoQuokka", "*.QUOKKA",
  "acme.v1.Tag.quokka", "*.key", "acme.v1.quokka_extra",
]
include = ["library"]
"""
FILES = {
    "schemas/acme/quokka/v1/a.proto": """package acme.quokka.v1;
        import public "acme/v1/tag.proto"; import "vault.proto";
        import "google/protobuf/descriptor.proto";
        extend google.protobuf.FieldOptions { string note = 50001; }
        message Key { vault.Lock lock = 1; }""",
    "library/vault.proto": "package vault; // A quokka.\nmessage Lock {}",
    "schemas/acme/v1/quokka_more.proto": """syntax = "proto2"; package acme.v1;
        import "acme/v1/open.proto"; extend Open { optional bool quokka_extra = 5; }""",
    "schemas/acme/v1/quokka_admin.proto": "package acme.v1; message Admin {}  // A quokka.",
    "schemas/acme/v1/tag.proto": """package acme.v1; import "google/protobuf/descriptor.proto";
        message Tag { string label = 1; string quokka = 2; }
        extend google.protobuf.FieldOptions { Tag tag = 50000; }""",
    "schemas/acme/v1/plain.proto": "package acme.v1; message Plain { map<int32, bool> m = 1; }",
    "schemas/acme/v1/open.proto": """syntax = "proto2"; package acme.v1; message Open {
        extensions 5 [declaration = {number: 5 full_name: ".acme.v1.quokka_extra" type: "bool"}];
        }""",
    "samples/samples.toml": """[[sample]]\nid = "one"\ntitle = "One"
        files = [{ name = "one.pb", source = "one.pb", copy = true }]""",
    "samples/one.pb": b"\x0a\x02A1\x12\x02hi",
    "pages/guide.md": "# Guide\n```console run\n$ wirebook decode one.pb --as order --to text\n```",
    "schemas/acme/v1/marked.proto": """package acme.v1; import "acme/v1/tag.proto";
        message Marked { int32 n = 1 [(tag) = {label: "kept" quokka: "a quokka"}]; }""",
    "schemas/acme/v1/order.proto": """package acme.v1; import "acme/quokka/v1/a.proto";
        message Order {
          string id = 1 [(acme.quokka.v1.note) = "a quokka"];
          optional string quokka_note = 2;  // A quokka.
          oneof quokkas { acme.quokka.v1.Key key = 3; }
          oneof way { Tag road = 4; bool quokka_rail = 5; }
          map<string, acme.quokka.v1.Key> quokkas_by_name = 6;
          map<string, State> quokka_states = 7;
          optional State state = 8;
        }
        enum State { OPEN = 0; QUOKKA = 1; SHUT = 2; }
        service Shop {
          rpc Get(Order) returns (Order);
          rpc DoQuokka(Order) returns (Order);
          rpc UnlockQuokka(acme.quokka.v1.Key) returns (Order);
        }""",
    "schemas/formats.toml": '[[format]]\nid = "order"\nmessage = "acme.v1.Order"\n',
}


def folder_with(tmp_path, settings):
    return protos.write(tmp_path, FILES | {"wirebook.toml": settings})


def test_no_file_of_the_site_holds_one(tmp_path):
    folder, site = folder_with(tmp_path / "source", HIDE), tmp_path / "site"
    assert run("build", folder, "-o", site).exit_code == 0
    assert [files_holding(site, word) for word in (b"uokka", b"UOKKA", b"vault")] == [[], [], []]
    assert not list(site.rglob("*uokka*"))
    assert any(".whl" in name for name in files_holding(site, b"acme.v1.Order.road"))
    page = parse((site / "reference/acme.v1/order/index.html").read_bytes())
    rows = page["acme.v1.Order"].one("tbody").children
    assert [row.cells[1] for row in rows] == ["id", "road", "state"]
    assert 'id: "A1"' in parse((site / "guide/index.html").read_bytes()).text
    assert "Unused" not in page["acme.v1.Order"].text
    assert [path.name for path in (site / "source/acme/v1").iterdir()] == ["plain.proto"]


def test_what_is_left_is_a_whole_schema(tmp_path):
    project = open_project(folder_with(tmp_path, HIDE), ())
    make_content(project)
    order = text_format.Parse(
        "road {} state: SHUT", message_class(project.schema, "acme.v1.Order")()
    )
    assert (order.WhichOneof("way"), order.SerializeToString().hex()) == ("road", "22004002")
    assert project.schema.files["acme/v1/order.proto"].imports == ["acme/v1/tag.proto"]
    assert project.schema.fields["acme.v1.Marked.n"].options == {"(acme.v1.tag)": {"label": "kept"}}
    assert list(project.schema.formats) == ["order"]


@pytest.mark.parametrize(
    ("entry", "place", "reason"),
    [
        ("acme.quoka", "wirebook.toml:2", "acme.quokka"),
        ("acme.v1.State.OPEN", "wirebook.toml:2", "only with the whole enum"),
        ("acme.v1.Order", "schemas/formats.toml:3", "`hide` has taken it out"),
    ],
)
def test_an_entry_that_cannot_be_followed_fails_the_build(tmp_path, entry, place, reason):
    folder = folder_with(tmp_path, f'include = ["library"]\nhide = ["{entry}"]')
    (folder / "pages/guide.md").unlink()
    [mistake] = mistakes(folder)
    assert mistake.startswith(place)
    assert reason in mistake


@pytest.mark.parametrize(
    ("setting", "address"),
    [
        ("https://git.example/blob/main/", "https://git.example/blob/main/api/a%20b.proto#L3"),
        ("https://git.example/{path}?at=v1#{line}", "https://git.example/api/a%20b.proto?at=v1#3"),
    ],
)
def test_definitions_link_to_the_repository(tmp_path, setting, address):
    proto = 'import "google/protobuf/empty.proto";\nmessage A { google.protobuf.Empty e = 1; }'
    files = {"schemas/api/a b.proto": proto, "wirebook.toml": f'repository = "{setting}"'}
    site = Built(protos.write(tmp_path, files))
    assert (site["A"].links["Repository"], site["A.e"].links["1"]) == (address, address)
    assert "Repository" not in site["google.protobuf.Empty"].links
