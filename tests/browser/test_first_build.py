"""A first build gives a working explorer with any Node.js, with a broken one, and with none."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from support.browser import Explorer, serve
from support.command_line import run
from support.programs import named_program
from support.sites import shop, write
from wirebook.assets.fetch import fetch
from wirebook.assets.lock import locked
from wirebook.disk.locations import cache_folder

ORDER = b"\x0a\x02A1\x20\x01"
SOURCE_WARNING = "ships as source"
SNAPSHOT_WARNING = "no memory snapshot"
HAS_OWN_COMPILER = sys.version_info[:2] == (3, 14) or shutil.which("python3.14")


def build(folder, *programs):
    """Build a small site with the cache in `folder`, and these programs' folders first on PATH."""
    path = os.pathsep.join([*(str(Path(one).parent) for one in programs), os.environ["PATH"]])
    environment = os.environ | {"WIREBOOK_CACHE": "cache", "PATH": path}
    command = [sys.executable, "-m", "wirebook", "build", shop(folder / "shop")]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


def speed_ups(site):
    [manifest] = (json.loads(path.read_bytes()) for path in site.glob("assets/manifest-*.json"))
    is_compiled = "-cp314-" in (manifest["wheels"] | manifest["onDemand"])["wirebook_explorer"]
    return {"snapshot": manifest["snapshot"] is not None, "bytecode": is_compiled}


def assert_it_opens_a_file(page, site):
    with serve(site) as host:
        assert Explorer(page).visit(host.url).open_bytes(ORDER).format == "order"


@pytest.fixture
def downloads_only(site_folder, tmp_path):
    """Gives `build` a cache with nothing compiled. Building `site_folder` made the downloads."""
    left_out = shutil.ignore_patterns("*.tmp")
    for folder in cache_folder().glob("*/assets"):
        copy = tmp_path / "cache" / folder.relative_to(cache_folder())
        shutil.copytree(folder, copy, ignore=left_out)


@pytest.mark.heavy
@pytest.mark.parametrize("variable", ["WIREBOOK_OLDEST_NODE", "WIREBOOK_NEWEST_NODE"])
def test_with_an_empty_cache(variable, page, tmp_path):
    build(tmp_path, named_program(variable))
    assert speed_ups(tmp_path / "site") == {"snapshot": True, "bytecode": True}
    assert_it_opens_a_file(page, tmp_path / "site")


@pytest.mark.heavy
def test_with_an_empty_cache_and_no_node(page, tmp_path, monkeypatch, caplog):
    """Without npm its packages come from a CDN, for which a server of the test's stands in."""
    with serve(tmp_path / "cdn") as cdn:
        for name, asset in locked().items():
            if asset.registry == "npm":
                write(cdn.folder / name, fetch(asset, print))
                monkeypatch.setitem(locked(), name, replace(asset, cdn=f"{cdn.url}{name}/"))
        monkeypatch.setenv("WIREBOOK_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("PATH", "")
        assert run("build", shop(tmp_path / "shop"), "-o", tmp_path / "site").exit_code == 0
    assert "pyodide/pyodide.asm.wasm" in cdn.requests
    assert SNAPSHOT_WARNING in caplog.text
    assert not speed_ups(tmp_path / "site")["snapshot"]
    assert_it_opens_a_file(page, tmp_path / "site")


@pytest.mark.skipif(os.name == "nt", reason="the broken Node.js is a shell script")
@pytest.mark.parametrize(
    ("ending", "words"),
    [("echo Out of memory >&2; kill -KILL $$", "Out of memory"), ("exit 0", "gave no result")],
    ids=["killed", "silent"],
)
def test_a_node_that_fails_costs_only_speed(ending, words, downloads_only, page, tmp_path):
    script = f'#!/bin/sh\ncase "$1" in *.mjs) {ending};; esac\necho v22.0.0\n'
    node = write(tmp_path, {"bin/node": script}) / "bin/node"
    node.chmod(0o755)
    said = build(tmp_path, node)
    assert (said.count(SNAPSHOT_WARNING), words in said) == (1, True)
    assert said.count(SOURCE_WARNING) == (0 if HAS_OWN_COMPILER else 1)
    assert speed_ups(tmp_path / "site") == {"snapshot": False, "bytecode": bool(HAS_OWN_COMPILER)}
    assert_it_opens_a_file(page, tmp_path / "site")


@pytest.mark.heavy
def test_a_mirror_without_the_compiler_costs_only_speed(
    downloads_only, page, tmp_path, monkeypatch
):
    for folder in tmp_path.glob("cache/*/assets/pyodide-build-*"):
        shutil.rmtree(folder)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    said = build(tmp_path, named_program("WIREBOOK_OLDEST_NODE"))
    assert (said.count(SOURCE_WARNING), "Could not fetch pyodide-build" in said) == (1, True)
    assert speed_ups(tmp_path / "site") == {"snapshot": True, "bytecode": False}
    assert_it_opens_a_file(page, tmp_path / "site")
