import json
import re
import shutil
import socket
import tempfile
from pathlib import Path

import pytest

from wirebook.assets import drivers, store, write_explorer
from wirebook_explorer.layers.codecs import zstd_module

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


def snapshot_of(site, explorer):
    return json.loads((site / explorer.manifest).read_bytes())["snapshot"]


def test_it_holds_the_parser_and_nothing_of_this_machine(built):
    snapshot = snapshot_of(*built)
    memory = zstd_module().decompress((built[0] / "assets" / snapshot["address"]).read_bytes())
    assert len(memory) == snapshot["size"]
    assert b"wirebook_explorer.lenses.onnx.nodes" in memory
    places = (store.folder(), drivers.FOLDER, Path(tempfile.gettempdir(), "wirebook-"))
    assert not [place for place in places if bytes(place) in memory]
    assert f"={socket.gethostname()}".encode() not in memory
    assert b"Node.js v" not in memory


def test_another_cache_takes_the_same_one(schema, built, cache_without, tmp_path):
    cache_without("snapshots")
    reports = []
    explorer = write_explorer(schema, tmp_path, reports.append)
    assert reports == ["Taking a memory snapshot of the parser"]
    assert snapshot_of(tmp_path, explorer) == snapshot_of(*built)


def test_without_node_there_is_none_and_the_user_is_told(
    schema, cache_without, tmp_path, monkeypatch, caplog
):
    cache_without("snapshots")
    monkeypatch.setenv("PATH", "")
    assert snapshot_of(tmp_path, write_explorer(schema, tmp_path, print)) is None
    [warning] = caplog.messages
    assert re.search("no memory snapshot.*install Node.js 18", warning)
