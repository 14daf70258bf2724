"""`build`, `check` and `init`, on real trees too."""

import gzip
import json
import os
import posixpath
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote

import grpc_tools
import pytest
from grpc_tools import protoc

from support.command_line import run
from support.sites import ORDER_FORMAT, SHOP, Built, contents, parse, shop, write
from wirebook import schema
from wirebook.cli import sites
from wirebook.site import build, scaffold

EVERYTHING = Path(__file__).parents[1] / "fixtures/everything"


def googleapis(folder):
    for file in metadata.files("googleapis-common-protos"):
        if file.suffix == ".proto":
            write(folder, {str(file): file.read_binary()})
    return folder


TREES = {
    "googleapis": googleapis,
    "protobuf": lambda folder: shutil.copytree(
        Path(grpc_tools.__path__[0], "_proto"), folder / "p"
    ),
    "everything": lambda _: EVERYTHING,
}


@pytest.mark.parametrize("tree", TREES)
def test_a_real_tree_has_every_row_and_no_dead_link(tmp_path, tree):
    source = TREES[tree](tmp_path)
    files = Built(source).files
    pages = {path: parse(data).all() for path, data in files.items() if path.endswith(".html")}
    anchors = {path: [e.attributes.get("id") for e in page] for path, page in pages.items()}
    for path, page in pages.items():
        for link in {e.attributes["href"] for e in page if e.tag == "a"}:
            if link.endswith(".protoset"):
                assert posixpath.normpath(f"{posixpath.dirname(path)}/{link}") in files
            elif not link.startswith(("http", "mailto")):
                target, _, anchor = unquote(link).partition("#")
                target = posixpath.normpath(f"./{posixpath.dirname(path)}/{target}/index.html")
                is_example = target == "explorer/index.html" and anchor.startswith("hex=")
                assert is_example or (anchor or None) in anchors[target], (path, link)
    rows = [e.attributes.get("id") for page in pages.values() for e in page if e.tag == "tr"]
    model = schema.load(source)
    assert sorted(row for row in rows if row in model.fields) == sorted(model.fields)
    loaded = sum(len(gzip.compress(data)) for path, data in files.items() if "/theme-" in path)
    assert loaded + max(len(gzip.compress(files[path])) for path in pages) < 100_000


def test_a_descriptor_set_builds_without_source_pages(tmp_path):
    write(tmp_path, {"shop.proto": SHOP})
    output = f"-o{tmp_path / 'shop.binpb'}"
    assert protoc.main(["", f"-I{tmp_path}", output, "--include_source_info", "shop.proto"]) == 0
    site = Built(tmp_path / "shop.binpb")
    assert site["shop.Order.id"].cells[4].startswith("Printed on the receipt.")
    assert not [path for path in site.files if path.startswith("source/")]


def test_a_new_site_builds_the_same_anywhere_and_holds_nothing_of_the_built_in_one(tmp_path):
    assert run("init", tmp_path / "one/docs").exit_code == 0
    shutil.copytree(tmp_path / "one/docs", tmp_path / "two/[red]é x")
    for seed, folder in enumerate(("one/docs", "two/[red]é x")):
        command = [sys.executable, "-m", "wirebook", "build", ".", "-o", tmp_path / str(seed)]
        environment = {**os.environ, "PYTHONHASHSEED": str(seed)}
        subprocess.run(command, cwd=tmp_path / folder, env=environment, check=True)
    first = contents(tmp_path / "0")
    assert first == contents(tmp_path / "1")
    assert {"formats/report/index.html", "samples/a-day/heathrow.report"} <= set(first)
    for path, data in first.items():
        text = path.encode() + (data if path.endswith((".html", ".css", ".json")) else b"")
        assert b"tensorflow" not in text.lower() and b"onnx" not in text.lower(), path


