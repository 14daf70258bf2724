"""Each command, its flags, its exit statuses and the keys of its JSON."""

import csv
import json
import re
import subprocess

import numpy as np
import pytest

from release.public import GRAPH, assert_holds, graph, run, run_json, text, write

READING = "--schemas --as"
FLAGS = {
    "inspect": f"{READING} --json",
    "decode": f"{READING} --to",
    "export": f"{READING} -o --output",
    "build": "-o --output -I --include",
    "serve": "--port -I --include",
    "check": "-I --include",
    "init": "--proto",
    "diff": "--json -I --include",
    "sync": "--from --root --check -I --include",
}
PROBLEM_KEYS = {"severity", "code", "message", "file", "layer", "offset", "path", "line", "column"}


def proto(body):
    return f'syntax = "proto3";\npackage shop;\n{body}\n'


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_keeps_its_flags(command):
    listed = re.findall(r"(?<![\w-])--?[\w-]+", run(command, "--help").stdout.decode())
    assert set(FLAGS[command].split()) <= set(listed)


def test_the_version_is_printed():
    assert re.search(rb"\d+\.\d+\.\d+", run("--version").stdout)


@pytest.mark.parametrize("arguments", ["nonsense", "inspect", "decode - --to nonsense"])
def test_wrong_usage_exits_with_2_and_speaks_on_standard_error(arguments):
    done = run(*arguments.split(), status=2)
    assert (done.stdout, b"Usage" in done.stderr) == (b"", True)


def test_inspect_describes_a_sound_file():
    found = run_json("inspect", "-", input=GRAPH)
    described = {"format": "tf-graphdef", "message": "tensorflow.GraphDef", "layers": []}
    rest = {"alternatives": [], "records": None, "problems": [], "summary": {"nodes": 30}}
    assert_holds(found, described | rest)
    assert {type(reason) for reason in found["reasons"]} == {str}


def test_inspect_places_damage_and_exits_with_1(tmp_path):
    write(tmp_path, {"cut.pb": GRAPH + graph(b"last")[:-2]})
    [problem] = run_json("inspect", "cut.pb", status=1, folder=tmp_path)["problems"]
    assert problem.keys() >= PROBLEM_KEYS
    place = {"file": "cut.pb", "layer": None, "offset": len(GRAPH), "line": None, "column": None}
    assert_holds(problem, {"severity": "error", "code": "truncated", **place})


def test_a_warning_leaves_the_exit_status_at_0():
    [problem] = run_json("inspect", "-", input=GRAPH + b"\xf8\x07\x01")["problems"]
    assert_holds(problem, {"severity": "warning", "code": "unknown-field"})


def test_a_file_of_no_known_kind_is_unknown():
    found = run_json("inspect", "-", input=b"<!DOCTYPE html><html></html>", status=1)
    assert_holds(found, {"format": "unknown", "message": None})


def test_a_checkpoint_opens_by_its_prefix(samples):
    assert run_json("inspect", samples / "checkpoint/model.ckpt")["format"] == "tf-checkpoint"


def test_decode_prints_json_text_and_bytes():
    def decode(*options, input=b""):
        return run("decode", "-", *options, input=input or graph(b"w")).stdout

    assert json.loads(decode("--as", "tf-graphdef")) == {"node": [{"name": "w", "op": "NoOp"}]}
    printed = decode("--as", "tensorflow.GraphDef", "--to", "text")
    assert printed == b'node {\n  name: "w"\n  op: "NoOp"\n}\n'
    assert decode("--as", "tf-graphdef", "--to", "bytes", input=printed) == graph(b"w")
    assert json.loads(decode("--as", "protobuf", "--to", "json")) == {"1": {"1": "w", "2": "NoOp"}}


def test_decode_prints_what_survives_and_exits_with_1():
    done = run("decode", "-", input=GRAPH + graph(b"last")[:-2], status=1)
    assert json.loads(done.stdout)["node"][29]["name"] == "layer_29/weights"


def test_decode_takes_other_schemas(tmp_path):
    write(tmp_path, {"shop.proto": proto("message Order { int64 item_count = 1; }")})
    done = run("decode", "-", "--schemas", tmp_path, "--as", "shop.Order", input=b"\x08\x07")
    assert json.loads(done.stdout) == {"itemCount": "7"}


