"""The drawn graph and the object outline, in a real browser."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from onnx import helper, numpy_helper
from onnx.helper import make_node
from playwright.sync_api import expect

from support.browser import accessibility_violations
from support.documents import encode
from support.models import onnx_model
from support.transformers import transformer

HOSTILE = "</text><script>x\x01"


@pytest.fixture
def small(explorer):
    body = [make_node("Tanh", ["a"], ["b"])]
    nodes = [
        make_node("Conv", ["x", "w"], ["c"], HOSTILE, strides=[2, 2]),
        make_node("Squash", ["c"], ["s"], domain="mine"),
        make_node("Add", ["c", "s"], ["y"]),
    ]
    weights = [numpy_helper.from_array(np.ones((4, 3, 5, 5), "f"), "w")]
    functions = [helper.make_function("mine", "Squash", ["a"], ["b"], body, [])]
    model = onnx_model(nodes, weights, functions=functions)
    return explorer.open_bytes(model.SerializeToString(), "small.onnx")


def drawn(explorer, selector=".graph-title"):
    return explorer.root.locator(f"{selector}:visible")


def selected(explorer):
    return drawn(explorer, '.graph-card[aria-selected="true"]')


def test_a_model_is_drawn_downwards_with_its_weights_folded(small):
    expect(drawn(small)).to_have_text(["Conv", "Squash", "Add", "x", "y"])
    conv, squash, add, x, y = (card.bounding_box() for card in drawn(small, ".graph-card").all())
    assert x["y"] < conv["y"] < squash["y"] < add["y"] < y["y"]
    expect(drawn(small, ".graph-value")).to_have_text("[4×3×5×5]")
    fills = drawn(small, ".graph-header").evaluate_all(
        "hs => hs.map(h => getComputedStyle(h).fill)"
    )
    assert len(set(fills)) == 3
    drawn(small).first.click()
    expect(small.root.get_by_role("region", name="Detail")).to_contain_text("[2, 2]")
    expect(small.root.get_by_role("region", name="Inspector")).to_contain_text("node[0]")
    assert accessibility_violations(small.settle().page) == []


def test_the_keyboard_walks_the_edges_and_enters_a_function(small):
    canvas = drawn(small, ".graph-viewport")
    for title in ("x", "Conv", "Squash"):
        canvas.press("ArrowDown")
        expect(selected(small).locator(".graph-title")).to_have_text(title)
    canvas.press("Enter")
    expect(drawn(small)).to_have_text(["Tanh", "a", "b"])
    small.page.keyboard.press("Backspace")
    expect(drawn(small)).to_have_count(5)


def test_links_and_the_nodes_tab_move_the_graph(small):
    detail = small.root.get_by_role("region", name="Detail")
    drawn(small).first.click()
    detail.get_by_role("button", name="y", exact=True).last.click()
    expect(selected(small).locator(".graph-title")).to_have_text("Add")
    small.tab("Nodes")
    small.root.get_by_role("button", name="Subgraphs and functions").click()
    small.root.get_by_role("gridcell", name="Tanh").click()
    small.tab("Graph")
    expect(selected(small).locator(".graph-title")).to_have_text("Tanh")


def test_search_enters_a_function(small):
    search = small.root.get_by_role("combobox", name="Find a node")
    search.fill("tanh")
    small.root.get_by_role("option", name="Tanh in Squash").click()
    expect(selected(small).locator(".graph-title")).to_have_text("Tanh")


def test_the_chosen_meta_graph_holds_in_every_tab(explorer):
    text = "saved_model_schema_version: 1 " + "".join(
        f"""meta_graphs {{ meta_info_def {{ tags: "{tag}" }}
              graph_def {{ node {{ name: "n" op: "{op}" }} }} }}"""
        for tag, op in (("train", "Tanh"), ("serve", "Relu"))
    )
    explorer.open_bytes(encode("tensorflow.SavedModel", text), "saved_model.pb")
    expect(drawn(explorer)).to_have_text(["Relu"])
    explorer.tab("Nodes")
    explorer.root.get_by_role("button", name="train", exact=True).click()
    for name in ("Graph", "Overview"):
        explorer.tab(name)
        expect(drawn(explorer)).to_have_text(["Tanh"])


def test_the_saved_svg_holds_names_as_text(small):
    with small.page.expect_download() as download:
        small.root.get_by_role("button", name="Save SVG").click()
    elements = list(ElementTree.parse(download.value.path()).iter())
    tags = {element.tag.rpartition("}")[2] for element in elements}
    assert tags == {"svg", "g", "rect", "path", "text", "title"}
    assert "Conv " + HOSTILE.replace("\x01", "�") in [element.text for element in elements]
    assert all("var(" not in element.get("fill", "") for element in elements)


def test_control_edges_are_dashed_and_a_loop_is_drawn(explorer):
    text = """node { name: "a" op: "NoOp" } node { name: "m" op: "Merge" input: ["n", "^a"] }
              node { name: "s" op: "Switch" input: "m" }
              node { name: "n" op: "NextIteration" input: "s" }"""
    explorer.open_bytes(encode("tensorflow.GraphDef", text))
    script = "lines => lines.map(line => getComputedStyle(line).strokeDasharray !== 'none')"
    assert sorted(explorer.root.locator(".graph-line").evaluate_all(script)) == [0, 0, 0, 1]


def test_a_deep_graph_shows_a_neighbourhood_and_search_goes_anywhere(explorer):
    nodes = [make_node("Add", [f"t{i}", f"t{max(0, i - 1)}"], [f"t{i + 1}"]) for i in range(3000)]
    explorer.open_bytes(onnx_model(nodes, inputs=["t0"]).SerializeToString(), "deep.onnx")
    expect(drawn(explorer, ".graph-note")).to_contain_text("of 3,000 operations")
    search = explorer.root.get_by_role("combobox", name="Find a node")
    search.fill("t2500")
    expect(explorer.root.get_by_role("option", name="t2500")).to_be_visible()
    assert accessibility_violations(explorer.page) == []
    search.press("Enter")
    expect(selected(explorer)).to_contain_text("t2500")
    expect(selected(explorer)).to_be_in_viewport()


def test_densenet_opens_whole_at_its_input_and_pans_and_zooms(explorer, corpus):
    explorer.open(corpus / "onnx-model/light_densenet121.onnx")
    assert explorer.root.locator(".graph-operation").count() == 668
    start, mouse = explorer.root.locator(".graph-input"), explorer.page.mouse
    expect(start).to_be_in_viewport(ratio=1)
    before = start.bounding_box()
    mouse.move(before["x"], 600)
    mouse.down()
    mouse.move(before["x"], 500, steps=3)
    mouse.up()
    assert start.bounding_box()["y"] == pytest.approx(before["y"] - 100, abs=1)
    assert selected(explorer).count() == 0
    explorer.root.get_by_role("button", name="Zoom in").click()
    assert start.bounding_box()["width"] > 1.2 * before["width"]
    end = explorer.root.locator(".graph-output")
    end.scroll_into_view_if_needed()
    expect(end).to_contain_text("float32[1, 1000, 1, 1]")


def test_the_lstm_opens_by_scope_and_no_cards_overlap(explorer, corpus):
    explorer.open(corpus / "graphdef/lstm/frozen.pb")
    drawn(explorer, ".graph-scope").filter(has_text="model/rnn").click()
    expect(drawn(explorer, ".graph-note")).to_have_text("400 of 417 operations")
    script = "bodies => bodies.map(body => body.getBoundingClientRect().toJSON())"
    for a, b in combinations(drawn(explorer, ".graph-body").evaluate_all(script), 2):
        beside = a["right"] < b["left"] or b["right"] < a["left"]
        assert beside or a["bottom"] < b["top"] or b["bottom"] < a["top"]


def test_the_object_outline_shows_values_and_folds(explorer, corpus):
    explorer.open(corpus / "savedmodel/half_plus_two_tf2_cpu").tab("Objects")
    tree = explorer.root.get_by_role("tree", name="Objects")
    tree.get_by_text("float32[] = 0.5").click()
    detail = explorer.root.get_by_role("region", name="Detail")
    expect(detail).to_contain_text("a/.ATTRIBUTES/VARIABLE_VALUE")
    assert accessibility_violations(explorer.settle().page) == []
    for _ in ("to the root", "close it"):
        tree.press("ArrowLeft")
        explorer.settle()
    expect(tree.get_by_role("treeitem")).to_have_count(1)


def test_a_node_names_its_inputs_and_links_to_its_operators_version(small, site_url):
    drawn(small).first.click()
    detail = small.root.get_by_role("region", name="Detail")
    expect(detail).to_contain_text("The convolution operator")
    expect(detail.get_by_role("term").filter(has_text="auto_pad")).to_be_visible()
    expect(detail.get_by_role("term").get_by_text("W", exact=True)).to_be_visible()
    with small.page.expect_popup() as opened:
        detail.get_by_role("link", name="Reference for Conv, version 22").click()
    page = opened.value
    expect(page).to_have_url(f"{site_url}onnx/operators/conv/#version-22")
    expect(page.locator(":target h2")).to_have_text("Version 22")
    assert accessibility_violations(page) == []
    page.get_by_role("combobox").fill("gemm")
    expect(page.get_by_role("option").first.locator(".title")).to_have_text("Gemm")
    page.close()


def test_repeated_layers_are_one_box_that_leads_to_each(explorer):
    explorer.open_bytes(transformer().SerializeToString(), "model.onnx")
    expect(drawn(explorer, ".graph-repeats")).to_have_text("×6")
    explorer.root.get_by_label("Every repeat").check()
    expect(drawn(explorer, ".graph-scope")).to_have_count(6)
    drawn(explorer, ".graph-scope").first.click()
    explorer.root.get_by_label("Instance of the repeated block").select_option("layer.4")
    expect(drawn(explorer, ".graph-crumbs strong")).to_have_text("layer.4")
    assert accessibility_violations(explorer.settle().page) == []
    explorer.root.get_by_role("combobox", name="Find a node").fill("layer.2/attention/Shape")
    explorer.root.get_by_role("option", name="layer.2/attention/Shape").first.click()
    expect(selected(explorer).locator(".graph-title")).to_have_text("Shape")
    explorer.root.get_by_label("Shape arithmetic").uncheck()
    expect(drawn(explorer).filter(has_text="Concat")).to_have_count(0)


def test_edges_gain_their_shapes_behind_the_first_view(explorer):
    nodes = [make_node("Concat", ["x", "x"], ["a"], axis=0), make_node("ReduceSum", ["a"], ["y"])]
    explorer.open_bytes(onnx_model(nodes).SerializeToString(), "model.onnx")
    expect(drawn(explorer, "text.graph-shape")).to_have_text("[2]")


def test_the_cost_follows_the_sizes_that_are_typed(explorer):
    explorer.open_bytes(transformer().SerializeToString(), "model.onnx").tab("Cost")
    panel = explorer.root.get_by_role("tabpanel", name="Cost")
    expect(panel).to_contain_text("Give batch and length a size")
    for name, size in (("batch", "2"), ("length", "5")):
        panel.get_by_label(name).fill(size)
        panel.get_by_label(name).press("Enter")
    expect(panel.get_by_role("row").filter(has_text="layer.0.mlp.up")).to_contain_text("1,280")
    expect(panel.get_by_role("button", name="encoder.layer.3")).to_contain_text("5.28 k")
    assert accessibility_violations(explorer.settle().page) == []
    explorer.tab("Size")
    expect(explorer.root.get_by_role("button", name="encoder.layer.3 1.99 kB")).to_be_visible()
