"""The reference to ONNX's operators, against the `onnx` package that it is made from."""

import json

import onnx
import pytest

from support.sites import Built, mistakes, shop, write
from wirebook.disk.locations import builtin_site
from wirebook_explorer.lenses.onnx.operators import definitions

INDEX = {"pages/ops.md": "# Ops\n\n::: onnx-operators\n"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    schema = (builtin_site() / "schemas/onnx/onnx-ml.proto").read_bytes()
    files = {"wirebook.toml": "", "schemas/onnx.proto": schema, **INDEX}
    return Built(write(tmp_path_factory.mktemp("operators"), files))


def rows(section, heading):
    [table] = [each for each in section.all("table") if each.all("th")[0].text == heading]
    return {row.cells[0]: row.cells[1:] for row in table.one("tbody").children}


def test_the_address_that_a_node_links_to_exists_for_every_version(site):
    every = onnx.defs.get_all_schemas_with_history()
    for op in every:
        page = site.files[f"ops/{definitions.page_of(op)}index.html"].decode()
        assert f"<title>{op.name} · " in page
        assert f'id="{definitions.anchor_of(op)}"' in page
    assert len({definitions.page_of(op) for op in every}) == len(
        {(o.domain, o.name) for o in every}
    )


def test_a_version_has_its_opsets_signature_and_types(site):
    page = site.page("ops/conv/")
    assert [each.text for each in page.all("span", "kind")] == [
        "opset 22 and later",
        "opsets 11 to 21",
        "opsets 1 to 10",
    ]
    section = page["version-11"]
    assert {name: cells[0] for name, cells in rows(section, "Input").items()} == {
        "X": "T",
        "W": "T",
        "B": "T optional",
    }
    group = onnx.defs.get_schema("Conv", 11).attributes["group"]
    assert rows(section, "Attribute")["group"] == ["int = 1", group.description]
    assert "tensor(float16 | float | double)" in section.one("dl").text
    concat = site.page("ops/concat/")["version-13"]
    assert rows(concat, "Input")["inputs"][0] == "T 1 or more"
    assert rows(concat, "Attribute")["axis"][0] == "int required"


def test_pages_credit_the_package_and_link_to_its_own_documents(site):
    release = f"https://github.com/onnx/onnx/blob/v{onnx.__version__}/"
    for address in ("ops/", "ops/add/"):
        assert site.page(address).links["Apache License 2.0"] == f"{release}LICENSE"
    assert site.page("ops/add/").links["the doc"] == f"{release}docs/Broadcasting.md"


def test_the_index_and_the_search_list_each_operator_once(site):
    links = site.page("ops/").one("article").links
    assert (links["Relu"], links["Scaler"]) == ("relu/", "ai.onnx.ml.scaler/")
    [search] = [json.loads(data) for path, data in site.files.items() if "/search-" in path[:14]]
    found = sorted(entry[0] for entry in search["entries"] if entry[1] == "operator")
    assert found == sorted(op.name for op in onnx.defs.get_all_schemas())


def test_pages_stay_small_enough_to_take_a_large_sidebar(site):
    assert max(len(data) for path, data in site.files.items() if path.startswith("ops/")) < 80_000


def test_it_needs_the_onnx_schemas(tmp_path):
    assert mistakes(shop(tmp_path, INDEX)) == [
        "pages/ops.md:3: `onnx-operators` needs ONNX's own schemas among the site's"
    ]