def test_scalars_are_exported_as_csv(samples, tmp_path):
    run("export", samples / "training-logs/logs", "scalars", "-o", tmp_path / "out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["run", "tag", "step", "wall_time", "value"]
    assert (len(rows), {row[0] for row in rows}) == (200, {"train", "validation"})


def test_tensors_are_exported_as_npz(samples, tmp_path):
    run("export", samples / "checkpoint/model.ckpt.index", "tensors", "-o", tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as arrays:
        assert (arrays["global_step"], arrays["dense/kernel"].shape) == (1200, (32, 16))


def test_records_are_exported_as_json_lines_and_csv(samples, tmp_path):
    for name in ("out.jsonl", "out.csv"):
        run("export", samples / "digits/digits.tfrecord", "records", "-o", tmp_path / name)
    objects = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert len(objects) == len(rows) == 40
    kinds = {name: type(value) for name, value in objects[0].items()}
    assert kinds == {"id": str, "image": dict, "label": int, "weight": float}
    assert rows[0]["image"] == "base64:" + objects[0]["image"]["base64"]


def test_a_failed_export_exits_with_1_and_keeps_the_file(tmp_path):
    write(tmp_path, {"out.csv": "kept"})
    run("export", "-", "scalars", "-o", tmp_path / "out.csv", input=GRAPH, status=1)
    assert (tmp_path / "out.csv").read_text() == "kept"


def test_check_finds_imports_and_mistakes_and_writes_nothing(tmp_path):
    order = proto('import "money.proto";\nmessage Order { Money price = 1; }')
    write(tmp_path, {"a/order.proto": order, "b/c/money.proto": proto("message Money {}")})
    assert b"order.proto:3" in run("check", "a", folder=tmp_path, status=1).stderr
    run("build", "a", folder=tmp_path, status=1)
    run("check", "a", "-I", "b/c", folder=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


def test_init_starts_a_site_and_a_rebuild_keeps_what_was_added_at_the_top(tmp_path):
    write(tmp_path, {"protos/shop.proto": proto("// A purchase.\nmessage Order {}")})
    run("init", "mine", "--proto", "protos", folder=tmp_path)
    assert (tmp_path / "mine/wirebook.toml").is_file()
    run("build", "mine", "-o", "out", folder=tmp_path)
    write(tmp_path, {"out/CNAME": "kept", "foreign/notes.txt": "kept"})
    run("build", "mine", "-o", "out", folder=tmp_path)
    run("build", "mine", "-o", "foreign", folder=tmp_path, status=1)
    assert "A purchase." in text(tmp_path / "out", "source/shop.proto")
    assert (tmp_path / "out/CNAME").read_text() == "kept"
    assert [path.name for path in (tmp_path / "foreign").iterdir()] == ["notes.txt"]


def test_diff_lists_changes_and_exits_with_1_if_the_wire_breaks(tmp_path):
    old = """message Order {
      int32 moved = 1; int32 named = 2; int64 narrowed = 3; int32 lost = 4; int32 spelt = 5; }
      enum State { OPEN = 0; } service Till { rpc Pay(Order) returns (Order); }"""
    new = """message Order {
      int32 moved = 9; int32 renamed = 2; int32 narrowed = 3; int32 spelt = 5 [json_name = "s"]; }
      enum State { OPEN = 0; PAID = 1; } service Till {}
      message Refund {} enum Tender { CASH = 0; } service Depot {}"""
    write(tmp_path, {"old/shop.proto": proto(old), "new/shop.proto": proto(new)})
    found = run_json("diff", "old", "new", folder=tmp_path, status=1)
    changes = {change["name"]: change for change in found["changes"]}
    assert {name: (c["impact"], c["change"], c["kind"]) for name, c in changes.items()} == {
        "shop.Order.moved": ("wire-breaking", "renumbered", "field"),
        "shop.Order.narrowed": ("wire-breaking", "retyped", "field"),
        "shop.Order.lost": ("wire-breaking", "removed", "field"),
        "shop.Till.Pay": ("wire-breaking", "removed", "method"),
        "shop.Order.renamed": ("json-breaking", "renamed", "field"),
        "shop.Order.spelt": ("json-breaking", "changed", "field"),
        "shop.State.PAID": ("safe", "added", "enum value"),
        "shop.Refund": ("safe", "added", "message"),
        "shop.Tender": ("safe", "added", "enum"),
        "shop.Depot": ("safe", "added", "service"),
    }
    assert_holds(found["summary"], {"wire-breaking": 4, "json-breaking": 2, "safe": 4})
    renamed = changes["shop.Order.renamed"]
    assert_holds(renamed, {"old_name": "shop.Order.named", "file": "shop.proto", "line": 4})
    assert renamed["detail"]
    assert changes["shop.Refund"]["old_name"] is None


def test_diff_takes_a_git_revision_and_exits_with_0_if_only_json_breaks(tmp_path):
    write(tmp_path, {"protos/shop.proto": proto("message Order { int32 id = 1; }")})
    author = "-c user.name=Test -c user.email=test@example.invalid -c commit.gpgsign=false"
    for command in ("init --template=", "add .", f"{author} commit -m First"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    write(tmp_path, {"protos/shop.proto": proto("message Order { int32 key = 1; }")})
    for old in ("HEAD", "HEAD:protos"):
        assert run_json("diff", old, "protos", folder=tmp_path)["summary"]["json-breaking"] == 1


def test_sync_follows_upstream_and_keeps_meanings(tmp_path):
    upstream = proto("message Order { int32 id = 1; int32 total = 2; }\nmessage Unwanted {}")
    ours = proto("// A purchase.\nmessage Order { int32 id = 1; }")
    write(tmp_path, {"upstream/shop.proto": upstream, "ours/shop.proto": ours})
    command = ("sync", "ours", "--from", "upstream", "--root", "shop.Order")
    run(*command, "--check", folder=tmp_path, status=1)
    assert (tmp_path / "ours/shop.proto").read_text() == ours
    run(*command, folder=tmp_path)
    run(*command, "--check", folder=tmp_path)
    synced = (tmp_path / "ours/shop.proto").read_text()
    assert "// A purchase.\nmessage Order" in synced
    assert "int32 total = 2;" in synced
    assert "Unwanted" not in synced
