import re
import shutil
import sys
from pathlib import Path

import pytest

from wirebook.assets import archives, bytecode, store, wheels, write_explorer
from wirebook.assets.bytecode import Compiler
from wirebook.assets.lock import PYTHON
from wirebook_explorer.browser import worker

MAGIC = (3627).to_bytes(2, "little") + b"\r\n"
"""How Python 3.14 begins a .pyc file."""

needs_compiler = pytest.mark.skipif(
    not (sys.version_info[:2] == PYTHON or shutil.which("python3.14") or shutil.which("node")),
    reason="needs Python 3.14 or Node.js",
)


def python_files(site):
    found = [*site.glob("assets/wheels/*.whl"), *site.glob("assets/pyodide-*/python_stdlib.zip")]
    return {
        name: content
        for archive in found
        for name, content in archives.unpack(archive.read_bytes()).items()
        if name.endswith((".py", ".pyc"))
    }


@pytest.fixture
def compiler(built, tmp_path):
    """Has the compiled standard library to start from, and an empty cache."""
    reports = []
    compiler = Compiler(reports.append)
    wheels.standard_library(compiler, print)
    compiler.cache, compiler.reports = tmp_path / "bytecode", reports
    return compiler


@needs_compiler
def test_the_built_site_holds_only_bytecode(built):
    files = python_files(built[0])
    expected = [
        "os",
        "numpy/__init__",
        "google/protobuf/text_format",
        "wirebook_explorer/browser/worker",
    ]
    assert {f"{name}.pyc" for name in expected} <= files.keys()
    assert {content[:4] for content in files.values()} == {MAGIC}


@needs_compiler
def test_an_edit_recompiles_one_file_to_the_same_bytes(built, compiler):
    name = "wirebook_explorer/browser/worker.py"
    source = Path(worker.__file__).read_bytes()
    compiler.compile({"kept.py": b"a = 1", name: b"a = 2"}, "both")
    edited = compiler.compile({"kept.py": b"a = 1", name: source, "data.txt": b"text"}, "both")
    assert compiler.reports == ["Byte-compiling both (2 files)", "Byte-compiling both (1 file)"]
    assert edited.keys() == {"kept.pyc", f"{name}c", "data.txt"}
    assert edited[f"{name}c"] == python_files(built[0])[f"{name}c"]


@needs_compiler
def test_a_syntax_error_names_its_file_and_line_and_ends_compiling(compiler, caplog):
    for files in ({"package/broken.py": b"\ndef ("}, {"sound.py": b""}):
        assert compiler.compile(files, "the parser") == files
    [warning] = caplog.messages
    assert re.search(r'(?s)"package/broken\.py", line 2.*SyntaxError', warning)


def test_without_a_compiler_source_ships_and_the_user_is_told(
    schema, cache_without, tmp_path, monkeypatch, caplog
):
    cache_without("compiled")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(bytecode, "_matching_python", lambda: None)
    write_explorer(schema, tmp_path / "site", print)
    assert re.search("ships as source.*install Python 3.14, or Node.js 18", caplog.messages[0])
    files = python_files(tmp_path / "site")
    assert {"os.py", "numpy/__init__.py", "wirebook_explorer/browser/worker.py"} <= files.keys()
    assert not [name for name in files if name.endswith(".pyc")]
    assert not store.folder("compiled").exists()
