"""`wirebook init` around schemas that exist already."""

import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from support import protos
from support.command_line import inspect, run
from support.programs import named_program
from support.sites import Built, contents
from wirebook.site.scaffold import WORKFLOW

REPOSITORY = {
    ".git/HEAD": "ref: refs/heads/trunk",
    "protos/acme/api/shop/v1/order.proto": """package acme.api.shop.v1; import "lib/money.proto";
        message Order { string id = 1; lib.Money total = 2; string note = 3; }""",
    "protos/acme/api/till/v2/ping.proto": """package acme.api.till.v2;
        message Ping { fixed32 sequence = 7; } service Till { rpc Beat(Ping) returns (Ping); }""",
    "deps/lib/money.proto": "package lib; message Money { int64 cents = 1; }",
}


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(protos.write(tmp_path / "corner-shop", REPOSITORY))
    return Path.cwd()


@pytest.fixture
def docs(repository):
    result = run("init", "docs", "--proto", "protos", "-I", "deps")
    assert result.exit_code == 0 and "warning" not in result.stderr
    return Path("docs")


def settings(folder):
    return tomllib.loads(Path(folder, "wirebook.toml").read_text(encoding="utf-8"))


def test_it_writes_settings_a_home_page_and_a_workflow(docs):
    assert set(contents(docs)) == {"wirebook.toml", "pages/index.md", WORKFLOW}
    chosen = {"title": "Acme API", "schemas": "../protos", "include": ["../deps"]}
    assert chosen.items() <= settings(docs).items()


def test_every_message_is_recognised(docs):
    payloads = {b"\n\x02A1\x12\x02\x08\x05": "Order", b"\x3d\x01\0\0\0": "Ping"}
    for data, name in payloads.items():
        _, found = inspect("-", "--schemas", docs, input=data)
        assert found["message"].rpartition(".")[2] == name


def test_messages_stay_on_their_files_pages_and_may_be_renamed(docs):
    order = Path("protos/acme/api/shop/v1/order.proto")
    order.write_text(order.read_text().replace("Order", "Sale").replace(" id ", " key "))
    address = Built(docs).addresses["acme.api.shop.v1.Sale"]
    assert address.startswith("reference/acme.api.shop.v1/order/")


def test_a_missing_import_stops_it_unless_that_is_allowed(repository):
    assert run("init", "docs", "--proto", "protos").exit_code == 1
    assert not Path("docs").exists()
    assert run("init", "docs", "--proto", "protos", "--allow-missing").exit_code == 0
    assert run("check", "docs").exit_code == 0


@pytest.mark.parametrize(
    ("packages", "title"),
    [
        (["com.acme.billing.v1", "com.acme.billing.v2"], "Acme Billing"),
        (["proxy.admin", "proxy.config", "testdata"], "Proxy"),
        (["one", "other"], "Corner Shop"),
        ([""], "Corner Shop"),
    ],
)
def test_the_title_comes_from_the_packages_or_else_the_repository(repository, packages, title):
    files = {f"api/{n}.proto": one and f"package {one};" for n, one in enumerate(packages)}
    protos.write(repository, files)
    assert run("init", "docs", "--proto", "api").exit_code == 0
    assert settings("docs")["title"] == title


def test_it_says_what_the_workflow_will_not_find(repository):
    Path("deps").rename("../deps")
    warning = run("init", "docs", "--proto", "protos", "-I", "../deps").stderr.splitlines()[-1]
    assert "outside the repository" in warning and warning.endswith("money.proto")


def test_the_workflow_builds_this_site_from_whichever_branch_is_the_default(docs):
    text = (docs / WORKFLOW).read_text()
    job = yaml.safe_load(text)["jobs"]["publish"]
    assert "main" not in text and "github.event.repository.default_branch" in job["if"]
    assert {"run": "wirebook build docs -o _site"} in job["steps"]


@pytest.mark.heavy
@pytest.mark.parametrize(("folder", "files"), [("docs", {}), ("our: docs", {".gitmodules": ""})])
def test_actionlint_finds_nothing_wrong_with_the_workflow(repository, folder, files):
    protos.write(repository, files)
    assert run("init", folder).exit_code == 0
    command = [named_program("WIREBOOK_ACTIONLINT"), Path(folder, WORKFLOW)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
