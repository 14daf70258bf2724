"""Wirebook installed in a clean environment, away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.browser import Explorer, build_site, serve
from support.serving import opened
from support.sites import contents

CHECKOUT = Path(__file__).parents[2]
UV = (sys.executable, "-m", "uv", "--quiet")
GRAPH = b"\x0a\x09\x0a\x01w\x12\x04NoOp"


def clean_environment():
    unwanted = ("PYTHONPATH", "VIRTUAL_ENV", "GIT_", "BROWSER")
    return {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}


def run(*command, folder):
    done = subprocess.run(
        command, cwd=folder, env=clean_environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout as it stands, committed."""
    copy = tmp_path_factory.mktemp("repository")
    for name in ("generator", "explorer", "site_src"):
        shutil.copytree(CHECKOUT / name, copy / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", "build.py", ".gitignore"):
        shutil.copy(CHECKOUT / name, copy)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    run("git", "init", "--template=", folder=copy)
    run("git", "add", ".", folder=copy)
    run("git", *author, "-c", "commit.gpgsign=false", "commit", "-m", "Copy", folder=copy)
    return copy


def wheel_of(repository, folder):
    run(*UV, "build", "--wheel", "--python", sys.executable, "-o", ".", repository, folder=folder)
    return next(folder.glob("*.whl"))


def git_url_of(repository, _):
    return f"git+{repository.as_uri()}"


def differences(first, second):
    one, other = contents(first), contents(second)
    return sorted(path for path in one | other if one.get(path) != other.get(path))


@pytest.mark.parametrize("requirement", [wheel_of, git_url_of])
def test_it_builds_the_same_sites_and_they_open_files(
    requirement, repository, site_folder, page, tmp_path
):
    run(*UV, "venv", "--python", sys.executable, "env", folder=tmp_path)
    # The same libraries as here, since another Pygments may colour a page differently.
    (tmp_path / "versions.txt").write_text(
        run(
            *UV[:3],
            "pip",
            "freeze",
            "--exclude-editable",
            "--python",
            sys.executable,
            folder=tmp_path,
        )
    )
    install = ("pip", "install", "--python", "env", "--constraint", "versions.txt")
    run(*UV, *install, requirement(repository, tmp_path), folder=tmp_path)
    wirebook = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "wirebook"

    run(wirebook, "build", "-o", "sites/built-in", folder=tmp_path)
    run(wirebook, "init", "mine", folder=tmp_path)
    run(wirebook, "build", "mine", "-o", "sites/mine", folder=tmp_path)

    sites = tmp_path / "sites"
    assert differences(sites / "built-in", site_folder) == []
    assert differences(sites / "mine", build_site(tmp_path / "ours", tmp_path / "mine")) == []
    with serve(sites) as host:
        explorer = Explorer(page)
        assert explorer.visit(f"{host.url}built-in/").open_bytes(GRAPH).format == "tf-graphdef"
        sample = sites / "mine/samples/a-day/heathrow.report"
        assert explorer.visit(f"{host.url}mine/").open(sample).format == "report"
    if requirement is wheel_of:
        arguments = (sample, "--schemas", tmp_path / "mine")
        with opened(*arguments, program=[wirebook], env=clean_environment()) as process:
            page.goto(process.address)
            assert explorer.settle().format == "report"
