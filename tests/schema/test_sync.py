from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

from support import protos
from support.command_line import run
from support.sites import contents
from wirebook.schema import load

OURS = """// Our licence.

// About our file.
syntax = "proto3";

package p;

// Our order.
message Order {

  // A heading.

  // Our id.
  string id = 1;

  int32 count = 2;  // Our count.

  // Our fax.
  string fax = 3;

  // Our note.
  string note = 4;

  // Once the telex.
  reserved 9;

  // A last word.
}
"""
THEIRS = """// THEIR licence.
syntax = "proto3";
package p;
// THEIR order.
message Order {
  string id = 1;  // THEIR id.
  int32 quantity = 2;
  double weight = 4;
  /* THEIR gift. */
  bool gift = 5;
  reserved 3, 9;
}
"""


def sync(*options):
    return run("sync", "ours", "--from", "theirs", *options)


def test_our_comments_stay_and_theirs_stay_out(write):
    write({"ours/p.proto": OURS, "theirs/p.proto": THEIRS})
    result = sync()
    assert (
        Path("ours/p.proto").read_text()
        == """// Our licence.

// About our file.
syntax = "proto3";

package p;

// Our order.
message Order {

  // A heading.

  // Our id.
  string id = 1;

  int32 quantity = 2;  // Our count.
  double weight = 4;
  bool gift = 5;

  // Once the telex.
  reserved 3, 9;
}

// A last word.
"""
    )
    assert result.exit_code == 0
    assert result.stdout.split("\n\n")[-3:] == [
        "2 meanings of definitions that upstream removed\n"
        "  p.Order.fax: Our fax.\n  p.Order.note: Our note.",
        "2 meanings still to write\n  p.proto:17  p.Order.weight\n  p.proto:18  p.Order.gift",
        "Updated ours/p.proto\n",
    ]
    again = sync("--check")
    assert (again.exit_code, again.stdout.splitlines()[-1]) == (0, "Up to date with upstream.")


def test_check_only_reports(write):
    before = contents(write({"ours/p.proto": OURS, "theirs/p.proto": THEIRS}))
    result = sync("--check")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (1, "Would update ours/p.proto")
    assert contents(Path.cwd()) == before


def test_a_file_that_agrees_keeps_its_layout(write):
    ours = b'syntax="proto3";\r\nmessage A{int32 a=1;/* Ours. */}'
    write({"ours/a.proto": ours, "theirs/a.proto": "message A { int32 a = 1; }"})
    assert sync().exit_code == 0
    assert Path("ours/a.proto").read_bytes() == ours


def test_meanings_follow_moves_and_renames_and_our_own_files_are_left(write):
    write(
        {
            "ours/old.proto": "message Stays {}\n// Ours.\n"
            "message Was {\n  int32 a = 1; // Also.\n}",
            "ours/local.proto": "message Local {}",
            "theirs/new.proto": "message Stays {} message Is { int32 a = 1; }",
        }
    )
    assert sync().exit_code == 0
    assert set(contents(Path("ours"))) == {"local.proto", "new.proto"}
    schema = load(Path("ours"))
    assert (schema.messages["Is"].doc, schema.fields["Is.a"].doc) == ("Ours.", "Also.")


def test_a_file_of_our_own_keeps_what_upstream_has_not_taken(write):
    write(
        {
            "ours/local.proto": "// About the file.\npackage p;\n// Taken.\nmessage Shared {}\n"
            "// Still ours.\nmessage Mine { Shared shared = 1; }\nservice Ours {}\n// The end.\n",
            "ours/user.proto": 'import "local.proto"; message User { p.Shared shared = 1; }',
            "theirs/new.proto": "package p; message Shared {} message Other { int32 n = 1; }",
        }
    )
    assert "upstream removed" not in sync().stdout
    schema = load(Path("ours"))
    assert [
        (schema.find(n).file, schema.find(n).doc) for n in ("p.Shared", "p.Mine", "p.Ours")
    ] == [
        ("new.proto", "Taken."),
        ("local.proto", "Still ours."),
        ("local.proto", ""),
    ]
    assert schema.files["local.proto"].doc == "About the file."
    assert Path("ours/local.proto").read_text().endswith("// The end.\n")
    assert sync("--check").exit_code == 0


