"""An archive reads as the folder that it was made from."""

import io
import shutil
import zipfile

import pytest

import wirebook
from support.command_line import inspect
from support.graphs import graph_bytes
from support.protos import write
from support.samples import builtin_samples


def zipped(files, method=zipfile.ZIP_DEFLATED):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", method) as file:
        for name, data in files.items():
            file.writestr(name, data)
    return archive.getvalue()


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
@pytest.mark.parametrize("sample", ["saved-model", "training-logs"])
def test_it_gives_what_the_folder_gives(tmp_path, kind, sample):
    folder = write(tmp_path / "folder", builtin_samples()[sample].files)
    assert inspect(shutil.make_archive(tmp_path / "packed", kind, folder)) == inspect(folder)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_every_method_is_read_and_a_finders_copies_hide_nothing(method):
    files = {"m/graph.pb": graph_bytes(), "__MACOSX/m/._graph.pb": b"\0\5\x16\7" + bytes(40)}
    document = wirebook.open(zipped(files, method))
    assert (document.path, document.problems) == ("m/graph.pb", [])
    assert document.get("versions.producer") == 1882


def test_an_archive_within_a_folder_is_an_item(tmp_path):
    write(tmp_path, {"old.zip": zipped({"graph.pb": graph_bytes()}), "new.pb": graph_bytes()})
    assert wirebook.open(tmp_path).path == "new.pb"
    assert wirebook.open(tmp_path, item="old.zip").path == "old.zip/graph.pb"


def test_a_changed_byte_of_a_member_is_found():
    data = zipped({"graph.pb": graph_bytes()}, zipfile.ZIP_STORED).replace(b"layer_7", b"layer_8")
    assert [(p.severity, p.file) for p in wirebook.open(data).problems] == [("error", "graph.pb")]


def test_a_cut_archive_says_so():
    [problem] = wirebook.open(zipped({"graph.pb": graph_bytes()})[:-30]).problems
    assert (problem.code, "truncated" in problem.message) == ("bad-archive", True)


def test_an_archive_without_protobuf_says_what_it_holds():
    [problem] = wirebook.open(zipped({"config.json": "{}", "notes.txt": "Notes.\n"})).problems
    assert (problem.code, "config.json and notes.txt" in problem.message) == ("not-protobuf", True)
