"""`wirebook sync` and upstream's comments: adopting them, and noticing when they change."""

from pathlib import Path

import pytest

from support import protos
from support.command_line import run
from support.sites import contents
from wirebook.schema import load

LICENCE = "// Copyright 2024 Upstream. Licensed under the Example Licence.\n"
THEIRS = f"""{LICENCE}
syntax = "proto3";
package p;

// (-- Jobs. --)

// One unit of work.
message Job {{
  // In nanoseconds.
  int64 timeout = 1;
  string name = 2;  // Unique. (-- Ask the platform team. --)
  /* Higher runs first. */
  int32 priority = 3;
}}
// Never used.
message Spare {{}}
"""
OURS = """// Copyright 2025 Us.

syntax = "proto3";
package p;

message Job {
  // How long to wait, in ns.
  int64 timeout = 1;
  // (-- Find out. --)
  string name = 2;
}
"""
STALE = """1 meaning whose upstream comment has changed
  p.proto:9  p.Job.timeout
    ours:      How long to wait, in ns.
    upstream:  In microseconds.
"""


def sync(*options):
    return run("sync", "ours", "--from", "theirs", *options)


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def meanings():
    schema = load(Path("ours"))
    return {one.name: one.doc for one in (schema.find("p.Job"), *schema.find("p.Job").fields)}


@pytest.fixture
def synced(write):
    write({"ours/p.proto": OURS, "theirs/p.proto": THEIRS})
    assert sync().exit_code == 0


def test_comments_fill_only_the_gaps_and_bring_their_licence(write):
    write({"ours/p.proto": OURS, "theirs/p.proto": THEIRS})
    assert "still to write" not in sync("--comments").stdout
    assert meanings() == {
        "Job": "One unit of work.",
        "timeout": "How long to wait, in ns.",
        "name": "Unique.",
        "priority": "Higher runs first.",
    }
    text = Path("ours/p.proto").read_text()
    assert text.startswith(f"{LICENCE}\n// Copyright 2025 Us.\n")
    assert ("Find out" in text, "platform team" in text) == (True, False)
    edit("theirs/p.proto", "2024", "2026")
    assert sync("--comments", "--check").stdout == "Up to date with upstream.\n"


def test_comments_reach_a_file_that_was_up_to_date_and_one_cut_to_its_roots(write):
    root = write({"theirs/p.proto": THEIRS})
    sync("--root=p.Spare")
    assert sync("--root=p.Spare", "--comments", "--check").exit_code == 1
    protos.protoc(root / "set.binpb", [root / "theirs"], ["p.proto"], "--include_source_info")
    run("sync", "ours", "--from", "set.binpb", "--root=p.Spare", "--comments")
    assert Path("ours/p.proto").read_text() == (
        f'{LICENCE}\nsyntax = "proto3";\n\npackage p;\n\n// Never used.\nmessage Spare {{}}\n'
    )


@pytest.mark.usefixtures("synced")
def test_a_changed_comment_is_reported_until_the_meaning_is_edited():
    edit("theirs/p.proto", "nanoseconds", "microseconds")
    before = contents(Path("ours"))
    checked = sync("--check")
    assert (checked.exit_code, STALE in checked.stdout) == (1, True)
    assert contents(Path("ours")) == before
    for result in (sync(), sync(), sync("--comments"), sync("--check")):
        assert ("upstream:  In microseconds." in result.stdout, "Up to date" in result.stdout) == (
            True,
            False,
        )
    edit("ours/p.proto", "in ns", "in µs")
    assert sync("--check").exit_code == 0
    edit("theirs/p.proto", "microseconds", "seconds")
    assert "upstream:  In seconds." in sync("--check").stdout


@pytest.mark.usefixtures("synced")
def test_a_meaning_that_is_still_right_is_marked_as_reviewed():
    edit("theirs/p.proto", "In nanoseconds", "Nanoseconds")
    assert sync("--reviewed=p.Job.name", "--check").exit_code == 1
    sync("--reviewed=p.Job.timeout")
    assert sync("--check").exit_code == 0


@pytest.mark.usefixtures("synced")
def test_a_meaning_written_after_the_last_sync_is_watched_too():
    edit("ours/p.proto", "priority = 3;", "priority = 3;  // 9 is urgent.")
    edit("theirs/p.proto", "Higher", "Lower")
    sync()
    assert "upstream:  Lower runs first." in sync("--check").stdout


@pytest.mark.usefixtures("synced")
def test_a_comment_is_watched_through_a_rename():
    edit("theirs/p.proto", "nanoseconds.\n  int64 timeout", "microseconds.\n  int64 wait")
    assert STALE.replace("timeout", "wait") in sync().stdout


@pytest.mark.usefixtures("synced")
@pytest.mark.parametrize(
    ("old", "new"),
    [("In nano", "In\n  // nano"), ("Higher", "Lower"), ("seconds.", "seconds. (-- Why? --)")],
    ids=["wrapped", "no meaning of ours", "private"],
)
def test_what_cannot_make_a_meaning_wrong_is_not_reported(old, new):
    edit("theirs/p.proto", old, new)
    assert sync("--check").exit_code == 0


def test_an_adopted_comment_follows_upstream_only_when_asked(write):
    write({"theirs/p.proto": THEIRS})
    sync("--comments")
    edit("theirs/p.proto", "nanoseconds", "microseconds")
    assert "upstream:  In microseconds." in sync().stdout
    assert meanings()["timeout"] == "In nanoseconds."
    assert "p.Job.timeout: In microseconds." in sync("--comments").stdout
    assert (meanings()["timeout"], sync("--check").exit_code) == ("In microseconds.", 0)


@pytest.mark.usefixtures("synced")
def test_without_the_flag_no_file_holds_upstreams_words():
    files = contents(Path("ours"))
    assert set(files) == {"p.proto", "upstream.lock"}
    assert not any(word in data for data in files.values() for word in (b"nanos", b"Upstream"))


@pytest.mark.usefixtures("synced")
def test_a_folder_without_a_lock_is_up_to_date_and_starts_one():
    Path("ours/upstream.lock").unlink()
    assert sync("--check").exit_code == 0
    assert "Wrote ours/upstream.lock" in sync().stderr
    edit("theirs/p.proto", "nanoseconds", "microseconds")
    assert STALE in sync("--check").stdout


@pytest.mark.usefixtures("synced")
def test_descriptors_without_comments_say_nothing_about_them():
    protos.protoc(Path("bare.binpb").absolute(), [Path("theirs").absolute()], ["p.proto"])
    before = contents(Path("ours"))
    result = run("sync", "ours", "--from", "bare.binpb")
    assert result.stdout.endswith("Up to date with upstream.\n")
    assert contents(Path("ours")) == before
    run("sync", "fresh", "--from", "bare.binpb")
    assert set(contents(Path("fresh"))) == {"p.proto"}


@pytest.mark.usefixtures("synced")
def test_a_lock_with_a_merge_conflict_is_named_with_its_line():
    edit("ours/upstream.lock", "[comments]", "<<<<<<< HEAD\n[comments]")
    assert "ours/upstream.lock:4:1: not valid TOML" in sync().stderr


def test_our_comment_that_is_not_utf8_is_refused_and_not_lost(write):
    ours = b'syntax = "proto3";\n// Caf\xe9.\nmessage A {}'
    write({"ours/a.proto": ours, "theirs/a.proto": "message A { int32 a = 1; }"})
    assert "ours/a.proto:2:7: byte 0xE9" in sync().stderr
    assert Path("ours/a.proto").read_bytes() == ours
