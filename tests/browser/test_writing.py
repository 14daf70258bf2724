"""Reading a whole message, naming its fields, changing it and saving it."""

import gzip

import numpy as np
import pytest
from onnx import TensorProto, helper

from support.browser import Explorer, accessibility_violations
from support.documents import encode
from support.examples import example, picture, tfrecord
from support.shell import GRAPH, byte, enter, expect, panel, press, region, selected_hex
from support.wire import sized, varint

UNTYPED = varint(1, 3) + sized(2, "Rex the dog") + sized(3, varint(1, 150))


def line(explorer, text):
    return panel(explorer).get_by_role("treeitem").filter(has_text=text).first


def act(explorer, text, button):
    """Select a line, and press one of the inspector's buttons."""
    line(explorer, text).click()
    press(region(explorer.settle(), "Inspector"), button)
    return explorer.settle().root.get_by_role("dialog")


def saved(explorer, button="Save file"):
    with explorer.page.expect_download() as download:
        press(explorer.settle().root, button)
    explorer.settle()
    return download.value.path()


def test_the_message_folds_is_searched_and_shares_the_selection_with_bytes(explorer):
    explorer.open_bytes(GRAPH).tab("Message")
    line(explorer, '"op": "Add",').click()
    assert selected_hex(explorer.settle().tab("Bytes")) == "12 03 41 64 64"
    byte(explorer, 7).click()
    selected = panel(explorer.settle().tab("Message")).get_by_role("treeitem", selected=True)
    expect(selected).to_have_text('"op": "Const",')
    press(panel(explorer), "Text format")
    expect(selected).to_have_text('op: "Const"')

    press(panel(explorer), "Fold")
    expect(panel(explorer).get_by_role("treeitem")).to_have_count(3)
    enter(panel(explorer), "Find a field name or value", "twice")
    region(explorer, "Detail").get_by_role("gridcell", name="node[1].name").click()
    expect(selected).to_have_text('name: "twice"')
    press(panel(explorer), "JSON")
    assert accessibility_violations(explorer.settle().page) == []


def test_an_image_in_a_bytes_field_is_shown(explorer):
    explorer.open_bytes(varint(1, 1) + sized(2, picture(size=(24, 16))))
    thumbnail = panel(explorer).get_by_role("img")
    expect(thumbnail).to_have_js_property("naturalWidth", 24)
    thumbnail.click()
    expect(region(explorer, "Inspector").get_by_role("img")).to_have_js_property("naturalWidth", 24)


def test_fields_are_named_and_saved_as_a_schema(explorer):
    explorer.open_bytes(UNTYPED)
    expect(explorer.root.get_by_role("tab", selected=True).last).to_have_text("Message")
    line(explorer, "Rex").click()
    enter(region(explorer.settle(), "Inspector"), "Name", "pet")
    expect(line(explorer, "Rex")).to_have_text('"pet": "Rex the dog",')
    assert "string pet = 2;" in saved(explorer, "Save .proto").read_text()
    for tab in ("Bytes", "Size", "Overview"):
        expect(panel(explorer.tab(tab))).to_contain_text("pet")
    enter(region(explorer, "Inspector"), "Name", "animal")
    expect(panel(explorer)).to_contain_text("animal")


def test_edits_are_refused_made_undone_and_not_lost_unasked(new_page, site_url):
    explorer = Explorer(new_page()).visit(site_url).open_bytes(UNTYPED)
    dialog = act(explorer, "150", "Edit")
    enter(dialog, "Value", "many")
    expect(dialog.get_by_role("status")).to_contain_text("uint64")
    assert accessibility_violations(explorer.settle().page) == []
    enter(dialog, "Value", "7")
    expect(panel(explorer).get_by_role("treeitem", selected=True)).to_have_text('"1": 7')
    act(explorer, "Rex", "Remove")
    expect(panel(explorer)).not_to_contain_text("Rex")
    explorer.settle().page.keyboard.press("Control+z")
    expect(panel(explorer)).to_contain_text("Rex")

    dialog = act(explorer, "{", "Add")
    dialog.get_by_label("Field number").fill("4")
    enter(dialog, "Value", '"new"')
    expect(panel(explorer)).to_contain_text('"4": "new"')
    press(explorer.settle().root, "Close this file")
    press(explorer.root.get_by_role("dialog", name="unsaved edits"), "Cancel")
    expected = UNTYPED.replace(sized(3, varint(1, 150)), sized(3, varint(1, 7))) + sized(4, "new")
    assert saved(explorer).read_bytes() == expected
    press(explorer.root, "Close this file")
    expect(explorer.root).to_have_attribute("data-state", "idle")


