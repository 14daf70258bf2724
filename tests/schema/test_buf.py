"""Trees that are laid out for buf."""

import json
import subprocess
from pathlib import Path

import pytest

from support.programs import named_program
from support.protos import mistakes
from wirebook.schema import load

MODULES = {
    "api/notes/note.proto": 'package notes; import "tags/tag.proto"; message N { tags.T t = 1; }',
    "api/dist/notes/note.proto": "package notes; message N {}",
    "api/tests/tags/tag.proto": "package tags; message T { int32 stale = 1; }",
    "shared/tags/tag.proto": "package tags; message T { int32 fresh = 1; }",
    "shared/deep/er/lone.proto": "package lone;",
    "examples/broken.proto": "broken",
}
EXCLUDES = "version: v1\nbuild:\n  excludes: [dist, tests]"
LAYOUTS = {
    "v2": {
        "buf.yaml": "version: v2\nmodules:\n- path: api\n  excludes: [api/dist, ./api/tests/]\n"
        "- path: shared"
    },
    "v2 with includes": {
        "buf.yaml": "version: v2\nmodules:\n- {path: api, includes: [api/notes]}\n- {path: shared}"
    },
    "workspace": {
        "buf.work.yaml": "version: v1\ndirectories: [api, shared]",
        "api/buf.yaml": EXCLUDES,
    },
    "v1beta1": {
        "buf.yaml": "version: v1beta1\nbuild:\n  roots: [api, shared]\n"
        "  excludes: [api/dist, api/tests]"
    },
}
BUILT = {"notes/note.proto", "tags/tag.proto", "deep/er/lone.proto"}


def own(schema):
    return {name for name, file in schema.files.items() if not file.is_dependency}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_modules_are_the_import_roots_and_all_that_is_built(write, layout):
    schema = load(write(MODULES | LAYOUTS[layout]))
    assert own(schema) == BUILT and "tags.T.fresh" in schema.fields


@pytest.mark.heavy
@pytest.mark.parametrize("layout", LAYOUTS)
def test_buf_builds_the_same_files(write, layout, monkeypatch, tmp_path_factory):
    write(MODULES | LAYOUTS[layout])
    monkeypatch.setenv("BUF_CACHE_DIR", str(tmp_path_factory.mktemp("buf")))
    image = subprocess.check_output([named_program("WIREBOOK_BUF"), "build", "-o", "-#format=json"])
    assert {file["name"] for file in json.loads(image)["file"]} == BUILT


@pytest.mark.parametrize("layout", ["v2", "workspace"])
def test_one_module_finds_its_imports_in_the_others(write, layout):
    schema = load(write(MODULES | LAYOUTS[layout]) / "api")
    assert own(schema) == {"notes/note.proto"} and "tags.T.fresh" in schema.fields


def test_a_configuration_below_the_folder_governs_its_own_files(write):
    files = {name: text for name, text in MODULES.items() if not name.startswith("examples")}
    files.pop("api/tests/tags/tag.proto")
    schema = load(write(files | {"api/buf.yaml": EXCLUDES}))
    assert own(schema) == BUILT


def test_a_module_around_the_folder_neither_renames_nor_shadows_its_files(write):
    files = {
        "buf.yaml": "version: v2",
        "tags/tag.proto": "package tags; message T { int32 upstream = 1; }",
        "docs/schemas/tags/tag.proto": "package tags; message T { int32 ours = 1; }",
        "docs/schemas/note.proto": 'import "tags/tag.proto";',
    }
    schema = load(write(files) / "docs/schemas")
    assert set(schema.files) == {"note.proto", "tags/tag.proto"} and "tags.T.ours" in schema.fields


def test_an_excluded_folder_is_built_when_it_is_asked_for(write):
    assert "tags.T.stale" in load(write(MODULES | LAYOUTS["v2"]) / "api/tests").fields


def test_an_excluded_file_that_is_imported_is_a_dependency(write):
    files = {"buf.yaml": EXCLUDES, "a.proto": 'import "dist/b.proto";', "dist/b.proto": ""}
    schema = load(write(files))
    assert own(schema) == {"a.proto"} and "dist/b.proto" in schema.files


@pytest.mark.parametrize(
    ("entry", "folder"),
    [
        ("name: bsr.example/acme/units", "v3/modules/b5/bsr.example/acme/units/0123/files"),
        (
            "remote: bsr.example, owner: acme, repository: units",
            "v3/modules/shake256/bsr.example/acme/units/0123/files",
        ),
    ],
)
def test_locked_dependencies_come_from_bufs_cache(write, monkeypatch, entry, folder):
    monkeypatch.setenv("BUF_CACHE_DIR", "cache")
    write(
        {
            "p/buf.yaml": "version: v2",
            "p/buf.lock": f"deps:\n- {{{entry}, commit: 0123}}",
            "p/a.proto": 'import "units/si.proto"; message A { Metre m = 1; }',
            f"cache/{folder.replace('0123', '0999')}/units/si.proto": "message Metre {}",
        }
    )
    [mistake] = mistakes(load, Path("p"))
    assert "run `buf build` to fetch bsr.example/acme/units" in mistake
    write({f"cache/{folder}/units/si.proto": "message Metre { double value = 1; }"})
    assert "Metre.value" in load(Path("p")).fields


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("version: v2\nmodules:\n\t- path: a", "p/buf.yaml:3:1: not valid YAML"),
        ("version: v1\nbuild:\n  excludes: dist", 'p/buf.yaml: "excludes" must be a list'),
        ("version: v2\nmodules: [api]", 'p/buf.yaml: "path" must be a key in a mapping'),
    ],
)
def test_a_wrong_configuration_is_reported(write, text, expected):
    write({"p/buf.yaml": text, "p/a.proto": ""})
    [mistake] = mistakes(load, Path("p"))
    assert mistake.startswith(expected)
