"""Definitions of ops are fetched only for a model, and only a site that has the reference links."""

import shutil

from onnx.helper import make_node
from playwright.sync_api import expect

from support.browser import Explorer, build_site, serve
from support.documents import encode
from support.graphs import GRAPH_TEXT
from support.models import onnx_model
from support.sites import write
from wirebook.disk.locations import builtin_site

RELU = onnx_model([make_node("Relu", ["x"], ["y"])]).SerializeToString()


def detail_of(explorer, op):
    explorer.root.locator(".graph-title:visible", has_text=op).first.click()
    return explorer.root.get_by_role("region", name="Detail")


def test_a_tensorflow_node_has_its_signature_and_only_an_onnx_model_fetches_onnx(
    new_page, site_folder
):
    lost = 'node { name: "y" op: "Tanh" input: "lost" attr { key: "T" value { type: DT_FLOAT } } }'
    with serve(site_folder) as host:
        explorer = Explorer(new_page(service_workers="block"))
        explorer.visit(host.url)
        explorer.open_bytes(encode("tensorflow.GraphDef", GRAPH_TEXT + lost), "graph.pb")
        expect(detail_of(explorer, "Tanh").get_by_role("term").last).to_have_text("y")
        expect(explorer.root).to_contain_text("there is no node named 'lost'")
        assert [path for path in host.requests if "/wheels/onnx-" in path] == []
        explorer.open_bytes(RELU, "relu.onnx")
        expect(detail_of(explorer, "Relu")).to_contain_text("rectified linear")
        assert len([path for path in host.requests if "/wheels/onnx-" in path]) == 1


def test_another_site_explains_a_node_without_a_link(page, tmp_path):
    formats = (
        '[[format]]\nid = "m"\ntitle = "M"\nmessage = "onnx.ModelProto"\nlens = "onnx/model"\n'
    )
    source = write(tmp_path / "source", {"formats.toml": formats + 'names = ["*.onnx"]\n'})
    shutil.copy(builtin_site() / "schemas/onnx/onnx-ml.proto", source)
    site = build_site(tmp_path / "site", source)
    assert not list(site.rglob("relu"))
    with serve(site) as host:
        explorer = Explorer(page)
        explorer.visit(host.url)
        detail = detail_of(explorer.open_bytes(RELU, "relu.onnx"), "Relu")
        expect(detail).to_contain_text("rectified linear")
        expect(detail.get_by_role("link")).to_have_count(0)
