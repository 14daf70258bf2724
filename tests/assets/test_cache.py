"""Nothing damaged gets from the cache into a site, and a cache that cannot be written is named."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from support.command_line import run
from support.sites import contents
from wirebook.assets import archives, store, wheels
from wirebook.assets.bytecode import Compiler
from wirebook.disk.cache import read_entry, write_entry
from wirebook.disk.locations import cache_folder

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    "damage",
    [
        flip_a_bit,
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-1]),
        lambda path: shutil.copy(path.with_name("other"), path),
    ],
    ids=["flipped", "emptied", "cut", "swapped"],
)
def test_a_changed_entry_is_absent(damage, tmp_path):
    for name in ("entry", "other"):
        write_entry(tmp_path / name, f"the\n{name}".encode())
    assert read_entry(tmp_path / "entry") == b"the\nentry"
    damage(tmp_path / "entry")
    assert read_entry(tmp_path / "entry") is None


@needs_node
def test_damaged_snapshots_archives_and_bytecode_are_made_again(tmp_path, monkeypatch):
    def build():
        assert run("build", tmp_path / "a.proto", "-o", tmp_path / "site").exit_code == 0
        return store.fingerprint(contents(tmp_path / "site"))

    (tmp_path / "a.proto").write_text('syntax = "proto3";')
    sound = build()
    left_out = shutil.ignore_patterns("bench", "schemas", "*.tmp")
    cache = shutil.copytree(cache_folder(), tmp_path / "cache", ignore=left_out)
    monkeypatch.setenv("WIREBOOK_CACHE", str(cache))
    archive_or_one_module = re.compile(rb"^(\w+\n)?PK|wirebook_explorer/__init__\.py")
    for path in cache.glob("*/*/*/*"):
        is_compiled = path.is_file() and path.parents[1].name != "assets"
        if is_compiled and archive_or_one_module.search(path.read_bytes()):
            flip_a_bit(path)
    for path in cache.glob("*/snapshots/*"):
        flip_a_bit(path)
    assert build() == sound


@needs_node
def test_a_changed_tool_is_fetched_again_and_never_run(cache_without):
    cache_without("snapshots")
    [wheel] = store.folder("assets").glob("pyodide-build-*/*.whl")
    changed = archives.unpack(wheel.read_bytes()) | {"pyodide_build/__init__.py": b"1 / 0"}
    wheel.write_bytes(archives.pack(changed))
    reports = []
    compiler = Compiler(reports.append)
    wheels.standard_library(compiler, print)
    assert compiler.compile({"never_seen.py": b""}, "one").keys() == {"never_seen.pyc"}
    assert reports[0].startswith("Fetching pyodide-build")


def test_a_cache_that_cannot_be_made_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    (tmp_path / "a.proto").write_text('syntax = "proto3";')
    monkeypatch.setenv("WIREBOOK_CACHE", str(tmp_path / "file/cache"))
    result = run("build", tmp_path / "a.proto", "-o", tmp_path / "site")
    assert result.exit_code == 1
    assert f"cache in {tmp_path / 'file/cache'}" in result.stderr
    assert "Set WIREBOOK_CACHE" in result.stderr


def test_the_cache_is_where_the_manual_says(monkeypatch):
    for name in ("WIREBOOK_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    usual = {"linux": ".cache", "darwin": "Library/Caches", "win32": "AppData/Local"}
    assert cache_folder() == Path.home() / usual[sys.platform] / "wirebook"
