"""Choosing an item, layers or one of several readings, and completing an open model."""

import numpy as np
import pytest
from onnx import helper, numpy_helper, save_model

from support.browser import Explorer, accessibility_violations, build_site, serve
from support.cases import CASES, commands, needs_cases
from support.models import onnx_model
from support.protos import write
from support.shell import GRAPH, expect, panel, press, region
from support.wire import sized, varint

SCHEMAS = {
    "shop.proto": """package shop;
        message Order { string id = 1; int32 count = 2; repeated Item items = 3; }
        message Item { string name = 1; int64 cents = 2; }""",
    "pets.proto": """package pets;
        message Cat { string name = 1; int64 lives = 2; }
        message Fish { string kind = 1; int64 depth = 2; }
        message Owl { string name = 4; }""",
}
CAT_OR_FISH = sized(1, "Rex") + varint(2, 9)

# For each case: its format, and what the explorer must show of it.
SHOWN = {
    "latest-checkpoint": ("tf-checkpoint", "Showing ckpt-3, which the file"),
    "model-versions": ("tf-savedmodel", "Showing 10, which is the highest"),
    "two-models": ("onnx-model", "Showing decoder.onnx", "Also here: encoder.onnx"),
    "paddle.pdmodel": ("protobuf", "no schema"),
    "bare-graph.onnx": ("onnx-graph", "MatMul"),
    "string-map.bin": ("protobuf", "no schema"),
    "item-list.bin": ("protobuf", "no schema"),
    "text-records.tfrecord": ("tfrecord", "hello there", "image.png", "Hi", "a third line"),
    "side-file": ("tf-events", "projector_config.pbtxt"),
    "training-folder": ("tf-events", "Also here: model.ckpt-700"),
    "logs-and-projector": ("tf-checkpoint", "Showing embedding.ckpt-1", "Also here: train"),
    "one-delimited.bin": ("protobuf", "delimited", "order-0001"),
    "connect-stream.bin": ("protobuf", "grpc", "order-0000", "order-0001"),
    "kubernetes.bin": ("protobuf", "kind: ConfigMap", "demo"),
    "snappy.bin": ("protobuf", "snappy", "order-0001"),
    "map.osm.pbf": ("unknown", "OpenStreetMap PBF"),
    "tf-tensor.pb": ("tf-tensor", "float32"),
    "re-encoded.onnx": ("unknown", "re-encoded as text"),
    "foreign-text.pbtxt": ("unknown", "text format of another schema"),
    "web-failure.bin": ("protobuf", "call status: 5", "1 warning"),
    "web-proxy.bin": ("protobuf", "call status: 0"),
    "cut-shard": ("tfrecord", "10 records", "train.tfrecord-00000-of-00003 · offset 0"),
    "archive.zip": ("tf-savedmodel", "SavedModel"),
    "numbered-text.txt": ("protobuf", "text format"),
    "splits": ("tfrecord", "Showing birds-test", "Also here: birds-train"),
    "unchecked-records.bin": ("tf-example", "fixed64le", "3 records"),
    "paste-words.txt": ("protobuf", "16", "32"),
    "paste-list.txt": ("protobuf", "16", "32"),
    "debug-string.txt": ("tf-graphdef", "2 nodes"),
    "mixed-shards": ("tfrecord", "5 records"),
}
SHOWN_WITH_SCHEMAS = {
    "message-per-line.txt": ("protobuf", "shop.Order", "lines", "order-0000", "order-0003"),
    "fixed-prefix.bin": ("protobuf", "shop.Order", "fixed32be", "order-0003"),
    "confluent.bin": ("protobuf", "shop.Order", "schema id: 100042", "order-0001"),
    "newline-separated.bin": ("protobuf", "newline", "order-0", "order-3"),
    "proto-json.json": ("protobuf", "shop.Order", "order-0001"),
    "web-reply.bin": ("protobuf", "call status: 0", "7"),
    "order.zst": ("protobuf", "shop.Order", "zstd", "order-0001"),
    "tie.bin": ("protobuf", "Which is it?", "pets.Cat", "pets.Fish"),
    "headed.txtpb": ("protobuf", "pets.Owl", "Rex"),
}


