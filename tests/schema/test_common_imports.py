"""The imports that need no set-up."""

import os
from pathlib import Path

import pytest

from support import protos
from support.command_line import run
from support.protos import mistakes
from wirebook.disk.locations import cache_folder
from wirebook.errors import BuildError
from wirebook.schema import load, source_files

USUAL_CACHE = os.fspath(cache_folder())
API = """package shop;
    import "buf/validate/validate.proto"; import "validate/validate.proto";
    import "google/api/annotations.proto"; import "google/longrunning/operations.proto";
    import "google/rpc/status.proto"; import "google/type/money.proto";
    message Order {
      string id = 1 [(buf.validate.field).string.min_len = 17];
      string name = 2 [(validate.rules).string.max_len = 63];
      google.type.Money total = 3;
      google.rpc.Status status = 4;
    }
    service Shop {
      rpc Buy(Order) returns (google.longrunning.Operation) {
        option (google.api.http).post = "/v1/orders";
      }
    }"""


@pytest.fixture
def fetched_once(monkeypatch):
    monkeypatch.setenv("WIREBOOK_CACHE", USUAL_CACHE)


def test_each_library_is_there_with_its_types_and_options(write, fetched_once):
    schema = load(write({"shop.proto": API}))
    assert [name for name, file in schema.files.items() if not file.is_dependency] == ["shop.proto"]
    assert "currency_code" in schema.fields["shop.Order.total"].message.by_key
    assert "17" in str(schema.fields["shop.Order.id"].options)
    assert "63" in str(schema.fields["shop.Order.name"].options)
    assert "/v1/orders" in str(schema.find("shop.Shop.Buy").options)
    assert "Apache License" in source_files(Path())["validate/validate.proto"].read_text()
    assert run("check", ".").exit_code == 0


def test_a_descriptor_set_gets_them_too(write, fetched_once):
    root = write({"a.proto": 'import "google/type/date.proto"; message A {}'})
    protos.protoc(root / "set.binpb", [root, protos.googleapis().parent], ["a.proto"])
    assert "google.type.Date.year" in load(Path("set.binpb")).fields


@pytest.mark.parametrize("source", ["p", "p/shop/a.proto"])
def test_a_trees_own_copy_wins_even_for_the_librarys_own_imports(write, fetched_once, source):
    write(
        {
            "p/shop/a.proto": 'import "google/api/annotations.proto";',
            "p/google/api/http.proto": "package google.api; message HttpRule { int32 ours = 1; }",
        }
    )
    assert list(load(Path(source)).messages["google.api.HttpRule"].by_key) == ["ours"]


def test_bufs_validate_is_not_taken_for_the_other(write, fetched_once):
    write({"a.proto": 'import "validate/validate.proto";', "buf/validate/validate.proto": ""})
    assert "validate.rules" in load(Path()).extensions


def test_a_failed_download_is_explained_and_tried_once(write, monkeypatch):
    attempts = []

    def refuse(asset):
        attempts.append(asset.name)
        raise BuildError(f"Could not fetch {asset.name}")

    monkeypatch.setattr("wirebook.assets.fetch.download", refuse)
    write({"a.proto": 'import "google/type/date.proto"; import "google/type/money.proto";'})
    *not_found, why = mistakes(load, Path())
    assert (len(not_found), why) == (2, "Could not fetch googleapis-common-protos")
    assert attempts == ["googleapis-common-protos"]
