"""Finding one's way among many packages and versions, and types from missing imports."""

import json

import pytest

from support import protos
from support.sites import Built, parse
from wirebook.site.content import make_content
from wirebook.site.layout import lay_out
from wirebook.site.project import open_project

VERSIONS = ["v10", "v2", "v2beta2", "v2beta1", "v2alpha", "v1p1beta1", "v1"]
PACKAGES = [
    *(f"acme.shop.{version}" for version in VERSIONS),
    *(f"acme.tools.t{number:02}.v1" for number in range(50)),
    "acme.tools",
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = {f"{name}.proto": f"package {name}; message Item {{}}" for name in PACKAGES}
    return Built(protos.write(tmp_path_factory.mktemp("many"), files))


def sidebar(site, address):
    return [link.text for link in site.page(address).one("nav", "site-nav").all("a")][2:]


def test_the_sidebar_unfolds_only_the_way_to_the_reader_with_the_newest_first(site):
    assert sidebar(site, "") == ["acme", "shop", "tools"]
    assert sidebar(site, "reference/acme.shop.v2/") == [
        *("acme", "shop", "v10", "v2", "acme.shop.v2.proto", *VERSIONS[2:], "tools")
    ]
    assert site.page("").one("nav", "site-nav").links["shop"] == "./reference/acme.shop.v10/"
    deep = sidebar(site, "reference/acme.tools.t45.v1/")
    assert {"t45.v1", "10 more…"} <= set(deep)
    assert "t05.v1" not in deep


def test_the_index_leads_to_every_package(site):
    links = site.page("reference/").one("ul", "package-tree").all("a")
    titles = [link.attributes["title"] for link in links]
    assert titles == [*PACKAGES[:7], "acme.tools", *PACKAGES[7:-1]]


def test_search_ranks_older_versions_lower(site):
    [index] = [json.loads(data) for path, data in site.files.items() if "assets/search-" in path]
    first = [entry[2] for entry in index["entries"] if entry[0] == "Item" and not entry[6]]
    assert [scope for scope in first if "shop" in scope] == ["acme.shop.v10"]
    packages = {entry[0]: entry[6] for entry in index["entries"] if entry[1] == "package"}
    assert (packages["acme.shop.v10"], packages["acme.shop.v2"]) == (0, 1)


def test_a_type_from_a_missing_import_is_marked_unknown(tmp_path):
    proto = """package shop; import "gone/money.proto";
        message Order { gone.Money price = 1; map<string, gone.Money> taxes = 2; int32 n = 3; }
        service Till { rpc Pay(gone.Money) returns (Order); }"""
    project = open_project(protos.write(tmp_path, {"a.proto": proto}), (), allow_missing=True)
    files = lay_out(project, make_content(project), None)
    project.fail_on_mistakes()
    page = parse(files["reference/shop/a/index.html"])
    assert page["shop.Order.price"].cells == ["1", "price", "gone.Money unknown", "unknown", ""]
    assert page["shop.Order.taxes"].cells[2:4] == [
        *("map<string, gone.Money unknown>", "LEN, one per entry")
    ]
    assert "Request gone.Money unknown Its fields are unknown" in page["shop.Till.Pay"].text
    assert json.loads(page["shop.Order"].all("pre")[0].text) == {"n": 1}
    assert not [path for path in files if "gone" in path]
