"""The real pip and npm, under settings that people have, fetching from local mirrors."""

import json
import os
import shutil
import tarfile
from pathlib import Path

import pytest

from support.browser import serve
from support.sites import contents, write
from wirebook.assets import archives, store
from wirebook.assets.fetch import fetch
from wirebook.assets.lock import PLATFORM, Asset

WHEEL_NAME = f"tiny-1.0rc1-cp314-cp314-{PLATFORM}.whl"
WHEEL = archives.pack(
    {
        "tiny-1.0rc1.dist-info/METADATA": b"Metadata-Version: 2.1\nName: tiny\nVersion: 1.0rc1\n",
        "tiny-1.0rc1.dist-info/WHEEL": b"Wheel-Version: 1.0\n",
    }
)
MODULE = "export const a = 1;"

needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")


def locked_as(registry, version, files):
    hashes = {name: store.sha256(content) for name, content in files.items()}
    return Asset(name="tiny", version=version, registry=registry, files=hashes)


@pytest.fixture
def project(tmp_path, monkeypatch, empty_cache):
    """The current folder, on a machine that has no settings for pip or npm."""
    for name in list(os.environ):
        if name.upper().startswith(("PIP_", "NPM_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("NPM_CONFIG_USERCONFIG", str(tmp_path / "user.npmrc"))
    monkeypatch.setenv("NPM_CONFIG_CACHE", str(tmp_path / "npm"))
    monkeypatch.setenv("NPM_CONFIG_UPDATE_NOTIFIER", "false")
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


@pytest.fixture
def wheel_folder(project, monkeypatch):
    """pip's only source is a folder, named by a relative path."""
    for_linux = "tiny-1.0rc1-cp314-cp314-linux_x86_64.whl"
    write(project / "wheels", {WHEEL_NAME: WHEEL, for_linux: WHEEL})
    write(project, {"pins.txt": "tiny==0.9\nabsent==1.0\n"})
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", "wheels")


def assert_the_wheel_is_fetched():
    before = contents(Path.cwd())
    files = {WHEEL_NAME: WHEEL}
    assert fetch(locked_as("pypi", "1.0rc1", files), print) == files
    assert contents(Path.cwd()) == before


@pytest.mark.parametrize(
    "settings",
    [
        "PIP_CONSTRAINT=pins.txt",
        "PIP_REQUIRE_HASHES=1",
        "PIP_REQUIREMENT=pins.txt PIP_REQUIRE_VIRTUALENV=1 PIP_DEST=saved",
        "PIP_NO_BINARY=:all: PIP_ONLY_FINAL=:all:",
        "PIP_PLATFORM=linux_x86_64 PIP_ABI=cp311 PIP_IMPLEMENTATION=pp PIP_PYTHON_VERSION=3.11",
    ],
)
def test_variables_for_the_users_own_packages_do_not_apply(settings, wheel_folder, monkeypatch):
    for setting in settings.split():
        monkeypatch.setenv(*setting.split("="))
    assert_the_wheel_is_fetched()


def test_a_pip_conf_gives_its_mirror_but_not_its_pins(project, tmp_path, monkeypatch):
    index = {"tiny/index.html": f'<a href="{WHEEL_NAME}"></a>', f"tiny/{WHEEL_NAME}": WHEEL}
    with serve(write(tmp_path / "mirror", index)) as mirror:
        settings = [f"index-url = {mirror.url}", "no-cache-dir = 1", "constraint = pins.txt"]
        settings += ["disable-pip-version-check = 1", "[download]", "require-hashes = 1"]
        write(project, {"pip.conf": "\n".join(["[global]", *settings]), "pins.txt": "tiny==0.9"})
        monkeypatch.setenv("PIP_CONFIG_FILE", "pip.conf")
        assert_the_wheel_is_fetched()
    assert f"tiny/{WHEEL_NAME}" in mirror.requests


def test_a_script_in_the_current_folder_is_not_taken_for_pip(wheel_folder, project):
    write(project, {"pip.py": "raise SystemExit(1)"})
    assert_the_wheel_is_fetched()


@pytest.fixture
def npm_mirror(tmp_path, project):
    """Holds one package. The user's own settings name an empty registry on the same server."""
    manifest = {"name": "tiny", "version": "1.0.0"}
    package = write(tmp_path / "package", {"package.json": json.dumps(manifest), "a.js": MODULE})
    with serve(tmp_path / "mirror") as mirror:
        version = manifest | {"dist": {"tarball": f"{mirror.url}tiny.tgz"}}
        listing = {"name": "tiny", "versions": {"1.0.0": version}}
        write(mirror.folder, {"tiny": json.dumps(listing)})
        with tarfile.open(mirror.folder / "tiny.tgz", "w:gz") as archive:
            archive.add(package, "package")
        write(tmp_path, {"user.npmrc": f"registry={mirror.url}empty/"})
        yield mirror


def assert_the_package_is_fetched(project):
    before = contents(project)
    files = {"a.js": MODULE.encode()}
    assert fetch(locked_as("npm", "1.0.0", files), print) == files
    assert contents(project) == before


@needs_npm
def test_a_projects_npmrc_applies_in_its_workspaces(npm_mirror, project, monkeypatch):
    files = {
        ".npmrc": f"registry={npm_mirror.url}",
        "package.json": '{"name": "all", "workspaces": ["docs"]}',
        "docs/package.json": '{"name": "docs", "scripts": {"prepack": "exit 1"}}',
    }
    monkeypatch.chdir(write(project, files) / "docs")
    assert_the_package_is_fetched(project)


@needs_npm
@pytest.mark.parametrize("setting", ["pack-destination={project}", "dry-run=true"])
def test_settings_for_packing_the_users_own_do_not_apply(setting, npm_mirror, project):
    settings = [f"registry={npm_mirror.url}", setting.format(project=project)]
    Path(os.environ["NPM_CONFIG_USERCONFIG"]).write_text("\n".join(settings))
    assert_the_package_is_fetched(project)