def test_the_manuals_examples_work_in_a_new_site(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/configuration.md").read_text(encoding="utf-8")
    blocks = [block for _, block in re.findall(r"(?ms)^(`{3,})\w+\n(.*?)^\1$", manual)]
    settings, worked, _built_in_only, samples, computed, template, _mkdocs = blocks
    scaffold.create_site(tmp_path, None)
    day = (tmp_path / "samples/report.txtpb").read_text()
    files = {
        "wirebook.toml": f"run_python = true\n{settings}",
        "pages/manual.md": f"# Manual\n{worked}\n{computed}",
        "samples/samples.toml": (tmp_path / "samples/samples.toml").read_text()
        + samples.removeprefix("version = 1"),
        "samples/week.txtpb": "---\n".join([day] * 7),
        "samples/notes.txt": "Calibrated on Monday.",
        "templates/page.html": template,
    }
    page = Built(write(tmp_path, files)).page("manual/")
    assert len(page.all("figure")) == 2
    assert float(page.all("samp")[-1].text) == 11
    assert page.one("footer").text == "Weather feeds is kept by the platform team."


def test_a_failed_build_keeps_the_last_site(tmp_path):
    source = shop(tmp_path / "source")
    build(source, tmp_path / "site")
    before = contents(tmp_path / "site")
    write(source, {"pages/index.md": "# Home\n[gone](gone.md)"})
    result = run("build", source, "-o", tmp_path / "site")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "index.md:2: dead link" in result.stderr
    assert contents(tmp_path / "site") == before


def test_check_writes_nothing_and_counts_missing_meanings(tmp_path, monkeypatch):
    files = {"[b]/a.proto": b'syntax = "proto3"; import "b.proto"; message A { B b = 1; }'}
    files["other/b.proto"] = b'syntax = "proto3"; message B {}'
    monkeypatch.chdir(write(tmp_path, files))
    result = run("check", "[b]", "-I", "other")
    assert result.exit_code == 0
    assert "2 definitions have no meaning" in result.stderr
    assert contents(tmp_path) == files
    assert run("check", "nowhere").exit_code == 2


@pytest.mark.parametrize("inside", [".", "pages", "schemas"])
def test_a_bare_command_takes_the_site_that_it_is_in(tmp_path, monkeypatch, inside):
    monkeypatch.setattr("wirebook.site.building.write_explorer", lambda *arguments: None)
    monkeypatch.chdir(shop(tmp_path, {"pages/index.md": "# Our shop"}) / inside)
    assert "for 2 messages and 1 enum" in run("check").stderr
    assert run("build").exit_code == 0
    assert parse((tmp_path / "site/index.html").read_bytes()).one("h1").text == "Our shop"


def test_a_bare_command_looks_no_higher_than_its_repository(tmp_path, monkeypatch):
    monkeypatch.chdir(shop(tmp_path, {"clone/.git/HEAD": ""}) / "clone")
    assert sites.enclosing_site() is None


@pytest.mark.parametrize(
    ("file", "import_path"),
    [
        ("shop.proto", "shop.proto"),
        ("api/v1/shop.proto", "api/v1/shop.proto"),
        ("schemas/shop.proto", "shop.proto"),
    ],
)
def test_init_on_a_folder_of_schemas_describes_them(tmp_path, file, import_path):
    assert run("init", write(tmp_path, {file: SHOP})).exit_code == 0
    assert list(schema.load(tmp_path).files) == [import_path]
    assert Built(tmp_path).addresses["shop.Order"] == "reference/shop/shop/#shop.Order"


@pytest.mark.parametrize("arguments", [["protos"], ["docs", "--proto", "protos"]])
def test_init_keeps_to_the_formats_that_the_schemas_declare(tmp_path, monkeypatch, arguments):
    declared = ORDER_FORMAT + 'page = "files/order.md"\n'
    monkeypatch.chdir(write(tmp_path, {"protos/shop.proto": SHOP, "protos/formats.toml": declared}))
    assert run("init", *arguments).exit_code == 0
    page = Built(Path(arguments[0])).page("files/order/")
    assert page.one("h1").text == "Order file"
    assert "[A-Z][0-9]+" in page.one("table").text


def test_init_overwrites_nothing(tmp_path):
    result = run("init", write(tmp_path, {"pages/index.md": b"mine"}))
    assert result.exit_code == 1
    assert contents(tmp_path) == {"pages/index.md": b"mine"}


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://git.example/wirebook", '"git+https://git.example/wirebook@abc"'),
        ("https://me:secret@git.example/wirebook", "${{ vars.WIREBOOK_URL }}"),
        ("file:///home/me/wirebook", "${{ vars.WIREBOOK_URL }}"),
    ],
)
def test_the_workflow_installs_wirebook_from_where_it_came(tmp_path, monkeypatch, url, expected):
    origin = json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc"}})
    installed = {"METADATA": "Name: wirebook", "direct_url.json": origin}
    monkeypatch.syspath_prepend(write(tmp_path / "lib/wirebook-1.dist-info", installed).parent)
    scaffold.create_site(tmp_path / "docs", None)
    assert f"WIREBOOK_URL: {expected}\n" in (tmp_path / "docs" / scaffold.WORKFLOW).read_text()
