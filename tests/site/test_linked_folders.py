"""Symbolic links are followed wherever a source has folders, and a broken one is a mistake."""

import pytest

from support import protos
from support.command_line import run
from support.sites import Built, mistakes, shop, write
from wirebook.schema import load

SAMPLES = """
[[sample]]
id = "one"
title = "One"
format = "order"
files = [{ name = "one.pb", source = "shared/one.txtpb" }]
"""


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def test_schemas_pages_samples_and_templates_are_found_through_links(tmp_path):
    source = shop(tmp_path / "source", {"samples/samples.toml": SAMPLES})
    linked = {
        "schemas/bank": {"bank.proto": 'syntax = "proto3"; message Bank {}'},
        "pages/guides": {"start.md": "# Start", "plan.png": b"picture"},
        "samples/shared": {"one.txtpb": 'id: "A1"'},
        "templates/parts": {"index.html": "<p>Our index</p>"},
    }
    for name, files in linked.items():
        link(source / name, write(tmp_path / "elsewhere" / name, files))
    site = Built(source)
    assert site.addresses["Bank"] == "reference/no-package/bank/#Bank"
    assert site.page("guides/start/").one("h1").text == "Start"
    assert site.files["guides/plan.png"] == b"picture"
    assert site.files["samples/one/one.pb"] == b"\x0a\x02A1"
    assert b"Our index" in site.files["reference/index.html"]


def test_diff_sees_a_change_in_a_linked_folder(tmp_path):
    for side, number in (("old", 1), ("new", 2)):
        bank = f"message Bank {{ string iban = {number}; }}"
        protos.write(tmp_path, {f"{side}/a.proto": "", f"{side}-bank/bank.proto": bank})
        link(tmp_path / side / "bank", f"../{side}-bank")
    result = run("diff", tmp_path / "old", tmp_path / "new")
    assert (result.exit_code, "iban" in result.stdout) == (1, True)


def test_links_that_loop_give_each_schema_once_under_its_own_path(tmp_path):
    files = {"p/v1/a.proto": "message A {}", "p/v2/b.proto": "message B {}", "x/c.proto": "bad"}
    protos.write(tmp_path, files | {"outside/d.proto": "message D {}"})
    links = {
        "p/alias": "v1",
        "p/v1/next": "../v2",
        "p/v2/previous": "../v1",
        "p/v1/self": ".",
        "p/up": "..",
        "p/out": "../outside",
        "outside/back": "../p",
    }
    for name, target in links.items():
        link(tmp_path / name, target)
    assert list(load(tmp_path / "p").files) == ["out/d.proto", "v1/a.proto", "v2/b.proto"]


def test_a_second_name_for_a_folder_of_pages_is_published_too(tmp_path):
    shop(tmp_path, {"pages/v2/start.md": "# Start"})
    link(tmp_path / "pages/latest", "v2")
    link(tmp_path / "pages/v2/all", "..")
    starts = [path for path in Built(tmp_path).files if "start" in path]
    assert starts == ["latest/start/index.html", "v2/start/index.html"]


@pytest.mark.parametrize(
    "name",
    [
        "schemas/bank",
        "schemas/acme.v1",
        "schemas/bank.proto",
        "formats.toml",
        "pages",
        "pages/guides",
        "pages/guide.md",
        "samples/samples.toml",
        "templates/parts",
    ],
)
def test_a_broken_link_is_reported(tmp_path, name):
    link(shop(tmp_path) / name, "gone")
    reason = 'is a link to "gone", which cannot be read: no such file or directory'
    assert mistakes(tmp_path) == [f"{name}: {reason}"]


def test_a_link_to_itself_is_reported(tmp_path):
    link(shop(tmp_path) / "schemas/knot", "knot")
    [mistake] = mistakes(tmp_path)
    assert mistake.startswith('schemas/knot: is a link to "knot", which cannot be read')


def test_links_that_build_tools_leave_among_schemas_are_passed_over(tmp_path):
    protos.write(tmp_path, {"p/a.proto": "message A {}", "cache/a.proto": "message A {}"})
    link(tmp_path / "p/bazel-out", "../cache")
    link(tmp_path / "p/compile_commands.json", "build/compile_commands.json")
    link(tmp_path / "p/.#a.proto", "an editor's lock")
    assert list(load(tmp_path / "p").files) == ["a.proto"]
