import csv
import json
import re
import shutil
from dataclasses import replace

from packaging.utils import parse_wheel_filename

from wirebook.assets import archives, front_end, store, write_explorer
from wirebook.disk.locations import web_sources
from wirebook_explorer.schema import serialization


def wheel_paths(site, explorer):
    manifest = json.loads((site / explorer.manifest).read_bytes())
    addresses = manifest["wheels"] | manifest["onDemand"]
    return {module: site / "assets" / address for module, address in addresses.items()}


def test_a_second_build_is_the_same_and_does_no_slow_work(schema, built, tmp_path):
    reports = []
    assert write_explorer(schema, tmp_path, reports.append) == built[1]
    assert store.read_tree(tmp_path) == store.read_tree(built[0])
    assert not [line for line in reports if line.startswith(("Fetching", "Byte-", "Taking"))]


def test_the_tables_wheel_holds_the_schema(schema, built):
    files = archives.unpack(wheel_paths(*built)["wirebook_schema"].read_bytes())
    assert files["wirebook_schema/model.json"].decode() == serialization.dumps(schema)
    assert files["wirebook_schema/descriptors.pb"] == schema.descriptors


def test_a_package_marked_on_demand_has_a_wheel_to_itself(built):
    held = {
        module: {path.rpartition("/")[0] for path in archives.unpack(wheel.read_bytes())}
        for module, wheel in wheel_paths(*built).items()
    }
    holders = [module for module in held if "wirebook_explorer/comparing/views" in held[module]]
    assert holders == ["wirebook_explorer.comparing"]


def test_wheels_are_well_formed(built):
    for path in wheel_paths(*built).values():
        name, version, *_ = parse_wheel_filename(path.name)
        files = archives.unpack(path.read_bytes())
        record = files[f"{name.replace('-', '_')}-{version}.dist-info/RECORD"].decode()
        assert {row[0] for row in csv.reader(record.splitlines())} == files.keys()


def test_a_schema_without_lenses_changes_only_the_tables_and_drops_the_lenses(
    schema, built, tmp_path
):
    plain = serialization.loads(serialization.dumps(schema), schema.descriptors)
    plain.formats = {key: replace(format, lens=None) for key, format in plain.formats.items()}
    before = wheel_paths(*built)
    after = wheel_paths(tmp_path, write_explorer(plain, tmp_path, print))
    lenses = ("wirebook_explorer.lenses.tensorflow", "wirebook_explorer.lenses.onnx", "onnx")
    assert before.keys() >= set(lenses)
    assert after.keys() == {module for module in before if not module.startswith(lenses)}
    assert not (tmp_path / "assets/licences/onnx.txt").exists()
    assert [key for key in after if after[key].name != before[key].name] == ["wirebook_schema"]
    engine = archives.unpack(after["wirebook_explorer"].read_bytes())
    named = re.compile(rb"tensorflow|onnx", re.IGNORECASE)
    assert not [name for name, content in engine.items() if named.search(content)]


def test_a_front_end_edit_moves_it_to_a_new_address(schema, built, tmp_path, monkeypatch):
    sources = shutil.copytree(web_sources(), tmp_path / "web")
    (sources / "views/added.css").write_text(".added { color: red }")
    monkeypatch.setattr(front_end, "web_sources", lambda: sources)
    explorer = write_explorer(schema, tmp_path, print)
    assert explorer.entry != built[1].entry
    assert explorer.manifest == built[1].manifest
    styles = (tmp_path / explorer.stylesheet).read_bytes()
    assert styles.startswith((sources / "explorer.css").read_bytes())
    assert styles.index(b".u-legend") < styles.index(b".added")


def test_every_module_import_resolves(built):
    site, explorer = built
    imports = re.compile(r'^(?:import|export|\}) [^;]*?from "([^"]+)"', re.MULTILINE)
    found = [
        module.parent / target
        for module in (site / explorer.entry).parent.rglob("*.js")
        for target in imports.findall(module.read_text(encoding="utf-8"))
    ]
    assert "lit-html.js" in {path.name for path in found}
    assert [path for path in found if not path.is_file()] == []


def test_shipped_libraries_come_with_their_licences(built):
    texts = store.read_tree(built[0] / "assets/licences")
    assert b"MPL-2.0" in texts.pop("pyodide.txt")
    libraries = (
        "dagre",
        "hash-wasm",
        "lit-html",
        "marked",
        "minisearch",
        "numpy",
        "onnx",
        "protobuf",
        "protobufjs",
        "uplot",
    )
    assert texts.keys() == {f"{name}.txt" for name in libraries}
    assert all(b"Copyright" in text for text in texts.values())