def test_worked_bytes_open_to_be_changed_and_the_bytes_follow_the_text(page, site_url):
    page.goto(f"{site_url}ref/#tensorflow.VersionDef")
    page.locator('a[href*="as=tensorflow.VersionDef"]').first.dispatch_event("click")
    explorer = Explorer(page)
    press(explorer.root, "Edit as text")
    dialog = explorer.root.get_by_role("dialog")
    dialog.get_by_label("Text format").fill("producer: 150")
    expect(dialog.get_by_role("gridcell")).to_have_text(["08", "96", "01"])
    press(dialog, "Apply")
    assert saved(explorer).read_bytes() == encode("tensorflow.VersionDef", "producer: 150")


def test_an_empty_message_is_written_as_text(page, site_url):
    explorer = Explorer(page).visit(site_url, "#hex=&as=tensorflow.NodeDef&layers=none")
    press(explorer.root, "Edit as text")
    dialog = explorer.root.get_by_role("dialog")
    text = dialog.get_by_label("Text format")
    text.press_sequentially('name: "n" op')
    expect(dialog.get_by_role("status")).to_contain_text("Line 1")
    text.press("Escape")
    press(explorer.root.get_by_role("dialog", name="Discard what you typed?"), "Cancel")
    expect(text).to_have_js_property("selectionStart", len('name: "n" op'))
    page.keyboard.type(': "A"')
    expect(dialog.get_by_role("gridcell")).to_have_text(["0A", "01", "6E", "12", "01", "41"])
    text.press("Control+Enter")
    assert saved(explorer).read_bytes() == encode("tensorflow.NodeDef", 'name: "n" op: "A"')


@pytest.mark.heavy
def test_a_batch_dimension_is_made_symbolic_and_the_model_runs(explorer):
    import onnxruntime

    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 3]) for name in "xy")
    graph = helper.make_graph([helper.make_node("Relu", ["x"], ["y"])], "net", [x], [y])
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)])
    explorer.open_bytes(model.SerializeToString(), "net.onnx").tab("Message")
    for side in ("input", "output"):
        enter(panel(explorer), "Find a field name or value", "dim_value")
        region(explorer, "Detail").get_by_role("gridcell", name=f"graph.{side}[0]").first.click()
        press(region(explorer.settle(), "Detail"), "Close the detail")
        line(explorer.settle(), '"dimValue": "1"').click()
        explorer.settle().page.keyboard.press("ArrowLeft")
        press(region(explorer.settle(), "Inspector"), "Add")
        dialog = explorer.root.get_by_role("dialog")
        dialog.get_by_role("combobox", name="Field").select_option("dim_param")
        enter(dialog, "Value", '"batch"')
        explorer.settle()
    session = onnxruntime.InferenceSession(saved(explorer).read_bytes())
    assert session.get_inputs()[0].shape == session.get_outputs()[0].shape == ["batch", 3]
    batch = np.arange(-6, 6, dtype=np.float32).reshape(4, 3)
    assert session.run(None, {"x": batch})[0].tolist() == np.maximum(batch, 0).tolist()


@pytest.mark.heavy
def test_a_label_is_changed_in_a_gzipped_tfrecord_and_tensorflow_reads_it(explorer):
    import tensorflow as tf

    records = tfrecord([example(label=[label], image=[picture()]) for label in (11, 22, 33)])
    explorer.open_bytes(gzip.compress(records), "train.tfrecord.gz").tab("Message")
    enter(act(explorer, "[ 22 ]", "Edit"), "Value", "[700]")
    data_set = tf.data.TFRecordDataset(str(saved(explorer)), compression_type="GZIP")
    features = [tf.train.Example.FromString(each.numpy()).features.feature for each in data_set]
    assert [each["label"].int64_list.value[0] for each in features] == [11, 700, 33]
    assert features[1]["image"].bytes_list.value[0] == picture()
