"""What is said of URLs before any server is asked."""

import re
import subprocess
import sys

import pytest
from fsspec.registry import known_implementations

import wirebook
from support.command_line import run
from wirebook.api.storage.urls import without_credentials


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("sftp://me:p@ss@host/a.pb", "sftp://host/a.pb"),
        ("s3://KEY:53/cr+et@bucket/a", "s3://bucket/a"),
        ("https://token@host:8080/a?sig=x%2F&b=1/2", "https://host:8080/a"),
        ("https://host:8080/a@b", "https://host:8080/a@b"),
        ("s3://bucket/train-?-of-2", "s3://bucket/train-?-of-2"),
        ("zip://a::ftp://me:word@host/b.zip", "zip://a::ftp://host/b.zip"),
    ],
)
def test_a_url_is_shown_without_its_credentials(url, shown):
    assert without_credentials(url) == shown


def test_a_password_that_is_quoted_alone_is_removed():
    assert without_credentials("530 bad p@ssword", "ftp://me:p%40ssword@host/") == "530 bad …"


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec", None)
    result = run("inspect", "memory://a")
    assert result.exit_code == 1
    assert "wirebook[remote]. In Wirebook's clone, run: pip install '.[remote]'" in result.stderr


def test_a_missing_file_system_is_named(monkeypatch):
    entry = {"class": "absent_package.FileSystem", "err": "Please install absent-package"}
    monkeypatch.setitem(known_implementations, "absent", entry)
    assert (
        "needs another package. Please install absent-package." in run("stats", "absent://a").stderr
    )
    assert "fsspec knows no such scheme" in run("stats", "unheard://a").stderr


@pytest.mark.parametrize(
    "options",
    [
        "query -o",
        "export records -o",
        "edit -o",
        "encode -o",
        "infer -o",
        "stats --schemas",
        "stats -I",
    ],
)
def test_only_data_may_be_a_url(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command, *rest = options.split()
    result = run(command, "-", *rest, "memory://bucket/out.csv", input=b"\x08\x01")
    assert (result.exit_code, "it must be on this machine" in result.stderr) == (2, True)
    assert not list(tmp_path.iterdir())


def test_schemas_are_no_url_in_python_either():
    with pytest.raises(wirebook.InputError, match="not from a URL"):
        wirebook.open(b"", schemas="memory://protos")


def test_reading_from_disk_imports_neither_extra(tmp_path):
    (tmp_path / "a").write_bytes(b"\x08\x01")
    command = [sys.executable, "-X", "importtime", "-m", "wirebook", "stats", tmp_path / "a"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "numpy" in imported
    assert not re.search("fsspec|distributed|api.cluster|api.remote", imported)
