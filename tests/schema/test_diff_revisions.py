"""`wirebook diff` with a git revision as one side."""

import subprocess
from pathlib import Path

import pytest

from support.command_line import run

OLD = "message A {\n  int32 a = 1;\n}"
NEW = "message A {\n  int32 a = 2;\n}"
BROKEN = "1 wire-breaking, 0 JSON-breaking, 0 safe."


def git(*arguments, folder="."):
    author = "-c", "user.name=Test", "-c", "user.email=test@example.com"
    subprocess.run(["git", *author, *arguments], cwd=folder, check=True, capture_output=True)


def commit(folder="."):
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "."]):
        git(*arguments, folder=folder)


def verdict(*arguments):
    result = run("diff", *arguments)
    return result.output.splitlines()[-1]


def test_revisions_and_their_paths(write, monkeypatch):
    for text in ("message {", OLD, NEW):
        write({"my api/é.proto": f'import "lib/b.proto";\n{text}', "lib/b.proto": ""})
        commit()
    assert verdict("HEAD", "my api") == "No changes."
    assert verdict("HEAD~1", "HEAD") == BROKEN
    assert "HEAD~2:my api/é.proto:3:9: Expected message name" in verdict("HEAD~2", ".")
    assert "git knows no such revision" in verdict("nowhere", "my api")
    assert 'HEAD has no schemas at "other"' in verdict("HEAD:other", "my api")
    monkeypatch.chdir("lib")
    assert verdict("HEAD~1:my api", "HEAD:../my api") == BROKEN


@pytest.mark.parametrize(
    ("link", "target", "edited"),
    [
        ("common", "../shared", "shared/a.proto"),
        ("a.proto", "../shared/a.proto", "shared/a.proto"),
        ("a.proto", "../shared/a.txt", "shared/a.txt"),
        ("common", "../alias", "shared/a.proto"),
        ("common", "{top}/shared", "shared/a.proto"),
    ],
)
def test_a_link_leads_to_its_target_as_it_was(write, link, target, edited):
    top = write({"protos/own.proto": "", edited: f'syntax = "proto3"; {OLD}'})
    Path("alias").symlink_to("shared")
    Path("protos", link).symlink_to(target.format(top=top))
    commit()
    assert verdict("HEAD", "protos") == "No changes."
    write({edited: f'syntax = "proto3"; {NEW}'})
    assert verdict("HEAD", "protos") == BROKEN


def test_the_path_itself_can_be_a_link_that_has_moved(write):
    write({"v1/a.proto": OLD, "v2/a.proto": NEW})
    Path("current").symlink_to("v1")
    commit()
    Path("current").unlink()
    Path("current").symlink_to("v2")
    assert verdict("HEAD", "current") == BROKEN


def test_a_link_out_of_the_repository_leads_to_todays_files(write, monkeypatch):
    write({"repository/own.proto": "", "outside/a.proto": OLD})
    monkeypatch.chdir("repository")
    Path("common").symlink_to("../outside")
    commit()
    assert verdict("HEAD", ".") == "No changes."
    Path("common").unlink()
    write({"a.proto": NEW})
    assert verdict("HEAD", ".") == BROKEN


def test_a_submodule_is_read_at_the_commit_that_the_revision_names(write):
    write({"own.proto": "", "common/a.proto": OLD})
    commit("common")
    commit()
    write({"common/a.proto": NEW})
    commit("common")
    assert verdict("HEAD", ".") == BROKEN
    git("update-index", "--cacheinfo", f"160000,{'1' * 40},common")
    git("commit", "--no-gpg-sign", "-m", ".")
    assert f"common: this submodule lacks commit {'1' * 40}" in verdict("HEAD", ".")