def test_a_renamed_file_keeps_its_own_comments(write):
    ours = "// About the file.\npackage p;\nmessage A {}\n\n// About\n"
    write({"ours/old.proto": ours, "theirs/new.proto": "package p; message A {}"})
    sync()
    assert contents(Path("ours")) == {
        "new.proto": b'syntax = "proto3";\n\n// About the file.\npackage p;\n\n'
        b"message A {}\n\n// About\n"
    }


def test_every_comment_that_goes_is_printed(write):
    ours = """message A {
      int32 kept = 1;  // Optional.
      int32 twin = 2;  // Optional.
      int32 private = 3;  // (-- Ask first. --)

      // A heading.

      int32 headed = 4;
      // Once the telex.
      reserved 9;
    }"""
    write({"ours/a.proto": ours, "theirs/a.proto": "message A { int32 kept = 1; }"})
    assert sync().stdout.split("upstream removed\n")[1].split("\n\n")[0].splitlines() == [
        "  A.twin: Optional.",
        "  A.private: (-- Ask first. --)",
        "  A.headed: A heading.",
        "  A: Once the telex.",
    ]


def test_a_block_comment_keeps_its_stars_and_indentation(write):
    ours = "/*\n  **Required**, as in:\n    a = 1\n*/\nmessage A {}"
    write({"ours/a.proto": ours, "theirs/a.proto": "message A {} message B {}"})
    sync()
    assert "// **Required**, as in:\n//   a = 1\nmessage A" in Path("ours/a.proto").read_text()


def test_roots_keep_only_what_they_reach():
    roots = "--root=acme.shop.v1.Item", "--root=acme.legacy.FrameIndex", "--root=acme.modern.Grade"
    roots += ("--root=acme.shop.v1.Order.Status",)
    assert run("sync", "ours", "--from", protos.EVERYTHING, *roots).exit_code == 0
    schema = load(Path("ours"))
    kept = ["units.Mass", "acme.shop.v1.Box.Tray", "acme.audit.findings", "Loose", "Mood"]
    kept += ["acme.modern.Grade", "acme.shop.v1.Order", "acme.common.limits", "acme.common.Limits"]
    gone = ["acme.shop.v1.Shop", "acme.shop.v1.ITEM", "acme.modern.Reading", "acme.common.port"]
    assert [name for name in kept + gone if schema.find(name)] == kept
    assert not Path("ours/google").exists()


def test_names_that_would_be_shadowed_are_spelt_out(write):
    write(
        {
            "theirs/a.proto": "package a; message T {} message string {}",
            "theirs/b.proto": """package b; import "a.proto"; message T {} message optional {}
            message M { message T {} message a {}
              .b.T outer = 1; T inner = 2; .a.T far = 3; .a.string s = 4; .b.optional o = 5; }""",
        }
    )
    assert sync().exit_code == 0
    types = [field.type_name for field in load(Path("ours")).messages["b.M"].fields]
    assert types == ["b.T", "b.M.T", "a.T", "a.string", "b.optional"]


def test_a_site_folder_is_synced_into_its_schemas(write):
    write({"ours/wirebook.toml": "", "theirs/p.proto": THEIRS})
    assert sync().stdout.endswith("Created ours/schemas/p.proto\n")


@pytest.mark.parametrize(
    ("files", "options", "expected"),
    [
        ({}, ["--root", "Order"], 'upstream has no message "Order"; did you mean "p.Order"?'),
        ({"theirs/p.proto": "message {"}, [], "theirs/p.proto:2:9"),
        ({"ours/p.proto": "message {"}, [], "ours/p.proto:2:9"),
        (
            {
                "ours/mine.proto": 'import "p.proto"; message Mine { p.Order order = 1; }',
                "theirs/p.proto": "package p;",
            },
            [],
            "nothing was changed, because the synced files would not compile",
        ),
        ({"theirs/z/z.proto": "", "ours/z": "in the way"}, [], "cannot be written"),
    ],
)
def test_a_failed_sync_changes_nothing(write, files, options, expected):
    before = contents(write({"ours/p.proto": OURS, "theirs/p.proto": THEIRS, **files}))
    result = sync(*options)
    assert (result.exit_code, expected in result.stderr) == (1, True)
    assert contents(Path.cwd()) == before


def test_a_descriptor_set_cannot_write_outside_the_folder(write):
    escaping = FileDescriptorSet(file=[FileDescriptorProto(name="../out.proto")])
    root = write({"theirs": escaping.SerializeToString()})
    assert "not a relative path" in sync().stderr
    assert set(contents(root)) == {"theirs"}
