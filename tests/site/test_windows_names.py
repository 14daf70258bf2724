"""No path of a site, or of the compiler's working folder, is one that Windows forbids."""

import re
import subprocess
from pathlib import PurePosixPath

import pytest

from support import protos
from support.sites import Built, mistakes, shop
from wirebook.schema import load

DEVICES = {"con", "prn", "aux", "nul", *(f"{p}{n}" for p in ("com", "lpt") for n in "123456789¹²³")}
SCHEMAS = {
    "aux/con.proto": 'package aux; import "nul.v1/Com1.proto"; message A { nul.v1.B b = 1; }',
    "nul.v1/Com1.proto": "package nul.v1; message B {}",
    "auxiliary/com10.proto": "package aux_; message C {}",
}


def forbidden(paths):
    return [
        name
        for path in paths
        for name in PurePosixPath(path).parts
        if name.split(".")[0].strip().lower() in DEVICES or re.search(r'[<>:"\\|?*]|[. ]$', name)
    ]


def test_packages_and_files_named_like_devices_get_other_addresses(tmp_path):
    site = Built(protos.write(tmp_path, SCHEMAS))
    assert forbidden(site.files) == []
    assert site.addresses["aux.A"] == "reference/aux-/con-/#aux.A"
    assert site.addresses["nul.v1.B"] == "reference/nul-.v1/com1-/#nul.v1.B"
    assert site.addresses["aux_.C"] == "reference/aux_/com10/#aux_.C"
    assert site.page("source/aux-/con-.proto/").one("h1").text == "aux/con.proto"


def test_written_pages_and_their_files_get_other_addresses_and_links_follow(tmp_path):
    pages = {
        "pages/index.md": "# Home\n[a](aux/why%3F.md) [b](prn.txt) [c](/aux/) [d](etc..md)",
        "pages/aux/index.md": "# Aux",
        "pages/aux/why?.md": "# Why",
        "pages/etc..md": "# Etc.",
        "pages/prn.txt": "text",
    }
    site = Built(shop(tmp_path, pages))
    assert forbidden(site.files) == []
    links = site.page("").one("main").links
    assert [links[text] for text in "abcd"] == ["./aux-/why-/", "./prn-.txt", "./aux-/", "./etc.-/"]


def test_two_files_that_would_share_an_address_are_a_mistake(tmp_path):
    assert mistakes(shop(tmp_path, {"pages/aux.txt": "1", "pages/aux-.txt": "2"})) == [
        "pages/aux.txt: another file is published as `aux-.txt`: rename this one"
    ]


def test_the_compiler_is_given_no_forbidden_path(tmp_path, monkeypatch):
    monkeypatch.setenv("WIREBOOK_CACHE", str(tmp_path / "cache"))
    staged, run = [], subprocess.run

    def spying(command, cwd, **options):
        staged.extend(path.relative_to(cwd).as_posix() for path in cwd.rglob("*.proto"))
        return run(command, cwd=cwd, **options)

    monkeypatch.setattr(subprocess, "run", spying)
    assert sorted(load(protos.write(tmp_path / "p", SCHEMAS)).files) == sorted(SCHEMAS)
    assert (len(staged), forbidden(staged)) == (3, [])


@pytest.mark.parametrize("name", ["nul.v1/Com1.proto", "a=b?.proto"])
def test_a_mistake_in_such_a_file_is_placed_in_it(tmp_path, name):
    protos.write(tmp_path, SCHEMAS | {name: "message B { Nope n = 1; }"})
    assert mistakes(tmp_path) == [f'{name}:2:13: "Nope" is not defined.']
