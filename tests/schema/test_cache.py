import subprocess
import sys
from pathlib import Path

from support.protos import protoc
from wirebook.disk.locations import cache_folder
from wirebook.schema import load
from wirebook_explorer import linker
from wirebook_explorer.schema import serialization

FILES = {
    "p/a.proto": 'import "lib/b.proto"; message A { B b = 1; bytes raw = 2; }',
    "lib/b.proto": "message B {}",
}


def test_a_hit_loads_no_compiler_and_gives_the_same_schema(write):
    write(FILES)
    fresh = load(Path("p"))
    script = (
        "import sys, pathlib, wirebook.schema; wirebook.schema.load(pathlib.Path('p'));"
        "print([name for name in sys.modules if name.startswith(('google.', 'grpc'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
    cached = load(Path("p"))
    assert (serialization.dumps(cached), cached.descriptors) == (
        serialization.dumps(fresh),
        fresh.descriptors,
    )


def test_an_edit_to_any_input_gives_a_new_digest(write):
    edits = [
        FILES,
        {"p/a.proto": FILES["p/a.proto"].replace("message", "\n// Meant.\nmessage")},
        {"lib/b.proto": "message B { int32 x = 1; }"},
        {"p/formats.toml": '[holds]\n"A.raw" = "B"'},
    ]
    assert len({load(write(edit) / "p").digest for edit in edits}) == len(edits)


def test_a_damaged_or_unwritable_cache_is_passed_over(write, monkeypatch):
    digest = load(write(FILES) / "p").digest
    [entry] = (cache_folder() / "schemas").iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"A.raw", b"A.war"))
    assert "A.raw" in load(Path("p")).fields
    monkeypatch.setenv("WIREBOOK_CACHE", "p/a.proto")
    assert load(Path("p")).digest == digest


def test_an_edit_to_an_import_that_a_descriptor_set_lacks_is_seen(write):
    folder = write(FILES)
    protoc(folder / "p/a.binpb", [folder / "p", folder], ["a.proto"])
    assert "B.x" not in load(Path("p/a.binpb")).fields
    write({"lib/b.proto": "message B { int32 x = 1; }"})
    assert "B.x" in load(Path("p/a.binpb")).fields


def test_an_edit_to_the_linker_is_not_answered_from_the_cache(write, monkeypatch):
    folder = write(FILES | {"linker/link.py": "before"})
    monkeypatch.setattr(linker, "__file__", str(folder / "linker/__init__.py"))
    entries = []
    for code in ("before", "before", "after"):
        write({"linker/link.py": code})
        load(Path("p"))
        entries.append(len(list((cache_folder() / "schemas").iterdir())))
    assert entries == [1, 1, 2]
