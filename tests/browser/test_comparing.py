"""Comparing two files, in a real browser."""

from random import Random

import numpy as np
import onnx
from onnx import numpy_helper
from playwright.sync_api import expect

from support import events
from support.browser import accessibility_violations
from support.examples import example, tfrecord
from support.samples import builtin_samples
from support.shell import cells, panel, press, selected_hex
from support.wire import varint


def compare(explorer, old, new, suffix):
    explorer.open_bytes(old, f"old{suffix}").open_bytes(new, f"new{suffix}")
    explorer.root.get_by_label("Compare with").select_option(f"old{suffix}")
    return panel(explorer.settle())


def section(explorer, name):
    scope = panel(explorer)
    if (menu := scope.get_by_role("combobox", name="Show")).count():
        menu.select_option(name)
    else:
        press(scope, name)
    explorer.settle()


def first_row(explorer):
    """Select it by keyboard."""
    panel(explorer).get_by_role("grid").first.press("Enter")
    explorer.settle()


def models():
    old = builtin_samples()["onnx-model"].files["resnet.onnx"]
    new = onnx.load_from_string(old)
    weight = max(new.graph.initializer, key=lambda each: each.ByteSize())
    weight.CopyFrom(
        numpy_helper.from_array(np.round(numpy_helper.to_array(weight), 1), weight.name)
    )
    relu = next(node for node in new.graph.node if node.op_type == "Relu")
    relu.op_type, relu.name, relu.output[0], before = "Tanh", "squash", "squashed", relu.output[0]
    for node in new.graph.node:
        node.input[:] = ["squashed" if name == before else name for name in node.input]
    return old, new.SerializeToString(), weight.name


def test_models(explorer):
    old, new, weight = models()
    changes = compare(explorer, old, new, ".onnx")
    expect(changes).to_contain_text("Different: 1 tensor")
    first_row(explorer)
    expect(explorer.root).to_contain_text(weight)
    expect(explorer.root).to_contain_text("computed from both")
    explorer.root.get_by_role("button", name="Heat map").press("Enter")
    expect(explorer.settle().root.locator("canvas:visible").first).to_be_visible()
    section(explorer, "Graph")
    changes.get_by_role("button", name="Next change").press("Enter")
    expect(explorer.settle().root).to_contain_text("Change 1 of")
    changes.locator(".graph-stage [tabindex='0']").first.press("n")
    expect(explorer.settle().root).to_contain_text("Change 2 of")
    expect(changes.locator(".graph-card.graph-family-removed")).to_contain_text("− Relu")
    expect(changes.locator(".graph-card.graph-family-added")).to_contain_text("+ Tanh")
    assert not accessibility_violations(explorer.page)
    for name, row in (("Nodes", ["squash", "added"]), ("Ops", ["Tanh"])):
        section(explorer, name)
        assert row in [each[: len(row)] for each in cells(changes.get_by_role("grid"))]


def test_a_field_leads_to_the_old_bytes_and_closing_them_ends_the_comparison(explorer):
    old = builtin_samples()["onnx-model"].files["resnet.onnx"]
    new = onnx.load_from_string(old)
    new.model_version = 7
    old += varint(5, 5)
    compare(explorer, old, new.SerializeToString(), ".onnx")
    section(explorer, "Fields")
    assert cells(panel(explorer).get_by_role("grid")) == [["model_version", "changed", "5", "7"]]
    first_row(explorer)
    press(explorer.root, f"old.onnx, offset {len(old) - 2:,}")
    assert selected_hex(explorer) == "28 05"
    press(explorer.root, "Close old.onnx")
    expect(explorer.settle().root.get_by_role("tab", name="Changes")).to_have_count(0)


def test_two_data_sets_that_are_dropped_together(explorer, tmp_path):
    random = Random(0)
    for name, shift in (("test", 1), ("train", 0)):
        records = [example(height=random.gauss(shift, 1), label=n % 3) for n in range(200)]
        (tmp_path / f"{name}.tfrecord").write_bytes(tfrecord(records))
    explorer.drop(*sorted(tmp_path.iterdir()))
    expect(panel(explorer)).to_contain_text("From test.tfrecord (old) to train.tfrecord (new).")
    assert cells(panel(explorer.settle()).get_by_role("grid"))[0][0] == "height"
    first_row(explorer)
    expect(explorer.root.locator(".overlay-new")).to_have_count(16)
    assert not accessibility_violations(explorer.page)


def test_logs_are_overlaid(explorer):
    old, new = (events.log(*events.curve("loss", each)) for each in ([3, 2, 1], [3, 2.5, 2]))
    changes = compare(explorer, old, new, ".tfevents")
    last_values = changes.get_by_role("region", name="Scalars").get_by_role("listitem")
    expect(last_values).to_contain_text(["old", "new"])
    changes.get_by_role("checkbox", name="old").press("Space")
    expect(last_values).to_have_count(1)
    section(explorer, "Scalars")
    assert cells(changes.get_by_role("grid"))[0][0] == "loss"