@pytest.fixture(scope="module")
def own_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    with serve(build_site(folder / "site", write(folder / "protos", SCHEMAS))) as host:
        yield host.url


def assert_shows(explorer, name, format, *phrases):
    explorer.open(CASES / name)
    assert (explorer.format, explorer.root.locator(".x-failure").count()) == (format, 0), name
    for phrase in phrases:
        expect(explorer.root).to_contain_text(phrase)


@needs_cases
def test_every_shared_case_has_an_expectation():
    assert set(commands("engine")) == {*SHOWN, *SHOWN_WITH_SCHEMAS}


@needs_cases
@pytest.mark.parametrize("name", SHOWN)
def test_a_shared_case(explorer, name):
    assert_shows(explorer, name, *SHOWN[name])


@needs_cases
def test_the_shared_cases_that_have_schemas(page, own_site):
    explorer = Explorer(page).visit(own_site)
    for name, expected in SHOWN_WITH_SCHEMAS.items():
        assert_shows(explorer, name, *expected)


def message_of(explorer):
    return explorer.root.locator(".shell-format code").text_content()


def test_a_tie_is_put_to_the_user(page, own_site):
    explorer = Explorer(page).visit(own_site).open_bytes(CAT_OR_FISH)
    question = explorer.root.get_by_role("group", name="Which reading")
    assert accessibility_violations(page) == []
    with explorer.opening():
        press(question, "pets.Fish")
    assert (message_of(explorer), question.count()) == ("pets.Fish", 0)


def test_the_definition_that_it_is_dropped_on_breaks_a_tie(page, own_site, tmp_path):
    page.goto(f"{own_site}ref/#pets.Fish")
    page.wait_for_url("**/reference/**")
    expect(page.locator(":target")).to_be_in_viewport()
    page.wait_for_load_state()
    explorer = Explorer(page).drop(write(tmp_path, {"x.bin": CAT_OR_FISH}) / "x.bin")
    assert message_of(explorer) == "pets.Fish"
    assert explorer.root.get_by_role("group", name="Which reading").count() == 0


def save_with_data(path, value):
    weight = numpy_helper.from_array(np.full(400, value, np.float32), "w")
    model = onnx_model([helper.make_node("Add", ["x", "w"], ["y"])], [weight])
    save_model(model, path, save_as_external_data=True, location=f"{path.name}.data")


def test_a_model_from_the_list_keeps_its_data(explorer, tmp_path):
    save_with_data(tmp_path / "a.onnx", 1)
    save_with_data(tmp_path / "b.onnx", 2)
    others = explorer.drop(tmp_path).root.get_by_role("group", name="Other items")
    assert accessibility_violations(explorer.page) == []
    with explorer.opening():
        press(others, "b.onnx")
    expect(others).to_contain_text("Showing b.onnx")
    expect(region(explorer, "Problems")).to_be_hidden()


def test_dropping_the_missing_data_completes_the_model(explorer, tmp_path):
    save_with_data(tmp_path / "a.onnx", 1)
    expect(region(explorer.open(tmp_path / "a.onnx"), "Problems")).to_contain_text("a.onnx.data")
    explorer.drop(tmp_path / "a.onnx.data")
    assert explorer.format == "onnx-model"
    expect(region(explorer, "Problems")).to_be_hidden()


def test_layers_can_be_chosen_and_are_kept_in_the_address(explorer):
    explorer.open_bytes(b"0801").root.locator("[aria-haspopup=dialog]").click()
    explorer.settle().root.get_by_label("Layer 1").select_option("none")
    with explorer.opening():
        press(explorer.root, "Unwrap")
    expect(panel(explorer)).to_contain_text("56")
    assert "layers=none" in explorer.page.url


def test_a_repeated_problem_is_one_line_with_a_count(explorer):
    nodes = b"".join(
        sized(1, sized(1, f"n{n}"), sized(2, "NoOp"), sized(4, b"\xff")) for n in range(3)
    )
    problems = region(explorer.open_bytes(GRAPH * 9 + nodes), "Problems")
    expect(problems.get_by_role("listitem")).to_have_count(1)
    press(problems, "3 times")
    expect(problems.get_by_role("listitem")).to_have_count(3)
